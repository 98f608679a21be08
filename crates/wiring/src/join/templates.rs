//! Ties templates to the functions and the parts that they name, and code to the templates that it parses.

use lodemap_model::{Confidence, EdgeKind, Name, SymbolKey, Via};
use rustc_hash::FxHashMap;

use super::{Join, MAX_PROVIDERS, file_name};
use crate::template::Templating;
use crate::wire::{HOLE, Spot, Wired};

/// A name that more things equally near answer to says nothing of any.
const MAX_RIVALS: usize = 4;
/// A folder's name that more files lie under does not narrow a pattern down.
const MAX_CANDIDATES: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
struct Offer {
    file: usize,
    symbol: SymbolKey,
    kind: EdgeKind,
}

pub(super) fn link(join: &mut Join<'_>) {
    let files = join.files;
    let wires = files.iter().enumerate().flat_map(|(file, mapped)| mapped.wires.iter().map(move |wire| (file, wire)));
    let wires: Vec<_> = wires
        .filter_map(
            |(file, wire)| if let Wired::Template(link) = &wire.link { Some((file, wire.at, link)) } else { None },
        )
        .collect();
    let whole = |file: usize| Offer { file, symbol: files[file].outline.symbols[0].key, kind: EdgeKind::References };

    let mut helpers = Offers::default();
    let mut parts = Offers::default();
    let mut invokers = Offers::default();
    let mut is_go = false;
    for &(file, _, link) in &wires {
        match *link {
            Templating::Offers { key, symbol, kind } => helpers.add(key, Offer { file, symbol, kind }),
            Templating::Defines(name) => parts.add(name, whole(file)),
            Templating::Invokes(name) => invokers.add(name, whole(file)),
            _ => {}
        }
        is_go |= matches!(link, Templating::Invokes(_) | Templating::Executes(_) | Templating::Parses(_));
    }
    // Go names a template after its file, unless the file says otherwise.
    let mut by_file_name = Offers::default();
    let mut by_folder = FxHashMap::<&str, Vec<usize>>::default();
    for (file, mapped) in files.iter().enumerate().filter(|(_, mapped)| is_go && mapped.outline.language.is_none()) {
        by_file_name.add(Name::of(file_name(mapped.path)), whole(file));
        mapped.path.split('/').for_each(|segment| by_folder.entry(segment).or_default().push(file));
    }
    let named = |name| if parts.of(name).is_empty() { by_file_name.of(name) } else { parts.of(name) };

    for &(file, at, link) in &wires {
        match *link {
            Templating::Asks(key) => join.link_nearest(at, helpers.of(key)),
            Templating::Invokes(name) if named(name).len() == 1 || parts.of(name).is_empty() => {
                join.link_nearest(at, named(name))
            }
            // A part that several files define is a slot in a layout, and each of them extends that layout.
            Templating::Defines(name) if parts.of(name).len() > 1 => {
                let layouts = invokers.of(name);
                if layouts.len() <= MAX_PROVIDERS && layouts.iter().all(|layout| layout.file != file) {
                    join.link_nearest(at, layouts);
                }
            }
            Templating::Executes(ref name) => join.link_nearest(at, named(Name::of(name))),
            Templating::Parses(ref pattern) => join.link_parsed(at, pattern, &by_folder),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Offers(FxHashMap<Name, Vec<Offer>>);

impl Offers {
    fn add(&mut self, key: Name, offer: Offer) {
        let offers = self.0.entry(key).or_default();
        if offers.last() != Some(&offer) {
            offers.push(offer);
        }
    }

    fn of(&self, key: Name) -> &[Offer] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}

impl Join<'_> {
    fn link_nearest(&mut self, at: Spot, offers: &[Offer]) {
        if offers.len() > MAX_PROVIDERS {
            return;
        }
        let nearest = self.nearest(at, offers.to_vec(), |offer| offer.file);
        let confidence = if nearest.len() == 1 { Confidence::Inferred } else { Confidence::Possible };
        for offer in nearest.iter().filter(|_| nearest.len() <= MAX_RIVALS) {
            self.link(at, offer.symbol, offer.kind, Via::Key, confidence);
        }
    }

    fn link_parsed(&mut self, at: Spot, pattern: &str, by_segment: &FxHashMap<&str, Vec<usize>>) {
        let segments: Vec<_> = pattern.split('/').filter(|segment| !matches!(*segment, "" | "." | "..")).collect();
        let own_folder = self.by_key.get(&at.file).and_then(|&file| self.files[file].path.rsplit('/').nth(1));
        // An unknown start is some folder, of any depth.
        let segments = match segments[..] {
            [first, ref rest @ ..] if first.chars().eq([HOLE]) => rest.to_vec(),
            [only] if only.contains('*') => own_folder.into_iter().chain([only]).collect(),
            _ => segments,
        };
        let Some(fixed) = segments.iter().rfind(|segment| !segment.contains(['*', HOLE])) else { return };
        let Some(candidates) = by_segment.get(fixed).filter(|files| files.len() <= MAX_CANDIDATES) else { return };
        let fits = |&file: &usize| {
            let mut own = self.files[file].path.rsplit('/');
            segments.iter().rev().all(|segment| own.next().is_some_and(|own| matches(segment, own)))
        };
        let found = self.nearest(at, candidates.iter().copied().filter(fits).collect(), |&file| file);
        let is_sure =
            !segments.iter().any(|segment| segment.contains(HOLE)) && (pattern.contains('*') || found.len() == 1);
        let confidence = if is_sure { Confidence::Inferred } else { Confidence::Possible };
        for file in found {
            self.link(at, self.files[file].outline.symbols[0].key, EdgeKind::References, Via::Key, confidence);
        }
    }
}

/// Whether a name fits a pattern in which a star or a hole stands for anything.
fn matches(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split(['*', HOLE]);
    let Some(rest) = name.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    rest.strip_suffix(last)
        .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
