//! The code that no longer fits after a diff: the faults that its new side has, and its old side had not.

mod evidence;
mod message;
mod packages;
mod precedent;
mod speller;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use lodemap_graph::{ChangeKind, FileId};
use lodemap_index::Faults;
use lodemap_languages::{Provision, Review};
use lodemap_model::{BreakKind, Confidence, Fault, Name, Proof, SymbolKey};

use super::breaks::Site;
use super::classify::Classified;
use super::sides::Sides;
use crate::{Result, Snapshot};
use precedent::{Precedent, Precedents};
use speller::Speller;

/// A place that a compiler would refuse, or that would fail when it runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Broken {
    pub site: Site,
    /// In characters, from 1.
    pub column: u32,
    pub problem: BreakKind,
    /// One line that gives both sides. It quotes names and types, and never a literal.
    pub message: String,
}

#[derive(Default)]
pub(super) struct Checked {
    /// The certain first.
    pub broken: Vec<Broken>,
    /// The files whose check a bug stopped.
    pub stopped: Vec<String>,
}

struct Judge<'a> {
    snapshot: &'a Snapshot,
    sides: &'a Sides,
    /// The files that the diff may have broken.
    concerned: BTreeSet<FileId>,
    /// The names of the symbols that are added, gone or declared otherwise.
    reshaped: HashSet<Name>,
    /// The symbols whose signatures changed.
    resigned: HashSet<SymbolKey>,
    /// For each name that was looked for, whether a file may define it.
    definitions: RefCell<HashMap<(FileId, String), bool>>,
}

impl Checked {
    pub(super) fn of(snapshot: &Snapshot, sides: &Sides, classified: &Classified) -> Result<Checked> {
        if sides.old_contents.is_empty() {
            return Ok(Checked::default());
        }
        let graph = snapshot.graph();
        let earlier = snapshot.map().earlier(&sides.old_contents)?;
        let mut concerned = earlier.concerned.clone();
        concerned.extend(packages::users_of_dropped(snapshot, sides)?);
        let judge = Judge::new(snapshot, sides, classified, concerned);

        let paths: Vec<_> = judge.concerned.iter().map(|&file| &*graph.file(file).path).collect();
        let mut checked = Checked::default();
        let mut suspects = Vec::new();
        for (path, faults) in snapshot.map().faults(&paths)? {
            match graph.file_at(&path).zip(faults) {
                Some((file, faults)) => suspects.push((file, judge.worth_comparing(file, faults)?)),
                None => checked.stopped.push(path),
            }
        }
        suspects.retain(|(_, faults)| !faults.is_empty());
        if suspects.is_empty() {
            return Ok(checked);
        }

        // Code may have moved, with its faults, from any file of the diff.
        let faulty = suspects.iter().map(|&(file, _)| &*graph.file(file).path);
        let paths: BTreeSet<_> = faulty.chain(sides.sources.keys().map(String::as_str)).collect();
        let before: Faults = earlier.faults(&Vec::from_iter(paths))?;
        let mut precedents = Precedents::of(&before, suspects.iter().flat_map(|(_, faults)| faults));
        for (file, faults) in &suspects {
            checked.broken.extend(judge.breaks_in(*file, faults, &mut precedents)?);
        }
        checked.broken.sort_by_key(|broken| {
            (!broken.site.confidence.is_asserted(), broken.site.file, broken.site.line, broken.column)
        });
        Ok(checked)
    }
}

