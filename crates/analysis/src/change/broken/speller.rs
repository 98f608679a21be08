//! The text of the names in a fault, of which facts keep only the hashes.

use lodemap_graph::FileId;
use lodemap_languages::{is_in_word, spelling};
use lodemap_model::{BreakKind, Fault, Layout, Name, SymbolKey};

use crate::{Result, Snapshot};

/// Stands for a parameter that is a pattern, and for a type that has no name.
pub(super) const NAMELESS: &str = "_";

pub(super) struct Speller<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// The file that has the fault.
    pub(super) file: FileId,
}

impl<'a> Speller<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, file: FileId) -> Speller<'a> {
        Speller { snapshot, file }
    }

    /// The name that the fault's line spells, or the path that it imports.
    pub(super) fn name(&self, fault: &Fault) -> Result<String> {
        let summary = self.snapshot.map().summary(&self.snapshot.graph().file(self.file).path);
        let mut imports = summary.into_iter().flat_map(|summary| &summary.imports);
        match imports.find(|path| Layout::import(path) == fault.name) {
            Some(path) => Ok(path.clone()),
            None if fault.kind == BreakKind::UnknownPackage
                && let Some(package) = self.dotted_package(fault)? =>
            {
                Ok(package)
            }
            None => self.spell(fault.name, fault.line, fault.target.map(|target| target.file)),
        }
    }

    /// The start of a full name on the fault's line that is the package.
    fn dotted_package(&self, fault: &Fault) -> Result<Option<String>> {
        let source = self.snapshot.source(self.file)?;
        let names = source.unmasked_line(fault.line).split(|letter| !is_in_word(letter) && letter != '.');
        let mut starts = names.flat_map(|name| name.match_indices('.').map(|(end, _)| &name[..end]));
        Ok(starts.find(|start| Layout::import(start) == fault.name).map(str::to_owned))
    }

    /// Looks on a line of the faulty file first, then in the file `home`.
    pub(super) fn spell(&self, name: Name, line: u32, home: Option<SymbolKey>) -> Result<String> {
        let graph = self.snapshot.graph();
        let Some(language) = graph.file(self.file).outline.language else { return Ok(NAMELESS.to_owned()) };
        let own = self.snapshot.source(self.file)?;
        let home = home
            .and_then(|key| graph.with_key(key))
            .map(|id| self.snapshot.source(graph.symbol(id).file))
            .transpose()?;
        let texts = [own.unmasked_line(line), home.as_ref().map_or("", |source| source), &own];
        Ok(spelling(name, language, &texts).unwrap_or(NAMELESS).to_owned())
    }
}
