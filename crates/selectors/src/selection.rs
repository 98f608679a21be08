//! The symbols for which all terms of a selector hold.

use lodemap_analysis::count;
use lodemap_analysis::routes::{handler, lies_in};
use lodemap_analysis::symbols::short;
use lodemap_analysis::target::Target;
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_model::{Flags, OutsideKind, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::found::{Found, Spread};
use crate::guards::common_guards;
use crate::named::{Named, unknown};
use crate::reason::Doubt;
use crate::steps::Sureness;
use crate::syntax::{Relation, Term, Test, Trait};
use crate::{Error, Reason, Result, Scene, Selector, Sighting, UnknownName};

pub const REMOTE_GAP: &str =
    "chains through templates, a library's callbacks, or untyped calls of common names are not followed";

pub struct Selection<'s> {
    pub selector: &'s Selector,
    /// The certain before the possible, and each the product before its tests, in the order of their files.
    pub matches: Vec<Match>,
    /// What a reader must know before taking these for all.
    pub gaps: Vec<String>,
    /// The names that match nothing.
    pub unknown: Vec<UnknownName>,
    pub(crate) graph: &'s CodeGraph,
    pub(crate) judges: Vec<Judge<'s>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub id: SymbolId,
    pub is_certain: bool,
}

/// A term, and what was found for it.
pub(crate) struct Judge<'s> {
    pub(crate) term: &'s Term,
    pub(crate) named: Named,
    pub(crate) found: Found,
    /// For a term with `not-`, the symbols of which the map sees too little.
    blind: Found,
    /// For such a term, the routes that a guard or a handler which the map lacks may disprove it for.
    unseen: FxHashMap<SymbolId, Doubt>,
}

impl Selector {
    /// A name that matches nothing is an error, since a typing mistake must not read as an all-clear.
    pub fn select<'s, 'g: 's>(&'s self, scene: &Scene<'g>) -> Result<Selection<'s>> {
        let (judges, unknown) = self.judges(scene, |_| Vec::new())?;
        let mut unknown = unknown.into_iter();
        match unknown.next() {
            Some(mut first) => {
                unknown.for_each(|other| first.cause += &format!("; `{}` is unknown too", other.name));
                Err(Error::Unknown(first))
            }
            None => Selection::by(self, scene, judges),
        }
    }

    /// For a question that is kept, whose names may have gone since it was first asked.
    pub fn select_leniently<'s, 'g: 's>(&'s self, scene: &Scene<'g>) -> Result<Selection<'s>> {
        self.select_with(scene, |_| Vec::new())
    }

    /// `also` gives further symbols for the term with a number to name.
    pub(crate) fn select_with<'s, 'g: 's>(
        &'s self,
        scene: &Scene<'g>,
        also: impl Fn(usize) -> Vec<SymbolId>,
    ) -> Result<Selection<'s>> {
        let (judges, unknown) = self.judges(scene, also)?;
        Ok(Selection { unknown, ..Selection::by(self, scene, judges)? })
    }

    fn judges<'s>(
        &'s self,
        scene: &Scene<'_>,
        also: impl Fn(usize) -> Vec<SymbolId>,
    ) -> Result<(Vec<Judge<'s>>, Vec<UnknownName>)> {
        if self.terms.iter().any(|term| term.relation().is_some() && term.is_about_code()) {
            scene.prepare()?;
        }
        let (mut judges, mut unknown_names) = (Vec::new(), Vec::new());
        for (number, term) in self.terms.iter().enumerate() {
            let mut named = Named { symbols: also(number), ..Named::default() };
            if let Test::Names(relation, patterns) = &term.test {
                for pattern in patterns {
                    match Named::of(scene, pattern, *relation, &self.folder)? {
                        Some(meant) => named.add(meant),
                        None => unknown_names.push(unknown(scene, pattern, *relation, term.is_negated)?),
                    }
                }
            }
            judges.push(Judge {
                term,
                named,
                found: Found::default(),
                blind: Found::default(),
                unseen: FxHashMap::default(),
            });
        }
        Ok((judges, unknown_names))
    }

    /// Without a term that says which symbols are meant, only the innermost that has the code matches.
    fn names_its_subjects(&self) -> bool {
        self.terms.iter().filter(|term| !term.is_negated).any(|term| match &term.test {
            Test::Kind(_) => true,
            Test::Is(traits) => traits.contains(&Trait::Entry),
            Test::Names(relation, _) => matches!(relation, Relation::Name | Relation::Decorator | Relation::Implements),
            Test::Text(_) => false,
        })
    }

    /// Its names that the workspace defines, as they were typed.
    pub fn defined_names(&self, scene: &Scene<'_>) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for term in &self.terms {
            let Test::Names(relation, patterns) = &term.test else { continue };
            for pattern in patterns {
                let named = Named::of(scene, pattern, *relation, &self.folder)?;
                names.extend(named.filter(|named| !named.symbols.is_empty()).map(|_| pattern.written.clone()));
            }
        }
        Ok(names)
    }

    /// With `**/` before each path that is only found below the root, so that a new folder there cannot hide it.
    pub fn pinned(&self, scene: &Scene<'_>) -> Result<Selector> {
        self.with_prefixes(|pattern| if pattern.is_only_below_root(scene.graph) { "**/" } else { "" })
    }
}

