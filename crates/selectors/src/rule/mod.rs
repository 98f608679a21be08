//! The matches that a diff adds to a question whose answer must not grow.

mod formers;

use lodemap_analysis::change::{Broken, Change, OtherChange, Past, Site};
use lodemap_analysis::check::is_partial;
use lodemap_analysis::routes::named_handler;
use lodemap_analysis::symbols::short;
use lodemap_analysis::{Snapshot, clip};
use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_model::{BreakKind, Confidence, SymbolKind};
use lodemap_secrets::masked;
use rustc_hash::{FxHashMap, FxHashSet};

use self::formers::{Former, Formers};
use crate::selection::Judge;
use crate::syntax::Relation;
use crate::{Error, Hop, Match, Reason, Result, Scene, Selection, Selector};

/// A message must leave room for others in what the hook may say.
const MAX_TEXT_CHARS: usize = 300;

pub struct Rule<'r> {
    pub id: &'r str,
    pub selector: &'r str,
    pub text: &'r str,
    /// It holds for the files whose paths start so, and its own paths start there.
    pub folder: &'r str,
    /// The names of its selector that the workspace defined when it was added.
    pub defined: &'r [String],
}

#[derive(Default)]
pub struct Verdict {
    pub broken: Vec<Broken>,
    /// Why a rule was not checked, or may no longer mean what it did.
    pub gaps: Vec<String>,
}

/// One rule on the two sides of a diff.
struct Sides<'a> {
    rule: &'a Rule<'a>,
    change: &'a Change,
    past: &'a Past,
    before: &'a Snapshot,
    now: &'a Snapshot,
    old: &'a Selection<'a>,
    new: &'a Selection<'a>,
}

/// A match that the diff may have added. It is certain if it certainly did.
struct Added {
    found: Match,
    /// What it was before the diff.
    former: Option<SymbolId>,
}

impl Rule<'_> {
    pub fn selector(&self) -> Result<Selector> {
        Ok(Selector::parse(self.selector)?.within(self.folder))
    }

    /// Says which names it has lost. A library's name that falls out of use is what a rule wants, and is not told.
    pub fn gaps_of(&self, selection: &Selection<'_>) -> Vec<String> {
        let lost = selection.unknown.iter().filter(|name| name.is_negated || self.defined.contains(&name.name));
        lost.map(|name| format!("rule {} may be out of date: {}", self.id, name.cause)).collect()
    }
}

