//! Uses that the resolver could not follow, matched to symbols by name.
//!
//! They are not held as edges, because `n` calls of a name with `m` definitions would make `n × m` of them.

use lodemap_model::{
    CallCounts, Confidence, Depth, EdgeKind, Flags, Language, Name, OpenKind, OpenUse, SymbolKind, Via,
};
use rustc_hash::FxHashSet;

use crate::groups::ByName;
use crate::symbols::attributes::Attributes;
use crate::{CodeGraph, Edge, File, FileId, SymbolId, SymbolRef};

/// An unresolved call with more namesakes than this says too little to be listed as `possible` edges.
pub const MAX_POSSIBLE_TARGETS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenSite {
    pub name: Name,
    pub from: SymbolId,
    pub file: FileId,
    pub line: u32,
    pub kind: OpenKind,
    family: Option<Language>,
}

/// How the workspace's calls ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallTotals {
    pub internal: usize,
    /// Known to leave the workspace, if only because nothing in it has the name.
    pub foreign: usize,
    /// Calls of a variable or a computed value.
    pub indirect: usize,
    /// Calls that could be of a definition in the workspace.
    pub unresolved: usize,
}

impl CodeGraph {
    /// The unresolved uses of a name, whether or not anything has that name.
    pub fn open_sites(&self, name: Name) -> &[OpenSite] {
        self.patched_open_sites(name).unwrap_or_else(|| self.base_open_sites(name))
    }

    pub(crate) fn base_open_sites(&self, name: Name) -> &[OpenSite] {
        let sites = || self.base_files().flat_map(|(file, version)| self.open_sites_of(file, version));
        self.base.open.get_or_init(|| ByName::new(sites().map(|site| (site.name, site)))).get(name)
    }

    /// Builds what matching by name needs, so that a caller can have that done beside other work.
    pub fn prepare_names(&self) {
        _ = self.ids_named(Name::of(""));
        self.base_open_sites(Name::of(""));
    }

    pub fn open_sites_in(&self, file: FileId) -> impl Iterator<Item = OpenSite> {
        self.open_sites_of(file, self.file(file))
    }

    pub(crate) fn open_sites_of(&self, file: FileId, version: &File) -> impl Iterator<Item = OpenSite> {
        let family = version.outline.language.map(Language::family);
        version.links.open.iter().filter_map(move |&OpenUse { name, from, line, kind }| {
            Some(OpenSite { name, from: self.with_key(from)?, file, line, kind, family })
        })
    }

    /// The symbols that an unresolved use could mean.
    pub fn candidates(&self, site: OpenSite) -> impl Iterator<Item = SymbolRef<'_>> {
        self.candidate_ids(site).map(|id| self.symbol(id))
    }

    /// A `possible` edge from each unresolved use that could mean `to`, however many namesakes it has.
    pub fn possible_incoming(&self, to: SymbolId) -> impl Iterator<Item = Edge> {
        let attributes = self.attributes(to);
        self.open_sites(attributes.name)
            .iter()
            .filter(move |site| site.could_mean(attributes))
            .map(move |site| site.edge_to(to))
    }

    /// The `possible` edges of unresolved calls that have at most [`MAX_POSSIBLE_TARGETS`] candidates.
    pub fn possible_edges(&self) -> impl Iterator<Item = Edge> {
        let sites = self.files().flat_map(|(file, _)| self.open_sites_in(file));
        sites.filter(|site| site.kind.is_call()).flat_map(|site| {
            let few = self.candidates(site).nth(MAX_POSSIBLE_TARGETS).is_none();
            self.candidates(site).take_while(move |_| few).map(move |symbol| site.edge_to(symbol.id))
        })
    }

    pub fn call_totals(&self) -> CallTotals {
        let callable = self.derived(|| Callable::among(self.all_attributes()));
        let of_base = || self.base_files().map(|(_, version)| callable.totals_of(version));
        let base = *self.base.totals.get_or_init(|| of_base().fold(CallTotals::default(), CallTotals::plus));
        let [old, new] = self.before_and_after(|_, version| vec![callable.totals_of(version)]);
        old.into_iter().fold(new.into_iter().fold(base, CallTotals::plus), CallTotals::minus)
    }

    fn candidate_ids(&self, site: OpenSite) -> impl Iterator<Item = SymbolId> {
        self.ids_named(site.name).filter(move |&id| site.could_mean(self.attributes(id)))
    }
}

