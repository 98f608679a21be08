//! `memory export` and `memory import`: notes as a folder of Markdown files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::WalkBuilder;
use lodemap_analysis::count;
use lodemap_answer::{Answer, Code, Error, Reply, Result, Sheet, Step, Text};
use lodemap_ledger::memory::Note;
use lodemap_records::Access;
use lodemap_records::notes::import::{Importer, Refused};
use lodemap_records::notes::shelf::Shelf;
use serde::Serialize;

use super::note_file::{invalid, markdown, read};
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
pub(super) fn export(sheet: &Sheet, ledger: &Access<'_>, folder: &Path) -> Result<Reply> {
    let shelf = Shelf::served(ledger)?;
    let notes: Vec<&Note> = shelf.picked.keys().filter_map(|id| shelf.web.served(id)).collect();

    let failed = |cause: io::Error| {
        Error::new(Code::OutputFailed, format!("cannot write to {}: {cause}", folder.display()), "name another folder")
    };
    fs::create_dir_all(folder).map_err(failed)?;
    for note in &notes {
        // An id from a merged log could hold anything.
        let name = note.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        fs::write(folder.join(format!("{name}.md")), markdown(&shelf, note)).map_err(failed)?;
    }
    sheet.reply(&Outcome::Exported { notes: notes.len() })
}

impl Import {
    /// All files are checked before any is stored.
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        let checkout = cx.checkout()?;
        let mut found = Vec::new();
        for path in files(&self.folder)? {
            let mut note = read(cx, &checkout, &path).map_err(|error| within(&path, error))?;
            note.terms.untrusted |= self.untrusted;
            found.push(note);
        }
        let total = found.len();

        let importer = Importer::new(ledger, &found)?;
        let notes = importer.plan(found).map_err(|Refused { path, cause }| within(&path, cause.into()))?;
        stage(ledger, &notes)?;

        sheet.suggest(Step::new("review"));
        sheet.reply(&Outcome::Imported { added: notes.len(), present: total - notes.len() })
    }
}

/// Hidden files, such as an editor's, and links are left out.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    folder.metadata().map_err(|cause| invalid(format!("cannot read {}: {cause}", folder.display())))?;
    let mut paths = Vec::new();
    for entry in WalkBuilder::new(folder).standard_filters(false).hidden(true).build() {
        let entry = entry.map_err(|cause| invalid(format!("cannot read {}: {cause}", folder.display())))?;
        let ending = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        let was_named = entry.depth() == 0;
        if is_file && (was_named || ending == "md" || ending == "markdown") {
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
    error.message = format!("{}: {}", lodemap_system::with_slashes(path), error.message);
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
