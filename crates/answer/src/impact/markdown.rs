//! The answer as a comment on a pull request: a few lines, and the rest folded.
//!
//! All that comes from the repository is inside code, so no name can become a link, a mention or markup.

use lodemap_analysis::impact::Level;

use super::Report;
use super::pick::{FEW, SOME};
use super::write::route;
use crate::{Answer, Sheet, Text, count};

impl Report {
    pub fn markdown(&self, sheet: &Sheet) -> String {
        let mut out = Text::default();
        out.line(format_args!("### Impact: risk {}", self.risk.level.as_str()));
        out.blank();
        self.list_faults(&mut out);
        for reason in self.risk.reasons.iter().filter(|reason| reason.level == Level::Unknown) {
            out.line(format_args!("- **Not known:** {}", code(&reason.text)));
        }
        name_some(&mut out, "Routes", self.routes.total(), self.routes.iter().map(route));
        name_some(&mut out, "Untested", self.untested.total(), self.untested.iter().map(ToString::to_string));
        self.list_commands(&mut out);
        self.fold(&mut out, sheet);
        out.into_string()
    }

    fn list_faults(&self, out: &mut Text) {
        let [broken, dangling, ..] = self.faults();
        let certain = self.certain.broken + self.certain.dangling;
        let possible = self.broken.total() + self.dangling.total() - certain;
        if certain > 0 {
            out.line(format_args!("- **Broken ({certain}):**"));
            let shown: Vec<_> = broken.lines.iter().chain(&dangling.lines).take(SOME).collect();
            shown.iter().for_each(|fault| out.line(format_args!("  - {}", code(fault))));
            if certain > shown.len() {
                out.line(format_args!("  - and {} more", certain - shown.len()));
            }
        } else if self.changes_code() {
            out.line("- **Broken:** nothing for certain");
        }
        if possible > 0 {
            out.line(format_args!("- **May be broken:** {}, listed below", count(possible, "place")));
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
        let selected = self.of_suite(self.totals.tests);
        if commands.is_empty() {
            return out.line(format_args!("- **Run** {selected}, for which no command is known"));
        }
        out.line(format_args!(
            "- **Run** {selected}{}:",
            if self.testing.run_all.is_some() { ", or rather all" } else { "" }
        ));
        fence(out, "sh", &commands.join("\n"));
        if self.is_digest && !self.testing.tests.is_empty() {
            out.heading(format_args!("No command is known for {} of them.", self.testing.tests.total()));
        }
    }

    /// What the lines above leave out of the text form.
    fn fold(&self, out: &mut Text, sheet: &Sheet) {
        let mut rest = Text::default();
        self.write_risk(&mut rest);
        if self.is_digest {
            let shown = if self.certain.broken + self.certain.dangling > SOME { 0 } else { 2 };
            self.write_faults(&mut rest, &self.faults()[shown..]);
            self.write_tests_without_command(&mut rest);
            self.write_dependents(&mut rest);
            self.write_changes(&mut rest);
        } else {
            self.write_lists(&mut rest);
        }
        self.write_records(&mut rest);
        rest.blank();
        sheet.remarks(&self.windows()).iter().for_each(|remark| rest.line(remark));

        let changes = count(self.changed.total() + self.beyond_graph.total(), "change");
        let subject = if self.is_diff() { changes } else { count(self.targets.total(), "target") };
        out.heading(format_args!("<details><summary>{subject}, {}</summary>", count(self.totals.near, "dependent")));
        fence(out, "text", rest.into_string().trim_end());
        out.heading("</details>");
    }
}

/// One line for a list of `total` items, unless it is empty.
fn name_some(out: &mut Text, title: &str, total: usize, names: impl Iterator<Item = String>) {
    let names: Vec<_> = names.take(FEW).map(|name| code(&name)).collect();
    match total - names.len() {
        _ if total == 0 => {}
        0 => out.line(format_args!("- **{title} ({total}):** {}", names.join(", "))),
        more => out.line(format_args!("- **{title} ({total}):** {} and {more} more", names.join(", "))),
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
