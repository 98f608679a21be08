//! Names and members, also of packages outside the workspace, which the resolver does not tell apart.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Namespace, Receiver, ScopeId};
use lodemap_model::{Dependency, Depth, Language, Name, Place, SymbolKey};
use lodemap_wiring::wire::{Guarding, Node};

use super::{Args, Folder, Foreign, Frame, Instance, Kind, Made, PROPERTY, Value, names_no_packages};
use crate::{Def, Meaning};

const DEFAULT: Name = Name::of("default");
/// Further ancestors, and modules that pass on another's names, are not searched.
const MAX_ANCESTORS: usize = 32;
const MAX_GLOB_DEPTH: usize = 3;
/// How often a search may pass the same spread, in different runs of its function.
const MAX_SPREAD_TURNS: usize = 3;

impl<'a> Folder<'_, 'a> {
    pub(super) fn name(
        &mut self,
        frame: &'a Frame<'a>,
        id: ExprId,
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
    ) -> Value<'a> {
        let facts = frame.facts;
        let scopes = || std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer);
        let found = scopes()
            .find_map(|scope| self.bound(frame, scope, name, namespace, Value::default()))
            .or_else(|| self.meaning(frame, id, frame.this));
        if names_no_packages(facts) {
            return found.unwrap_or_else(|| self.foreign(Foreign::UNTOLD, name, Value::default()));
        }
        let found = found.or_else(|| scopes().find_map(|scope| self.through_globs(frame, scope, name, namespace, 0)));
        found.unwrap_or_else(|| match self.frameworks.has_package(name) {
            // Most names stay unbound there, and none of them is the browser's `fetch`.
            _ if facts.language.depth() == Depth::Outline => Value::default(),
            true => self.foreign(name, Foreign::PACKAGE, Value::default()),
            // It is a member of some receiver.
            false if facts.language == Language::Kotlin && namespace == Namespace::Field => Value::default(),
            false => self.foreign(Foreign::BUILT_IN, name, Value::default()),
        })
    }

    /// The member that an expression asks for. Where the value does not tell, its type may.
    pub(super) fn member_at(
        &mut self,
        frame: &'a Frame<'a>,
        id: ExprId,
        base: Value<'a>,
        name: Name,
        access: Access,
    ) -> Value<'a> {
        let found = self.own_member(base, name, access);
        let found = found.or_else(|| if self.is_glancing { None } else { self.meaning(frame, id, base) });
        let found = found.or_else(|| self.foreign_member(base, name));
        let is_telling = names_no_packages(frame.facts) && self.frameworks.has_name(Foreign::UNTOLD, name);
        found.or_else(|| is_telling.then(|| self.foreign(Foreign::UNTOLD, name, base))).unwrap_or_default()
    }

    /// What `super` gives for a name in a class.
    pub(super) fn inherited(
        &mut self,
        class: Def<'a>,
        this: Value<'a>,
        name: Name,
        access: Access,
    ) -> Option<Value<'a>> {
        self.in_ancestors(class, this, name, access).or_else(|| self.foreign_member(this, name))
    }

    fn in_ancestors(&mut self, class: Def<'a>, this: Value<'a>, name: Name, access: Access) -> Option<Value<'a>> {
        let ancestors = self.nested(|folder| Some(folder.lineage(class)))?;
        ancestors.into_iter().skip(1).find_map(|ancestor| self.in_class(ancestor.class()?, this, name, access))
    }

    fn in_class(&mut self, class: Def<'a>, this: Value<'a>, name: Name, access: Access) -> Option<Value<'a>> {
        let frame = self.frame_for(class);
        let assigned = self.assigned_by_constructor(class, this, name);
        assigned.or_else(|| self.bound(frame, class.get().members?, name, namespace_of(access), this))
    }

    fn assigned_by_constructor(&mut self, class: Def<'a>, this: Value<'a>, name: Name) -> Option<Value<'a>> {
        let is_of_name = |&id: &ExprId| matches!(class.facts.expr(id), Expr::Labelled { label, .. } if label == name);
        let assigned = class.facts.values.held_by(class.id).iter().map(|&(_, id)| id).rfind(is_of_name)?;
        let key = SymbolKey(class.get().key.0 ^ name.0);
        if self.assigning.iter().any(|&(other, _)| other == key) {
            return None;
        }
        self.assigning.push((key, 0));
        let frame = self.frame_of_fields(class, this);
        let value = self.fold(frame, assigned);
        self.assigning.pop();
        value.is_known().then_some(value)
    }

    /// A field of an object, a member of a class or a module, or a key of a dictionary.
    pub(crate) fn get(&mut self, base: Value<'a>, name: &str) -> Option<Value<'a>> {
        self.get_named(base, Name::of(name))
    }

    pub(crate) fn get_named(&mut self, base: Value<'a>, name: Name) -> Option<Value<'a>> {
        if matches!(base.kind, Kind::Foreign(_) | Kind::Text(_) | Kind::Items(_)) {
            return None;
        }
        self.own_member(base, name, PROPERTY).or_else(|| self.own_member(base, name, Access::In(Namespace::Field)))
    }

    /// The texts that an object, a class or a module holds, by their names. Those that override others come first.
    pub(crate) fn texts_in(&mut self, holder: Value<'a>) -> Vec<(Name, &'a str)> {
        let holders: Vec<_> = match holder.kind {
            Kind::Module(module) => {
                Vec::from_iter(self.names.facts(module.file).map(|facts| Def { facts, id: DefId::FILE }))
            }
            _ => holder.class().into_iter().flat_map(|class| self.lineage(class)).filter_map(Value::class).collect(),
        };
        let mut names = Vec::new();
        for holder in holders {
            self.names.read(holder.facts.file);
            names.extend(holder.members().map(|member| member.get().name));
        }
        if let Kind::Fields(frame, fields) = holder.kind {
            names.extend(frame.facts.list(fields).iter().filter_map(|&id| Some(frame.facts.labelled(id)?.0)));
        }
        names.into_iter().filter_map(|name| Some((name, self.get_named(holder, name)?.word()?))).collect()
    }

    /// What a module as a whole stands for, if it says so.
    pub(super) fn whole(&mut self, value: Value<'a>) -> Value<'a> {
        let Kind::Module(module) = value.kind else { return value };
        self.exported(module, Binding::WHOLE_MODULE, Namespace::Value, 0).unwrap_or(value)
    }

    /// The module or the definition with a dotted name, as a string gives it.
    pub(crate) fn imported(&mut self, dotted: &str) -> Option<Value<'a>> {
        let mut names = dotted.split(['.', ':']).map(Name::of);
        let package = Kind::Module(self.names.package(self.site.frame.facts, names.next()?)?).into();
        names.try_fold(package, |base, name| {
            self.own_member(base, name, Access::Step).or_else(|| self.own_member(base, name, PROPERTY))
        })
    }

    /// A class and its bases, nearest first, with those from outside.
    pub(crate) fn lineage(&mut self, class: Def<'a>) -> Vec<Value<'a>> {
        // Else every file that passes some object around would be resolved again after each edit to its base classes.
        if self.is_glancing && !std::ptr::eq(class.facts, self.file) {
            return vec![Kind::Class(class).into()];
        }
        let mut lineage = Vec::new();
        let mut pending = vec![Value::from(Kind::Class(class))];
        while let Some(next) = pending.pop().filter(|_| lineage.len() < MAX_ANCESTORS) {
            lineage.push(next);
            let Some(class) = next.class() else { continue };
            let frame = self.frame_for(class);
            pending.extend(class.facts.list(class.get().bases).iter().rev().map(|&base| self.fold(frame, base)));
        }
        lineage
    }

    /// Whether a class derives from a foreign one of these names.
    pub(crate) fn extends(&mut self, class: Def<'a>, names: &'static str) -> bool {
        self.lineage(class).iter().any(|base| base.foreign().is_some_and(|base| base.is(names)))
    }

    /// A value as a library sees it. An instance of a class of the workspace is one of that class's foreign base.
    pub(crate) fn as_foreign(&mut self, value: Value<'a>) -> Option<&'a Foreign<'a>> {
        let Kind::Instance(&Instance { class, args, node }) = value.kind else { return value.foreign() };
        let made = if args.is_some() { Made::ByCall } else { Made::Elsewhere };
        let base = self.foreign_base(class)?;
        Some(self.alloc(Foreign { made, args: args.unwrap_or_default(), node, ..*base }))
    }

    /// The decorators of a definition.
    pub(crate) fn marks(&mut self, def: Def<'a>) -> Vec<Value<'a>> {
        let frame = self.frame_for(def);
        def.facts.values.marks_of(def.id).iter().map(|&(_, mark)| self.fold(frame, mark)).collect()
    }

    /// Those of the workspace, below the call that is being looked at if that is one of them.
    pub(crate) fn own_decorators(&mut self, def: Def<'a>) -> Vec<Guarding> {
        let frame = self.frame_for(def);
        let marks = def.facts.values.marks_of(def.id);
        let below = &marks[self.place_among_marks(def).map_or(0, |place| place + 1)..];
        let callee =
            |&(_, mark): &(_, ExprId)| if let Expr::Call { callee, .. } = def.facts.expr(mark) { callee } else { mark };
        below.iter().filter_map(|mark| self.fold(frame, callee(mark)).code).map(Guarding::Own).collect()
    }

    /// Whether the call that is being looked at is a decorator, and one above it has none of these names.
    pub(crate) fn has_decorator_above(&mut self, but: &'static str) -> bool {
        let Some(def) = self.decorated() else { return false };
        let above = self.place_among_marks(def).unwrap_or(0);
        above > 0 && self.marks(def)[..above].iter().any(|mark| mark.foreign().is_none_or(|mark| !mark.is(but)))
    }

    fn place_among_marks(&self, def: Def<'a>) -> Option<usize> {
        self.decorated().filter(|decorated| decorated.code() == def.code())?;
        def.facts.values.marks_of(def.id).iter().position(|&(_, mark)| mark == self.site.expr)
    }

    /// Its decorator from outside that has one of these names.
    pub(crate) fn mark(&mut self, def: Def<'a>, names: &'static str) -> Option<&'a Foreign<'a>> {
        self.marks(def).into_iter().filter_map(Value::foreign).find(|mark| mark.is(names))
    }

    pub(crate) fn value_of(&mut self, def: Def<'a>) -> Value<'a> {
        self.definition(def, None, Value::default())
    }

    /// How a symbol's name is spelt.
    pub(crate) fn spelling(&mut self, file: SymbolKey, symbol: SymbolKey) -> Option<&'a str> {
        self.names.read(file);
        let (_, outline) = self.names.outline(file)?;
        outline.written().iter().find(|own| own.key == symbol).map(|own| outline.name(own))
    }

    pub(crate) fn path_of(&self, file: SymbolKey) -> &'a str {
        self.names.outline(file).map_or("", |(path, _)| path)
    }

    /// What the resolver says that an expression names.
    pub(super) fn meaning(&mut self, frame: &'a Frame<'a>, id: ExprId, this: Value<'a>) -> Option<Value<'a>> {
        let meaning = self.names.meaning(frame.facts, id)?;
        Some(self.meant(meaning, this))
    }

    fn meant(&mut self, meaning: Meaning<'a>, this: Value<'a>) -> Value<'a> {
        match meaning {
            Meaning::Def(def) => self.member_definition(def, this),
            Meaning::Module(module) => Kind::Module(module).into(),
        }
    }

    fn member_definition(&mut self, def: Def<'a>, this: Value<'a>) -> Value<'a> {
        let value = self.definition(def, None, this);
        match def.get().kind {
            DefKind::Function(Receiver::Property) => self.result(value, Args::default(), Node::default()),
            _ => value,
        }
    }

    fn own_member(&mut self, base: Value<'a>, name: Name, access: Access) -> Option<Value<'a>> {
        match base.kind {
            Kind::Module(module) => self.module_member(module, name, access, namespace_of(access)),
            Kind::Fields(frame, fields) => {
                frame.facts.list(fields).iter().rev().find_map(|&field| match frame.facts.expr(field) {
                    Expr::Labelled { label, value } if label == name => {
                        let value = self.fold(frame, value);
                        Some(self.with_this(value, base))
                    }
                    Expr::Labelled { label: Binding::REST, value } => {
                        self.in_spread(frame, value, |this, spread| this.own_member(spread, name, access))
                    }
                    _ => None,
                })
            }
            Kind::Class(class) | Kind::Instance(&Instance { class, .. }) => {
                self.in_class(class, base, name, access).or_else(|| self.in_ancestors(class, base, name, access))
            }
            // Whichever way a package is imported, it is the same.
            Kind::Foreign(foreign) if foreign.name == Foreign::PACKAGE && foreign.made == Made::Not => {
                let is_whole = [DEFAULT, Binding::WHOLE_MODULE].contains(&name);
                Some(if is_whole { base } else { self.foreign(foreign.package, name, base) })
            }
            Kind::Foreign(foreign) => {
                let own = self.frameworks.member(self, foreign, name);
                own.or_else(|| Some(self.foreign(foreign.package, name, base)))
            }
            Kind::Text(_) | Kind::Items(_) => Some(self.foreign(Foreign::BUILT_IN, name, base)),
            Kind::Unknown | Kind::Flag(_) | Kind::Function(_) => None,
        }
    }

    /// Searches what is spread into an object, unless that is under way: `this.a = {...this.a}` holds itself.
    pub(super) fn in_spread<T>(
        &mut self,
        frame: &'a Frame<'a>,
        spread: ExprId,
        search: impl FnOnce(&mut Self, Value<'a>) -> Option<T>,
    ) -> Option<T> {
        let key = (std::ptr::from_ref(frame).addr(), spread);
        let again = |&&(_, other): &&(usize, ExprId)| other == spread;
        if self.spreading.contains(&key) || self.spreading.iter().filter(again).count() == MAX_SPREAD_TURNS {
            return None;
        }
        self.spreading.push(key);
        let value = self.fold(frame, spread);
        let found = self.nested(|this| search(this, value));
        self.spreading.pop();
        found
    }

    /// Runs a search that a cycle in the code could lead back to, without folding anything on the way.
    pub(crate) fn nested<T>(&mut self, search: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth + 1 >= super::MAX_DEPTH || !self.pay(1) {
            return None;
        }
        self.depth += 1;
        let found = search(self);
        self.depth -= 1;
        found
    }

    /// What a base from outside may give.
    fn foreign_member(&mut self, base: Value<'a>, name: Name) -> Option<Value<'a>> {
        match base.kind {
            // A class from a package that is not known here may well derive from one that is.
            Kind::Class(class) => {
                let any = |this: &mut Self| {
                    this.lineage(class).into_iter().filter_map(Value::foreign).find(|own| !own.is_unbound())
                };
                self.foreign_base(class)
                    .or_else(|| self.nested(any))
                    .map(|foreign| self.foreign(foreign.package, name, base))
            }
            Kind::Instance(_) => {
                self.as_foreign(base).map(|own| self.foreign(own.package, name, Kind::Foreign(own).into()))
            }
            _ => None,
        }
    }

    fn foreign_base(&mut self, class: Def<'a>) -> Option<&'a Foreign<'a>> {
        let mut bases = self.nested(|this| Some(this.lineage(class)))?.into_iter().filter_map(Value::foreign);
        bases.find(|base| self.frameworks.has_package(base.package))
    }

    fn module_member(&mut self, module: Place, name: Name, access: Access, namespace: Namespace) -> Option<Value<'a>> {
        let is_step = access == Access::Step;
        let own = if is_step { None } else { self.exported(module, name, namespace, 0) };
        own.or_else(|| {
            (!is_step && name != DEFAULT).then_some(())?;
            let whole = self.exported(module, Binding::WHOLE_MODULE, Namespace::Value, 0)?;
            self.nested(|this| this.own_member(whole, name, access))
        })
        .or_else(|| {
            let meaning = self.names.in_module(module, name, access)?;
            Some(self.meant(meaning, Value::default()))
        })
    }

    fn exported(&mut self, module: Place, name: Name, namespace: Namespace, globs: usize) -> Option<Value<'a>> {
        let facts = self.names.facts(module.file)?;
        let scope = ScopeId(module.scope);
        let bindings = self.names.bound(facts, scope, name);
        // A file that only passes a name on does not count as entered.
        let passes_on = |binding: &Binding| matches!(facts.expr(binding.value), Expr::Def(_) | Expr::Member { .. });
        let frame = match bindings.iter().all(passes_on) {
            true => self.frames.get(&facts.file).copied().unwrap_or_else(|| self.alloc(Frame::of(facts))),
            false => self.top_frame(facts),
        };
        let own = self.bound(frame, scope, name, namespace, Value::default());
        own.or_else(|| (globs > 0).then(|| self.through_globs(frame, scope, name, namespace, globs))?)
    }

    /// The last of a scope's bindings of a name that leads anywhere.
    fn bound(
        &mut self,
        frame: &'a Frame<'a>,
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
        this: Value<'a>,
    ) -> Option<Value<'a>> {
        let facts = frame.facts;
        let bindings = self.names.bound(facts, scope, name).iter().filter(|binding| binding.namespace == namespace);
        let mut found = None;
        for binding in bindings.rev() {
            // `use axum::{self}` and the like lead back to themselves.
            let key = SymbolKey(facts.file.0 ^ u64::from(binding.value.0));
            if self.assigning.iter().any(|&(assigned, _)| assigned == key) {
                continue;
            }
            self.assigning.push((key, 0));
            self.read_part(facts, |facts| Some(Dependency::bound_value(facts.file, name)));
            let value = match facts.expr(binding.value) {
                Expr::Def(id) if this.is_known() => self.member_definition(Def { facts, id }, this),
                _ => self.fold(frame, binding.value),
            };
            self.assigning.pop();
            found = Some(value);
            if value.is_known() {
                break;
            }
        }
        found
    }

    /// A name that a glob import may bring from a framework, itself or through a module of the workspace.
    fn through_globs(
        &mut self,
        frame: &'a Frame<'a>,
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
        depth: usize,
    ) -> Option<Value<'a>> {
        let key = SymbolKey(frame.facts.file.0 ^ Binding::GLOB.0);
        if depth == MAX_GLOB_DEPTH || self.assigning.iter().any(|&(assigned, _)| assigned == key) {
            return None;
        }
        self.assigning.push((key, 0));
        let globs = self.names.bound(frame.facts, scope, Binding::GLOB);
        self.read_part(frame.facts, |facts| Some(Dependency::bound_value(facts.file, Binding::GLOB)));
        let sources: Vec<_> = globs.iter().map(|glob| self.fold(frame, glob.value)).collect();
        self.assigning.pop();
        let mut packages = sources.iter().filter_map(|&source| Some((source, source.foreign()?.package)));
        if let Some((source, package)) = packages.find(|&(_, package)| self.frameworks.has_name(package, name)) {
            return Some(self.foreign(package, name, source));
        }
        let mut modules = sources.iter().filter(|_| self.frameworks.is_name(name));
        modules.find_map(|source| match source.kind {
            Kind::Module(module) => self.exported(module, name, namespace, depth + 1),
            _ => None,
        })
    }

    fn with_this(&self, value: Value<'a>, this: Value<'a>) -> Value<'a> {
        match value.kind {
            Kind::Function(&function) if function.def.is_some() => {
                Value { kind: Kind::Function(self.alloc(super::Function { this, ..function })), ..value }
            }
            _ => value,
        }
    }
}

fn namespace_of(access: Access) -> Namespace {
    if let Access::In(namespace) = access { namespace } else { Namespace::Value }
}
