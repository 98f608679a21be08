//! Goes through a file's calls, shows a framework those that lead into it, and follows paths and routers into functions.

use bumpalo::Bump;
use lodemap_model::facts::{self, Binding, DefId, DefKind, Expr, ExprId, Facts, List, Role};
use lodemap_model::{Flags, Name, SymbolKey};
use lodemap_wiring::pattern::method_named;
use lodemap_wiring::wire::{BY_NAME, Code, Node, Request, Spot, Wire, Wired, Wiring};
use rustc_hash::FxHashSet;

use super::calls::Interest;
use super::{
    Args, Asked, Between, Choice, Folder, Foreign, Frame, Function, Kind, Made, STEPS_PER_EXPR, STEPS_PER_FILE,
    STEPS_PER_SITE, Site, Value, names_no_packages,
};
use crate::{Def, Meaning, Names};

/// The ways of one call that are tried.
const MAX_WAYS: usize = 256;
/// After so many in a row that gave nothing new, only the items of lists are still gone through.
const MAX_IDLE_WAYS: usize = 8;

/// All that differs by framework.
pub(crate) trait Frameworks {
    fn has_package(&self, package: Name) -> bool;

    /// Whether any framework has a use for this name.
    fn is_name(&self, name: Name) -> bool;

    fn has_name(&self, package: Name, name: Name) -> bool;

    /// Whether a call of this name may provide or consume something.
    fn is_verb(&self, name: Name) -> bool;

    /// The package and the class of whatever has this method and hands it a value of that package.
    fn owner_of(&self, method: Name) -> Option<(Name, Name)>;

    /// Whether a value is a router or a client.
    fn is_hub<'a>(&self, value: &'a Foreign<'a>) -> bool;

    fn call<'a>(&self, folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>);

    /// Whether to read a member of what has this name may consume something.
    fn is_holder(&self, name: Name) -> bool;

    fn read<'a>(&self, folder: &mut Folder<'_, 'a>, holder: &'a Foreign<'a>, name: Name);

    /// The result of a call, where a framework knows it.
    fn result<'a>(&self, folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>>;

    fn member<'a>(&self, folder: &mut Folder<'_, 'a>, of: &'a Foreign<'a>, name: Name) -> Option<Value<'a>>;

    /// Adds what a file provides by its path and by the names of its definitions.
    fn file(&self, folder: &mut Folder<'_, '_>);
}

impl<'n, 'a> Folder<'n, 'a> {
    pub(crate) fn wire(
        names: &'n mut dyn Names<'a>,
        frameworks: &'n dyn Frameworks,
        file: &'a Facts,
        arena: &'a Bump,
    ) -> Wiring {
        let frame = &*arena.alloc(Frame::of(file));
        let spot = Spot { file: file.file, owner: file.file, line: 1 };
        let mut folder = Folder {
            names,
            frameworks,
            arena,
            file,
            known: Default::default(),
            known_this_way: Default::default(),
            variables: Default::default(),
            frames: [(file.file, frame)].into_iter().collect(),
            entered: Default::default(),
            has_places: false,
            assigning: Vec::new(),
            spreading: Vec::new(),
            position: None,
            asked: None,
            running: Vec::new(),
            choices: Vec::new(),
            chosen: 0,
            doubts: 0,
            is_glancing: false,
            glance_steps: 0,
            site: Site {
                spot,
                origin: Node::default(),
                frame,
                expr: ExprId::ABSENT,
                caller: DefId::FILE,
                decorated: None,
                is_told: false,
            },
            taken: Vec::new(),
            wires: Vec::new(),
            site_steps: STEPS_PER_SITE,
            file_steps: STEPS_PER_FILE + STEPS_PER_EXPR * file.exprs.len(),
            depth: 0,
            limited: false,
        };
        frameworks.file(&mut folder);
        folder.sites(frame, List { start: 0, len: file.sites.len() as u32 });
        folder.finish_reading();
        let mut seen = FxHashSet::default();
        let wires = folder.wires.into_iter().rev().filter(|wire| seen.insert(wire.clone())).collect();
        Wiring { wires, limited: folder.limited }
    }

