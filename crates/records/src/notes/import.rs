//! Which notes an import adds, and under which ids.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use lodemap_ledger::memory::{Note, Terms};
use lodemap_ledger::{Key, Record};
use lodemap_secrets::masked;
use lodemap_store::{View, now};

use super::NewNote;
use super::grounds::admitted;
use super::shelf::{Shelf, unmatched};
use crate::{Access, Error, Result, new_id};

/// A note in a file. Its ids are those of the workspace that it came from.
pub struct Found {
    pub path: PathBuf,
    pub id: Option<String>,
    pub terms: Terms,
}

/// The file that stops an import.
pub struct Refused {
    pub path: PathBuf,
    pub cause: Error,
}

/// What this workspace has already.
pub struct Importer {
    owner: String,
    shelf: Shelf,
    /// Those of the files' ids that a record here has, and those among them whose record was erased.
    known: BTreeSet<String>,
    erased: BTreeSet<String>,
}

/// What makes a file a note that is there already.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Content {
    text: String,
    about: BTreeSet<String>,
}

impl Importer {
    pub fn new(access: &Access<'_>, found: &[Found]) -> Result<Importer> {
        let owner = access.owner()?;
        access.read(|view| {
            let mut known = BTreeSet::new();
            let mut erased = BTreeSet::new();
            for id in found.iter().filter_map(|file| file.id.as_ref()) {
                let Some(record) = view.record(id)? else { continue };
                known.insert(id.clone());
                if matches!(record, Record::Erased(_)) {
                    erased.insert(id.clone());
                }
            }
            let shelf = everything(view, &owner, found);
            Ok(shelf.map(|shelf| Importer { owner: owner.clone(), shelf, known, erased }))
        })?
    }

    /// The notes that are not here yet, each after those that it names.
    pub fn plan(self, found: Vec<Found>) -> Result<Vec<NewNote>, Refused> {
        let Importer { owner, mut shelf, known, erased } = self;
        let is_mine = |note: &&Note| note.is_served_to(&owner) || note.author.owner() == owner;
        let mut by_content: BTreeMap<_, _> =
            shelf.all().filter(is_mine).map(|note| (Content::of(&note.terms), note.id.clone())).collect();

        let mut new_ids = BTreeMap::new();
        let mut notes = Vec::new();
        for Found { path, id: old_id, mut terms } in in_order(found)? {
            if old_id.as_ref().is_some_and(|old_id| known.contains(old_id)) {
                continue;
            }
            let content = Content::of(&terms);
            let id = by_content.get(&content).cloned().unwrap_or_else(|| new_id('n'));
            if let Some(old_id) = old_id {
                new_ids.insert(old_id, id.clone());
            }
            if by_content.insert(content, id.clone()).is_some() {
                continue;
            }

            for others in [&mut terms.supersedes, &mut terms.contradicts, &mut terms.depends_on] {
                let kept = others.iter().filter(|other| !erased.contains(*other));
                *others = kept.map(|other| new_ids.get(other).unwrap_or(other).clone()).collect();
            }
            let terms = admitted(&shelf, &id, terms).map_err(|cause| Refused { path, cause })?;
            shelf.web.suppose(id.clone(), terms.clone());
            notes.push(NewNote { id, terms });
        }
        Ok(notes)
    }
}

impl Content {
    fn of(terms: &Terms) -> Content {
        Content { text: masked(&terms.text).into_owned(), about: terms.about.targets().cloned().collect() }
    }
}

/// All notes of the workspace, with whatever the files name.
fn everything(view: &View<'_>, owner: &str, found: &[Found]) -> Result<Shelf> {
    let notes = view.all_holders(&Key::Note)?;
    let named = found.iter().flat_map(|file| file.terms.relatives()).chain(&notes).cloned().collect();
    let shelf = Shelf::within(view, owner, now(), named)?;
    Ok(Shelf { picked: unmatched(notes), ..shelf })
}

/// Each after those that it names.
fn in_order(mut found: Vec<Found>) -> Result<Vec<Found>, Refused> {
    let mut ordered = Vec::new();
    while !found.is_empty() {
        let waiting: BTreeSet<String> = found.iter().filter_map(|file| file.id.clone()).collect();
        let before = ordered.len();
        ordered.extend(found.extract_if(.., |file| !file.terms.relatives().any(|other| waiting.contains(other))));
        if ordered.len() == before {
            return Err(Refused { path: found[0].path.clone(), cause: Error::ImportCycle });
        }
    }
    Ok(ordered)
}