impl<'s> Selection<'s> {
    fn by<'g: 's>(selector: &'s Selector, scene: &Scene<'g>, mut judges: Vec<Judge<'s>>) -> Result<Selection<'s>> {
        let graph = scene.graph;
        let mut gaps = Vec::new();
        let mut candidates = subjects(selector, graph)?;
        let mut in_order: Vec<_> = judges.iter_mut().collect();
        in_order.sort_by_key(|judge| judge.effort());
        for judge in in_order {
            if !candidates.is_empty() {
                judge.weigh(scene, selector, &candidates)?;
                gaps.extend(judge.blanket(scene, &candidates));
                gaps.extend(judge.dead_end(scene).filter(|_| selector.names_its_subjects()));
            }
            candidates.retain(|&id| judge.sureness(id).is_some());
        }

        let is_certain = |id| judges.iter().all(|judge| judge.sureness(id) == Some(Sureness::Certain));
        if judges.iter().any(|judge| judge.found.has_remote && !judge.term.is_negated) {
            gaps.push(REMOTE_GAP.to_owned());
        }
        let is_wanted = |id: &SymbolId| selector.kinds().all(|kinds| kinds.contains(&graph.symbol(*id).kind));
        let methods = candidates.extract_if(.., |id| !is_wanted(id)).count();
        if methods > 0 {
            gaps.push(format!("`kind:function,method` would match {} too", count(methods, "method")));
        }
        if selector.kinds().any(|kinds| kinds.contains(&SymbolKind::Route)) {
            gaps.extend(unread_routes(graph));
        }
        if selector.kinds().next().is_none() {
            keep_innermost(graph, &judges, &mut candidates);
        }

        let mut matches: Vec<_> = candidates.into_iter().map(|id| Match { id, is_certain: is_certain(id) }).collect();
        matches.sort_by_cached_key(|found| (!found.is_certain, graph.symbol(found.id).flags.has(Flags::TEST_CODE)));
        Ok(Selection { selector, matches, gaps, unknown: Vec::new(), graph, judges })
    }

    /// Leaves out the matches that lie in none of some targets, if there are any.
    pub fn keep_within(&mut self, targets: &[Target<'_>]) {
        let graph = self.graph;
        let is_within = |id| targets.iter().any(|target| lies_in(graph, graph.symbol(id), target));
        self.matches.retain(|found| targets.is_empty() || is_within(found.id));
    }

    pub fn ids(&self) -> Vec<SymbolId> {
        self.matches.iter().map(|found| found.id).collect()
    }

    /// One for each term, in their order.
    pub fn reasons(&self, id: SymbolId) -> Vec<Reason<'s>> {
        self.judges.iter().map(|judge| judge.reason(id)).collect()
    }
}

/// The symbols of the kinds that are asked for. Methods stay among functions, so that it can be said if they would match.
fn subjects(selector: &Selector, graph: &CodeGraph) -> Result<Vec<SymbolId>> {
    let is_product = |symbol: &SymbolRef<'_>| !symbol.flags.has(Flags::TEST_CODE);
    let has_own_routes = graph.routes().any(|route| is_product(&route));
    if selector.kinds().any(|kinds| kinds == [SymbolKind::Route]) && graph.routes().next().is_none() {
        return Err(Error::NoRoutes);
    }
    let is_wanted = |symbol: &SymbolRef<'_>| {
        let as_function = if symbol.kind == SymbolKind::Method { SymbolKind::Function } else { symbol.kind };
        let is_toy = symbol.kind == SymbolKind::Route && !is_product(symbol) && has_own_routes;
        selector.kinds().all(|kinds| kinds.contains(&symbol.kind) || kinds.contains(&as_function))
            && (selector.folder.is_empty() || symbol.path().starts_with(&selector.folder))
            && (!is_toy || selector.has_trait(Trait::Test))
    };
    Ok(graph.symbols().filter(is_wanted).map(|symbol| symbol.id).collect())
}

