//! An audit's report as Markdown, for people, and as SARIF 2.1.0, for code scanning tools. Neither is cut.

use lodemap_ledger::audit::{Audit, State, Verdict};
use lodemap_records::{Checkout, Spot};
use serde::Serialize;
use serde_json::{Value, json};

use super::report::{self, Found, KeptOut, Overview, Waiting};
use crate::sarif::{self, message};
use crate::text::json_line;
use crate::{Answer, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Sarif,
}

/// The whole report.
#[derive(Serialize)]
pub struct Document {
    #[serde(skip)]
    markup: Markup,
    #[serde(flatten)]
    overview: Overview,
    findings: Vec<Found>,
    frontier: Vec<Waiting>,
    boundary: Vec<KeptOut>,
    edits_outside_repair: Vec<Spot>,
}

impl Answer for Document {
    fn write(&self, out: &mut Text) {
        let Overview { id, state, goal, meaning, .. } = &self.overview;
        out.line(format_args!("# Audit {id}: {}", escaped(state.as_str())));
        for paragraph in goal.iter().chain(&self.overview.lines()).chain([meaning]) {
            out.heading(escaped(paragraph));
        }
        let findings = self.findings.iter().map(|found| {
            let words = [found.finding.as_str(), found.impact.as_str(), found.state, &found.by.actor];
            row(&found.spot, words.into_iter().chain([found.text.as_deref().unwrap_or_default()]))
        });
        table(out, "Findings", &["finding", "impact", "state", "by", "text"], findings);
        table(out, "Frontier", &["why"], self.frontier.iter().map(|item| row(&item.spot, [item.why.as_str()])));
        let boundary = self.boundary.iter().map(|item| row(&item.spot, [item.reason.as_str(), &item.why]));
        table(out, "Boundary (not inspected)", &["kept out by", "why"], boundary);
        let strayed = self.edits_outside_repair.iter().map(|spot| row(spot, []));
        table(out, "Edited outside what may be repaired", &[], strayed);
    }

    fn verbatim(&self) -> Option<String> {
        if self.markup == Markup::Sarif {
            return Some(json_line(&self.sarif()));
        }
        let mut out = Text::default();
        self.write(&mut out);
        Some(out.into_string())
    }
}

impl Document {
    pub fn new(checkout: &Checkout<'_>, audit: &Audit, strayed: &[String], markup: Markup) -> Document {
        let findings = report::findings(checkout, audit);
        Document {
            markup,
            overview: Overview::new(checkout, audit, &findings),
            findings,
            frontier: audit.frontier().into_iter().map(|object| Waiting::new(checkout, object)).collect(),
            boundary: report::boundary(checkout, audit),
            edits_outside_repair: strayed.iter().map(|id| checkout.spot(id)).collect(),
        }
    }

    fn sarif(&self) -> Value {
        let rules = Verdict::ALL
            .iter()
            .map(|verdict| json!({"id": verdict, "defaultConfiguration": {"level": level(*verdict)}}));
        let reported =
            self.findings.iter().filter(|found| found.finding != Verdict::NoIssue && found.state != "superseded");
        let run = json!({
            "automationDetails": {"id": format!("audit/{}", self.overview.id), "description": message(&self.overview.meaning)},
            "invocations": [{
                "executionSuccessful": matches!(self.overview.state, State::FixpointReached | State::BoundedFixpoint),
                "toolExecutionNotifications": self.notifications(),
            }],
            "results": Vec::from_iter(reported.map(result)),
            "properties": self.overview,
        });
        sarif::log(rules.collect(), run)
    }

    /// What the findings do not cover.
    fn notifications(&self) -> Vec<Value> {
        let warning =
            |spot, text: &str| json!({"level": "warning", "message": message(text), "locations": [location(spot)]});
        let mut warnings = Vec::new();
        for item in &self.boundary {
            warnings.push(warning(&item.spot, &format!("Not inspected ({}): {}", item.reason, item.why)));
        }
        for item in &self.frontier {
            warnings.push(warning(&item.spot, &format!("Still on the frontier: {}", item.why)));
        }
        for spot in &self.edits_outside_repair {
            warnings.push(warning(spot, "Edited outside what may be repaired"));
        }
        warnings
    }
}

fn result(found: &Found) -> Value {
    json!({
        "ruleId": found.finding,
        "level": level(found.finding),
        "message": message(found.text.as_deref().unwrap_or(found.finding.as_str())),
        "locations": [location(&found.spot)],
        "partialFingerprints": {"symbol/v1": found.spot.id()},
        "properties": {"impact": found.impact, "state": found.state, "freshness": found.freshness, "actor": found.by.actor},
    })
}

fn level(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Issue | Verdict::Conflict => "error",
        Verdict::Assumption | Verdict::Unknown => "warning",
        Verdict::Info => "note",
        Verdict::NoIssue => "none",
    }
}

fn location(spot: &Spot) -> Value {
    let region = match spot {
        Spot::Here(brief) => Some(json!({"startLine": brief.start_line, "endLine": brief.end_line})),
        Spot::Absent { .. } => None,
    };
    sarif::location(spot.id().split("::").next().unwrap_or_default(), region, spot.id())
}

fn table(out: &mut Text, title: &str, columns: &[&str], rows: impl ExactSizeIterator<Item = String>) {
    if rows.len() > 0 {
        out.heading(format_args!("## {title}"));
        out.heading(format_args!("| {} |", [&["symbol"], columns].concat().join(" | ")));
        out.line("|---".repeat(columns.len() + 1) + "|");
        for row in rows {
            out.line(row);
        }
    }
}

fn row<'a>(spot: &Spot, cells: impl IntoIterator<Item = &'a str>) -> String {
    let mut row = vec![escaped(&spot.to_string())];
    row.extend(cells.into_iter().map(escaped));
    format!("| {} |", row.join(" | "))
}

/// Text on one line, in which nothing is markup. An underscore inside a word never is.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect();
    let is_word = |at: usize| characters.get(at).is_some_and(|c| c.is_alphanumeric());
    let is_markup = |at: usize, c| match c {
        '_' => !(is_word(at.wrapping_sub(1)) && is_word(at + 1)),
        '-' | '+' | '#' | '=' => at == 0,
        _ => "\\`*[]<>|&~$".contains(c),
    };

    let mut escaped = String::new();
    for (at, &c) in characters.iter().enumerate() {
        if is_markup(at, c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
