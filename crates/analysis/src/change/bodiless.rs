//! The uses of a C or C++ function that a diff leaves declared, but without a body. They compile, and do not link.

use lodemap_graph::SymbolRef;
use lodemap_languages::{Review, Rules, configures_build, word_offsets};
use lodemap_model::{Confidence, Flags, Language, Name};

use super::breaks::{Site, Versions};
use crate::Result;

pub(super) fn sites(versions: &Versions) -> Result<Vec<Site>> {
    let Versions { graph, sides, classified, .. } = versions;
    let mut sites = Vec::new();
    for change in &classified.changes {
        let Some(old) = change.old.map(|id| sides.old.symbol(id)).filter(|&old| is_body(old)) else { continue };
        if change.new.map(|id| graph.symbol(id)).is_some_and(|new| is_body(new) && new.name() == old.name()) {
            continue;
        }
        let mut confidence = None;
        for (site, used) in versions.kept_uses(old) {
            if !used.is_empty() && needs_body(versions, &used)? {
                let confidence = *confidence.get_or_insert_with(|| certainty(versions, old));
                sites.push(Site { confidence, ..site });
            } else if used.iter().any(|&twin| is_body(twin) && twin.hashes.signature == old.hashes.signature) {
                // The bodies that are left may be those for other platforms.
                sites.push(site);
            }
        }
    }
    Ok(sites)
}

pub(super) fn is_body(symbol: SymbolRef) -> bool {
    symbol.kind.is_function()
        && !symbol.flags.has(Flags::DECLARATION)
        && symbol.language().is_some_and(|language| Rules::of(language).has_includes)
}

/// Whether all are prototypes, and none ends in `= 0` or `= default`.
fn needs_body(versions: &Versions, used: &[SymbolRef]) -> Result<bool> {
    for symbol in used {
        let source = versions.snapshot.source(symbol.file)?;
        let ending = symbol.extent.of(&source).rsplit(')').next().unwrap_or_default();
        if !symbol.flags.has(Flags::DECLARATION) || ending.contains('=') {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The body may have gone to a library, to another language, into a macro, or to where it is not understood.
fn certainty(versions: &Versions, old: SymbolRef) -> Confidence {
    let Versions { graph, sides, .. } = versions;
    let may_supply = |path: &String| {
        let text = sides.new_text(path);
        let is_of_family = Language::of_path(path).map(Language::family) == old.family();
        let may_define = |text| Review::of(path, text).is_some_and(|review| review.may_define(old.name()));
        let has_new_macro = || text.matches("##").count() > sides.old_text(path).matches("##").count();
        configures_build(path)
            || text.contains(old.name()) && (!is_of_family || may_define(text) && !may_define(sides.old_text(path)))
            || is_of_family && has_new_macro()
    };
    let has_other_body = graph.named(Name::of(old.name())).any(is_body);
    let is_hidden = versions.classified.half_read.hidden.contains(&old.key) && !is_respelt(versions, old);
    if has_other_body || is_hidden || sides.sources.keys().any(may_supply) {
        Confidence::Possible
    } else {
        Confidence::Exact
    }
}

/// Whether its file spells the name less often than it did.
fn is_respelt(versions: &Versions, old: SymbolRef) -> bool {
    let [before, now] = [versions.sides.old_text(old.path()), versions.sides.new_text(old.path())];
    word_offsets(now, old.name()).count() < word_offsets(before, old.name()).count()
}
