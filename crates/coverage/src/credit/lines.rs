//! From a report's lines to symbols, in the files that are still as its run found them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use lodemap_analysis::symbols::enclosing;
use lodemap_analysis::{Snapshot, Source};
use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_languages::{body_bytes, goes_on_after};
use lodemap_model::Flags;

use crate::Result;
use crate::report::{Format, Hits, Report, Run};

pub(super) struct Sources<'s> {
    graph: &'s CodeGraph,
    /// For each of the report's paths.
    files: Vec<Option<FileId>>,
    /// Those of them that fit the report.
    fitting: BTreeMap<FileId, Lines<'s>>,
    pub(super) outdated: BTreeSet<FileId>,
    /// The other files that were written after the report, which may be the output of the same run.
    pub(super) newer_data: BTreeSet<FileId>,
}

struct Lines<'s> {
    source: Rc<Source>,
    /// By line, the innermost definition.
    holders: Vec<SymbolRef<'s>>,
    /// By line.
    blank: Vec<bool>,
}

impl<'s> Sources<'s> {
    /// `time` is when the report was written.
    pub(super) fn read(
        snapshot: &'s Snapshot,
        report: &Report,
        files: Vec<Option<FileId>>,
        time: i64,
    ) -> Result<Sources<'s>> {
        let graph = snapshot.graph();
        // The lines of a template are those of the code that it was compiled to.
        let is_parsed = |file: &FileId| !graph.file(*file).outline.is_text();
        let files: Vec<_> = files.into_iter().map(|file| file.filter(is_parsed)).collect();
        let (mut outdated, newer_data): (BTreeSet<_>, _) =
            edited_since(snapshot, time).into_iter().partition(is_parsed);
        let mut fitting = BTreeMap::new();
        for &file in files.iter().flatten().filter(|file| !outdated.contains(file)) {
            let source = snapshot.source(file)?;
            let blank = [false].into_iter().chain(source.lines().map(|line| line.trim().is_empty())).collect();
            fitting.insert(file, Lines { source, holders: enclosing(graph, file), blank });
        }
        for hits in report.runs.iter().flat_map(|run| &run.hits) {
            let Some(file) = files[hits.file] else { continue };
            if fitting.get(&file).is_some_and(|lines| !lines.fit(hits, report.format)) {
                fitting.remove(&file);
                outdated.insert(file);
            }
        }
        Ok(Sources { graph, files, fitting, outdated, newer_data })
    }

    /// Why the report is of no use, if most of its files are not as it saw them.
    pub(super) fn objection(&self) -> Option<String> {
        let outdated: Vec<_> = self.files.iter().flatten().filter(|file| self.outdated.contains(file)).collect();
        let first = outdated.first().filter(|_| outdated.len() > self.fitting.len())?;
        Some(format!("{} was written after it, or does not fit its lines", self.graph.file(**first).path))
    }

    pub(super) fn measured(&self) -> impl Iterator<Item = FileId> {
        self.fitting.keys().copied()
    }

    /// Whether a run shows that a test stopped before its end, as one does that fails.
    pub(super) fn is_broken_off(&self, run: &Run, test: SymbolId) -> bool {
        let test = self.graph.symbol(test);
        let Some(lines) = self.fitting.get(&test.file) else { return false };
        let own = run.hits.iter().filter(|hits| self.files[hits.file] == Some(test.file)).flat_map(|hits| &hits.lines);
        let last = own.filter(|line| (test.line..=test.end_line).contains(line)).max();
        last.is_some_and(|&last| goes_on_after(&test, &lines.source, last))
    }

    /// Of a file that is outdated, it is only known that something in it was executed.
    pub(super) fn symbols(&self, run: &Run) -> BTreeSet<SymbolId> {
        let mut symbols = BTreeSet::new();
        for hits in run.hits.iter().filter(|hits| !hits.is_empty()) {
            let Some(file) = self.files[hits.file] else { continue };
            match self.fitting.get(&file) {
                Some(lines) => lines.credit(hits, &mut symbols),
                None => _ = symbols.insert(self.graph.file_symbol(file).id),
            }
        }
        symbols
    }
}

impl Lines<'_> {
    /// Some writers of LCOV count every line of what was executed. The others never count a blank one.
    fn fit(&self, hits: &Hits, format: Format) -> bool {
        let fits = |&line: &u32| match self.blank.get(line as usize) {
            // An empty module is executed at its first line.
            _ if line <= 1 => true,
            Some(is_blank) => !is_blank || format == Format::Lcov,
            // V8 counts the line after the last line break.
            None => format == Format::Lcov && line as usize == self.blank.len(),
        };
        hits.lines.iter().chain(&hits.entered).all(fits) && (format != Format::Go || self.has_every_function(hits))
    }

    /// A Go profile lists the blocks that were not executed too, unless it was cut between two of its lines.
    fn has_every_function(&self, hits: &Hits) -> bool {
        let lines = hits.entered.iter().chain(&hits.not_entered);
        let listed: BTreeSet<_> =
            lines.filter_map(|&line| self.holders.get(line as usize)).map(|holder| holder.id).collect();
        let is_measured = |symbol: &&SymbolRef| {
            symbol.kind.is_function()
                && !symbol.flags.has(Flags::DECLARATION)
                && symbol.name() != "_"
                && body_bytes(symbol, symbol.name(), &self.source) > 0
        };
        let mut functions: Vec<_> = self.holders.iter().collect();
        functions.dedup_by_key(|holder| holder.id);
        functions.into_iter().filter(is_measured).all(|function| listed.contains(&function.id))
    }

    fn credit(&self, hits: &Hits, symbols: &mut BTreeSet<SymbolId>) {
        let holder = |line: u32| self.holders.get(line as usize).copied();
        symbols.extend(hits.entered.iter().filter_map(|&line| holder(line)).map(|function| function.id));
        let not_entered: BTreeSet<_> = hits.not_entered.iter().collect();
        for &line in &hits.lines {
            let Some(symbol) = holder(line) else { continue };
            let last_of_header = self.source.line_at(symbol.signature.end);
            if !symbol.kind.is_function() || line > last_of_header {
                symbols.insert(symbol.id);
                continue;
            }
            // A header is executed by the code around it, which defines the function.
            symbols.extend(symbol.parent().map(|parent| parent.id));
            let has_body_here = line == symbol.end_line;
            if has_body_here && !not_entered.contains(&line) {
                symbols.insert(symbol.id);
            }
        }
    }
}

/// The files that were written after `time`. In a checkout that is itself newer, the dates say nothing.
fn edited_since(snapshot: &Snapshot, time: i64) -> BTreeSet<FileId> {
    let is_newer = |path: &str| {
        let modified = snapshot.map().root().join(path).metadata().and_then(|found| found.modified());
        let since_1970 = modified.ok().and_then(|modified| modified.duration_since(UNIX_EPOCH).ok());
        since_1970.is_some_and(|since| i64::try_from(since.as_millis()).is_ok_and(|modified| modified > time))
    };
    let (newer, older): (Vec<_>, Vec<_>) = snapshot.graph().files().partition(|(_, file)| is_newer(&file.path));
    let is_checkout_older = older.iter().any(|(_, file)| file.outline.language.is_some());
    newer.into_iter().filter(|_| is_checkout_older).map(|(id, _)| id).collect()
}
