//! The answer as a digest: what to mend, what to run, and the first of what is reached.

use super::pick::MANY;
use super::tests::{Commands, Testing};
use super::write::{Section, describe, other_file, owner, partner, route};
use super::{OtherFile, Report, Use};
use crate::{Page, Text, count};

impl Report {
    pub(super) fn write_digest(&self, out: &mut Text) {
        if !self.targets.is_empty() {
            out.line(format_args!("of {}", self.targets.join(", ")));
        }
        self.write_faults(out, &self.faults());
        if self.is_diff() {
            self.write_tests(out);
            self.write_exposure(out);
            self.write_dependents(out);
        } else {
            self.write_dependents(out);
            self.write_tests(out);
            self.write_exposure(out);
        }
        self.write_changes(out);
    }

    /// What is changed, and what usually goes with that.
    pub(super) fn write_changes(&self, out: &mut Text) {
        section(out, "changed", &self.changed, |out, changed| match changed.symbol.qualified() {
            "" => out.row(&changed.symbol.path, format_args!("{}: {}", changed.symbol, describe(changed))),
            name => out.site(&changed.symbol.path, changed.symbol.line, name, format_args!(": {}", describe(changed))),
        });
        section(out, "beyond the graph", &self.beyond_graph, |out, file| self.write_other_file(out, file));
        section(out, self.together_title(), &self.changed_together, |out, file| out.line(partner(file)));
        section(out, "docs that name it", &self.docs, |out, doc| {
            out.row(&doc.path, format_args!("{}:{} {}", doc.path, doc.line, doc.title));
        });
        section(out, "findings to recheck", &self.findings, |out, finding| out.line(finding));
    }

    /// What is broken, and then what may be. A fault has its whole path, as a compiler would give it.
    pub(super) fn write_faults(&self, out: &mut Text, faults: &[Section]) {
        for faults in faults.iter().filter(|faults| !faults.lines.is_empty()) {
            out.heading(&faults.title);
            faults.lines.iter().for_each(|line| out.line(line));
        }
        section(out, "not updated for a changed signature", &self.unchanged_calls, quote);
        section(out, "mentions that the map does not resolve", &self.mentions, quote);
        section(out, "possible counterparts of a model's field", &self.counterparts, quote);
    }

    fn write_tests(&self, out: &mut Text) {
        let Testing { tests, commands: commands @ Commands { first, safe }, run_all, coverage } = &self.testing;
        self.write_tests_without_command(out);
        let has_two_tiers = !safe.is_empty() && !first.is_empty() && safe != first;
        if has_two_tiers {
            out.heading("run first");
            first.iter().for_each(|command| out.line(command));
        }
        let all = commands.all();
        if !all.is_empty() {
            let verb = if has_two_tiers { "to be safe" } else { "run" };
            out.heading(format_args!("{verb} ({})", self.of_suite(self.totals.tests - tests.total())));
            run_all.iter().for_each(|why| out.line(format_args!("# {why}")));
            all.iter().for_each(|command| out.line(command));
        }
        if let Some(coverage) = coverage.as_ref().filter(|_| self.changes_code()) {
            out.heading(coverage);
        }
    }

    pub(super) fn write_tests_without_command(&self, out: &mut Text) {
        let tests = &self.testing.tests;
        if !tests.is_empty() {
            out.heading(format_args!("no command is known for these ({})", self.of_suite(tests.total())));
            tests.iter().for_each(|test| out.row(&test.symbol.path, test));
        }
    }

    pub(super) fn of_suite(&self, selected: usize) -> String {
        format!("{selected} of {}", count(self.totals.suite, "test"))
    }

    /// The routes that run the change, and the part of it that no test runs.
    fn write_exposure(&self, out: &mut Text) {
        if !self.routes.is_empty() {
            let names: Vec<_> = self.routes.iter().map(route).collect();
            out.heading(format_args!("routes ({}): {}", self.routes.total(), names.join(", ")));
        }
        out.symbols(format_args!("no test reaches ({})", self.untested.total()), self.untested.iter());
    }

    pub(super) fn write_dependents(&self, out: &mut Text) {
        if self.affected.is_empty() {
            return;
        }
        out.heading("nearest dependents");
        let mut grouped: Vec<_> = self.affected.iter().collect();
        let first_of_file = |path: &str| self.affected.iter().position(|other| other.symbol.path == path);
        grouped.sort_by_key(|affected| (affected.depth, first_of_file(&affected.symbol.path)));
        grouped.iter().for_each(|affected| affected.write_row(out));
        if !self.is_diff() && self.totals.near > self.affected.len() + MANY {
            self.most_affected().iter().for_each(|modules| out.line(modules));
        }
    }

    /// An edit leaves the lines that name a file as right as they were, so one place will do for them.
    fn write_other_file(&self, out: &mut Text, file: &OtherFile) {
        let is_kept = self.is_diff() && file.change.is_plain();
        match file.named_by.first().filter(|_| is_kept) {
            Some(Use { path, line, .. }) => {
                let others = if file.mentions > 1 { format!(" and {} more", file.mentions - 1) } else { String::new() };
                out.line(format_args!("{}: named at {path}:{line}{others}", file.path));
            }
            None => other_file(file).iter().for_each(|line| out.line(line)),
        }
    }
}

fn section<T>(out: &mut Text, title: &str, page: &Page<T>, row: impl Fn(&mut Text, &T)) {
    if !page.is_empty() {
        out.heading(format_args!("{title} ({})", page.total()));
        page.iter().for_each(|item| row(out, item));
    }
}

fn quote(out: &mut Text, site: &Use) {
    out.site(&site.path, site.line, owner(&site.id, &site.path), format_args!(": {}", site.source));
}
