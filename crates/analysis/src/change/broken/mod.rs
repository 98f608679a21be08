//! The code that no longer fits after a diff: the faults that its new side has, and its old side had not.

mod evidence;
mod foreign_names;
mod message;
mod packages;
mod precedent;
mod speller;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use lodemap_graph::{ChangeKind, FileId, SymbolId, SymbolRef};
use lodemap_index::Faults;
use lodemap_languages::names::has_units;
use lodemap_languages::{Placed, Provision, Review, column_of, spelling, word_offsets};
use lodemap_model::{BreakKind, Confidence, Fault, Language, Name, Proof, SymbolKey};
use lodemap_secrets::without_keys;

use super::breaks::Site;
use super::classify::Classified;
use super::sides::Sides;
use crate::{Result, Snapshot};
use precedent::{Precedent, Precedents};
use speller::Speller;

/// No more of one file's new faults are judged, since each may need a search.
const MAX_FAULTS_IN_FILE: usize = 500;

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
    /// What was not checked, each as a sentence that starts with the path.
    pub gaps: Vec<String>,
}

struct Judge<'a> {
    snapshot: &'a Snapshot,
    sides: &'a Sides,
    /// The files that the diff may have broken.
    concerned: BTreeSet<FileId>,
    /// The names of the symbols that are added, gone or declared otherwise, and of the types that lose an import.
    reshaped: HashSet<Name>,
    /// The names that symbols had before the diff renamed them.
    former_names: HashSet<Name>,
    /// The symbols whose signatures changed.
    resigned: HashSet<SymbolKey>,
    /// Those of them that were `async` before.
    were_async: HashSet<SymbolKey>,
    /// The symbols that changed in any way, as by gaining a decorator.
    edited: HashSet<SymbolKey>,
    /// The symbols whose names are new.
    added: HashSet<SymbolId>,
    /// For each name that was looked for, whether a file may define it.
    definitions: RefCell<HashMap<(FileId, String), bool>>,
}

