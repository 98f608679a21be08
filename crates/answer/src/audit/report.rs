//! An audit's progress and findings, as they stand in this checkout.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use lodemap_ledger::Stamp;
use lodemap_ledger::audit::{Audit, Barrier, Finding, Follow, Impact, Item, Kind, Object, State, Verdict};
use lodemap_model::Freshness;
use lodemap_records::audit::Standing;
use lodemap_records::{By, Checkout, Spot, headline, instant};
use lodemap_selectors::Selector;
use lodemap_store::now;
use serde::Serialize;

use super::{offer_callees, step, take_up};
use crate::{Answer, Channel, Page, Result, Sheet, Text, Window, rules};

const SHOWN: usize = 50;
const CAUSES: usize = 3;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    overview: Overview,
    findings: Page<Found>,
    frontier: Page<Waiting>,
    boundary: Page<KeptOut>,
    edits_outside_repair: Page<Spot>,
    /// The command by which a person keeps a closed audit's selector as a rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    as_rule: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Overview {
    pub(super) id: String,
    pub(super) state: State,
    pub(super) goal: Option<String>,
    kind: Kind,
    scope: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
    depth: u32,
    max_objects: u32,
    follow: Follow,
    repair: Vec<String>,
    from: Option<String>,
    started: By,
    #[serde(flatten)]
    counts: Counts,
    /// How many findings are on code that is the same in this checkout.
    holding: usize,
    /// How many findings are to be checked again.
    stale: usize,
    /// What the state does and does not say.
    pub(super) meaning: String,
}

#[derive(Serialize)]
pub(super) struct Counts {
    inspected: usize,
    pending: usize,
    kept_out: usize,
}

#[derive(Serialize)]
pub(super) struct Found {
    #[serde(flatten)]
    pub(super) spot: Spot,
    pub(super) finding: Verdict,
    pub(super) impact: Impact,
    pub(super) text: Option<String>,
    /// `current`, `recheck`, `superseded`, or `unchecked` where this checkout cannot tell.
    pub(super) state: &'static str,
    pub(super) freshness: Freshness,
    /// The first of what it rests on that has changed, unless its own symbol has.
    changed: Vec<String>,
    depth: u32,
    #[serde(flatten)]
    pub(super) by: By,
}

#[derive(Serialize)]
pub(super) struct Waiting {
    #[serde(flatten)]
    pub(super) spot: Spot,
    depth: u32,
    pub(super) why: String,
    /// The like items that one finding may settle with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) group: Option<String>,
    /// Who holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    leased: Option<Holder>,
}

#[derive(Serialize)]
struct Holder {
    lease: String,
    actor: String,
    until: String,
}

#[derive(Serialize)]
pub(super) struct KeptOut {
    #[serde(flatten)]
    pub(super) spot: Spot,
    pub(super) reason: Barrier,
    pub(super) why: String,
}

impl Report {
    /// The report that ends a write. Its lists go on in `audit status`.
    pub fn new(sheet: &Sheet, checkout: &Checkout<'_>, audit: &Audit, strayed: &[String]) -> Result<Report> {
        let mut findings = findings(checkout, audit);
        let mut overview = Overview::new(checkout, audit, &findings);
        overview.goal = overview.goal.map(|goal| sheet.shortened(&goal));
        overview.meaning = sheet.shortened(&overview.meaning);
        let shortened =
            |found: Found| Ok(Found { text: found.text.as_ref().map(|text| sheet.shortened(text)), ..found });

        let has_more = overview.counts.pending > 0 || findings.iter().any(|found| found.state == "recheck");
        match audit.state {
            State::Open => {
                sheet.suggest(step(if has_more { "next" } else { "close" }, &audit.id));
                offer_callees(sheet, checkout, audit);
            }
            _ if has_more => sheet.suggest(take_up(&audit.id).why("audits just what does not hold")),
            _ => sheet.suggest_obvious(step("status", &audit.id).option("format", "markdown")),
        }

        // Most of a selector's matches are in order, and their number says so.
        if audit.terms.selector.is_some() && sheet.form.is_default_text() {
            findings.retain(|found| found.finding != Verdict::NoIssue || found.state != "current");
        }

        let rest = || step("status", &audit.id);
        let waiting = |object| Ok(Waiting { leased: holder(audit, object), ..Waiting::new(checkout, object) });
        let spot = |id: String| Ok(checkout.spot(&id));
        Ok(Report {
            overview,
            findings: sheet.page_of(rest(), "findings", findings, SHOWN, shortened)?,
            frontier: sheet.page_of(rest(), "frontier items", audit.frontier(), SHOWN, waiting)?,
            boundary: sheet.page_of(rest(), "boundary items", boundary(checkout, audit), SHOWN, Ok)?,
            edits_outside_repair: sheet.page_of(rest(), "edits", strayed.into(), SHOWN, spot)?,
            as_rule: as_rule(sheet, audit),
        })
    }
}

