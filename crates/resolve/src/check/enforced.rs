//! Classes in a language without a compiler, which still holds them to their bases when it loads them.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::Name;
use lodemap_model::facts::{By, DefKind, Expr, Modifiers, Namespace, Visibility};

use super::Checker;
use super::signature::Signature;

impl<'a> Checker<'_, 'a> {
    pub(super) fn enforced_class(&mut self, class: DefRef<'a>) {
        if class.kind == DefKind::Class && !class.modifiers.has(Modifiers::ABSTRACT) {
            self.report_lacking(class, class.name);
        }
        let supertypes = self.supertypes(class).split_off(1);
        let bases: Vec<_> = supertypes.into_iter().filter_map(|ty| self.own_type(ty)).collect();
        for method in self.children(class).into_iter().filter(|member| member.is_function() && member.is_symbol) {
            self.line = method.line;
            let is_constructor = self.resolver.rules.constructors.contains(&method.name);
            let binds = |other: &DefRef<'a>| {
                let is_free = is_constructor || other.visibility == Visibility::Private;
                other.modifiers.has(Modifiers::REQUIRED) || !is_free && !other.modifiers.has(Modifiers::STUB)
            };
            let namesakes =
                bases.iter().flat_map(|&base| self.resolver.own_members(base, method.name, Namespace::Value));
            let overridden: Vec<_> = namesakes.filter(binds).collect();
            if let Some(&other) = overridden.iter().find(|&&other| !takes_all_of(method, other)) {
                self.report(self.override_mismatch(other, method));
            }
            // The facts do not tell how visible a member is that comes from a trait.
            let from_classes = overridden.into_iter().filter(|other| !other.modifiers.has(Modifiers::REQUIRED));
            self.narrowed(method, &Vec::from_iter(from_classes));
        }
    }

    /// Whether a class has a method with a body whose name differs from that of `wanted` in its capitals at most.
    pub(super) fn supplies_in_any_case(&mut self, class: DefRef<'a>, wanted: DefRef<'a>) -> bool {
        let facts = wanted.facts;
        let is_wanted = |value| matches!(facts.expr(value), Expr::Def(id) if facts.def(id).key == wanted.key);
        let bindings = facts.bindings.iter().filter(|binding| is_wanted(binding.value));
        let mut members = bindings.flat_map(|binding| self.resolver.own_members(class, binding.name, Namespace::Value));
        members.any(|member| member.is_symbol && !member.modifiers.has(Modifiers::REQUIRED))
    }

    /// Whether a member that seems hidden may be reached all the same: by a method that answers for all others, or as
    /// the namesake that the class around the code has.
    pub(super) fn may_reach(&mut self, holder: Ty<'a>, name: Name) -> bool {
        let holder = if let Ty::Type(_) = holder { self.resolver.path_owner(holder) } else { holder };
        let around = self.around(self.owner);
        let classes = self.file.defs.iter().filter(|def| def.kind == DefKind::Class);
        let classes = classes.map(|def| DefRef { facts: self.file, def });
        let near: Vec<_> = classes.filter(|class| !class.is_symbol || around.contains(class)).collect();
        !self.is_closed(holder)
            || near.into_iter().any(|class| {
                // A trait's code runs in whichever class uses it.
                let may_be_trait = class.modifiers.has(Modifiers::ABSTRACT) || !class.is_symbol;
                let lineage = self.resolver.lineage(class);
                let owners: Vec<_> = lineage.iter().filter_map(|&base| self.own_type(base)).collect();
                may_be_trait || owners.into_iter().any(|owner| self.has_own_view(class, owner, name))
            })
    }

    fn has_own_view(&mut self, class: DefRef<'a>, owner: DefRef<'a>, name: Name) -> bool {
        [Namespace::Value, Namespace::Field].into_iter().any(|namespace| {
            let members = self.resolver.own_members(owner, name, namespace);
            members.iter().any(|member| owner == class || member.visibility != Visibility::Private)
        })
    }
}

/// Whether a method accepts every number of arguments that the one which it overrides does.
fn takes_all_of(method: DefRef<'_>, overridden: DefRef<'_>) -> bool {
    let [own, theirs] = [method, overridden].map(|def| Signature::of(def, def.kind.has_receiver()));
    let required = |signature: &Signature<'_>| signature.positional().filter(|param| param.passing.is_required).count();
    let has_room =
        own.has(By::Rest) || !theirs.has(By::Rest) && own.positional().count() >= theirs.positional().count();
    // A default before a required parameter counts for nothing.
    let needed = theirs.params.iter().rposition(|param| param.passing.is_required).map_or(0, |last| last + 1);
    has_room && required(&own) <= needed
}
