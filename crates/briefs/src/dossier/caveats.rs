//! What a person is told just before accepting work.

use lodemap_answer::count;
use lodemap_ledger::work::{Assurance, Freshness};

use super::Dossier;

impl Dossier<'_, '_> {
    /// Whole sentences, the gravest first.
    pub fn caveats(&self) -> Vec<String> {
        let Dossier { support, whereabouts, since, beside, findings, breaks, .. } = self;
        let work = support.work;
        let mut caveats = Vec::new();
        let mut add = |holds: bool, caveat: &str| caveats.extend(holds.then(|| caveat.to_owned()));

        add(self.diff.is_none(), "There is no diff to show, so you have not seen what it changes.");
        add(
            whereabouts.presence().is_some_and(|presence| presence.is_doubtful),
            "It was claimed in another worktree and no file is as it was claimed, so this may be the diff of other work.",
        );
        add(work.assurance == Assurance::Unverified, "Nobody has verified it, and the record will say so.");
        add(
            work.assurance == Assurance::Partial,
            "It is verified in part. Unless you waive the rest, the record will say so.",
        );
        add(!since.verified.is_empty(), "Its code has changed since it was verified, and the record will say so.");
        add(
            !since.claimed.is_empty(),
            &format!("Changed since it was claimed: {}.", count(since.claimed.len(), "file")),
        );
        add(
            !beside.files.is_empty(),
            &format!("Edited beside what was claimed: {}.", count(beside.files.len(), "file")),
        );
        add(!breaks.is_empty(), &format!("It breaks {}.", count(breaks.len(), "place")));

        let mut admissible = work.current_evidence().filter(|evidence| evidence.is_admissible());
        add(admissible.clone().any(|evidence| !evidence.passed()), "Some of its evidence failed.");
        add(
            admissible.any(|evidence| support.freshness(evidence) == Freshness::Stale),
            "Some of its evidence is stale.",
        );
        add(!findings.is_empty(), &format!("The changed code has {}.", count(findings.len(), "open finding")));
        caveats
    }
}
