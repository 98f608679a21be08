//! `work delegate`: packets for sub-agents, and which of their tasks can run side by side.

use lodemap_answer::{Answer, Code, Error, Reply, Result, Sheet, Text, Window};
use lodemap_briefs::{refused, step};
use lodemap_ledger::Stamp;
use lodemap_ledger::work::{Action, Change};
use lodemap_records::contracts::Provision;
use lodemap_records::work::packet::is_out;
use lodemap_records::work::scope::{self, Assignment, Conflict, Schedule, Scope};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::context::too_large;
use super::packet::{Packer, Shown};
use super::record::{governing, load, read, take, with_changes};
use crate::Context;
use crate::input::few;

const MAX_TASKS: usize = 16;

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

impl Delegate {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, gaps, .. } = *cx;
        let tasks = cx.input.free_texts("task", &self.task)?;
        let work = read(ledger, &self.id)?;
        let checkout = cx.checkout()?;
        let most_tasks = if self.scope.is_empty() { MAX_TASKS } else { 1 };
        if tasks.len() > most_tasks {
            let cause = format!("there can be {MAX_TASKS} tasks, or one with a `scope`");
            return Err(Error::new(Code::InvalidArgument, cause, "delegate the others apart"));
        }
        work.require_ready(Action::Delegate)
            .map_err(|refusal| with_changes(ledger, gaps, &work, refused(&work, refusal)))?;

        let contract = governing(ledger, gaps, &work)?;
        let packer = Packer {
            clauses: contract.iter().flat_map(|contract| Provision::all(&checkout, contract)).collect(),
            quotes: cx.quotes()?,
            ledger,
            checkout: &checkout,
            work: &work,
            baseline: cx.baseline()?,
        };
        let given = cx.stored_targets(few("scope", &self.scope)?)?;
        let answer = Delegated::new(&packer, tasks, &given)?;

        let decide = |view: &View<'_>, _: &Stamp| {
            let work = load(view, &work.id)?;
            // To ask again for a packet that is out must not move its baseline.
            let new = answer.packets.iter().map(|packet| &packet.stored).filter(|packet| !is_out(&work, packet));
            let events = new.map(|packet| take(&work, Change::Delegated(packet.clone()))).collect::<Result<_>>()?;
            Ok(Decision { record: work.id.clone(), events })
        };
        cx.write(self, decide, |_, _| answer.reply(sheet))
    }
}

impl Delegated {
    /// Without a `given` scope, each task has to show its own.
    fn new(packer: &Packer<'_, '_>, tasks: Vec<String>, given: &[String]) -> Result<Delegated> {
        let mut packets = Vec::new();
        let mut abstained = Vec::new();
        for (number, task) in (1..).zip(tasks) {
            let scope =
                if given.is_empty() { scope::of_task(packer.checkout, &task)? } else { Scope::Certain(given.to_vec()) };
            match scope {
                Scope::Certain(scope) => packets.push(packer.pack(number, task, scope, None)?),
                Scope::Guessed(scope) => {
                    let doubt = "the task names no code, so the scope is a guess from its words".into();
                    packets.push(packer.pack(number, task, scope, Some(doubt))?);
                }
                Scope::Incoherent(candidates) => abstained.push(Abstention { number, candidates }),
            }
        }

        let assignments: Vec<_> =
            packets.iter().map(|packet| Assignment { number: packet.number, may_edit: &packet.may_edit }).collect();
        let Schedule { waves, conflicts } = Schedule::of(packer.checkout, &assignments);
        let state = if packets.is_empty() { "abstained" } else { "delegated" };
        Ok(Delegated { id: packer.work.id.clone(), state, packets, abstained, waves, conflicts })
    }

    fn reply(&self, sheet: &Sheet) -> Result<Reply> {
        if let Some(first) = self.packets.first() {
            let hash = if self.packets.len() == 1 { &first.packet } else { "PACKET" };
            sheet
                .suggest(step("debrief", &self.id).arg("text", "RESULT").option("packet", hash).why("when it is back"));
        }
        if !self.abstained.is_empty() {
            sheet.suggest(step("delegate", &self.id).arg("task", "TASK").option("scope", "TARGET"));
        }
        // A budget that is too small leaves every list at its least, so that is what has to fit.
        sheet.reply(self).map_err(|error| match error.code {
            Code::BudgetTooSmall => too_large(sheet, sheet.measure(self)),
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
            for Conflict { tasks: [a, b], on } in &self.conflicts {
                out.line(format_args!("tasks {a} and {b} may both edit {on}"));
            }
        }
        for packet in &self.packets {
            packet.write(out);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        let lists = self.packets.iter().flat_map(Shown::list_windows);
        lists.chain(self.packets.iter().flat_map(Shown::source_windows)).collect()
    }
}
