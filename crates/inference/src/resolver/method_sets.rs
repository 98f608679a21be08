//! Methods that stand anywhere in their type's package, and the interfaces that a type implements by having them.

use lodemap_model::facts::{Binding, DefKind, Namespace, ScopeId};
use lodemap_model::{Layout, Name, Place};

use super::Resolver;
use super::hierarchy::same_head;
use super::members::Through;
use crate::ty::{DefRef, Ty, Value};

/// An interface, and each of its methods with the one that implements it.
pub struct Satisfied<'a> {
    pub interface: DefRef<'a>,
    pub methods: Vec<(DefRef<'a>, DefRef<'a>)>,
}

impl<'a> Resolver<'a> {
    pub fn method_of_set(&mut self, class: DefRef<'a>, name: Name) -> Option<Value<'a>> {
        let package = self.package_of(class)?;
        self.package_member(package, class.name.and(name), Namespace::Value)
    }

    /// An interface is published under one of its methods, so only those that can fit are tried.
    pub fn satisfied_by(&mut self, class: DefRef<'a>) -> Vec<Satisfied<'a>> {
        let mut names: Vec<_> = self.all_methods(class).iter().map(|method| method.name).collect();
        names.sort_unstable();
        names.dedup();
        let interfaces: Vec<_> =
            names.into_iter().flat_map(|name| self.published(name, Namespace::Impl, None)).collect();
        let check = |interface| {
            self.start_site();
            let wanted = self.all_methods(interface);
            let methods = wanted.into_iter().map(|wanted| Some((wanted, self.implementation_in(class, wanted)?)));
            Some(Satisfied { interface, methods: methods.collect::<Option<_>>()? })
        };
        interfaces.into_iter().filter_map(check).collect()
    }

    fn package_of(&mut self, class: DefRef<'a>) -> Option<Place> {
        let has_set = self.rules.has_method_sets && class.kind == DefKind::Class && class.is_symbol;
        if !has_set {
            return None;
        }
        self.layout_step(class.facts.file, Layout::PARENT).first().copied()
    }

    /// With those of what it embeds.
    fn all_methods(&mut self, owner: DefRef<'a>) -> Vec<DefRef<'a>> {
        let mut methods = Vec::new();
        for &ancestor in self.lineage(owner) {
            let Ty::Named(def, _) = ancestor else { continue };
            methods.extend(self.own_members(def, Binding::EVERY, Namespace::Value));
            methods.extend(self.listed_in_package(def, Namespace::Value));
        }
        methods
    }

    /// The methods that the files of a type's package list for it in a namespace.
    pub(super) fn listed_in_package(&mut self, class: DefRef<'a>, namespace: Namespace) -> Vec<DefRef<'a>> {
        let list = class.name.and(Binding::EVERY);
        let mut methods = Vec::new();
        for file in self.package_of(class).map_or(&[][..], |package| self.layout_step(package.key(), list)) {
            let Some(facts) = self.facts(file.file) else { continue };
            methods.extend(self.definitions(facts, ScopeId::FILE, list, namespace));
        }
        methods
    }

    fn implementation_in(&mut self, class: DefRef<'a>, wanted: DefRef<'a>) -> Option<DefRef<'a>> {
        let found = self.inherited(Ty::Named(class, &[]), wanted.name, Namespace::Value, Through::Value)?;
        let &method =
            found.targets.iter().find(|target| target.is_function() && target.params.len == wanted.params.len)?;
        let is_visible = wanted.name.is_capitalised()
            || self.layout_step(wanted.facts.file, Layout::PARENT)
                == self.layout_step(method.facts.file, Layout::PARENT);
        let [own, declared] = [method, wanted].map(|def| [Ty::Tuple(self.params(def)), self.result_of(def)]);
        (is_visible && are_alike(&own, &declared)).then_some(method)
    }
}

/// Whether the types are the same as far as they are known.
fn are_alike<'a>(a: &[Ty<'a>], b: &[Ty<'a>]) -> bool {
    let is_alike = |(&a, &b): (&Ty<'a>, &Ty<'a>)| match (a, b) {
        (Ty::Unknown | Ty::Param(_), _) | (_, Ty::Unknown | Ty::Param(_)) => true,
        (Ty::Labelled(_, &a), Ty::Labelled(_, &b)) => are_alike(&[a], &[b]),
        (Ty::Tuple(a), Ty::Tuple(b)) | (Ty::Callable(a, _), Ty::Callable(b, _)) => are_alike(a, b),
        _ => a == b || (same_head(a, b) && are_alike(a.arguments(), b.arguments())),
    };
    a.len() == b.len() && a.iter().zip(b).all(is_alike)
}
