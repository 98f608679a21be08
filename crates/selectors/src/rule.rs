//! The matches that a diff adds to a question whose answer must not grow.

use lodemap_analysis::change::{Broken, Change, OtherChange, Past, Site};
use lodemap_analysis::check::is_partial;
use lodemap_analysis::routes::handler;
use lodemap_analysis::symbols::short;
use lodemap_analysis::{Snapshot, clip};
use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_model::{BreakKind, Confidence, EdgeKind, SymbolKey, SymbolKind};
use lodemap_secrets::masked;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::selection::Judge;
use crate::syntax::Relation;
use crate::{Error, Hop, Match, Reason, Result, Scene, Selection, Selector};

/// A message must leave room for others in what the hook may say.
const MAX_TEXT_CHARS: usize = 300;

pub struct Rule<'r> {
    pub id: &'r str,
    pub selector: &'r str,
    pub text: &'r str,
    /// It holds for the files whose paths start so.
    pub folder: &'r str,
}

#[derive(Default)]
pub struct Verdict {
    pub broken: Vec<Broken>,
    /// Why a rule was not checked.
    pub gaps: Vec<String>,
}

/// One rule on the two sides of a diff.
struct Sides<'a> {
    change: &'a Change,
    past: &'a Past,
    old: &'a Selection<'a>,
    new: &'a Selection<'a>,
    /// The old side had routes that the map lacked, and the new one has fewer.
    shows_more_routes: bool,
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
            Ok(broken) => verdict.broken.extend(broken),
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
) -> Result<Vec<Broken>> {
    let selector = Selector::parse(rule.selector)?;
    let old = selector.select_leniently(old_scene)?;
    // A guard that the diff renames still guards.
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

    let shows_more_routes = old_scene.snapshot.map().blind_routes() > new_scene.snapshot.map().blind_routes();
    let sides = Sides { change, past, old: &old, new: &new, shows_more_routes };
    let mut added = sides.added();
    added.retain(|(found, _)| new.graph.symbol(found.id).path().starts_with(rule.folder));
    let ids: FxHashSet<_> = added.iter().filter(|(found, _)| found.is_certain).map(|(found, _)| found.id).collect();
    let mut broken = Vec::new();
    for (found, former) in added {
        let reasons = new.reasons(found.id);
        // Whatever calls a new match has only followed it there.
        let mut passed =
            reasons.iter().filter(|reason| !reason.is_negated()).flat_map(|reason| reason.chain.iter().map(Hop::from));
        if !passed.any(|id| id != found.id && ids.contains(&id)) {
            broken.push(sides.broken(rule, new_scene.snapshot, found, former, &reasons)?);
        }
    }
    Ok(broken)
}

