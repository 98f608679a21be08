//! What an edit of one file changes for the others.
//!
//! Each thing that another file can read gets a fingerprint of its meaning, which leaves out lines and indexes.
//! So an edit inside a function changes nothing for others, unless it changes what the function returns or stores.

use std::hash::{DefaultHasher, Hash, Hasher};

use lodemap_languages::Rules;
use lodemap_model::facts::{
    Access, Binding, Def, DefId, DefKind, Expr, ExprId, Facts, List, Modifiers, ScopeId, Visibility,
};
use lodemap_model::{Dependency, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// What changed for other files when a file's facts went from `old` to `new`, in no particular order.
pub fn changes(old: Option<&Facts>, new: Option<&Facts>) -> Vec<Dependency> {
    let versions = [old, new];
    let [old, new] = versions.map(|facts| facts.map(fingerprints).unwrap_or_default());
    let altered = old.iter().filter(|(dependency, print)| new.get(dependency) != Some(print));
    let added = new.iter().filter(|(dependency, _)| !old.contains_key(dependency));
    let mut changes: FxHashSet<_> = altered.chain(added).map(|(dependency, _)| *dependency).collect();
    for facts in versions.into_iter().flatten() {
        for &Binding { name, .. } in &facts.bindings {
            if changes.contains(&Dependency::binding(facts.file, name)) {
                changes.insert(Dependency::binding_anywhere(name));
            }
        }
    }
    Vec::from_iter(changes)
}

/// What an edit changes for the check of other files, beside [`changes`].
#[derive(Default)]
pub struct Reshaping {
    /// The definitions whose modifiers, visibility or way of taking arguments differ.
    pub definitions: Vec<Dependency>,
    /// The names of the types that require other members than they did, or that have lost one.
    pub types: Vec<Name>,
}

pub fn reshaping(old: &Facts, new: &Facts) -> Reshaping {
    let demanded = Modifiers::REQUIRED | Modifiers::CASE | Modifiers::PASSED;
    let shapes = |facts: &Facts| -> FxHashMap<_, _> {
        let prints = Prints::of(facts);
        let shape = |def: &Def| {
            hash((
                def.modifiers,
                def.visibility,
                facts.passing_of(def),
                prints.list(def.params),
                prints.expr(def.declared),
            ))
        };
        facts.defs.iter().map(|def| (def.key, shape(def))).collect()
    };
    let (before, now) = (shapes(old), shapes(new));
    let mut reshaping = Reshaping::default();
    for (facts, is_old) in [(old, true), (new, false)] {
        for def in facts.defs.iter().filter(|def| before.get(&def.key) != now.get(&def.key)) {
            reshaping.definitions.push(Dependency::definition(def.key));
            let owner = facts.def(def.parent);
            let is_member =
                matches!(owner.kind, DefKind::Class | DefKind::Interface | DefKind::Variant | DefKind::Impl)
                    || def.modifiers.has(Modifiers::CASE);
            // A literal may have an optional field, and a method may be what a base or an interface requires.
            let may_be_needed = owner.kind != DefKind::Class
                || !now.contains_key(&def.key) && owner.bases.len > 0
                || def.members.is_none() && !def.kind.has_receiver();
            if def.modifiers.has(Modifiers::OVERLOAD)
                || is_member && (def.modifiers.has(demanded) || is_old && may_be_needed)
            {
                reshaping.definitions.push(Dependency::definition(owner.key));
                reshaping.types.push(owner.name);
            }
            // A subclass may call a constructor without naming it.
            let rules = Rules::of(facts.language);
            if rules.has_overloads && rules.constructors.contains(&def.name) {
                reshaping.definitions.push(Dependency::definition(owner.key));
            }
        }
    }
    reshaping
}

fn fingerprints(facts: &Facts) -> FxHashMap<Dependency, u64> {
    let prints = Prints::of(facts);
    let mut all: FxHashMap<Dependency, u64> = FxHashMap::default();
    let mut add = |dependency, print: u64| {
        let so_far = all.entry(dependency).or_default();
        *so_far = hash((*so_far, print));
    };
    for def in &facts.defs {
        let lists = [def.generics, def.params, def.bases].map(|list| prints.list(list));
        let parent = prints.def(def.parent);
        let members = def.members.map(|scope| prints.scope(scope));
        let types = [def.declared, def.value].map(|id| prints.expr(id));
        let is_demand = Rules::of(facts.language).has_mixins && def.modifiers.has(Modifiers::REQUIRED);
        let passing = (facts.passing_of(def), def.visibility == Visibility::Private, is_demand);
        let print = hash((def.kind, def.name, def.is_symbol, parent, members, lists, passing, types));
        add(Dependency::definition(def.key), print);
    }
    for binding in &facts.bindings {
        let print =
            hash((prints.scope(binding.scope), binding.namespace, binding.exported, prints.expr(binding.value)));
        add(Dependency::binding(facts.file, binding.name), print);
    }
    all
}

struct Prints<'f> {
    facts: &'f Facts,
    scopes: Vec<u64>,
    exprs: Vec<u64>,
}

impl<'f> Prints<'f> {
    fn of(facts: &'f Facts) -> Prints<'f> {
        let mut prints = Prints { facts, scopes: Vec::new(), exprs: Vec::new() };
        let mut seen: FxHashMap<DefId, u32> = FxHashMap::default();
        for scope in &facts.scopes {
            let order = *seen.entry(scope.owner).and_modify(|order| *order += 1).or_default();
            prints.scopes.push(hash((prints.def(scope.owner), order, scope.outer.map(|outer| prints.scope(outer)))));
        }
        for &expr in &facts.exprs {
            prints.exprs.push(hash((std::mem::discriminant(&expr), prints.operands(expr))));
        }
        prints
    }

    fn operands(&self, expr: Expr) -> u64 {
        let of = |id| self.expr(id);
        let all = |list| self.list(list);
        match expr {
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
            Expr::Standard { name, args } => hash((name, all(args))),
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
            | Expr::Bounded(list) => all(list),
            Expr::Call { callee: one, args: list }
            | Expr::Instance { path: one, args: list }
            | Expr::Applied { path: one, args: list }
            | Expr::Callable { result: one, params: list }
            | Expr::Filled { container: one, items: list }
            | Expr::Expected { callee: one, earlier: list } => hash((of(one), all(list))),
            Expr::Qualified { value, interface: other }
            | Expr::Decorated { wrapper: value, result: other }
            | Expr::Matched { value, path: other }
            | Expr::Assigned { value, declared: other } => hash((of(value), of(other))),
            Expr::Part { value, index }
            | Expr::Parameter { callable: value, index }
            | Expr::Argument { call: value, index } => hash((of(value), index)),
            Expr::Narrowed { value, class, holds } => hash((of(value), of(class), holds)),
        }
    }

    fn def(&self, id: DefId) -> u64 {
        self.facts.def(id).key.0
    }

    fn scope(&self, id: ScopeId) -> u64 {
        self.scopes[id.0 as usize]
    }

    /// An absent type differs from a written one that is unknown.
    fn expr(&self, id: ExprId) -> u64 {
        if id == ExprId::ABSENT { 0 } else { self.exprs[id.0 as usize] }
    }

    fn list(&self, list: List) -> u64 {
        self.facts.list(list).iter().fold(0, |so_far, &id| hash((so_far, self.expr(id))))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
