//! An audit's report as Markdown, for people, and as SARIF 2.1.0, for code scanning tools. Neither is cut.

use lodemap_ledger::audit::{Audit, State, Verdict};
use lodemap_records::{Checkout, Spot};
use serde::Serialize;
use serde_json::{Value, json};

use super::report::{self, Found, KeptOut, Overview, Waiting};
use crate::sarif::{self, Descriptor, Locator, Place, message};
use crate::text::json_line;
use crate::{Answer, Result, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Sarif,
}

/// The whole report.
#[derive(Serialize)]
pub struct Document {
    /// Without it, the text is Markdown.
    #[serde(skip)]
    sarif: Option<Value>,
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
        if let Some(sarif) = &self.sarif {
            return Some(json_line(sarif));
        }
        let mut out = Text::default();
        self.write(&mut out);
        Some(out.into_string())
    }
}

impl Document {
    pub fn new(checkout: &Checkout<'_>, audit: &Audit, strayed: &[String], markup: Markup) -> Result<Document> {
        let findings = report::findings(checkout, audit);
        let mut document = Document {
            sarif: None,
            overview: Overview::new(checkout, audit, &findings),
            findings,
            frontier: audit.frontier().into_iter().map(|object| Waiting::new(checkout, object)).collect(),
            boundary: report::boundary(checkout, audit),
            edits_outside_repair: strayed.iter().map(|id| checkout.spot(id)).collect(),
        };
        if markup == Markup::Sarif {
            document.sarif = Some(document.sarif(&Locator::new(checkout.snapshot().ok(), checkout.tree.prefix()))?);
        }
        Ok(document)
    }

    fn sarif(&self, locator: &Locator<'_>) -> Result<Value> {
        let reported =
            self.findings.iter().filter(|found| found.finding != Verdict::NoIssue && found.state != "superseded");
        let run = json!({
            // What stands before the last slash is the category, in which an upload replaces the one before.
            "automationDetails": {"id": format!("audit/{}/", self.overview.id), "description": message(&self.overview.meaning)},
            "invocations": [{
                "executionSuccessful": matches!(self.overview.state, State::FixpointReached | State::BoundedFixpoint),
                "toolExecutionNotifications": self.notifications(locator)?,
            }],
            "results": reported.map(|found| result(locator, found)).collect::<Result<Vec<_>>>()?,
            "properties": self.overview,
        });
        Ok(sarif::log(&Vec::from_iter(Verdict::ALL.iter().copied().map(descriptor)), run))
    }

    /// What the findings do not cover.
    fn notifications(&self, locator: &Locator<'_>) -> Result<Vec<Value>> {
        let kept_out =
            self.boundary.iter().map(|item| (&item.spot, format!("Not inspected ({}): {}", item.reason, item.why)));
        let waiting = self.frontier.iter().map(|item| (&item.spot, format!("Still on the frontier: {}", item.why)));
        let strayed =
            self.edits_outside_repair.iter().map(|spot| (spot, "Edited outside what may be repaired".to_owned()));
        let warning = |(spot, text): (&Spot, String)| {
            Ok(json!({"level": "warning", "message": message(&text), "locations": [locator.locate(&place(spot))?.0]}))
        };
        kept_out.chain(waiting).chain(strayed).map(warning).collect()
    }
}

fn result(locator: &Locator<'_>, found: &Found) -> Result<Value> {
    let (location, hash) = locator.locate(&place(&found.spot))?;
    Ok(json!({
        "ruleId": found.finding,
        "level": level(found.finding),
        "message": message(found.text.as_deref().unwrap_or(found.finding.as_str())),
        "locations": [location],
        "partialFingerprints": {"symbol/v1": found.spot.id(), "primaryLocationLineHash": hash},
        "properties": {"impact": found.impact, "state": found.state, "freshness": found.freshness, "actor": found.by.actor},
    }))
}

fn descriptor(verdict: Verdict) -> Descriptor<'static> {
    let (summary, meaning) = match verdict {
        Verdict::Issue => {
            ("An audit found a fault", "Whoever inspected this code for the audit's goal found it at fault.")
        }
        Verdict::Conflict => {
            ("An audit found a conflict", "This code contradicts other code, or what is required of it.")
        }
        Verdict::Unknown => {
            ("An audit left a question open", "Whoever inspected this code could not tell whether it is right.")
        }
        Verdict::Assumption => {
            ("An audit rests on an assumption", "This code is right only if something holds that was not checked.")
        }
        Verdict::Info => {
            ("An audit left a remark", "Whoever inspected this code noted something that needs no action.")
        }
        Verdict::NoIssue => {
            ("An audit found nothing", "This code was inspected for the audit's goal, and nothing was found.")
        }
    };
    let help =
        "The message is the auditor's own. Once the code is mended, `lodemap audit start --from ID` inspects it again.";
    Descriptor { id: verdict.as_str(), level: level(verdict), summary, meaning, help }
}

fn level(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Issue | Verdict::Conflict => "error",
        Verdict::Assumption | Verdict::Unknown => "warning",
        Verdict::Info => "note",
        Verdict::NoIssue => "none",
    }
}

/// A symbol that is gone has the start of its file.
fn place(spot: &Spot) -> Place<'_> {
    let id = spot.id();
    match spot {
        Spot::Here(brief) => {
            Place { path: &brief.path, id, first_line: brief.start_line, column: None, last_line: brief.end_line }
        }
        Spot::Absent { .. } => {
            Place { path: id.split("::").next().unwrap_or(id), id, first_line: 1, column: None, last_line: 1 }
        }
    }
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