/// What an unresolved call could mean. Every update counts the calls, and this is far quicker to make than an index.
struct Callable(FxHashSet<(Name, Option<Language>, u8)>);

impl Callable {
    fn among(symbols: &[Attributes]) -> Callable {
        let mut callable = FxHashSet::default();
        for &symbol in symbols {
            let kinds = [OpenKind::MethodCall, OpenKind::ExtensionCall, OpenKind::MissingCall];
            let kinds = kinds.into_iter().filter(|&kind| could_mean(kind, symbol));
            callable.extend(kinds.map(|kind| (symbol.name, symbol.family, kind as u8)));
        }
        Callable(callable)
    }

    fn totals_of(&self, file: &File) -> CallTotals {
        let CallCounts { internal, foreign, indirect } = file.links.calls;
        let [internal, foreign, indirect] = [internal, foreign, indirect].map(|count| count as usize);
        let mut totals = CallTotals { internal, foreign, indirect, unresolved: 0 };
        let family = file.outline.language.map(Language::family);
        for open in file.links.open.iter().filter(|open| open.kind.is_call()) {
            match self.0.contains(&(open.name, family, open.kind as u8)) {
                true => totals.unresolved += 1,
                false => totals.foreign += 1,
            }
        }
        totals
    }
}

impl CallTotals {
    fn plus(self, other: CallTotals) -> CallTotals {
        self.combined(other, |a, b| a + b)
    }

    fn minus(self, other: CallTotals) -> CallTotals {
        self.combined(other, |a, b| a - b)
    }

    fn combined(self, other: CallTotals, by: fn(usize, usize) -> usize) -> CallTotals {
        CallTotals {
            internal: by(self.internal, other.internal),
            foreign: by(self.foreign, other.foreign),
            indirect: by(self.indirect, other.indirect),
            unresolved: by(self.unresolved, other.unresolved),
        }
    }
}

impl OpenSite {
    fn could_mean(self, symbol: Attributes) -> bool {
        self.family == symbol.family && could_mean(self.kind, symbol)
    }

    pub fn edge_to(self, to: SymbolId) -> Edge {
        let (kind, via) =
            if self.kind.is_call() { (EdgeKind::Calls, Via::Direct) } else { (EdgeKind::References, Via::Value) };
        Edge { from: self.from, to, kind, confidence: Confidence::Possible, via, file: self.file, line: self.line }
    }
}

fn could_mean(use_: OpenKind, Attributes { kind, flags, around, family, .. }: Attributes) -> bool {
    let is_local = around.is_function();
    let is_method = flags.has(Flags::RECEIVER);
    let is_outlined = || family.is_some_and(|family| family.depth() == Depth::Outline);
    match use_ {
        // A bare name may be an inherited member, and nothing tells a call from a macro, a cast or a reader.
        OpenKind::MissingCall | OpenKind::MissingUse if is_outlined() => !is_local,
        OpenKind::MethodCall => is_method,
        OpenKind::ExtensionCall => is_method && around == SymbolKind::Trait,
        OpenKind::MemberUse => is_method || kind == SymbolKind::Field,
        OpenKind::MissingCall => (kind.is_function() || kind == SymbolKind::Class) && !is_local,
        OpenKind::MissingUse => !matches!(kind, SymbolKind::Field | SymbolKind::Method) && !is_local,
    }
}
