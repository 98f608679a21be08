//! The answer as text and as Markdown, which have the same sections.

use lodemap_analysis::change::OtherChange;
use lodemap_analysis::impact::{Level, Partner, Reason};
use lodemap_graph::ChangeKind;

use super::change::Changed;
use super::{OtherFile, Report, Test, Use};
use crate::notes::write_notes;
use crate::{Answer, Page, Text, Window, contract, count};

/// A longer chain is shown by its ends.
const CHAIN_NAMES: usize = 3;

struct Section {
    title: String,
    lines: Vec<String>,
    /// Items that `lines` leaves out.
    more: usize,
}

impl Answer for Report {
    fn write(&self, out: &mut Text) {
        let reasons: Vec<_> = self.risk.reasons.iter().map(|reason| reason.text.as_str()).collect();
        out.line(format_args!("risk {}: {}", self.risk.level.as_str(), reasons.join("; ")));
        for section in self.sections() {
            out.heading(&section.title);
            section.lines.iter().for_each(|line| out.line(line));
        }
        out.section("work under way here", &self.work);
        contract::write_clauses(out, "clauses on this code", self.clauses.iter());
        write_notes(out, "notes", &self.notes);
    }

    fn windows(&self) -> Vec<&Window> {
        let changes = [&self.targets.window, &self.changed.window, &self.dangling.window, &self.unchanged_calls.window];
        let effects = [&self.beyond_graph.window, &self.affected.window, &self.tests.window, &self.untested.window];
        changes
            .into_iter()
            .chain(effects)
            .chain([
                &self.mentions.window,
                &self.changed_together.window,
                &self.docs.window,
                &self.work.window,
                &self.findings.window,
                &self.clauses.window,
                &self.notes.window,
            ])
            .collect()
    }

    fn verbatim(&self) -> Option<String> {
        self.verbatim.clone()
    }

    fn failed(&self) -> bool {
        self.failed
    }
}

impl Report {
    /// All that comes from the repository is inside code, so no name can become a link, a mention or markup.
    pub fn markdown(&self, gaps: &[String]) -> String {
        let mut out = Text::default();
        out.line(format_args!("### Impact: risk {}", self.risk.level.as_str()));
        out.blank();
        for Reason { level, text } in &self.risk.reasons {
            if *level == Level::Unknown {
                let ticks = "`".repeat(longest_ticks(text) + 1);
                out.line(format_args!("- {ticks} {text} {ticks}"));
            } else {
                out.line(format_args!("- {text}"));
            }
        }
        let gaps = Section { title: "gaps".into(), lines: gaps.to_vec(), more: 0 };
        for Section { title, lines, more } in
            self.sections().into_iter().chain([gaps]).filter(|it| !it.lines.is_empty())
        {
            let ticks = lines.iter().map(|line| longest_ticks(line)).max().unwrap_or(0);
            let fence = "`".repeat(ticks.max(2) + 1);
            out.heading(format_args!("**{}{}**", title[..1].to_uppercase(), &title[1..]));
            out.heading(&fence);
            lines.iter().for_each(|line| out.line(line));
            (more > 0).then(|| out.line(format_args!("… and {more} more")));
            out.line(&fence);
        }
        out.into_string()
    }

    fn sections(&self) -> Vec<Section> {
        let partner =
            |it: &Partner| format!("{} in {} of {} to {}", it.path, it.together, count(it.commits, "commit"), it.with);
        let is_diff = self.targets.total() == 0;
        let together = format!("usually changed with this{}", if is_diff { ", but not in your diff" } else { "" });
        let commands = |title: &str, lines: &[String]| Section { title: title.into(), lines: lines.to_vec(), more: 0 };
        let tests = format!("tests, likeliest first ({} of {})", self.totals.tests, self.totals.suite);
        let sections = [
            list("targets", &self.targets, |it| vec![it.clone()]),
            list("changed", &self.changed, |it| vec![changed(it)]),
            list("dangling", &self.dangling, |it| vec![usage(it, "needs")]),
            list("not updated for a changed signature", &self.unchanged_calls, |it| vec![usage(it, "uses")]),
            list("mentions that the map does not resolve", &self.mentions, |it| {
                vec![format!("{}: {}", place(it), it.source)]
            }),
            list("beyond the graph", &self.beyond_graph, other_file),
            self.affected(),
            Section { title: tests, ..list("tests", &self.tests, |it| vec![test(it)]) },
            commands("run these first", &self.commands.first),
            commands("to be safe", &self.commands.safe),
            list("findings to recheck", &self.findings, |it| vec![it.to_string()]),
            list("no test reaches", &self.untested, |it| vec![it.to_string()]),
            list(&together, &self.changed_together, |it| vec![partner(it)]),
            list("docs that name it", &self.docs, |it| vec![format!("{}:{} {}", it.path, it.line, it.title)]),
        ];
        sections.into_iter().filter(|section| !section.lines.is_empty()).collect()
    }

