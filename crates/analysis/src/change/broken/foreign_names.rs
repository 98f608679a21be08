//! Names that the workspace lacks, where a library may have any name: which of them a diff has left without a meaning.

use lodemap_graph::{FileId, SymbolRef};
use lodemap_languages::{Checks, configures_build};
use lodemap_model::{BreakKind, Fault, Flags, Name, SymbolKind};

use super::Judge;

impl Judge<'_> {
    /// Whether the diff changes something of that name, or the name is a type's that an import may have brought.
    pub(super) fn may_be_own_name(&self, file: FileId, fault: &Fault) -> bool {
        self.reshaped.contains(&fault.name) || self.may_lack_import(file, fault)
    }

    pub(super) fn may_lack_import(&self, file: FileId, fault: &Fault) -> bool {
        let graph = self.snapshot.graph();
        let family = graph.file_symbol(file).family();
        let is_importable = |symbol: SymbolRef| {
            symbol.kind.is_type() && symbol.family() == family && symbol.ancestors().all(|outer| !outer.kind.is_type())
        };
        fault.kind == BreakKind::UnknownName && graph.named(fault.name).any(is_importable)
    }

    /// Whether the diff may have put something from outside in the place of what the name meant: by a dependency, an
    /// import or a base, or by removing what only overrode or hid it.
    pub(super) fn may_have_become_foreign(&self, file: FileId, fault: &Fault) -> bool {
        let graph = self.snapshot.graph();
        let file = graph.file(file);
        let Some(checks) = file.outline.language.and_then(Checks::of) else { return true };
        let sides = self.sides;
        let gains_import = |path: &str| {
            let mut imports =
                sides.new_text(path).lines().filter(|line| (checks.imports_for)(line, path == &*file.path));
            imports.any(|line| !sides.had_line(path, line))
        };
        let stood_for_foreign = |symbol: SymbolRef| {
            let mut words = symbol.signature.of(sides.old_text(symbol.path())).split_whitespace();
            words.any(|word| checks.shadowing_words.has(Name::of(word)))
        };
        let is_prototype =
            |symbol: SymbolRef| symbol.kind == SymbolKind::Function && symbol.flags.has(Flags::DECLARATION);
        let had_no_body =
            || sides.old.named(fault.name).next().is_some() && sides.old.named(fault.name).all(is_prototype);
        let mut resigned = self.resigned.iter().filter_map(|&key| graph.with_key(key));
        sides.old_contents.iter().any(|(path, _)| configures_build(path) || gains_import(path))
            || resigned.any(|id| graph.symbol(id).kind.is_type())
            || sides.old.named(fault.name).any(stood_for_foreign)
            || had_no_body()
    }
}
