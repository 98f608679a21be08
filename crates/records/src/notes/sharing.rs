//! The copy of a note in the log that all workspaces share.

use lodemap_ledger::memory::{Change, Decision, Note, Terms};
use lodemap_ledger::{Event, Record};
use lodemap_store::{Error, View};

/// The events by which the `shared` log follows a person's decision on an original note.
pub fn follow(shared: &View<'_>, note: &Note, decision: Decision, reason: Option<&str>) -> Result<Vec<Event>, Error> {
    let id = &note.id;
    let reviewed = Event::of_note(id, Change::Reviewed { decision, reason: reason.map(str::to_owned) });
    let mut events = match (shared.record(id)?, decision) {
        (None, Decision::Share) => vec![Event::of_note(id, Change::Remembered(copy(note))), reviewed],
        (Some(Record::Note(_)), Decision::Share | Decision::Reject) => vec![reviewed],
        _ => Vec::new(),
    };
    if matches!(decision, Decision::Reject | Decision::Flag) {
        return Ok(events);
    }

    for earlier in &note.terms.supersedes {
        if matches!(shared.record(earlier)?, Some(Record::Note(copy)) if copy.decided(Decision::Share).is_some()) {
            let reason = Some(format!("superseded by {id}"));
            events.push(Event::of_note(earlier, Change::Reviewed { decision: Decision::Reject, reason }));
        }
    }
    Ok(events)
}

/// Code and other notes mean nothing in another workspace.
fn copy(note: &Note) -> Terms {
    let Terms { text, kind, stakes, source, valid_from, valid_until, .. } = note.terms.clone();
    let author = &note.author.actor;
    let source = match source {
        Some(source) => format!("a note by {author}; {source}"),
        None => format!("a note by {author}"),
    };
    Terms { kind, stakes, source: Some(source), valid_from, valid_until, ..Terms::new(text) }
}
