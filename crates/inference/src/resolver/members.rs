//! Members: `base.name` and `base::name`.

use lodemap_model::Name;
use lodemap_model::facts::{Access, DefKind, Expr, ExprId, Facts, Modifiers, Namespace, Receiver};

use super::Resolver;
use super::methods::Lookup;
use super::scopes::Search;
use crate::ty::{DefRef, Function, Gap, SOME_FOREIGN_TYPE, Subst, Ty, Value};

/// The type of a number whose literal does not say which.
const SOME_NUMBER: Name = Name::of("number");

/// Any field of a foreign class.
pub(super) const SOME_FIELD: Name = Name::of("FIELD");

/// How a member is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Through {
    Value,
    Type,
}

impl<'a> Resolver<'a> {
    pub fn member(&mut self, facts: &'a Facts, base: Ty<'a>, name: Name, access: Access) -> Value<'a> {
        let lookup = |through, scope| Lookup { name, through, scope: Some((facts, scope)), arguments: None };
        match (base, access) {
            (Ty::Union(members), _) => {
                self.inferred |= !matches!(members[0], Ty::Module(_));
                let mut values: Vec<_> =
                    members.iter().map(|&member| self.member(facts, member, name, access)).collect();
                // A member of the union that lacks the name is ruled out by a test that is not followed here.
                if values.iter().any(|value| !value.targets.is_empty() || matches!(value.ty, Ty::Module(_))) {
                    let mut members = members.iter();
                    values.retain(|value| members.next() == Some(&Ty::Unknown) || value.gap.is_none());
                }
                self.join(&values)
            }
            (Ty::ForeignItem(owner), _) if let Some(found) = self.in_declared_package(owner, name, access) => found,
            (Ty::Module(module), Access::Step) => self.submodule(module, name).unwrap_or(Value::open(Gap::Missing)),
            (Ty::Module(module), Access::In(Namespace::Macro)) => match self.facts(module.file) {
                Some(facts) => self.macro_named(facts, name),
                None => Value::default(),
            },
            (Ty::Module(module), Access::In(namespace)) if self.rules.has_includes => {
                self.qualified(module, Search::new(facts.file, name, namespace))
            }
            (Ty::Module(module), Access::In(namespace)) if self.rules.has_namespaces => {
                let found = self.in_namespace(module, &Search::new(facts.file, name, namespace));
                found.unwrap_or_else(|| self.foreign(name, namespace).into())
            }
            (_, Access::Method { scope, .. }) if !self.rules.has_traits => {
                self.method_or_extension(facts, scope, base, name)
            }
            (_, Access::Field(scope)) => self.field_or_extension(facts, scope, base, name),
            // The owner may be a namespace, which is spelt as a type is.
            (Ty::ForeignItem(_), Access::In(namespace)) if self.rules.has_namespaces && namespace.holds_types() => {
                self.foreign(name, namespace).into()
            }
            (Ty::Module(module), Access::In(namespace)) => self.module_member(module, name, namespace),
            (Ty::Type(_), Access::Path(scope)) => self.associated_value(base, lookup(Through::Type, scope)),
            (Ty::ForeignItem(owner), Access::Path(scope)) if owner.is_capitalised() => {
                self.foreign_associated_value(owner, lookup(Through::Type, scope))
            }
            (_, Access::Path(_)) => self.member(facts, base, name, Access::In(Namespace::Value)),
            (Ty::ForeignItem(_), Access::Step) => Ty::ForeignItem(name).into(),
            (Ty::ForeignItem(owner), Access::In(namespace @ (Namespace::Value | Namespace::Type))) => {
                if owner.is_capitalised() { Ty::ForeignItem(name) } else { self.foreign(name, namespace) }.into()
            }
            (_, Access::Step) => Value::open(Gap::Missing),
            (Ty::ForeignItem(_), Access::In(Namespace::Field)) if self.rules.has_overloads => {
                Ty::ForeignItem(SOME_FIELD).into()
            }
            (Ty::ForeignFunction(_), Access::In(namespace)) if self.rules.is_static && !self.rules.has_traits => {
                let field = self.as_value(base);
                self.value_member(field, name, namespace)
            }
            (Ty::Function(_) | Ty::Callable(..), Access::In(Namespace::Value))
                if let Some(class) = self.rules.function_class =>
            {
                self.function_member(base, class, name)
            }
            (Ty::Unknown, Access::In(Namespace::Value | Namespace::Type)) if self.rules.has_traits => {
                Value::open(Gap::Missing)
            }
            (Ty::Type(_), Access::In(namespace)) if namespace != Namespace::Field || self.rules.has_overloads => {
                self.type_member(base, name, namespace)
            }
            (_, Access::In(namespace)) => self.value_member(base, name, namespace),
            (_, Access::Method { scope, arguments }) => {
                let receiver = self.as_value(base);
                self.method(receiver, Lookup { arguments: Some(arguments.into()), ..lookup(Through::Value, scope) })
            }
        }
    }

    /// What was put on a function, or else what all functions have.
    fn function_member(&mut self, function: Ty<'a>, class: Name, name: Name) -> Value<'a> {
        if let Ty::Function(&Function { def, .. }) = function
            && let Some(own) =
                def.members.and_then(|scope| self.declared(def.facts, scope, name, Namespace::Value, |_| true))
        {
            return own;
        }
        let class = self.standard(class, &[]);
        self.first_in(&[class], function, name, Namespace::Value, Through::Value).unwrap_or(Value::open(Gap::Receiver))
    }

    /// A class attribute, a variant or an associated type.
    fn type_member(&mut self, path: Ty<'a>, name: Name, namespace: Namespace) -> Value<'a> {
        let owners = self.path_owner(path);
        let member = |&owner: &Ty<'a>| match self.variant(owner, name, namespace) {
            Some(variant) => variant,
            None if self.rules.has_traits => {
                let associated = self.project(owner, name);
                if namespace == Namespace::Type {
                    Ty::Type(self.alloc(associated)).into()
                } else {
                    Value::open(Gap::Missing)
                }
            }
            None if let Some(found) = self.of_companion(owner, name, namespace) => found,
            None => self.inherited(owner, name, namespace, Through::Type).unwrap_or_else(|| self.not_found(owner)),
        };
        let values: Vec<_> = owners.alternatives().iter().map(member).collect();
        self.join(&values)
    }

    /// `Type::name` as a value.
    fn associated_value(&mut self, path: Ty<'a>, lookup: Lookup<'a>) -> Value<'a> {
        let owner = self.path_owner(path);
        match self.variant(owner, lookup.name, Namespace::Value).unwrap_or_else(|| self.method(owner, lookup)) {
            Value { gap: Some(Gap::Receiver), .. } => Value::open(Gap::Missing),
            found => found,
        }
    }

    fn foreign_associated_value(&mut self, owner: Name, lookup: Lookup<'a>) -> Value<'a> {
        let owner = Ty::Foreign(owner, &[]);
        match self.method(owner, lookup) {
            extension if extension.targets.iter().any(|&target| !self.is_library(target)) => extension,
            _ if lookup.name.is_capitalised() => Ty::ForeignItem(lookup.name).into(),
            _ => Ty::ForeignFunction(self.alloc(owner)).into(),
        }
    }

    /// The type that a path starts from. Where it writes no arguments they are inferred, and defaults do not apply.
    pub fn path_owner(&mut self, path: Ty<'a>) -> Ty<'a> {
        match path {
            Ty::Type(&written @ Ty::Named(def, _)) if def.kind != DefKind::Alias => written,
            _ => self.instance(path, &[]),
        }
    }

    fn variant(&mut self, owner: Ty<'a>, name: Name, namespace: Namespace) -> Option<Value<'a>> {
        let Ty::Named(def, args) = owner else { return None };
        let variants = if self.rules.has_traits { self.own_members(def, name, namespace) } else { Vec::new() };
        let &variant = variants.first().filter(|member| member.kind == DefKind::Variant)?;
        Some(Value { ty: Ty::Type(self.alloc(Ty::Named(variant, args))), targets: self.slice(&variants), gap: None })
    }

    /// An attribute or a field.
    pub fn value_member(&mut self, base: Ty<'a>, name: Name, namespace: Namespace) -> Value<'a> {
        let steps = self.deref_steps(base);
        if let Some(found) = steps.iter().find_map(|&step| self.inherited(step, name, namespace, Through::Value)) {
            return found;
        }
        match steps.last().copied().unwrap_or_default() {
            Ty::Tuple(parts) if let Some(part) = labelled(parts, name) => part.into(),
            last @ Ty::Foreign(..) if self.rules.has_traits => self.foreign_result(last, &[]).into(),
            // The bases of a mixin are those of the class that it is mixed into, which all have a constructor.
            last @ Ty::Super(_) if self.rules.constructors.contains(&name) => {
                Ty::ForeignFunction(self.alloc(last)).into()
            }
            last => self.not_found(last),
        }
    }

    /// A member of the first class or trait in a type's lineage that has it.
    pub fn inherited(
        &mut self,
        owner: Ty<'a>,
        name: Name,
        namespace: Namespace,
        through: Through,
    ) -> Option<Value<'a>> {
        if self.rules.has_method_sets && self.own_class(owner).is_some() {
            return self.promoted(owner, name, through);
        }
        let ancestors = self.ancestors(owner);
        let this = match owner {
            Ty::Super(class) => Ty::Param(class),
            Ty::Named(def, _) if def.kind == DefKind::Interface => Ty::Unknown,
            _ => owner,
        };
        if self.rules.has_overloads && namespace == Namespace::Value {
            let methods = self.overloads(ancestors, this, name, through);
            // A field that holds a function is called as a method is.
            let is_field_wanted = methods.is_none() && self.rules.has_properties;
            return if is_field_wanted {
                self.first_in(ancestors, this, name, Namespace::Field, through)
            } else {
                methods
            };
        }
        let ancestors = if matches!(owner, Ty::Bounded(_)) { self.denials_last(ancestors, name) } else { ancestors };
        let may_be_met = self.rules.has_mixins && namespace == Namespace::Value && !matches!(owner, Ty::Bounded(_));
        let ancestors = if may_be_met { self.without_met_demands(ancestors, name) } else { ancestors };
        self.first_in(ancestors, this, name, namespace, through).or_else(|| {
            let root = self.root_class(ancestors)?;
            self.first_in(&[root], this, name, namespace, through)
        })
    }

    /// Without the first bases that only require a method, if a later one supplies it.
    fn without_met_demands(&mut self, ancestors: &'a [Ty<'a>], name: Name) -> &'a [Ty<'a>] {
        let supplies = |&ancestor: &Ty<'a>| {
            let Ty::Named(class, _) = ancestor else { return false };
            let members = class.members.map(|scope| self.bound(class.facts, scope, name)).unwrap_or_default();
            members.iter().filter(|binding| binding.namespace == Namespace::Value).any(|binding| {
                match class.facts.expr(binding.value) {
                    Expr::Def(id) => !self.def(class.facts, id).modifiers.has(Modifiers::REQUIRED),
                    _ => true,
                }
            })
        };
        &ancestors[ancestors.iter().position(supplies).unwrap_or(0)..]
    }

    /// In `(A | B) & C`, an `A` that says `name?: never` only tells itself from the `B` that has the member.
    fn denials_last(&mut self, parts: &'a [Ty<'a>], name: Name) -> &'a [Ty<'a>] {
        if self.rules.is_static {
            return parts;
        }
        let mut parts = parts.to_vec();
        parts.sort_by_cached_key(|&part| {
            let Ty::Named(class, _) = part else { return false };
            let members = self.own_members(class, name, Namespace::Value);
            members
                .iter()
                .any(|member| member.kind == DefKind::Variable && member.facts.expr(member.declared) == Expr::Nothing)
        });
        self.slice(&parts)
    }

    /// The class from which these derive without saying so, if they are all known.
    pub fn root_class(&mut self, ancestors: &[Ty<'a>]) -> Option<Ty<'a>> {
        let name = self.rules.root_class.filter(|_| !ancestors.iter().any(|ancestor| ancestor.tells_nothing()))?;
        Some(self.standard(name, &[]))
    }

    pub fn has_foreign_base(&mut self, class: Ty<'a>) -> bool {
        self.ancestors(class).iter().any(|&ancestor| self.is_foreign_type(ancestor))
    }

    pub fn first_in(
        &mut self,
        ancestors: &[Ty<'a>],
        this: Ty<'a>,
        name: Name,
        namespace: Namespace,
        through: Through,
    ) -> Option<Value<'a>> {
        let (index, class, args, value) = ancestors.iter().enumerate().find_map(|(index, &ancestor)| {
            let Ty::Named(class, args) = ancestor else { return None };
            let inside = class.members.and_then(|scope| self.declared(class.facts, scope, name, namespace, |_| true));
            if let Some(value) = inside {
                return Some((index, class, args, value));
            }
            // A method that stands apart from its type has its own names for the type's parameters.
            let value = self.method_of_set(class, name)?;
            Some((index, *value.targets.first()?, args, value))
        })?;
        let subst = Subst { this: Some(self.alloc(this)), ..self.subst_of(class, args) };
        // An assignment does not replace what a base class declares.
        let is_undeclared = |def: &DefRef<'a>| def.kind == DefKind::Variable && def.declared == ExprId::ABSENT;
        let mut otherwise = Ty::Unknown;
        if value.targets.first().is_some_and(is_undeclared)
            && let Some(base) = self.first_in(&ancestors[index + 1..], this, name, namespace, through)
            && let Ty::Pending(pending) = base.ty
        {
            if !is_undeclared(&pending.def) && !self.is_library(pending.def) {
                return Some(Value { ty: base.ty, ..value });
            }
            otherwise = base.ty;
        }
        Some(Value { ty: self.map_union(value.ty, |this, ty| this.bind(ty, subst, through, otherwise)), ..value })
    }

    /// A member's type as it is seen from one owner.
    pub fn bind(&mut self, member: Ty<'a>, subst: Subst<'a>, through: Through, otherwise: Ty<'a>) -> Ty<'a> {
        match member {
            // A class attribute that holds a method is that method.
            Ty::Pending(pending) if self.is_library(pending.def) && pending.def.declared == ExprId::ABSENT => {
                let method = self.force(member);
                self.bind(method, subst, through, otherwise)
            }
            Ty::Pending(pending) => self.pending(pending.def, subst, otherwise),
            Ty::Function(&Function { def, .. }) => match (def.kind, through) {
                (DefKind::Function(Receiver::Property), Through::Value) => self.pending(def, subst, Ty::Unknown),
                (DefKind::Function(Receiver::Property), Through::Type) => Ty::Unknown,
                (kind, _) => {
                    let is_bound = kind == DefKind::Function(Receiver::Class)
                        || (kind == DefKind::Function(Receiver::Instance) && through == Through::Value);
                    Ty::Function(self.alloc(Function::new(def, subst, is_bound)))
                }
            },
            other => other,
        }
    }

    pub fn through_descriptor(&mut self, attribute: Ty<'a>) -> Ty<'a> {
        let Some((method, Ty::Named(..))) = self.rules.descriptor_method.map(|method| (method, attribute)) else {
            return attribute;
        };
        match self.inherited(attribute, method, Namespace::Value, Through::Value) {
            Some(getter) => self.call_ty(getter.ty),
            None => attribute,
        }
    }

    /// What it means that no member was found: it is foreign if the type, or something that the type derives from, is.
    pub fn not_found(&mut self, owner: Ty<'a>) -> Value<'a> {
        let ancestors = self.ancestors(owner);
        let is_known = !ancestors.iter().any(|ancestor| ancestor.tells_nothing());
        let is_foreign =
            matches!(owner, Ty::Tuple(_)) || ancestors.iter().any(|&ancestor| self.is_foreign_type(ancestor));
        if !is_known || !is_foreign {
            return Value::open(Gap::Receiver);
        }
        let gap = match owner {
            // A foreign wrapper may lead to what it holds.
            Ty::Foreign(_, held) if self.rules.has_traits && !held.iter().all(|&part| self.is_wholly_foreign(part)) => {
                Some(Gap::Receiver)
            }
            Ty::Foreign(name, _) if self.rules.has_traits && self.is_vague(name) => Some(Gap::ForeignReceiver),
            _ => None,
        };
        Value { ty: Ty::ForeignFunction(self.alloc(owner)), targets: &[], gap }
    }

    pub fn is_foreign_type(&self, ty: Ty<'a>) -> bool {
        matches!(ty, Ty::Foreign(..)) || matches!(ty, Ty::Named(def, _) if self.is_library(def))
    }

    /// Whether a foreign type's name does not say which type it is.
    pub fn is_vague(&self, name: Name) -> bool {
        name == SOME_FOREIGN_TYPE || name == SOME_NUMBER
    }

    /// Whether no type of the workspace can be inside.
    pub fn is_wholly_foreign(&self, ty: Ty<'a>) -> bool {
        !ty.any(&mut |part| match part {
            Ty::Named(def, _) => !self.is_library(def),
            _ => matches!(part, Ty::Unknown | Ty::Param(_) | Ty::Function(_)),
        })
    }
}

fn labelled<'a>(parts: &[Ty<'a>], name: Name) -> Option<Ty<'a>> {
    parts.iter().find_map(|part| {
        if let Ty::Labelled(label, part) = part
            && *label == name
        {
            Some(**part)
        } else {
            None
        }
    })
}
