//! What each kind of expression and definition evaluates to.

use lodemap_languages::Rules;
use lodemap_model::facts::{Access, DefKind, Expr, ExprId, Facts, Namespace, Receiver};
use lodemap_model::{Layout, Name, Place};

use super::Resolver;
use crate::ty::{DefRef, Function, Pending, Subst, Ty, Value};

impl<'a> Resolver<'a> {
    pub fn evaluate(&mut self, facts: &'a Facts, expr: Expr) -> Value<'a> {
        match expr {
            Expr::Def(id) => {
                let def = self.def(facts, id);
                self.value_of(def)
            }
            Expr::Package(name) => self.package(facts, name).unwrap_or_else(|| self.foreign_package(name).into()),
            Expr::Name { scope, name, namespace: namespace @ (Namespace::Value | Namespace::Field) }
                if Rules::of(facts.language).has_receivers =>
            {
                self.in_reach(facts, scope, name, namespace)
            }
            Expr::Name { scope, name, namespace } => self.name(facts, scope, name, namespace),
            Expr::Receiver(callable) => {
                let callable = self.ty(facts, callable);
                self.receiver_of(callable)
            }
            Expr::Member { base, name, access: Access::In(Namespace::Fixture) } => self.offered(facts, base, name),
            Expr::Member { base, name, access } => {
                let base = self.ty(facts, base);
                self.member(facts, base, name, access)
            }
            Expr::Fixture { function, name } => {
                let function = self.def(facts, function);
                self.fixture(function, name)
            }
            Expr::Applied { path, args } => {
                let path = self.value(facts, path);
                let args = self.tys(facts, args);
                if self.rules.keeps_type_arguments && path.targets.iter().any(|def| def.is_function()) {
                    return Value { ty: self.apply_to_overloads(path.ty, args), ..path };
                }
                Value { ty: self.map_union(path.ty, |this, ty| this.apply(ty, args)), ..path }
            }
            Expr::Parameter { callable, index } if Rules::of(facts.language).has_receivers => {
                self.inferred = true;
                let callable = self.ty(facts, callable);
                self.parameter_of(callable, index as usize)
            }
            Expr::Union(list) => self.any_of(facts, facts.list(list)),
            Expr::First(list) => self.first_of(facts, facts.list(list)),
            _ => self.type_of(facts, expr).into(),
        }
    }

    /// The expressions that name nothing.
    fn type_of(&mut self, facts: &'a Facts, expr: Expr) -> Ty<'a> {
        let mut of = |id| {
            let ty = self.ty(facts, id);
            self.alloc(ty)
        };
        match expr {
            Expr::Nothing => Ty::Nothing,
            Expr::Spread(value) | Expr::Loose(value) | Expr::Primitive { value, .. } => *of(value),
            Expr::Unchecked(value) => {
                let ty = *of(value);
                self.unchecked = true;
                ty
            }
            Expr::Module(scope) => Ty::Module(Place { file: facts.file, scope: scope.0 }),
            Expr::Labelled { label, value } => Ty::Labelled(label, of(value)),
            Expr::TypeOf(value) => Ty::Type(of(value)),
            Expr::Ref(target) => Ty::Ref(of(target)),
            Expr::Qualified { value, interface } => Ty::Qualified(of(value), of(interface)),
            Expr::Callable { params, result } => {
                let result = of(result);
                Ty::Callable(self.tys(facts, params), result)
            }
            Expr::Instance { path, args } => {
                let path = *of(path);
                let args = self.tys(facts, args);
                self.instance(path, args)
            }
            Expr::Standard { name, args } => {
                let args = self.tys(facts, args);
                self.standard(name, args)
            }
            Expr::This(class) => Ty::Param(self.def(facts, class)),
            Expr::Super(class) => Ty::Super(self.def(facts, class)),
            Expr::Tuple(parts) => Ty::Tuple(self.tys(facts, parts)),
            Expr::Bounded(bounds) => Ty::Bounded(self.tys(facts, bounds)),
            Expr::Call { callee, args } => self.call(facts, callee, args),
            Expr::Expected { callee, earlier } => self.expected(facts, callee, earlier),
            Expr::Argument { call, index } => self.wanted_argument(facts, call, index as usize).unwrap_or_default(),
            Expr::Unwrapped { value, wrapper } => {
                let value = *of(value);
                self.map_union(value, |this, value| match value {
                    Ty::Named(def, held) if def.name == wrapper && this.is_library(def) => {
                        held.first().copied().unwrap_or_default()
                    }
                    other => other,
                })
            }
            Expr::Common(branches) => {
                let branches = self.tys(facts, branches);
                self.common(branches)
            }
            Expr::Undecided(branches) => {
                let branches = self.tys(facts, branches);
                self.unchecked = true;
                self.undecided(branches)
            }
            Expr::Decorated { wrapper, result } => {
                let result = *of(result);
                self.decorated(facts, wrapper, result)
            }
            Expr::Pointee(pointer) => {
                let pointer = *of(pointer);
                let pointer = self.as_value(pointer);
                self.map_union(pointer, Self::pointee)
            }
            Expr::Deref(pointer) => {
                let pointer = *of(pointer);
                self.deref(pointer).unwrap_or(pointer)
            }
            _ => {
                self.inferred = true;
                self.refine(facts, expr)
            }
        }
    }

    /// A name that is imported in several namespaces, or bound in several branches, is missing only if all are.
    fn any_of(&mut self, facts: &'a Facts, exprs: &[ExprId]) -> Value<'a> {
        let mut values: Vec<_> = exprs.iter().map(|&id| self.value(facts, id)).collect();
        if !values.iter().all(|value| value.is_missing()) {
            values.retain(|value| !value.is_missing());
        }
        let mut value = self.join(&values);
        if self.rules.has_traits {
            value.ty = Ty::Nothing;
            for branch in values {
                let branch = self.force(branch.ty);
                value.ty = self.merge(value.ty, branch);
            }
        }
        value
    }

    /// Where no reading finds anything in the workspace or the library, the last that is not missing is taken.
    fn first_of(&mut self, facts: &'a Facts, exprs: &[ExprId]) -> Value<'a> {
        let mut fallback = None;
        for &id in exprs {
            let value = self.value(facts, id);
            if value.gap.is_none() && !matches!(value.ty, Ty::ForeignItem(_) | Ty::ForeignFunction(_)) {
                return value;
            }
            // Where any name may be foreign, that says less than that a namesake may be meant.
            let is_weaker = value.gap.is_some() || self.rules.has_includes && fallback.is_some_and(Value::is_missing);
            fallback = if is_weaker { fallback.or(Some(value)) } else { Some(value) };
        }
        fallback.unwrap_or_default()
    }

    pub fn value_of(&mut self, def: DefRef<'a>) -> Value<'a> {
        let def = self.counterpart(def, Layout::IMPLEMENTATION).filter(|other| other.kind == def.kind).unwrap_or(def);
        let ty = match def.kind {
            DefKind::Module => Ty::Module(Place { file: def.facts.file, scope: def.members.unwrap_or_default().0 }),
            // One part stands for the type, so that it is the same type wherever it is named.
            DefKind::Class | DefKind::Interface if let parts @ &[first, _, ..] = self.parts(def) => {
                return Value { ty: Ty::Type(self.alloc(Ty::Named(first, &[]))), targets: parts, gap: None };
            }
            DefKind::Class | DefKind::Interface | DefKind::Variant | DefKind::Alias => {
                Ty::Type(self.alloc(Ty::Named(def, &[])))
            }
            DefKind::TypeParam => Ty::Type(self.alloc(Ty::Param(def))),
            DefKind::Impl => {
                let own = self.ty(def.facts, def.declared);
                let targets = if let Ty::Named(def, _) = own { self.slice(&[def]) } else { &[] };
                return Value { ty: Ty::Type(self.alloc(own)), targets, gap: None };
            }
            DefKind::Function(_) | DefKind::Fixture | DefKind::Macro => {
                Ty::Function(self.alloc(Function::new(def, Subst::default(), false)))
            }
            DefKind::Variable => self.pending(def, Subst::default(), Ty::Unknown),
        };
        Value { ty, targets: self.slice(&[def]), gap: None }
    }

    pub fn pending(&self, def: DefRef<'a>, subst: Subst<'a>, otherwise: Ty<'a>) -> Ty<'a> {
        Ty::Pending(self.alloc(Pending { def, subst, otherwise }))
    }

    pub fn force(&mut self, ty: Ty<'a>) -> Ty<'a> {
        match ty {
            Ty::Pending(&Pending { def, subst, otherwise }) => {
                let own = self.result_of(def);
                let mut own = self.substitute(own, subst);
                if let Some(&holder) = subst.this.filter(|_| def.kind != DefKind::Function(Receiver::Property)) {
                    own = self.held_by(own, holder);
                    own = self.through_descriptor(own);
                }
                if own.tells_nothing() && otherwise != Ty::Unknown { self.force(otherwise) } else { own }
            }
            Ty::Union(members) if members.iter().any(|member| matches!(member, Ty::Pending(_))) => {
                self.map_union(ty, Self::force)
            }
            other => other,
        }
    }

    /// The type of a variable, or of what a function returns.
    pub fn result_of(&mut self, def: DefRef<'a>) -> Ty<'a> {
        self.remembered((def.key, ExprId::ABSENT), |this| this.declared_or_inferred(def).into()).ty
    }

    fn declared_or_inferred(&mut self, def: DefRef<'a>) -> Ty<'a> {
        // An application may put anything in the place of what its framework gives.
        self.inferred |= self.declarer_of(def).is_some();
        if def.declared != ExprId::ABSENT {
            return self.ty(def.facts, def.declared);
        }
        if let Some(stub) = self.counterpart(def, Layout::STUB).filter(|stub| stub.declared != ExprId::ABSENT) {
            return self.ty(stub.facts, stub.declared);
        }
        self.inferred |= !self.is_library(def);
        self.ty(def.facts, def.value)
    }

    /// A value of the type that `path` is.
    pub fn instance(&mut self, path: Ty<'a>, args: &'a [Ty<'a>]) -> Ty<'a> {
        match path {
            Ty::Type(&Ty::Named(def, [])) if def.kind == DefKind::Alias => {
                let args = self.with_defaults(def, args);
                let target = self.ty(def.facts, def.declared);
                let subst = self.subst_of(def, args);
                self.substitute(target, subst)
            }
            Ty::Type(&Ty::Named(def, [])) => Ty::Named(def, self.with_defaults(def, args)),
            Ty::Type(instance) => *instance,
            Ty::ForeignItem(name) => Ty::Foreign(name, args),
            Ty::Union(_) => self.map_union(path, |this, path| this.instance(path, args)),
            // A module may stand for a union that holds the module again.
            Ty::Module(module) => self
                .whole_module(module)
                .filter(|alternative| !matches!(alternative, Ty::Module(_)))
                .and_then(|class| self.step(|this| this.instance(class, args)))
                .unwrap_or_default(),
            Ty::Tuple(classes) => self.instance(self.union(classes), args),
            _ => Ty::Unknown,
        }
    }

    pub fn standard(&mut self, name: Name, args: &'a [Ty<'a>]) -> Ty<'a> {
        let path = match u8::try_from(args.len()) {
            Ok(count @ 1..) if self.rules.has_namespaces => self.foreign(name, Namespace::Generic(count)),
            _ => self.foreign_type(name),
        };
        self.instance(path, args)
    }

    /// A function or type with its type arguments given.
    pub(super) fn apply(&mut self, path: Ty<'a>, args: &'a [Ty<'a>]) -> Ty<'a> {
        match path {
            Ty::Function(&function) => {
                let given = self.generics(function.def).into_iter().zip(args.iter().copied());
                let params: Vec<_> = function.subst.params.iter().copied().chain(given).collect();
                let subst = Subst { params: self.slice(&params), ..function.subst };
                Ty::Function(self.alloc(Function { subst, ..function }))
            }
            Ty::Type(&Ty::Named(def, [])) => Ty::Type(self.alloc(Ty::Named(def, args))),
            // The arguments may be what comes out.
            Ty::ForeignFunction(_) | Ty::ForeignItem(_) if self.rules.is_static => {
                Ty::ForeignFunction(self.alloc(Ty::Tuple(args)))
            }
            other => other,
        }
    }
}