/// It is a person's command, and so is spelt for a shell whoever asks.
fn as_rule(sheet: &Sheet, audit: &Audit) -> Option<String> {
    let selector = audit.terms.selector.as_ref()?;
    let is_lasting = Selector::parse(selector).is_ok_and(|selector| !selector.asks_for_changes());
    let is_closed = matches!(audit.state, State::FixpointReached | State::BoundedFixpoint);
    let adding = rules::adding(selector, "WHY").within(&sheet.form.named_roots);
    (is_lasting && is_closed).then(|| adding.spell(Channel::Cli))
}

impl Overview {
    pub(super) fn new(checkout: &Checkout<'_>, audit: &Audit, findings: &[Found]) -> Overview {
        let terms = audit.terms.clone();
        let caveat = "This says what was looked at, not that the code is correct.";
        let meaning = match (audit.state, &audit.reason) {
            (State::Open, _) => "Unfinished.".to_owned(),
            (State::FixpointReached, _) => format!("All that the findings led to was inspected. {caveat}"),
            (State::BoundedFixpoint, _) => format!("All but the boundary was inspected. {caveat}"),
            (State::Abandoned, None) => "Given up unfinished.".to_owned(),
            (State::Abandoned, Some(reason)) => format!("Given up unfinished: {reason}"),
        };
        Overview {
            id: audit.id.clone(),
            state: audit.state,
            goal: terms.goal,
            kind: terms.kind,
            scope: terms.scope,
            selector: terms.selector,
            depth: terms.depth,
            max_objects: terms.max_objects,
            follow: terms.follow,
            repair: terms.repair.iter().map(|id| checkout.shown(id)).collect(),
            from: terms.from,
            started: By::from(&audit.started),
            counts: Counts::of(audit),
            holding: findings.iter().filter(|found| found.freshness.holds()).count(),
            stale: findings.iter().filter(|found| found.state == "recheck").count(),
            meaning,
        }
    }

    /// The terms and the progress, a sentence each.
    pub(super) fn lines(&self) -> Vec<String> {
        let Overview { kind, depth, max_objects, follow, counts, holding, .. } = self;
        let scope = headline(&self.scope.join(", "));
        let leave = if self.repair.is_empty() {
            "read-only".into()
        } else {
            format!("may edit {}", headline(&self.repair.join(", ")))
        };
        let holding = if counts.inspected > 0 {
            format!("; {holding} of {} findings hold here", counts.inspected)
        } else {
            String::new()
        };
        vec![
            format!(
                "{kind} audit of {scope}; follows {follow} to depth {depth}, at most {max_objects} objects; {leave}"
            ),
            format!("{counts}{holding}"),
        ]
    }
}

impl Counts {
    pub(super) fn of(audit: &Audit) -> Counts {
        let pending = audit.objects.values().filter(|object| object.pending).count();
        Counts { inspected: audit.findings().count(), pending, kept_out: audit.boundary.len() }
    }
}

impl Waiting {
    pub(super) fn new(checkout: &Checkout<'_>, object: &Object) -> Waiting {
        let why = match &object.finding {
            Some((finding, _)) => {
                let shifted = Standing::of(checkout, &object.item.symbol, finding).shifted(checkout);
                let what =
                    if shifted.is_empty() { "edited".into() } else { headline(&shifted.join(", ")) + " changed" };
                let text = finding.text.as_ref().map(|text| format!(" ({})", headline(text))).unwrap_or_default();
                format!("recheck: {what} since `{}`{text}", finding.verdict)
            }
            None => why(checkout, &object.item),
        };
        Waiting {
            spot: checkout.spot(&object.item.symbol),
            depth: object.item.depth,
            why,
            group: object.item.group.clone(),
            leased: None,
        }
    }
}

