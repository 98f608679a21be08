//! Notes: which a reader is served, and what they are still worth in this checkout.

pub mod dates;
pub mod duplicates;
mod front_matter;
pub mod grounds;
pub mod import;
pub mod recall;
pub mod salience;
mod served;
pub mod sharing;
pub mod shelf;
mod stock;

use lodemap_ledger::memory::{Note, Terms};
use lodemap_ledger::{Key, Record};
use lodemap_store::{Error as StoreError, View};

pub use front_matter::FrontMatter;
pub use served::{Doubted, Judge, Provenance, Served};
pub use stock::Stock;

use crate::Error;

/// A note that is yet to be staged.
pub struct NewNote {
    pub id: String,
    pub terms: Terms,
}

/// The refusal to serve a note.
pub fn withheld(note: &Note) -> Error {
    let why = if note.is_tainted() { "from an untrusted source".into() } else { note.state().to_string() };
    Error::NoteWithheld { id: note.id.clone(), why }
}

/// The ids of the notes that took a note's place with the same text, at any remove.
pub fn copies_of(view: &View<'_>, record: &Record) -> Result<Vec<String>, StoreError> {
    let Record::Note(note) = record else { return Ok(Vec::new()) };
    let mut copies = Vec::new();
    let mut ids = view.all_holders(&Key::Against(note.id.clone()))?;
    while let Some(id) = ids.pop() {
        let is_copy = matches!(view.record(&id)?, Some(Record::Note(other)) if other.terms.text == note.terms.text);
        if is_copy && id != note.id && !copies.contains(&id) {
            ids.extend(view.all_holders(&Key::Against(id.clone()))?);
            copies.push(id);
        }
    }
    Ok(copies)
}
