//! A diff as symbols: how each one changed, and where the effects start.

mod blame;
mod bodiless;
mod breaks;
mod broken;
mod classify;
mod dangling;
mod diff;
mod dissected;
mod half_read;
mod other_files;
mod past;
mod relinked;
mod sides;
mod unchanged_calls;
mod unmapped;
mod unwired;

use std::collections::{BTreeSet, HashSet};

use lodemap_git::Diff;
use lodemap_graph::{ChangeKind, CodeGraph, Seed, SymbolChange, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_model::{Flags, SymbolKind};
use serde::Serialize;

use breaks::Breaks;
pub use breaks::Site;
pub use broken::Broken;
use broken::Checked;
use classify::Classified;
pub use diff::{Comparison, new_side, uncommitted_among};
pub use other_files::{Bearing, OtherChange, OtherFile};
pub use past::Past;
use past::Successors;
use sides::Sides;
pub use sides::is_in_view;
pub use unmapped::Stranded;

use crate::symbols::is_public;
use crate::target::{Target, covered};
use crate::unseen::{Absent, Fate, Sought, doubt_about, former_doubt};
use crate::{Brief, Result, Snapshot};

/// What is or will be changed. Ids are of the graph of its new side.
#[derive(Default)]
pub struct Change {
    /// What was asked about in place of a diff.
    pub targets: Vec<Intended>,
    /// The likeliest to break something first. What comes, goes or moves with its parent is left to the parent.
    pub symbols: Vec<Changed>,
    /// Every file concerned.
    pub paths: Vec<String>,
    /// Those of them that are not parsed, or of which more than the text has changed.
    pub other_files: Vec<OtherFile>,
    pub seeds: Vec<Seed>,
    /// Uses of what is no longer there.
    pub dangling: Vec<Site>,
    /// What else the diff breaks, the certain first. No line is in both lists.
    pub broken: Vec<Broken>,
    /// Uses of a changed signature that the diff left as they were.
    pub unchanged_calls: Vec<Site>,
    /// What used a symbol that is now removed, whether or not it dangles, or that no longer takes its arguments.
    pub former_users: Vec<SymbolId>,
    /// The old names of what is removed, renamed, moved or reshaped.
    pub sought: Vec<Sought>,
    /// Why what is gone may have had users that no text shows.
    pub(crate) hidden_users: Vec<String>,
    /// The files whose changes could not be read in full, each with the cause.
    pub(crate) half_read: Vec<String>,
    /// As in [`Breaks`].
    pub(crate) may_strand: bool,
    /// What each source file and manifest held before, unless it is new.
    pub old_contents: Vec<(String, Option<Vec<u8>>)>,
    /// Only a diff has one.
    pub past: Option<Past>,
}

/// How much of a [`Change`] is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Without who else is affected, which takes the edges of the whole graph.
    Breaks,
    Whole,
}

/// A target that someone means to change.
pub struct Intended {
    pub name: String,
    /// A folder has none.
    pub symbol: Option<SymbolId>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Changed {
    /// As it is now or, if it is removed, as it was.
    #[serde(flatten)]
    pub symbol: Brief,
    #[serde(serialize_with = "kind_name")]
    pub change: ChangeKind,
    /// The id that it had before it was renamed or moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    pub public: bool,
    pub test_code: bool,
    #[serde(skip)]
    pub id: Option<SymbolId>,
}

impl Change {
    /// A change that may do anything to the targets.
    pub fn intended(graph: &CodeGraph, targets: &[Target]) -> Change {
        let mut change = Change::default();
        for target in targets {
            let symbols = covered(graph, target);
            let files: BTreeSet<_> = symbols.iter().map(|&id| graph.symbol(id).file).collect();
            for file in files.into_iter().map(|file| graph.file(file)) {
                let path = file.path.to_string();
                if file.outline.is_text() {
                    change.other_files.push(OtherFile {
                        path: path.clone(),
                        change: OtherChange::Edited,
                        is_unread: true,
                    });
                }
                change.paths.push(path);
            }
            change.seeds.extend(symbols.into_iter().map(Seed::whole));
            let symbol = if let Target::Symbol(symbol) = target { Some(symbol.id) } else { None };
            change.targets.push(Intended { name: target.to_string(), symbol });
        }
        change
    }