impl Checked {
    pub(super) fn of(snapshot: &Snapshot, sides: &Sides, classified: &Classified) -> Result<Checked> {
        if sides.old_contents.is_empty() {
            return Ok(Checked::default());
        }
        let graph = snapshot.graph();
        let earlier = &sides.earlier;
        let mut concerned = earlier.concerned.clone();
        concerned.extend(packages::users_of_dropped(snapshot, sides)?);
        let judge = Judge::new(snapshot, sides, classified, concerned);

        let paths: Vec<_> = judge.concerned.iter().map(|&file| &*graph.file(file).path).collect();
        let mut checked = Checked::default();
        let mut suspects = Vec::new();
        for (path, faults) in snapshot.map().faults(&paths)? {
            match graph.file_at(&path).zip(faults) {
                Some((file, faults)) => suspects.push((file, judge.worth_comparing(file, faults)?)),
                None => checked.add_stopped(&path),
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
        let mut precedents = judge.precedents(&before, &suspects)?;
        for (file, faults) in &suspects {
            let path = &*graph.file(*file).path;
            if before.get(path).is_some_and(Option::is_none) {
                checked.add_stopped(path);
            } else {
                judge.add_breaks_in(*file, faults, &mut precedents, &mut checked)?;
            }
        }
        checked
            .broken
            .sort_by_key(|Broken { site, column, .. }| (!site.confidence.is_asserted(), site.file, site.line, *column));
        // Many uses may lead to one culprit.
        let mut places = HashSet::new();
        checked
            .broken
            .retain(|broken| places.insert((broken.site.file, broken.site.line, broken.column, broken.problem)));
        Ok(checked)
    }

    fn add_stopped(&mut self, path: &str) {
        self.gaps.push(format!("{path} was not checked: a bug in lodemap stopped that"));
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
            former_names: HashSet::new(),
            resigned: HashSet::new(),
            were_async: HashSet::new(),
            edited: classified.changes.iter().filter_map(|change| Some(graph.symbol(change.new?).key)).collect(),
            added: HashSet::new(),
            definitions: RefCell::default(),
        };
        for change in &classified.changes {
            judge.added.extend(change.new.filter(|_| matches!(change.kind, ChangeKind::Added | ChangeKind::Renamed)));
            let says_async =
                |old: &SymbolRef| word_offsets(old.signature.of(sides.old_text(old.path())), "async").next().is_some();
            judge.were_async.extend(change.old.map(|id| sides.old.symbol(id)).filter(says_async).map(|old| old.key));
            let renamed = change.old.filter(|_| change.kind == ChangeKind::Renamed);
            judge.former_names.extend(renamed.map(|id| Name::of(sides.old.symbol(id).name())));
            let symbols =
                change.old.map(|id| sides.old.symbol(id)).into_iter().chain(change.new.map(|id| graph.symbol(id)));
            for symbol in symbols.filter(|_| change.kind.alters_interface() || change.kind == ChangeKind::Added) {
                judge.reshaped.insert(Name::of(symbol.name()));
                judge.resigned.extend((change.kind == ChangeKind::Signature).then_some(symbol.key));
            }
        }
        // A type that has lost its import may seem to come with a wildcard.
        let is_type = |name: &&String| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        judge.reshaped.extend(classified.lost_imports.keys().filter(is_type).map(|name| Name::of(name)));
        judge
    }

    /// Leaves out what would not be told even if it were new, which spares most diffs the check of their old side.
    fn worth_comparing(&self, file: FileId, faults: Vec<Fault>) -> Result<Vec<Fault>> {
        let speller = Speller::new(self.snapshot, file);
        let mut kept = Vec::new();
        for mut fault in faults {
            if fault.kind == BreakKind::UnknownPackage {
                let package = speller.name(&fault)?;
                match self.provision(file, &package) {
                    Provision::Present => continue,
                    Provision::Undeclared => fault.proof = Proof::Lacking,
                    Provision::Absent => {}
                }
            } else if fault.proof == Proof::NotForeign {
                if !self.may_be_own_name(file, &fault) {
                    continue;
                }
            } else if self.is_own_java_name(file, &fault) {
                fault.proof = Proof::Shown;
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
            BreakKind::NotAwaited => fault
                .target
                .is_some_and(|target| self.resigned.contains(&target.key) && !self.were_async.contains(&target.key)),
            BreakKind::PropertyMisuse => fault.target.is_some_and(|target| self.edited.contains(&target.key)),
            BreakKind::TypeMismatch if fault.target.is_some_and(|target| self.resigned.contains(&target.key)) => true,
            kind if kind.is_of_arguments() => fault.target.is_some_and(|target| {
                // Where overloads are told apart by their parameters, a new signature is a new symbol.
                self.resigned.contains(&target.key)
                    || self.reshaped.contains(&fault.name) && !self.is_in_new_file(target.file)
            }),
            _ => fault
                .wanted
                .terms
                .iter()
                .map(|term| term.name)
                .chain([fault.name])
                .chain(fault.target.filter(|_| fault.culprit.is_some()).map(|target| target.name))
                .any(|name| self.reshaped.contains(&name)),
        }
    }

    fn is_in_new_file(&self, file: SymbolKey) -> bool {
        let graph = self.snapshot.graph();
        graph.with_key(file).is_some_and(|file| self.added.contains(&file))
    }

    fn precedents(&self, before: &Faults, suspects: &[(FileId, Vec<Fault>)]) -> Result<Precedents> {
        let mut old_texts = HashMap::new();
        for path in before.keys() {
            let text = match self.snapshot.graph().file_at(path).filter(|_| !self.sides.sources.contains_key(path)) {
                Some(file) => self.snapshot.source(file)?.to_string(),
                None => self.sides.old_text(path).to_owned(),
            };
            old_texts.insert(path.as_str(), text);
        }
        let mut reviews = HashMap::new();
        let is_meant = |path: &str, fault: &Fault| {
            let Some((&path, text)) = old_texts.get_key_value(path) else { return false };
            let line = text.lines().nth(fault.line as usize - 1).unwrap_or_default();
            let name = Language::of_path(path).and_then(|language| spelling(fault.name, language, &[line]));
            let review = reviews.entry(path).or_insert_with(|| Review::of(path, text)).as_ref();
            review
                .zip(name)
                .is_some_and(|(review, name)| review.place(fault.kind, fault.line, name).proof == Proof::Lacking)
        };
        Ok(Precedents::of(before, suspects.iter().flat_map(|(_, faults)| faults), is_meant))
    }

    fn add_breaks_in(
        &self,
        file: FileId,
        faults: &[Fault],
        precedents: &mut Precedents,
        checked: &mut Checked,
    ) -> Result<()> {
        let source = self.snapshot.source(file)?;
        let speller = Speller::new(self.snapshot, file);
        let mut new = Vec::new();
        for fault in faults {
            let was_provided =
                fault.kind == BreakKind::UnknownPackage && self.was_provided(file, &speller.name(fault)?);
            match if was_provided { Precedent::None } else { precedents.take(source.path(), fault) } {
                Precedent::Same => {}
                precedent => new.push((fault, precedent)),
            }
        }
        if new.is_empty() {
            return Ok(());
        }
        if new.len() > MAX_FAULTS_IN_FILE {
            checked.gaps.push(format!(
                "{} was only checked up to line {}: it has too many faults",
                source.path(),
                new[MAX_FAULTS_IN_FILE].0.line
            ));
        }
        let Some(review) = Review::of(source.path(), &source) else {
            checked.gaps.push(format!("{} was not checked: it is too costly to parse", source.path()));
            return Ok(());
        };
        for (fault, precedent) in new.into_iter().take(MAX_FAULTS_IN_FILE) {
            let name = speller.name(fault)?;
            let placed = review.place(fault.kind, fault.line, &name);
            if let Some(confidence) = self.confidence(file, fault, &name, placed.proof, precedent)? {
                checked.broken.push(self.broken(&speller, fault, &name, placed, confidence)?);
            }
        }
        Ok(())
    }

    /// `None` if a new fault is too doubtful to be worth telling.
    fn confidence(
        &self,
        file: FileId,
        fault: &Fault,
        name: &str,
        around: Proof,
        precedent: Precedent,
    ) -> Result<Option<Confidence>> {
        let is_proven = self.is_proven(file, fault, around)?;
        let is_undeclared = fault.kind == BreakKind::UnknownPackage && around == Proof::Shown;
        let is_unexplained = (is_proven || is_undeclared) && !self.may_exist(file, fault, name)?;
        Ok(if is_unexplained && is_proven && precedent == Precedent::None {
            Some(if fault.is_inferred { Confidence::Inferred } else { Confidence::Exact })
        } else {
            let is_like_old_name = precedent == Precedent::Like && fault.kind.is_of_a_name();
            let lacks_import =
                fault.proof == Proof::NotForeign && !is_like_old_name && self.may_lack_import(file, fault);
            (is_unexplained && !is_like_old_name || lacks_import || self.follows_from_diff(fault))
                .then_some(Confidence::Possible)
        })
    }

    fn broken(
        &self,
        speller: &Speller,
        fault: &Fault,
        name: &str,
        placed: Placed,
        confidence: Confidence,
    ) -> Result<Broken> {
        let graph = self.snapshot.graph();
        let symbol = |key| graph.with_key(key).map(|id| graph.symbol(id));
        let (file, line, column) = match fault.culprit.and_then(symbol) {
            Some(culprit) => {
                let source = self.snapshot.source(culprit.file)?;
                (culprit.file, culprit.line, column_of(culprit.name(), source.unmasked_line(culprit.line)))
            }
            None => (speller.file, placed.line, placed.column),
        };
        let target = fault
            .target
            .and_then(|target| symbol(target.key))
            .map_or_else(|| name.to_owned(), |target| target.to_string());
        let message = message::of(speller, fault, name, &self.added)?;
        // An import's path or a literal's key may hold a credential.
        let [target, message] = [target, message].map(|text| without_keys(&text).into_owned());
        let site = Site { confidence, id: graph.symbol_at(file, line).id, file, line, target };
        Ok(Broken { site, column, problem: fault.kind, message })
    }
}

/// Whether no build reads the file, as when its `mod` line is gone.
pub(super) fn is_uncompiled(snapshot: &Snapshot, file: FileId) -> bool {
    let file = snapshot.graph().file(file);
    let is_in_no_unit = |language| has_units(language) && snapshot.map().project().unit_of(&file.path).is_none();
    file.outline.language.is_none_or(is_in_no_unit)
}

/// The files that have all the words of a text.
fn files_spelling(snapshot: &Snapshot, text: &str) -> Result<BTreeSet<FileId>> {
    let holders = snapshot.map().text()?.having_words(text);
    Ok(holders.into_iter().map(|id| snapshot.graph().symbol(id).file).collect())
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
