//! Answers what the frameworks ask about names.

use lodemap_frameworks::{Def, Meaning, Names};
use lodemap_model::facts::{Access, Binding, DefId, DefKind, ExprId, Facts, Namespace, ScopeId};
use lodemap_model::{Dependency, Layout, Markup, Name, Outline, Place, Step, SymbolKey};

use crate::resolver::Resolver;
use crate::ty::{DefRef, Ty, Value};

impl<'a> Names<'a> for Resolver<'a> {
    fn read_part(&mut self, file: SymbolKey, part: Dependency) {
        if file != self.file.file {
            self.reads.insert(part);
        }
    }

    fn facts(&self, file: SymbolKey) -> Option<&'a Facts> {
        self.program.facts(file)
    }

    fn outline(&self, file: SymbolKey) -> Option<(&'a str, &'a Outline)> {
        self.program.outline(file)
    }

    fn manifest(&self, file: SymbolKey) -> Option<&'a str> {
        self.program.manifest(file)
    }

    fn markup(&mut self, file: SymbolKey) -> &'a [Markup] {
        Names::read(self, file);
        self.program.markup(file)
    }

    fn constructor(&self) -> Option<Name> {
        self.rules.constructors.first().copied()
    }

    fn members_after(&mut self, class: Def<'a>, steps: &[Step]) -> Vec<Def<'a>> {
        self.start_site();
        let mut value = Value::from(Ty::Param(self.def(class.facts, class.id)));
        for &step in steps {
            let ty = self.force(value.ty);
            value = match step {
                Step::Member(name) => self.member(class.facts, ty, name, Access::In(Namespace::Value)),
                Step::Call => self.call_ty(ty).into(),
                Step::Item => self.map_union(ty, Self::item).into(),
                Step::Awaited => self.map_union(ty, |_, ty| ty.arguments().first().copied().unwrap_or_default()).into(),
            };
        }
        value.targets.iter().filter_map(|&def| self.own(def)).collect()
    }

    fn bound(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> &'a [Binding] {
        Resolver::bound(self, facts, scope, name)
    }

    fn meaning(&mut self, facts: &'a Facts, expr: ExprId) -> Option<Meaning<'a>> {
        self.start_site();
        let value = self.value(facts, expr);
        self.meaning_of(value)
    }

    fn class_of(&mut self, facts: &'a Facts, expr: ExprId) -> Option<Def<'a>> {
        self.start_site();
        match self.ty(facts, expr) {
            Ty::Named(class, _) | Ty::Param(class) => self.own(class),
            _ => None,
        }
    }

    fn package(&mut self, facts: &'a Facts, name: Name) -> Option<Place> {
        module_of(Resolver::package(self, facts, name)?.ty)
    }

    fn in_module(&mut self, module: Place, name: Name, access: Access) -> Option<Meaning<'a>> {
        self.start_site();
        let value = self.member(self.file, Ty::Module(module), name, access);
        self.meaning_of(value)
    }

    fn global(&mut self, name: Name) -> &'a [Place] {
        self.layout_step(Layout::GLOBAL, name)
    }

    fn step(&mut self, from: SymbolKey, name: Name) -> &'a [Place] {
        self.layout_step(from, name)
    }

    fn parts(&mut self, class: Def<'a>) -> Vec<Def<'a>> {
        let class = self.def(class.facts, class.id);
        Resolver::parts(self, class).iter().filter_map(|&part| self.own(part)).collect()
    }

    fn extension(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> Option<Def<'a>> {
        self.start_site();
        self.extensions_in_scope(facts, scope, name).into_iter().find_map(|def| self.own(def))
    }
}

impl<'a> Resolver<'a> {
    fn meaning_of(&self, value: Value<'a>) -> Option<Meaning<'a>> {
        let def = value.targets.iter().filter(|def| def.kind != DefKind::Module).find_map(|&def| self.own(def));
        def.map(Meaning::Def).or_else(|| module_of(value.ty).map(Meaning::Module))
    }

    fn own(&self, def: DefRef<'a>) -> Option<Def<'a>> {
        let index = def.facts.defs.element_offset(def.def).filter(|_| !self.is_library(def))?;
        Some(Def { facts: def.facts, id: DefId(index as u32) })
    }
}

fn module_of(ty: Ty<'_>) -> Option<Place> {
    ty.alternatives().iter().find_map(|ty| if let &Ty::Module(place) = ty { Some(place) } else { None })
}
