//! One packet of `work delegate`: all that a sub-agent is told about its task.

use lodemap_analysis::Brief;
use lodemap_analysis::unseen::doubt;
use lodemap_answer::contract::write_clauses;
use lodemap_answer::notes::{unasked, write_notes};
use lodemap_answer::{Excerpt, Page, Quotes, Rest, Result, Step, Text, Window, commands};
use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::work::{Packet, Work};
use lodemap_ledger::{Baseline, lies_in};
use lodemap_records::contracts::Provision;
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::{LeftOut, left_out, packet};
use lodemap_records::{Access, Checkout, Near};
use serde::Serialize;

use super::context::write_list;

/// How many of a scope's symbols come with their source, and how many dependents and tests are named and stored.
const SOURCES: usize = 5;
const LISTED: usize = 8;
const STORED: usize = 2000;

#[derive(Serialize)]
pub(super) struct Shown {
    pub(super) number: usize,
    pub(super) packet: String,
    task: String,
    criteria: Vec<String>,
    scope: Vec<String>,
    sources: Vec<Source>,
    dependents: Page<Brief>,
    tests: Page<Brief>,
    commands: Vec<String>,
    clauses: Vec<Provision>,
    notes: Page<Served>,
    /// What the map could not determine.
    unknown: Vec<String>,
    #[serde(skip)]
    pub(super) stored: Packet,
    /// The scope and the direct dependents.
    #[serde(skip)]
    pub(super) may_edit: Vec<String>,
}

#[derive(Serialize)]
struct Source {
    #[serde(flatten)]
    symbol: Brief,
    #[serde(flatten)]
    excerpt: Excerpt,
}

/// What all packets of one request share.
pub(super) struct Packer<'a, 'c> {
    pub(super) quotes: Quotes<'a>,
    pub(super) ledger: &'a Access<'a>,
    pub(super) checkout: &'a Checkout<'c>,
    pub(super) work: &'a Work,
    /// Those of the work's contract.
    pub(super) clauses: Vec<Provision>,
    pub(super) baseline: Baseline,
}

impl Packer<'_, '_> {
    /// `guess` says why the scope is not certain.
    pub(super) fn pack(&self, number: usize, task: String, scope: Vec<String>, guess: Option<String>) -> Result<Shown> {
        let Packer { quotes, ledger, checkout, work, .. } = *self;
        let Quotes { sheet, snapshot } = quotes;
        let graph = snapshot.graph();
        let near = Near::of_targets(checkout, &scope)?;
        let LeftOut { dependents, tests } = left_out(checkout, &scope)?;
        let clauses = packet::clauses(ledger, &near, &self.clauses);

        let mut sources = Vec::new();
        let mut unknown = Vec::from_iter(guess);
        for symbol in scope.iter().filter_map(|target| checkout.find(target)).take(SOURCES) {
            sources.push(Source::of(quotes, symbol)?);
            if let Some(why) = doubt(snapshot, symbol, sheet.gaps)? {
                unknown.push(format!("{symbol} may have other users: {why}"));
            }
        }
        self.report_unplanned(&scope);

        let stored_ids =
            |ids: &[SymbolId]| ids.iter().take(STORED).map(|&id| checkout.stored(graph.symbol(id))).collect::<Vec<_>>();
        let may_edit = [scope.clone(), stored_ids(&dependents)].concat();
        let stored = Packet {
            hash: packet::hash(checkout, work, &task, &scope, &clauses)?,
            task,
            scope,
            dependents: [stored_ids(&dependents), stored_ids(&tests)].concat(),
            criteria: work.criteria.clone(),
            contract: work.contract.clone(),
            baseline: self.baseline.clone(),
        };

        let scope: Vec<_> = stored.scope.iter().map(|target| checkout.shown(target)).collect();
        let impact = scope.iter().take(SOURCES).fold(Step::new("impact"), |step, target| step.arg("target", target));
        let list = |what, ids: &[SymbolId]| {
            sheet.preview(what, ids.into(), LISTED, Rest::Among(impact.clone()), |id| Ok(graph.symbol(id).into()))
        };
        Ok(Shown {
            number,
            packet: stored.hash.clone(),
            task: stored.task.clone(),
            criteria: work.criteria.clone(),
            sources,
            dependents: list("dependents", &dependents)?,
            tests: list("tests", &tests)?,
            commands: commands::for_tests(sheet, snapshot, &tests[..tests.len().min(LISTED)])?,
            clauses,
            notes: unasked(sheet, for_task(ledger, &near, "")?, scope.first())?,
            scope,
            unknown,
            may_edit,
            stored,
        })
    }

    fn report_unplanned(&self, scope: &[String]) {
        let Some(plan) = &self.work.plan else { return };
        for target in scope {
            if !plan.scope.iter().any(|planned| lies_in(target, planned)) {
                self.quotes.sheet.gaps.add(format!("{} is outside the work's plan", self.checkout.shown(target)));
            }
        }
    }
}

impl Source {
    fn of(quotes: Quotes<'_>, symbol: SymbolRef<'_>) -> Result<Source> {
        let rest = Step::new("explore").arg("target", symbol).option("view", "source");
        let excerpt = quotes.folded_lines(symbol.file, quotes.snapshot.lines_of(symbol)?, 0, rest)?;
        Ok(Source { symbol: symbol.into(), excerpt })
    }
}

impl Shown {
    pub(super) fn list_windows(&self) -> [&Window; 3] {
        [&self.dependents.window, &self.tests.window, &self.notes.window]
    }

    pub(super) fn source_windows(&self) -> impl Iterator<Item = &Window> {
        self.sources.iter().map(|source| source.excerpt.window())
    }

    pub(super) fn write(&self, out: &mut Text) {
        out.heading(format_args!("== packet {}, task {}", self.packet, self.number));
        out.quote(&self.task);
        out.line(format_args!("edit only: {}", self.scope.join(", ")));
        out.line("report your result with this packet's hash, and apart from it what you learnt about the code");
        write_list(out, "criteria of the whole work", &self.criteria);
        write_clauses(out, "binding clauses", &self.clauses);
        for Source { symbol, excerpt } in &self.sources {
            out.heading(symbol);
            excerpt.write(out);
        }
        out.section("dependents, which may have to follow", &self.dependents);
        out.section("tests", &self.tests);
        for command in &self.commands {
            out.line(format_args!("run: {command}"));
        }
        write_notes(out, "notes", &self.notes);
        out.section("not determined", &self.unknown);
        out.line(format_args!("== end of packet {}", self.packet));
    }
}
