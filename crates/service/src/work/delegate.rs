//! `work delegate`: a packet for a sub-agent's brief.

use lodemap_analysis::Brief;
use lodemap_analysis::unseen::doubt;
use lodemap_answer::contract::write_clauses;
use lodemap_answer::notes::{unasked, write_notes};
use lodemap_answer::work::{refused, step};
use lodemap_answer::{Answer, Code, Error, Excerpt, Page, Quotes, Reply, Rest, Result, Step, Text, Window, commands};
use lodemap_graph::SymbolId;
use lodemap_ledger::work::{Action, Change, Packet, Work};
use lodemap_ledger::{Baseline, Stamp, digest, lies_in};
use lodemap_records::contracts::{Provision, binding};
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::scope::{Conflict, Scope};
use lodemap_records::work::{left_out, scope};
use lodemap_records::{Access, Checkout, Near};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::{context, governing, load, read, take, with_changes};
use crate::Context;
use crate::input::few;

const MAX_TASKS: usize = 16;
const HASH_DIGITS: usize = 12;
/// How many of a scope's symbols come with their source, and how many dependents and tests are named and stored.
const SOURCES: usize = 5;
const LISTED: usize = 8;
const STORED: usize = 2000;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Delegate {
    /// The work
    id: String,
    /// What a sub-agent is to do
    #[arg(required = true)]
    task: Vec<String>,
    /// For one task, what it may edit [default: what it names, or is plainly about]
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    scope: Vec<String>,
}

#[derive(Serialize)]
struct Delegated {
    id: String,
    /// `delegated`, or `abstained` if no task got a packet.
    state: &'static str,
    packets: Vec<Shown>,
    abstained: Vec<Abstention>,
    /// Groups of tasks, by number, that can run side by side, one group after another.
    waves: Vec<Vec<usize>>,
    conflicts: Vec<Conflict>,
}

#[derive(Serialize)]
struct Abstention {
    number: usize,
    candidates: Vec<String>,
}

#[derive(Serialize)]
struct Shown {
    number: usize,
    packet: String,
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
    stored: Packet,
    /// The scope and the direct dependents.
    #[serde(skip)]
    may_edit: Vec<String>,
}

#[derive(Serialize)]
struct Source {
    #[serde(flatten)]
    symbol: Brief,
    #[serde(flatten)]
    excerpt: Excerpt,
}

/// What all packets of one request share.
struct Packer<'a, 'c> {
    quotes: Quotes<'a>,
    ledger: &'a Access<'a>,
    checkout: &'a Checkout<'c>,
    work: &'a Work,
    /// Those of the work's contract.
    clauses: Vec<Provision>,
    baseline: Baseline,
}

impl Delegate {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let (tasks, work, checkout) = (cx.input.free_texts("task", &self.task)?, read(cx, &self.id)?, cx.checkout()?);
        if tasks.len() > if self.scope.is_empty() { MAX_TASKS } else { 1 } {
            let cause = format!("there can be {MAX_TASKS} tasks, or one with a `scope`");
            return Err(Error::new(Code::InvalidArgument, cause, "delegate the others apart"));
        }
        work.require_ready(Action::Delegate).map_err(|refusal| with_changes(cx, &work, refused(&work, refusal)))?;
        let clauses = governing(cx, &work)?.iter().flat_map(|contract| Provision::all(&checkout, contract)).collect();
        let packer = Packer {
            quotes: cx.quotes()?,
            ledger: cx.ledger,
            checkout: &checkout,
            work: &work,
            clauses,
            baseline: cx.baseline()?,
        };
        let (mut packets, mut abstained) = (Vec::new(), Vec::new());
        for (number, task) in (1..).zip(tasks) {
            let given = cx.stored_targets(few("scope", &self.scope)?)?;
            match if given.is_empty() { scope::of_task(&checkout, &task)? } else { Scope::Certain(given) } {
                Scope::Certain(scope) => packets.push(packer.pack(number, task, scope, None)?),
                Scope::Guessed(scope) => {
                    let doubt = "the task names no code, so the scope is a guess from its words".into();
                    packets.push(packer.pack(number, task, scope, Some(doubt))?);
                }
                Scope::Incoherent(candidates) => abstained.push(Abstention { number, candidates }),
            }
        }
        let edits: Vec<_> = packets.iter().map(|packet| (packet.number, packet.may_edit.clone())).collect();
        let (waves, conflicts) = scope::waves(&checkout, &edits);
        let state = if packets.is_empty() { "abstained" } else { "delegated" };
        let answer = Delegated { id: work.id.clone(), state, packets, abstained, waves, conflicts };
        let decide = |view: &View<'_>, _: &Stamp| {
            let work = load(view, &work.id)?;
            // To ask again for a packet that is out must not move its baseline.
            let is_out = |it: &Packet| work.awaiting(&it.hash).is_ok_and(|out| work.outdated(out).is_empty());
            let new = answer.packets.iter().map(|packet| &packet.stored).filter(|packet| !is_out(packet));
            let events = new.map(|packet| take(&work, Change::Delegated(packet.clone()))).collect::<Result<_>>()?;
            Ok(Decision { record: work.id.clone(), events })
        };
        cx.write(self, decide, |_, _| answer.reply(cx))
    }
}

