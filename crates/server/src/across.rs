//! One question to `north` or `find`, asked of several repositories and answered within one budget.

use std::sync::Arc;

use lodemap_answer::{Channel, Code, Error, Result, Text, clip, json_line};
use lodemap_service::{Call, Control, Options, Tool, Workspace};
use serde_json::{Value, json};

/// The `root` that stands for every repository that is served.
pub(crate) const EVERY_ROOT: &str = "*";

/// A smaller share of the budget would hold little but its own last lines.
const LEAST_SHARE: usize = 1500;
/// The most roots or failures that the last lines name.
const NAMED: usize = 5;
const MAX_FAILURE_CHARS: usize = 100;
/// How `find` can match a name, the weakest first.
const NAME_MATCHES: [&str; 4] = ["typo", "part", "spelling", "exact"];

/// The repositories that have something to say share the budget, the surest first.
pub(crate) fn across(
    workspaces: &[Arc<Workspace>],
    tool: &Tool,
    options: &Options,
    control: &Control,
) -> Result<String> {
    if !matches!(tool, Tool::North(_) | Tool::Find(_)) {
        let message = "only north and find can ask every repository";
        return Err(Error::new(Code::InvalidArgument, message, "set root to one repository"));
    }
    let asking = Asking { tool, options, control };
    let summary = asking.rank(workspaces)?;
    let ranked = &summary.ranked;

    let budget = if options.budget == 0 { usize::MAX } else { options.budget };
    let frame = |shown: usize| summary.render(&vec![String::new(); shown], options).len();
    let fewest = ranked.len().min(1);
    let most = ranked.len().min((budget / LEAST_SHARE).max(1));
    for shown in (fewest..=most).rev() {
        let Some(room) = budget.checked_sub(frame(shown)).filter(|&room| room > shown) else { continue };
        let share = if options.budget == 0 { 0 } else { room / shown.max(1) };
        let answer = |workspace: &&Workspace| asking.ask(workspace, |options| options.budget = share);
        match ranked[..shown].iter().map(answer).collect::<Result<Vec<_>>>() {
            Err(error) if error.code == Code::BudgetTooSmall => {}
            answers => return Ok(summary.render(&answers?, options)),
        }
    }
    Err(Error::new(Code::BudgetTooSmall, "the budget cannot hold one repository's answer", "raise it"))
}

struct Asking<'a> {
    tool: &'a Tool,
    options: &'a Options,
    control: &'a Control,
}

impl Asking<'_> {
    /// Fails only if every repository does.
    fn rank<'w>(&self, workspaces: &'w [Arc<Workspace>]) -> Result<Summary<'w>> {
        let mut answering = Vec::new();
        let mut failures = Vec::new();
        for workspace in workspaces {
            match self.strength(workspace) {
                Ok(strength) if strength > 0.0 => answering.push((strength, &**workspace)),
                Ok(_) => {}
                Err(error) => failures.push((name(workspace), error)),
            }
        }
        if failures.len() == workspaces.len()
            && let Some((_, error)) = failures.first()
        {
            return Err(error.clone());
        }

        answering.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let gap = |(root, error): &(String, Error)| format!("{root}: {}", clip(&error.message, MAX_FAILURE_CHARS));
        Ok(Summary {
            asked: workspaces.len(),
            ranked: answering.into_iter().map(|(_, workspace)| workspace).collect(),
            gaps: failures.iter().take(NAMED).map(gap).collect(),
        })
    }

    fn ask(&self, workspace: &Workspace, change: impl FnOnce(&mut Options)) -> Result<String> {
        let mut options = self.options.clone();
        options.named_roots = vec![name(workspace)];
        change(&mut options);
        let call = Call { workspace, options: &options, channel: Channel::Mcp, control: self.control };
        Ok(call.run(|cx| self.tool.run(cx))?.body)
    }

    /// How sure the repository's answer is, and 0 if it has none. Scores of two indexes do not compare, but these do.
    fn strength(&self, workspace: &Workspace) -> Result<f64> {
        let body = self.ask(workspace, |options| {
            options.json = true;
            options.budget = 0;
            options.limit = Some(1);
            options.offset = 0;
        })?;
        let answer: Value = serde_json::from_str(&body).unwrap_or_default();
        Ok(match (self.tool, answer["symbols"][0]["match"].as_str()) {
            (Tool::North(_), _) if answer["verdict"] == "abstain" => 0.0,
            (Tool::North(_), _) => 1.0 + answer["confidence"].as_f64().unwrap_or_default(),
            (_, Some(reason)) => match NAME_MATCHES.iter().position(|&known| known == reason) {
                Some(rank) => 2.0 + rank as f64,
                None => 1.0,
            },
            (_, None) => answer["total"].as_f64().unwrap_or_default(),
        })
    }
}

struct Summary<'a> {
    asked: usize,
    /// Those that have an answer, the surest first.
    ranked: Vec<&'a Workspace>,
    gaps: Vec<String>,
}

impl Summary<'_> {
    /// `answers` are those of the first of the ranked.
    fn render(&self, answers: &[String], options: &Options) -> String {
        if options.json { self.to_json(answers) } else { self.to_text(answers) }
    }

    fn to_json(&self, answers: &[String]) -> String {
        let rest = &self.ranked[answers.len()..];
        let mut omitted = Vec::new();
        if !rest.is_empty() {
            omitted.push(json!({"what": "repositories", "count": rest.len(), "next": way_to(rest)}));
        }
        let totals = json!({"asked": self.asked, "matched": self.ranked.len(), "omitted": omitted, "gaps": self.gaps});
        // The answers are JSON already, so they are spliced in after the opening brace.
        let answers: Vec<_> = answers.iter().map(|answer| answer.trim_end()).collect();
        format!("{{\"answers\":[{}],{}", answers.join(","), &json_line(&totals)[1..])
    }

    fn to_text(&self, answers: &[String]) -> String {
        let rest = &self.ranked[answers.len()..];
        let mut out = Text::default();
        out.line(format_args!("repositories with an answer: {} of {}", self.ranked.len(), self.asked));
        if !rest.is_empty() {
            out.line(format_args!("more repositories ({}): {}", rest.len(), way_to(rest)));
        }
        for gap in &self.gaps {
            out.line(format_args!("gap: {gap}"));
        }

        let mut text = out.into_string();
        for (workspace, answer) in self.ranked.iter().zip(answers) {
            let mut heading = Text::default();
            heading.line(format_args!("== {}", name(workspace)));
            text += &format!("\n{}{answer}", heading.into_string());
        }
        text
    }
}

/// How to get the answers that were left out.
fn way_to(rest: &[&Workspace]) -> String {
    let roots: Vec<String> = rest.iter().take(NAMED).map(|workspace| name(workspace)).collect();
    format!("the same with root set to {}", roots.join(" or "))
}

fn name(workspace: &Workspace) -> String {
    workspace.root().display().to_string()
}
