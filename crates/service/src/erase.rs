//! `erase`: a person removes a record's text from the store. It is never offered over MCP.

use std::path::Path;

use lodemap_answer::{Answer, Code, Error, Reply, Result, Text};
use lodemap_ledger::Record;
use lodemap_records::notes::copies_of;
use lodemap_records::settings::data_dir;
use lodemap_records::{Access, Log, headline};
use lodemap_store::Store;
use serde::Serialize;

use crate::input::record_id;
use crate::person::Consent;
use crate::{Ask, Context, memory};

#[derive(Debug, clap::Args)]
pub struct Erase {
    /// A note, a handoff, a piece of work, an audit, a contract or a rule
    id: String,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Erased {
    id: String,
    state: &'static str,
    /// The notes that took its place and quoted it, which went with it.
    copies: Vec<String>,
}

impl Erase {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let question = |out: &mut Text| {
            let (_, record) = memory::stored(cx.ledger, &id).map_err(|error| for_any_record(error, &id))?;
            match record {
                Record::Note(note) => out.quote(&note.terms.text),
                record => out.quote(&headline(&record.summary().map(|summary| summary.title).unwrap_or_default())),
            }
            out.line(format_args!("Erase {id} for good?"));
            Ok(())
        };
        self.consent.given(cx, "erase", terminal, question, |cx| {
            let (log, record) = memory::stored(cx.ledger, &id).map_err(|error| for_any_record(error, &id))?;
            let mut copies = erase_with_copies(cx.ledger, log, &id, &record)?;
            if cx.ledger.store()?.database().is_some() {
                copies.extend(erase_from_embedded(cx.ledger, cx.workspace.cache_dir(), &id, &copies)?);
            }
            cx.gaps.add("backups, exports, MongoDB's oplog and what agents have already read are out of reach");
            cx.sheet.reply(&Erased { id: id.clone(), state: "erased", copies })
        })
    }
}

/// Rewords the refusal of an unknown note, since any kind of record can be erased.
fn for_any_record(error: Error, id: &str) -> Error {
    if error.code != Code::UnknownNote {
        return error;
    }
    let mend = "give the id of a whole record; evidence and findings go with their work or audit";
    Error::new(Code::UnknownRecord, format!("this workspace has no record `{id}`"), mend)
}

/// Gives the ids of the copies.
fn erase_with_copies(ledger: &Access, log: Log, id: &str, record: &Record) -> Result<Vec<String>> {
    let author = ledger.author()?;
    let copies = ledger.read(|view| copies_of(view, record))?;
    // The original goes last, so that repeating an interrupted command still finds the copies.
    for id in copies.iter().rev().map(String::as_str).chain([id]) {
        ledger.change(log, |log| log.erase(id, &author).map_err(Error::from))?;
    }
    Ok(copies)
}

/// After a move to MongoDB, the embedded store still has all that was copied, and serves it to a process that lacks
/// `LODEMAP_STORE`. Gives the copies that only it had left.
fn erase_from_embedded(ledger: &Access, cache_dir: &Path, id: &str, known_copies: &[String]) -> Result<Vec<String>> {
    let Ok(data) = data_dir() else { return Ok(Vec::new()) };
    let store = Store::embedded(&data, cache_dir);
    let author = ledger.author()?;
    let mut copies = ledger.ledger_in(&store)?.read(|view| match view.record(id)? {
        Some(record) => copies_of(view, &record),
        None => Ok(Vec::new()),
    })?;
    copies.retain(|copy| !known_copies.contains(copy));
    for id in known_copies.iter().chain(&copies).rev().map(String::as_str).chain([id]) {
        store.erase_copies(id, &author)?;
    }
    Ok(copies)
}

impl Answer for Erased {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("erased {}", self.id));
        out.section("and the notes that took its place with the same text", &self.copies);
    }
}
