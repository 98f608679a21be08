//! The answer with all its lists.

use lodemap_analysis::change::OtherChange;
use lodemap_analysis::check::Defect;
use lodemap_analysis::impact::Partner;
use lodemap_graph::ChangeKind;

use super::change::Changed;
use super::tests::Testing;
use super::{OtherFile, ReachedRoute, Report, Use};
use crate::{Page, Text, count};

/// How many of the most affected modules the line above the list names.
const NAMED_MODULES: usize = 8;

pub(super) struct Section {
    pub(super) title: String,
    pub(super) lines: Vec<String>,
}

impl Report {
    pub(super) fn write_lists(&self, out: &mut Text) {
        for section in self.sections() {
            out.heading(&section.title);
            section.lines.iter().for_each(|line| out.line(line));
        }
    }

    /// The broken and the dangling that are certain, and then those that are possible.
    pub(super) fn faults(&self) -> [Section; 4] {
        let [broken, maybe_broken] =
            by_certainty(["broken", "may be broken"], &self.broken, self.certain.broken, |defect| {
                (defect.is_certain(), misfit(defect))
            });
        let [dangling, maybe_dangling] =
            by_certainty(["dangling", "may dangle"], &self.dangling, self.certain.dangling, |site| {
                (site.confidence.is_asserted(), usage(site, "needs"))
            });
        [broken, dangling, maybe_broken, maybe_dangling]
    }

    fn sections(&self) -> Vec<Section> {
        let [broken, dangling, maybe_broken, maybe_dangling] = self.faults();
        let [tests, first, safe] = self.tests();
        let sections = [
            broken,
            dangling,
            list("targets", &self.targets, |target| vec![target.clone()]),
            list("changed", &self.changed, |symbol| vec![format!("{}: {}", symbol.symbol, describe(symbol))]),
            maybe_broken,
            maybe_dangling,
            list("not updated for a changed signature", &self.unchanged_calls, |site| vec![usage(site, "uses")]),
            list("mentions that the map does not resolve", &self.mentions, |mention| {
                vec![format!("{}: {}", place(mention), mention.source)]
            }),
            list("possible counterparts of a model's field", &self.counterparts, |twin| {
                vec![format!("{}: {}", place(twin), twin.source)]
            }),
            list("beyond the graph", &self.beyond_graph, other_file),
            self.affected(),
            list("routes", &self.routes, |reached| vec![route(reached)]),
            tests,
            first,
            safe,
            list("findings to recheck", &self.findings, |finding| vec![finding.to_string()]),
            list("no test reaches", &self.untested, |function| vec![function.to_string()]),
            list(self.together_title(), &self.changed_together, |file| vec![partner(file)]),
            list("docs that name it", &self.docs, |doc| vec![format!("{}:{} {}", doc.path, doc.line, doc.title)]),
        ];
        sections.into_iter().filter(|section| !section.lines.is_empty()).collect()
    }

    /// The first tests, the commands for them, and those that are safe.
    fn tests(&self) -> [Section; 3] {
        let Testing { tests, commands, run_all, coverage } = &self.testing;
        let mut listed = list("tests", tests, |test| vec![test.to_string()]);
        listed.title = format!("tests, likeliest first ({} of {})", self.totals.tests, self.totals.suite);
        listed.lines.extend(coverage.iter().filter(|_| self.changes_code()).map(ToString::to_string));
        // The reason quotes the repository, so it stands among the lines, as a comment to a shell.
        let why = run_all.iter().map(|why| format!("# {why}"));
        let title = if run_all.is_some() { "to be safe, run all" } else { "to be safe" };
        let safe = Section { title: title.into(), lines: why.chain(commands.safe.clone()).collect() };
        [listed, Section { title: "run these first".into(), lines: commands.first.clone() }, safe]
    }

    pub(super) fn together_title(&self) -> &'static str {
        if self.is_diff() { "usually changed with this, but not in your diff" } else { "usually changed with this" }
    }

    /// Where the near symbols are, if they are not all listed.
    pub(super) fn most_affected(&self) -> Option<String> {
        let modules = self.modules.iter().take(NAMED_MODULES);
        let modules: Vec<_> = modules.map(|module| format!("{} {}", module.path, module.affected)).collect();
        (modules.len() > 1 && self.totals.near > self.affected.len())
            .then(|| format!("most in: {}", modules.join(", ")))
    }

    /// Under a line for each depth, with the symbols of one file together.
    fn affected(&self) -> Section {
        let mut lines = Vec::from_iter(self.most_affected());
        for ring in self.affected.chunk_by(|a, b| (a.depth, a.remote) == (b.depth, b.remote)) {
            lines.push(format!("depth {}{}", ring[0].depth, if ring[0].remote { ", remote" } else { "" }));
            let mut grouped: Vec<_> = ring.iter().collect();
            grouped.sort_by_key(|affected| ring.iter().position(|other| other.symbol.path == affected.symbol.path));
            lines.extend(grouped.iter().map(|affected| format!("  {affected}")));
        }
        let title = match self.totals.remote {
            0 => format!("affected ({})", self.totals.near),
            remote => format!("affected ({}, and {remote} remote: far, or behind a hub or a guess)", self.totals.near),
        };
        Section { title, lines }
    }
}

