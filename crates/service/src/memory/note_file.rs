//! One note as Markdown with front matter.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use lodemap_answer::{Code, Error, Result};
use lodemap_ledger::memory::{About, Kind, Note, Stakes, Terms};
use lodemap_ledger::{Time, UnknownWord};
use lodemap_model::Anchor;
use lodemap_records::notes::grounds::about;
use lodemap_records::notes::import::Found;
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{FrontMatter, dates};
use lodemap_records::{Checkout, instant};
use serde_json::{Value, json};

use super::ids;
use super::remember::MAX_SOURCE_BYTES;
use crate::Context;
use crate::input::secrets::MAX_NOTE_BYTES;
use crate::input::{checked, few, read_text, record_id, secrets};

const MAX_FILE_BYTES: usize = 256 << 10;
/// The ways in which YAML says no.
const NEGATIVES: [&str; 4] = ["false", "no", "off", "0"];

/// JSON's strings and lists are YAML too.
pub(super) fn markdown(shelf: &Shelf, note: &Note) -> String {
    let terms = &note.terms;
    let anchors = &note.about().anchors;
    let exported = |ids: &[String]| json!(ids.iter().filter(|id| shelf.web.served(id).is_some()).collect::<Vec<_>>());
    let fields = [
        ("id", json!(note.id)),
        ("kind", json!(terms.kind)),
        ("stakes", json!(terms.stakes)),
        ("state", json!(note.state())),
        ("author", json!(note.author.actor)),
        ("date", json!(instant(note.author.time))),
        ("source", json!(terms.source)),
        ("about", json!(anchors.iter().map(|anchor| &anchor.symbol).collect::<Vec<_>>())),
        ("hashes", json!(anchors.iter().map(|anchor| &anchor.hash).collect::<Vec<_>>())),
        ("folders", json!(note.about().folders.iter().map(|folder| format!("/{folder}")).collect::<Vec<_>>())),
        ("valid_from", json!(terms.valid_from.map(instant))),
        ("valid_until", json!(terms.valid_until.map(instant))),
        ("supersedes", exported(&terms.supersedes)),
        ("contradicts", exported(&terms.contradicts)),
        ("depends_on", exported(note.depends_on())),
    ];
    let filled = fields.iter().filter(|(_, value)| *value != Value::Null && *value != json!([]));
    let front_matter: String = filled.map(|(key, value)| format!("{key}: {value}\n")).collect();
    format!("---\n{front_matter}---\n\n{}\n", terms.text)
}

pub(super) fn read(cx: &Context, checkout: &Checkout<'_>, path: &Path) -> Result<Found> {
    let file = read_text(File::open(path), "file", MAX_FILE_BYTES, |cause| invalid(cause.to_string()))?;
    let file = file.replace("\r\n", "\n").replace('\r', "\n");
    if file.contains('\0') {
        return Err(invalid("it is not text".into()));
    }

    let (fields, text) = FrontMatter::split(&file).map_err(invalid)?;
    let one = |key| fields.one(key).map_err(invalid);
    let source = source(&fields)?;
    let untrusted = one("untrusted")?.is_some_and(|value| !NEGATIVES.contains(&&*value.to_lowercase()));
    let terms = Terms {
        text: secrets::refusing("note", checked("note", text.trim(), MAX_NOTE_BYTES)?.into())?,
        kind: word("kind", one("kind")?)?.unwrap_or(Kind::Fact),
        stakes: word("stakes", one("stakes")?)?.unwrap_or(Stakes::Normal),
        source: Some(secrets::refusing("source", checked("source", &source, 2 * MAX_SOURCE_BYTES)?.into())?),
        untrusted,
        about: anchored(cx, checkout, &fields)?,
        valid_from: date(&fields, "valid_from")?,
        valid_until: date(&fields, "valid_until")?,
        supersedes: ids("supersedes", fields.list("supersedes"))?,
        contradicts: ids("contradicts", fields.list("contradicts"))?,
        depends_on: ids("depends_on", fields.list("depends_on"))?,
    };
    dates::check_period(&terms)?;
    Ok(Found { path: path.into(), id: one("id")?.map(|id| record_id(id)).transpose()?, terms })
}

/// That the note was imported, with what the file says of its author, its date and its own source.
fn source(fields: &FrontMatter) -> Result<String> {
    let mut source = "imported".to_owned();
    if let Some(author) = fields.one("author").map_err(invalid)? {
        source += &format!(", {author}");
    }
    if let Some(time) = date(fields, "date")? {
        source += &format!(", {:.10}", instant(time));
    }
    if let Some(original) = fields.one("source").map_err(invalid)? {
        source += &format!(": {original}");
    }
    Ok(source)
}

fn date(fields: &FrontMatter, key: &str) -> Result<Option<Time>> {
    let Some(text) = fields.one(key).map_err(invalid)? else { return Ok(None) };
    Ok(Some(dates::parse(text)?))
}

/// With its hashes, an exported note is as stale as it was. Without, `about` names code as it is now.
fn anchored(cx: &Context, checkout: &Checkout<'_>, fields: &FrontMatter) -> Result<About> {
    let targets = few("about", fields.list("about"))?;
    let hashes = fields.list("hashes");
    let mut anchored = if hashes.is_empty() { about(checkout, &cx.targets(targets)?) } else { About::default() };
    if !hashes.is_empty() && hashes.len() != targets.len() {
        return Err(invalid("`hashes` must have one for each of `about`, or be left out".into()));
    }

    for (symbol, hash) in targets.iter().zip(hashes) {
        let anchor = serde_json::from_value::<Anchor>(json!({"symbol": symbol, "hash": hash})).ok();
        let anchor = anchor.filter(|anchor| anchor.hash.tokens().is_some());
        anchored.add_anchor(anchor.ok_or_else(|| invalid("`hashes` has one that no export wrote".into()))?);
    }
    for folder in few("folders", fields.list("folders"))? {
        anchored.add_folder(format!("{}/", folder.trim_end_matches('/')).trim_start_matches('/').into());
    }
    Ok(anchored)
}

fn word<T: FromStr<Err = UnknownWord>>(key: &str, given: Option<&String>) -> Result<Option<T>> {
    given.map(|word| word.parse().map_err(|cause| invalid(format!("the {key} {cause}")))).transpose()
}

pub(super) fn invalid(cause: String) -> Error {
    Error::new(Code::InvalidNoteFile, cause, "correct that and import again; nothing was stored")
}
