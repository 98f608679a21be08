//! Which files of the map a report's paths mean. It may have been written in another folder, or on another machine.

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, FileId};
use lodemap_index::Map;
use rustc_hash::FxHashMap;

use crate::Fault;
use crate::report::{Format, Report};

/// A path that more files end with says nothing of where the report was made.
const MAX_NAMESAKES: usize = 64;

/// Where the report's paths start with `from`, those of the map start with `to`. Each is empty or ends in `/`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    from: String,
    to: String,
}

/// The file for each of the report's paths. `near` is a path of the map that settles a tie between packages.
pub(crate) fn files_of(map: &Map, report: &Report, near: &str) -> Result<Vec<Option<FileId>>, Fault> {
    let graph = map.graph();
    let paths: Vec<_> = report.files.iter().map(|path| tidy(path)).collect();
    let root = Shift { from: format!("{}/", tidy(&map.root().to_string_lossy())), to: String::new() };
    let mut shifts = if report.format == Format::Go { go_modules(map) } else { Vec::new() };
    if shifts.is_empty() {
        let is_made_here = paths.iter().any(|path| root.file(graph, path).is_some());
        shifts.extend(if is_made_here { Some(root) } else { likeliest_shift(graph, &paths, near)? });
    }

    let shift_of = |path: &str| shifts.iter().find(|shift| path.starts_with(&shift.from));
    let files: Vec<_> = paths.iter().map(|path| shift_of(path)?.file(graph, path)).collect();
    // What lies beside the project, such as its libraries, is not expected in the map. Neither is what git ignores.
    let is_expected = |path: &str| shift_of(path).is_some_and(|shift| !map.root().join(shift.apply(path)).exists());
    let missing: Vec<_> = paths.iter().zip(&files).filter(|(path, file)| file.is_none() && is_expected(path)).collect();
    let found = files.iter().flatten().count();
    match missing.first().map(|&(path, _)| path).or(paths.first()) {
        Some(path) if found == 0 || missing.len() > found => Err(Fault::Foreign(format!("the map has no {path}"))),
        _ => Ok(files),
    }
}

impl Shift {
    fn apply(&self, path: &str) -> String {
        format!("{}{}", self.to, &path[self.from.len()..])
    }

    fn file(&self, graph: &CodeGraph, path: &str) -> Option<FileId> {
        if path.starts_with(&self.from) { graph.file_at(&self.apply(path)) } else { None }
    }
}

fn tidy(path: &str) -> String {
    let mut path = path.replace('\\', "/").trim_start_matches("./").to_owned();
    // Programs differ in the case of a drive's letter.
    if let [b'a'..=b'z', b':', b'/', ..] = path.as_bytes() {
        path[..1].make_ascii_uppercase();
    }
    path
}

/// A Go profile has import paths. The longest module's comes first, since one may lie inside another.
fn go_modules(map: &Map) -> Vec<Shift> {
    let module = |path: &str| {
        let (folder, name) = lodemap_languages::go_module(path, map.summary(path)?)?;
        Some(Shift { from: format!("{name}/"), to: folder.to_owned() })
    };
    let mut shifts: Vec<_> = map.graph().files().filter_map(|(_, file)| module(&file.path)).collect();
    shifts.sort_by_key(|shift| std::cmp::Reverse(shift.from.len()));
    shifts
}

/// The shift by which most paths lead to a file, if each keeps the longest end that it shares with any.
fn likeliest_shift(graph: &CodeGraph, paths: &[String], near: &str) -> Result<Option<Shift>, Fault> {
    let mut by_ending = FxHashMap::<&str, Vec<&str>>::default();
    for (_, file) in graph.files().filter(|(_, file)| file.outline.language.is_some()) {
        endings(&file.path).for_each(|ending| by_ending.entry(ending).or_default().push(&file.path));
    }
    let mut votes = BTreeMap::<Shift, usize>::new();
    for path in paths {
        let Some((ending, holders)) = endings(path).find_map(|ending| by_ending.get_key_value(ending)) else {
            continue;
        };
        let start = |whole: &str| whole[..whole.len() - ending.len()].to_owned();
        for holder in holders.iter().filter(|_| holders.len() <= MAX_NAMESAKES) {
            *votes.entry(Shift { from: start(path), to: start(holder) }).or_default() += 1;
        }
    }
    // A relative path starts in the project, so all of it must be in the map.
    votes.retain(|shift, _| shift.from.is_empty() || is_absolute(&shift.from));
    let fit = |shift: &Shift| (votes[shift], near.starts_with(&shift.to).then_some(shift.to.len()));
    let best = votes.keys().map(fit).max();
    let mut winners = votes.keys().filter(|&shift| Some(fit(shift)) == best);
    match (winners.next(), winners.next()) {
        (Some(one), Some(other)) => Err(Fault::Foreign(format!("its paths fit both ./{} and ./{}", one.to, other.to))),
        (winner, _) => Ok(winner.cloned()),
    }
}

/// Or starts with a drive, or with the host in an import path.
fn is_absolute(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| first.is_empty() || first.contains([':', '.']))
}

/// The path, and what follows each `/` in it.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}
