//! Modules with several glob imports, and an index of all that those bring.
//!
//! Walking the globs for each name would cost every user of a barrel the barrel's whole size. So it is surveyed once,
//! by a resolver of its own, which makes the survey the same whichever file first asks for it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bumpalo::Bump;
use lodemap_model::facts::{Access, Binding, Expr, Facts, Namespace, ScopeId};
use lodemap_model::{Dependency, Name, Place, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::scopes::Search;
use crate::ty::{Ty, Value};

/// A barrel of more modules is wide: its users depend on it as a whole, and not on each of its modules.
const MAX_NARROW: usize = 32;

/// The surveys that the files of one state of a workspace share.
#[derive(Default)]
pub struct Barrels(Mutex<FxHashMap<View, Arc<OnceLock<Barrel>>>>);

/// A module, and whether its private names are seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct View {
    place: Place,
    sees_private: bool,
}

#[derive(Default)]
pub struct Barrel {
    /// All that its globs lead to, depth first and from the latest glob.
    modules: Vec<Reached>,
    /// Each name with the position of a module that binds it, sorted.
    binders: Vec<(Name, usize)>,
    has_foreign_glob: bool,
    limited: bool,
    reads: Vec<Dependency>,
}

struct Reached {
    view: View,
    /// The position after the last module that was reached through this one.
    after: usize,
}

/// What is left to do in a survey.
enum Task {
    Enter(Place),
    Leave { position: usize },
}

impl Barrels {
    /// What each survey of a wide barrel read, by the barrel's file and in no particular order.
    ///
    /// When any of it changes, so does the [`Dependency::barrel`] of that file.
    pub fn into_reads(self) -> Vec<(SymbolKey, Vec<Dependency>)> {
        let surveys = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let of_wide = |(view, survey): (View, Arc<OnceLock<Barrel>>)| {
            Some((view.place.file, survey.get().filter(|barrel| barrel.is_wide())?.reads.clone()))
        };
        surveys.into_iter().filter_map(of_wide).collect()
    }

    fn slot(&self, view: View) -> Arc<OnceLock<Barrel>> {
        Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(view).or_default())
    }
}

impl Barrel {
    fn is_wide(&self) -> bool {
        self.modules.len() > MAX_NARROW
    }

    fn binders_of(&self, name: Name) -> impl Iterator<Item = usize> {
        let rest = &self.binders[self.binders.partition_point(|&(bound, _)| bound < name)..];
        rest.iter().take_while(move |&&(bound, _)| bound == name).map(|&(_, position)| position)
    }
}

impl<'a> Resolver<'a> {
    /// The scope as a barrel, if its globs are better looked up than walked.
    pub fn as_barrel(&mut self, facts: &'a Facts, scope: ScopeId, sees_private: bool) -> Option<View> {
        if self.is_surveying || self.rules.has_packages || facts.file == self.library.facts.file {
            return None;
        }
        // Only in a language of traits does another module ever see a private glob.
        let sees_private = sees_private && self.rules.has_traits;
        let mut globs = self.bound(facts, scope, Binding::GLOB).iter().filter(|glob| glob.exported || sees_private);
        // A file's own few globs often lead to one barrel, which each such file would survey again as part of itself.
        let most_walked = if facts.file == self.file.file { MAX_NARROW } else { 1 };
        globs.nth(most_walked)?;
        Some(View { place: Place { file: facts.file, scope: scope.0 }, sees_private })
    }

