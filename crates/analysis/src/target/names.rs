//! Targets that are names: `run`, `Flask.run`, `flask.app.Flask`, `crate::walk::Walk::new`.

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::names::{
    has_units, is_relative_segment, is_root_segment, module_segments, trait_method_id, typed_segments,
};
use lodemap_model::{EdgeKind, Flags, Name, SymbolKind};

use super::Target;
use crate::symbols::{members, segments};

const MAX_SEGMENTS: usize = 16;

type Same = fn(&str, &str) -> bool;

/// Follows qualified names through a map, comparing their parts in one way.
struct Lookup<'g> {
    map: &'g Map,
    same: Same,
    is_exact: bool,
}

/// The symbols that a qualified name fits best.
pub(super) fn matching<'g>(map: &'g Map, text: &str) -> Vec<SymbolRef<'g>> {
    if let Some(id) = trait_method_id(text) {
        return matching(map, &id);
    }
    let mut wanted = typed_segments(text);
    wanted.retain(|segment| !is_relative_segment(segment));
    if wanted.len() > MAX_SEGMENTS {
        return Vec::new();
    }
    let exact = Lookup { map, same: str::eq, is_exact: true };
    let in_any_case = Lookup { map, same: str::eq_ignore_ascii_case, is_exact: false };
    let mut attempts = [exact, in_any_case].into_iter().map(|lookup| lookup.all(&wanted));
    let mut found = attempts.find(|found| !found.is_empty()).unwrap_or_default();
    // A definition is likelier to be meant than the module that is named after it.
    let is_definition = |symbol: &SymbolRef| !matches!(symbol.kind, SymbolKind::File | SymbolKind::Field);
    if found.iter().any(|symbol| is_definition(symbol) && !symbol.flags.has(Flags::TEST_CODE)) {
        found.retain(|symbol| symbol.kind != SymbolKind::File);
    }
    distinguished(found, text)
}

/// The symbols of some files whose ids end in `text`.
pub(super) fn in_files<'g>(graph: &'g CodeGraph, files: &[FileId], text: &str) -> Vec<SymbolRef<'g>> {
    let wanted = typed_segments(text);
    let tests: [&dyn Fn(SymbolRef) -> bool; 4] = [
        &|symbol| symbol.qualified() == text,
        &|symbol| segments(symbol.qualified()) == wanted,
        &|symbol| ends_with(&segments(symbol.qualified()), &wanted, str::eq),
        &|symbol| ends_with(&segments(symbol.qualified()), &wanted, str::eq_ignore_ascii_case),
    ];
    let symbols = || files.iter().flat_map(|&file| graph.symbols_in(file).skip(1));
    let mut tiers = tests.iter().map(|test| symbols().filter(|&symbol| test(symbol)).collect::<Vec<_>>());
    distinguished(tiers.find(|found| !found.is_empty()).unwrap_or_default(), text)
}

/// The modules and types around a symbol, then its own name.
pub(super) fn full_name(symbol: SymbolRef<'_>) -> Vec<&str> {
    module_segments(symbol.path()).chain(segments(symbol.qualified())).collect()
}

impl<'g> Lookup<'g> {
    fn all(&self, wanted: &[&str]) -> Vec<SymbolRef<'g>> {
        let Some((last, owners)) = wanted.split_last() else { return Vec::new() };
        let graph = self.map.graph();
        let hash = Name::of(last);
        let likely = graph.files_and_named(|name| name == hash || !self.is_exact);
        let may_be_unit = self.may_be_unit(last);
        let is_unit = |file: SymbolRef| {
            may_be_unit && file.kind == SymbolKind::File && self.unit_root(file, last) == Some(file.path())
        };
        let named: Vec<SymbolRef> = likely.filter(|&symbol| self.is_named(symbol, last) || is_unit(symbol)).collect();
        if owners.is_empty() || named.is_empty() {
            return named;
        }
        let mut members: Vec<SymbolId> = Vec::new();
        for holder in self.all(owners) {
            members.extend(if holder.kind.is_type() {
                inherited(graph, holder, &named)
            } else {
                in_scope(graph, holder)
            });
        }
        members.sort_unstable();
        let fits = |symbol: &SymbolRef| {
            members.binary_search(&symbol.id).is_ok() || ends_with(&full_name(*symbol), wanted, self.same)
        };
        if named.iter().any(fits) {
            return named.into_iter().filter(fits).collect();
        }
        named.into_iter().filter(|&symbol| self.skips_modules(symbol, wanted)).collect()
    }

    fn is_named(&self, symbol: SymbolRef, name: &str) -> bool {
        if symbol.kind != SymbolKind::File {
            return (self.same)(symbol.name(), name);
        }
        let is_module =
            || module_segments(symbol.path()).next_back().is_some_and(|own| is_called(own, name, self.same));
        symbol.language().is_some() && is_module()
    }

    /// Laying out the project takes longer than most look-ups. A unit that is not called as its file is has its name from a manifest.
    fn may_be_unit(&self, name: &str) -> bool {
        let is_in = |manifest: &str| manifest.split(['"', '\'']).any(|quoted| is_called(quoted, name, self.same));
        is_root_segment(name) || self.map.manifests().any(is_in)
    }

    /// The root file of the unit, such as a crate, that holds a symbol, if that unit goes by `name`.
    fn unit_root(&self, symbol: SymbolRef, name: &str) -> Option<&'g str> {
        symbol.language().filter(|&language| has_units(language))?;
        let unit = self.map.project().unit_of(symbol.path())?;
        (is_root_segment(name) || is_called(unit.name, name, self.same)).then_some(unit.root)
    }

    /// Whether `wanted` is the symbol's full name less some modules, as when a package passes on all its parts' names.
    fn skips_modules(&self, symbol: SymbolRef, wanted: &[&str]) -> bool {
        let root = self.map.root().file_name().unwrap_or_default().to_string_lossy();
        let is_top = |name: &str| is_root_segment(name) || name == root || self.unit_root(symbol, name).is_some();
        let wanted = &wanted[usize::from(is_top(wanted[0]))..];
        let full = full_name(symbol);
        let inline_modules = symbol.ancestors().filter(|around| around.kind == SymbolKind::Module).count();
        let own = segments(symbol.qualified()).len().saturating_sub(inline_modules).max(1);
        let Some(split) = wanted.len().checked_sub(own) else { return false };
        let mut around = full[..full.len().saturating_sub(own)].iter();
        ends_with(&full, &wanted[split..], self.same)
            && wanted[..split].iter().all(|module| around.any(|name| is_called(name, module, self.same)))
    }
}

