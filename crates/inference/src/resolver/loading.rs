//! What loading a module runs, and which modules a computed import may load.

use lodemap_languages::module_name;
use lodemap_model::facts::{DefId, Namespace, ScopeId};
use lodemap_model::{Flags, Layout, Name, Place, SymbolKey};
use rustc_hash::FxHashSet;

use super::Resolver;
use crate::ty::{DefRef, Ty};

impl<'a> Resolver<'a> {
    /// The definitions that a module, or the files of a package, list under a name in [`Namespace::Fixture`].
    pub fn listed_by(&mut self, module: Ty<'a>, name: Name) -> Vec<DefRef<'a>> {
        let mut listed = Vec::new();
        for place in places(&module) {
            let files = if self.rules.has_packages { self.layout_step(place.key(), name) } else { &[] };
            for file in files.iter().chain([&place]) {
                let Some(facts) = self.facts(file.file) else { continue };
                listed.extend(self.definitions(facts, ScopeId::FILE, name, Namespace::Fixture));
            }
        }
        listed
    }

    /// The files below a package, through those of its children whose names start so. The product loads no tests.
    pub fn files_below(&mut self, package: Ty<'a>, start: &str) -> Vec<DefRef<'a>> {
        let program = self.program;
        let has_start = |child: &Place| {
            start.is_empty() || program.outline(child.file).is_none_or(|(path, _)| module_name(path).starts_with(start))
        };
        let is_test_code = |file: SymbolKey| {
            program.outline(file).is_some_and(|(_, outline)| outline.symbols[0].flags.has(Flags::TEST_CODE))
        };
        let children = places(&package).flat_map(|place| self.layout_step(place.key(), Layout::CHILDREN));
        let mut waiting: Vec<_> = children.copied().filter(has_start).collect();
        let mut seen = FxHashSet::default();
        let mut files = Vec::new();
        while let Some(place) = waiting.pop() {
            if !seen.insert(place) || is_test_code(place.file) && !is_test_code(self.file.file) {
                continue;
            }
            waiting.extend(self.layout_step(place.key(), Layout::CHILDREN));
            files.extend(self.facts(place.file).map(|facts| DefRef { facts, def: facts.def(DefId::FILE) }));
        }
        files
    }
}

fn places(ty: &Ty<'_>) -> impl Iterator<Item = Place> {
    ty.alternatives().iter().filter_map(|ty| if let &Ty::Module(place) = ty { Some(place) } else { None })
}
