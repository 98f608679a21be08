//! The tests that request a URL for which no route was found, and so may run any.

use lodemap_model::{EdgeKind, Flags, SymbolKey, Via};
use rustc_hash::FxHashSet;

use super::Join;

/// Helpers of helpers are followed so far.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct UnknownUrls {
    /// The test code that makes such a request itself.
    pub(super) requesters: FxHashSet<SymbolKey>,
    /// The callers and lines at which a helper is told its URL, so that the request is theirs.
    pub(super) told: FxHashSet<(SymbolKey, u32)>,
}

impl UnknownUrls {
    /// A helper itself gets no flag, which would also hold for the callers that tell it their URLs.
    pub(super) fn flag_tests(mut self, join: &mut Join<'_>) {
        let has_tests =
            |index: &usize| join.files[*index].outline.symbols.iter().any(|symbol| symbol.flags.has(Flags::TEST_CODE));
        let files: Vec<_> =
            (0..join.files.len()).filter(|index| !self.requesters.is_empty() && has_tests(index)).collect();
        for _ in 0..MAX_DEPTH {
            let links = files.iter().flat_map(|&index| join.files[index].links);
            let runs = links.filter(|link| link.kind == EdgeKind::Calls || link.via == Via::Fixture);
            let untold =
                runs.filter(|link| self.requesters.contains(&link.to) && !self.told.contains(&(link.from, link.line)));
            let callers: Vec<_> = untold.map(|link| link.from).filter(|from| !self.requesters.contains(from)).collect();
            if callers.is_empty() {
                break;
            }
            self.requesters.extend(callers);
        }
        for index in files {
            let symbols = join.files[index].outline.symbols.iter();
            let tests = symbols.filter(|symbol| symbol.flags.has(Flags::TEST | Flags::FIXTURE));
            for test in tests.filter(|test| self.requesters.contains(&test.key)) {
                let flags = &mut join.additions.entry(index).or_default().flags;
                *flags.entry(test.key).or_default() |= Flags::REQUESTS_UNKNOWN_URL;
            }
        }
    }
}
