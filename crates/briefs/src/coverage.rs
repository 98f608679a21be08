//! The evidence of a piece of work as it is shown, and the edits that it leaves uncovered.

use std::fmt::{self, Display};

use lodemap_analysis::Brief;
use lodemap_analysis::selection::Tests;
use lodemap_graph::Seed;
use lodemap_ledger::work::{Exhibit, Freshness, TestRun};
use lodemap_records::evidence::{Loose, Support, Uncovered};
use lodemap_records::{By, headline};
use serde::Serialize;

use crate::report::{SHOWN, page};
use crate::step;
use lodemap_answer::{Answer, Page, Result, Sheet, Text, Window, commands};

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
    /// The other edits that no evidence covers: of files that are not code, of imports, and removals.
    uncovered_others: Page<Loose>,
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
        Coverage::of(sheet, support, support.uncovered()?)
    }

    pub(crate) fn without_edits(sheet: &Sheet, support: &Support<'_, '_>) -> Result<Coverage> {
        Coverage::of(sheet, support, Uncovered::default())
    }

    fn of(
        sheet: &Sheet,
        support: &Support<'_, '_>,
        Uncovered { code: uncovered, others }: Uncovered,
    ) -> Result<Coverage> {
        let Support { checkout, work, .. } = *support;
        let current = work.evidence.iter().rev().filter(|exhibit| !exhibit.superseded).collect();

        let mut tests = Vec::new();
        let mut commands = Vec::new();
        if !uncovered.is_empty() {
            let snapshot = checkout.snapshot()?;
            let seeds: Vec<_> = uncovered.iter().map(|&id| Seed::body(id)).collect();
            let reaching = Tests::reaching(snapshot, &seeds, checkout.recorded()?)?;
            tests = reaching.ranked();
            commands = commands::for_tests(sheet, snapshot, &tests[..reaching.first()])?;
        }

        let brief = |id| Ok(checkout.graph()?.symbol(id).into());
        Ok(Coverage {
            freshness: None,
            evidence: page(sheet, work, "evidence", current, |exhibit| Ok(Shown::new(sheet, support, exhibit)))?,
            uncovered: page(sheet, work, "uncovered symbols", uncovered, brief)?,
            uncovered_others: page(sheet, work, "other uncovered edits", others, Ok)?,
            tests: sheet.page_of(step("status", &work.id), "tests", tests, TESTS, brief)?,
            commands,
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
        let code = self.uncovered.iter().map(ToString::to_string);
        let uncovered: Vec<_> = code.chain(self.uncovered_others.iter().map(ToString::to_string)).collect();
        out.section("changed, and covered by no evidence", &uncovered);
        out.section("tests that would cover it", &self.tests);
        for command in &self.commands {
            out.line(format_args!("run: {command}"));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.evidence.window, &self.uncovered.window, &self.uncovered_others.window, &self.tests.window]
    }
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if let (Some(command), Some(code)) = (&self.command, self.exit_code) {
            parts.push(format!("`{command}` exited with {code}"));
        }
        if let Some(TestRun { passed, failed, skipped, failures }) = &self.junit {
            let names =
                if failures.is_empty() { String::new() } else { format!(" ({})", headline(&failures.join(", "))) };
            parts.push(format!("{passed} passed, {skipped} skipped, {failed} failed{names}"));
        }
        if let Some(audit) = &self.audit {
            parts.push(format!("audit {audit}"));
        }
        parts.extend(self.text.clone());
        for (label, ids) in [("covers", &self.covers), ("edited since:", &self.changed)] {
            if !ids.is_empty() {
                parts.push(format!("{label} {}", headline(&ids.join(", "))));
            }
        }
        write!(f, "{} {}: {} ({})", self.id, self.freshness, parts.join("; "), self.by)
    }
}
