//! Definitions that nothing is seen to use, with the reasons why they may be alive all the same.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use lodemap_analysis::symbols::holds;
use lodemap_analysis::target::Target;
use lodemap_analysis::unseen::{Absent, FAMILY, affixes};
use lodemap_analysis::{Brief, Gaps, Result, Snapshot};
use lodemap_graph::{CodeGraph, Edge, SymbolRef};
use lodemap_index::text::{Field, is_in_word, tokenize, word_offsets};
use lodemap_languages::headers::names_a_base;
use lodemap_languages::names::is_called_implicitly;
use lodemap_model::{Depth, EdgeKind, Flags, SymbolKind};
use rayon::prelude::*;
use serde::Serialize;

use crate::subjects::definitions;

#[derive(Serialize)]
pub struct Unused {
    #[serde(flatten)]
    pub symbol: Brief,
    pub doubts: Vec<&'static str>,
}

/// The surest first, and among those the longest.
pub fn unused(snapshot: &Snapshot, scope: &Target, gaps: &Gaps) -> Result<Vec<Unused>> {
    let graph = snapshot.graph();
    let mut symbols = definitions(graph, scope);
    symbols.retain(|&symbol| can_be_dead(graph, symbol) && !is_used(graph, symbol));
    let spelt_elsewhere = in_unranked_files(snapshot, &symbols)?;
    let absent = Absent::new(snapshot.map(), gaps).describe();
    absent.iter().for_each(|part| gaps.add(part));
    let mut unused = Vec::new();
    for of_file in symbols.chunk_by(|a, b| a.file == b.file) {
        let mut sharers = HashMap::<_, usize>::new();
        of_file
            .iter()
            .flat_map(|symbol| affixes(symbol.name()))
            .for_each(|affix| *sharers.entry(affix).or_default() += 1);
        for &symbol in of_file {
            let has_family = affixes(symbol.name()).any(|affix| sharers[&affix] >= FAMILY);
            let mut doubts = doubts(snapshot, symbol, has_family, &spelt_elsewhere)?;
            if !absent.is_empty() {
                doubts.push("not all is checked out");
            }
            unused.push(Unused { symbol: symbol.into(), doubts });
        }
    }
    unused.sort_by_key(|unused| (unused.doubts.len(), Reverse(unused.symbol.end_line - unused.symbol.start_line)));
    Ok(unused)
}

/// Whether only code in the repository would run it: not the language, a test runner, or a caller of what it overrides.
fn can_be_dead(graph: &CodeGraph, symbol: SymbolRef) -> bool {
    let name = symbol.name();
    let is_special = symbol.language().is_some_and(|language| is_called_implicitly(language, name));
    let is_member = matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variant | SymbolKind::Module);
    let is_inner_type = symbol.kind.is_type() && symbol.parent().is_some_and(|parent| parent.kind.is_type());
    let is_constructor = symbol.parent().is_some_and(|parent| parent.kind.is_type() && parent.name() == name);
    let overrides = || graph.outgoing(symbol.id).any(|edge| edge.kind == EdgeKind::Overrides);
    !(is_special
        || is_constructor
        || is_member
        || is_inner_type
        || symbol.flags.has(Flags::ENTRY_POINT | Flags::COMMAND | Flags::JOB | Flags::TEST | Flags::FIXTURE)
        || overrides())
}

/// A use of one of its members from outside counts for a type, and a use that could mean it counts too.
fn is_used(graph: &CodeGraph, symbol: SymbolRef) -> bool {
    let is_use = |edge: Edge| edge.kind != EdgeKind::Contains && !holds(symbol, graph.symbol(edge.from));
    let has_live_member = |edge: Edge| {
        let member = graph.symbol(edge.to);
        edge.kind == EdgeKind::Contains && (member.flags.has(Flags::TEST) || graph.incoming(member.id).any(is_use))
    };
    graph.incoming(symbol.id).chain(graph.possible_incoming(symbol.id)).any(is_use)
        || graph.outgoing(symbol.id).any(has_live_member)
}

/// The names of `symbols` that are spelt in files which the text index leaves out, such as templates of an unknown kind.
fn in_unranked_files<'g>(snapshot: &Snapshot, symbols: &[SymbolRef<'g>]) -> Result<HashSet<&'g str>> {
    let map = snapshot.map();
    let index = map.text()?;
    let names: HashSet<&str> = symbols.iter().map(|symbol| symbol.name()).collect();
    let files = map.graph().files().map(|(file, _)| map.graph().file_symbol(file));
    let unranked = files.filter(|file| !names.is_empty() && index.length(file.id, Field::Path) == 0);
    let spelt_in = |file| {
        let text = map.source(file)?;
        Ok(text.split(|c| !is_in_word(c)).filter_map(|word| names.get(word).copied()).collect::<HashSet<_>>())
    };
    let unranked: Vec<_> = unranked.map(|file| file.file).collect();
    let spelt: Vec<_> = unranked.into_par_iter().map(spelt_in).collect::<Result<_>>()?;
    Ok(spelt.into_iter().flatten().collect())
}

fn doubts(
    snapshot: &Snapshot,
    symbol: SymbolRef,
    has_family: bool,
    spelt_elsewhere: &HashSet<&str>,
) -> Result<Vec<&'static str>> {
    let is_spelt = is_spelt_outside(snapshot, symbol)?;
    let class = symbol.parent().filter(|parent| parent.kind == SymbolKind::Class);
    let has_base = match class.zip(symbol.language()) {
        Some((class, language)) => names_a_base(language, class.signature.of(&snapshot.source(class.file)?)),
        None => false,
    };
    let is_outlined = symbol.language().is_some_and(|language| language.depth() == Depth::Outline);
    let doubts = [
        (symbol.flags.has(Flags::PUBLIC), "public"),
        (symbol.flags.has(Flags::DECORATED), "decorated"),
        (is_spelt || spelt_elsewhere.contains(symbol.name()), "its name is in other text"),
        (has_family, "may be called by a computed name"),
        (has_base && symbol.flags.has(Flags::PUBLIC), "may be a hook of its base class"),
        (is_outlined, "its language is read in outline"),
    ];
    Ok(doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt)).collect())
}

/// Whether the text of another symbol has its name as a word.
fn is_spelt_outside(snapshot: &Snapshot, symbol: SymbolRef) -> Result<bool> {
    let Some(term) = tokenize(symbol.name()).pop() else { return Ok(false) };
    let holders = snapshot.map().text()?.postings(Field::Body, &term);
    for holder in holders.into_iter().map(|(id, _)| snapshot.graph().symbol(id)) {
        if holds(symbol, holder) {
            continue;
        }
        let in_definition = usize::from(holds(holder, symbol));
        if word_offsets(holder.extent.of(&snapshot.source(holder.file)?), symbol.name()).count() > in_definition {
            return Ok(true);
        }
    }
    Ok(false)
}