impl Sides<'_> {
    /// Each with the symbol that it was before the diff.
    fn added(&self) -> Vec<(Match, Option<SymbolId>)> {
        let (before, graph) = (self.old.graph, self.new.graph);
        let mut formers = FxHashMap::default();
        let is_left = |symbol: &SymbolRef<'_>| graph.with_key(symbol.key).is_none();
        for symbol in before.symbols().filter(is_left) {
            for identity in identities(before, symbol, &|key| self.past.successor(key)) {
                formers.entry(identity).or_insert(symbol.id);
            }
        }
        let matched: FxHashSet<_> = self.old.matches.iter().map(|found| found.id).collect();
        let former = |id| {
            let symbol = graph.symbol(id);
            let by_identity = || {
                identities(graph, symbol, &|key| key).into_iter().find_map(|identity| formers.get(&identity).copied())
            };
            before.with_key(symbol.key).or_else(by_identity)
        };

        let mut added = Vec::new();
        for &found in &self.new.matches {
            let former = former(found.id);
            let path = graph.symbol(found.id).path();
            // The old side has the new text of a file that is not parsed.
            match self
                .change
                .other_files
                .iter()
                .find(|file| file.path == path && file.is_unread)
                .map(|file| file.change)
            {
                Some(OtherChange::Added) => added.push((found, None)),
                Some(_) if self.new.selector.has_text() => added.push((Match { is_certain: false, ..found }, None)),
                _ if former.is_some_and(|former| matched.contains(&former)) => {}
                _ if former.is_none() && self.shows_more_routes && graph.symbol(found.id).kind == SymbolKind::Route => {
                    added.push((Match { is_certain: false, ..found }, None));
                }
                _ => added.push((found, former)),
            }
        }
        added
    }

    fn broken(
        &self,
        rule: &Rule<'_>,
        snapshot: &Snapshot,
        found: Match,
        former: Option<SymbolId>,
        reasons: &[Reason<'_>],
    ) -> Result<Broken> {
        let graph = self.new.graph;
        let symbol = graph.symbol(found.id);
        let is_said = |reason: &&Reason<'_>| reason.is_telling() || reason.is_negated() && reason.term.is_about_code();
        let mut phrases: Vec<_> = reasons.iter().filter(is_said).map(|reason| reason.phrase(graph)).collect();
        if phrases.is_empty() {
            phrases.push(format!("matches {}", rule.selector));
        }
        let lost = former.into_iter().flat_map(|former| self.old.reasons(former));
        let lost = lost
            .filter(|reason| reason.is_negated() && !reason.chain.is_empty())
            .map(|reason| reason.way(self.old.graph));
        let before = lost.map(|way| format!("; before, it had {way}")).next().unwrap_or_default();
        let text = rule.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!(
            "{} {}{before}. Rule {}: {}",
            short(symbol),
            phrases.join(" and "),
            rule.id,
            clip(&text, MAX_TEXT_CHARS)
        );

        let (file, line) = place_of(graph, symbol, reasons);
        let indent = snapshot.source(file)?.unmasked_line(line).chars().take_while(|c| c.is_whitespace()).count();
        // A syntax error may hide a guard, or what a symbol was called.
        let is_certain = found.is_certain && !is_partial(self.change);
        let confidence = if is_certain { Confidence::Inferred } else { Confidence::Possible };
        let site = Site { confidence, id: found.id, file, line, target: rule.id.to_owned() };
        Ok(Broken { site, column: indent as u32 + 1, problem: BreakKind::Rule, message: masked(&message).into_owned() })
    }
}

/// What a symbol is known by when its id has changed.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'g> {
    Key(SymbolKey),
    /// A route that another file declares.
    Name(&'g str),
    /// A route with another pattern, by its method and its handler.
    Handler(&'g str, SymbolKey),
}

fn identities<'g>(
    graph: &'g CodeGraph,
    symbol: SymbolRef<'g>,
    key_now: &dyn Fn(SymbolKey) -> SymbolKey,
) -> Vec<Identity<'g>> {
    if symbol.kind != SymbolKind::Route {
        return vec![Identity::Key(key_now(symbol.key))];
    }
    let method = symbol.name().split(' ').next().unwrap_or_default();
    let handler = handler(graph, symbol).map(|edge| Identity::Handler(method, key_now(graph.symbol(edge.to).key)));
    [Identity::Name(symbol.name())].into_iter().chain(handler).collect()
}

/// The line that makes the match, or else that of the handler which lacks something, or the symbol's own.
fn place_of(graph: &CodeGraph, symbol: SymbolRef<'_>, reasons: &[Reason<'_>]) -> (FileId, u32) {
    let shown =
        reasons.iter().filter(|reason| !reason.is_negated() && reason.term.relation() != Some(Relation::ReachedBy));
    let line = shown.filter_map(|reason| reason.line.or(reason.chain.first().map(Hop::site))).next();
    let named = handler(graph, symbol).filter(|edge| symbol.kind == SymbolKind::Route && edge.kind == EdgeKind::Calls);
    let own = named.map_or(symbol, |edge| graph.symbol(edge.to));
    line.unwrap_or((own.file, own.line))
}
