//! `memory export` and `memory import`: notes as a folder of Markdown files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use lodemap_analysis::count;
use lodemap_answer::{Answer, Code, Error, Reply, Result, Step, Text};
use lodemap_ledger::memory::{Note, Terms};
use lodemap_ledger::{Key, Record};
use lodemap_records::new_id;
use lodemap_records::notes::grounds::admitted;
use lodemap_records::notes::shelf::{Order, Shelf, under};
use lodemap_store::View;
use serde::Serialize;

use super::note_file::{Found, invalid, markdown, read};
use super::stage;
use crate::Context;

const MAX_FILES: usize = 20_000;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Import {
    /// A folder, or one file
    folder: PathBuf,
    /// Serve none of them until a person has reviewed it
    #[arg(long)]
    untrusted: bool,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Outcome {
    Exported { notes: usize },
    Imported { added: usize, present: usize },
}

/// Only what the caller is served, since a folder has no review.
pub(super) fn export(cx: &Context, folder: &Path) -> Result<Reply> {
    let shelf = Order::default().fetch(cx.ledger, |view, audiences| under(view, &Key::Note, audiences, usize::MAX))?;
    let notes: Vec<&Note> = shelf.picked.keys().filter_map(|id| shelf.web.served(id)).collect();
    let failed = |cause: std::io::Error| {
        Error::new(Code::OutputFailed, format!("cannot write to {}: {cause}", folder.display()), "name another folder")
    };
    fs::create_dir_all(folder).map_err(failed)?;
    for note in &notes {
        // An id from a merged log could hold anything.
        let name = note.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        fs::write(folder.join(format!("{name}.md")), markdown(&shelf, note)).map_err(failed)?;
    }
    cx.sheet.reply(&Outcome::Exported { notes: notes.len() })
}

impl Import {
    /// All files are checked before any is stored.
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let checkout = cx.checkout()?;
        let found =
            files(&self.folder)?.into_iter().map(|path| read(cx, &checkout, &path).map_err(|it| within(&path, it)));
        let found = found.collect::<Result<Vec<_>>>()?;
        let (owner, total) = (cx.ledger.owner()?, found.len());
        let (shelf, known) = cx.ledger.read(|view| {
            let mut known = BTreeMap::new();
            for id in found.iter().filter_map(|it| it.id.as_ref()) {
                known.extend(view.record(id)?.map(|record| (id.clone(), matches!(record, Record::Erased(_)))));
            }
            Ok((everything(view, &owner, &found), known))
        })?;
        let (mut shelf, mut names) = (shelf?, BTreeMap::new());
        let is_mine = |note: &&Note| note.is_served_to(&owner) || note.author.owner() == owner;
        let mut texts: BTreeMap<_, _> =
            shelf.all().filter(is_mine).map(|note| (likeness(&note.terms), note.id.clone())).collect();
        let mut notes = Vec::new();
        for Found { path, id: old, mut terms } in in_order(found)? {
            if old.as_ref().is_some_and(|old| known.contains_key(old)) {
                continue;
            }
            let id = texts.get(&likeness(&terms)).cloned().unwrap_or_else(|| new_id('n'));
            names.extend(old.map(|old| (old, id.clone())));
            if texts.insert(likeness(&terms), id.clone()).is_some() {
                continue;
            }
            for others in [&mut terms.supersedes, &mut terms.contradicts, &mut terms.depends_on] {
                others.retain(|other| known.get(other) != Some(&true));
                others.iter_mut().for_each(|other| *other = names.get(other).unwrap_or(other).clone());
            }
            terms.untrusted |= self.untrusted;
            let terms = admitted(&shelf, &id, terms).map_err(|error| within(&path, error.into()))?;
            shelf.web.suppose(id.clone(), terms.clone());
            notes.push((id, terms));
        }
        stage(cx, &notes)?;
        cx.sheet.suggest(Step::new("review"));
        cx.sheet.reply(&Outcome::Imported { added: notes.len(), present: total - notes.len() })
    }
}

fn everything(view: &View<'_>, owner: &str, found: &[Found]) -> Result<Shelf> {
    let notes = view.all_holders(&Key::Note)?;
    let named = found.iter().flat_map(|it| it.terms.relatives()).chain(&notes).cloned().collect();
    let shelf = Shelf::within(view, owner, lodemap_store::now(), named)?;
    Ok(Shelf { picked: notes.into_iter().map(|id| (id, 0.0)).collect(), ..shelf })
}

/// What makes a file a note that is there already.
fn likeness(terms: &Terms) -> (String, BTreeSet<String>) {
    (lodemap_secrets::masked(&terms.text).into_owned(), terms.about.targets().cloned().collect())
}

/// Each after those that it names.
fn in_order(mut found: Vec<Found>) -> Result<Vec<Found>> {
    let mut ordered = Vec::new();
    while !found.is_empty() {
        let waiting: BTreeSet<String> = found.iter().filter_map(|it| it.id.clone()).collect();
        let before = ordered.len();
        ordered.extend(found.extract_if(.., |it| !it.terms.relatives().any(|other| waiting.contains(other))));
        if ordered.len() == before {
            let error = Error::new(Code::DependencyCycle, "the notes that it names form a cycle", "remove one link");
            return Err(within(&found[0].path, error));
        }
    }
    Ok(ordered)
}

/// Hidden files, such as an editor's, and links are left out.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build() {
        let entry = entry.map_err(|cause| invalid(format!("cannot read {}: {cause}", folder.display())))?;
        let ending = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_type().is_some_and(|it| it.is_file())
            && (entry.depth() == 0 || ending == "md" || ending == "markdown")
        {
            paths.push(entry.into_path());
        }
        if paths.len() > MAX_FILES {
            return Err(Error::new(Code::InputTooLong, format!("there are over {MAX_FILES} files"), "import fewer"));
        }
    }
    paths.sort();
    if paths.is_empty() { Err(invalid(format!("{} has no Markdown file", folder.display()))) } else { Ok(paths) }
}

fn within(path: &Path, mut error: Error) -> Error {
    error.message = format!("{}: {}", path.display(), error.message);
    error
}

impl Answer for Outcome {
    fn write(&self, out: &mut Text) {
        out.line(match *self {
            Outcome::Exported { notes } => format!("exported {}", count(notes, "note")),
            Outcome::Imported { added, present } => format!("staged {}; {present} already there", count(added, "note")),
        });
    }
}
