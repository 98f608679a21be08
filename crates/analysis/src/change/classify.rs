//! How each symbol of a diff changed. Hashes tell most of it; the rest lies in imports, order and enclosing blocks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lodemap_graph::{ChangeKind, CodeGraph, FileId, Seed, SymbolChange, SymbolId, SymbolRef};
use lodemap_languages::{Anatomy, words};
use lodemap_model::{Flags, SymbolKind, Via};

use super::half_read::HalfRead;
use super::sides::Sides;
use crate::symbols::{enclosing, is_assigned, is_container};

pub(super) struct Classified {
    pub changes: Vec<SymbolChange>,
    pub half_read: HalfRead,
    /// The names that an import no longer binds as it did, each with the files of those imports.
    pub lost_imports: BTreeMap<String, BTreeSet<FileId>>,
    /// What the changed imports affect in their own files.
    pub seeds: Vec<Seed>,
}

/// A symbol that both sides have in the same place.
#[derive(Clone, Copy)]
struct Pair<'a> {
    old: SymbolRef<'a>,
    new: SymbolRef<'a>,
    before: &'a Anatomy,
    now: &'a Anatomy,
}

struct Classifier<'a> {
    sides: &'a Sides,
    /// By each symbol of the map, what it was.
    predecessors: HashMap<SymbolId, SymbolId>,
}

impl Classified {
    pub(super) fn of(graph: &CodeGraph, sides: &Sides) -> Classified {
        let files: Vec<_> = sides.sources.keys().filter_map(|path| graph.file_at(path)).collect();
        let mut compared = graph.compare(&sides.old, &files);
        let half_read = HalfRead::correct(graph, sides, &mut compared);
        let predecessors = compared.iter().filter_map(|change| change.new.zip(change.old)).collect();
        let classifier = Classifier { sides, predecessors };

        let mut classified =
            Classified { changes: Vec::new(), half_read, lost_imports: BTreeMap::new(), seeds: Vec::new() };
        for change in compared {
            // A field that a method assigns is part of that method, until it is no longer assigned at all.
            if change.new.is_some_and(|id| is_assigned(graph.symbol(id))) {
                continue;
            }
            let pair = change.new.and_then(|id| classifier.pair(graph.symbol(id)));
            let kind = match (change.kind, pair) {
                (ChangeKind::Body | ChangeKind::Layout, Some(pair)) => {
                    classified.add_imports(graph, sides, pair);
                    classifier.kind_of(pair)
                }
                (kind, _) => Some(kind),
            };
            classified.changes.extend(kind.map(|kind| SymbolChange { kind, ..change }));
        }
        classified.add_silent_files(graph, sides);
        classified
    }

    /// Seeds the symbols that spell a name which is now bound otherwise.
    fn add_imports(&mut self, graph: &CodeGraph, sides: &Sides, pair: Pair) {
        let (before, now) = (&pair.before.imports, &pair.now.imports);
        if before == now {
            return;
        }
        let rebound: BTreeSet<_> = before.symmetric_difference(now).map(|import| import.name.as_str()).collect();
        let holders = enclosing(graph, pair.new.file);
        for (line, holder) in sides.new_text(pair.new.path()).lines().zip(holders.into_iter().skip(1)) {
            // A template is no symbol of its own.
            let has_code = !is_container(holder) || holder.kind == SymbolKind::Component;
            if has_code && words(line).any(|word| rebound.contains(word)) {
                self.seeds.push(Seed::user(holder.id));
            }
        }
        // An import that nothing spelled was there for what it runs, or for the traits or names that it passes on.
        let lost: BTreeSet<_> = before.difference(now).map(|import| import.name.as_str()).collect();
        let mut spellings = HashMap::<&str, usize>::new();
        for word in words(sides.old_text(pair.old.path())).filter(|word| lost.contains(word)) {
            *spellings.entry(word).or_default() += 1;
        }
        let old_lines: BTreeSet<_> = sides.old_text(pair.old.path()).lines().collect();
        let new_lines: Vec<_> = sides.new_text(pair.new.path()).lines().collect();
        let is_new =
            |line: u32| new_lines.get((line as usize).wrapping_sub(1)).is_some_and(|text| !old_lines.contains(text));
        let has_new_effect = graph
            .outgoing(pair.new.id)
            .any(|edge| matches!(edge.via, Via::Effect | Via::Callback) && is_new(edge.line));
        if has_new_effect || lost.iter().any(|name| spellings.get(name).is_none_or(|&times| times < 2)) {
            self.seeds.push(Seed::body(pair.new.id));
        }
        for name in lost {
            self.lost_imports.entry(name.to_owned()).or_default().insert(pair.new.file);
        }
    }