impl<'a> Judge<'a> {
    fn new(
        snapshot: &'a Snapshot,
        sides: &'a Sides,
        classified: &Classified,
        concerned: BTreeSet<FileId>,
    ) -> Judge<'a> {
        let graph = snapshot.graph();
        let mut judge = Judge {
            snapshot,
            sides,
            concerned,
            reshaped: HashSet::new(),
            resigned: HashSet::new(),
            definitions: RefCell::default(),
        };
        for change in &classified.changes {
            let symbols =
                change.old.map(|id| sides.old.symbol(id)).into_iter().chain(change.new.map(|id| graph.symbol(id)));
            for symbol in symbols.filter(|_| change.kind.alters_interface() || change.kind == ChangeKind::Added) {
                judge.reshaped.insert(Name::of(symbol.name()));
                judge.resigned.extend((change.kind == ChangeKind::Signature).then_some(symbol.key));
            }
        }
        judge
    }

    /// Leaves out what would not be told even if it were new, which spares most diffs the check of their old side.
    fn worth_comparing(&self, file: FileId, faults: Vec<Fault>) -> Result<Vec<Fault>> {
        let speller = Speller::new(self.snapshot, file);
        let mut kept = Vec::new();
        for mut fault in faults {
            if fault.kind == BreakKind::UnknownPackage {
                let package = speller.name(&fault)?;
                match packages::provision(self.snapshot, file, &package, None) {
                    Provision::Present => continue,
                    Provision::Undeclared => fault.proof = Proof::Lacking,
                    Provision::Absent => {}
                }
            } else if fault.proof >= Proof::FittedBefore && !self.follows_from_diff(&fault) {
                continue;
            }
            kept.push(fault);
        }
        Ok(kept)
    }

    /// Whether the diff changes what the code does not fit. If not, a doubtful fault is likely our own.
    fn follows_from_diff(&self, fault: &Fault) -> bool {
        match fault.kind {
            BreakKind::NotAwaited => fault.target.is_some_and(|target| self.resigned.contains(&target.key)),
            kind if kind.is_of_arguments() => fault.target.is_some_and(|target| {
                self.resigned.contains(&target.key)
                    || self.reshaped.contains(&fault.name) && self.snapshot.graph().with_key(target.key).is_none()
            }),
            _ => fault
                .wanted
                .terms
                .iter()
                .map(|term| term.name)
                .chain([fault.name])
                .any(|name| self.reshaped.contains(&name)),
        }
    }

    fn breaks_in(&self, file: FileId, faults: &[Fault], precedents: &mut Precedents) -> Result<Vec<Broken>> {
        let graph = self.snapshot.graph();
        let speller = Speller::new(self.snapshot, file);
        let mut new = Vec::new();
        for fault in faults {
            let name = speller.name(fault)?;
            let was_provided = fault.kind == BreakKind::UnknownPackage
                && packages::provision(self.snapshot, file, &name, Some(self.sides)) == Provision::Present;
            match if was_provided { Precedent::None } else { precedents.take(&graph.file(file).path, fault) } {
                Precedent::Same => {}
                precedent => new.push((fault, name, precedent)),
            }
        }
        let source = self.snapshot.source(file)?;
        let Some(review) = new.first().and_then(|_| Review::of(source.path(), &source)) else { return Ok(Vec::new()) };

        let mut broken = Vec::new();
        for (fault, name, precedent) in new {
            let placed = review.place(fault.kind, fault.line, &name);
            let is_doubted = placed.is_excused || precedent == Precedent::Like;
            let is_proven = self.is_proven(file, fault)?;
            let is_standing = !is_doubted
                && (is_proven || fault.kind == BreakKind::UnknownPackage)
                && !self.may_exist(file, fault, &name)?;
            let confidence = match () {
                _ if is_standing && is_proven && fault.is_inferred => Confidence::Inferred,
                _ if is_standing && is_proven => Confidence::Exact,
                _ if is_standing || self.follows_from_diff(fault) => Confidence::Possible,
                _ => continue,
            };
            let target =
                fault.target.and_then(|target| graph.with_key(target.key)).map(|id| graph.symbol(id).to_string());
            let id = graph.symbol_at(file, placed.line).id;
            let site = Site { confidence, id, file, line: placed.line, target: target.unwrap_or_else(|| name.clone()) };
            broken.push(Broken {
                site,
                column: placed.column,
                problem: fault.kind,
                message: message::of(&speller, fault, &name)?,
            });
        }
        Ok(broken)
    }
}

/// Lists each line once: as dangling, unless only the other list is sure of it.
pub(super) fn reconcile(dangling: &mut Vec<Site>, broken: &mut Vec<Broken>) {
    let line_of = |site: &Site| (site.file, site.line);
    let certain = broken.iter().map(|broken| &broken.site).filter(|site| site.confidence.is_asserted());
    let certain: HashSet<_> = certain.map(line_of).collect();
    dangling.retain(|site| site.confidence.is_asserted() || !certain.contains(&line_of(site)));
    let listed: HashSet<_> = dangling.iter().map(line_of).collect();
    broken.retain(|broken| !listed.contains(&line_of(&broken.site)));
}
