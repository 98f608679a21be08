//! A runner's settings may say which functions are tests, so a file is read under them, and again when they change.

use std::collections::BTreeMap;
use std::sync::Arc;

use lodemap_languages::TestNamings;
use rustc_hash::FxHashSet;

use super::{Edit, Input, Update};
use crate::read::{read_bytes, text_of};

impl Update<'_> {
    /// Those that hold once the edits are made.
    pub(super) fn test_namings(&self, edits: &[Edit]) -> TestNamings {
        let records = self.old.records.iter();
        let manifests =
            records.filter_map(|record| Some((&*record.path, record.summary.as_ref()?.manifest.as_deref()?)));
        let mut texts: BTreeMap<_, _> = manifests.filter(|(path, _)| TestNamings::depend_on(path)).collect();
        let edited = edits.iter().filter(|edit| TestNamings::depend_on(&edit.path));
        let edited: Vec<_> = edited.map(|edit| (&*edit.path, self.text_after(edit))).collect();
        for (path, text) in &edited {
            match text {
                Some(text) => texts.insert(path, text),
                None => texts.remove(path),
            };
        }
        TestNamings::new(&texts.into_iter().collect::<Vec<_>>())
    }

    /// Adds the files that were read under other namings.
    pub(super) fn add_renamed(&self, edits: &mut Vec<Edit>, namings: &TestNamings) {
        if !edits.iter().any(|edit| TestNamings::depend_on(&edit.path)) {
            return;
        }
        let edited: FxHashSet<_> = edits.iter().map(|edit| Arc::clone(&edit.path)).collect();
        for record in self.old.records.iter().filter(|record| !edited.contains(&record.path)) {
            if !record.was_read_under(&namings.of(&record.path)) {
                let on_disk = Input::Disk { bytes: record.outline.symbols[0].extent.end.into() };
                let input = self.supposed.get(&record.path).cloned().map_or(on_disk, Input::Supposed);
                edits.push(Edit { path: Arc::clone(&record.path), input });
            }
        }
    }

    fn text_after(&self, edit: &Edit) -> Option<String> {
        let text = |bytes: &[u8]| Some(text_of(bytes).ok()?.into_owned());
        match &edit.input {
            Input::Disk { .. } => text(&read_bytes(&self.root.join(&*edit.path)).ok()?),
            Input::Supposed(bytes) | Input::Parsed(bytes, _) => text(bytes),
            Input::Skip(_) | Input::Gone => None,
        }
    }
}
