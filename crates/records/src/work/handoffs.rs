//! Which handoff is served where. One on work that is over is served nowhere.

use lodemap_ledger::memory::Handoff;
use lodemap_ledger::work::Work;
use lodemap_ledger::{Audience, Key, Record, RecordKind, Summary};
use lodemap_store::{Error, View};

use super::wording::{ALIKE, Wording};

/// How many handoffs are looked at, from the latest.
const COMPARED: usize = 50;
/// A task may be a whole issue, which has half of any short request's words by chance.
const NAMED_IN_TASK: usize = 75;

/// A handoff that still stands, with the work that it is on.
struct Standing {
    handoff: Handoff,
    work: Option<Summary>,
}

/// The last one on a piece of work, while that is open.
pub fn on(view: &View<'_>, work: &Work) -> Result<Option<Handoff>, Error> {
    let last = view.holders(&Key::Handoff(work.id.clone()), &[Audience::Everyone], 1)?.pop();
    last.filter(|_| work.state.is_open()).map_or(Ok(None), |id| read(view, &id))
}

/// Where the last agent stopped.
pub fn latest(view: &View<'_>) -> Result<Option<Handoff>, Error> {
    Ok(standing(view)?.into_iter().next().map(|standing| standing.handoff))
}

/// That on the work which a task is most like, or one without work that speaks of the task.
pub fn for_task(view: &View<'_>, task: &str) -> Result<Option<Handoff>, Error> {
    let standing = standing(view)?;
    if standing.is_empty() {
        return Ok(None);
    }
    let task = Wording::of(task);
    let scored = |Standing { handoff, work }| {
        let subject = Wording::of(work.as_ref().map_or(&handoff.parting.text, |work| &work.title));
        let likeness = task.likeness(&subject);
        let is_about_it = likeness >= ALIKE
            || subject.share_in(&task) >= NAMED_IN_TASK
            || task.share_in(&Wording::of(&handoff.parting.prose())) >= NAMED_IN_TASK;
        is_about_it.then_some((likeness, handoff))
    };
    // Of equals, `max_by_key` gives the last.
    let best = standing.into_iter().rev().filter_map(scored).max_by_key(|&(likeness, _)| likeness);
    Ok(best.map(|(_, handoff)| handoff))
}

/// From the latest: the last on each open work, and one without work only if nothing has followed it.
fn standing(view: &View<'_>) -> Result<Vec<Standing>, Error> {
    let mut standing: Vec<Standing> = Vec::new();
    for (age, listed) in view.list(RecordKind::Handoff, COMPARED)?.iter().enumerate() {
        let Some(handoff) = read(view, &listed.id)? else { continue };
        let work = handoff.parting.work.as_ref().map(|id| view.summary(id)).transpose()?;
        let stands = work.as_ref().map_or(age == 0, |work| work.as_ref().is_some_and(|work| work.open));
        if stands && standing.iter().all(|later| later.handoff.parting.work != handoff.parting.work) {
            standing.push(Standing { handoff, work: work.flatten() });
        }
    }
    Ok(standing)
}

fn read(view: &View<'_>, id: &str) -> Result<Option<Handoff>, Error> {
    Ok(if let Some(Record::Handoff(handoff)) = view.record(id)? { Some(*handoff) } else { None })
}
