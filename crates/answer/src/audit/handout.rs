//! Handing items of the frontier to an agent, with their source.

use lodemap_graph::SymbolRef;
use lodemap_ledger::audit::{Audit, Change, Impact, Item, Object, Session, Survey as _, Verdict};
use lodemap_ledger::{Change as AnyChange, Event};
use lodemap_model::SymbolKind;
use lodemap_records::audit::Survey;
use lodemap_records::{Checkout, instant};
use serde::Serialize;

use super::report::{Counts, Waiting};
use super::step;
use crate::{Answer, Excerpt, Page, Quotes, Reply, Rest, Result, Sheet, Step, Text, Window};

const DEFAULT_ITEMS: usize = 10;
/// What an answer, and each item in it, takes beside source.
const ANSWER_BYTES: usize = 900;
const ITEM_BYTES: usize = 350;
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

/// Leases as many items as the answer can show whole.
pub fn hand_out(sheet: &Sheet, checkout: &Checkout<'_>, session: &mut Session<'_>, lease: &str) {
    let limit = sheet.form.limit.map_or(DEFAULT_ITEMS, |limit| if limit == 0 { usize::MAX } else { limit });
    let is_bounded = sheet.budget_bounds_lists() || sheet.form.limit.is_none();
    let mut bytes = ANSWER_BYTES;
    let fits = |object: &&Object| {
        bytes += ITEM_BYTES + checkout.find(&object.item.symbol).map_or(0, source_bytes);
        bytes <= sheet.budget() || !is_bounded
    };
    let count = session.available(lease).into_iter().take(limit).take_while(fits).count();
    session.lease(lease, count.max(1));
}

/// The answer that shows the items which `events` have leased.
pub fn handout(sheet: &Sheet, checkout: &Checkout<'_>, audit: &Audit, events: &[Event]) -> Result<Reply> {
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
        Some(first) => {
            let record = step("record", &audit.id).arg("target", checkout.shown(&first.item.symbol));
            let record = record.option("finding", "FINDING").option("impact", "IMPACT");
            let why = format!("FINDING: {}; IMPACT: {}", Verdict::WORDS.join(" "), Impact::WORDS.join(" "));
            let record = with_lease(record, lease);
            // Whoever has recorded a finding knows the words.
            let knows_words = !sheet.form.json && events.iter().any(is_finding);
            sheet.suggest(if knows_words { record } else { record.why(why) });
        }
        None => suggest_without_items(sheet, audit),
    }

    let survey = Survey::new(checkout, &audit.terms);
    let rest = Rest::Among(with_lease(step("next", &audit.id), lease));
    let frontier =
        sheet.preview("items", objects, 0, rest, |object| handed(sheet, checkout, &survey, audit, object))?;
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

fn handed(
    sheet: &Sheet,
    checkout: &Checkout<'_>,
    survey: &Survey<'_, '_>,
    audit: &Audit,
    object: &Object,
) -> Result<Handed> {
    let symbol = checkout.find(&object.item.symbol);
    let mut lines = Vec::new();
    if let (Some(symbol), Some(from)) = (symbol, object.item.from.as_ref().and_then(|from| checkout.find(from))) {
        let uses = checkout.graph()?.dependents(from.id).into_iter().map(|dependence| dependence.edge);
        lines.extend(uses.filter(|edge| edge.from == symbol.id && edge.file == symbol.file).map(|edge| edge.line));
        lines.sort_unstable();
        lines.dedup();
    }

    let source = |symbol| excerpt(sheet.quotes(checkout.snapshot()?), symbol, lines.last().copied());
    let neighbours = survey.reach(&object.item.symbol).neighbours;
    Ok(Handed {
        item: Waiting::new(checkout, object),
        neighbours: neighbours.iter().filter(|neighbour| !audit.objects.contains_key(&neighbour.symbol)).count(),
        source: symbol.map(source).transpose()?,
        lines,
    })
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

impl Answer for Handout {
    fn write(&self, out: &mut Text) {
        let added = if self.added > 0 { format!(" ({} new)", self.added) } else { String::new() };
        out.line(format_args!("audit {} {}: {}{added}", self.id, self.state, self.counts));
        if let (Some(lease), Some(until)) = (&self.lease, &self.lease_until) {
            out.line(format_args!("lease {lease} until {until}"));
        }
        for Handed { item, lines, neighbours, source } in self.frontier.iter() {
            if self.is_renewal {
                out.line(format_args!("still yours: {}", item.spot));
                continue;
            }
            let lines: Vec<String> = lines.iter().take(NAMED_LINES).map(u32::to_string).collect();
            let lines = if lines.is_empty() { String::new() } else { format!(" on line {}", lines.join(", ")) };
            out.heading(format_args!("{item}{lines}; expanding adds {neighbours}"));
            if let Some(source) = source {
                source.write(out);
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.frontier.iter().flat_map(|item| &item.source).map(Excerpt::window).chain([&self.frontier.window]).collect()
    }
}
