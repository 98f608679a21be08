//! The foreign packages whose types a framework declares. Their definitions count as the library's.

use std::sync::OnceLock;

use lodemap_frameworks::{Declarations, Label};
use lodemap_model::facts::{Access, Expr, ExprId, Facts, Namespace, ScopeId, Written};
use lodemap_model::{Dependency, Language, Layout, Name};

use super::Resolver;
use crate::ty::{DefRef, Ty, Value};

/// How many packages around a file are searched for the one that a label names.
const MAX_CLIMBS: usize = 8;
const VALUE: Access = Access::In(Namespace::Value);

pub struct Package {
    declarations: &'static Declarations,
    pub facts: Facts,
    /// The name of the foreign item that stands for the package, and for any module in it.
    item: Name,
}

impl Package {
    pub fn all(family: Language) -> &'static [Package] {
        static PACKAGES: [OnceLock<Vec<Package>>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        PACKAGES[family as usize].get_or_init(|| {
            let own = Declarations::ALL.iter().filter(|declarations| declarations.language == family);
            own.filter_map(|declarations| {
                let facts = lodemap_languages::extract(declarations.path, declarations.text).facts?;
                Some(Package { declarations, facts, item: Name::of(declarations.path) })
            })
            .collect()
        })
    }
}

impl<'a> Resolver<'a> {
    pub fn foreign_package(&self, name: Name) -> Ty<'a> {
        let declared = self.packages.iter().find(|package| package.declarations.packages.contains(&name));
        Ty::ForeignItem(declared.map_or(name, |package| package.item))
    }

    /// A member of a declared package. `None` if `owner` is none, or if the member is like any other foreign one.
    pub fn in_declared_package(&mut self, owner: Name, name: Name, access: Access) -> Option<Value<'a>> {
        let package = self.packages.iter().find(|package| package.item == owner)?;
        if let Access::In(namespace) = access
            && let Some(declared) = self.declared(&package.facts, ScopeId::FILE, name, namespace, |_| true)
            && (!declared.targets.is_empty() && declared.targets.iter().all(|&def| self.declarer_of(def).is_some()))
        {
            return Some(self.force(declared.ty).into());
        }
        (!name.is_capitalised()).then(|| Ty::ForeignItem(owner).into())
    }

    pub fn declarer_of(&self, def: DefRef<'a>) -> Option<&'static Package> {
        self.packages.iter().find(|package| std::ptr::eq(def.facts, &package.facts))
    }

    /// An attribute of `holder`, with that in the place of [`Declarations::HOLDER`].
    pub fn held_by(&mut self, attribute: Ty<'a>, holder: Ty<'a>) -> Ty<'a> {
        if self.packages.is_empty() {
            return attribute;
        }
        self.map_union(attribute, |this, attribute| this.told_its_holder(attribute, holder).unwrap_or(attribute))
    }

    fn told_its_holder(&mut self, attribute: Ty<'a>, holder: Ty<'a>) -> Option<Ty<'a>> {
        let Ty::Named(own, _) = attribute else { return None };
        let (base, args) = self.ancestors(attribute).iter().find_map(|&ancestor| match ancestor {
            Ty::Named(base, args) if self.declarer_of(base).is_some() => Some((base, args)),
            _ => None,
        })?;
        let param = *self.generics(base).first().filter(|param| param.name == Declarations::HOLDER)?;
        let bound = *self.tys(param.facts, param.bases).first()?;
        if args.first().is_some_and(|arg| !arg.tells_nothing()) || !self.derives_from(holder, bound) {
            return None;
        }
        self.inferred = true;
        let told = Ty::Named(base, self.slice(&[holder]));
        // A subclass without type parameters has nowhere to keep it.
        Some(if own == base { told } else { Ty::Bounded(self.slice(&[attribute, told])) })
    }

    /// The class that a string names, where it is passed for a declared parameter of the type `wanted`.
    pub fn labelled_class(
        &mut self,
        wanted: Ty<'a>,
        facts: &'a Facts,
        arg: ExprId,
        class: DefRef<'a>,
    ) -> Option<Ty<'a>> {
        let package = self.declarer_of(class)?;
        let (Ty::Type(_), Expr::Standard { .. }) = (wanted, facts.expr(arg)) else { return None };
        // No fingerprint of a definition covers its strings.
        self.read(facts.file, Dependency::text(facts.file));
        let Written::Text(span) = facts.values.of(arg)? else { return None };
        let named = match (package.declarations.label)(span.of(&facts.values.texts))? {
            Label::Holder => {
                let param = *self.generics(class).first()?;
                let &Ty::Named(bound, _) = self.tys(param.facts, param.bases).first()? else { return None };
                // This is the bound's `Self`, which reading the attribute replaces.
                return Some(Ty::Type(self.alloc(Ty::Param(bound))));
            }
            Label::Local(name) => self.name(facts, ScopeId::FILE, name, Namespace::Value),
            Label::Elsewhere { package, module, name } => {
                let package = self.package_near(facts, package)?;
                let module = self.member(facts, package, module, Access::Step).ty;
                self.member(facts, module, name, VALUE)
            }
        };
        Some(self.force(named.ty)).filter(|ty| matches!(ty, Ty::Type(Ty::Named(..))))
    }

    fn package_near(&mut self, facts: &'a Facts, name: Name) -> Option<Ty<'a>> {
        let mut around = facts.file;
        for _ in 0..MAX_CLIMBS {
            let Some(&parent) = self.layout_step(around, Layout::PARENT).first() else { break };
            if let Some(found) = self.submodule(parent, name) {
                return Some(found.ty);
            }
            around = parent.key();
        }
        Some(self.package(facts, name)?.ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declarations_parse() {
        for Declarations { path, text, language, .. } in Declarations::ALL {
            let outline = lodemap_languages::extract(path, text).outline;
            assert_eq!((outline.language, outline.problems), (Some(*language), Vec::new()), "{path}");
        }
    }
}