    pub(crate) fn emit(&mut self, link: Wired) {
        self.emit_at(self.site.spot, link);
    }

    /// Says what some code is to its framework. For a closure, that goes for the symbol around it.
    pub(crate) fn flag_code(&mut self, code: Code, flags: Flags) {
        let line = code.lines.map_or(1, |(first, _)| first);
        self.emit_at(Spot { file: code.file, owner: code.symbol, line }, Wired::Is(flags));
    }

    fn emit_at(&mut self, at: Spot, link: Wired) {
        let Site { origin, is_told, .. } = self.site;
        if self.pay(1) {
            let wire = Wire { at, origin, is_told, link };
            self.note_places_in(&wire);
            self.wires.push(wire);
        }
    }

    /// What the call that is being looked at stands on, if it is a decorator.
    pub(crate) fn decorated(&self) -> Option<Def<'a>> {
        self.site.decorated
    }

    /// The symbol whose text holds that call.
    pub(crate) fn caller(&self) -> Def<'a> {
        Def { facts: self.site.frame.facts, id: self.site.caller }
    }

    /// That call as it is written.
    pub(crate) fn written_call(&self) -> (&'a Facts, ExprId) {
        (self.site.frame.facts, self.site.expr)
    }

    /// Whether that call is in a function that is being run for one of its callers.
    pub(crate) fn is_told(&self) -> bool {
        self.site.is_told
    }

    /// The class of the workspace of which that call's argument is an instance.
    pub(crate) fn class_of_argument(&mut self, index: usize) -> Option<Def<'a>> {
        let facts = self.site.frame.facts;
        let Expr::Call { args, .. } = facts.expr(self.site.expr) else { return None };
        self.names.class_of(facts, *facts.list(args).get(index)?)
    }

    /// Does something as if a definition were the call that is being looked at.
    pub(crate) fn at(&mut self, def: Def<'a>, work: impl FnMut(&mut Self)) {
        self.at_line(def, def.get().line, work);
    }

    /// The same for one of its lines.
    pub(crate) fn at_line(&mut self, def: Def<'a>, line: u32, mut work: impl FnMut(&mut Self)) {
        let spot = Spot { file: def.facts.file, owner: def.symbol(), line };
        let frame = self.frame_of(def.facts);
        let site = Site { spot, origin: Node::of(def.get().key), frame, caller: def.id, ..self.site };
        self.in_every_way(site, &mut work);
    }

    /// The same for a line that is a call of its own, so that its routes are no repeats of another line's.
    pub(crate) fn at_statement(&mut self, def: Def<'a>, line: u32, mut work: impl FnMut(&mut Self)) {
        self.at_line(def, line, |this| {
            this.site.origin = Node::of((def.get().key, line));
            work(this);
        });
    }

    /// Counts work that a framework does by itself, and says whether the file may have more.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        let may_go_on = self.pay(steps);
        self.limited |= !may_go_on;
        may_go_on
    }

    /// Looks at the calls of a function that a framework calls with these arguments.
    pub(crate) fn run(&mut self, function: Value<'a>, args: &[Value<'a>]) {
        let args = self.args_of(args);
        self.follow(function, args, None);
    }

    /// The same for a closure that it calls on a receiver.
    pub(crate) fn run_on(&mut self, closure: Value<'a>, receiver: Value<'a>) {
        let args = Args(self.arena.alloc_slice_copy(&[(Some(Binding::RECEIVER), receiver)]));
        self.follow(closure, args, None);
    }

    /// `spot` stands for what the function does, if its caller gave it a path.
    fn follow(&mut self, function: Value<'a>, args: Args<'a>, spot: Option<Spot>) {
        let Kind::Function(function) = function.kind else { return };
        self.inside(function, args, |this, frame, body| {
            let frame = if spot.is_some() { this.alloc(Frame { spot, ..*frame }) } else { frame };
            this.sites(frame, body.sites);
            if body.def.is_none() {
                this.taken.push((frame.facts.file, body.sites));
            }
        });
    }

    /// From the last to the first, since a closure's calls come before the call that says what it is given.
    fn sites(&mut self, frame: &'a Frame<'a>, range: List) {
        let facts = frame.facts;
        let mut around = std::mem::take(&mut self.taken);
        let is_inside = |&(file, taken): &(SymbolKey, List)| {
            file == facts.file && range.start <= taken.start && taken.start + taken.len <= range.start + range.len
        };
        for index in (range.start..range.start + range.len).rev() {
            let site = facts.sites[index as usize];
            if let (Role::Use(_), Expr::Member { base, name, .. }) = (site.role, facts.expr(site.expr))
                && self.running.is_empty()
                && last_name(facts, base).is_some_and(|holder| self.frameworks.is_holder(holder))
            {
                self.member_site(frame, site, base, name);
            }
            let Expr::Call { callee, args } = facts.expr(site.expr) else { continue };
            self.taken.retain(|taken| !is_inside(taken) || taken.1.start <= index);
            let is_taken = self.taken.iter().any(|taken| is_inside(taken) && index < taken.1.start + taken.1.len);
            if matches!(site.role, Role::Call | Role::Annotation) && !is_taken {
                if self.running.is_empty() {
                    self.site_steps = STEPS_PER_SITE;
                    self.known_this_way = Default::default();
                }
                self.call_site(frame, site, callee, args);
            }
        }
        // A closure that was handed to this function is not looked at again where it is written.
        around.extend(self.taken.iter().filter(|taken| !self.running.is_empty() && !is_inside(taken)));
        self.taken = around;
    }

    fn member_site(&mut self, frame: &'a Frame<'a>, site: facts::Site, holder: ExprId, name: Name) {
        self.site_steps = STEPS_PER_SITE;
        let Some(holder) = self.fold(frame, holder).foreign() else { return };
        self.in_every_way(Site::of(frame, site), &mut |this| this.frameworks.read(this, holder, name));
    }

    fn call_site(&mut self, frame: &'a Frame<'a>, site: facts::Site, callee: ExprId, args: List) {
        let facts = frame.facts;
        let name = last_name(facts, callee);
        let is_worth_it = match self.names.meaning(facts, callee) {
            Some(Meaning::Def(def)) if def.get().kind != DefKind::Variable => {
                self.may_be_told(frame, callee, args, name) && def.get().kind != DefKind::Class
            }
            _ if names_no_packages(facts) => {
                name.is_some_and(|name| self.frameworks.has_name(Foreign::UNTOLD, name))
                    || self.extension(frame, callee).is_some()
            }
            _ if name.is_some_and(|name| self.frameworks.is_verb(name) || name == FOR_EACH) => true,
            _ if self.extension(frame, callee).is_some() => true,
            // A local variable may be a client or a wrapper, but then it is given a path.
            _ if name.is_none() && self.running.is_empty() && !matches!(facts.expr(callee), Expr::Call { .. }) => {
                self.may_be_told(frame, callee, args, name)
            }
            // A name may be an alias, a client or a parameter.
            _ => !matches!(facts.expr(callee), Expr::Member { base, .. } if !is_imported(facts, base)),
        };
        if !is_worth_it {
            return;
        }
        self.in_every_way(Site::of(frame, site), &mut |this| this.look_at(frame, callee, args, name));
    }

    fn look_at(&mut self, frame: &'a Frame<'a>, callee: ExprId, args: List, name: Option<Name>) {
        self.position = Some((frame.facts.file, self.site.expr));
        let function = self.callee(frame, callee);
        match function.kind {
            // A decorator that is applied by hand.
            Kind::Foreign(decorator)
                if decorator.made == Made::ByCall
                    && decorator.package != Foreign::BUILT_IN
                    && self.frameworks.is_verb(decorator.name)
                    && let Kind::Function(&Function { def: Some(def), .. }) = self.args(frame, args).at(0).kind =>
            {
                self.site.decorated = Some(def);
                self.frameworks.call(self, decorator);
            }
            Kind::Foreign(&Foreign { name: FOR_EACH, on: Value { kind: Kind::Items(items), .. }, .. })
                if items.first().is_some_and(|&item| self.interest(item, true) != Interest::None) =>
            {
                let each = self.args(frame, args).at(0);
                items.iter().rev().for_each(|&item| self.run(each, &[item]));
            }
            Kind::Foreign(foreign)
                if self.frameworks.has_package(foreign.package)
                    && (self.frameworks.is_verb(foreign.name) || foreign.made != Made::Not) =>
            {
                let node = Node::of((frame.facts.file, self.site.expr, frame.context));
                let args = self.args(frame, args);
                self.frameworks.call(self, self.foreign_call(foreign, args, node));
            }
            Kind::Unknown
                if let Expr::Member { base, name, .. } = frame.facts.expr(callee)
                    && frame.bound.is_empty()
                    && let Some((package, class)) = self.frameworks.owner_of(name)
                    && self.args(frame, args).at(0).foreign().is_some_and(|hub| hub.package == package) =>
            {
                let owner =
                    self.of_type(self.foreign(package, class, Value::default()), Node::of((frame.facts.file, base)));
                let frame = self.alloc(Frame { bound: self.arena.alloc_slice_copy(&[(base, owner)]), ..*frame });
                self.look_at(frame, callee, args, Some(name));
            }
            Kind::Function(_) if self.may_be_told(frame, callee, args, name) => {
                // Further in, a path may have become anything on its way to the client.
                let args = if self.running.is_empty() { self.told_args(frame, args) } else { self.args(frame, args) };
                let args = self.with_extended(frame, callee, args, Self::fold);
                let has_path = is_verb_with_text(name, args) || self.most_interest(args) == Interest::Path;
                let around = self.asked;
                self.asked = around.or_else(|| self.asked_by(name, args));
                self.follow(function, args, has_path.then_some(self.site.spot));
                self.asked = around;
            }
            Kind::Unknown | Kind::Foreign(_) => _ = self.guess_request(frame, args, name),
            _ => {}
        }
    }

    /// Tests make their clients in many ways, so there a path that is passed to `get` or `post` may be requested.
    fn guess_request(&mut self, frame: &'a Frame<'a>, args: List, name: Option<Name>) -> Option<()> {
        let method =
            name.and_then(verb_named).or_else(|| VERBS_IN_GO.into_iter().find(|&verb| Some(Name::of(verb)) == name))?;
        self.names.outline(self.file.file)?.1.symbols[0].flags.has(Flags::TEST_CODE).then_some(())?;
        let url = self.args(frame, args).at(0);
        self.may_request(method, url)
    }

    /// Notes a path on this host that may come to be requested.
    pub(crate) fn may_request(&mut self, method: &str, url: Value<'a>) -> Option<()> {
        let url = url.text().filter(|url| url.starts_with(['/', BY_NAME]))?.to_owned();
        let method = Some(method.to_owned());
        self.emit(Wired::Request(Request { method, base: None, url, is_candidate: false, is_guess: true }));
        Some(())
    }

    fn asked_by(&mut self, name: Option<Name>, args: Args<'a>) -> Option<Asked<'a>> {
        let options = args.values().find(|value| matches!(value.kind, Kind::Fields(..))).unwrap_or_default();
        let fields = ["url", "path"].into_iter().filter_map(|key| self.get(options, key)).collect::<Vec<_>>();
        let path = args.values().chain(fields).filter_map(Value::text).find(|text| text.starts_with('/'))?;
        let written =
            self.get(options, "method").into_iter().chain(args.values()).filter_map(Value::text).find_map(method_named);
        Some(Asked { method: written.or_else(|| verb_named(name?)), path })
    }

    /// Whether a call of the workspace's own function seems to pass it a path, a router or a client.
    fn may_be_told(&mut self, frame: &'a Frame<'a>, callee: ExprId, args: List, name: Option<Name>) -> bool {
        let args = self.args_by(frame, args, |this, frame, id| this.glance(|this| this.fold(frame, id)));
        let args = self.with_extended(frame, callee, args, |this, frame, id| this.glance(|this| this.fold(frame, id)));
        is_verb_with_text(name, args)
            || args.values().any(|value| self.glance(|this| this.interest(value, true)) != Interest::None)
            || matches!(frame.facts.expr(callee), Expr::Member { base, .. } if self.glance(|this| this.holds_hub(frame, base)))
    }

    /// Whether a receiver is an object that was written with a router in it.
    fn holds_hub(&mut self, frame: &'a Frame<'a>, receiver: ExprId) -> bool {
        let is_local = matches!(frame.facts.expr(receiver), Expr::Inferred(_)) || !frame.bound.is_empty();
        is_local && {
            let receiver = self.fold(frame, receiver);
            matches!(receiver.kind, Kind::Fields(..)) && self.interest(receiver, true) != Interest::None
        }
    }

    fn most_interest(&mut self, args: Args<'a>) -> Interest {
        args.values().map(|value| self.interest(value, true)).max().unwrap_or(Interest::None)
    }

    /// Does the work once for each way through the choices that it meets.
    fn in_every_way(&mut self, site: Site<'a>, work: &mut dyn FnMut(&mut Self)) {
        let around = (std::mem::replace(&mut self.site, site), self.position.take());
        let made = self.choices.len();
        // Most branches in a client shape a query or a body. A wrapper that is told its path needs even fewer tries.
        let patience = if self.asked.is_some() { 1 } else { MAX_IDLE_WAYS };
        let (mut seen, mut idle) = (FxHashSet::default(), 0);
        for _ in 0..MAX_WAYS {
            let start = self.wires.len();
            work(self);
            if self.choices.len() == made {
                break;
            }
            self.known_this_way = Default::default();
            let known = seen.len();
            seen.extend(self.wires[start..].iter().map(Node::of));
            idle = if seen.len() > known { 0 } else { idle + 1 };
            let is_spent =
                |last: &mut Choice| last.taken + 1 >= last.count || last.between != Between::Items && idle >= patience;
            while self.choices.len() > made && self.choices.pop_if(is_spent).is_some() {}
            let Some(choice) = self.choices[made..].last_mut() else { break };
            choice.taken += 1;
        }
        self.limited |= self.choices.len() > made;
        self.choices.truncate(made);
        (self.site, self.position) = around;
    }
}