/// The most pressing first.
pub(super) fn findings(checkout: &Checkout<'_>, audit: &Audit) -> Vec<Found> {
    let found = |(object, finding, by): (&Object, &Finding, &Stamp)| {
        let standing = Standing::of(checkout, &object.item.symbol, finding);
        let Standing { freshness, symbol, .. } = standing;
        let changed = standing.shifted(checkout).into_iter().take(CAUSES).collect();
        let state = match freshness {
            _ if object.superseded_by.is_some() => "superseded",
            Freshness::Changed | Freshness::Gone => "recheck",
            _ if object.pending => "recheck",
            Freshness::Fresh | Freshness::Moved => "current",
            Freshness::Elsewhere | Freshness::Unknown => "unchecked",
        };
        let spot = symbol.map_or_else(|| checkout.spot(&object.item.symbol), |symbol| Spot::Here(symbol.into()));
        let Finding { verdict, impact, text, .. } = finding.clone();
        Found {
            spot,
            finding: verdict,
            impact,
            text,
            state,
            freshness,
            changed,
            depth: object.item.depth,
            by: by.into(),
        }
    };
    let mut findings: Vec<Found> = audit.findings().map(found).collect();
    findings.sort_by_key(|found| (Reverse(found.finding), found.state != "recheck", found.depth));
    findings
}

pub(super) fn boundary(checkout: &Checkout<'_>, audit: &Audit) -> Vec<KeptOut> {
    let mut boundary: Vec<_> = audit.boundary.values().collect();
    boundary.sort_by_key(|(item, barrier)| (*barrier, Reverse(item.risk)));
    let kept_out = |(item, reason): &(Item, Barrier)| KeptOut {
        spot: checkout.spot(&item.symbol),
        reason: *reason,
        why: why(checkout, item),
    };
    boundary.into_iter().map(kept_out).collect()
}

fn why(checkout: &Checkout<'_>, item: &Item) -> String {
    item.from.as_ref().map_or_else(|| item.why.clone(), |from| format!("{} {}", item.why, checkout.shown(from)))
}

fn holder(audit: &Audit, object: &Object) -> Option<Holder> {
    let (lease, held) = audit.leases.get_key_value(audit.holder(object, now())?)?;
    Some(Holder { lease: lease.clone(), actor: held.actor.clone(), until: instant(held.until) })
}

impl Report {
    /// A finding that settled a group is said once.
    fn write_findings(&self, out: &mut Text) {
        let unlisted = self.overview.counts.inspected - self.findings.total();
        if unlisted > 0 {
            out.line(format_args!("{unlisted} with no issue"));
        }
        if !self.findings.is_empty() {
            out.heading("findings:");
        }
        for same in self.findings.chunk_by(|a, b| self.overview.selector.is_some() && a.said() == b.said()) {
            out.line(&same[0]);
            same[1..].iter().for_each(|found| out.line(format_args!("{}: the same", found.spot)));
        }
    }
}

impl Found {
    fn said(&self) -> impl PartialEq {
        (self.finding, self.impact, &self.text, self.state, self.freshness, &self.changed, &self.by.actor)
    }
}

impl Answer for Report {
    fn write(&self, out: &mut Text) {
        let Overview { id, state, goal, meaning, .. } = &self.overview;
        let goal = goal.as_ref().map(|goal| format!(": {goal}")).unwrap_or_default();
        out.line(format_args!("audit {id} {state}{goal}"));
        for line in self.overview.lines() {
            out.line(line);
        }
        if *state != State::Open {
            out.line(meaning);
        }
        out.section("edited outside what may be repaired", &self.edits_outside_repair);
        self.write_findings(out);
        out.section("frontier", &self.frontier);
        out.section("boundary (not inspected)", &self.boundary);
        if let Some(command) = &self.as_rule {
            out.heading(format_args!("A person can have later edits checked for new matches: {command}"));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.findings.window, &self.frontier.window, &self.boundary.window, &self.edits_outside_repair.window]
    }
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} inspected, {} on the boundary, {} on the frontier", self.inspected, self.kept_out, self.pending)
    }
}

impl Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, {}", self.spot, self.finding, self.impact)?;
        match (self.state, self.freshness) {
            ("current", Freshness::Fresh) => {}
            (state, _) if !self.changed.is_empty() => write!(f, " [{state}: {} changed]", self.changed.join(", "))?,
            (state, freshness) => write!(f, " [{state}: {}]", freshness.as_str())?,
        }
        if let Some(text) = &self.text {
            write!(f, ": {text} ({})", self.by.actor)?;
        }
        Ok(())
    }
}

impl Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: depth {}, {}", self.spot, self.depth, self.why)?;
        self.group.iter().try_for_each(|group| write!(f, " ({group})"))?;
        let Some(Holder { lease, actor, until }) = &self.leased else { return Ok(()) };
        if lease == actor {
            write!(f, " [held by {actor} until {until}]")
        } else {
            write!(f, " [held by {actor} until {until}, lease {lease}]")
        }
    }
}

impl Display for KeptOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.spot, self.reason, self.why)
    }
}
