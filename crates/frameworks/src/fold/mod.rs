//! Folds expressions to values, across files and through calls.
//!
//! Where code may take several ways, as at a condition or for each item of a list, a call is folded once for each.

mod calls;
mod extensions;
mod guards;
mod members;
mod reading;
mod sites;
mod strings;
mod value;

use bumpalo::Bump;
use lodemap_model::facts::{Access, DefId, DefKind, Expr, ExprId, Facts, List, Written};
use lodemap_model::{Language, Name, SymbolKey};
use lodemap_wiring::wire::{BY_NAME, Code, HOLE, Node, SETTING, Spot, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use sites::{Frameworks, last_name, without_types};
use value::Passage;
pub(crate) use value::{Args, Foreign, Frame, Function, Instance, Kind, Made, Value};

use crate::{Def, Names};

const STEPS_PER_SITE: usize = 200_000;
/// The steps of a whole file: a fixed allowance, and more for each of its expressions.
const STEPS_PER_FILE: usize = 1_000_000;
const STEPS_PER_EXPR: usize = 300;
const STEPS_PER_GLANCE: usize = 150;
const MAX_DEPTH: usize = 1500;
/// A longer text is no path.
const MAX_TEXT_BYTES: usize = 1000;
/// With those of the lists in it. Lists that hold each other twice would else take for ever to flatten.
const MAX_LIST_ITEMS: usize = 10_000;
/// How many items of a list tell whether it is worth a closer look.
const GLANCED_ITEMS: usize = 4;

pub(crate) struct Folder<'n, 'a> {
    pub(crate) names: &'n mut dyn Names<'a>,
    frameworks: &'n dyn Frameworks,
    arena: &'a Bump,
    pub(crate) file: &'a Facts,
    /// The results of calls, by their frame's address, and the values of variables.
    known: FxHashMap<(usize, ExprId), Value<'a>>,
    /// The results that hold only for this call of the file's, and while the choices stay as they are.
    known_this_way: FxHashMap<(usize, ExprId), Value<'a>>,
    variables: FxHashMap<SymbolKey, Value<'a>>,
    frames: FxHashMap<SymbolKey, &'a Frame<'a>>,
    /// The files whose code has been folded.
    entered: FxHashSet<SymbolKey>,
    /// Whether a wire has something that is known by its place in a file.
    has_places: bool,
    /// The variables that are being folded, each with how many of its assignments come before this point.
    assigning: Vec<(SymbolKey, usize)>,
    /// The spreads that are being searched, by their frames' addresses.
    spreading: Vec<(usize, ExprId)>,
    /// The innermost call. It sees the assignments that come before it.
    position: Option<(SymbolKey, ExprId)>,
    /// The functions that are being run.
    running: Vec<(SymbolKey, u32)>,
    choices: Vec<Choice>,
    /// How often a value has rested on a choice.
    chosen: usize,
    /// How often one has rested on an earlier assignment or a limit, so that it may not be kept at all.
    doubts: usize,
    /// It only asks whether an argument is worth following, so it enters no function.
    is_glancing: bool,
    glance_steps: usize,
    site: Site<'a>,
    /// What the outermost of the functions that are being run was asked for, if that looks like a request.
    pub(crate) asked: Option<Asked<'a>>,
    /// The closures whose sites have been run for the site that handed them over.
    taken: Vec<(SymbolKey, List)>,
    /// The latest first.
    wires: Vec<Wire>,
    site_steps: usize,
    file_steps: usize,
    depth: usize,
    limited: bool,
}

/// The call that is being looked at.
#[derive(Clone, Copy)]
struct Site<'a> {
    spot: Spot,
    origin: Node,
    frame: &'a Frame<'a>,
    expr: ExprId,
    caller: DefId,
    /// What it stands on, if it is a decorator.
    decorated: Option<Def<'a>>,
    is_told: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Asked<'a> {
    pub(crate) method: Option<&'static str>,
    pub(crate) path: &'a str,
}

