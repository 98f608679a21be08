//! `work evidence`: what was observed, and the code that it is about.

use std::mem;

use lodemap_answer::{Code, Error, Reply, Result, status_of};
use lodemap_briefs::{Coverage, Report};
use lodemap_ledger::audit::{Audit, State};
use lodemap_ledger::work::{Change, Evidence, Work};
use lodemap_ledger::{RecordKind, Stamp};
use lodemap_records::audit::Standing;
use lodemap_records::evidence::{Support, anchor, passed};
use lodemap_records::{Checkout, new_id};

use super::{act, junit, take};
use crate::constraint::Ruled;
use crate::input::few;
use crate::{Context, audit};

const MAX_DIGEST_BYTES: usize = 256;

#[derive(Debug, clap::Args, serde::Deserialize)]
#[command(group = clap::ArgGroup::new("observation").required(true).multiple(true))]
pub struct Observed {
    /// The work
    id: String,
    #[command(flatten)]
    #[serde(flatten)]
    run: Run,
    /// What was seen, in words
    #[arg(long, group = "observation")]
    text: Option<String>,
}

/// What was run, and on which code. A request that has it declares the group `observation`.
#[derive(Debug, clap::Args, serde::Deserialize)]
pub(super) struct Run {
    /// The command that you ran
    #[arg(long, value_name = "CMD", group = "observation", needs = "exit_code")]
    command: Option<String>,
    /// Its exit status
    #[arg(long, value_name = "N", needs = "command", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// The tests that it ran, or the code that it checked
    #[arg(long, value_name = "TARGET", num_args = 1.., needs = "observation")]
    covers: Vec<String>,
    /// Its JUnit report: a file, or - for stdin; over MCP, a file in the root or the XML itself
    #[arg(long, value_name = "FILE", group = "observation", hide_short_help = true)]
    junit: Option<String>,
    /// A digest of its output
    #[arg(long, needs = "command", hide_short_help = true)]
    digest: Option<String>,
    /// A closed audit, which covers what it inspected
    #[arg(long, value_name = "ID", group = "observation", hide_short_help = true)]
    audit: Option<String>,
}

impl Observed {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let checkout = cx.checkout()?;
        let text = cx.input.optional_text("text", self.text.as_ref())?;
        let evidence = Evidence { text, ..self.run.evidence(cx, &checkout)? };
        let record = |work: &Work, _: &Stamp| take(work, Change::Evidenced(evidence.clone()));
        act(cx, self, &self.id, record, |work| {
            let support = Support::new(&checkout, work)?;
            let mut coverage = Coverage::new(cx.sheet, &support)?;
            coverage.freshness = work.current_evidence().last().map(|evidence| support.freshness(evidence));
            cx.sheet.reply(&Report::new(cx.sheet, work, coverage))
        })
    }
}

impl Run {
    pub(super) fn is_given(&self) -> bool {
        self.command.is_some() || self.junit.is_some() || self.audit.is_some()
    }

    pub(super) fn evidence(&self, cx: &Context, checkout: &Checkout<'_>) -> Result<Evidence> {
        let Context { input, ledger, tree, .. } = *cx;
        tree.require_one_root()?;
        let report = self.junit.as_ref().map(|given| junit::read(input, tree.root(), given)).transpose()?;
        let mut evidence = Evidence {
            id: new_id('e'),
            command: input.optional_text("command", self.command.as_ref())?,
            exit_code: self.exit_code,
            junit: report.as_ref().map(|report| report.run.clone()),
            digest: self.digest.as_ref().map(|digest| input.text("digest", digest, MAX_DIGEST_BYTES)).transpose()?,
            covers: cx.stored_targets(few("covers", &self.covers)?)?,
            commit: tree.head().cloned(),
            ..Evidence::default()
        };

        if let Some(report) = report.filter(|_| !evidence.covers.is_empty()) {
            let covers = passed::covers(checkout, &evidence.covers, &report)?;
            if evidence.covers.iter().any(|target| !covers.contains(target)) {
                evidence.claimed = mem::replace(&mut evidence.covers, covers);
            }
        }
        if let Some(id) = &self.audit {
            let audit = audit::read(ledger, id)?;
            evidence.covers.extend(inspected(checkout, &audit)?);
            evidence.audit = Some(audit.id);
        }
        if evidence.is_admissible() && !evidence.covers.is_empty() {
            anchor(checkout, &mut evidence)?;
        }
        Ok(evidence)
    }
}

/// An audit is evidence once it has closed, and only of code that is still as it was inspected.
fn inspected(checkout: &Checkout<'_>, audit: &Audit) -> Result<Vec<String>> {
    checkout.graph()?;
    let refuse = |cause: &str| {
        let error =
            Error::new(Code::EvidenceStale, format!("audit {} {cause}", audit.id), "finish it, or take it up anew");
        error.with_step(status_of(RecordKind::Audit, &audit.id))
    };
    if !matches!(audit.state, State::FixpointReached | State::BoundedFixpoint) {
        return Err(refuse(&format!("is {}", audit.state)));
    }

    let mut inspected = Vec::new();
    for (_, finding, _) in audit.findings() {
        let Some(anchor) = &finding.anchor else { continue };
        match Standing::at(checkout, anchor, finding.footing.as_ref()) {
            Standing { freshness, symbol: Some(symbol), .. } if freshness.holds() => {
                inspected.push(checkout.stored(symbol))
            }
            _ => return Err(refuse("has findings that no longer hold here")),
        }
    }
    Ok(inspected)
}
