//! Type inference on demand: the state of resolving one file, with what has been evaluated, what has been read, and the
//! work that is left.
//!
//! Each module here adds one kind of question to [`Resolver`]. They call each other freely, as the type of a call needs
//! that of a member, which may need that of a call.

mod any_case;
pub(crate) mod barrels;
mod calls;
pub(crate) mod conditions;
mod eval;
mod extensions;
mod fitting;
mod generics;
pub(crate) mod hierarchy;
mod impls;
mod includes;
mod loading;
pub(crate) mod members;
pub(crate) mod method_sets;
pub(crate) mod methods;
mod namespaces;
mod overloads;
mod packages;
mod passing;
mod projections;
mod promotion;
mod receivers;
mod refine;
mod scopes;
mod set_up;

use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use lodemap_languages::{Library, Rules};
use lodemap_model::facts::{Binding, DefId, ExprId, Facts, List, ScopeId};
use lodemap_model::{Dependency, Name, Place, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use barrels::{Barrel, View};
use impls::KnownImpls;
use includes::Included;
use packages::Package;

use crate::Program;
use crate::ty::{DefRef, Ty, Value};

/// The steps that one call or other use may take.
const STEPS_PER_SITE: usize = 50_000;
/// The steps of a whole file: a fixed allowance, and more for each of its expressions.
const STEPS_PER_FILE: usize = 2_000_000;
const STEPS_PER_EXPR: usize = 200;
const MAX_DEPTH: usize = 600;
/// A value with more possible types than this is taken for unknown.
const MAX_UNION: usize = 12;

pub struct Resolver<'a> {
    pub program: &'a dyn Program,
    arena: &'a Bump,
    pub file: &'a Facts,
    pub rules: &'static Rules,
    pub library: &'static Library,
    pub packages: &'static [Package],
    /// Something since the last reset rested on inference, not on a declaration.
    pub inferred: bool,
    /// Or on a type that no compiler holds the code to.
    pub unchecked: bool,
    pub limited: bool,
    pub lineages: FxHashMap<SymbolKey, &'a [Ty<'a>]>,
    known_parts: FxHashMap<SymbolKey, &'a [DefRef<'a>]>,
    included: Included,
    pub impls: KnownImpls<'a>,
    pub barrels: FxHashMap<View, Arc<OnceLock<Barrel>>>,
    /// It surveys a barrel on behalf of other files. So it waits for no other survey, and its own file counts as read.
    pub is_surveying: bool,
    /// It does not see the names that the usual build leaves out.
    is_usual_build: bool,
    values: FxHashMap<(SymbolKey, ExprId), Memo<'a>>,
    /// Values that were worked out inside a cycle. They may be poorer than the truth, so they last for one site.
    provisional: Vec<(SymbolKey, ExprId)>,
    met_cycle: bool,
    pub reads: FxHashSet<Dependency>,
    site_steps: usize,
    file_steps: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Memo<'a> {
    /// `None` while it is being evaluated.
    value: Option<&'a Value<'a>>,
    inferred: bool,
    unchecked: bool,
    met_cycle: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a dyn Program, file: &'a Facts, arena: &'a Bump) -> Resolver<'a> {
        Resolver {
            program,
            arena,
            file,
            rules: Rules::of(file.language),
            library: Library::seen_from(file.language),
            packages: Package::all(file.language.family()),
            inferred: false,
            unchecked: false,
            limited: false,
            lineages: FxHashMap::default(),
            known_parts: FxHashMap::default(),
            included: Included::default(),
            impls: KnownImpls::default(),
            barrels: FxHashMap::default(),
            is_surveying: false,
            is_usual_build: false,
            values: FxHashMap::with_capacity_and_hasher(file.exprs.len(), Default::default()),
            provisional: Vec::new(),
            met_cycle: false,
            reads: FxHashSet::default(),
            site_steps: 0,
            file_steps: STEPS_PER_FILE + STEPS_PER_EXPR * file.exprs.len(),
            depth: 0,
        }
    }

    pub fn surveying(program: &'a dyn Program, barrel: &'a Facts, arena: &'a Bump) -> Resolver<'a> {
        Resolver { is_surveying: true, ..Resolver::new(program, barrel, arena) }
    }

    pub fn into_reads(self) -> Vec<Dependency> {
        let mut reads = Vec::from_iter(self.reads);
        reads.sort_unstable();
        reads
    }

    pub fn start_site(&mut self) {
        for key in self.provisional.drain(..) {
            self.values.remove(&key);
        }
        (self.inferred, self.unchecked, self.met_cycle) = (false, false, false);
        self.site_steps = STEPS_PER_SITE;
    }

    /// Runs a step that may recurse, unless a limit has been reached.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.site_steps == 0 || self.file_steps == 0 || self.depth == MAX_DEPTH {
            (self.limited, self.met_cycle) = (true, true);
            return None;
        }
        self.site_steps -= 1;
        self.file_steps -= 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// What an expression names, and its type, which may be [`Ty::Pending`].
    pub fn value(&mut self, facts: &'a Facts, id: ExprId) -> Value<'a> {
        if id == ExprId::ABSENT {
            return Value::default();
        }
        self.remembered((facts.file, id), |this| {
            let found = this.evaluate(facts, facts.expr(id));
            this.or_in_any_case(facts, facts.expr(id), found)
        })
    }

    /// Works out the value of an expression in a file, or of a definition, once. Inside itself it is unknown.
    pub fn remembered(&mut self, key: (SymbolKey, ExprId), work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if let Some(memo) = self.values.get(&key) {
            self.inferred |= memo.inferred;
            self.unchecked |= memo.unchecked;
            self.met_cycle |= memo.met_cycle;
            return memo.value.copied().unwrap_or_default();
        }
        self.values.insert(key, Memo { value: None, inferred: false, unchecked: false, met_cycle: true });
        let was_inferred = std::mem::take(&mut self.inferred);
        let was_unchecked = std::mem::take(&mut self.unchecked);
        let had_met_cycle = std::mem::take(&mut self.met_cycle);
        let mut value = self.step(work).unwrap_or_default();
        value.ty = value.ty.within_size_limit();
        // An expression that is asked for by a site is as good as it will get, and later sites build on it.
        let met_cycle = self.met_cycle && self.depth > 0;
        self.values.insert(
            key,
            Memo { value: Some(self.alloc(value)), inferred: self.inferred, unchecked: self.unchecked, met_cycle },
        );
        if met_cycle {
            self.provisional.push(key);
        }
        self.inferred |= was_inferred;
        self.unchecked |= was_unchecked;
        self.met_cycle |= had_met_cycle;
        value
    }

    pub fn ty(&mut self, facts: &'a Facts, id: ExprId) -> Ty<'a> {
        let value = self.value(facts, id);
        self.force(value.ty)
    }

    pub fn tys(&mut self, facts: &'a Facts, list: List) -> &'a [Ty<'a>] {
        self.arena.alloc_slice_fill_iter(facts.list(list).iter().map(|&id| self.ty(facts, id)))
    }

    pub fn map(&mut self, tys: &[Ty<'a>], mut each: impl FnMut(&mut Self, Ty<'a>) -> Ty<'a>) -> &'a [Ty<'a>] {
        self.arena.alloc_slice_fill_iter(tys.iter().map(|&ty| each(self, ty)))
    }

    /// Applies `each` to every member of a union.
    pub fn map_union(&mut self, ty: Ty<'a>, mut each: impl FnMut(&mut Self, Ty<'a>) -> Ty<'a>) -> Ty<'a> {
        let Ty::Union(members) = ty else { return each(self, ty) };
        let mapped = self.map(members, each);
        self.union(mapped)
    }

    pub fn union(&self, tys: &[Ty<'a>]) -> Ty<'a> {
        let mut members = Vec::new();
        for &ty in tys.iter().flat_map(Ty::alternatives) {
            if ty != Ty::Nothing && !members.contains(&ty) {
                members.push(ty);
            }
            if members.len() > MAX_UNION {
                return Ty::Unknown;
            }
        }
        match members[..] {
            [] => Ty::Nothing,
            [only] => only,
            _ => Ty::Union(self.slice(&members)),
        }
    }

    /// One value for a name that has several meanings.
    pub fn join(&self, values: &[Value<'a>]) -> Value<'a> {
        if let [only] = values {
            return *only;
        }
        let tys: Vec<_> = values.iter().map(|value| value.ty).collect();
        let targets: Vec<_> = values.iter().flat_map(|value| value.targets).copied().take(MAX_UNION).collect();
        Value { ty: self.union(&tys), targets: self.slice(&targets), gap: values.iter().find_map(|value| value.gap) }
    }

    pub fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    pub fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    pub fn is_library(&self, def: DefRef<'a>) -> bool {
        std::ptr::eq(def.facts, &self.library.facts) || self.declarer_of(def).is_some()
    }

    pub fn facts(&self, file: SymbolKey) -> Option<&'a Facts> {
        if file == self.library.facts.file { Some(&self.library.facts) } else { self.program.facts(file) }
    }

    // Other files are read through the next three functions and through barrels alone, so that `reads` is complete.

    pub fn def(&mut self, facts: &'a Facts, id: DefId) -> DefRef<'a> {
        let def = facts.def(id);
        self.read(facts.file, Dependency::definition(def.key));
        DefRef { facts, def }
    }

    pub fn bound(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> &'a [Binding] {
        self.read(facts.file, Dependency::binding(facts.file, name));
        if self.is_usual_build { self.usually_bound(facts, scope, name) } else { facts.bound(scope, name) }
    }

    pub fn layout_step(&mut self, from: SymbolKey, name: Name) -> &'a [Place] {
        self.reads.insert(Dependency::layout(from, name));
        self.program.layout().step(from, name)
    }

    pub fn parent(&mut self, def: DefRef<'a>) -> DefRef<'a> {
        self.def(def.facts, def.parent)
    }

    fn read(&mut self, file: SymbolKey, dependency: Dependency) {
        if (file != self.file.file || self.is_surveying) && file != self.library.facts.file {
            self.reads.insert(dependency);
        }
    }
}
