//! `memory`: notes that know when they have gone stale, and a person's `review` of them.

mod boot;
mod check;
mod feedback;
mod folder;
mod handoff;
mod note_file;
mod recall;
mod remember;
mod review;
mod show;

use std::path::PathBuf;

use lodemap_answer::{Error, Reply, Result};
use lodemap_ledger::memory::{Change, Note};
use lodemap_ledger::{Draft, Event, Record, Stamp};
use lodemap_records::notes::NewNote;
use lodemap_records::{Access, Error as Failure, Log};
use lodemap_store::{Decision, View};

pub(crate) use boot::Boot;
pub use review::Review;

use crate::Context;
use crate::input::{few, record_id};

/// How many notes go into one entry, when many are staged.
const NOTES_PER_ENTRY: usize = 50;

#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MemoryOp {
    /// Store a note, staged for a person's review
    Remember(remember::Remember),
    /// Find notes by their words, or by the code that they are about
    Recall(recall::Recall),
    /// Show a note with its history, or a handoff
    Show {
        /// The note
        id: String,
    },
    /// Say that a note helped or misled, or confirm it for the code as it is now
    Feedback(feedback::Feedback),
    /// Record where you stopped, for whoever comes next
    Handoff(handoff::Leave),
    /// List the notes that are stale or say the same
    Check(check::Check),
    /// Write the notes to a folder, as Markdown with front matter
    Export {
        /// Where to
        folder: PathBuf,
    },
    /// Stage a note for each Markdown file in a folder
    Import(folder::Import),
}

impl MemoryOp {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        match self {
            MemoryOp::Remember(request) => request.run(cx),
            MemoryOp::Recall(request) => request.run(cx),
            MemoryOp::Show { id } => show::run(cx, id),
            MemoryOp::Feedback(request) => request.run(cx),
            MemoryOp::Handoff(request) => request.run(cx),
            MemoryOp::Check(request) => request.run(cx),
            MemoryOp::Export { folder } => folder::export(cx.sheet, cx.ledger, folder),
            MemoryOp::Import(request) => request.run(cx),
        }
    }
}

/// A record of this workspace, or else one that is shared with it.
pub(crate) fn stored(ledger: &Access<'_>, id: &str) -> Result<(Log, Record)> {
    let id = record_id(id)?;
    for log in [Log::Own, Log::Shared] {
        if let Some(record) = ledger.read_log(log, |view| view.record(&id))? {
            return Ok((log, record));
        }
    }
    Err(unknown(&id))
}

fn as_note(record: Option<Record>, id: &str) -> Result<Note> {
    match record {
        Some(Record::Note(note)) => Ok(*note),
        other => Err(missing(other, id)),
    }
}

fn missing(found: Option<Record>, id: &str) -> Error {
    if let Some(Record::Erased(tombstone)) = found { tombstone.into() } else { unknown(id) }
}

fn unknown(id: &str) -> Error {
    Failure::UnknownNote(id.to_owned()).into()
}

/// Each id once, sorted.
fn ids(name: &str, typed: &[String]) -> Result<Vec<String>> {
    let mut ids = few(name, typed)?.iter().map(|id| record_id(id)).collect::<Result<Vec<_>>>()?;
    ids.sort();
    ids.dedup();
    Ok(ids)
}

/// Stores many notes, a few to an entry, since every read fetches the log's last entry.
fn stage(ledger: &Access<'_>, notes: &[NewNote]) -> Result<()> {
    let draft = Draft { author: ledger.author()?, key: None, request: String::new() };
    for batch in notes.chunks(NOTES_PER_ENTRY) {
        let remember = |view: &View<'_>, _: &Stamp| {
            for other in batch.iter().flat_map(|note| &note.terms.supersedes) {
                // A merge quotes what it supersedes.
                if let Some(Record::Erased(tombstone)) = view.record(other)? {
                    return Err(tombstone.into());
                }
            }
            let events = batch.iter().map(|note| Event::of_note(&note.id, Change::Remembered(note.terms.clone())));
            Ok(Decision { record: String::new(), events: events.collect() })
        };
        let events =
            ledger.change(Log::Own, |log| log.write(&draft, remember, |written| Ok::<_, Error>(written.events)))?;
        ledger.report_masking(&events);
    }
    Ok(())
}
