//! Handing items of the frontier to an agent, with their source.

use lodemap_analysis::routes::named_handler;
use lodemap_graph::SymbolRef;
use lodemap_ledger::audit::{Audit, Change, Impact, Item, Object, Session, Survey as _, Verdict};
use lodemap_ledger::{Change as AnyChange, Event};
use lodemap_model::SymbolKind;
use lodemap_records::audit::Survey;
use lodemap_records::{Checkout, instant};
use lodemap_selectors::bearing::Reader;
use serde::Serialize;

use super::passages::{Matched, Shown};
use super::report::{Counts, Waiting};
use super::{offer_callees, step};
use crate::{Answer, Excerpt, Page, Quotes, Reply, Rest, Result, Sheet, Step, Text, Window, count, json_line};

const DEFAULT_ITEMS: usize = 10;
/// What an answer, and each item in it, takes beside source.
const ANSWER_BYTES: usize = 900;
const ITEM_BYTES: usize = 350;
/// What a group's title takes beside what its items have in common.
const GROUP_BYTES: usize = 30;
/// Of a file or a type, this many lines are shown on either side of the use.
const CONTEXT_LINES: u32 = 8;
/// What a line of source is taken to need, and what its number takes.
const LINE_BYTES: usize = 80;
const LINE_NUMBER_BYTES: usize = 7;
/// How many lines with a use the text names.
const NAMED_LINES: usize = 8;

#[derive(Serialize)]
struct Handout {
    id: String,
    state: &'static str,
    #[serde(flatten)]
    counts: Counts,
    /// How many items this request put on the frontier.
    added: usize,
    lease: Option<String>,
    lease_until: Option<String>,
    frontier: Page<Handed>,
    /// The items were handed out before, so the text does not repeat their source.
    #[serde(skip)]
    is_renewal: bool,
}

#[derive(Serialize)]
struct Handed {
    #[serde(flatten)]
    item: Waiting,
    /// The lines on which it uses the item that led to it.
    lines: Vec<u32>,
    /// How many items expanding it would add.
    neighbours: usize,
    #[serde(flatten)]
    source: Option<Excerpt>,
    /// In place of `source`, for a match of the audit's selector.
    #[serde(flatten)]
    matched: Option<Matched>,
    /// How many of its group wait.
    #[serde(skip)]
    group_size: usize,
}

/// What one request's events did to the frontier.
#[derive(Default)]
struct Dealt<'e> {
    lease: Option<&'e String>,
    /// The items that were newly leased. A renewal has none.
    symbols: &'e [String],
    /// How many items were put on the frontier.
    added: usize,
}

/// What an audit's items are handed out with.
#[derive(Clone, Copy)]
pub struct Dealer<'a, 'c, 'g> {
    pub sheet: &'a Sheet<'a>,
    pub checkout: &'a Checkout<'c>,
    /// Only an audit of a selector has one.
    pub reader: Option<&'a Reader<'a, 'g>>,
}