impl<'a> Site<'a> {
    fn of(frame: &'a Frame<'a>, site: facts::Site) -> Site<'a> {
        let facts = frame.facts;
        let is_mark = facts.values.marks_of(site.owner).iter().any(|&(_, mark)| mark == site.expr);
        Site {
            spot: frame.spot.unwrap_or(Spot { file: facts.file, owner: facts.def(site.owner).key, line: site.line }),
            origin: Node::of((facts.file, site.expr)),
            frame,
            expr: site.expr,
            caller: site.owner,
            decorated: is_mark.then_some(Def { facts, id: site.owner }),
            is_told: frame.and_outer().any(|frame| !frame.bound.is_empty()),
        }
    }
}

const VERBS_IN_GO: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const FOR_EACH: Name = Name::of("forEach");

/// A client's `get("users")` needs no slash.
fn is_verb_with_text(name: Option<Name>, args: Args<'_>) -> bool {
    let is_verb = |name| verb_named(name).is_some() || name == Name::of("request");
    args.at(0).text().is_some_and(|text| method_named(text).is_none()) && name.is_some_and(is_verb)
}

fn verb_named(name: Name) -> Option<&'static str> {
    ["get", "post", "put", "patch", "delete"].into_iter().find(|verb| Name::of(verb) == name).and_then(method_named)
}

pub(crate) fn last_name(facts: &Facts, callee: ExprId) -> Option<Name> {
    match facts.expr(callee) {
        Expr::Name { name, .. } | Expr::Member { name, .. } => Some(name),
        Expr::Applied { path, .. } => last_name(facts, path),
        _ => None,
    }
}

pub(crate) fn without_types(facts: &Facts, callee: ExprId) -> ExprId {
    if let Expr::Applied { path, .. } = facts.expr(callee) { path } else { callee }
}

/// Whether an expression is a path from a package, as the name that an import binds is.
fn is_imported(facts: &Facts, expr: ExprId) -> bool {
    match facts.expr(expr) {
        Expr::Package(_) => true,
        Expr::Member { base, access: facts::Access::Step, .. } => is_imported(facts, base),
        _ => false,
    }
}
