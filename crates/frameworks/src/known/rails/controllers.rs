//! The code that answers `controller#action`, and the callbacks that run before it.

use std::rc::Rc;

use lodemap_languages::ruby_class_key;
use lodemap_model::facts::{Expr, ExprId, Facts, ScopeId, Written};
use lodemap_model::{Name, SymbolKey};
use lodemap_wiring::wire::{Code, Guarding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{Options, Statement};
use crate::Def;
use crate::fold::Folder;

const CALLBACKS: &str = "before_action prepend_before_action append_before_action around_action prepend_around_action \
    append_around_action before_filter around_filter";
const SKIPS: &str = "skip_before_action skip_around_action skip_before_filter";
const TEMPLATES: [&str; 5] = ["html.erb", "html.haml", "html.slim", "json.jbuilder", "turbo_stream.erb"];
/// Of a controller's classes and modules. It also bounds the search for them.
const MAX_ANCESTORS: usize = 100;
const MAX_NESTING: usize = 4;

pub(super) struct Controllers<'a> {
    /// The folder of the application, with a slash after it.
    application: &'a str,
    known: FxHashMap<String, Option<Rc<Controller<'a>>>>,
}

pub(super) struct Controller<'a> {
    name: String,
    class: Def<'a>,
    /// Its own, and those that it inherits or includes.
    methods: FxHashMap<Name, Code>,
    /// The inherited ones first.
    callbacks: Vec<Statement<'a>>,
}

impl<'a> Controllers<'a> {
    pub(super) fn of(application: &'a str) -> Controllers<'a> {
        Controllers { application, known: FxHashMap::default() }
    }

    /// By a name such as `admin/users`.
    pub(super) fn named(&mut self, folder: &mut Folder<'_, 'a>, name: &str) -> Option<Rc<Controller<'a>>> {
        if !self.known.contains_key(name) {
            let controller = self.read(folder, name).map(Rc::new);
            self.known.insert(name.to_owned(), controller);
        }
        self.known[name].clone()
    }

    /// An action without a method renders its template. Failing that too, the class is all that is known.
    pub(super) fn handler(&self, folder: &mut Folder<'_, 'a>, controller: &Controller<'a>, action: &str) -> Code {
        let template = |ending| {
            let file = SymbolKey::of(&format!("{}app/views/{}/{action}.{ending}", self.application, controller.name));
            folder.names.read(file);
            folder.names.outline(file).map(|_| Code { file, symbol: file, lines: None })
        };
        let method = controller.methods.get(&Name::of(action)).copied();
        method.or_else(|| TEMPLATES.into_iter().find_map(template)).unwrap_or(controller.class.code())
    }

    fn read(&self, folder: &mut Folder<'_, 'a>, name: &str) -> Option<Controller<'a>> {
        let parts = self.classes(folder, &format!("{name}_controller"));
        let class = *parts.first()?;
        let mut ancestors = Vec::new();
        let mut seen = parts.iter().map(|part| part.get().key).collect();
        parts.into_iter().for_each(|part| self.add_ancestors(folder, part, &mut seen, &mut ancestors));
        let mut methods = FxHashMap::default();
        let mut callbacks = Vec::new();
        for ancestor in ancestors {
            let statements = Statement::all_of(ancestor.facts, ancestor.id);
            methods.extend(ancestor.members().map(|member| (member.get().name, member.code())));
            add_aliases(&statements, &mut methods);
            add_callbacks(statements, &Options::default(), 0, &mut callbacks);
        }
        Some(Controller { name: name.to_owned(), class, methods, callbacks })
    }

    /// Adds a class after its bases, so that what comes later overrides.
    fn add_ancestors(
        &self,
        folder: &mut Folder<'_, 'a>,
        class: Def<'a>,
        seen: &mut FxHashSet<SymbolKey>,
        ancestors: &mut Vec<Def<'a>>,
    ) {
        for &base in class.facts.list(class.get().bases) {
            let is_other = |parts: &Vec<Def<'a>>| parts.iter().any(|part| part.get().key != class.get().key);
            let parts = full_names(class.facts, base).map(|name| self.classes(folder, name)).find(is_other);
            for part in parts.unwrap_or_default() {
                if seen.len() < MAX_ANCESTORS && seen.insert(part.get().key) {
                    self.add_ancestors(folder, part, seen, ancestors);
                }
            }
        }
        ancestors.push(class);
    }

    /// Each place where the product opens a class of this full name, in this application if it has any.
    fn classes(&self, folder: &mut Folder<'_, 'a>, name: &str) -> Vec<Def<'a>> {
        let key = ruby_class_key(name);
        let mut classes = Vec::new();
        for place in folder.names.global(key) {
            folder.names.read(place.file);
            let Some(facts) = folder.names.facts(place.file) else { continue };
            classes.extend(facts.bound(ScopeId::FILE, key).iter().filter_map(|binding| {
                if let Expr::Def(id) = facts.expr(binding.value) { Some(Def { facts, id }) } else { None }
            }));
        }
        let lies_in = |class: &Def<'a>, start: &str| {
            folder.path_of(class.facts.file).strip_prefix(self.application).is_some_and(|rest| rest.starts_with(start))
        };
        if let Some(home) = ["app/", ""].into_iter().find(|home| classes.iter().any(|class| lies_in(class, home))) {
            classes.retain(|class| lies_in(class, home));
        }
        classes.sort_by_key(|class| folder.path_of(class.facts.file));
        classes
    }
}