    pub fn through_barrel(&mut self, facts: &'a Facts, view: View, search: &mut Search) -> Option<Value<'a>> {
        let (slot, is_new) = match self.barrels.get(&view) {
            Some(slot) => (Arc::clone(slot), false),
            None => (Arc::clone(self.barrels.entry(view).or_insert(self.program.barrels().slot(view))), true),
        };
        let barrel = slot.get_or_init(|| Resolver::surveying(self.program, facts, &Bump::new()).survey(facts, view));
        if barrel.is_wide() {
            self.reads.extend([Dependency::barrel(facts.file), Dependency::binding_anywhere(search.name)]);
        } else {
            self.reads.extend(barrel.reads.iter().filter(|_| is_new));
            self.reads
                .extend(barrel.modules.iter().map(|module| Dependency::binding(module.view.place.file, search.name)));
        }
        self.limited |= barrel.limited;
        search.met_foreign_glob |= barrel.has_foreign_glob;

        let mut found = Vec::new();
        let mut hidden_before = 0;
        for position in barrel.binders_of(search.name) {
            let Reached { view: View { place, sees_private }, after } = barrel.modules[position];
            if position < hidden_before || !search.visited.insert(place) {
                continue;
            }
            let is_visible = |binding: &Binding| binding.exported || sees_private;
            let facts = self.facts(place.file)?;
            let scope = ScopeId(place.scope);
            let Some(value) = self.declared(facts, scope, search.name, search.namespace, is_visible) else { continue };
            found.push(value);
            hidden_before = after;
            if !self.rules.has_traits {
                break;
            }
        }
        (!found.is_empty()).then(|| self.join(&found))
    }

    fn survey(mut self, facts: &'a Facts, top: View) -> Barrel {
        let mut barrel = Barrel::default();
        let enclosing =
            if self.rules.has_traits { self.enclosing_modules(facts, ScopeId(top.place.scope)) } else { Vec::new() };
        let mut visited = FxHashSet::from_iter([top.place]);
        let mut tasks = Vec::new();
        self.follow_globs(top, &mut tasks, &mut barrel);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(place) if visited.insert(place) => {
                    let view = View { place, sees_private: enclosing.contains(&place) };
                    tasks.push(Task::Leave { position: barrel.modules.len() });
                    barrel.modules.push(Reached { view, after: 0 });
                    self.follow_globs(view, &mut tasks, &mut barrel);
                }
                Task::Enter(_) => {}
                Task::Leave { position } => barrel.modules[position].after = barrel.modules.len(),
            }
        }
        barrel.binders = self.binders(top.place, &barrel);
        Barrel { limited: self.limited, reads: self.into_reads(), ..barrel }
    }

    fn follow_globs(&mut self, View { place, sees_private }: View, tasks: &mut Vec<Task>, barrel: &mut Barrel) {
        let Some(facts) = self.facts(place.file) else { return };
        let globs = self.bound(facts, ScopeId(place.scope), Binding::GLOB);
        for glob in globs.iter().filter(|glob| glob.exported || sees_private) {
            self.start_site();
            for &source in self.ty(facts, glob.value).alternatives().iter().rev() {
                barrel.has_foreign_glob |= matches!(source, Ty::ForeignItem(_));
                tasks.extend(self.glob_source(source).map(Task::Enter));
            }
        }
    }

    fn binders(&mut self, top: Place, barrel: &Barrel) -> Vec<(Name, usize)> {
        let places = barrel.modules.iter().map(|module| module.view.place);
        let positions: FxHashMap<Place, usize> = places.clone().zip(0..).collect();
        let mut seen = FxHashSet::default();
        let mut binders = Vec::new();
        for place in places.filter(|place| seen.insert(place.file)) {
            let Some(facts) = self.facts(place.file) else { continue };
            for binding in &facts.bindings {
                let Some(&position) = positions.get(&Place { scope: binding.scope.0, ..place }) else { continue };
                let is_visible = binding.exported || barrel.modules[position].view.sees_private;
                if is_visible && !(barrel.is_wide() && self.is_imported_from(top, facts, binding)) {
                    binders.push((binding.name, position));
                }
            }
        }
        binders.sort_unstable();
        binders.dedup();
        binders
    }

    /// Such a binding adds nothing to `module`, and a look-up would descend through one for each of its importers.
    fn is_imported_from(&mut self, module: Place, facts: &'a Facts, binding: &Binding) -> bool {
        let Expr::Member { base, name, access: Access::In(Namespace::Value) } = facts.expr(binding.value) else {
            return false;
        };
        self.start_site();
        name == binding.name && self.ty(facts, base) == Ty::Module(module)
    }
}
