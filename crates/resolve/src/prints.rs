//! Fingerprints of what a file's scopes and expressions mean to type inference. They leave out lines and indexes.

use std::hash::{DefaultHasher, Hash, Hasher};

use lodemap_model::facts::{Access, DefId, Expr, ExprId, Facts, List, ScopeId};
use rustc_hash::FxHashMap;

pub(crate) struct Prints<'f> {
    facts: &'f Facts,
    scopes: Vec<u64>,
    exprs: Vec<u64>,
}

impl<'f> Prints<'f> {
    pub(crate) fn of(facts: &'f Facts) -> Prints<'f> {
        let mut prints = Prints { facts, scopes: Vec::new(), exprs: Vec::new() };
        let mut seen: FxHashMap<DefId, u32> = FxHashMap::default();
        for scope in &facts.scopes {
            let order = *seen.entry(scope.owner).and_modify(|order| *order += 1).or_default();
            prints.scopes.push(hash((prints.def(scope.owner), order, scope.outer.map(|outer| prints.scope(outer)))));
        }
        for &expr in &facts.exprs {
            prints.exprs.push(prints.shape(expr, &mut |id| prints.expr(id)));
        }
        prints
    }

    /// That of an expression, given those of its operands.
    pub(crate) fn shape(&self, expr: Expr, of: &mut dyn FnMut(ExprId) -> u64) -> u64 {
        let operands = match expr {
            Expr::Unknown | Expr::Nothing => 0,
            Expr::Def(def) | Expr::This(def) | Expr::Super(def) => self.def(def),
            // The layout's steps start from the scope's number.
            Expr::Module(scope) => hash((self.scope(scope), scope)),
            Expr::Package(name) => name.0,
            Expr::Name { scope, name, namespace } => hash((self.scope(scope), name, namespace)),
            Expr::Member { base, name, access: Access::Method { scope, arguments } } => {
                hash((of(base), name, self.scope(scope), arguments))
            }
            Expr::Member { base, name, access: Access::Path(scope) | Access::Field(scope) } => {
                hash((of(base), name, self.scope(scope)))
            }
            Expr::Member { base, name, access } => hash((of(base), name, access)),
            Expr::Fixture { function, name } | Expr::Inherited { function, name } => hash((self.def(function), name)),
            Expr::Standard { name, args } => hash((name, self.each(args, of))),
            Expr::Labelled { label: name, value }
            | Expr::Primitive { kind: name, value }
            | Expr::Associated { base: value, name }
            | Expr::Unwrapped { value, wrapper: name } => hash((name, of(value))),
            Expr::TypeOf(value) | Expr::Ref(value) | Expr::Deref(value) | Expr::Item(value) | Expr::Inferred(value) => {
                of(value)
            }
            Expr::Pointee(value) => of(value),
            Expr::Spread(value) | Expr::Loose(value) | Expr::Unchecked(value) | Expr::Receiver(value) => of(value),
            Expr::Tuple(list)
            | Expr::Union(list)
            | Expr::Common(list)
            | Expr::Undecided(list)
            | Expr::First(list)
            | Expr::Bounded(list) => self.each(list, of),
            Expr::Call { callee: one, args: list }
            | Expr::Instance { path: one, args: list }
            | Expr::Applied { path: one, args: list }
            | Expr::Callable { result: one, params: list }
            | Expr::Filled { container: one, items: list }
            | Expr::Expected { callee: one, earlier: list } => hash((of(one), self.each(list, of))),
            Expr::Qualified { value, interface: other }
            | Expr::Decorated { wrapper: value, result: other }
            | Expr::Matched { value, path: other }
            | Expr::Assigned { value, declared: other } => hash((of(value), of(other))),
            Expr::Part { value, index }
            | Expr::Parameter { callable: value, index }
            | Expr::Argument { call: value, index } => hash((of(value), index)),
            Expr::Narrowed { value, class, holds } => hash((of(value), of(class), holds)),
        };
        hash((std::mem::discriminant(&expr), operands))
    }

    pub(crate) fn def(&self, id: DefId) -> u64 {
        self.facts.def(id).key.0
    }

    pub(crate) fn scope(&self, id: ScopeId) -> u64 {
        self.scopes[id.0 as usize]
    }

    /// An absent type differs from a written one that is unknown.
    pub(crate) fn expr(&self, id: ExprId) -> u64 {
        if id == ExprId::ABSENT { 0 } else { self.exprs[id.0 as usize] }
    }

    pub(crate) fn list(&self, list: List) -> u64 {
        self.each(list, &mut |id| self.expr(id))
    }

    fn each(&self, list: List, of: &mut dyn FnMut(ExprId) -> u64) -> u64 {
        self.facts.list(list).iter().fold(0, |so_far, &id| hash((so_far, of(id))))
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
