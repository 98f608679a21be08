//! How much care a change needs, and why. The level is that of its gravest reason.

use std::collections::HashSet;

use lodemap_graph::{ChangeKind, CodeGraph, Edge, HUB_DEPENDENTS, Reached};
use lodemap_model::{EdgeKind, Flags};
use serde::Serialize;

use super::doubts::Doubts;
use crate::change::{Bearing, Change, OtherChange, OtherFile};
use crate::count;
use crate::symbols::is_public;

/// So many affected symbols are more than anyone reads.
const WIDE: usize = 100;
const SEVERAL: usize = 10;
/// How many files that were only partly read are named.
const NAMED_FILES: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Risk {
    pub level: Level,
    /// The gravest first.
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Reason {
    #[serde(skip)]
    pub level: Level,
    /// Only at the level [`Level::Unknown`] does it quote names from the repository.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// No code changes.
    None,
    Low,
    Medium,
    /// What was not seen could make it high.
    Unknown,
    High,
}

/// What the other parts of the answer found.
pub(super) struct Findings<'a> {
    pub graph: &'a CodeGraph,
    pub change: &'a Change,
    /// Outside the tests.
    pub affected: &'a [Reached],
    pub routes: usize,
    pub untested: usize,
    pub doubts: &'a Doubts,
    pub unmigrated: usize,
    /// For each of the change's other files.
    pub bearings: Vec<Bearing>,
}

impl Risk {
    pub(super) fn of(findings: &Findings) -> Risk {
        let mut reasons = findings.counts();
        reasons.extend(findings.unknowns().into_iter().map(|text| Reason { level: Level::Unknown, text }));
        reasons.extend(findings.reach());
        if findings.routes > 0 {
            reasons.push(Reason::new(Level::Low, format!("reaches {}", count(findings.routes, "route"))));
        }
        reasons.sort_by_key(|reason| std::cmp::Reverse(reason.level));
        Risk { level: reasons.first().map_or(Level::None, |reason| reason.level), reasons }
    }
}

impl Reason {
    fn new(level: Level, text: impl Into<String>) -> Reason {
        Reason { level, text: text.into() }
    }
}