    /// Under a line for each depth, with the symbols of one file together.
    fn affected(&self) -> Section {
        let mut lines = Vec::new();
        if self.modules.len() > 1 && self.totals.near > self.affected.len() {
            let modules = self.modules.iter().take(8).map(|it| format!("{} {}", it.path, it.affected));
            lines.push(format!("most in: {}", modules.collect::<Vec<_>>().join(", ")));
        }
        for ring in self.affected.chunk_by(|a, b| (a.depth, a.remote) == (b.depth, b.remote)) {
            lines.push(format!("depth {}{}", ring[0].depth, if ring[0].remote { ", remote" } else { "" }));
            let mut grouped: Vec<_> = ring.iter().collect();
            grouped.sort_by_key(|it| ring.iter().position(|other| other.symbol.path == it.symbol.path));
            lines.extend(grouped.iter().map(|it| format!("  {it}")));
        }
        let title = match self.totals.remote {
            0 => format!("affected ({})", self.totals.near),
            remote => format!("affected ({}, and {remote} remote: far, or behind a hub or a guess)", self.totals.near),
        };
        Section { title, lines, more: self.affected.total() - self.affected.len() }
    }
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn list<T>(title: &str, page: &Page<T>, lines: impl Fn(&T) -> Vec<String>) -> Section {
    let title = format!("{title} ({})", page.total());
    Section { title, lines: page.iter().flat_map(lines).collect(), more: page.total() - page.len() }
}

fn changed(it: &Changed) -> String {
    let what = match (it.change, &it.was) {
        (ChangeKind::Layout, _) => "layout or comments only".to_owned(),
        (ChangeKind::Signature | ChangeKind::Body | ChangeKind::Imports, _) => {
            format!("{} changed", it.change.as_str())
        }
        (kind, Some(was)) => format!("{} from {}", kind.as_str(), relative(was, &it.symbol.path)),
        (kind, None) => kind.as_str().to_owned(),
    };
    let is_api = it.public && it.change <= ChangeKind::Signature;
    format!("{}: {what}{}", it.symbol, if is_api { " [public]" } else { "" })
}

fn usage(it: &Use, verb: &str) -> String {
    let target = it.target.split_once("::").map_or(&*it.target, |(_, name)| name);
    let doubt = if it.confidence.is_asserted() { "" } else { " [possible]" };
    format!("{} {verb} {target}{doubt}: {}", place(it), it.source)
}

fn other_file(it: &OtherFile) -> Vec<String> {
    let naming = match it.mentions {
        0 if it.change == OtherChange::Submodule => None,
        0 => Some("no code names it".to_owned()),
        mentions => Some(format!("named in {}", count(mentions, "place"))),
    };
    let facts: Vec<_> = it.change.words().into_iter().chain(naming.as_deref()).collect();
    let head = format!("{}: {}", it.path, facts.join("; "));
    [head].into_iter().chain(it.named_by.iter().map(|it| format!("  {}: {}", place(it), it.source))).collect()
}

fn test(it: &Test) -> String {
    let chain = match &it.names[..] {
        _ if it.launches => return format!("{}: starts a program that may run it", it.symbol),
        [] if it.is_changed => return format!("{}: changed", it.symbol),
        [] => return format!("{}: uses what changed", it.symbol),
        [first, .., before, last] if it.names.len() > CHAIN_NAMES => format!("{first} → … → {before} → {last}"),
        names => names.join(" → "),
    };
    format!("{} → {chain}{}", it.symbol, if it.confidence.is_asserted() { "" } else { " [possible]" })
}

fn place(it: &Use) -> String {
    let name = if it.id == it.path { "" } else { relative(&it.id, &it.path) };
    format!("{}:{} {name}", it.path, it.line).trim_end().to_owned()
}

/// An id without its path, if that is `path`.
fn relative<'a>(id: &'a str, path: &str) -> &'a str {
    id.strip_prefix(path).and_then(|rest| rest.strip_prefix("::")).unwrap_or(id)
}
