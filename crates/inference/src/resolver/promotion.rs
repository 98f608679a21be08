//! The members that a struct has through what it embeds. The shallowest wins, and two at one depth cancel out.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Namespace};

use super::Resolver;
use super::hierarchy::{MAX_ANCESTORS, same_head};
use super::members::Through;
use crate::ty::{DefRef, Ty, Value};

/// A type at some depth of embedding.
#[derive(Clone, Copy)]
struct Embedded<'a> {
    ty: Ty<'a>,
    /// It is, or lies in, a type that several build tags define, so its rivals may never be compiled with it.
    is_twin: bool,
}

#[derive(Clone, Copy)]
struct Selector<'a> {
    this: Ty<'a>,
    name: Name,
    through: Through,
}

impl<'a> Resolver<'a> {
    pub fn promoted(&mut self, this: Ty<'a>, name: Name, through: Through) -> Option<Value<'a>> {
        let selector = Selector { this, name, through };
        let mut level = vec![Embedded { ty: this, is_twin: false }];
        let mut shallower: Vec<Ty<'a>> = Vec::new();
        while !level.is_empty() && shallower.len() < MAX_ANCESTORS {
            let mut deeper = Vec::new();
            let mut found = Vec::new();
            let mut rivals = 0;
            for &embedded in &level {
                let Some(member) = self.unpromoted(embedded, selector, &mut deeper) else { continue };
                found.push(member);
                rivals += usize::from(!embedded.is_twin);
            }
            if !found.is_empty() {
                // A foreign type above it may have a member of that name.
                self.inferred |= shallower.iter().any(|ty| matches!(ty, Ty::Foreign(..) | Ty::Unknown));
                return (rivals <= 1).then(|| self.join(&found));
            }
            shallower.extend(level.iter().map(|embedded| embedded.ty));
            deeper.retain(|embedded| !shallower.iter().any(|&seen| same_head(seen, embedded.ty)));
            deeper.truncate(MAX_ANCESTORS);
            level = deeper;
        }
        None
    }

    /// The member that a type has itself. Failing that, what the type embeds is added to `deeper`.
    fn unpromoted(
        &mut self,
        embedded: Embedded<'a>,
        Selector { this, name, through }: Selector<'a>,
        deeper: &mut Vec<Embedded<'a>>,
    ) -> Option<Value<'a>> {
        let mut ty = embedded.ty;
        for definitions_followed in 0..MAX_ANCESTORS {
            let Some((class, args)) = self.own_class(ty) else {
                // All methods of an interface are at one depth, whatever it embeds.
                let ancestors = self.ancestors(ty);
                return self.first_in(ancestors, this, name, Namespace::Value, through);
            };
            // `type B A` has the fields of `A`, and what they promote, but not its methods.
            let is_kept = |member: &Value<'a>| {
                definitions_followed == 0 || !member.targets.iter().any(|target| target.is_function())
            };
            if let Some(member) = self.first_in(&[ty], this, name, Namespace::Value, through).filter(is_kept) {
                return Some(member);
            }
            let bases = self.bases_of(class, args);
            if class.members.is_none() {
                ty = *bases.first()?.alternatives().first()?;
                continue;
            }
            for twins in bases.iter().map(Ty::alternatives) {
                let is_twin = embedded.is_twin || twins.len() > 1;
                deeper.extend(twins.iter().map(|&ty| Embedded { ty, is_twin }));
            }
            break;
        }
        None
    }

    /// The struct or defined type of the workspace that a value has, with its arguments.
    pub fn own_class(&self, ty: Ty<'a>) -> Option<(DefRef<'a>, &'a [Ty<'a>])> {
        let Ty::Named(class, args) = ty else { return None };
        (class.kind == DefKind::Class && !self.is_library(class)).then_some((class, args))
    }

    fn bases_of(&mut self, class: DefRef<'a>, args: &'a [Ty<'a>]) -> &'a [Ty<'a>] {
        let subst = self.subst_of(class, args);
        let written = self.tys(class.facts, class.bases);
        self.map(written, |this, base| this.substitute(base, subst))
    }
}
