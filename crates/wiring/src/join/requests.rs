//! Which route each request reaches.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_model::{Confidence, EdgeKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use super::unknown_urls::UnknownUrls;
use super::{Join, Served, Settings};
use crate::wire::{BY_NAME, HOLE, Node, Request, Spot, Wire, Wired};
use crate::{Address, RouteName};

/// A request that fits more routes equally well says nothing of any.
const MAX_RIVALS: usize = 8;

struct Routes<'s> {
    all: &'s [Served<'s>],
    /// By the last fixed segment of the pattern in small letters, or by nothing if it has none.
    by_segment: FxHashMap<String, Vec<usize>>,
    /// By the part of the label after its namespaces.
    by_label: FxHashMap<&'s str, Vec<usize>>,
}

/// The routes that a request may reach.
#[derive(Clone)]
struct Found {
    routes: Vec<usize>,
    /// If there is only one. It is exact where all of the URL is known, and inferred where only its end is.
    confidence: Confidence,
    /// How many of their fixed segments the URL spells.
    shared: usize,
}

impl Found {
    fn by_name(routes: Vec<usize>) -> Found {
        Found { routes, confidence: Confidence::Exact, shared: 0 }
    }

    /// Of the URLs that one call may mean, those that say most of their routes.
    fn likeliest(mut candidates: Vec<Found>) -> Option<Found> {
        let rank = |found: &Found| (!found.routes.is_empty(), found.is_sure(), found.shared);
        let best = candidates.iter().max_by_key(|found| rank(found))?.clone();
        candidates.retain(|found| rank(found) == rank(&best));
        let routes: BTreeSet<_> = candidates.into_iter().flat_map(|found| found.routes).collect();
        Some(Found { routes: Vec::from_iter(routes), ..best }.at_most(Confidence::Inferred))
    }

    fn is_telling(&self) -> bool {
        (1..=MAX_RIVALS).contains(&self.routes.len())
    }

    fn is_sure(&self) -> bool {
        self.confidence.is_asserted()
    }

    fn at_most(self, confidence: Confidence) -> Found {
        Found { confidence: self.confidence.max(confidence), ..self }
    }
}

pub(super) fn link(join: &mut Join<'_>, served: &[Served<'_>], settings: &Settings<'_>) {
    if served.is_empty() {
        return;
    }
    let routes = Routes::of(served);
    let wires = || join.files.iter().flat_map(|file| file.wires);
    let requests = |is_told| {
        let of_kind = wires().filter(move |wire| wire.is_told == is_told);
        of_kind.filter_map(
            |wire| if let Wired::Request(request) = &wire.link { Some((wire.origin, request)) } else { None },
        )
    };
    let told: FxHashSet<_> = requests(true).collect();
    let untold: FxHashSet<_> = requests(false).collect();
    // A wrapper by itself knows less than its callers tell it, unless they tell it nothing of its URL.
    let wrappers: FxHashSet<_> = told.difference(&untold).map(|&(origin, _)| origin).collect();

    let named_anyway: FxHashSet<_> = wires()
        .filter(|wire| !wire.is_told && matches!(wire.link, Wired::Reverse(_)))
        .map(|wire| (wire.origin, &wire.link))
        .collect();

    let mut known = FxHashMap::<(&Request, bool), Found>::default();
    let mut candidates = BTreeMap::<(Spot, Node), Vec<Found>>::new();
    let mut unknown = UnknownUrls::default();
    for &Wire { at, origin, is_told, ref link } in wires() {
        match link {
            Wired::Request(request) => {
                let is_wrapper = !is_told && wrappers.contains(&origin) && request.url.contains(HOLE);
                let is_test = join.is_test_code(at);
                if is_wrapper && is_test {
                    unknown.requesters.insert(at.owner);
                }
                if is_wrapper || is_told && untold.contains(&(origin, request)) {
                    continue;
                }
                let found =
                    known.entry((request, is_test)).or_insert_with(|| routes.reached_by(request, settings, is_test));
                if is_test && is_told {
                    unknown.told.insert((at.owner, at.line));
                }
                let is_here = || !Address::of(None, &request.url).is_elsewhere;
                if is_test && !request.is_guess && !found.is_telling() && is_here() {
                    unknown.requesters.insert(at.owner);
                }
                if request.is_guess {
                    routes.link(join, at, found.clone().at_most(Confidence::Possible), (EdgeKind::Calls, Via::Request));
                } else if request.is_candidate {
                    candidates.entry((at, origin)).or_default().push(found.clone());
                } else {
                    routes.link(join, at, found.clone(), (EdgeKind::Calls, Via::Request));
                }
            }
            Wired::Reverse(label) if !is_told || !named_anyway.contains(&(origin, link)) => {
                let found = Found::by_name(routes.labelled(label, join.is_test_code(at)));
                routes.link(join, at, found, (EdgeKind::References, Via::Key));
            }
            _ => {}
        }
    }
    for (at, found) in candidates.into_iter().filter_map(|((at, _), all)| Some((at, Found::likeliest(all)?))) {
        routes.link(join, at, found, (EdgeKind::Calls, Via::Request));
    }
    unknown.flag_tests(join);
}