impl Findings<'_> {
    fn counts(&self) -> Vec<Reason> {
        let Findings { graph, change, doubts, .. } = self;
        let sure = change.dangling.iter().filter(|site| site.confidence.is_asserted()).count();
        let broken = change.broken.iter().filter(|broken| broken.site.confidence.is_asserted()).count();
        let judged: HashSet<_> = change.broken.iter().map(|broken| (broken.site.file, broken.site.line)).collect();
        let unchanged = change.unchanged_calls.iter().filter(|site| !judged.contains(&(site.file, site.line))).count();
        let altered =
            change.symbols.iter().filter(|changed| changed.public && changed.change.alters_interface()).count();
        let targets = change.target_symbols().filter(|&id| is_public(graph.symbol(id))).count();
        let counted = |level, number, noun, rest| (number > 0).then(|| Reason::new(level, count(number, noun) + rest));
        let reasons = [
            counted(Level::High, broken, "broken place", ""),
            counted(Level::High, sure + doubts.dangling.len(), "dangling reference", ""),
            counted(Level::Medium, change.broken.len() - broken, "place", " that may be broken"),
            counted(Level::Medium, change.dangling.len() - sure, "reference", " that may dangle"),
            counted(Level::Medium, unchanged, "unchanged use", " of a changed signature"),
            counted(Level::Medium, self.unmigrated, "changed field", " of a model, and no migration in the diff"),
            counted(Level::Medium, altered, "change", " to the public API"),
            counted(Level::Medium, self.untested, "function", " that no test reaches"),
            counted(
                Level::Medium,
                self.other_files(Bearing::Build).count(),
                "build file",
                ", which can affect every test",
            ),
            counted(Level::Low, targets, "target", " in the public API"),
            counted(Level::Low, self.other_files(Bearing::Slight).count(), "file", " beyond the graph"),
        ];
        reasons.into_iter().flatten().collect()
    }

    fn unknowns(&self) -> Vec<String> {
        let half_read = &self.change.half_read;
        let mut unknowns: Vec<_> = half_read.iter().take(NAMED_FILES).cloned().collect();
        if half_read.len() > NAMED_FILES {
            unknowns.push(format!("{} only partly read", count(half_read.len() - NAMED_FILES, "more file")));
        }
        unknowns.extend(self.doubts.unknown.iter().cloned());
        let mut others = self.other_files(Bearing::Unknown);
        unknowns.extend(others.next().map(|OtherFile { path, change, .. }| match (others.count(), change) {
            (0, OtherChange::Submodule) => format!("the files of the submodule {path} were not compared"),
            (0, _) => format!("the map cannot follow the change to {path}"),
            (more, _) => format!("the map cannot follow the changes to {path} and {}", count(more, "more file")),
        }));
        let mut seen = HashSet::new();
        unknowns.retain(|reason| seen.insert(reason.clone()));
        unknowns
    }

    fn other_files(&self, wanted: Bearing) -> impl Iterator<Item = &OtherFile> {
        let files = self.change.other_files.iter().zip(&self.bearings);
        files.filter(move |&(_, &bearing)| bearing == wanted).map(|(file, _)| file)
    }

    fn reach(&self) -> Vec<Reason> {
        let near: Vec<_> = self.affected.iter().filter(|reached| !reached.is_remote()).collect();
        if near.is_empty() {
            return self.without_dependents().into_iter().collect();
        }
        let direct = near.iter().filter(|reached| reached.depth == 1).count();
        let level = match near.len() {
            all if direct > HUB_DEPENDENTS && all > WIDE => Level::High,
            all if all > SEVERAL => Level::Medium,
            _ => Level::Low,
        };
        let mut reasons = vec![Reason::new(level, format!("{}, {direct} direct", count(near.len(), "dependent")))];
        let entries = near.iter().filter(|reached| self.graph.symbol(reached.id).flags.has(Flags::ENTRY_POINT)).count();
        if entries > 0 {
            reasons.push(Reason::new(Level::Low, format!("reaches {}", count(entries, "entry point"))));
        }
        reasons
    }

    /// The all-clear, as far as it has been shown.
    fn without_dependents(&self) -> Option<Reason> {
        let Findings { change, doubts, .. } = self;
        let is_only = |kinds: &[ChangeKind]| change.symbols.iter().all(|changed| kinds.contains(&changed.change));
        let has_no_code = change.seeds.is_empty() && is_only(&[ChangeKind::Layout]);
        let has_faults = !(change.broken.is_empty() && change.dangling.is_empty() && doubts.dangling.is_empty());
        let has_users = has_faults || self.routes > 0 || !doubts.mentions.is_empty();
        let (level, text) = if !self.affected.is_empty() {
            (Level::Low, "it may have dependents, on weak evidence")
        } else if has_users || !self.unknowns().is_empty() || has_no_code && !change.other_files.is_empty() {
            return None;
        } else if has_no_code && change.symbols.is_empty() {
            (Level::None, "no code changed")
        } else if has_no_code {
            (Level::None, "only layout and comments changed")
        } else if change.targets.is_empty() && is_only(&[ChangeKind::Layout, ChangeKind::Imports]) {
            (Level::Low, "only imports changed")
        } else if self.is_used_within() {
            (Level::Low, "only the changed code depends on it outside the tests")
        } else {
            (Level::Low, "nothing here depends on it outside the tests")
        };
        Some(Reason::new(level, text))
    }

    /// Whether one changed symbol uses another, or used one that is removed.
    fn is_used_within(&self) -> bool {
        let is_product = |id| !self.graph.symbol(id).flags.has(Flags::TEST_CODE);
        let is_use = |edge: Edge| edge.kind != EdgeKind::Contains && edge.from != edge.to && is_product(edge.from);
        let is_diff = self.change.targets.is_empty();
        let mut edges = self.change.seeds.iter().flat_map(|seed| self.graph.incoming(seed.id));
        self.change.former_users.iter().any(|&user| is_product(user)) || is_diff && edges.any(is_use)
    }
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Level::None => "none",
            Level::Low => "low",
            Level::Medium => "medium",
            Level::Unknown => "unknown",
            Level::High => "high",
        }
    }
}
