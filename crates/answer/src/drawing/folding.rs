//! Folding a drawing until Mermaid draws it with its default limits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Arrow, Drawing, Node};
use crate::count;

/// Mermaid's default `maxEdges` and `maxTextSize`.
const MAX_ARROWS: usize = 500;
const MAX_BYTES: usize = 50_000;
/// A fold that leaves fewer says less than the strongest arrows of the one before.
const FEWEST_ARROWS: usize = 20;

/// What one box stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grain {
    Symbol,
    Outermost,
    File,
    /// At most so many folders deep.
    Folder(usize),
}

impl Drawing {
    /// What lies around the target is folded before the target is. At last, the arrows of the fewest uses are left out.
    pub fn fitted(self) -> Drawing {
        if self.fits() {
            return self;
        }
        let deepest = self.frames.keys().map(|path| path.matches('/').count()).max().unwrap_or(0);
        let folders = || (1..=deepest).rev().map(Grain::Folder);
        let coarser = || [Grain::Outermost, Grain::File].into_iter().chain(folders());
        let has_target = self.frames.values().flatten().any(|node| node.is_target);
        let has_files = self.frames.keys().any(|path| !path.is_empty());
        let inners = [Grain::Symbol].into_iter().chain(coarser().filter(|_| has_target));
        let mut finer = None;
        for (inner, outer) in inners.flat_map(|inner| coarser().map(move |outer| (inner, outer))).filter(|_| has_files)
        {
            let folded = self.folded_to(inner, outer, has_target);
            match finer {
                _ if !folded.fits() => finer = Some(folded),
                Some(_) if folded.arrows.len() < FEWEST_ARROWS => break,
                _ => return folded,
            }
        }
        finer.unwrap_or(self).thinned()
    }

    fn fits(&self) -> bool {
        let mut text = Vec::new();
        self.arrows.len() <= MAX_ARROWS && self.mermaid(&mut text).is_ok() && text.len() <= MAX_BYTES
    }

    fn folded_to(&self, inner: Grain, outer: Grain, has_target: bool) -> Drawing {
        let mut frames = BTreeMap::<String, Vec<Node>>::new();
        let mut boxes = HashMap::new();
        let mut numbers = HashMap::new();
        for (path, node) in self.frames.iter().flat_map(|(path, nodes)| nodes.iter().map(move |node| (path, node))) {
            let (frame, label) = if node.is_target { inner } else { outer }.box_of(path, node);
            let next = boxes.len();
            let number = *boxes.entry((frame, label, node.is_target)).or_insert_with(|| {
                let folded =
                    Node { number: next, label: label.into(), outermost: label.into(), is_target: node.is_target };
                frames.entry(frame.into()).or_default().push(folded);
                next
            });
            numbers.insert(node.number, number);
        }

        let mut joined = BTreeMap::<(usize, usize), Vec<&Arrow>>::new();
        for arrow in &self.arrows {
            joined.entry((numbers[&arrow.from], numbers[&arrow.to])).or_default().push(arrow);
        }
        let arrow = |((from, to), parts): ((usize, usize), Vec<&Arrow>)| {
            let weight = parts.iter().map(|part| part.weight).sum::<usize>();
            let label = if weight == 1 { parts[0].label.clone() } else { weight.to_string() };
            (from != to).then(|| Arrow { from, to, label, is_dashed: parts.iter().all(|part| part.is_dashed), weight })
        };
        let what = match (has_target, inner) {
            (false, _) => format!("symbols are drawn as {}", outer.words()),
            (true, Grain::Symbol) => format!("what lies around the target is drawn as {}", outer.words()),
            (true, _) => {
                format!("the target is drawn as {}, and what lies around it as {}", inner.words(), outer.words())
            }
        };
        let size = format!("{} and {}", count(numbers.len(), "symbol"), count(self.arrows.len(), "arrow"));
        let folded =
            Some(format!("Folded from {size} to fit Mermaid: {what}. A number counts the arrows that were joined."));
        Drawing { frames, arrows: joined.into_iter().filter_map(arrow).collect(), folded }
    }

    /// Boxes go with their last arrows, and with no arrows left, the last ones go.
    fn thinned(mut self) -> Drawing {
        let said = self.folded.take().unwrap_or_else(|| "Cut to fit Mermaid.".to_owned());
        let boxes = |drawing: &Drawing| drawing.frames.values().map(Vec::len).sum::<usize>();
        let (all_arrows, all_boxes) = (self.arrows.len(), boxes(&self));
        self.arrows.sort_by_key(|arrow| Reverse(arrow.weight));
        let mut room = MAX_ARROWS;
        loop {
            self.arrows.truncate(room);
            let ends: BTreeSet<_> = self.arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]).collect();
            let mut loose = 0;
            for nodes in self.frames.values_mut() {
                nodes.retain(|node| {
                    loose += usize::from(!ends.contains(&node.number));
                    ends.contains(&node.number) || loose <= room
                });
            }
            self.frames.retain(|_, nodes| !nodes.is_empty());
            let (arrows, left_boxes) = (all_arrows - self.arrows.len(), all_boxes - boxes(&self));
            self.folded = Some(format!(
                "{said} Left out: {} of the fewest uses, and {left_boxes} of the boxes.",
                count(arrows, "arrow")
            ));
            if self.fits() || room == 0 {
                return self;
            }
            room = room * 3 / 4;
        }
    }
}

impl Grain {
    /// The frame and the label of the box that takes a node in.
    fn box_of<'a>(self, path: &'a str, node: &'a Node) -> (&'a str, &'a str) {
        match self {
            Grain::Symbol => (path, &node.label),
            Grain::Outermost => (path, &node.outermost),
            Grain::File => ("", path),
            Grain::Folder(depth) => {
                ("", path.match_indices('/').take(depth).last().map_or(path, |(at, _)| &path[..=at]))
            }
        }
    }

    fn words(self) -> String {
        match self {
            Grain::Symbol => "symbols".to_owned(),
            Grain::Outermost => "top-level definitions".to_owned(),
            Grain::File => "files".to_owned(),
            Grain::Folder(depth) => format!("folders, at most {depth} deep"),
        }
    }
}