impl Packer<'_, '_> {
    fn pack(&self, number: usize, task: String, scope: Vec<String>, guess: Option<String>) -> Result<Shown> {
        let Packer { quotes, ledger, checkout, work, .. } = *self;
        let Quotes { sheet, snapshot } = quotes;
        let graph = snapshot.graph();
        let near = Near::of_targets(checkout, &scope)?;
        let ((dependents, tests), clauses) = (left_out(checkout, &scope)?, self.binding(&scope)?);
        let symbols: Vec<_> = scope.iter().filter_map(|target| checkout.find(target)).collect();
        let (mut sources, mut unknown) = (Vec::new(), Vec::from_iter(guess));
        for &symbol in symbols.iter().take(SOURCES) {
            let rest = Step::new("explore").arg("target", symbol).option("view", "source");
            sources.push(Source {
                symbol: symbol.into(),
                excerpt: quotes.excerpt_lines(symbol.file, snapshot.lines_of(symbol)?, 0, rest)?,
            });
            unknown.extend(
                doubt(snapshot, symbol, sheet.gaps)?.map(|why| format!("{symbol} may have other users: {why}")),
            );
        }
        let unplanned =
            |target: &&String| work.plan.as_ref().is_some_and(|plan| !plan.scope.iter().any(|it| lies_in(target, it)));
        scope
            .iter()
            .filter(unplanned)
            .for_each(|it| sheet.gaps.add(format!("{} is outside the work's plan", checkout.shown(it))));

        // The hash covers all that the sub-agent is told, so asking again gives the same packet until one of these changes.
        let code = checkout.covered(&scope).into_iter().map(|id| graph.symbol(id).hashes.whole.tokens);
        let handles: Vec<_> = clauses.iter().map(|clause| &clause.handle).collect();
        let meaning =
            (&work.id, task.split_whitespace().collect::<Vec<_>>(), &work.criteria, &work.contract, &scope, handles);
        let hash = digest(serde_json::json!([meaning, code.collect::<Vec<_>>()]).to_string())[..HASH_DIGITS].to_owned();
        let ids =
            |ids: &[SymbolId]| ids.iter().take(STORED).map(|&id| checkout.stored(graph.symbol(id))).collect::<Vec<_>>();
        let shown: Vec<_> = scope.iter().map(|target| checkout.shown(target)).collect();
        let impact = shown.iter().take(SOURCES).fold(Step::new("impact"), |step, target| step.arg("target", target));
        let list = |what, ids: &[SymbolId]| {
            sheet.preview(what, ids.into(), LISTED, Rest::Among(impact.clone()), |id| Ok(graph.symbol(id).into()))
        };
        Ok(Shown {
            number,
            packet: hash.clone(),
            task: task.clone(),
            criteria: work.criteria.clone(),
            sources,
            dependents: list("dependents", &dependents)?,
            tests: list("tests", &tests)?,
            commands: commands::for_tests(sheet, snapshot, &tests[..tests.len().min(LISTED)])?,
            clauses,
            notes: unasked(sheet, for_task(ledger, &near, "")?, shown.first())?,
            scope: shown,
            unknown,
            may_edit: [scope.clone(), ids(&dependents)].concat(),
            stored: Packet {
                hash,
                task,
                scope,
                dependents: [ids(&dependents), ids(&tests)].concat(),
                criteria: work.criteria.clone(),
                contract: work.contract.clone(),
                baseline: self.baseline.clone(),
            },
        })
    }