    /// All that differs from the merge base with a commit.
    pub fn since(snapshot: &Snapshot, reference: &str) -> Result<Change> {
        Change::of(snapshot, Comparison::Since(reference).read(snapshot.map().folders())?, Extent::Whole)
    }

    pub fn uncommitted(snapshot: &Snapshot) -> Result<Change> {
        Change::of(snapshot, Comparison::Uncommitted.read(snapshot.map().folders())?, Extent::Whole)
    }

    /// `snapshot` is of the diff's [`new_side`].
    pub fn of(snapshot: &Snapshot, diff: Diff, extent: Extent) -> Result<Change> {
        let sides = Sides::read(snapshot.map(), diff)?;
        let graph = snapshot.graph();
        let classified = Classified::of(graph, &sides);
        let successors = Successors::new(&sides.old, graph, &classified.changes);
        let mut breaks = Breaks::of(snapshot, &sides, &classified, &successors, extent)?;
        let Checked { mut broken, gaps } = Checked::of(snapshot, &sides, &classified)?;
        broken.append(&mut breaks.unanswered);
        broken.sort_by_key(|broken| !broken.site.confidence.is_asserted());
        broken::reconcile(&mut breaks.dangling, &mut broken);
        let Classified { changes, half_read, mut seeds, .. } = classified;
        seeds.extend(changes.iter().filter_map(|change| seed(graph.symbol(change.new?), change.kind)));
        // The tests of what only may be broken are what would tell.
        let sites = breaks.dangling.iter().chain(broken.iter().map(|broken| &broken.site));
        seeds.extend(
            breaks
                .former_users
                .iter()
                .chain(sites.map(|site| &site.id))
                .chain(&breaks.rebound)
                .copied()
                .map(Seed::user),
        );

        let mut paths: Vec<_> =
            sides.sources.keys().chain(sides.other_files.iter().map(|file| &file.path)).cloned().collect();
        paths.sort();
        paths.dedup();
        let conflicts = sides.conflicted.iter().map(|path| format!("{path} has an unresolved merge conflict"));
        let errors = half_read.files.iter().filter(|(path, _)| !sides.conflicted.contains(path));
        let errors = errors.map(|(path, cause)| format!("{path} was only partly read: {cause}"));

        let mut change = Change {
            symbols: outermost(graph, &sides, &changes),
            paths,
            seeds,
            half_read: conflicts.chain(errors).chain(gaps).collect(),
            broken,
            ..Change::default()
        };
        if extent == Extent::Whole {
            change.unchanged_calls = unchanged_calls::unchanged_calls(graph, &sides, &changes);
            change.unchanged_calls.append(&mut breaks.diverted);
        }
        change.add_old_names(snapshot, &sides, &changes, &breaks, extent)?;
        Ok(Change {
            other_files: sides.other_files,
            old_contents: sides.old_contents,
            dangling: breaks.dangling,
            former_users: breaks.former_users,
            may_strand: breaks.may_strand,
            past: Some(Past { earlier: sides.earlier, map: breaks.old_map, successors }),
            ..change
        })
    }

    /// Adds places to those that the diff breaks.
    pub fn add_broken(&mut self, more: Vec<Broken>) {
        self.broken.extend(more);
        self.broken.sort_by_key(|broken| !broken.site.confidence.is_asserted());
    }

    /// The files of which more than the layout changes.
    pub(crate) fn altered_paths(&self) -> BTreeSet<&str> {
        if !self.targets.is_empty() {
            return self.paths.iter().map(String::as_str).collect();
        }
        let code = self.symbols.iter().filter(|changed| changed.change != ChangeKind::Layout);
        let others = self.other_files.iter().filter(|file| file.is_unread);
        code.map(|changed| changed.symbol.path.as_str()).chain(others.map(|file| file.path.as_str())).collect()
    }

    /// The symbols among its targets.
    pub(crate) fn target_symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.targets.iter().filter_map(|target| target.symbol)
    }

    /// The dangling references in code that the map does not hold.
    pub(crate) fn stranded(&self, map: &Map, absent: &Absent) -> Result<Vec<Stranded>> {
        unmapped::dangling(map, self, absent)
    }

