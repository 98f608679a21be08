//! What an auditor must read of a match: the lines that bear on the question, and what it has in common with others.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use lodemap_analysis::routes::handler;
use lodemap_analysis::symbols::short;
use lodemap_analysis::{Source, clip};
use lodemap_graph::{FileId, SymbolId, SymbolRef};
use lodemap_index::text::tokenize;
use lodemap_languages::words;
use lodemap_model::{EdgeKind, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::steps::{Followed, Nearness, Sureness};
use crate::syntax::Relation;
use crate::terms::uses_of;
use crate::{Guards, Hop, Result, Scene, Selection};

/// Code with no more lines is shown whole.
const SHORT_LINES: usize = 6;
/// What code lacks, no line shows. So of few matches more is shown: in all so many lines, or such a share of their files.
const LINES_FOR_ABSENCE: usize = 400;
const FILE_SHARE_FOR_ABSENCE: usize = 6;
const MAX_WHOLE_LINES: usize = 20;
const MAX_SIGNATURE_LINES: usize = 6;
/// Of one statement that the question is about.
const MAX_STATEMENT_LINES: u32 = 6;
/// For so many such statements, so many lines each are shown that say where their arguments come from.
const MAX_FEEDING_LINES: usize = 6;
const MAX_FED_STATEMENTS: usize = 5;
/// How many lines are shown for having the question's words.
const MAX_WORDED_LINES: usize = 3;
const MIN_WORD_BYTES: usize = 3;
/// Words of a goal that say nothing of code.
const FILLER: &str = "all and any are but can code could does each every for from function has have how into its lack may \
    must never not one only route should that the their them there these this what when where which who why will with without";
const MAX_BRACKETED_LINES: u32 = 100;
const MAX_LIKENESS_CHARS: usize = 200;

pub struct Reader<'r, 'g> {
    scene: &'r Scene<'g>,
    pub selection: &'r Selection<'r>,
    /// The stems of the goal, of the selector's names, and of the names that those use.
    stems: FxHashSet<String>,
    /// By symbol, the lines on which it uses what a term names.
    uses: FxHashMap<SymbolId, Vec<u32>>,
    guards: Guards<'r, 'g>,
    /// Code with no more lines is shown whole.
    whole_lines: usize,
}

/// Some lines of one definition or closure.
#[derive(Clone, PartialEq, Eq)]
pub struct Passage {
    /// For a closure, the symbol around it.
    pub symbol: SymbolId,
    pub file: FileId,
    pub extent: RangeInclusive<u32>,
    pub lines: Vec<u32>,
}

impl<'r, 'g> Reader<'r, 'g> {
    pub fn new(scene: &'r Scene<'g>, selection: &'r Selection<'r>, goal: &str) -> Reader<'r, 'g> {
        let graph = scene.graph;
        let mut stems = tokenize(goal);
        let mut uses = FxHashMap::<_, Vec<_>>::default();
        for judge in selection.judges.iter().filter(|judge| judge.term.is_about_code()) {
            stems.extend(tokenize(judge.term.values()));
            if judge.term.is_negated {
                // Code that does without a guard may do the guard's work itself.
                let used = judge.named.with_members(scene).into_iter().flat_map(|id| graph.outgoing(id));
                let calls = used.filter(|edge| edge.kind == EdgeKind::Calls);
                stems.extend(calls.flat_map(|edge| tokenize(graph.symbol(edge.to).name()).pop()));
            } else if matches!(judge.term.relation(), Some(Relation::Calls | Relation::Reaches)) {
                let is_call = |(hop, sureness): &(Hop, Sureness)| hop.is_call() && *sureness != Sureness::Remote;
                for (hop, _) in uses_of(scene, &judge.named).into_iter().filter(is_call) {
                    uses.entry(hop.from()).or_default().push(hop.site().1);
                }
            }
        }
        let filler = tokenize(FILLER);
        stems.retain(|stem| stem.len() >= MIN_WORD_BYTES && !filler.contains(stem));

        let (stems, guards) = (stems.into_iter().collect(), Guards::of(scene));
        Reader { scene, selection, stems, uses, guards, whole_lines: whole_lines(selection) }
    }

    /// What a match has in common with those that one finding may settle with it.
    pub fn likeness(&self, id: SymbolId) -> lodemap_analysis::Result<String> {
        let graph = self.scene.graph;
        let symbol = graph.symbol(id);
        let reasons = self.selection.reasons(id);
        let shown = reasons.iter().find(|reason| !reason.is_negated() && !reason.chain.is_empty());
        let likeness = match shown.map(|reason| (reason, &reason.chain[..])) {
            Some((reason, _)) if reason.term.relation() == Some(Relation::ReachedBy) => format!("in {}", symbol.path()),
            Some((_, [.., last]))
                if last.from() != id && Some(last.from()) != self.own_code(symbol).map(|(own, _)| own.id) =>
            {
                format!("through {} to {}", short(graph.symbol(last.from())), last.end(graph))
            }
            Some((_, [.., last])) => format!("using {}", last.end(graph)),
            _ if symbol.kind == SymbolKind::Route => match self.guards.own(symbol)?.join(", ") {
                guards if guards.is_empty() && self.guards.has_common() => "with no guard but the usual".to_owned(),
                guards if guards.is_empty() => "with no guard".to_owned(),
                guards => format!("behind {guards}"),
            },
            _ => format!("in {}", symbol.path()),
        };
        let is_certain = reasons.iter().all(|reason| reason.is_certain());
        Ok(format!("{}{}", clip(&likeness, MAX_LIKENESS_CHARS), if is_certain { "" } else { " [possible]" }))
    }

    /// A match's own passage, and then those of the helpers on its chains.
    pub fn passages(&self, id: SymbolId) -> Result<Vec<Passage>> {
        let graph = self.scene.graph;
        let symbol = graph.symbol(id);
        let reasons = self.selection.reasons(id);
        let onward =
            reasons.iter().filter(|reason| !reason.is_negated() && reason.term.relation() != Some(Relation::ReachedBy));
        let hops: Vec<&Hop> = onward.flat_map(|reason| &reason.chain).collect();
        let sites: Vec<_> =
            hops.iter().map(|hop| hop.site()).chain(reasons.iter().filter_map(|reason| reason.line)).collect();

        let (own, extent) = self.own_code(symbol).unwrap_or((symbol, symbol.start_line..=symbol.end_line));
        let mut passages = vec![self.passage(own, extent, &sites)?];
        for helper in hops.iter().map(|hop| graph.symbol(hop.from())).filter(|helper| helper.kind != SymbolKind::Route)
        {
            let is_shown = |passage: &Passage| {
                passage.file == helper.file
                    && passage.extent.contains(&helper.line)
                    && !graph.symbol(passage.symbol).kind.is_type()
            };
            if !passages.iter().any(is_shown) {
                passages.push(self.passage(helper, helper.start_line..=helper.end_line, &sites)?);
            }
        }
        Ok(passages)
    }

    /// The code that answers a route.
    fn own_code(&self, route: SymbolRef<'_>) -> Option<(SymbolRef<'g>, RangeInclusive<u32>)> {
        let graph = self.scene.graph;
        let edge = handler(graph, route).filter(|_| route.kind == SymbolKind::Route)?;
        let symbol = graph.symbol(edge.to);
        Some(match self.scene.steps().handling_stretch(route.id).filter(|_| edge.kind != EdgeKind::Calls) {
            Some((_, closure)) => (symbol, closure.first_line..=closure.last_line),
            None => (symbol, symbol.start_line..=symbol.end_line),
        })
    }

    fn passage(&self, symbol: SymbolRef<'_>, extent: RangeInclusive<u32>, sites: &[(FileId, u32)]) -> Result<Passage> {
        let source = self.scene.snapshot.source(symbol.file)?;
        let doc =
            (!symbol.doc.is_empty()).then(|| source.line_at(symbol.doc.start)..=source.line_at(symbol.doc.end - 1));
        let is_code = |line: &u32| {
            source.unmasked_line(*line).contains(char::is_alphanumeric)
                && doc.as_ref().is_none_or(|doc| !doc.contains(line) || *line == symbol.line)
        };
        let code: Vec<u32> = extent.clone().filter(is_code).collect();
        let mut lines = BTreeSet::new();
        if code.len() <= self.whole_lines {
            lines.extend(&code);
        } else {
            let is_whole = *extent.start() == symbol.start_line && symbol.kind != SymbolKind::File;
            let header_end =
                if is_whole { source.line_at(symbol.signature.end).max(symbol.line) } else { *extent.start() };
            let decorators = statements_in(&source, *extent.start()..symbol.line).filter(|_| is_whole);
            let signature = if is_whole { symbol.line } else { *extent.start() }..=header_end;
            lines.extend(decorators.chain(signature.take(MAX_SIGNATURE_LINES)));

            let on_chains = sites.iter().filter(|(file, _)| *file == symbol.file).map(|&(_, line)| line);
            let asked: BTreeSet<u32> =
                on_chains.chain(self.lines_leading_on(symbol)).filter(|line| extent.contains(line)).collect();
            let whole = |&line: &u32| {
                line..=statement_end(&source, line).min(line + MAX_STATEMENT_LINES - 1).min(*extent.end())
            };
            let statements: BTreeSet<u32> = asked.iter().flat_map(whole).collect();
            let body: Vec<u32> =
                code.iter().copied().filter(|line| *line > header_end && !statements.contains(line)).collect();
            lines.extend(asked.iter().take(MAX_FED_STATEMENTS).flat_map(|line| feeding(&source, &body, whole(line))));
            lines.extend(self.worded(&source, &body));
            lines.extend(statements);
            lines.retain(is_code);
        }
        Ok(Passage { symbol: symbol.id, file: symbol.file, extent, lines: Vec::from_iter(lines) })
    }

    /// A chain has one of the lines on which a symbol uses what is asked about. These are all of them.
    fn lines_leading_on(&self, symbol: SymbolRef<'_>) -> Vec<u32> {
        let steps = self.scene.steps();
        let mut lines = self.uses.get(&symbol.id).cloned().unwrap_or_default();
        let is_search = |judge: &&crate::selection::Judge<'_>| {
            !judge.term.is_negated && judge.term.relation() == Some(Relation::Reaches)
        };
        for judge in self.selection.judges.iter().filter(is_search) {
            steps.each_from(symbol.id, &mut Followed::default(), |step| {
                let leads_on = judge
                    .found
                    .of(step.on)
                    .is_some_and(|evidence| evidence.sureness == Sureness::Certain && evidence.by == step.on);
                if leads_on && steps.sureness_onward(&step, Nearness::Far) == Some(Sureness::Certain) {
                    lines.push(step.edge.line);
                }
            });
        }
        lines
    }

    /// The lines with most of the question's words.
    fn worded(&self, source: &Source, body: &[u32]) -> Vec<u32> {
        let shared = |line: u32| {
            let stems: FxHashSet<_> = tokenize(source.unmasked_line(line)).into_iter().collect();
            stems.intersection(&self.stems).count()
        };
        let mut scored: Vec<_> = body
            .iter()
            .map(|&line| (std::cmp::Reverse(shared(line)), line))
            .filter(|(shared, _)| shared.0 > 0)
            .collect();
        scored.sort_unstable();
        scored.into_iter().take(MAX_WORDED_LINES).map(|(_, line)| line).collect()
    }
}