    /// Lists the files in which only blank lines or line ends differ, so that no path of the diff is missing.
    fn add_silent_files(&mut self, graph: &CodeGraph, sides: &Sides) {
        let old_paths = self.changes.iter().filter_map(|change| Some(sides.old.symbol(change.old?).path()));
        let new_paths = self.changes.iter().filter_map(|change| Some(graph.symbol(change.new?).path()));
        let listed: BTreeSet<_> = old_paths.chain(new_paths).collect();
        for path in sides.sources.keys().filter(|path| !listed.contains(path.as_str())) {
            let [old, new] = [&sides.old, graph].map(|graph| graph.file_at(path).map(|file| graph.file_symbol(file)));
            let is_same = old.zip(new).is_some_and(|(old, new)| {
                if !new.flags.has(Flags::ANCHORED_BY_TEXT) {
                    return old.hashes.whole == new.hashes.whole;
                }
                let own = |symbol: SymbolRef| symbol.hashes.own;
                sides.old.symbols_in(old.file).map(own).eq(graph.symbols_in(new.file).map(own))
            });
            let kind = if is_same { ChangeKind::Layout } else { ChangeKind::Body };
            self.changes.push(SymbolChange { kind, old: old.map(|file| file.id), new: new.map(|file| file.id) });
        }
    }
}

impl<'a> Classifier<'a> {
    fn pair(&self, new: SymbolRef<'a>) -> Option<Pair<'a>> {
        let old = self.sides.old.symbol(*self.predecessors.get(&new.id)?);
        Some(Pair { old, new, before: self.sides.old_anatomy(old)?, now: self.sides.new_anatomy(new)? })
    }

    /// `None` if all that differs is accounted for by the symbols inside it.
    fn kind_of(&self, pair: Pair<'a>) -> Option<ChangeKind> {
        let Pair { old, new, before, now } = pair;
        let has_same_hash = old.hashes.own == new.hashes.own;
        let has_same_code = if is_container(new) { before.code == now.code } else { has_same_hash };
        // The own hash covers some tests too, which earlier releases did not tell from the code around them.
        let has_edited_test = || {
            let mut members = self.kept_members(pair).filter(|member| member.new.flags.has(Flags::TEST_CODE));
            members.any(|member| member.old.hashes.whole != member.new.hashes.whole)
        };
        if !has_same_code && self.is_retyped(pair) {
            Some(ChangeKind::Signature)
        } else if !has_same_code || before.block != now.block || self.is_rearranged(pair) {
            Some(ChangeKind::Body)
        } else if before.imports != now.imports || !has_same_hash && self.has_same_members(pair) && !has_edited_test() {
            Some(ChangeKind::Imports)
        } else {
            (has_same_hash && !before.wording.reads_as(now.wording)).then_some(ChangeKind::Layout)
        }
    }

    /// Whether it is a field that was declared with more than its name, and now is declared otherwise.
    fn is_retyped(&self, Pair { old, new, .. }: Pair<'a>) -> bool {
        if new.kind != SymbolKind::Field {
            return false;
        }
        let before = declaration(old, self.sides.old_text(old.path()));
        before != old.name() && before != declaration(new, self.sides.new_text(new.path()))
    }

    /// The symbols directly inside that were there before too.
    fn kept_members(&self, pair: Pair<'a>) -> impl Iterator<Item = Pair<'a>> {
        let members = pair.new.children().filter(|&member| !is_assigned(member)).filter_map(|member| self.pair(member));
        members.filter(move |member| member.old.parent().is_some_and(|parent| parent.id == pair.old.id))
    }

    /// Whether its members stand in another order, or elsewhere among its own statements.
    fn is_rearranged(&self, pair: Pair<'a>) -> bool {
        !self.kept_members(pair).map(|member| member.old.id).is_sorted()
            || self.kept_members(pair).any(|member| member.before.position != member.now.position)
    }

    fn has_same_members(&self, pair: Pair<'a>) -> bool {
        let kept = self.kept_members(pair).filter(|member| member.before.block == member.now.block).count();
        kept == pair.old.children().count() && kept == pair.new.children().count()
    }
}

/// A field as its users must fit it: without blanks, its first value, or its tag in Go.
fn declaration(field: SymbolRef, text: &str) -> String {
    // In Python the header is the name alone, and the annotation follows it.
    let span = if field.signature.of(text) == field.name() { field.extent } else { field.signature };
    let written = span.of(text).replace("=>", "->");
    written.split(['=', '`']).take(1).flat_map(str::split_whitespace).collect()
}