    fn add_old_names(
        &mut self,
        snapshot: &Snapshot,
        sides: &Sides,
        changes: &[SymbolChange],
        breaks: &Breaks,
        extent: Extent,
    ) -> Result<()> {
        let gone: HashSet<_> =
            changes.iter().filter(|change| change.kind.can_dangle()).filter_map(|change| change.old).collect();
        let dangling_lines = breaks.dangling.iter().map(|site| (site.file, site.line)).collect();
        for (change, old) in changes.iter().filter_map(|change| Some((change, sides.old.symbol(change.old?)))) {
            let fate = match change.kind {
                ChangeKind::Removed | ChangeKind::Renamed => Fate::Gone,
                ChangeKind::Moved => Fate::Moved,
                ChangeKind::Signature => Fate::Reshaped,
                _ => continue,
            };
            // Whoever uses a member of a type that is gone names the type somewhere.
            if old.parent().is_some_and(|parent| parent.kind != SymbolKind::File && gone.contains(&parent.id)) {
                continue;
            }
            self.sought.extend(Sought::all_in(snapshot.graph(), old, sides.old_text(old.path()), fate));
            if extent == Extent::Whole
                && change.kind.can_dangle()
                && old.parent().is_none_or(|file| !gone.contains(&file.id) || old.flags.has(Flags::DECORATED))
            {
                let had_importers = breaks.imported_files.contains(old.path());
                let why = former_doubt(snapshot, old, had_importers, breaks.had_users(old), &dangling_lines)?;
                self.hidden_users.extend(why.map(|why| doubt_about(old, &why)));
            }
        }
        Ok(())
    }
}

fn seed(symbol: SymbolRef, kind: ChangeKind) -> Option<Seed> {
    match kind {
        ChangeKind::Layout | ChangeKind::Imports => None,
        ChangeKind::Body if !symbol.kind.is_type() => Some(Seed::body(symbol.id)),
        _ => Some(Seed::whole(symbol.id)),
    }
}

fn outermost(graph: &CodeGraph, sides: &Sides, changes: &[SymbolChange]) -> Vec<Changed> {
    let old_symbol = |change: &SymbolChange| change.old.map(|id| sides.old.symbol(id));
    let latest_symbol = |change: &SymbolChange| change.new.map(|id| graph.symbol(id)).or(old_symbol(change));
    // A member goes along with its parent only if the two are on the same sides of the diff.
    let presence = |change: &SymbolChange| [change.old.is_some(), change.new.is_some()];
    let carriers = changes.iter().filter(|change| change.kind.takes_members_along());
    let carriers: HashSet<_> =
        carriers.filter_map(|change| Some((presence(change), latest_symbol(change)?.key))).collect();
    let mut symbols = Vec::new();
    for change in changes {
        let Some(symbol) = latest_symbol(change) else { continue };
        let old = old_symbol(change);
        let is_carried = matches!(change.kind, ChangeKind::Added | ChangeKind::Removed | ChangeKind::Moved)
            && old.is_none_or(|old| old.hashes.own == symbol.hashes.own)
            && symbol.parent().is_some_and(|parent| carriers.contains(&(presence(change), parent.key)));
        if is_carried {
            continue;
        }
        let has_new_id = matches!(change.kind, ChangeKind::Renamed | ChangeKind::Moved);
        symbols.push(Changed {
            symbol: symbol.into(),
            change: change.kind,
            was: old.filter(|_| has_new_id).map(|old| old.to_string()),
            public: old.map_or(is_public(symbol), |old| is_api(old, change.kind)),
            test_code: symbol.flags.has(Flags::TEST_CODE),
            id: change.new,
        });
    }
    let rank = |changed: &Changed| (changed.change.is_slight(), changed.test_code, changed.change);
    symbols.sort_by(|a, b| (rank(a), &a.symbol.path, a.symbol.line).cmp(&(rank(b), &b.symbol.path, b.symbol.line)));
    symbols
}

/// A file that goes takes its public names with it.
fn is_api(old: SymbolRef, kind: ChangeKind) -> bool {
    is_public(old) || old.kind == SymbolKind::File && kind.can_dangle() && old.children().any(is_public)
}

fn kind_name<S: serde::Serializer>(kind: &ChangeKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.as_str())
}
