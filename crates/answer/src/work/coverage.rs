//! The evidence of a piece of work as it is shown, and the edits that it leaves uncovered.

use std::fmt::{
    Display, {self},
};

use lodemap_analysis::Brief;
use lodemap_analysis::selection::Tests;
use lodemap_graph::Seed;
use lodemap_ledger::work::{Exhibit, Freshness, TestRun};
use lodemap_records::evidence::Support;
use lodemap_records::{By, headline};
use serde::Serialize;

use super::report::{SHOWN, page};
use super::step;
use crate::{Answer, Page, Result, Sheet, Text, Window, commands};

/// The command that runs them says the rest.
const TESTS: usize = 5;

#[derive(Serialize)]
pub struct Coverage {
    /// That of the evidence that was just recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<Freshness>,
    /// From the latest, without what is superseded.
    evidence: Page<Shown>,
    uncovered: Page<Brief>,
    /// The tests that reach what is uncovered, and the commands that run the first of them.
    tests: Page<Brief>,
    commands: Vec<String>,
}

#[derive(Serialize)]
struct Shown {
    id: String,
    freshness: Freshness,
    passed: bool,
    command: Option<String>,
    exit_code: Option<i32>,
    junit: Option<TestRun>,
    digest: Option<String>,
    audit: Option<String>,
    text: Option<String>,
    covers: Vec<String>,
    /// How many symbols and files it is anchored to.
    anchors: usize,
    /// The first of the edits that made it stale.
    changed: Vec<String>,
    #[serde(flatten)]
    by: By,
}

impl Coverage {
    pub fn new(sheet: &Sheet, support: &Support<'_, '_>) -> Result<Coverage> {
        let Support { checkout, work, .. } = *support;
        let current = work.evidence.iter().rev().filter(|exhibit| !exhibit.superseded).collect();
        let uncovered = if work.state.is_open() { support.uncovered()? } else { Vec::new() };
        let (mut tests, mut first) = (Vec::new(), Vec::new());
        if !uncovered.is_empty() {
            let found =
                Tests::reaching(checkout.snapshot()?, &uncovered.iter().map(|&id| Seed::body(id)).collect::<Vec<_>>())?;
            (first, tests) =
                (commands::for_tests(sheet, checkout.snapshot()?, &found.ranked[..found.first])?, found.ranked);
        }
        let brief = |id| Ok(checkout.graph()?.symbol(id).into());
        Ok(Coverage {
            freshness: None,
            evidence: page(sheet, work, "evidence", current, |exhibit| Ok(Shown::new(sheet, support, exhibit)))?,
            uncovered: page(sheet, work, "uncovered symbols", uncovered, brief)?,
            tests: sheet.page_of(step("status", &work.id), "tests", tests, TESTS, brief)?,
            commands: first,
        })
    }
}

impl Shown {
    fn new(sheet: &Sheet, support: &Support<'_, '_>, Exhibit { evidence, by, .. }: &Exhibit) -> Shown {
        let checkout = support.checkout;
        let short = |text: &String| sheet.shortened(text);
        Shown {
            id: evidence.id.clone(),
            freshness: support.freshness(evidence),
            passed: evidence.passed(),
            command: evidence.command.as_ref().map(short),
            exit_code: evidence.exit_code,
            junit: evidence.junit.clone(),
            digest: evidence.digest.clone(),
            audit: evidence.audit.clone(),
            text: evidence.text.as_ref().map(short),
            covers: evidence.covers.iter().take(SHOWN).map(|target| checkout.shown(target)).collect(),
            anchors: evidence.anchors.len() + evidence.inputs.as_ref().map_or(0, |inputs| inputs.hashes.len()),
            changed: support.changed(&evidence.id).into_iter().take(SHOWN).collect(),
            by: by.into(),
        }
    }
}

impl Answer for Coverage {
    fn write(&self, out: &mut Text) {
        out.section("evidence", &self.evidence);
        out.section("changed, and covered by no evidence", &self.uncovered);
        out.section("tests that would cover it", &self.tests);
        self.commands.iter().for_each(|command| out.line(format_args!("run: {command}")));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.evidence.window, &self.uncovered.window, &self.tests.window]
    }
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::from_iter(
            self.command.iter().zip(self.exit_code).map(|(command, code)| format!("`{command}` exited with {code}")),
        );
        parts.extend(self.junit.iter().map(|TestRun { passed, failed, skipped, failures }| {
            let names =
                if failures.is_empty() { String::new() } else { format!(" ({})", headline(&failures.join(", "))) };
            format!("{passed} passed, {skipped} skipped, {failed} failed{names}")
        }));
        parts.extend(self.audit.iter().map(|audit| format!("audit {audit}")).chain(self.text.clone()));
        for (label, ids) in [("covers", &self.covers), ("edited since:", &self.changed)] {
            parts.extend((!ids.is_empty()).then(|| format!("{label} {}", headline(&ids.join(", ")))));
        }
        write!(f, "{} {}: {} ({})", self.id, self.freshness, parts.join("; "), self.by)
    }
}
