//! What a diff breaks and nothing else, in the forms that editors, code scanning and agents' hosts read.

mod meanings;
mod reminder;

use std::collections::BTreeMap;

use lodemap_analysis::Snapshot;
use lodemap_analysis::check::Defect;
use serde::Serialize;
use serde_json::{Value, json};

pub use reminder::Reminder;

use crate::reply::remarks;
use crate::sarif::{Descriptor, Locator, Place};
use crate::{Answer, Page, Reply, Result, Sheet, Step, Text, Window, json_line, sarif};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A compiler's lines, for what is certain.
    Lines,
    Sarif,
    /// The workflow commands of GitHub Actions.
    Github,
}

/// A diff's defects, and how to answer with them.
pub struct Check<'a> {
    pub style: Style,
    pub defects: Vec<Defect>,
    /// Where there may be more.
    pub gaps: Vec<String>,
    /// The way from the top of the repository to the root. Hosting services want paths from the top.
    pub prefix: &'a str,
    pub failed: bool,
}

#[derive(Serialize)]
struct Listed {
    breaks: Page<Defect>,
    #[serde(skip)]
    failed: bool,
}

impl Check<'_> {
    pub fn reply(self, sheet: &Sheet, snapshot: &Snapshot) -> Result<Reply> {
        let Check { style, mut defects, gaps, prefix, failed } = self;
        defects.retain(|defect| defect.is_certain() || style != Style::Lines);
        let listed = Listed { breaks: sheet.page("breaks", defects, 0, Ok)?, failed };
        if sheet.form.json {
            gaps.into_iter().for_each(|gap| sheet.gaps.add(gap));
            return sheet.reply(&listed);
        }
        let locator = Locator::new(Some(snapshot), prefix);
        let located =
            listed.breaks.iter().filter(|_| style == Style::Sarif).map(|defect| sarif_result(&locator, defect));
        let results = located.collect::<Result<Vec<_>>>()?;
        sheet.fit(&listed, || {
            let omitted = listed.breaks.window.omitted(sheet);
            let remarks = remarks(omitted.as_slice(), &gaps);
            let mut body = Text::default();
            let mut aside = Text::default();
            match style {
                Style::Lines => {
                    listed.write(&mut body);
                    remarks.iter().for_each(|remark| aside.line(remark));
                }
                Style::Sarif => body.prose(&json_line(&sarif_log(&listed.breaks, &results, &remarks))),
                Style::Github => write_commands(&mut body, &listed.breaks, &remarks, prefix),
            }
            Reply { body: body.into_string(), aside: aside.into_string(), failed }
        })
    }
}

impl Answer for Listed {
    fn write(&self, out: &mut Text) {
        self.breaks.iter().for_each(|defect| out.line(error_line(defect)));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.breaks.window]
    }

    fn failed(&self) -> bool {
        self.failed
    }
}

pub fn error_line(Defect { path, line, column, message, .. }: &Defect) -> String {
    format!("{path}:{line}:{column}: error: {message}")
}

/// The request for all certain breaks since a commit, or else in the uncommitted diff.
pub fn all_breaks(since: Option<&String>) -> Step {
    let step = Step::new("impact").option("format", "breaks");
    match since {
        Some(commit) => step.option("since", format_args!("{commit:.12}")),
        None => step,
    }
}

/// SARIF and GitHub have the same words for it.
fn level(defect: &Defect) -> &'static str {
    if defect.is_certain() { "error" } else { "warning" }
}

fn hedged_message(defect: &Defect) -> String {
    format!("{}{}", if defect.is_certain() { "" } else { "possibly: " }, defect.message)
}

/// Each of a person's rules is a kind of its own.
fn sarif_rule(defect: &Defect) -> String {
    if defect.is_of_rule() { format!("{}/{}", defect.problem, defect.target) } else { defect.problem.to_owned() }
}

fn sarif_result(locator: &Locator<'_>, defect: &Defect) -> Result<Value> {
    let Defect { path, id, line, column, .. } = defect;
    let (location, hash) =
        locator.locate(&Place { path, id, first_line: *line, column: Some(*column), last_line: *line })?;
    Ok(json!({
        "ruleId": sarif_rule(defect),
        "level": level(defect),
        "message": sarif::message(&hedged_message(defect)),
        "locations": [location],
        "partialFingerprints": {"break/v1": format!("{:016x}", defect.fingerprint), "primaryLocationLineHash": hash},
    }))
}

/// `results` start with those of `defects`.
fn sarif_log(defects: &[Defect], results: &[Value], remarks: &[String]) -> Value {
    let notifications = remarks.iter().map(|remark| json!({"level": "warning", "message": sarif::message(remark)}));
    let run = json!({
        "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notifications)}],
        "results": results[..defects.len()],
    });
    let kinds: BTreeMap<_, _> =
        defects.iter().map(|defect| (sarif_rule(defect), (defect.kind, meanings::meaning(defect.kind)))).collect();
    let rules = kinds.iter().map(|(id, (kind, meaning))| Descriptor {
        id,
        level: "error",
        summary: meanings::summary(*kind),
        meaning,
        help: meanings::help(*kind),
    });
    sarif::log(&Vec::from_iter(rules), run)
}

fn write_commands(out: &mut Text, defects: &[Defect], remarks: &[String], prefix: &str) {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    for defect @ Defect { path, line, column, problem, .. } in defects {
        let file = data(&format!("{prefix}{path}")).replace(':', "%3A").replace(',', "%2C");
        let message = data(&hedged_message(defect));
        out.line(format_args!("::{} file={file},line={line},col={column},title={problem}::{message}", level(defect)));
    }
    for remark in remarks {
        out.line(format_args!("::notice title=lodemap::{}", data(remark)));
    }
}
