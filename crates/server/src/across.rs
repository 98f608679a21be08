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

struct Asking<'a> {
    tool: &'a Tool,
    options: &'a Options,
    control: &'a Control,
}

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
    let (mut ranked, mut failures) = (Vec::new(), Vec::new());
    for workspace in workspaces {
        match asking.strength(workspace) {
            Ok(strength) => ranked.extend((strength > 0.0).then_some((strength, &**workspace))),
            Err(error) => failures.push((name(workspace), error)),
        }
    }
    if let Some((_, error)) = failures.first().filter(|_| failures.len() == workspaces.len()) {
        return Err(error.clone());
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked: Vec<&Workspace> = ranked.into_iter().map(|(_, workspace)| workspace).collect();
    let gaps = failures.iter().take(NAMED).map(|(root, error)| format!("{root}: {}", clip(&error.message, 100)));
    let summary = Summary { asked: workspaces.len(), ranked: &ranked, gaps: gaps.collect() };

    let budget = if options.budget == 0 { usize::MAX } else { options.budget };
    let frame = |shown: usize| summary.render(&vec![String::new(); shown], options).len();
    for shown in (ranked.len().min(1)..=ranked.len().min((budget / LEAST_SHARE).max(1))).rev() {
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

impl Asking<'_> {
    fn ask(&self, workspace: &Workspace, change: impl FnOnce(&mut Options)) -> Result<String> {
        let mut options = self.options.clone();
        options.named_root = Some(name(workspace));
        change(&mut options);
        let call = Call { workspace, options: &options, channel: Channel::Mcp, control: self.control };
        Ok(call.run(|cx| self.tool.run(cx))?.body)
    }

    /// How sure the repository's answer is, and 0 if it has none. Scores of two indexes do not compare, but these do.
    fn strength(&self, workspace: &Workspace) -> Result<f64> {
        let body = self.ask(workspace, |it| (it.json, it.budget, it.limit, it.offset) = (true, 0, Some(1), 0))?;
        let answer: Value = serde_json::from_str(&body).unwrap_or_default();
        Ok(match (self.tool, answer["symbols"][0]["match"].as_str()) {
            (Tool::North(_), _) if answer["verdict"] == "abstain" => 0.0,
            (Tool::North(_), _) => 1.0 + answer["confidence"].as_f64().unwrap_or_default(),
            (_, Some(reason)) => {
                1.0 + ["typo", "part", "spelling", "exact"]
                    .iter()
                    .position(|it| *it == reason)
                    .map_or(0.0, |at| at as f64 + 1.0)
            }
            (_, None) => answer["total"].as_f64().unwrap_or_default(),
        })
    }
}

struct Summary<'a> {
    asked: usize,
    ranked: &'a [&'a Workspace],
    gaps: Vec<String>,
}

impl Summary<'_> {
    fn render(&self, answers: &[String], options: &Options) -> String {
        let rest = &self.ranked[answers.len()..];
        let roots: Vec<String> = rest.iter().take(NAMED).map(|workspace| name(workspace)).collect();
        let next = format!("the same with root set to {}", roots.join(" or "));
        if options.json {
            let omitted = Vec::from_iter(
                (!rest.is_empty()).then(|| json!({"what": "repositories", "count": rest.len(), "next": next})),
            );
            let tail = json_line(
                &json!({"asked": self.asked, "matched": self.ranked.len(), "omitted": omitted, "gaps": self.gaps}),
            );
            return format!(
                "{{\"answers\":[{}],{}",
                answers.iter().map(|it| it.trim_end()).collect::<Vec<_>>().join(","),
                &tail[1..]
            );
        }
        let mut out = Text::default();
        out.line(format_args!("repositories with an answer: {} of {}", self.ranked.len(), self.asked));
        if !rest.is_empty() {
            out.line(format_args!("more repositories ({}): {next}", rest.len()));
        }
        self.gaps.iter().for_each(|gap| out.line(format_args!("gap: {gap}")));
        self.ranked.iter().zip(answers).fold(out.into_string(), |text, (workspace, answer)| {
            let mut heading = Text::default();
            heading.line(format_args!("== {}", name(workspace)));
            format!("{text}\n{}{answer}", heading.into_string())
        })
    }
}

fn name(workspace: &Workspace) -> String {
    workspace.root().display().to_string()
}
