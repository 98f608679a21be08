//! Associated types, and auto-deref, which follows one.

use lodemap_model::Name;
use lodemap_model::facts::Namespace;

use super::Resolver;
use crate::ty::{Subst, Ty};

const MAX_DEREFS: usize = 8;

impl<'a> Resolver<'a> {
    /// A type, what it dereferences to, and so on, without the references among them.
    pub fn deref_steps(&mut self, ty: Ty<'a>) -> Vec<Ty<'a>> {
        let mut steps = vec![ty.without_refs()];
        while let Some(next) = steps.last().filter(|_| steps.len() <= MAX_DEREFS).and_then(|&last| self.deref(last)) {
            steps.push(next.without_refs());
        }
        steps
    }

    pub fn deref(&mut self, ty: Ty<'a>) -> Option<Ty<'a>> {
        match ty {
            Ty::Ref(&target) => Some(target),
            _ => self.known_projection(ty, self.rules.deref_target?),
        }
    }

    /// The associated type `name` of a type.
    pub fn project(&mut self, ty: Ty<'a>, name: Name) -> Ty<'a> {
        let written = ty;
        let ty = if let Ty::Qualified(value, _) = ty { value.without_refs() } else { ty.without_refs() };
        match self.known_projection(ty, name) {
            Some(found) => found,
            // The trait's own bounds on it still hold.
            None if matches!(written, Ty::Qualified(_, Ty::Named(..))) => Ty::Projection(self.alloc(written), name),
            None if ty.is_abstract() => Ty::Projection(self.alloc(ty), name),
            None if matches!(ty, Ty::Foreign(..)) => self.foreign_result(ty, &[]),
            None => Ty::Unknown,
        }
    }

    /// An associated type that a bound or an `impl` states.
    pub fn known_projection(&mut self, ty: Ty<'a>, name: Name) -> Option<Ty<'a>> {
        let mut stated = self.ancestors(ty).iter().flat_map(|ancestor| ancestor.arguments());
        if let Some(Ty::Labelled(_, found)) =
            stated.find(|argument| matches!(argument, Ty::Labelled(label, _) if *label == name))
        {
            return Some(**found);
        }
        if let Ty::Union(twins) = ty {
            return self.known_projection(twins[0], name);
        }
        for head in self.heads(ty) {
            for &(block, alias) in self.offers(head, name, Namespace::Type) {
                if let Some(solution) = self.applies(block, ty) {
                    let target = self.ty(alias.facts, alias.declared);
                    let subst = Subst { params: self.slice(&solution), this: None };
                    return self.step(|this| this.instantiate(target, subst));
                }
            }
        }
        None
    }
}
