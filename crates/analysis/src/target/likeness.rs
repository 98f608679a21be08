//! Names that are nearly what was typed.

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_model::{Flags, SymbolKind};
use rayon::prelude::*;

use super::names::full_name;
use crate::symbols::typed_segments;

pub(super) const MAX_NEAREST: usize = 5;

struct Candidate<'g> {
    symbol: SymbolRef<'g>,
    score: f64,
}

/// The symbols or files whose names are most like the last part of `text`.
pub(super) fn nearest<'g>(graph: &'g CodeGraph, text: &str) -> Vec<SymbolRef<'g>> {
    let path = text.split(':').next().unwrap_or(text);
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let wanted = typed_segments(text);
    let Some((last, owners)) = wanted.split_last() else { return Vec::new() };
    let is_named = path.len() < text.len() && !last.starts_with(|c: char| c.is_ascii_digit()) || file_name == text;
    let score = |symbol: SymbolRef| match symbol.kind {
        SymbolKind::File if symbol.name() == file_name && is_named => None,
        SymbolKind::File => similarity(file_name, symbol.name()),
        _ if !is_named => None,
        _ => {
            let own_score = similarity(last, symbol.name())?;
            let around = full_name(symbol);
            let is_around = |owner: &str| around.iter().any(|name| similarity(owner, name).is_some());
            Some(own_score + owners.iter().filter(|owner| is_around(owner)).count() as f64)
        }
    };
    let files: Vec<FileId> = graph.files().map(|(file, _)| file).collect();
    let symbols = files.par_iter().flat_map_iter(|&file| graph.symbols_in(file));
    let mut candidates: Vec<_> =
        symbols.filter_map(|symbol| Some(Candidate { symbol, score: score(symbol)? })).collect();
    let is_test = |candidate: &Candidate| candidate.symbol.flags.has(Flags::TEST_CODE);
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(is_test(a).cmp(&is_test(b))));
    candidates.into_iter().take(MAX_NEAREST).map(|candidate| candidate.symbol).collect()
}

/// From 0 to 1, if `name` is within a typo or two of `typed`, letter case and underscores apart.
pub fn similarity(typed: &str, name: &str) -> Option<f64> {
    let letters = |text: &str| text.bytes().filter(|&byte| byte != b'_').count();
    let (length, other) = (letters(typed), letters(name));
    let allowed = (length / 4).min(2) + usize::from(length == 3);
    // Most names differ in length or in too many letters, which is much quicker to see than their distance.
    let alphabet =
        |text: &str| text.bytes().filter(|&byte| byte != b'_').fold(0u32, |set, byte| set | 1 << (byte % 32));
    if length.abs_diff(other) > allowed || (alphabet(typed) ^ alphabet(name)).count_ones() as usize > 2 * allowed {
        return None;
    }
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let distance = strsim::osa_distance(&fold(typed), &fold(name));
    (distance <= allowed).then(|| 1.0 - distance as f64 / length.max(1) as f64)
}
