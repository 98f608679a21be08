//! The packages from outside that a file imports, and whether a manifest declares them.

use std::collections::BTreeSet;

use lodemap_graph::FileId;
use lodemap_index::decode;
use lodemap_languages::{Checks, Provision, Wanted, is_manifest};

use super::{Judge, files_spelling};
use crate::change::sides::Sides;
use crate::{Result, Snapshot};

impl Judge<'_> {
    pub(super) fn provision(&self, file: FileId, package: &str) -> Provision {
        self.ask(file, package, &[], |checks, wanted| (checks.provision)(wanted)).unwrap_or(Provision::Present)
    }

    /// Whether the manifests declared the package before the diff.
    pub(super) fn was_provided(&self, file: FileId, package: &str) -> bool {
        let manifests = self.sides.old_contents.iter().filter(|(path, _)| is_manifest(path));
        let old: Vec<_> = manifests.map(|(path, bytes)| (path.as_str(), bytes.as_deref().map(decode))).collect();
        let old: Vec<_> = old.iter().map(|(path, text)| (*path, text.as_deref())).collect();
        let provision = self.ask(file, package, &old, |checks, wanted| (checks.provision)(wanted));
        provision.is_none_or(|provision| provision == Provision::Present)
    }

    pub(super) fn has_auto_imports(&self, file: FileId) -> bool {
        self.ask(file, "", &[], |checks, wanted| (checks.has_auto_imports)(wanted)) == Some(true)
    }

    /// `supposed` has the manifests that are to be taken for others than they are.
    fn ask<T>(
        &self,
        file: FileId,
        package: &str,
        supposed: &[(&str, Option<&str>)],
        question: impl FnOnce(&Checks, &Wanted) -> T,
    ) -> Option<T> {
        let file = self.snapshot.graph().file(file);
        let checks = Checks::of(file.outline.language?)?;
        let manifest = |path: &str| match supposed.iter().find(|(other, _)| *other == path) {
            Some(&(_, text)) => text,
            None => self.snapshot.map().summary(path)?.manifest.as_deref(),
        };
        let [earlier_text, text] = [self.sides.old_text(&file.path), self.sides.new_text(&file.path)];
        Some(question(checks, &Wanted { package, importer: &file.path, text, earlier_text, manifest: &manifest }))
    }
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
