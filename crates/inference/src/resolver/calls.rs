//! Calls: which of several functions one means, and what it returns.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Facts, List, Namespace, Receiver};

use super::Resolver;
use super::generics::Solution;
use super::members::Through;
use super::methods::Lookup;
use crate::ty::{DefRef, Function, SOME_FOREIGN_TYPE, Subst, Ty};

/// A call's arguments. They are evaluated only if the result depends on them.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    pub(super) facts: &'a Facts,
    pub(super) exprs: &'a [ExprId],
}

impl<'a> Resolver<'a> {
    pub fn call(&mut self, facts: &'a Facts, callee: ExprId, args: List) -> Ty<'a> {
        let callee = self.callee(facts, callee, args);
        let args = Arguments { facts, exprs: facts.list(args) };
        match callee {
            Ty::Union(overloads) if self.rules.has_traits => self.result(overloads[0], args),
            _ => self.map_union(callee, |this, callee| this.result(callee, args)),
        }
    }

    /// The result of a call whose arguments are not known.
    pub fn call_ty(&mut self, callee: Ty<'a>) -> Ty<'a> {
        let args = Arguments { facts: self.file, exprs: &[] };
        self.step(|this| this.map_union(callee, |this, callee| this.result(callee, args))).unwrap_or_default()
    }

    pub fn call_method(&mut self, receiver: Ty<'a>, name: Name) -> Ty<'a> {
        let method = self.map_union(receiver, |this, receiver| this.value_member(receiver, name, Namespace::Value).ty);
        let method = self.force(method);
        self.call_ty(method)
    }

    /// What a call calls, once its arguments have chosen among overloads and implementations.
    pub fn callee(&mut self, facts: &'a Facts, callee: ExprId, args: List) -> Ty<'a> {
        let ty = self.ty(facts, callee);
        match ty {
            _ if self.rules.has_traits => {}
            _ if self.rules.has_overloads => return self.overload(ty, facts, args),
            Ty::Module(module) => return self.whole_module(module).unwrap_or(ty),
            _ => return ty,
        }
        let ty = self.implementation(facts, callee, ty, args).unwrap_or(ty);
        let mut overloads = ty.alternatives().to_vec();
        let is_one_of_many = overloads.iter().any(|&overload| self.has_foreign_overloads(overload));
        if overloads.len() == 1 && !is_one_of_many {
            return ty;
        }
        let args = self.tys(facts, args);
        let args = self.map(args, Self::as_value);
        if is_one_of_many && !overloads.iter().any(|&overload| self.accepts(overload, args)) {
            let owner = if let Ty::Function(first) = overloads[0] { first.subst.this } else { None };
            return Ty::ForeignFunction(owner.unwrap_or(&Ty::Unknown));
        }
        self.prefer(&mut overloads, |this, overload| this.accepts(overload, args));
        self.prefer(&mut overloads, |this, overload| {
            let agree = |(param, arg): (Ty<'a>, &Ty<'a>)| matches!(param, Ty::Ref(_)) == matches!(arg, Ty::Ref(_));
            this.open_params(overload).into_iter().zip(args).all(agree) || args.contains(&Ty::Unknown)
        });
        if let [only] = overloads[..] { only } else { Ty::Union(self.slice(&overloads)) }
    }

    /// Whether the function implements a foreign trait with arguments, such as `From<T>`, as foreign code may too.
    pub fn has_foreign_overloads(&mut self, function: Ty<'a>) -> bool {
        let Ty::Function(function) = function else { return false };
        let block = self.parent(function.def);
        let interface =
            if block.kind == DefKind::Impl && !self.is_library(block) { self.interface_of(block) } else { None };
        interface.is_some_and(|interface| self.is_foreign_type(interface) && !interface.arguments().is_empty())
    }

    fn accepts(&mut self, function: Ty<'a>, args: &[Ty<'a>]) -> bool {
        self.open_params(function)
            .into_iter()
            .zip(args)
            .all(|(param, &arg)| self.matches(param, arg, &mut Solution::new()))
    }

    /// The types of the parameters that a call must pass.
    fn open_params(&mut self, function: Ty<'a>) -> Vec<Ty<'a>> {
        let Ty::Function(function) = function else { return Vec::new() };
        let params = self.params(function.def).iter().skip(usize::from(function.is_bound));
        params.map(|param| if let Ty::Labelled(_, declared) = param { **declared } else { *param }).collect()
    }

    /// The method that `Trait::name(receiver, …)` means for the type of `receiver`.
    fn implementation(&mut self, facts: &'a Facts, callee: ExprId, ty: Ty<'a>, args: List) -> Option<Ty<'a>> {
        let Expr::Member { base, name, .. } = facts.expr(callee) else { return None };
        let interface = match ty {
            Ty::Function(method)
                if method.subst.this == Some(&Ty::Unknown)
                    && method.def.kind == DefKind::Function(Receiver::Instance) =>
            {
                let path = self.ty(facts, base);
                self.instance(path, &[])
            }
            Ty::ForeignFunction(&owner) if matches!(self.ty(facts, base), Ty::ForeignItem(_)) => owner,
            _ => return None,
        };
        let receiver = self.ty(facts, *facts.list(args).first()?);
        // The receiver's pointer is the method's own: `Pin<&mut Self>`, `Box<Self>`.
        let lookup = Lookup { name, through: Through::Type, scope: None, arguments: None };
        self.deref_steps(receiver).into_iter().find_map(|step| {
            let found = self.trait_method(step, interface, lookup);
            let implemented = found
                .targets
                .iter()
                .any(|&target| self.parent(target).kind == DefKind::Impl && !self.is_library(target));
            implemented.then_some(found.ty)
        })
    }

    fn result(&mut self, callee: Ty<'a>, args: Arguments<'a>) -> Ty<'a> {
        match callee {
            Ty::Function(&function) => {
                let result = self.result_of(function.def);
                if !result.is_generic() {
                    return result;
                }
                let subst = self.solve_call(function, args, result);
                self.instantiate(result, subst)
            }
            Ty::Type(_) => {
                let instance = self.path_owner(callee);
                self.map_union(instance, |this, instance| this.construct(instance, args))
            }
            Ty::ForeignItem(name) if name.is_capitalised() && (!self.rules.is_static || self.rules.has_receivers) => {
                Ty::Foreign(name, &[])
            }
            Ty::ForeignItem(_) | Ty::ForeignFunction(_) if self.rules.is_static => {
                let owner = if let Ty::ForeignFunction(&owner) = callee { owner } else { Ty::Nothing };
                let args: Vec<_> = args.exprs.iter().map(|&arg| self.ty(args.facts, arg)).collect();
                self.foreign_result(owner, &args)
            }
            Ty::Nothing => Ty::Nothing,
            _ => match (self.signature(callee), self.rules.call_method) {
                (Some((_, result)), _) => result,
                (None, Some(method)) if matches!(callee, Ty::Named(..) | Ty::Param(_) | Ty::Bounded(_)) => {
                    self.call_method(callee, method)
                }
                _ => Ty::Unknown,
            },
        }
    }

    /// A foreign function that is given nothing of the workspace's can return nothing of it.
    pub fn foreign_result(&mut self, owner: Ty<'a>, args: &[Ty<'a>]) -> Ty<'a> {
        let is_foreign = self.is_wholly_foreign(owner) && args.iter().all(|&arg| self.is_wholly_foreign(arg));
        if is_foreign { Ty::Foreign(SOME_FOREIGN_TYPE, &[]) } else { Ty::Unknown }
    }