/// Keeps the namesakes whose ids have what `text` has after its `@`, such as a trait's name.
fn distinguished<'g>(mut found: Vec<SymbolRef<'g>>, text: &str) -> Vec<SymbolRef<'g>> {
    if let Some((_, wanted)) = text.split_once('@') {
        let wanted = wanted.replace("::", ".");
        found.retain(|symbol| symbol.qualified().split_once('@').is_none_or(|(_, own)| own.contains(&wanted)));
    }
    found
}

/// What a module defines or imports. The members of its `impl` blocks are their types'.
fn in_scope(graph: &CodeGraph, module: SymbolRef) -> Vec<SymbolId> {
    let edges = graph.outgoing(module.id).filter(|edge| matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports));
    let is_member = |symbol: &SymbolRef| symbol.parent == 0 && segments(symbol.qualified()).len() > 1;
    edges.map(|edge| graph.symbol(edge.to)).filter(|symbol| !is_member(symbol)).map(|symbol| symbol.id).collect()
}

/// Those of `named` that belong to the nearest of a type, its bases and its traits to have any.
fn inherited(graph: &CodeGraph, start: SymbolRef, named: &[SymbolRef]) -> Vec<SymbolId> {
    let mut types = vec![start.id];
    let mut next = 0;
    while let Some(&current) = types.get(next) {
        let own = members(graph, graph.symbol(current)).into_iter().map(|member| member.id);
        let found: Vec<_> = own.filter(|id| named.binary_search_by_key(id, |symbol| symbol.id).is_ok()).collect();
        if !found.is_empty() {
            return found;
        }
        let bases =
            graph.outgoing(current).filter(|edge| matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Implements));
        let bases: Vec<_> = bases.map(|edge| edge.to).filter(|base| !types.contains(base)).collect();
        types.extend(bases);
        next += 1;
    }
    Vec::new()
}

fn ends_with(full: &[&str], wanted: &[&str], same: Same) -> bool {
    let fits = |(name, wanted): (&&str, &&str)| is_called(name, wanted, same);
    !wanted.is_empty() && wanted.len() <= full.len() && full.iter().rev().zip(wanted.iter().rev()).all(fits)
}

/// A package's folder has a hyphen where its name has an underscore.
fn is_called(name: &str, wanted: &str, same: Same) -> bool {
    same(name, wanted) || name.contains('-') && same(&name.replace('-', "_"), wanted)
}

/// Where a constructor has the name of its class, `Cart` means the class and `Cart.Cart` the constructor.
pub(super) fn tell_constructors_from_classes(text: &str, found: &mut Vec<Target<'_>>) {
    let builds = |target: &Target<'_>| matches!(target, Target::Symbol(it) if it.kind == SymbolKind::Method && is_doubled(it.qualified()));
    if found.iter().any(builds) && !found.iter().all(builds) {
        found.retain(|target| builds(target) == is_doubled(text));
    }
}

fn is_doubled(path: &str) -> bool {
    let mut names = path.split('@').next().unwrap_or(path).rsplit(['.', ':', '#']).filter(|name| !name.is_empty());
    names.next().is_some_and(|last| names.next() == Some(last))
}
