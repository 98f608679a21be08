//! Which route each request reaches.

use lodemap_model::{Confidence, EdgeKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Join, Served, Settings};
use crate::wire::{BY_NAME, HOLE, Request, Spot, Wire, Wired};
use crate::{Address, RouteName};

/// A request that fits more routes equally well says nothing of any.
const MAX_RIVALS: usize = 8;

struct Routes<'s> {
    all: &'s [Served<'s>],
    /// By the last fixed segment of the pattern, or by nothing if it has none.
    by_segment: FxHashMap<&'s str, Vec<usize>>,
    /// By the part of the label after its namespaces.
    by_label: FxHashMap<&'s str, Vec<usize>>,
}

/// The routes that a request may reach, and whether it is sure to if there is only one.
type Found = (Vec<usize>, bool);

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

    let mut known = FxHashMap::<(&Request, bool), Found>::default();
    for &Wire { at, origin, is_told, ref link } in wires() {
        match link {
            Wired::Request(request) => {
                let is_wrapper = !is_told && wrappers.contains(&origin) && request.url.contains(HOLE);
                if is_wrapper || is_told && untold.contains(&(origin, request)) {
                    continue;
                }
                let is_test = join.is_test_code(at);
                let found =
                    known.entry((request, is_test)).or_insert_with(|| routes.reached_by(request, settings, is_test));
                routes.link(join, at, found.clone(), (EdgeKind::Calls, Via::Request));
            }
            Wired::Reverse(label) => {
                let found = routes.labelled(label, join.is_test_code(at));
                routes.link(join, at, (found, true), (EdgeKind::References, Via::Key));
            }
            _ => {}
        }
    }
}

impl<'s> Routes<'s> {
    fn of(all: &'s [Served<'s>]) -> Routes<'s> {
        let mut routes = Routes { all, by_segment: FxHashMap::default(), by_label: FxHashMap::default() };
        for (index, route) in all.iter().enumerate() {
            let mut segments = routes.name(index).pattern.rsplit('/');
            let last =
                segments.find(|segment| !segment.is_empty() && !segment.contains(['{', crate::pattern::UNKNOWN]));
            routes.by_segment.entry(last.unwrap_or_default()).or_default().push(index);
            if let Some(label) = route.declared.label.as_deref().and_then(|label| label.rsplit(':').next()) {
                routes.by_label.entry(label).or_default().push(index);
            }
        }
        routes
    }

    fn name(&self, index: usize) -> RouteName<'s> {
        RouteName::of(&self.all[index].declared.name)
    }

    fn link(&self, join: &mut Join<'_>, at: Spot, (found, is_sure): Found, (kind, via): (EdgeKind, Via)) {
        let found = join.nearest(at, found, |&index| self.all[index].file);
        let Some(&first) = found.first().filter(|_| found.len() <= MAX_RIVALS) else { return };
        // To name a URL is to name it for every method.
        let is_one = |&index: &usize| {
            index == first || via == Via::Key && self.all[index].declared.at == self.all[first].declared.at
        };
        let confidence = if is_sure && found.iter().all(is_one) { Confidence::Inferred } else { Confidence::Possible };
        found.into_iter().for_each(|index| join.link(at, self.all[index].key, kind, via, confidence));
    }

    /// A label without namespaces may mean a route in any.
    fn labelled(&self, label: &str, is_test: bool) -> Vec<usize> {
        let namesakes = self.by_label.get(label.rsplit(':').next().unwrap_or(label)).into_iter().flatten().copied();
        let namesakes = namesakes.filter(|&index| is_test || !self.all[index].is_test_code);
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
        if found.1 || Address::of(method, &url).is_elsewhere {
            return found;
        }
        // An interceptor may put more between the two.
        Some(self.at(method, path, is_test)).filter(|(_, is_sure)| *is_sure).unwrap_or(found)
    }

    fn at(&self, method: Option<&str>, url: &str, is_test: bool) -> Found {
        if let Some(label) = url.split(BY_NAME).nth(1) {
            let mut found = self.labelled(label, is_test);
            found.retain(|&index| self.name(index).method.zip(method).is_none_or(|(own, asked)| own == asked));
            return (found, true);
        }
        let mut address = Address::of(method, url);
        let mut found = if address.is_anchored { self.best(&address, false, is_test) } else { Found::default() };
        if !found.1 {
            // The client's base URL may be set anywhere.
            let from_end = self.best(&address, true, is_test);
            found = if from_end.1 || found.0.is_empty() { from_end } else { found };
        }
        if found.0.is_empty() && address.segments.len() > 1 && address.segments[0] == "api" {
            // A proxy before the server often takes this off.
            address.segments.remove(0);
            found = (self.best(&address, false, is_test).0, false);
        }
        (found.0, found.1 && !address.is_elsewhere)
    }

    fn best(&self, address: &Address, from_end: bool, is_test: bool) -> Found {
        let segments = address.segments.iter().map(|segment| segment.trim_end_matches(HOLE)).chain([""]);
        let mut candidates: Vec<_> =
            segments.filter_map(|segment| self.by_segment.get(segment)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&index| is_test || !self.all[index].is_test_code);
        let fits = candidates.into_iter().filter_map(|index| Some((address.fit(self.name(index), from_end)?, index)));
        let fits: Vec<_> = fits.filter(|&(fit, _)| address.is_told_by(fit) && (!from_end || fit.shared > 0)).collect();
        let Some(best) = fits.iter().map(|&(fit, _)| fit).max() else { return Found::default() };
        (fits.into_iter().filter(|&(fit, _)| fit == best).map(|(_, index)| index).collect(), best.is_plain)
    }
}