impl Dealer<'_, '_, '_> {
    /// Leases as many items as the answer can show whole.
    pub fn hand_out(self, session: &mut Session<'_>, lease: &str) -> Result<()> {
        let sheet = self.sheet;
        let usual = if self.reader.is_some() { 0 } else { DEFAULT_ITEMS };
        let limit = Some(sheet.form.limit.unwrap_or(usual)).filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let is_bounded = sheet.budget_bounds_lists() || sheet.form.limit.is_none();
        let said = if self.reader.is_some() { sheet.all_gaps().iter().map(String::len).sum() } else { 0 };
        let mut bytes = ANSWER_BYTES + said;
        let (mut taken, mut last_why, mut shown) = (0, None, Shown::default());
        for object in session.available(lease).into_iter().take(limit) {
            bytes += match self.matched(object)? {
                Some(matched) if sheet.form.json && sheet.budget_bounds_lists() => {
                    2 * ITEM_BYTES + json_line(&matched).len()
                }
                Some(matched) if last_why.replace(&object.item.why) == Some(&object.item.why) => {
                    matched.bytes(&mut shown)
                }
                Some(matched) => {
                    shown.forget_path();
                    GROUP_BYTES + object.item.why.len() + matched.bytes(&mut shown)
                }
                None => {
                    ITEM_BYTES
                        + self.checkout.find(&object.item.symbol).map_or(0, |symbol| source_bytes(self.code_of(symbol)))
                }
            };
            if bytes > sheet.budget() && is_bounded {
                break;
            }
            taken += 1;
        }
        session.lease(lease, taken.max(1));
        Ok(())
    }

    /// The answer that shows the items which `events` have leased.
    pub fn handout(self, audit: &Audit, events: &[Event]) -> Result<Reply> {
        let sheet = self.sheet;
        let Dealt { lease, symbols, added } = Dealt::by(audit, events);
        let lease_until = lease.and_then(|lease| audit.leases.get(lease)).map(|lease| instant(lease.until));
        let is_renewal = symbols.is_empty();
        let mut objects = audit.frontier();
        objects.retain(|object| {
            lease.is_some() && object.lease.as_ref() == lease && (is_renewal || symbols.contains(&object.item.symbol))
        });

        // A lease under an actor's name has no id to give.
        let lease = lease.filter(|lease| !lease.contains('/'));
        match objects.first() {
            Some(first) => self.suggest_recording(audit, first, lease, events, objects.len() == audit.frontier().len()),
            None => suggest_without_items(sheet, audit),
        }

        let survey = Survey::new(self.checkout, &audit.terms);
        let rest = Rest::Among(with_lease(step("next", &audit.id), lease));
        let frontier = sheet.preview("items", objects, 0, rest, |object| self.handed(&survey, audit, object))?;
        sheet.reply(&Handout {
            id: audit.id.clone(),
            state: audit.state.as_str(),
            counts: Counts::of(audit),
            added,
            lease: lease.cloned(),
            lease_until,
            frontier,
            is_renewal,
        })
    }

    fn suggest_recording(self, audit: &Audit, first: &Object, lease: Option<&String>, events: &[Event], is_last: bool) {
        let Dealer { sheet, checkout, .. } = self;
        let target = first.item.group.clone().unwrap_or_else(|| checkout.shown(&first.item.symbol));
        let record =
            step("record", &audit.id).arg("target", target).option("finding", "FINDING").option("impact", "IMPACT");
        let record = with_lease(record, lease);
        let record = if is_last && self.reader.is_some() { record.flag("close") } else { record };
        // Whoever has recorded a finding knows the words.
        let knows_words = !sheet.form.json && events.iter().any(is_finding);
        let mut words = format!("FINDING: {}; IMPACT: {}", Verdict::WORDS.join(" "), Impact::WORDS.join(" "));
        if self.reader.is_some() {
            words += ". Give several groups or items at once; batch takes a finding for each";
        }
        sheet.suggest(if knows_words { record } else { record.why(words) });
        offer_callees(sheet, checkout, audit);
    }

    fn matched(self, object: &Object) -> Result<Option<Matched>> {
        // A finding that is to be rechecked comes with what has changed.
        let symbol =
            self.checkout.find(&object.item.symbol).filter(|_| object.item.depth == 0 && object.finding.is_none());
        let Some((reader, symbol)) = self.reader.zip(symbol) else { return Ok(None) };
        Matched::of(self.sheet.quotes(self.checkout.snapshot()?), reader, symbol)
    }

    /// A route has no text, and stands for its handler's.
    fn code_of<'s>(&'s self, symbol: SymbolRef<'s>) -> SymbolRef<'s> {
        let Ok(graph) = self.checkout.graph() else { return symbol };
        named_handler(graph, symbol).unwrap_or(symbol)
    }

    fn handed(self, survey: &Survey<'_, '_>, audit: &Audit, object: &Object) -> Result<Handed> {
        let Dealer { sheet, checkout, .. } = self;
        let symbol = checkout.find(&object.item.symbol);
        let mut lines = Vec::new();
        if let (Some(symbol), Some(from)) = (symbol, object.item.from.as_ref().and_then(|from| checkout.find(from))) {
            let uses = checkout.graph()?.dependents(from.id).into_iter().map(|dependence| dependence.edge);
            lines.extend(uses.filter(|edge| edge.from == symbol.id && edge.file == symbol.file).map(|edge| edge.line));
            lines.sort_unstable();
            lines.dedup();
        }

        let matched = self.matched(object)?;
        let source = |symbol| excerpt(sheet.quotes(checkout.snapshot()?), self.code_of(symbol), lines.last().copied());
        let neighbours = survey.reach(&object.item.symbol).neighbours;
        let group = object.item.group.as_ref();
        Ok(Handed {
            item: Waiting::new(checkout, object),
            neighbours: neighbours.iter().filter(|neighbour| !audit.objects.contains_key(&neighbour.symbol)).count(),
            source: symbol.filter(|_| matched.is_none()).map(source).transpose()?,
            lines,
            matched,
            group_size: audit
                .objects
                .values()
                .filter(|other| other.pending && group.is_some() && other.item.group.as_ref() == group)
                .count(),
        })
    }
}

