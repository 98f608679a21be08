//! Finding the `impl` blocks that apply to a type.

use lodemap_model::facts::{Binding, DefKind, Namespace};
use lodemap_model::{Name, SymbolKey};
use rustc_hash::FxHashMap;

use super::Resolver;
use super::generics::Solution;
use super::hierarchy::same_head;
use crate::ty::{DefRef, Ty};

/// Where the `impl` blocks of a type are found: under its name, in its own file and in those that publish the name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Head {
    name: Name,
    home: Option<SymbolKey>,
}

impl Head {
    pub const EVERY: Head = Head { name: Binding::EVERY, home: None };
}

/// The searches that one file has made so far.
#[derive(Default)]
pub struct KnownImpls<'a> {
    blocks: FxHashMap<Head, &'a [DefRef<'a>]>,
    offers: FxHashMap<(Head, Name, Namespace), &'a [Offer<'a>]>,
}

/// An `impl` block and a member that it gives.
type Offer<'a> = (DefRef<'a>, DefRef<'a>);

impl<'a> Resolver<'a> {
    pub fn heads(&self, ty: Ty<'a>) -> Vec<Head> {
        let elsewhere = |name| vec![Head { name, home: None }];
        match ty {
            Ty::Named(def, _) => vec![Head { name: def.name, home: Some(def.facts.file) }],
            Ty::Foreign(name, _) => elsewhere(name),
            Ty::Tuple(_) => elsewhere(Name::of("tuple")),
            Ty::Bounded(bounds) => bounds.iter().flat_map(|&bound| self.heads(bound)).collect(),
            _ => Vec::new(),
        }
    }

    /// The `impl` blocks under a name and under its aliases.
    pub fn blocks(&mut self, head: Head) -> &'a [DefRef<'a>] {
        if let Some(known) = self.impls.blocks.get(&head) {
            return known;
        }
        let mut names = vec![head.name];
        let mut blocks = Vec::new();
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            for def in self.published(name, Namespace::Impl, head.home) {
                match def.kind {
                    DefKind::Impl => blocks.push(def),
                    _ if !names.contains(&def.name) => names.push(def.name),
                    _ => {}
                }
            }
        }
        let blocks = self.slice(&blocks);
        self.impls.blocks.insert(head, blocks);
        blocks
    }

    /// Each block under `head` that gives a member of this name, with the member, which may be its trait's default.
    pub fn offers(&mut self, head: Head, name: Name, namespace: Namespace) -> &'a [Offer<'a>] {
        if let Some(known) = self.impls.offers.get(&(head, name, namespace)) {
            return known;
        }
        let mut offers = Vec::new();
        for &block in self.blocks(head) {
            let mut members = self.own_members(block, name, namespace);
            if members.is_empty()
                && namespace == Namespace::Value
                && let Some(Ty::Named(interface, _)) = self.interface_of(block)
            {
                members = self.own_members(interface, name, namespace);
            }
            offers.extend(members.into_iter().map(|member| (block, member)));
        }
        let offers = self.slice(&offers);
        self.impls.offers.insert((head, name, namespace), offers);
        offers
    }

    pub fn interface_of(&mut self, block: DefRef<'a>) -> Option<Ty<'a>> {
        let &interface = block.facts.list(block.bases).first()?;
        self.ty(block.facts, interface).alternatives().first().copied()
    }

    pub fn own_members(&mut self, owner: DefRef<'a>, name: Name, namespace: Namespace) -> Vec<DefRef<'a>> {
        owner.members.map(|scope| self.definitions(owner.facts, scope, name, namespace)).unwrap_or_default()
    }

    /// What the parameters of an `impl` stand for, if it is one for `ty`.
    pub fn applies(&mut self, block: DefRef<'a>, ty: Ty<'a>) -> Option<Solution<'a>> {
        let own = self.step(|this| this.ty(block.facts, block.declared))?;
        let mut solution = Solution::new();
        let applies = own.alternatives().iter().any(|&own| match own.without_refs() {
            // `impl Trait for &T` only forwards, and the step that has `T`'s own method wins.
            Ty::Param(_) if matches!(own, Ty::Ref(_)) => false,
            Ty::Bounded(bounds) => {
                matches!(ty, Ty::Bounded(_) | Ty::Named(..)) && bounds.iter().any(|&bound| self.derives_from(ty, bound))
            }
            own => own != Ty::Unknown && self.matches(own, ty, &mut solution),
        });
        applies.then_some(solution)
    }

    /// False if a parameter's type is known to lack a trait of the workspace that the parameter needs.
    pub fn meets_bounds(&mut self, solution: &[(DefRef<'a>, Ty<'a>)]) -> bool {
        solution.iter().all(|&(param, ty)| {
            let bounds =
                self.lineage(param).iter().filter(|bound| matches!(bound, Ty::Named(def, _) if !self.is_library(*def)));
            bounds
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .all(|bound| self.step(|this| this.implements(ty, bound)) == Some(true))
        })
    }

    fn implements(&mut self, ty: Ty<'a>, interface: Ty<'a>) -> bool {
        let ty = ty.without_refs();
        if ty.tells_nothing() || self.derives_from(ty, interface) {
            return true;
        }
        let heads = self.heads(ty).into_iter().chain([Head::EVERY]);
        heads.into_iter().any(|head| {
            self.blocks(head).iter().any(|&block| {
                let is_for_it = self.interface_of(block).is_some_and(|implemented| same_head(implemented, interface));
                // The bounds of a blanket `impl` may ask for this very trait, so they are taken as met one level down.
                is_for_it
                    && self
                        .applies(block, ty)
                        .is_some_and(|solution| head == Head::EVERY || self.meets_bounds(&solution))
            })
        })
    }
}