struct Choice {
    at: (SymbolKey, ExprId),
    taken: usize,
    count: usize,
    between: Between,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Between {
    Items,
    Branches,
    /// A text with and without what a function adds to it for some of its callers. Which holds for this one is not known.
    Additions,
}

impl<'a> Folder<'_, 'a> {
    pub(crate) fn fold(&mut self, frame: &'a Frame<'a>, id: ExprId) -> Value<'a> {
        if id == ExprId::ABSENT {
            return Value::default();
        }
        if self.is_glancing {
            let Some(left) = self.glance_steps.checked_sub(1) else { return Value::default() };
            self.glance_steps = left;
        }
        if self.site_steps == 0 || self.file_steps == 0 || self.depth == MAX_DEPTH {
            self.limited = true;
            self.doubts += 1;
            return Value::default();
        }
        self.site_steps -= 1;
        self.file_steps -= 1;
        self.depth += 1;
        let mut bound = frame.and_outer().flat_map(|frame| frame.bound);
        let value = match bound.find(|(param, value)| *param == id && value.is_known()) {
            Some(&(_, value)) => value,
            None => self.written(frame, id).unwrap_or_else(|| self.evaluate(frame, id)),
        };
        self.depth -= 1;
        value
    }

    /// A path or a router that is passed shows within a few steps. Most arguments are neither, and may lead anywhere.
    fn glance<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let around = (self.is_glancing, self.glance_steps);
        (self.is_glancing, self.glance_steps) = (true, STEPS_PER_GLANCE);
        let seen = look(self);
        (self.is_glancing, self.glance_steps) = around;
        seen
    }

    fn written(&mut self, frame: &'a Frame<'a>, id: ExprId) -> Option<Value<'a>> {
        let values = &frame.facts.values;
        let kind = match values.of(id)? {
            Written::Text(span) => Kind::Text(span.of(&values.texts)),
            Written::Flag(flag) => Kind::Flag(flag),
            Written::Joined(parts) => return Some(self.remembered(frame, id, |this| this.joined(frame, parts).into())),
            Written::Items(items) => self.items(frame, items),
            Written::Fields(fields) => Kind::Fields(frame, fields),
            Written::Same(value) => return Some(self.fold(frame, value)).filter(|value| value.is_known()),
            Written::Closure(index) => {
                let facts = frame.facts;
                let body = &values.bodies[index as usize];
                let function = Function { facts, def: None, body: Some(body), outer: Some(frame), this: frame.this };
                let lines = Some((body.first_line, body.last_line));
                let code = Code { file: facts.file, symbol: facts.def(body.owner).key, lines };
                return Some(Value::running(Kind::Function(self.alloc(function)), Some(code)));
            }
        };
        Some(kind.into())
    }

    fn evaluate(&mut self, frame: &'a Frame<'a>, id: ExprId) -> Value<'a> {
        let facts = frame.facts;
        match facts.expr(id) {
            Expr::Def(def) => self.definition(Def { facts, id: def }, Some(frame), Value::default()),
            Expr::This(_) | Expr::Super(_) if frame.this.is_known() => frame.this,
            Expr::This(class) | Expr::Super(class) => {
                self.instance(Def { facts, id: class }, None, Node::of(facts.def(class).key))
            }
            Expr::Name { scope, name, namespace } => self.name(frame, id, scope, name, namespace),
            Expr::Package(name) => match self.names.package(facts, name) {
                Some(module) => Kind::Module(module).into(),
                None => self.foreign(name, Foreign::PACKAGE, Value::default()),
            },
            Expr::Member { base, name, access } if let Expr::Super(class) = facts.expr(base) => {
                let this = self.fold(frame, base);
                self.inherited(Def { facts, id: class }, this, name, access).unwrap_or_default()
            }
            Expr::Member { base, name, access } => {
                let base = self.fold(frame, base);
                self.member_at(frame, id, base, name, access)
            }
            Expr::Module(_) => self.meaning(frame, id, Value::default()).unwrap_or_default(),
            Expr::Fixture { name, .. } => match self.meaning(frame, id, Value::default()) {
                Some(fixture) => self.result(fixture, Args::default(), Node::default()),
                None => self.of_type(self.foreign(Foreign::TEST_RUNNER, name, Value::default()), Node::default()),
            },
            Expr::Parameter { callable, index: 0 } if let Expr::Instance { .. } = facts.expr(callable) => {
                let Some(function) = self.fold(frame, callable).foreign() else { return Value::default() };
                let parameter = self.foreign(function.package, Foreign::PARAMETER, Value::default());
                self.of_type(parameter, Node::of((facts.file, id)))
            }
            Expr::Call { callee, args } => self.remembered(frame, id, |this| this.call(frame, id, callee, args)),
            Expr::Instance { path, .. } => {
                let class = self.fold(frame, path);
                self.of_type(class, Node::of((facts.file, id)))
            }
            Expr::Tuple(items) => self.items(frame, items).into(),
            Expr::Union(list) | Expr::Common(list) => {
                self.remembered(frame, id, |this| this.either(frame, id, facts.list(list)))
            }
            Expr::First(list) => self.first(frame, facts.list(list)),
            Expr::Assigned { declared, value } => self.first(frame, &[value, declared]),
            Expr::Item(list) => match self.fold(frame, list).kind {
                Kind::Items(items) => self.choose((facts.file, id), items, Between::Items),
                _ => Value::default(),
            },
            Expr::Part { value, index } => match self.fold(frame, value) {
                Value { kind: Kind::Items(items), .. } => items.get(index as usize).copied().unwrap_or_default(),
                // The first of several results is the value, and the others say whether it is one.
                whole if index == 0 && whole.text().is_none() => whole,
                _ => Value::default(),
            },
            Expr::Filled { container, items } => self.remembered(frame, id, |this| match this.fold(frame, container) {
                list if list.list().is_some() => {
                    let added = this.items(frame, items).into();
                    this.join(&[list, added]).into()
                }
                other => other,
            }),
            Expr::Standard { name, args } if name == Name::of("Promise") => self.first(frame, facts.list(args)),
            Expr::Inferred(value)
            | Expr::Loose(value)
            | Expr::Unchecked(value)
            | Expr::Ref(value)
            | Expr::Deref(value)
            | Expr::TypeOf(value)
            | Expr::Labelled { value, .. }
            | Expr::Unwrapped { value, .. }
            | Expr::Narrowed { value, .. }
            | Expr::Applied { path: value, .. }
            | Expr::Associated { base: value, .. } => self.fold(frame, value),
            Expr::Spread(items) if let Expr::Item(list) = facts.expr(items) => self.fold(frame, list),
            Expr::Spread(list) => self.fold(frame, list),
            _ => Value::default(),
        }
    }

    /// Each assignment in a branch reads the ones before it, so without this a run of them takes exponential time.
    fn remembered(&mut self, frame: &'a Frame<'a>, id: ExprId, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let key = (std::ptr::from_ref(frame).addr(), id);
        if let Some(&value) = self.known.get(&key) {
            return value;
        }
        if let Some(&value) = self.known_this_way.get(&key) {
            self.chosen += 1;
            return value;
        }
        let (doubts, chosen) = (self.doubts, self.chosen);
        let value = work(self);
        // One run of a function is folded in one setting, so what is doubtful there would come out the same again.
        let is_in_run = frame.and_outer().any(|frame| !frame.bound.is_empty());
        if (doubts == self.doubts || is_in_run) && !self.is_glancing {
            let is_lasting = (doubts, chosen) == (self.doubts, self.chosen);
            if is_lasting { &mut self.known } else { &mut self.known_this_way }.insert(key, value);
        }
        value
    }

    /// `around` is the frame that names it, whose variables a function inside that code sees.
    fn definition(&mut self, def: Def<'a>, around: Option<&'a Frame<'a>>, this: Value<'a>) -> Value<'a> {
        let facts = def.facts;
        let code = Some(def.code());
        let outer = around.filter(|frame| std::ptr::eq(frame.facts, facts) && def.get().parent != DefId::FILE);
        match def.get().kind {
            DefKind::Function(_) | DefKind::Fixture => {
                let function = Function { facts, def: Some(def), body: facts.values.body_of(def.id), outer, this };
                Value::running(Kind::Function(self.alloc(function)), code)
            }
            DefKind::Class | DefKind::Interface => Value::running(Kind::Class(def), code),
            DefKind::Variable => self.variable(def, this),
            DefKind::Alias | DefKind::Impl => {
                let frame = self.frame_for(def);
                self.fold(frame, def.get().declared)
            }
            DefKind::Module => {
                let scope = def.get().members.unwrap_or_default().0;
                Kind::Module(lodemap_model::Place { file: facts.file, scope }).into()
            }
            DefKind::Variant | DefKind::TypeParam | DefKind::Macro => Value::default(),
        }
    }

    /// What was last assigned to it, or else some value of its type.
    fn variable(&mut self, def: Def<'a>, this: Value<'a>) -> Value<'a> {
        let key = def.get().key;
        let earlier = self.assigning.iter().rfind(|(assigned, _)| *assigned == key).map(|&(_, count)| count);
        let held = def.facts.values.held_by(def.id);
        let here = self.position.filter(|&(file, _)| file == def.facts.file && held.len() > 1);
        if here.is_some() {
            self.names.read(def.facts.file);
        }
        let before_here = here.map(|(_, call)| held.iter().take_while(|&&(_, expr)| expr < call).count());
        let earlier = earlier.into_iter().chain(before_here.filter(|count| (1..held.len()).contains(count))).min();
        let is_shared = earlier.is_none() && !matches!(this.kind, Kind::Instance(_));
        if let Some(&value) = self.variables.get(&key).filter(|_| is_shared) {
            return value;
        }
        let before = (self.doubts, self.chosen);
        self.doubts += usize::from(earlier.is_some());
        self.read_header(def);
        let frame = self.frame_of_fields(def.parent(), this);
        let mut value = Value::default();
        for (before, &(_, expr)) in held.iter().enumerate().take(earlier.unwrap_or(held.len())).rev() {
            self.assigning.push((key, before));
            value = self.fold(frame, expr);
            self.assigning.pop();
            if value.is_known() {
                // A wrapped function goes by the name that it is given.
                if def.get().is_symbol && matches!(def.facts.expr(expr), Expr::Call { .. }) {
                    value.code = value.code.map(|_| Code { file: def.facts.file, symbol: key, lines: None });
                }
                break;
            }
        }
        if !value.is_known() && earlier.is_none() {
            self.assigning.push((key, 0));
            value = self.fold(frame, def.get().declared);
            self.assigning.pop();
            value = self.renumbered(value, Node::of(key));
        }
        if !self.is_glancing && value.text().is_some_and(|text| self.is_secret(def, text)) {
            value = Value::default();
        }
        if def.get().is_symbol && !self.is_glancing && value.text().is_none() {
            value.passage = Some(self.alloc(Passage::Variable(def.code())));
        }
        if is_shared && before == (self.doubts, self.chosen) && !self.is_glancing {
            self.variables.insert(key, value);
        }
        value
    }

    /// Whether an answer that quoted the variable would mask its value, which a webhook's path often holds.
    fn is_secret(&mut self, variable: Def<'a>, text: &str) -> bool {
        let may_be = variable.get().is_symbol && !text.contains('/') && text.contains(|c: char| c.is_ascii_digit());
        let name = may_be.then(|| self.spelling(variable.facts.file, variable.symbol())).flatten();
        name.is_some_and(|name| !lodemap_secrets::in_file("", &format!("{name} = \"{text}\""), true).is_empty())
    }

    /// Each variable of a type is another object.
    fn renumbered(&self, value: Value<'a>, node: Node) -> Value<'a> {
        value.foreign().map_or(value, |&foreign| Kind::Foreign(self.alloc(Foreign { node, ..foreign })).into())
    }

    pub(crate) fn of_type(&self, class: Value<'a>, node: Node) -> Value<'a> {
        match class.kind {
            Kind::Class(class) => self.instance(class, None, node),
            Kind::Foreign(&foreign) if foreign.made == Made::Not => {
                Kind::Foreign(self.alloc(Foreign { made: Made::Elsewhere, node, ..foreign })).into()
            }
            _ => class,
        }
    }

    fn instance(&self, class: Def<'a>, args: Option<Args<'a>>, node: Node) -> Value<'a> {
        Kind::Instance(self.alloc(Instance { class, args, node })).into()
    }

    fn foreign(&self, package: Name, name: Name, on: Value<'a>) -> Value<'a> {
        let foreign = Foreign { package, name, on, made: Made::Not, args: Args::default(), node: Node::default() };
        Kind::Foreign(self.alloc(foreign)).into()
    }

    fn items(&mut self, frame: &'a Frame<'a>, list: List) -> Kind<'a> {
        let mut items = Vec::new();
        for &id in frame.facts.list(list).iter().take(if self.is_glancing { GLANCED_ITEMS } else { usize::MAX }) {
            match (frame.facts.expr(id), self.fold(frame, id)) {
                (Expr::Spread(_), Value { kind: Kind::Items(spread), .. }) => items.extend(spread),
                (_, item) => items.push(item),
            }
            if items.len() > MAX_LIST_ITEMS {
                break;
            }
        }
        self.list_of(&items)
    }

    fn list_of(&mut self, items: &[Value<'a>]) -> Kind<'a> {
        let (mut size, mut pending) = (0, vec![items]);
        while let Some(list) = pending.pop().filter(|_| size <= MAX_LIST_ITEMS) {
            size += list.len();
            pending.extend(list.iter().filter_map(|item| item.list()));
        }
        self.limited |= size > MAX_LIST_ITEMS;
        if self.pay(size) && size <= MAX_LIST_ITEMS {
            Kind::Items(self.arena.alloc_slice_copy(items))
        } else {
            Kind::Unknown
        }
    }

    fn joined(&mut self, frame: &'a Frame<'a>, parts: List) -> Kind<'a> {
        let parts: Vec<_> = frame.facts.list(parts).iter().map(|&part| self.fold(frame, part)).collect();
        self.join(&parts)
    }

    fn join(&mut self, parts: &[Value<'a>]) -> Kind<'a> {
        // An object may have a method that is named like a list's, such as `extend`.
        if let [Value { kind: object @ Kind::Instance(_), .. }, Value { kind: Kind::Items(_), .. }] = parts {
            return *object;
        }
        let has_text = parts.iter().any(|part| part.text().is_some());
        // What a router holds, and that is added to without any text, is its list of routes.
        let is_of_hub = |part: &Value<'a>| part.foreign().is_some_and(|member| self.is_hub(member.on));
        if parts.iter().any(|part| part.list().is_some() || !has_text && is_of_hub(part)) {
            let items = parts.iter().flat_map(|part| part.list().unwrap_or(std::slice::from_ref(part)));
            return self.list_of(&items.copied().take(MAX_LIST_ITEMS + 1).collect::<Vec<_>>());
        }
        if has_text {
            self.text(&parts.iter().map(|part| part.text_or_hole()).collect::<String>())
        } else {
            Kind::Unknown
        }
    }

    pub(crate) fn text(&self, text: &str) -> Kind<'a> {
        if text.len() > MAX_TEXT_BYTES { Kind::Unknown } else { Kind::Text(self.arena.alloc_str(text)) }
    }

    /// The URL of the route with this name. What is added to it is taken for a query.
    pub(crate) fn url_named(&self, name: &str) -> Value<'a> {
        if name.contains(HOLE) { Value::default() } else { self.text(&format!("{BY_NAME}{name}{BY_NAME}")).into() }
    }

    /// The value of a setting that other code gives, which only the join knows.
    pub(crate) fn setting(&self, key: Name) -> Value<'a> {
        self.text(&format!("{SETTING}{}{SETTING}", key.0)).into()
    }

    /// Counts work that is no step, so that lists which double cannot fill the memory.
    fn pay(&mut self, steps: usize) -> bool {
        self.file_steps = self.file_steps.saturating_sub(steps);
        self.file_steps > 0
    }

    fn first(&mut self, frame: &'a Frame<'a>, readings: &[ExprId]) -> Value<'a> {
        // A name that nothing binds is taken for a built-in one, which only counts if no other reading does.
        let mut unbound = None;
        for &id in readings {
            match self.fold(frame, id) {
                value if value.foreign().is_some_and(Foreign::is_unbound) => unbound = unbound.or(Some(value)),
                value if value.is_known() => return value,
                _ => {}
            }
        }
        unbound.unwrap_or_default()
    }

    /// Each of several texts has its turn. Of other values the last is taken, as a branch most often adds to one.
    fn either(&mut self, frame: &'a Frame<'a>, id: ExprId, branches: &[ExprId]) -> Value<'a> {
        let values: Vec<_> = branches.iter().map(|&branch| self.fold(frame, branch)).collect();
        let mut texts: Vec<_> = values.iter().copied().filter(|value| value.text().is_some()).collect();
        // Texts that differ in their queries, or in a slash that is added to be safe, are one path.
        let path = |value: &Value<'a>| value.text_or_hole().split('?').next().map(|path| path.replace("//", "/"));
        texts.sort_by_cached_key(|value| (path(value), value.text_or_hole().len()));
        texts.dedup_by_key(|value| path(value));
        if !texts.is_empty() {
            let adds = !frame.bound.is_empty()
                && texts.iter().all(|text| text.text_or_hole().starts_with(texts[0].text_or_hole()));
            return self.choose(
                (frame.facts.file, id),
                &texts,
                if adds { Between::Additions } else { Between::Branches },
            );
        }
        let rank = |value: &Value<'_>| match value.kind {
            Kind::Items(items) => 2 + items.len(),
            Kind::Foreign(foreign) if foreign.made == Made::Not => 1,
            _ => 2 * usize::from(value.is_known()),
        };
        values.into_iter().max_by_key(rank).unwrap_or_default()
    }

    fn choose(&mut self, at: (SymbolKey, ExprId), options: &[Value<'a>], between: Between) -> Value<'a> {
        if options.len() < 2 || self.is_glancing {
            return options.first().copied().unwrap_or_default();
        }
        self.chosen += 1;
        let taken = self.choices.iter().find(|choice| choice.at == at).map(|choice| choice.taken);
        if taken.is_none() {
            self.choices.push(Choice { at, taken: 0, count: options.len(), between });
        }
        options.get(taken.unwrap_or(0)).copied().unwrap_or_default()
    }

    /// Whether the way that is being gone may be one that the code never takes.
    pub(crate) fn is_trying(&self) -> bool {
        self.choices.iter().any(|choice| choice.between == Between::Additions)
    }

    pub(crate) fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }
}

/// Whether a file's imports are all globs, most of them unwritten, so that what is foreign has only its own name.
fn names_no_packages(facts: &Facts) -> bool {
    facts.language == Language::CSharp
}

const PROPERTY: Access = Access::In(lodemap_model::facts::Namespace::Value);
