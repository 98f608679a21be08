//! The links that definitions make: to their bases, to what they override, and to what others may call on them.

use lodemap_inference::{DefRef, Satisfied, Through, Ty};
use lodemap_model::facts::{Binding, DefKind, Modifiers, Namespace, Reach};
use lodemap_model::{Confidence, Depth, EdgeKind, OutsideKind, SymbolKey, Via};

use super::{Linker, class_of};
use crate::outside::Unlinked;

impl<'a> Linker<'_, 'a> {
    pub(super) fn definition(&mut self, def: DefRef<'a>) {
        let owner = self.resolver.parent(def);
        match (def.kind, owner.kind) {
            (DefKind::Class | DefKind::Interface, _) if def.is_symbol => {
                let bases = self.resolver.tys(def.facts, def.bases).iter().flat_map(Ty::alternatives);
                for base in bases.filter_map(|&base| class_of(base)) {
                    let implements = (def.kind, base.kind) == (DefKind::Class, DefKind::Interface);
                    self.link(
                        def.key,
                        base,
                        if implements { EdgeKind::Implements } else { EdgeKind::Inherits },
                        Via::Direct,
                    );
                }
                self.note_outside_bases(def.key, def);
                if self.resolver.rules.has_method_sets && def.kind == DefKind::Class {
                    self.interfaces(def);
                }
                self.inherited_implementations(def);
            }
            (DefKind::Impl, _) => {
                let interface = self.resolver.interface_of(def).and_then(class_of);
                for own in self.own_types(def) {
                    interface
                        .into_iter()
                        .for_each(|interface| self.link(own.key, interface, EdgeKind::Implements, Via::Direct));
                    self.note_outside_bases(own.key, def);
                }
            }
            (DefKind::TypeParam, _) => {}
            (DefKind::Function(_) | DefKind::Variable, DefKind::Module) if self.resolver.rules.has_includes => {
                self.body(def)
            }
            (_, DefKind::Impl) if def.is_symbol => self.impl_member(owner, def),
            (DefKind::Variable, DefKind::Class | DefKind::Interface) if self.resolver.rules.has_properties => {
                self.property(owner, def)
            }
            (DefKind::Function(_), DefKind::Class) if def.is_symbol => self.class_method(owner, def, def),
            (DefKind::Function(_), DefKind::Interface) if def.is_symbol && !self.resolver.rules.has_traits => {
                self.class_method(owner, def, def)
            }
            _ => {}
        }
    }

    fn interfaces(&mut self, class: DefRef<'a>) {
        for Satisfied { interface, methods } in self.resolver.satisfied_by(class) {
            self.link_as(class.key, interface, EdgeKind::Implements, Via::Direct, Confidence::Inferred);
            for (declared, own) in methods.into_iter().filter(|(declared, own)| declared != own && own.is_symbol) {
                self.link_as(own.key, declared, EdgeKind::Overrides, Via::Direct, Confidence::Inferred);
            }
        }
    }

    /// The symbols of the workspace that an `impl` is for.
    pub(super) fn own_types(&mut self, block: DefRef<'a>) -> Vec<DefRef<'a>> {
        let own = self.resolver.ty(block.facts, block.declared).without_refs();
        own.alternatives()
            .iter()
            .filter_map(|&ty| class_of(ty))
            .filter(|&class| class.is_symbol && !self.resolver.is_library(class))
            .collect()
    }

    fn impl_member(&mut self, block: DefRef<'a>, member: DefRef<'a>) {
        for own in self.own_types(block) {
            self.link(own.key, member, EdgeKind::Contains, Via::Direct);
            if member.reach == Reach::Language {
                self.callback(own, member);
            }
        }
        match self.resolver.interface_of(block) {
            Some(Ty::Named(interface, _)) if !self.resolver.is_library(interface) => {
                let namespace = if member.kind == DefKind::Alias { Namespace::Type } else { Namespace::Value };
                for declared in self.resolver.own_members(interface, member.name, namespace) {
                    self.link(member.key, declared, EdgeKind::Overrides, Via::Direct);
                }
            }
            // Whoever holds a value of any type in the header may have the foreign trait called on it.
            Some(interface) if member.is_function() => {
                let own = self.resolver.ty(block.facts, block.declared);
                let has_own_type = !self.own_types(block).is_empty();
                let header = if has_own_type { own } else { Ty::Tuple(self.resolver.slice(&[own, interface])) };
                header.any(&mut |part| {
                    if let Ty::Named(holder, _) = part {
                        self.callback(holder, member);
                    }
                    has_own_type && matches!(part, Ty::Named(..))
                });
            }
            _ => {}
        }
    }

    /// `body` is what the links are for: the method itself, or its definition outside the class.
    pub(super) fn class_method(&mut self, class: DefRef<'a>, method: DefRef<'a>, body: DefRef<'a>) {
        // A declaration leaves these links to its body.
        if method == body && !self.resolver.bodies(method).is_empty() {
            return;
        }
        let mut overrides = false;
        for base in self.overridable(class, method) {
            let declared =
                self.resolver.inherited(base, method.name, method.kind.namespace(), Through::Type).unwrap_or_default();
            let declared = match self.resolver.rules {
                _ if class.facts.language.depth() == Depth::Outline => {
                    declared.targets.iter().copied().filter(|other| other.params.len == method.params.len).collect()
                }
                rules if !rules.has_overloads => declared.targets.to_vec(),
                rules if rules.constructors.contains(&method.name) => Vec::new(),
                rules if !rules.has_properties && !method.kind.has_receiver() => Vec::new(),
                _ => match self.resolver.overridden(method, declared.ty) {
                    // Two languages may spell one type in ways that are not known to be the same.
                    none if none.is_empty() && method.modifiers.has(Modifiers::OVERRIDES) => {
                        let is_foreign = |other: &DefRef<'a>| other.facts.language != method.facts.language;
                        let takes_as_many = |other: &DefRef<'a>| other.params.len == method.params.len;
                        declared.targets.iter().copied().filter(is_foreign).filter(takes_as_many).collect()
                    }
                    overridden => overridden,
                },
            };
            for declared in declared.into_iter().filter(|member| member.is_function()) {
                if !self.can_override(method, declared) {
                    continue;
                }
                overrides |= !self.resolver.is_library(declared);
                for overridden in self.resolver.bodies(declared).into_iter().chain([declared]) {
                    self.link(body.key, overridden, EdgeKind::Overrides, Via::Direct);
                }
            }
        }
        let is_called_back = match method.reach {
            Reach::Language => true,
            Reach::ForeignBase => {
                !overrides
                    && self
                        .resolver
                        .lineage(class)
                        .iter()
                        .any(|&ty| ty == Ty::Unknown || self.resolver.is_foreign_type(ty))
            }
            Reach::Nobody => false,
        };
        if is_called_back {
            self.callback(class, body);
        }
    }

    fn property(&mut self, class: DefRef<'a>, property: DefRef<'a>) {
        for base in self.overridable(class, property) {
            let inherited = self.resolver.inherited(base, property.name, Namespace::Field, Through::Value);
            for &declared in inherited.unwrap_or_default().targets {
                if property.is_symbol && !declared.is_function() && self.can_override(property, declared) {
                    self.link(property.key, declared, EdgeKind::Overrides, Via::Direct);
                }
            }
        }
    }

    /// The types whose members one of a class may override: the interface that it names, or else the class's bases.
    fn overridable(&mut self, class: DefRef<'a>, member: DefRef<'a>) -> Vec<Ty<'a>> {
        if self.resolver.rules.has_properties && member.bases.len > 0 {
            return self.resolver.tys(member.facts, member.bases).to_vec();
        }
        let mut bases = self.resolver.tys(class.facts, class.bases).to_vec();
        for &part in self.resolver.parts(class).iter().filter(|&&part| part != class) {
            bases.extend(self.resolver.tys(part.facts, part.bases));
            // A method may be declared in one part, and have its body in another.
            if member.modifiers.has(Modifiers::OPEN) {
                bases.push(Ty::Named(part, &[]));
            }
        }
        bases
    }

    /// Where overriding is marked, a member without the mark can only implement an interface's.
    fn can_override(&mut self, member: DefRef<'a>, declared: DefRef<'a>) -> bool {
        // What overrides a virtual method is one without saying so.
        if self.resolver.rules.has_includes {
            return member.modifiers.has(Modifiers::OVERRIDES)
                || declared.modifiers.has(Modifiers::STUB)
                || self.resolver.parent(declared).bases.len > 0;
        }
        !self.resolver.rules.has_properties
            || member.modifiers.has(Modifiers::OVERRIDES | Modifiers::OPEN)
            || self.resolver.parent(declared).kind == DefKind::Interface
    }

    /// A class may implement an interface with the methods of a base that knows nothing of it.
    fn inherited_implementations(&mut self, class: DefRef<'a>) {
        let &[superclass, ref interfaces @ ..] = self.resolver.tys(class.facts, class.bases) else { return };
        if !self.resolver.rules.has_properties || class_of(superclass).is_none_or(|base| base.kind != DefKind::Class) {
            return;
        }
        let own = Ty::Param(class);
        for &interface in interfaces {
            let Some(declarer) = class_of(interface) else { continue };
            for wanted in self.resolver.own_members(declarer, Binding::EVERY, Namespace::Impl) {
                let [found, declared] = [own, interface].map(|owner| {
                    self.resolver.inherited(owner, wanted.name, Namespace::Value, Through::Value).unwrap_or_default()
                });
                for &method in found.ty.alternatives() {
                    let Ty::Function(function) = method else { continue };
                    let holder = self.resolver.parent(function.def);
                    let is_inherited =
                        holder.kind == DefKind::Class && holder != class && !self.resolver.is_library(holder);
                    if is_inherited
                        && function.def.is_symbol
                        && self.resolver.overridden_by(method, declared.ty).contains(&wanted)
                    {
                        self.link(function.def.key, wanted, EdgeKind::Overrides, Via::Direct);
                    }
                }
            }
        }
    }

    pub(super) fn callback(&mut self, holder: DefRef<'a>, method: DefRef<'a>) {
        if holder.is_symbol && !self.resolver.is_library(holder) {
            self.link(holder.key, method, EdgeKind::References, Via::Callback);
        }
    }

    fn note_outside_bases(&mut self, heir: SymbolKey, def: DefRef<'a>) {
        for &expr in def.facts.list(def.bases) {
            if class_of(self.resolver.ty(def.facts, expr)).is_none_or(|base| self.resolver.is_library(base)) {
                self.unlinked.push(Unlinked { from: heir, expr, line: self.line, kind: OutsideKind::Base });
            }
        }
    }
}
