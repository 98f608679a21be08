//! The sums over what claims and debriefs have cost.

use std::collections::BTreeSet;

use lodemap_ledger::work::Effort;
use lodemap_ledger::{Record, RecordKind};
use lodemap_store::{Error, View};
use serde::Serialize;

/// A cost is stored in millionths.
pub const MICROS_PER_UNIT: f64 = 1e6;

/// A claim or a debrief, with what became of its work.
pub struct Submission {
    pub effort: Effort,
    work: String,
    is_verified: bool,
}

#[derive(Serialize)]
pub struct Totals {
    /// Claims and debriefs.
    pub results: usize,
    /// The share of them after which a verifier failed the work, or a person rejected it.
    pub rework_rate: f64,
    pub work: usize,
    pub verified: usize,
    pub tokens: u64,
    pub seconds: u64,
    pub cost: f64,
    /// All that was spent, on failures too, over the verified work that has a cost. Null if there is none.
    pub cost_per_verified: Option<f64>,
}

/// Those of all work.
pub fn submissions(view: &View<'_>) -> Result<Vec<Submission>, Error> {
    let mut submissions = Vec::new();
    for summary in view.list(RecordKind::Work, usize::MAX)? {
        let Some(Record::Work(work)) = view.record(&summary.id)? else { continue };
        let is_verified = work.is_verified();
        for effort in &work.efforts {
            submissions.push(Submission { effort: effort.clone(), work: work.id.clone(), is_verified });
        }
    }
    Ok(submissions)
}

impl Totals {
    pub fn of(submissions: &[&Submission]) -> Totals {
        let works_with = |counts: fn(&Submission) -> bool| {
            let counted = submissions.iter().filter(|submission| counts(submission));
            counted.map(|submission| &submission.work).collect::<BTreeSet<_>>().len()
        };
        let receipts = || submissions.iter().map(|submission| &submission.effort.receipt);
        let micro_cost = receipts().filter_map(|receipt| receipt.micro_cost).fold(0, i64::saturating_add) as f64;
        let priced = works_with(|submission| submission.is_verified && submission.effort.receipt.micro_cost.is_some());
        let reworked = submissions.iter().filter(|submission| submission.effort.reworked).count();

        Totals {
            results: submissions.len(),
            rework_rate: share(reworked, submissions.len()),
            work: works_with(|_| true),
            verified: works_with(|submission| submission.is_verified),
            tokens: receipts().filter_map(|receipt| receipt.tokens).map(u64::from).sum(),
            seconds: receipts().filter_map(|receipt| receipt.seconds).map(u64::from).sum(),
            cost: micro_cost / MICROS_PER_UNIT,
            cost_per_verified: (priced > 0).then(|| (micro_cost / priced as f64).round() / MICROS_PER_UNIT),
        }
    }
}

/// To three decimal places.
fn share(part: usize, whole: usize) -> f64 {
    (1000.0 * part as f64 / whole.max(1) as f64).round() / 1000.0
}
