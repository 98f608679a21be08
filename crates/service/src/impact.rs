//! `impact`: what a change reaches, what it breaks, and which tests to run.

use std::env;
use std::fs::File;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use lodemap_analysis::change::{Change, Comparison, Extent, new_side};
use lodemap_analysis::check::{Defect, blind_spots, defects};
use lodemap_analysis::impact::{Assessment, outdated_docs, partners};
use lodemap_analysis::selection::runner_ids;
use lodemap_analysis::{Gaps, Snapshot};
use lodemap_answer::check::{Check, Style};
use lodemap_answer::impact::{Background, Detail, Report};
use lodemap_answer::{Channel, Code, Error, Form, PATCH_MEND, Reply, Result};
use lodemap_graph::SymbolId;
use lodemap_records::audit::undermined;
use lodemap_records::check::{News, Rules, Watch};
use lodemap_records::contracts::binding;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::overlap::{touching_change, unclaimed};
use lodemap_records::{Access, Checkout, Near};

use crate::input::{read_bytes, stdin_bytes, too_long};
use crate::{Context, Workspace};

/// pre-commit sets it to have its hooks check some commits. Nothing is staged then, so they would always pass.
const PRE_COMMIT_RANGE: &str = "PRE_COMMIT_FROM_REF";
const MAX_TARGETS: usize = 1000;
const MAX_PATCH_BYTES: usize = 32 << 20;
/// How many of the changed symbols and their direct dependents the ledger is asked about.
const ASKED_ABOUT: usize = 200;
/// How close a direct dependent is to the change, where a changed symbol has 1.
const DEPENDENT_CLOSENESS: f32 = 0.5;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Impact {
    /// Symbols, files or folders that you mean to change (none: the uncommitted diff)
    #[arg(group = "subject")]
    target: Vec<String>,
    /// The symbols that you mean to change, by a selector as in find
    #[arg(long = "where", value_name = "SELECTOR", conflicts_with_all = ["staged", "since", "diff", "check"])]
    selector: Option<String>,
    /// The staged diff
    #[arg(long, group = "subject")]
    staged: bool,
    /// All changes since the merge base with this ref
    #[arg(long, group = "subject", value_name = "REF")]
    since: Option<String>,
    /// A patch, applied or not: a file or - for stdin; over MCP, its text
    #[arg(long, group = "subject", value_name = "FILE")]
    diff: Option<String>,
    /// Fail if something is certain to be broken, or to break a rule; a pass is no all-clear
    #[arg(long, conflicts_with = "target", hide_short_help = true)]
    check: bool,
    /// Another form of the answer
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Format {
    /// Only the selected tests, one a line, as their runner names them
    Tests,
    /// For a pull-request comment
    Markdown,
    /// Only what is certain to be broken, as PATH:LINE:COLUMN: error: MESSAGE
    Breaks,
    /// Only what is or may be broken, as SARIF 2.1.0
    Sarif,
    /// The same as annotations for GitHub Actions
    Github,
}

/// The change that is asked about.
struct Subject {
    change: Change,
    /// The map of its new side, if that is not the work tree.
    new_side: Option<Snapshot>,
    /// What the diff cannot have seen, and the rules that were not checked.
    unseen: Vec<String>,
}

impl Impact {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, gaps, tree, ledger, .. } = *cx;
        if self.target.len() > MAX_TARGETS {
            let message = format!("there are more than {MAX_TARGETS} targets");
            return Err(Error::new(Code::InputTooLong, message, "name their folder, or ask about a diff"));
        }
        let style = self.format.and_then(Format::style);
        let is_diff = self.target.is_empty() && self.selector.is_none();
        if style.is_some() && !is_diff {
            let message = "this format lists what a diff breaks, and a target is no diff";
            return Err(Error::new(Code::InvalidArgument, message, "make the edit, and ask without a target"));
        }
        let Subject { change, new_side, unseen } = if is_diff {
            let patch = self.diff.as_ref().map(|given| patch_bytes(cx.channel, given)).transpose()?;
            let extent = if style.is_some() { Extent::Breaks } else { Extent::Whole };
            let range_start = env::var(PRE_COMMIT_RANGE).ok().filter(|_| self.staged && cx.channel == Channel::Cli);
            let comparison = range_start.as_deref().map_or(self.comparison(patch.as_deref()), Comparison::Since);
            Subject::of_diff(cx, comparison, extent)?
        } else {
            let targets = cx.targets_where(&self.target, self.selector.as_ref())?;
            Subject { change: Change::intended(cx.graph()?, &targets), new_side: None, unseen: Vec::new() }
        };
        let snapshot = match &new_side {
            Some(new_side) => new_side,
            None => cx.snapshot()?,
        };
        if let Some(style) = style {
            // Of the map's gaps, only those that bear on this diff are said.
            let gaps = Gaps::default();
            unseen.into_iter().for_each(|gap| gaps.add(gap));
            let defects = defects(snapshot, &change, &gaps)?;
            blind_spots(snapshot, &change, &defects, &gaps)?;
            let failed = self.check && defects.iter().any(Defect::is_certain);
            return Check { style, defects, gaps: gaps.to_vec(), prefix: tree.prefix(), failed }.reply(sheet, snapshot);
        }

        unseen.into_iter().for_each(|gap| gaps.add(gap));
        let checkout = Checkout::new(Ok(snapshot), tree, gaps)?;
        let recorded = checkout.recorded()?;
        let assessment = Assessment::of(snapshot, &change, recorded, gaps)?;
        let background = || background(ledger, &checkout, cx.workspace, gaps, &change, &assessment);
        let is_digest = sheet.form.is_default_text() && matches!(self.format, None | Some(Format::Markdown));
        let detail = if is_digest { Detail::Digest } else { Detail::Lists };
        let mut report = Report::new(sheet.quotes(snapshot), detail, &change, &assessment, recorded, background)?;

        report.failed = self.check && assessment.is_broken(&change);
        report.verbatim = match self.format {
            Some(Format::Tests) => Some(test_list(&sheet.form, snapshot, &assessment.tests.ranked())?),
            Some(Format::Markdown) => Some(report.markdown(sheet, &defects(snapshot, &change, &Gaps::default())?)),
            Some(Format::Breaks | Format::Sarif | Format::Github) | None => None,
        };
        sheet.reply(&report)
    }

    fn comparison<'a>(&'a self, patch: Option<&'a [u8]>) -> Comparison<'a> {
        match (&self.since, patch) {
            _ if self.staged => Comparison::Staged,
            (Some(reference), _) => Comparison::Since(reference),
            (_, Some(patch)) => Comparison::Patch(patch),
            (None, None) => Comparison::Uncommitted,
        }
    }
}