/// `snapshot` is of the diff's new side.
pub fn check(rules: &[Rule<'_>], snapshot: &Snapshot, change: &Change) -> lodemap_analysis::Result<Verdict> {
    let mut verdict = Verdict::default();
    let Some(past) = change.past.as_ref().filter(|_| !rules.is_empty() && !change.paths.is_empty()) else {
        return Ok(verdict);
    };
    let before = past.snapshot(snapshot)?;
    let (old_scene, new_scene) = (Scene::new(&before, None), Scene::new(snapshot, None));
    for rule in rules {
        match check_one(rule, &old_scene, &new_scene, change, past) {
            Ok(Verdict { broken, gaps }) => {
                verdict.broken.extend(broken);
                verdict.gaps.extend(gaps);
            }
            Err(Error::Analysis(error)) => return Err(error),
            Err(error) => verdict.gaps.push(format!("rule {} was not checked: {error}", rule.id)),
        }
    }
    Ok(verdict)
}

fn check_one(
    rule: &Rule<'_>,
    old_scene: &Scene<'_>,
    new_scene: &Scene<'_>,
    change: &Change,
    past: &Past,
) -> Result<Verdict> {
    let selector = rule.selector()?;
    let old = selector.select_leniently(old_scene)?;
    // What the diff renames is still meant.
    let renamed = |term: usize| {
        let keys = old.judges[term].named.symbols.iter().map(|&id| old.graph.symbol(id).key);
        let successors = keys.filter_map(|key| Some(past.successor(key)).filter(|&new| new != key));
        let is_exempting = old.judges[term].term.is_negated;
        successors.filter(|_| is_exempting).filter_map(|key| new_scene.graph.with_key(key)).collect()
    };
    let new = selector.select_with(new_scene, renamed)?;
    // If nothing has had the name since before the diff, the rule is out of date, and all new code would break it.
    let mut terms = old.judges.iter().zip(&new.judges).filter(|(judge, _)| judge.term.relation().is_some());
    let is_void = |judge: &Judge<'_>| judge.term.is_negated && judge.term.is_about_code() && judge.named.is_empty();
    if let Some((outdated, _)) = terms.find(|(before, now)| is_void(before) && is_void(now)) {
        return Err(Error::invalid(format!("nothing here defines or uses `{}` any more", outdated.term.values()), ""));
    }

    let sides = Sides { rule, change, past, before: old_scene.snapshot, now: new_scene.snapshot, old: &old, new: &new };
    Ok(Verdict { broken: sides.broken()?, gaps: rule.gaps_of(&new) })
}

impl Sides<'_> {
    /// Whatever calls a new match has only followed it there, and is left out.
    fn broken(&self) -> Result<Vec<Broken>> {
        let mut added: Vec<_> =
            self.added()?.into_iter().map(|added| (self.new.reasons(added.found.id), added)).collect();
        added.sort_by_cached_key(|(reasons, _)| passed_by(reasons).count());
        let (mut broken, mut told) = (Vec::new(), FxHashSet::default());
        for (reasons, added) in added {
            if !passed_by(&reasons).any(|id| told.contains(&id)) {
                told.extend(added.found.is_certain.then_some(added.found.id));
                broken.push(self.worded(added, &reasons)?);
            }
        }
        Ok(broken)
    }

    fn added(&self) -> Result<Vec<Added>> {
        let graph = self.new.graph;
        let formers = Formers::new(self.before, self.now, self.past).of(&self.new.ids())?;
        let matched: FxHashMap<_, _> = self.old.matches.iter().map(|found| (found.id, found.is_certain)).collect();
        let unread = self.change.other_files.iter().filter(|file| file.is_unread);
        let unread: FxHashMap<_, _> = unread.map(|file| (&*file.path, file.change)).collect();
        let may_be_moved = unread.values().any(|&change| change == OtherChange::Removed);

        let mut added = Vec::new();
        for (&found, former) in self.new.matches.iter().zip(formers) {
            let symbol = graph.symbol(found.id);
            let was_certain = former.and_then(|former| matched.get(&former.id).copied());
            let is_new = match (unread.get(symbol.path()), former, was_certain) {
                // The old side has the new text of a file that is not parsed.
                (Some(OtherChange::Added), ..) => !may_be_moved,
                (Some(_), ..) if self.new.selector.has_text() => false,
                (_, Some(Former { is_guess: true, .. }), Some(_)) => false,
                (_, Some(former), Some(false)) if found.is_certain && self.has_other_grounds(former.id, found.id) => {
                    // What might have cleared it is gone, and may never have.
                    !self.new.selector.asks_for_absence()
                }
                (_, _, Some(_)) => continue,
                (_, None, _) => symbol.kind != SymbolKind::Route || !self.shows_more_routes(),
                (_, Some(former), None) => !self.may_have_renamed_guard(former.id),
            };
            let found = Match { is_certain: found.is_certain && is_new && !self.is_half_read(symbol), ..found };
            added.push(Added { found, former: former.map(|former| former.id) });
        }
        Ok(added)
    }

    /// Whether a match's chains lead another way than they did, and have not only become known better.
    fn has_other_grounds(&self, former: SymbolId, id: SymbolId) -> bool {
        let ways = |selection: &Selection<'_>, id| -> Vec<String> {
            selection.reasons(id).iter().map(|reason| reason.way(selection.graph)).collect()
        };
        ways(self.old, former) != ways(self.new, id)
    }

    /// The old side had routes that the map lacked, and the new one has fewer.
    fn shows_more_routes(&self) -> bool {
        self.before.map().blind_routes() > self.now.map().blind_routes()
    }

    /// Whether what cleared a symbol is gone, from a file that has got another of its kind.
    fn may_have_renamed_guard(&self, former: SymbolId) -> bool {
        let (before, graph) = (self.old.graph, self.new.graph);
        self.clearings(former).filter_map(|reason| reason.chain.last()?.to()).map(|id| before.symbol(id)).any(|guard| {
            let is_like = |symbol: SymbolRef<'_>| symbol.kind == guard.kind && before.with_key(symbol.key).is_none();
            graph.with_key(self.past.successor(guard.key)).is_none()
                && graph.file_at(guard.path()).is_some_and(|file| graph.symbols_in(file).any(is_like))
        })
    }

    /// A syntax error may hide what a symbol was called or did, and in any changed file a guard.
    fn is_half_read(&self, symbol: SymbolRef<'_>) -> bool {
        let has_problems = |graph: &CodeGraph| {
            graph.file_at(symbol.path()).is_some_and(|file| !graph.file(file).outline.problems.is_empty())
        };
        has_problems(self.old.graph) && !has_problems(self.new.graph)
            || is_partial(self.change) && (self.new.selector.asks_for_absence() || has_problems(self.new.graph))
    }

    /// What a symbol of the old side had that terms with `not-` deny.
    fn clearings(&self, former: SymbolId) -> impl Iterator<Item = Reason<'_>> {
        self.old.reasons(former).into_iter().filter(|reason| reason.is_negated() && !reason.chain.is_empty())
    }

    fn worded(&self, Added { found, former }: Added, reasons: &[Reason<'_>]) -> Result<Broken> {
        let (graph, rule) = (self.new.graph, self.rule);
        let symbol = graph.symbol(found.id);
        let is_said = |reason: &&Reason<'_>| reason.is_telling() || reason.is_negated() && reason.term.is_about_code();
        let mut phrases: Vec<_> = reasons.iter().filter(is_said).map(|reason| reason.phrase(graph)).collect();
        if phrases.is_empty() {
            phrases.push(format!("matches {}", rule.selector));
        }
        let lost = former.and_then(|former| self.clearings(former).next());
        let before = lost.map(|reason| format!("; before, it had {}", reason.way(self.old.graph))).unwrap_or_default();
        let text = rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, phrases, text) = (short(symbol), phrases.join(" and "), clip(&text, MAX_TEXT_CHARS));
        let message = masked(&format!("{name} {phrases}{before}. Rule {}: {text}", rule.id)).into_owned();

        let (file, line) = place_of(graph, symbol, reasons);
        let confidence = if found.is_certain { Confidence::Inferred } else { Confidence::Possible };
        let site = Site { confidence, id: found.id, file, line, target: rule.id.to_owned() };
        Ok(Broken { site, column: self.now.source(file)?.first_column(line), problem: BreakKind::Rule, message })
    }
}

/// The symbols from which the hops of a match's chains start.
fn passed_by(reasons: &[Reason<'_>]) -> impl Iterator<Item = SymbolId> {
    reasons.iter().filter(|reason| !reason.is_negated()).flat_map(|reason| reason.chain.iter().map(Hop::from))
}

/// The line that makes the match, or else that of the handler which lacks something, or the symbol's own.
fn place_of(graph: &CodeGraph, symbol: SymbolRef<'_>, reasons: &[Reason<'_>]) -> (FileId, u32) {
    let shown =
        reasons.iter().filter(|reason| !reason.is_negated() && reason.term.relation() != Some(Relation::ReachedBy));
    let line = shown.filter_map(|reason| reason.line.or(reason.chain.first().map(Hop::site))).next();
    let own = named_handler(graph, symbol).unwrap_or(symbol);
    line.unwrap_or((own.file, own.line))
}
