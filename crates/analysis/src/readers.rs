//! The code that reads a file without spelling its name: the tests of a snapshot, and what loads files by a pattern.

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_languages::{Readers, snapshot_readers};
use lodemap_model::{Flags, Language, SymbolKind};

use crate::{Result, Snapshot};

/// It goes by the path alone, so it holds for a file that is deleted or is no text. `is_named` says whether some code
/// does spell the name.
pub(crate) fn unnamed_readers<'s>(snapshot: &'s Snapshot, path: &str, is_named: bool) -> Result<Vec<SymbolRef<'s>>> {
    let graph = snapshot.graph();
    let loaders = snapshot.map().project().loaders_of(path).filter_map(|loader| graph.file_at(loader));
    let mut found: Vec<_> = loaders.map(|file| graph.file_symbol(file)).collect();
    for (family, readers) in snapshot_readers(path) {
        let files = files_of(graph, family, &readers);
        let symbols = || files.iter().flat_map(|&file| graph.symbols_in(file));
        let tests = || symbols().filter(|symbol| symbol.flags.has(Flags::TEST));
        let mut likely: Vec<_> = tests().filter(|test| readers.names.iter().any(|name| name == test.name())).collect();
        likely.extend(spelling_folder(snapshot, family, &readers)?);
        // Data that some code names is for that code, and not for all tests of its folder.
        if likely.is_empty() && !(is_named && readers.folder.is_some()) {
            likely.extend(tests());
        }
        // A helper may do the asserting.
        if likely.is_empty() && readers.folder.is_none() {
            likely.extend(symbols().filter(|symbol| symbol.kind.is_function()));
        }
        found.extend(likely);
    }
    Ok(found)
}

fn files_of(graph: &CodeGraph, family: Language, readers: &Readers) -> Vec<FileId> {
    let is_of_family = |&file: &FileId| graph.file_symbol(file).family() == Some(family);
    let Some(folder) = &readers.folder else {
        return Vec::from_iter(readers.files.iter().filter_map(|path| graph.file_at(path)).find(is_of_family));
    };
    let inside = graph.files().filter(|(_, file)| file.path.rsplit_once('/').map_or("", |(home, _)| home) == folder);
    inside.map(|(file, _)| file).filter(is_of_family).collect()
}

fn spelling_folder<'s>(snapshot: &'s Snapshot, family: Language, readers: &Readers) -> Result<Vec<SymbolRef<'s>>> {
    let Some((folder, _)) = readers.data_folder else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for id in snapshot.map().text()?.having_words(folder) {
        let symbol = snapshot.graph().symbol(id);
        if symbol.family() == Some(family)
            && symbol.kind != SymbolKind::File
            && readers.may_be_read_by(symbol.path(), symbol.extent.of(&snapshot.source(symbol.file)?))
        {
            found.push(symbol);
        }
    }
    Ok(found)
}