/// What has been broken that the agent of `watch` does not know of.
pub fn news(cx: &Context, watch: &Watch) -> Result<News> {
    let span = watch.span(cx.workspace.root())?;
    let comparison = span.since.as_deref().map_or(Comparison::Uncommitted, Comparison::Since);
    let (diff, snapshot) = cx.diff(comparison, Extent::Breaks)?;
    Ok(watch.news(snapshot, span, diff, &Rules::read(cx.ledger, cx.tree))?)
}

impl Format {
    /// That of a format which lists only what is broken.
    fn style(self) -> Option<Style> {
        match self {
            Format::Tests | Format::Markdown => None,
            Format::Breaks => Some(Style::Lines),
            Format::Sarif => Some(Style::Sarif),
            Format::Github => Some(Style::Github),
        }
    }
}

impl Subject {
    fn of_diff(cx: &Context, comparison: Comparison, extent: Extent) -> Result<Subject> {
        let (mut diff, work_tree) = cx.diff(comparison, extent)?;
        let new_side = new_side(work_tree, &mut diff)?;
        let snapshot = new_side.as_ref().unwrap_or(work_tree);
        let mut change = Change::of(snapshot, diff, extent)?;
        let mut unseen = Vec::from_iter(comparison.gap(work_tree.map()));
        unseen.extend(Rules::read(cx.ledger, cx.tree).enforce(snapshot, &mut change)?);
        Ok(Subject { change, new_side, unseen })
    }
}

/// The patch that `--diff` names. It stays bytes, since the files that it changes may be in any encoding.
fn patch_bytes(channel: Channel, given: &str) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::new(Code::InvalidPatch, format!("cannot read {given}: {cause}"), PATCH_MEND);
    let saved = match channel {
        Channel::Mcp if given.len() > MAX_PATCH_BYTES => return Err(too_long("patch", MAX_PATCH_BYTES)),
        Channel::Mcp => return Ok(given.into()),
        Channel::Cli if given == "-" => stdin_bytes("patch", MAX_PATCH_BYTES)?,
        Channel::Cli => &read_bytes(File::open(given), "patch", MAX_PATCH_BYTES, unreadable)?,
    };
    // PowerShell redirects into UTF-16.
    let mut patch = Vec::new();
    DecodeReaderBytesBuilder::new().utf8_passthru(true).build(saved).read_to_end(&mut patch).map_err(unreadable)?;
    Ok(patch)
}

fn background(
    ledger: &Access,
    checkout: &Checkout,
    workspace: &Workspace,
    gaps: &Gaps,
    change: &Change,
    assessment: &Assessment,
) -> Result<Background> {
    let map = checkout.map()?;
    let changed = assessment.seeds.iter().map(|seed| (seed.id, 1.0));
    let direct = assessment.direct().map(|id| (id, DEPENDENT_CLOSENESS));
    let near = Near::new(checkout, changed.chain(direct).take(ASKED_ABOUT))?;
    Ok(Background {
        findings: undermined(ledger, checkout, change, assessment.direct())?,
        changed_together: partners(map, &change.paths, || workspace.history(), gaps),
        docs: outdated_docs(map, change)?,
        work: touching_change(checkout, &ledger.glance(unclaimed), change, assessment.direct())?,
        clauses: binding(ledger, &near).into_iter().map(|bound| bound.clause).collect(),
        notes: for_task(ledger, &near, "")?,
    })
}

/// A page of the tests, one a line, as their runners name them.
fn test_list(form: &Form, snapshot: &Snapshot, tests: &[SymbolId]) -> Result<String> {
    let limit = form.limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
    let chosen: Vec<_> = tests.iter().copied().skip(form.offset).take(limit).collect();
    Ok(runner_ids(snapshot, &chosen)?.iter().map(|id| id.replace('\n', "\\n") + "\n").collect())
}