impl<'e> Dealt<'e> {
    fn by(audit: &Audit, events: &'e [Event]) -> Dealt<'e> {
        let is_pending = |item: &&Item| audit.objects.get(&item.symbol).is_some_and(|object| object.pending);
        let mut dealt = Dealt::default();
        for event in events {
            match &event.change {
                AnyChange::Audit(Change::Leased { lease, symbols }) => {
                    dealt.lease = Some(lease);
                    dealt.symbols = symbols;
                }
                AnyChange::Audit(Change::Admitted { items }) => dealt.added += items.iter().filter(is_pending).count(),
                _ => {}
            }
        }
        dealt
    }
}

fn is_finding(event: &Event) -> bool {
    matches!(event.change, AnyChange::Audit(Change::Recorded { .. }))
}

fn with_lease(step: Step, lease: Option<&String>) -> Step {
    match lease {
        Some(lease) => step.option("lease", lease),
        None => step,
    }
}

fn suggest_without_items(sheet: &Sheet, audit: &Audit) {
    match audit.frontier().first() {
        Some(Object { lease: Some(other), .. }) => {
            sheet.suggest(step("next", &audit.id).why("later: others hold all that is left"));
            sheet.suggest(step("next", &audit.id).option("lease", other).why("takes over, if its holder is gone"));
        }
        Some(_) => sheet.suggest(step("next", &audit.id)),
        None => sheet.suggest(step("close", &audit.id)),
    }
}

/// An item's source. `last_use` is the last line on which it uses the item that led to it.
fn excerpt(quotes: Quotes<'_>, symbol: SymbolRef<'_>, last_use: Option<u32>) -> Result<Excerpt> {
    let from = last_use.unwrap_or(0).saturating_sub(CONTEXT_LINES).max(symbol.start_line);
    let whole = quotes.snapshot.lines_of(symbol)?;
    let rest = Step::new("explore").arg("target", symbol).option("view", "source");
    if is_shown_in_part(symbol) {
        return quotes.excerpt_lines(symbol.file, from..=(from + 2 * CONTEXT_LINES).min(symbol.end_line), 0, rest);
    }

    // The budget cuts from the end, and must not cut off the use.
    let is_too_long = last_use.is_some() && symbol.extent.range().len() + ANSWER_BYTES > quotes.sheet.budget();
    let skipped = if is_too_long { from - whole.start() } else { 0 };
    quotes.folded_lines(symbol.file, whole, skipped as usize, rest)
}

/// About what an item's source takes in an answer.
fn source_bytes(symbol: SymbolRef<'_>) -> usize {
    let whole = symbol.extent.range().len() + LINE_NUMBER_BYTES * (symbol.end_line - symbol.start_line) as usize;
    if is_shown_in_part(symbol) { whole.min(2 * LINE_BYTES * CONTEXT_LINES as usize) } else { whole }
}

/// The members of a file or a class are items of their own.
fn is_shown_in_part(symbol: SymbolRef<'_>) -> bool {
    matches!(symbol.kind, SymbolKind::File | SymbolKind::Module | SymbolKind::Class)
}

impl Handed {
    /// Of its group, of which so many are shown.
    fn title(&self, shown: usize) -> String {
        let Waiting { group, why, .. } = &self.item;
        match group {
            Some(group) if shown < self.group_size => format!("{group}: {shown} of {} items {why}", self.group_size),
            Some(group) => format!("{group}: {} {why}", count(shown, "item")),
            None => format!("{} {why}", count(shown, "item")),
        }
    }

    fn write(&self, out: &mut Text) {
        let Handed { item, lines, neighbours, source, .. } = self;
        let lines: Vec<String> = lines.iter().take(NAMED_LINES).map(u32::to_string).collect();
        let lines = if lines.is_empty() { String::new() } else { format!(" on line {}", lines.join(", ")) };
        out.heading(format_args!("{item}{lines}; expanding adds {neighbours}"));
        if let Some(source) = source {
            source.write(out);
        }
    }
}

impl Answer for Handout {
    fn write(&self, out: &mut Text) {
        let added = if self.added > 0 { format!(" ({} new)", self.added) } else { String::new() };
        out.line(format_args!("audit {} {}: {}{added}", self.id, self.state, self.counts));
        if let (Some(lease), Some(until)) = (&self.lease, &self.lease_until) {
            out.line(format_args!("lease {lease} until {until}"));
        }
        let mut shown = Shown::default();
        for like in
            self.frontier.chunk_by(|a, b| a.matched.is_some() && b.matched.is_some() && a.item.why == b.item.why)
        {
            match &like[0] {
                first if self.is_renewal && like.len() > 1 => {
                    out.line(format_args!("still yours: {}", first.title(like.len())))
                }
                Handed { item, .. } if self.is_renewal => out.line(format_args!("still yours: {}", item.spot)),
                first @ Handed { matched: Some(_), .. } => {
                    out.heading(first.title(like.len()));
                    shown.forget_path();
                    let matches: Vec<_> = like.iter().flat_map(|handed| &handed.matched).collect();
                    matches.chunk_by(|a, b| a.is_twin(b)).for_each(|twins| Matched::write(twins, &mut shown, out));
                }
                whole => whole.write(out),
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.frontier.iter().flat_map(|item| &item.source).map(Excerpt::window).chain([&self.frontier.window]).collect()
    }
}
