//! The packages from outside that a file imports, and whether a manifest declares them.

use std::collections::BTreeSet;

use lodemap_graph::FileId;
use lodemap_index::decode;
use lodemap_languages::{Checks, Provision, Wanted, is_manifest};

use super::files_spelling;
use crate::change::sides::Sides;
use crate::{Result, Snapshot};

/// By the manifests as they are or, with `before`, as they were.
pub(super) fn provision(snapshot: &Snapshot, file: FileId, package: &str, before: Option<&Sides>) -> Provision {
    ask(snapshot, file, package, before, |checks, wanted| (checks.provision)(wanted)).unwrap_or(Provision::Present)
}

pub(super) fn has_auto_imports(snapshot: &Snapshot, file: FileId) -> bool {
    ask(snapshot, file, "", None, |checks, wanted| (checks.has_auto_imports)(wanted)) == Some(true)
}

fn ask<T>(
    snapshot: &Snapshot,
    file: FileId,
    package: &str,
    before: Option<&Sides>,
    question: impl FnOnce(&Checks, &Wanted) -> T,
) -> Option<T> {
    let file = snapshot.graph().file(file);
    let checks = Checks::of(file.outline.language?)?;
    let old_contents = before.into_iter().flat_map(|sides| &sides.old_contents).filter(|(path, _)| is_manifest(path));
    let old: Vec<_> = old_contents.map(|(path, bytes)| (path, bytes.as_deref().map(decode))).collect();
    let manifest = |path: &str| match old.iter().find(|(old_path, _)| *old_path == path) {
        Some((_, text)) => text.as_deref(),
        None => snapshot.map().summary(path)?.manifest.as_deref(),
    };
    Some(question(checks, &Wanted { package, importer: &file.path, manifest: &manifest }))
}

/// The source files that spell a word which a manifest no longer has.
pub(super) fn users_of_dropped(snapshot: &Snapshot, sides: &Sides) -> Result<BTreeSet<FileId>> {
    let words = |text: &str| -> BTreeSet<String> {
        let parts = text.split(|letter: char| letter.is_whitespace() || "\"'=[],{}".contains(letter));
        parts
            .filter(|word| word.starts_with(|first: char| first.is_alphabetic() || first == '@'))
            .map(str::to_owned)
            .collect()
    };
    let graph = snapshot.graph();
    let mut users = BTreeSet::new();
    for (path, old) in sides.old_contents.iter().filter(|(path, _)| is_manifest(path)) {
        let Some((old, new)) =
            old.as_ref().zip(snapshot.map().summary(path).and_then(|summary| summary.manifest.as_ref()))
        else {
            continue;
        };
        for word in words(&decode(old)).difference(&words(new)) {
            let holders = files_spelling(snapshot, &word.replace(|letter: char| !letter.is_alphanumeric(), " "))?;
            users.extend(holders.into_iter().filter(|&file| graph.file(file).outline.language.is_some()));
        }
    }
    Ok(users)
}