fn list<T>(title: &str, page: &Page<T>, lines: impl Fn(&T) -> Vec<String>) -> Section {
    let title = format!("{title} ({})", page.total());
    Section { title, lines: page.iter().flat_map(lines).collect() }
}

/// A section for the certain items, of which the whole list has `certain`, and one for the others.
fn by_certainty<T>(
    titles: [&str; 2],
    page: &Page<T>,
    certain: usize,
    line: impl Fn(&T) -> (bool, String),
) -> [Section; 2] {
    let section = |title: &str, total: usize, wanted: bool| {
        let lines = page.iter().map(&line).filter(|(is_certain, _)| *is_certain == wanted);
        let lines: Vec<_> = lines.map(|(_, line)| line).collect();
        Section { title: format!("{title} ({total})"), lines }
    };
    [section(titles[0], certain, true), section(titles[1], page.total() - certain, false)]
}

fn misfit(defect: &Defect) -> String {
    let doubt = if defect.is_certain() { "" } else { " [possible]" };
    // A rule's message starts with the name of what matches.
    let id = if defect.is_of_rule() { &defect.path } else { &defect.id };
    format!("{}{doubt}: {}", place_in(id, &defect.path, defect.line), defect.message)
}

pub(super) fn route(reached: &ReachedRoute) -> String {
    format!("{}{}", reached.route.name(), if reached.confidence.is_asserted() { "" } else { " [possible]" })
}

pub(super) fn partner(Partner { path, with, together, commits }: &Partner) -> String {
    format!("{path} in {together} of {} to {with}", count(*commits, "commit"))
}

pub(super) fn describe(changed: &Changed) -> String {
    let what = match (changed.change, &changed.was) {
        (ChangeKind::Layout, _) => "layout or comments only".to_owned(),
        (ChangeKind::Signature | ChangeKind::Body | ChangeKind::Imports, _) => {
            format!("{} changed", changed.change.as_str())
        }
        (kind, Some(was)) => format!("{} from {}", kind.as_str(), relative(was, &changed.symbol.path)),
        (kind, None) => kind.as_str().to_owned(),
    };
    let is_api = changed.public && changed.change.alters_interface();
    format!("{what}{}", if is_api { " [public]" } else { "" })
}

fn usage(site: &Use, verb: &str) -> String {
    let target = site.target.split_once("::").map_or(&*site.target, |(_, name)| name);
    let doubt = if site.confidence.is_asserted() { "" } else { " [possible]" };
    format!("{} {verb} {target}{doubt}: {}", place(site), site.source)
}

pub(super) fn other_file(file: &OtherFile) -> Vec<String> {
    let naming = match file.mentions {
        0 if file.change == OtherChange::Submodule => None,
        0 if file.bears_on_build => Some("a build file".to_owned()),
        0 => Some("no code names it".to_owned()),
        mentions => Some(format!("named in {}", count(mentions, "place"))),
    };
    let facts: Vec<_> = file.change.words().into_iter().chain(naming.as_deref()).collect();
    let head = format!("{}: {}", file.path, facts.join("; "));
    [head]
        .into_iter()
        .chain(file.named_by.iter().map(|naming| format!("  {}: {}", place(naming), naming.source)))
        .collect()
}

fn place(site: &Use) -> String {
    place_in(&site.id, &site.path, site.line)
}

fn place_in(id: &str, path: &str, line: u32) -> String {
    format!("{path}:{line} {}", owner(id, path)).trim_end().to_owned()
}

/// The name of the symbol `id`, which is in `path`. Empty for the file itself.
pub(super) fn owner<'a>(id: &'a str, path: &str) -> &'a str {
    if id == path { "" } else { relative(id, path) }
}

/// An id without its path, if that is `path`.
fn relative<'a>(id: &'a str, path: &str) -> &'a str {
    id.strip_prefix(path).and_then(|rest| rest.strip_prefix("::")).unwrap_or(id)
}
