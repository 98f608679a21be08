//! The answer as a comment on a pull request: a few lines, and the rest folded.
//!
//! All that comes from the repository is inside code, so no name can become a link, a mention or markup.

use lodemap_analysis::check::Defect;
use lodemap_analysis::impact::Level;

use super::Report;
use super::pick::{FEW, SOME};
use super::write::route;
use crate::reply::remarks;
use crate::{Answer, Sheet, Text, count};

impl Report {
    pub fn markdown(&self, sheet: &Sheet, defects: &[Defect]) -> String {
        let mut out = Text::default();
        out.line(format_args!("### Impact: risk {}", self.risk.level.as_str()));
        out.blank();
        let (certain, possible): (Vec<_>, Vec<_>) = defects.iter().partition(|defect| defect.is_certain());
        if !certain.is_empty() {
            list_by_cause(&mut out, &certain);
        } else if self.changes_code() {
            self.give_reasons(&mut out);
            out.line("- **Broken:** nothing for certain");
        }
        let changed_calls = self.unchanged_calls.iter().map(|site| format!("{}:{}", site.path, site.line));
        name_some(&mut out, "May be broken", possible.len(), possible.iter().map(|defect| place(defect)));
        name_some(&mut out, "Not updated for a changed signature", self.unchanged_calls.total(), changed_calls);
        for reason in self.risk.reasons.iter().filter(|reason| reason.level == Level::Unknown) {
            out.line(format_args!("- **Not known:** {}", code(&reason.text)));
        }
        name_some(&mut out, "Routes", self.routes.total(), self.routes.iter().map(route));
        name_some(&mut out, "Untested", self.untested.total(), self.untested.iter().map(ToString::to_string));
        self.list_commands(&mut out);
        self.fold(&mut out, sheet);
        out.into_string()
    }

    /// Those that set the level. Only the reasons for `unknown` quote the repository, and they have lines of their own.
    fn give_reasons(&self, out: &mut Text) {
        let gravest = self.risk.reasons.iter().filter(|reason| reason.level == self.risk.level);
        let texts: Vec<_> = gravest.map(|reason| reason.text.as_str()).collect();
        if matches!(self.risk.level, Level::Medium | Level::High) {
            out.line(format_args!("- **Why:** {}", texts.join("; ")));
        }
    }

    fn list_commands(&self, out: &mut Text) {
        let commands = self.testing.commands.all();
        if self.totals.tests == 0 {
            if self.changes_code() {
                out.line("- **Run:** no test is known to reach this change");
            }
            return;
        }
        let scope = if self.testing.run_all.is_some() { "Run all" } else { "Run" };
        let without_command = match self.testing.tests.total() {
            _ if commands.is_empty() => "; no command is known for them".to_owned(),
            tests if tests > 0 && self.is_digest => format!("; no command is known for {tests} of them"),
            _ => String::new(),
        };
        out.line(format_args!("- **{scope}:** {} can reach this{without_command}", self.of_suite(self.totals.tests)));
        if !commands.is_empty() {
            fence(out, "sh", &commands.join("\n"));
        }
    }

    /// What the lines above leave out of the text form.
    fn fold(&self, out: &mut Text, sheet: &Sheet) {
        let mut rest = Text::default();
        self.write_risk(&mut rest);
        if self.is_digest {
            let [_, _, possible @ ..] = self.faults();
            self.write_faults(&mut rest, &possible);
            self.write_tests_without_command(&mut rest);
            self.write_dependents(&mut rest);
            self.write_changes(&mut rest);
        } else {
            self.write_lists(&mut rest);
        }
        self.write_records(&mut rest);
        rest.blank();
        // A reviewer has no command to repeat, and each heading of a digest counts its whole list.
        let windows = if self.is_digest { Vec::new() } else { self.windows() };
        let omitted: Vec<_> = windows.iter().filter_map(|window| window.omitted(sheet)).collect();
        remarks(&omitted, &sheet.all_gaps()).iter().for_each(|remark| rest.line(remark));

        let changes = count(self.changed.total() + self.beyond_graph.total(), "change");
        let subject = if self.is_diff() { changes } else { count(self.targets.total(), "target") };
        out.heading(format_args!("<details><summary>{subject}, {}</summary>", count(self.totals.near, "dependent")));
        fence(out, "text", rest.into_string().trim_end());
        out.heading("</details>");
    }
}

/// One line for each of the first messages, with its places.
fn list_by_cause(out: &mut Text, defects: &[&Defect]) {
    out.line(format_args!("- **Broken ({}):**", defects.len()));
    let mut rest = defects.to_vec();
    for _ in 0..SOME {
        let Some(Defect { message, .. }) = rest.first().copied() else { return };
        let alike: Vec<_> = rest.extract_if(.., |defect| defect.message == *message).collect();
        out.line(format_args!("  - {}: {}", some_of(alike.len(), alike.into_iter().map(place)), code(message)));
    }
    if !rest.is_empty() {
        out.line(format_args!("  - and {} more", rest.len()));
    }
}

fn place(defect: &Defect) -> String {
    format!("{}:{}", defect.path, defect.line)
}

/// One line for a list of `total` items, unless it is empty.
fn name_some(out: &mut Text, title: &str, total: usize, names: impl Iterator<Item = String>) {
    if total > 0 {
        out.line(format_args!("- **{title} ({total}):** {}", some_of(total, names)));
    }
}

fn some_of(total: usize, names: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = names.take(FEW).map(|name| code(&name)).collect();
    match total - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn code(text: &str) -> String {
    match longest_ticks(text) {
        0 => format!("`{text}`"),
        longest => format!("{ticks} {text} {ticks}", ticks = "`".repeat(longest + 1)),
    }
}

fn fence(out: &mut Text, language: &str, text: &str) {
    let ticks = "`".repeat(longest_ticks(text).max(2) + 1);
    out.heading(format_args!("{ticks}{language}"));
    out.prose(text);
    out.line(ticks);
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