    /// The parameters and result of a closure, or of a value that is bounded by a function type.
    pub fn signature(&mut self, ty: Ty<'a>) -> Option<(&'a [Ty<'a>], Ty<'a>)> {
        self.deref_steps(ty).into_iter().find_map(|step| {
            self.ancestors(step).iter().find_map(|&alternative| {
                if let Ty::Callable(params, &result) = alternative { Some((params, result)) } else { None }
            })
        })
    }

    /// The parameters and result of anything that a closure can stand for: also a method, or an interface of one method.
    pub fn shape(&mut self, ty: Ty<'a>) -> Option<(&'a [Ty<'a>], Ty<'a>)> {
        if let Some(signature) = self.signature(ty) {
            return Some(signature);
        }
        let method = match ty {
            Ty::Function(_) => ty,
            _ if self.rules.has_traits => return None,
            _ => self.inherited(ty, Binding::SIGNATURE, Namespace::Value, Through::Value)?.ty,
        };
        let Ty::Function(function) = method.alternatives()[0] else { return None };
        let result = self.ty(function.def.facts, function.def.declared);
        Some((self.written_params(*function), self.substitute(result, function.subst)))
    }

    /// The types of the parameters after the receiver, as the function's owner gives them.
    pub fn written_params(&mut self, function: Function<'a>) -> &'a [Ty<'a>] {
        let params = self.params(function.def).get(function.unlisted()..).unwrap_or_default();
        self.map(params, |this, param| match param {
            Ty::Labelled(_, &declared) => this.substitute(declared, function.subst),
            other => other,
        })
    }

    /// What calling a class runs first.
    pub(super) fn constructor(&mut self, class: Ty<'a>) -> Option<Ty<'a>> {
        let mut names = self.rules.constructors.iter();
        names
            .find_map(|&name| self.inherited(class, name, Namespace::Value, Through::Value))
            .map(|constructor| constructor.ty)
    }

    fn construct(&mut self, instance: Ty<'a>, args: Arguments<'a>) -> Ty<'a> {
        let Ty::Named(def, given) = instance else { return instance };
        let generics = self.generics(def);
        if generics.is_empty() {
            return self.built(def, given);
        }
        self.inferred = true;
        let own = self.lineage(def).first().copied().unwrap_or_default();
        let constructor = match self.constructor(own) {
            Some(overloads) if self.rules.has_overloads => Some(self.overload_for(overloads, args.facts, args.exprs)),
            other => other,
        };
        let params = match constructor {
            Some(Ty::Function(function)) => {
                let params = self.params(function.def).get(1..).unwrap_or_default();
                self.map(params, |this, param| this.substitute(param, function.subst))
            }
            _ => self.params(def),
        };
        let mut solution: Solution<'a> = generics.iter().copied().zip(given.iter().copied()).collect();
        self.infer_from_arguments(params, args, &mut solution);
        if let (Some(&Ty::Labelled(name, &wanted)), Some(&first)) = (params.first(), args.exprs.first()) {
            let by_keyword = args.exprs.iter().find_map(|&arg| match args.facts.expr(arg) {
                Expr::Labelled { label, value } if label == name => Some(value),
                _ => None,
            });
            if let Some(class) = self.labelled_class(wanted, args.facts, by_keyword.unwrap_or(first), def) {
                self.infer(wanted, class, &mut solution);
            }
        }
        let solved = |param| solution.iter().find(|(known, _)| known == param).map_or(Ty::Unknown, |(_, ty)| *ty);
        let solved: Vec<_> = generics.iter().map(solved).collect();
        self.built(def, self.slice(&solved))
    }

    /// The type of a value that a class, struct or variant makes.
    pub fn built(&mut self, def: DefRef<'a>, args: &'a [Ty<'a>]) -> Ty<'a> {
        Ty::Named(if def.kind == DefKind::Variant { self.parent(def) } else { def }, args)
    }

    pub fn params(&mut self, def: DefRef<'a>) -> &'a [Ty<'a>] {
        self.tys(def.facts, def.params)
    }

    /// The function's substitution, with what the arguments say of the parameters that `wanted` still has open.
    pub(super) fn solve_call(&mut self, function: Function<'a>, args: Arguments<'a>, wanted: Ty<'a>) -> Subst<'a> {
        let is_solved =
            |param| function.subst.params.iter().any(|(known, ty)| *known == param && !ty.any(&mut Ty::tells_nothing));
        if !wanted
            .any(&mut |part| matches!(part, Ty::Param(param) if param.kind == DefKind::TypeParam && !is_solved(param)))
        {
            return function.subst;
        }
        self.inferred = true;
        let params = self.params(function.def);
        let unlisted = if self.rules.has_overloads { function.unlisted() } else { usize::from(function.is_bound) };
        let (own, params) = params.split_at(unlisted.min(params.len()));
        let mut solution = function.subst.params.to_vec();
        if let (&[Ty::Labelled(_, &declared)], Some(&this), false) = (own, function.subst.this, self.rules.is_static) {
            let is_class = function.def.kind == DefKind::Function(Receiver::Class);
            self.infer(declared, if is_class { Ty::Type(self.alloc(this)) } else { this }, &mut solution);
        }
        self.infer_from_arguments(params, args, &mut solution);
        // A default that was not passed is `None`.
        for &param in
            params.iter().skip(args.exprs.len()).filter(|_| self.is_library(function.def) && !self.rules.is_static)
        {
            if let Ty::Labelled(_, &Ty::Param(omitted)) = param {
                solution.push((omitted, Ty::Nothing));
            }
        }
        Subst { params: self.slice(&solution), ..function.subst }
    }

    fn infer_from_arguments(&mut self, params: &[Ty<'a>], args: Arguments<'a>, solution: &mut Solution<'a>) {
        for (position, &arg) in args.exprs.iter().enumerate() {
            let (param, arg) = match args.facts.expr(arg) {
                Expr::Labelled { label: Binding::TRAILING, value } => (params.last(), value),
                Expr::Spread(_) if self.rules.has_overloads => continue,
                Expr::Labelled { label, value } => {
                    (params.iter().find(|param| matches!(param, Ty::Labelled(name, _) if *name == label)), value)
                }
                _ => (parameter_at(params, position), arg),
            };
            if let Some(&Ty::Labelled(_, &declared)) = param.filter(|param| param.is_generic()) {
                let actual = self.ty(args.facts, arg);
                self.infer(declared, actual, solution);
            }
        }
    }

    /// The type that `callee` wants after the arguments `earlier`. For a type parameter, that is its bounds.
    pub fn expected(&mut self, facts: &'a Facts, callee: ExprId, earlier: List) -> Ty<'a> {
        let callee = match self.ty(facts, callee) {
            Ty::Module(module) => self.whole_module(module).unwrap_or_default(),
            Ty::Type(&class) if let Some(constructor) = self.constructor(class) => constructor,
            callee => callee,
        };
        let mut overloads = callee.alternatives().iter().take(if self.rules.has_overloads { usize::MAX } else { 1 });
        let wanted = overloads.find_map(|&overload| {
            let wanted = self.wanted_by(overload, facts, earlier)?;
            (!self.rules.has_overloads || self.shape(wanted).is_some()).then_some(wanted)
        });
        wanted.unwrap_or_default()
    }

    fn wanted_by(&mut self, callee: Ty<'a>, facts: &'a Facts, earlier: List) -> Option<Ty<'a>> {
        let function = match callee {
            Ty::Function(&function) => function,
            Ty::Type(&Ty::Named(def, _)) => Function::new(def, Subst::default(), false),
            _ => return self.shape(callee)?.0.get(earlier.len as usize).copied(),
        };
        let position = earlier.len as usize + usize::from(function.is_bound);
        let &Ty::Labelled(_, &wanted) = parameter_at(self.params(function.def), position)? else { return None };
        let wanted = match wanted.without_refs() {
            Ty::Param(param) if param.kind == DefKind::TypeParam => Ty::Bounded(self.lineage(param)),
            _ => wanted,
        };
        let subst = self.solve_call(function, Arguments { facts, exprs: facts.list(earlier) }, wanted);
        Some(self.instantiate(wanted, subst))
    }
}

fn parameter_at<'t, 'a>(params: &'t [Ty<'a>], position: usize) -> Option<&'t Ty<'a>> {
    params.get(position).or(params.last().filter(|last| matches!(last, Ty::Labelled(Binding::REST, _))))
}
