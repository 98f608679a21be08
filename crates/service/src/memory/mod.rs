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
use lodemap_ledger::memory::{Change, Note, Terms};
use lodemap_ledger::{Draft, Event, Record, Stamp};
use lodemap_records::Log;
use lodemap_store::{Decision, View};

pub(crate) use boot::Boot;
pub use review::Review;

use crate::Context;
use crate::input::record_id;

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
            MemoryOp::Show { id } => match stored(cx, id)? {
                (_, Record::Handoff(handoff)) => handoff::reply(cx, &handoff),
                (_, record) => show::reply(cx, as_note(Some(record), id)?),
            },
            MemoryOp::Feedback(request) => request.run(cx),
            MemoryOp::Handoff(request) => request.run(cx),
            MemoryOp::Check(request) => request.run(cx),
            MemoryOp::Export { folder } => folder::export(cx, folder),
            MemoryOp::Import(request) => request.run(cx),
        }
    }
}

/// A record of this workspace, or else one that is shared with it.
pub(crate) fn stored(cx: &Context, id: &str) -> Result<(Log, Record)> {
    let id = record_id(id)?;
    for log in [Log::Own, Log::Shared] {
        if let Some(record) = cx.ledger.read_log(log, |view| view.record(&id))? {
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
    lodemap_records::Error::UnknownNote(id.to_owned()).into()
}

/// Stores many notes, a few to an entry, since every read fetches the log's last entry.
fn stage(cx: &Context, notes: &[(String, Terms)]) -> Result<()> {
    let draft = Draft { author: cx.ledger.author()?, key: None, request: String::new() };
    for some in notes.chunks(50) {
        let remember = |view: &View<'_>, _: &Stamp| {
            for other in some.iter().flat_map(|(_, terms)| &terms.supersedes) {
                // A merge quotes what it supersedes.
                if let Some(Record::Erased(tombstone)) = view.record(other)? {
                    return Err(tombstone.into());
                }
            }
            let events = some.iter().map(|(id, terms)| Event::of_note(id, Change::Remembered(terms.clone())));
            Ok(Decision { record: String::new(), events: events.collect() })
        };
        let events = cx
            .ledger
            .change(Log::Own, |ledger| ledger.write(&draft, remember, |written| Ok::<_, Error>(written.events)))?;
        cx.ledger.report_masking(&events);
    }
    Ok(())
}
