//! Mismatches where types are structural. An object fits any type whose members it has, so only the sorts of two types
//! are compared: a string, a number, a boolean or an object.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{DefKind, Expr, ExprId, Modifiers, Receiver};
use lodemap_model::{BreakKind, Fault, Form, Name, Proof, Term};

use super::written::Written;
use super::{Checker, is_global, term_of};

const FUNCTION: Name = Name::of("function");
const OBJECT: Name = Name::of("object");
const ARRAY: Name = Name::of("Array");
const PROMISE: Name = Name::of("Promise");
const NUMBER: Name = Name::of("number");
const LENGTH: Name = Name::of("length");
const THEN: Name = Name::of("then");

/// Aliases and unions that are nested more deeply are not looked into.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
enum Sort<'a> {
    Primitive(Name),
    /// A standard type that no primitive fits, a function or a literal.
    Object(Name),
    Own(DefRef<'a>),
}

impl<'a> Checker<'_, 'a> {
    /// The fault of a value that cannot be of any sort that is wanted, however a test has narrowed it.
    pub(super) fn of_other_sort(
        &mut self,
        wanted: Written<'a>,
        value: ExprId,
        target: Option<DefRef<'a>>,
    ) -> Option<Fault> {
        let wanted = self.sorts(wanted, MAX_DEPTH)?;
        let written = self.written(self.file, value).and_then(|given| self.sorts(given, MAX_DEPTH));
        let (given, proof) = match written {
            Some(given) => (given, Proof::Shown),
            // That rules out that inference is wrong about a value which is `any`.
            None => (self.inferred_sorts(value)?, Proof::FittedBefore),
        };
        if !given.iter().all(|&given| wanted.iter().all(|&wanted| self.excludes(wanted, given))) {
            return None;
        }
        let [wanted, given] = [self.term_of_sort(*wanted.first()?), self.term_of_sort(*given.first()?)];
        let fault = self.fault(BreakKind::TypeMismatch, self.spelt(value).unwrap_or(given.name), target);
        Some(Fault { proof, wanted: [wanted].into_iter().collect(), given: [given].into_iter().collect(), ..fault })
    }

    /// Whether no value has both of two written types.
    pub(super) fn are_disjoint(&mut self, types: [Option<Written<'a>>; 2]) -> bool {
        let [Some(a), Some(b)] = types.map(|written| self.sorts(written?, MAX_DEPTH)) else { return false };
        let is_apart = |(&a, &b)| self.excludes(a, b) && self.excludes(b, a);
        !a.is_empty() && !b.is_empty() && a.iter().flat_map(|a| b.iter().map(move |b| (a, b))).all(is_apart)
    }

    /// Without `null` and `undefined`, which fit anything unless the compiler is strict.
    fn sorts(&mut self, written: Written<'a>, depth: usize) -> Option<Vec<Sort<'a>>> {
        let Written { facts, expr, .. } = written;
        let depth = depth.checked_sub(1)?;
        match written.form() {
            Expr::Primitive { kind, .. } => return Some(vec![Sort::Primitive(kind)]),
            Expr::Union(members) => {
                let mut sorts = Vec::new();
                for &member in facts.list(members).iter().filter(|&&member| facts.expr(member) != Expr::Nothing) {
                    let member = self.written(facts, member)?;
                    sorts.extend(self.sorts(member, depth)?);
                }
                return Some(sorts);
            }
            Expr::Standard { name, .. } if Some(name) == self.resolver.rules.root_class => {
                return Some(vec![Sort::Object(OBJECT)]);
            }
            Expr::Instance { path, .. } => match *self.resolver.value(facts, path).targets {
                [alias] if alias.kind == DefKind::Alias => {
                    let aliased = self.written(alias.facts, alias.declared)?;
                    return self.sorts(aliased, depth);
                }
                // Inference takes `Exclude<T, U>` and its like for `T`.
                [] => {
                    let name = if let Expr::Name { name, .. } = facts.expr(path) { name } else { return None };
                    return (self.checks.object_types.has(name) && is_global(facts, name))
                        .then(|| vec![Sort::Object(name)]);
                }
                _ => {}
            },
            _ => {}
        }
        let ty = self.resolver.ty(facts, expr);
        Some(vec![self.sort_of(ty)?])
    }

    fn inferred_sorts(&mut self, value: ExprId) -> Option<Vec<Sort<'a>>> {
        if let Expr::Member { base, name: LENGTH, .. } = self.file.expr(value) {
            let holder = self.written(self.file, base)?;
            let has_length = |sort: &Sort<'a>| matches!(sort, Sort::Primitive(_) | Sort::Object(ARRAY));
            return self.sorts(holder, MAX_DEPTH)?.iter().all(has_length).then(|| vec![Sort::Primitive(NUMBER)]);
        }
        let ty = self.resolver.ty(self.file, value);
        let known = ty.alternatives().iter().filter(|&&member| member != Ty::Nothing);
        let sorts: Option<_> = known.map(|&member| self.sort_of(member)).collect();
        sorts.filter(|_| !self.resolver.unchecked)
    }

    /// `None` for a primitive, since inference has one type for them all.
    fn sort_of(&mut self, ty: Ty<'a>) -> Option<Sort<'a>> {
        match ty {
            Ty::Callable(..) | Ty::Function(_) => return Some(Sort::Object(FUNCTION)),
            Ty::Tuple(_) => return Some(Sort::Object(ARRAY)),
            _ => {}
        }
        let Some(class) = self.own_type(ty) else {
            return self.outside_name(ty).filter(|&name| self.checks.object_types.has(name)).map(Sort::Object);
        };
        let bases = self.resolver.lineage(class);
        // An enum is a primitive, what has `then` may be awaited, and a literal that spreads an `any` is one.
        let is_object = |&base: &Ty<'a>| match self.own_type(base) {
            Some(own) => !self.declares(own, THEN),
            None => self.outside_name(base).is_some_and(|name| name != PROMISE && self.checks.object_types.has(name)),
        };
        let is_object = bases.iter().all(is_object);
        let fits_anything = class.kind == DefKind::Interface && class.bases.len == 0 && self.children(class).is_empty();
        (is_object && !fits_anything).then_some(Sort::Own(class))
    }

    fn excludes(&mut self, wanted: Sort<'a>, given: Sort<'a>) -> bool {
        let checks = self.checks;
        match (wanted, given) {
            (Sort::Primitive(wanted), Sort::Primitive(given)) => wanted != given,
            (Sort::Primitive(_), _) | (Sort::Object(_), Sort::Primitive(_)) => true,
            (Sort::Own(class), Sort::Primitive(_)) => {
                self.needs_more_than(class, |name| checks.primitive_members.has(name))
            }
            (Sort::Own(class), Sort::Object(PROMISE)) => {
                self.needs_more_than(class, |name| checks.future_members.has(name))
            }
            (Sort::Object(ARRAY | FUNCTION), Sort::Object(PROMISE)) => true,
            _ => false,
        }
    }

    /// Whether a value of the type must have a member beside some and the universal ones.
    fn needs_more_than(&mut self, class: DefRef<'a>, has: impl Fn(Name) -> bool) -> bool {
        let mut needed = self.required_members(class);
        let is_method = |member: &DefRef<'a>| member.kind == DefKind::Function(Receiver::Instance);
        if class.kind == DefKind::Class && !class.modifiers.has(Modifiers::OPEN) {
            needed.extend(self.children(class).into_iter().filter(|member| member.is_symbol).filter(is_method));
        }
        needed.iter().any(|member| !has(member.name) && !self.checks.universal_members.has(member.name))
    }

    fn term_of_sort(&self, sort: Sort<'a>) -> Term {
        let standard = |name| Term { name, file: self.file.file, form: Form::Plain };
        match sort {
            Sort::Own(class) if class.is_symbol => term_of(class),
            Sort::Own(_) => standard(OBJECT),
            Sort::Primitive(name) | Sort::Object(name) => standard(name),
        }
    }
}
