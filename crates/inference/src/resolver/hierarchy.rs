//! Base classes, supertraits and bounds.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Namespace};

use super::Resolver;
use crate::ty::{DefRef, Subst, Ty};

/// Further ancestors are not searched.
pub const MAX_ANCESTORS: usize = 64;

impl<'a> Resolver<'a> {
    /// The order in which members are searched. A class comes first in its own, with its parameters as arguments.
    pub fn lineage(&mut self, def: DefRef<'a>) -> &'a [Ty<'a>] {
        if let Some(&known) = self.lineages.get(&def.key) {
            return known;
        }
        let own: Vec<_> = self.generics(def).into_iter().map(Ty::Param).collect();
        let own = matches!(def.kind, DefKind::Class | DefKind::Interface | DefKind::Variant)
            .then(|| Ty::Named(def, self.slice(&own)));
        // What a class that inherits from itself finds.
        self.lineages.insert(def.key, self.slice(own.as_slice()));
        let inferred = self.inferred;
        let mut bases = self.tys(def.facts, def.bases).to_vec();
        // To a part of a type, the others are the nearest ancestors.
        let args = own.unwrap_or_default().arguments();
        let mut others = Vec::new();
        for &part in self.parts(def).iter().filter(|&&part| part != def) {
            let subst = self.subst_of(part, args);
            let written = self.tys(part.facts, part.bases);
            bases.extend(self.map(written, |this, base| this.substitute(base, subst)));
            others.push(Ty::Named(part, args));
        }
        let inherited = self.step(|this| this.linearise(&bases)).unwrap_or_default();
        self.inferred = inferred;
        let ancestors: Vec<_> = own
            .into_iter()
            .chain(others)
            .chain(inherited.into_iter().filter(|&ancestor| !same_head(ancestor, own.unwrap_or_default())))
            .collect();
        let lineage = self.slice(&ancestors);
        self.lineages.insert(def.key, lineage);
        lineage
    }

    /// Depth first, keeping the last of any repeat: the order of Python's C3 for all but contrived hierarchies.
    fn linearise(&mut self, bases: &[Ty<'a>]) -> Vec<Ty<'a>> {
        let mut order: Vec<Ty<'a>> = Vec::new();
        for &base in bases.iter().take(MAX_ANCESTORS) {
            // A template may derive from its parameter, which its arguments replace.
            if matches!(base, Ty::Param(param) if param.kind == DefKind::TypeParam && self.rules.has_includes) {
                order.push(base);
            }
            for &ancestor in self.ancestors(base) {
                // Two bounds on one trait may each give an associated type.
                order
                    .retain(|&earlier| !same_head(earlier, ancestor) || (self.rules.has_traits && earlier != ancestor));
                order.push(ancestor);
            }
        }
        order.truncate(MAX_ANCESTORS);
        order
    }

    /// The classes and traits whose members a value has, with their arguments. Those that are foreign or unknown count too.
    pub fn ancestors(&mut self, ty: Ty<'a>) -> &'a [Ty<'a>] {
        match ty {
            Ty::Param(def) => self.lineage(def),
            Ty::Named(def, args) => {
                let ancestors = self.lineage(def);
                if args.is_empty() && def.generics.len == 0 {
                    return ancestors;
                }
                let subst = self.subst_of(def, args);
                self.map(
                    ancestors,
                    |this, ancestor| if same_head(ancestor, ty) { ty } else { this.substitute(ancestor, subst) },
                )
            }
            Ty::Qualified(&value, &interface) => self.ancestors(Ty::Bounded(self.slice(&[value, interface]))),
            Ty::Super(class) => self.lineage(class).get(self.parts(class).len().max(1)..).unwrap_or_default(),
            Ty::Bounded(bounds) | Ty::Union(bounds) => {
                let order = self.linearise(bounds);
                self.slice(&order)
            }
            Ty::Projection(&base, name) => {
                let mut bounds = Vec::new();
                for &ancestor in self.ancestors(base) {
                    match ancestor {
                        Ty::Labelled(label, &bound) if label == name => bounds.push(bound),
                        Ty::Named(owner, args) if let Some(scope) = owner.members => {
                            for declared in self.definitions(owner.facts, scope, name, Namespace::Type) {
                                let declared = Ty::Bounded(self.tys(declared.facts, declared.bases));
                                let subst = Subst { this: Some(self.alloc(base)), ..self.subst_of(owner, args) };
                                bounds.push(self.substitute(declared, subst));
                            }
                        }
                        _ => {}
                    }
                }
                self.step(|this| this.ancestors(Ty::Bounded(this.slice(&bounds)))).unwrap_or_default()
            }
            Ty::Tuple(parts) if !self.rules.is_static => {
                let tuple = self.standard(Name::of("tuple"), self.slice(&[self.union(parts)]));
                self.ancestors(tuple)
            }
            other => self.slice(&[other]),
        }
    }

    /// The nearest type that all branches have. One that is unknown is taken to be like the others.
    pub(super) fn common(&mut self, branches: &[Ty<'a>]) -> Ty<'a> {
        let mut known = self.map(branches, Self::as_value).to_vec();
        self.prefer(&mut known, |_, branch| branch != Ty::Nothing);
        self.inferred |= known.len() > 1;
        self.prefer(&mut known, |this, branch| {
            !matches!(branch, Ty::Unknown) && !matches!(branch, Ty::Foreign(name, _) if this.is_vague(name))
        });
        let Some((&first, others)) = known.split_first() else { return Ty::Nothing };
        if others.iter().all(|&other| other == first) {
            return first;
        }
        let is_shared = |this: &mut Self, base: Ty<'a>| others.iter().all(|&other| this.derives_from(other, base));
        let shared = self.ancestors(first).iter().copied().find(|&base| is_shared(self, base));
        shared.map_or(Ty::Unknown, |shared| others.iter().fold(shared, |shared, &other| self.merge(shared, other)))
    }

    pub fn derives_from(&mut self, ty: Ty<'a>, base: Ty<'a>) -> bool {
        self.ancestors(ty).iter().any(|&ancestor| same_head(ancestor, base))
    }
}

/// Whether two types are the same class or trait, whatever their arguments.
pub fn same_head<'a>(a: Ty<'a>, b: Ty<'a>) -> bool {
    match (a, b) {
        (Ty::Named(a, _), Ty::Named(b, _)) => a == b,
        (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b,
        _ => false,
    }
}
