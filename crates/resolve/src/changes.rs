//! What an edit of one file changes for the others.
//!
//! Each thing that another file can read gets a fingerprint of its meaning, which leaves out lines and indexes.
//! So an edit inside a function changes nothing for others, unless it changes what the function returns or stores.

use lodemap_languages::Rules;
use lodemap_model::facts::{Binding, Def, DefKind, Facts, Modifiers, Visibility};
use lodemap_model::{Dependency, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prints::{Prints, hash};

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