/// The line that closes the brackets which a line opens.
fn statement_end(source: &Source, first: u32) -> u32 {
    let mut open = 0;
    let is_closed = |&line: &u32| {
        let text = source.unmasked_line(line);
        open += text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize;
        open <= 0
    };
    // A bracket in a string may never be closed.
    (first..first + MAX_BRACKETED_LINES).find(is_closed).unwrap_or(first)
}

/// The first line of each.
fn statements_in(source: &Source, lines: Range<u32>) -> impl Iterator<Item = u32> {
    let starts = std::iter::successors(Some(lines.start), |&line| Some(statement_end(source, line) + 1));
    starts.take_while(move |&line| line < lines.end)
}

/// The nearest lines above a statement that assign or change what it passes, and then what those use.
fn feeding(source: &Source, body: &[u32], statement: RangeInclusive<u32>) -> Vec<u32> {
    let first = *statement.start();
    let passed = |line| {
        let text = source.unmasked_line(line);
        if line == first { text.split_once('(').map_or(text, |(_, arguments)| arguments) } else { text }
    };
    let mut used: FxHashSet<&str> = statement.flat_map(|line| words(passed(line))).collect();
    let mut lines = Vec::new();
    for &line in body.iter().rev().filter(|&&line| line < first) {
        let Some((start, _)) = source.unmasked_line(line).split_once(['=', '(']) else { continue };
        if words(start).any(|word| used.contains(word)) && lines.len() < MAX_FEEDING_LINES {
            let whole = line..=statement_end(source, line).min(line + MAX_STATEMENT_LINES - 1).min(first - 1);
            used.extend(whole.clone().flat_map(|line| words(source.unmasked_line(line))));
            lines.extend(whole);
        }
    }
    lines
}

fn whole_lines(selection: &Selection<'_>) -> usize {
    if !selection.selector.asks_for_absence() {
        return SHORT_LINES;
    }
    let graph = selection.graph;
    let code_of = |id| handler(graph, graph.symbol(id)).map_or(id, |edge| edge.to);
    let files: FxHashSet<_> = selection.matches.iter().map(|found| graph.symbol(code_of(found.id)).file).collect();
    let in_files: usize = files.into_iter().map(|file| graph.file_symbol(file).end_line as usize).sum();
    let in_all = (in_files / FILE_SHARE_FOR_ABSENCE).min(LINES_FOR_ABSENCE);
    (in_all / selection.matches.len().max(1)).clamp(SHORT_LINES, MAX_WHOLE_LINES)
}