impl Controller<'_> {
    /// One with `if` or `unless` counts, and is not taken away by a skip that has one.
    pub(super) fn guards(&self, action: &str) -> Vec<Guarding> {
        let mut guards = Vec::new();
        for callback in &self.callbacks {
            let by_name = |name: &str| match self.methods.get(&Name::of(name)) {
                Some(&method) => Guarding::Own(method),
                None => Guarding::Library(name.to_owned()),
            };
            let named: Vec<_> = callback.words().map(by_name).collect();
            let admits = callback.options.admit(action);
            if callback.among(SKIPS).is_some() {
                let is_skipped = admits != Some(false) && callback.options.among("if unless").is_empty();
                guards.retain(|guard| !(is_skipped && named.contains(guard)));
                continue;
            }
            // To declare a callback again replaces it.
            guards.retain(|guard| !named.contains(guard));
            if admits != Some(false) {
                guards.extend(named.into_iter().chain(block_of(callback)));
            }
        }
        guards
    }
}

fn add_aliases(statements: &[Statement<'_>], methods: &mut FxHashMap<Name, Code>) {
    for statement in statements.iter().filter(|statement| statement.among("alias_method").is_some()) {
        if let [alias, original] = statement.words().map(Name::of).collect::<Vec<_>>()[..]
            && let Some(&method) = methods.get(&original)
        {
            methods.insert(alias, method);
        }
    }
}

/// Also those in the blocks of `included` and `with_options`.
fn add_callbacks<'a>(
    statements: Vec<Statement<'a>>,
    shared: &Options,
    depth: usize,
    callbacks: &mut Vec<Statement<'a>>,
) {
    for mut statement in statements {
        statement.options = statement.options.over(shared);
        if statement.among(CALLBACKS).or(statement.among(SKIPS)).is_some() {
            callbacks.push(statement);
        } else if let Some(block) = statement.among("included with_options").and(statement.block)
            && depth < MAX_NESTING
        {
            add_callbacks(block.statements(&Vec::new()), &statement.options, depth + 1, callbacks);
        }
    }
}

fn block_of(callback: &Statement<'_>) -> Option<Guarding> {
    let body = callback.block?.body;
    let class = Def { facts: callback.facts, id: body.owner };
    Some(Guarding::Own(Code { lines: Some((body.first_line, body.last_line)), ..class.code() }))
}

/// What the name of a base may stand for where it is written, the likeliest first.
fn full_names(facts: &Facts, base: ExprId) -> impl Iterator<Item = &str> {
    let names = if let Some(Written::Items(names)) = facts.values.of(base) { facts.list(names) } else { &[] };
    names.iter().filter_map(|&name| match facts.values.of(name) {
        Some(Written::Text(span)) => Some(span.of(&facts.values.texts)),
        _ => None,
    })
}