/// Leaves out what only matches by the code of another match.
fn keep_innermost(graph: &CodeGraph, judges: &[Judge<'_>], matches: &mut Vec<SymbolId>) {
    let all: FxHashSet<_> = matches.iter().copied().collect();
    let telling: Vec<_> =
        judges.iter().filter(|judge| !judge.term.is_negated && judge.term.relation() != Some(Relation::In)).collect();
    matches.retain(|&id| {
        let mut sources = telling.iter().filter_map(|judge| judge.found.of(id)).map(|evidence| evidence.by).peekable();
        let is_borrowed = |by: SymbolId| by != id && all.contains(&by) && graph.symbol(by).kind != SymbolKind::File;
        sources.peek().is_none() || !sources.all(is_borrowed)
    });
}

impl<'s> Judge<'s> {
    /// The terms that read the candidates' text or history come last, when there are fewest.
    fn effort(&self) -> u8 {
        match &self.term.test {
            Test::Is(traits) if traits.iter().any(|wanted| matches!(wanted, Trait::Untested | Trait::Changed)) => 3,
            Test::Kind(_) | Test::Is(_) | Test::Names(Relation::Name | Relation::In, _) => 0,
            Test::Names(..) => 1,
            Test::Text(_) => 2,
        }
    }

    fn weigh(&mut self, scene: &Scene<'_>, selector: &Selector, candidates: &[SymbolId]) -> Result<()> {
        let graph = scene.graph;
        let is_wide = match self.term.relation() {
            // It names the subjects itself, and they are types.
            Some(Relation::Implements) => selector.kinds().next().is_some(),
            _ => self.term.is_negated || selector.names_its_subjects(),
        };
        let spread = if is_wide { Spread::Holders } else { Spread::Functions };
        self.found = match &self.term.test {
            Test::Kind(kinds) if self.term.is_negated => {
                Found::plain(candidates.iter().copied().filter(|&id| kinds.contains(&graph.symbol(id).kind)))
            }
            Test::Kind(_) => Found::default(),
            Test::Is(traits) => Found::having(scene, traits, candidates, spread)?,
            Test::Text(text) => Found::spelling(scene, text, candidates, spread)?,
            Test::Names(relation, _) => Found::related(scene, *relation, &self.named, spread, self.term.is_negated),
        };
        if let Some(relation @ (Relation::Calls | Relation::Reaches | Relation::ReachedBy)) = self.term.relation()
            && self.term.is_negated
        {
            // What is named does not fail to be what it is.
            self.found.add_plain(self.named.with_members(scene));
            if relation != Relation::ReachedBy {
                self.blind = Found::blind(scene, relation == Relation::Reaches, self.found.may_be_computed(scene))?;
                if self.guards_a_router(graph) {
                    self.unseen.extend(scene.steps().unmounted.iter().map(|&route| (route, Doubt::Unmounted)));
                }
            }
        }
        if self.term.is_negated && self.term.is_about_code() && self.term.relation() != Some(Relation::ReachedBy) {
            let unhandled = graph.routes().filter(|&route| handler(graph, route).is_none());
            self.unseen.extend(unhandled.map(|route| (route.id, Doubt::Unhandled)));
        }
        Ok(())
    }

    fn guards_a_router(&self, graph: &CodeGraph) -> bool {
        let mut own =
            graph.files().flat_map(|(_, file)| &file.links.routing.guards).filter_map(|&key| graph.with_key(key));
        let is_of_router = |sighting: &Sighting| {
            sighting.kind == OutsideKind::Guard && graph.symbol(sighting.from).kind == SymbolKind::File
        };
        own.any(|guard| self.found.of(guard).is_some_and(|evidence| evidence.sureness != Sureness::Remote))
            || self.named.sightings.iter().any(is_of_router)
    }

    /// How sure it is that the term holds. `None` if it does not.
    fn sureness(&self, id: SymbolId) -> Option<Sureness> {
        let shown = self.found.of(id).map(|evidence| evidence.sureness);
        match shown {
            _ if matches!(self.term.test, Test::Kind(_)) && !self.term.is_negated => Some(Sureness::Certain),
            _ if !self.term.is_negated => shown,
            Some(Sureness::Certain) => None,
            _ => Some(if self.doubt_of_absence(id).is_some() { Sureness::Possible } else { Sureness::Certain }),
        }
    }

    fn doubt_of_absence(&self, id: SymbolId) -> Option<Doubt> {
        let relation = self.term.relation()?;
        match self.found.of(id).map(|evidence| evidence.sureness) {
            Some(Sureness::Possible) => Some(Doubt::Chain),
            Some(Sureness::Remote) if relation == Relation::ReachedBy => Some(Doubt::Chain),
            _ if self.blind.of(id).is_some() => Some(Doubt::Blind),
            _ => self.unseen.get(&id).copied(),
        }
    }

    /// For a symbol that fails a term with `not-`, it has what the term denies.
    pub(crate) fn reason(&self, subject: SymbolId) -> Reason<'s> {
        let is_shown = self.found.of(subject).is_some_and(|evidence| evidence.sureness == Sureness::Certain);
        let doubt = match self.term.is_negated {
            _ if is_shown => None,
            true => self.doubt_of_absence(subject),
            false => self.found.of(subject).map(|_| Doubt::Chain),
        };
        let found = if doubt == Some(Doubt::Blind) { &self.blind } else { &self.found };
        let evidence = found.of(subject).filter(|_| is_shown || matches!(doubt, Some(Doubt::Chain | Doubt::Blind)));
        let chain = evidence.map(|evidence| found.chain(evidence)).unwrap_or_default();
        Reason { term: self.term, subject, chain, line: evidence.and_then(|evidence| evidence.line()), doubt }
    }

    /// Says so if chains end at functions that a decorator may register, since anything may call those.
    fn dead_end(&self, scene: &Scene<'_>) -> Option<String> {
        (!self.term.is_negated && self.term.relation() == Some(Relation::Reaches)).then_some(())?;
        let graph = scene.graph;
        let is_registered = |id: &SymbolId| {
            let (kind, flags) = graph.kind_and_flags(*id);
            let is_unused = || graph.uses(*id).iter().all(|edge| scene.steps().is_test_code(edge.from));
            kind == SymbolKind::Function
                && flags.has(Flags::DECORATED)
                && !flags.has(Flags::TEST_CODE | Flags::ENTRY_POINT | Flags::COMMAND)
                && is_unused()
        };
        let certain = self.found.evidence.iter().filter(|(_, evidence)| evidence.sureness == Sureness::Certain);
        let ends: Vec<_> = certain.map(|(&id, _)| id).filter(is_registered).collect();
        let (first, count) = (graph.symbol(*ends.iter().min()?), count(ends.len(), "function"));
        Some(format!("chains start at {count} that a decorator may register for unseen callers, such as {first}"))
    }

    /// Says so if middleware of most routes clears them of a term, since it may well let every request pass.
    fn blanket(&self, scene: &Scene<'_>, candidates: &[SymbolId]) -> Option<String> {
        let graph = scene.graph;
        (self.term.is_negated && self.term.relation() == Some(Relation::Reaches)).then_some(())?;
        candidates.iter().any(|&id| graph.symbol(id).kind == SymbolKind::Route).then_some(())?;
        let clears =
            |&guard: &SymbolId| self.found.of(guard).is_some_and(|evidence| evidence.sureness == Sureness::Certain);
        let middleware = common_guards(scene).into_iter().find(clears)?;
        let mut names = vec![short(graph.symbol(middleware)).to_owned(), self.reason(middleware).way(graph)];
        names.retain(|name| !name.is_empty());
        let (chain, mend) = (names.join(" → "), "`not-decorator:` and `not-calls:` ask for a route's own");
        Some(format!("one middleware clears nearly all routes, though it may let requests pass: {chain}; {mend}"))
    }
}

fn unread_routes(graph: &CodeGraph) -> Option<String> {
    let (_, component) = graph.files().find(|(_, file)| file.path.ends_with(".razor"))?;
    Some(format!("the routes of Blazor components are not read: look for `@page` in files like {}", component.path))
}
