//! Handing items of the frontier to an agent, with their source.

use lodemap_graph::SymbolRef;
use lodemap_ledger::Event;
use lodemap_ledger::audit::{Audit, Change, Impact, Object, Session, Survey as _, Verdict};
use lodemap_model::SymbolKind;
use lodemap_records::audit::Survey;
use lodemap_records::{Checkout, instant};
use serde::Serialize;

use super::report::{Counts, Waiting};
use super::step;
use crate::{Answer, Excerpt, Page, Reply, Rest, Result, Sheet, Step, Text, Window};

const DEFAULT_ITEMS: usize = 10;
/// What an answer, and each item in it, takes beside source.
const ANSWER_BYTES: usize = 900;
const ITEM_BYTES: usize = 350;
/// Of a file or a type, this many lines are shown on either side of the use.
const CONTEXT_LINES: u32 = 8;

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

/// Leases as many items as the answer can show whole.
pub fn hand_out(sheet: &Sheet, checkout: &Checkout<'_>, session: &mut Session<'_>, lease: &str) {
    let limit = sheet.form.limit.map_or(DEFAULT_ITEMS, |limit| if limit == 0 { usize::MAX } else { limit });
    let is_bounded = sheet.budget_bounds_lists() || sheet.form.limit.is_none();
    let mut bytes = ANSWER_BYTES;
    let fits = |object: &&Object| {
        let source = |symbol: SymbolRef<'_>| {
            let whole = symbol.extent.range().len() + 7 * (symbol.end_line - symbol.start_line) as usize;
            if is_shown_in_part(symbol) { whole.min(160 * CONTEXT_LINES as usize) } else { whole }
        };
        bytes += ITEM_BYTES + checkout.find(&object.item.symbol).map_or(0, source);
        bytes <= sheet.budget() || !is_bounded
    };
    let count = session.available(lease).into_iter().take(limit).take_while(fits).count();
    session.lease(lease, count.max(1));
}

pub fn handout(sheet: &Sheet, checkout: &Checkout<'_>, audit: &Audit, events: &[Event]) -> Result<Reply> {
    let (mut lease, mut symbols, mut added) = (None, &[][..], 0);
    for event in events {
        match &event.change {
            lodemap_ledger::Change::Audit(Change::Leased { lease: id, symbols: leased }) => {
                (lease, symbols) = (Some(id), leased)
            }
            lodemap_ledger::Change::Audit(Change::Admitted { items }) => {
                added +=
                    items.iter().filter(|item| audit.objects.get(&item.symbol).is_some_and(|it| it.pending)).count();
            }
            _ => {}
        }
    }
    let lease_until = lease.and_then(|lease| audit.leases.get(lease)).map(|lease| instant(lease.until));
    let is_renewal = symbols.is_empty();
    let mut objects = audit.frontier();
    objects.retain(|object| {
        lease.is_some() && object.lease.as_ref() == lease && (is_renewal || symbols.contains(&object.item.symbol))
    });
    let lease = lease.filter(|lease| !lease.contains('/'));
    let with_lease = |step: Step| lease.into_iter().fold(step, |step, lease| step.option("lease", lease));
    match (objects.first(), audit.frontier().first()) {
        (Some(first), _) => {
            let record = step("record", &audit.id).arg("target", checkout.shown(&first.item.symbol));
            let why = format!("FINDING: {}; IMPACT: {}", Verdict::WORDS.join(" "), Impact::WORDS.join(" "));
            sheet.suggest(with_lease(record.option("finding", "FINDING").option("impact", "IMPACT")).why(why));
        }
        (None, Some(Object { lease: Some(other), .. })) => {
            sheet.suggest(step("next", &audit.id).why("later: others hold all that is left"));
            sheet.suggest(step("next", &audit.id).option("lease", other).why("takes over, if its holder is gone"));
        }
        (None, Some(_)) => sheet.suggest(step("next", &audit.id)),
        (None, None) => sheet.suggest(step("close", &audit.id)),
    }
    let (survey, rest) = (Survey::new(checkout, &audit.terms), Rest::Among(with_lease(step("next", &audit.id))));
    let frontier =
        sheet.preview("items", objects, 0, rest, |object| handed(sheet, checkout, &survey, audit, object))?;
    let (id, state, counts) = (audit.id.clone(), audit.state.as_str(), Counts::of(audit));
    sheet.reply(&Handout { id, state, counts, added, lease: lease.cloned(), lease_until, frontier, is_renewal })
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
    let excerpt = |symbol: SymbolRef<'_>| {
        let quotes = sheet.quotes(checkout.snapshot()?);
        let from = lines.last().unwrap_or(&0).saturating_sub(CONTEXT_LINES).max(symbol.start_line);
        let (whole, rest) =
            (quotes.snapshot.lines_of(symbol)?, Step::new("explore").arg("target", symbol).option("view", "source"));
        if is_shown_in_part(symbol) {
            return quotes.excerpt_lines(symbol.file, from..=(from + 2 * CONTEXT_LINES).min(symbol.end_line), 0, rest);
        }
        // The budget cuts from the end, and must not cut off the use.
        let is_too_long = !lines.is_empty() && symbol.extent.range().len() + ANSWER_BYTES > sheet.budget();
        let skipped = if is_too_long { from - whole.start() } else { 0 };
        quotes.excerpt_lines(symbol.file, whole, skipped as usize, rest)
    };
    let neighbours = survey.reach(&object.item.symbol).neighbours;
    Ok(Handed {
        item: Waiting::new(checkout, object),
        neighbours: neighbours.iter().filter(|neighbour| !audit.objects.contains_key(&neighbour.symbol)).count(),
        source: symbol.map(excerpt).transpose()?,
        lines,
    })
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
            let lines: Vec<String> = lines.iter().take(8).map(u32::to_string).collect();
            let lines = if lines.is_empty() { String::new() } else { format!(" on line {}", lines.join(", ")) };
            if self.is_renewal {
                out.line(format_args!("still yours: {}", item.spot));
                continue;
            }
            out.heading(format_args!("{item}{lines}; expanding adds {neighbours}"));
            source.iter().for_each(|source| source.write(out));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.frontier.iter().flat_map(|item| &item.source).map(Excerpt::window).chain([&self.frontier.window]).collect()
    }
}