    /// All that binds in the work's contract, unless it is about other code; and what any contract says of the scope.
    fn binding(&self, scope: &[String]) -> Result<Vec<Provision>> {
        let near = Near::of_targets(self.checkout, scope)?;
        let concerns = |it: &&Provision| it.symbols.is_empty() || near.of_symbols(it.symbols.iter().copied()) > 0.0;
        let mut clauses: Vec<_> = self.clauses.iter().filter(concerns).cloned().collect();
        let own = self.clauses.first().map(|clause| &clause.contract);
        clauses
            .extend(binding(self.ledger, &near).into_iter().map(|it| it.clause).filter(|it| Some(&it.contract) != own));
        clauses.retain(|clause| clause.criticality.binds());
        Ok(clauses)
    }
}

impl Delegated {
    fn reply(&self, cx: &Context) -> Result<Reply> {
        if let Some(first) = self.packets.first() {
            let hash = if self.packets.len() == 1 { &first.packet } else { "PACKET" };
            cx.sheet
                .suggest(step("debrief", &self.id).arg("text", "RESULT").option("packet", hash).why("when it is back"));
        }
        if !self.abstained.is_empty() {
            cx.sheet.suggest(step("delegate", &self.id).arg("task", "TASK").option("scope", "TARGET"));
        }
        // A budget that is too small leaves every list at its least, so that is what has to fit.
        cx.sheet.reply(self).map_err(|error| match error.code {
            Code::BudgetTooSmall => context::too_large(cx.sheet, cx.sheet.measure(self)),
            _ => error,
        })
    }
}

impl Answer for Delegated {
    fn write(&self, out: &mut Text) {
        for Abstention { number, candidates } in &self.abstained {
            let nearest = if candidates.is_empty() {
                String::new()
            } else {
                format!("; the nearest are {}", candidates.join(" "))
            };
            out.line(format_args!("task {number} has no coherent scope, and gets no packet{nearest}"));
        }
        if self.packets.len() > 1 {
            let waves =
                self.waves.iter().map(|wave| wave.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and "));
            out.line(format_args!("side by side: {}", waves.collect::<Vec<_>>().join(", then ")));
            self.conflicts.iter().for_each(|Conflict { tasks: [a, b], on }| {
                out.line(format_args!("tasks {a} and {b} may both edit {on}"))
            });
        }
        self.packets.iter().for_each(|packet| packet.write(out));
    }

    fn windows(&self) -> Vec<&Window> {
        let lists = self.packets.iter().flat_map(|it| [&it.dependents.window, &it.tests.window, &it.notes.window]);
        lists.chain(self.packets.iter().flat_map(|it| &it.sources).map(|source| source.excerpt.window())).collect()
    }
}

impl Shown {
    fn write(&self, out: &mut Text) {
        out.heading(format_args!("== packet {}, task {}", self.packet, self.number));
        out.quote(&self.task);
        out.line(format_args!("edit only: {}", self.scope.join(", ")));
        out.line("report your result with this packet's hash, and apart from it what you learnt about the code");
        if !self.criteria.is_empty() {
            out.heading("criteria of the whole work:");
            self.criteria.iter().for_each(|criterion| out.quote(&format!("- {criterion}")));
        }
        write_clauses(out, "binding clauses", &self.clauses);
        for Source { symbol, excerpt } in &self.sources {
            out.heading(symbol);
            excerpt.write(out);
        }
        out.section("dependents, which may have to follow", &self.dependents);
        out.section("tests", &self.tests);
        self.commands.iter().for_each(|command| out.line(format_args!("run: {command}")));
        write_notes(out, "notes", &self.notes);
        out.section("not determined", &self.unknown);
        out.line(format_args!("== end of packet {}", self.packet));
    }
}