impl<'s> Routes<'s> {
    fn of(all: &'s [Served<'s>]) -> Routes<'s> {
        let mut routes = Routes { all, by_segment: FxHashMap::default(), by_label: FxHashMap::default() };
        for (index, route) in all.iter().enumerate() {
            let mut segments = routes.name(index).pattern.rsplit('/');
            let last =
                segments.find(|segment| !segment.is_empty() && !segment.contains(['{', crate::pattern::UNKNOWN]));
            routes.by_segment.entry(last.unwrap_or_default().to_ascii_lowercase()).or_default().push(index);
            if let Some(label) = route.declared.label.as_deref().and_then(|label| label.rsplit(':').next()) {
                routes.by_label.entry(label).or_default().push(index);
            }
        }
        routes
    }

    fn name(&self, index: usize) -> RouteName<'s> {
        RouteName::of(&self.all[index].declared.name)
    }

    fn link(
        &self,
        join: &mut Join<'_>,
        at: Spot,
        Found { routes, confidence, .. }: Found,
        (kind, via): (EdgeKind, Via),
    ) {
        let mut found = join.nearest(at, routes, |&index| self.all[index].file);
        // What some test mounts elsewhere is no rival of the route that it is a copy of.
        let declared = |index: usize| self.all[index].declared;
        let in_product: FxHashSet<_> = found
            .iter()
            .map(|&index| declared(index))
            .filter(|route| !route.is_test_code)
            .map(|route| route.at)
            .collect();
        found.retain(|&index| !declared(index).is_test_code || !in_product.contains(&declared(index).at));
        let Some(&first) = found.first().filter(|_| found.len() <= MAX_RIVALS) else { return };
        // To name a URL is to name it for every method, and for each pattern that its handler has.
        let is_one = |&index: &usize| {
            let [own, other] = [index, first].map(declared);
            index == first
                || via == Via::Key && (own.at == other.at || own.handler.is_some() && own.handler == other.handler)
        };
        let confidence = if found.iter().all(is_one) { confidence } else { Confidence::Possible };
        found.into_iter().for_each(|index| join.link(at, self.all[index].key, kind, via, confidence));
    }

    /// A label without namespaces may mean a route in any.
    fn labelled(&self, label: &str, is_test: bool) -> Vec<usize> {
        let namesakes = self.by_label.get(label.rsplit(':').next().unwrap_or(label)).into_iter().flatten().copied();
        let namesakes = namesakes.filter(|&index| is_test || !self.all[index].declared.is_test_code);
        let own = |index: usize| self.all[index].declared.label.as_deref().unwrap_or_default();
        let exact: Vec<_> = namesakes.clone().filter(|&index| own(index) == label).collect();
        if exact.is_empty() { namesakes.filter(|&index| own(index).ends_with(label)).collect() } else { exact }
    }

    fn reached_by(&self, request: &Request, settings: &Settings<'_>, is_test: bool) -> Found {
        let (method, path) = (request.method.as_deref(), settings.fill(&request.url));
        let Some(base) = &request.base else { return self.at(method, &path, is_test) };
        let path = path.trim_start_matches('/');
        let url = format!("{}/{path}", settings.fill(base).trim_end_matches('/'));
        let found = self.at(method, &url, is_test);
        if found.is_sure() || Address::of(method, &url).is_elsewhere {
            return found;
        }
        // An interceptor may put more between the two.
        Some(self.at(method, path, is_test)).filter(Found::is_sure).unwrap_or(found)
    }

    fn at(&self, method: Option<&str>, url: &str, is_test: bool) -> Found {
        if let Some(label) = url.split(BY_NAME).nth(1) {
            let mut found = self.labelled(label, is_test);
            found.retain(|&index| self.name(index).method.zip(method).is_none_or(|(own, asked)| own == asked));
            return Found::by_name(found);
        }
        let mut address = Address::of(method, url);
        let mut found = self.best(&address, !address.is_anchored, is_test);
        if !found.is_sure() && address.is_anchored {
            // The client's base URL may be set anywhere.
            let from_end = self.best(&address, true, is_test);
            found = if from_end.is_sure() || found.routes.is_empty() { from_end } else { found };
        }
        if found.routes.is_empty() && address.segments.len() > 1 && address.segments[0] == "api" {
            // A proxy before the server often takes this off.
            address.segments.remove(0);
            found = self.best(&address, false, is_test).at_most(Confidence::Possible);
        }
        if address.is_elsewhere { found.at_most(Confidence::Possible) } else { found }
    }

    fn best(&self, address: &Address, from_end: bool, is_test: bool) -> Found {
        let segments = address.segments.iter().map(|segment| segment.trim_end_matches(HOLE)).chain([""]);
        let mut candidates: Vec<_> = segments
            .filter_map(|segment| self.by_segment.get(&segment.to_ascii_lowercase()))
            .flatten()
            .copied()
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&index| is_test || !self.all[index].declared.is_test_code);
        let fits = candidates.into_iter().filter_map(|index| Some((address.fit(self.name(index), from_end)?, index)));
        let fits = fits.filter(|&(fit, index)| fit.has_same_case || self.all[index].declared.ignores_case);
        let fits: Vec<_> = fits.filter(|&(fit, _)| address.is_told_by(fit) && (!from_end || fit.shared > 0)).collect();
        let best = fits.iter().map(|&(fit, _)| fit).max();
        let routes: Vec<_> = fits.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, index)| index).collect();
        let is_whole = address.is_here && !from_end && routes.iter().all(|&index| self.name(index).is_whole());
        let confidence = match best {
            Some(best) if best.is_plain && is_whole => Confidence::Exact,
            Some(best) if best.is_plain => Confidence::Inferred,
            _ => Confidence::Possible,
        };
        Found { routes, confidence, shared: best.map_or(0, |best| best.shared) }
    }
}
