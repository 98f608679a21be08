//! How much of a ranking an answer gives. The default text follows what is known, and any other answer its limit.

use lodemap_graph::SymbolRef;
use lodemap_relevance::{Candidate, Ranking, Verdict};

use crate::Sheet;

const DEFAULT_LIMIT: usize = 10;
/// When the task seems to be about something else, JSON lists the nearest few all the same.
const LIMIT_ON_ABSTAINING: usize = 3;
/// How many definitions may come with their source.
const MAX_SOURCES: usize = 6;
/// The shares of the budget that the source of the likeliest definition may take in full, and that of any other.
const FIRST_SHARE: f32 = 0.5;
const OTHER_SHARE: f32 = 0.2;

/// From this chance that the first file is the place, the text gives the users and the tests of what is first.
const SETTLED: f32 = 0.5;
/// The least chances for which the text gives a definition's source, its line, and the path of another file.
const WORTH_SOURCE: f32 = 0.02;
const WORTH_A_LINE: f32 = 0.015;
const WORTH_A_PATH: f32 = 0.03;
/// The top level of a parsed file is mostly imports, so it needs more.
const WORTH_TOP_LEVEL: f32 = 0.1;
const MAX_LINES: usize = 8;
const MAX_PATHS: usize = 5;
/// In the text, a definition's source may take the first share of the budget, and the second times its chance.
const LEAST_SHARE: f32 = 0.05;
const SHARE_BY_CHANCE: f32 = 0.3;

/// The most items of each list.
pub(super) struct Portion {
    pub(super) candidates: usize,
    pub(super) files: usize,
    pub(super) records: usize,
    /// Of how many of the likeliest definitions the users are listed, and how many of each.
    pub(super) used: usize,
    pub(super) users: usize,
    pub(super) tests: usize,
    /// Whether chances set these numbers.
    pub(super) is_brief: bool,
    budget: usize,
}

impl Portion {
    pub(super) fn of(sheet: &Sheet, ranking: &Ranking) -> Portion {
        let is_lost = ranking.judgement.verdict == Verdict::Abstain;
        let limit = sheet.list_limit(if is_lost { LIMIT_ON_ABSTAINING } else { DEFAULT_LIMIT });
        let has_surroundings = !is_lost && sheet.form.offset == 0 && !ranking.candidates.is_empty();
        let around = |most: usize| if has_surroundings { most.min(limit) } else { 0 };
        let full = Portion {
            candidates: limit,
            files: limit,
            records: limit,
            used: if has_surroundings { 2 } else { 0 },
            users: around(4),
            tests: around(4),
            is_brief: false,
            budget: sheet.budget(),
        };
        if !sheet.form.is_default_text() {
            return full;
        }
        if is_lost {
            return Portion { candidates: 0, files: 0, is_brief: true, ..full };
        }

        let likely = ranking.candidates.iter().take(MAX_LINES).filter(|candidate| candidate.chance >= WORTH_A_LINE);
        let is_settled = ranking.files.first().is_some_and(|first| first.chance >= SETTLED);
        let if_settled = |most: usize| if is_settled { around(most) } else { 0 };
        Portion {
            candidates: likely.count().max(1),
            files: ranking.files.iter().take(MAX_PATHS).filter(|file| file.chance >= WORTH_A_PATH).count(),
            used: if_settled(1),
            users: if_settled(3),
            tests: if_settled(2),
            is_brief: true,
            ..full
        }
    }

    /// The most bytes of source for the definition that a record is about, or that is first in a full answer.
    pub(super) fn first_source(&self) -> usize {
        self.share(FIRST_SHARE)
    }

    /// The most bytes of source for the candidate at `place` on its page. A full answer gives source to what `is_hot`.
    pub(super) fn source(
        &self,
        place: usize,
        candidate: &Candidate,
        symbol: SymbolRef<'_>,
        is_hot: bool,
    ) -> Option<usize> {
        let is_module = symbol.parent().is_none() && symbol.language().is_some();
        let least = if is_module { WORTH_TOP_LEVEL } else { WORTH_SOURCE };
        match place {
            MAX_SOURCES.. => None,
            _ if self.is_brief => (place == 0 || candidate.chance >= least)
                .then(|| self.share(LEAST_SHARE + SHARE_BY_CHANCE * candidate.chance)),
            0 => is_hot.then(|| self.first_source()),
            _ => is_hot.then(|| self.share(OTHER_SHARE)),
        }
    }

    fn share(&self, share: f32) -> usize {
        (self.budget as f32 * share) as usize
    }
}
