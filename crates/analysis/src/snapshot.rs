//! One revision of the map, as one question sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_index::Map;

use crate::{Result, Source};

/// A map, and the files that have been read from it, so that each is read once.
pub struct Snapshot {
    map: Arc<Map>,
    sources: RefCell<BTreeMap<FileId, Rc<Source>>>,
}

impl Snapshot {
    pub fn new(map: Arc<Map>) -> Snapshot {
        Snapshot { map, sources: RefCell::default() }
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    pub fn shared_map(&self) -> Arc<Map> {
        Arc::clone(&self.map)
    }

    pub fn graph(&self) -> &CodeGraph {
        self.map.graph()
    }

    /// A file's text as it was mapped.
    pub fn source(&self, file: FileId) -> Result<Rc<Source>> {
        if let Some(source) = self.sources.borrow().get(&file) {
            return Ok(Rc::clone(source));
        }
        let source = Rc::new(Source::new(Arc::clone(&self.graph().file(file).path), self.map.source(file)?));
        self.sources.borrow_mut().insert(file, Rc::clone(&source));
        Ok(source)
    }

    /// The lines of a definition, with its doc comment.
    pub fn lines_of(&self, symbol: SymbolRef<'_>) -> Result<RangeInclusive<u32>> {
        let first = self.source(symbol.file)?.line_at(symbol.extent.start);
        Ok(first.min(symbol.start_line)..=symbol.end_line)
    }
}
