//! `contract promote`: a person makes a file binding. It is never offered over MCP.

use std::path::PathBuf;

use lodemap_answer::contract::step;
use lodemap_answer::{Code, Error, Reply, Result, Step, Text, contract as report};
use lodemap_ledger::contract::{Change, Contract, Generation, name_of};
use lodemap_ledger::{Event, Stamp};
use lodemap_records::contracts::meant;
use lodemap_records::{headline, new_id};
use lodemap_store::{Decision, View};

use super::{file, found};
use crate::input::record_id;
use crate::person::Consent;
use crate::{Ask, Context};

/// The shortest start of a hash that names a generation.
const HASH_DIGITS: usize = 7;

#[derive(Debug, clap::Args)]
pub struct Promote {
    /// The specification
    file: PathBuf,
    /// The generation in force, by its number or its hash. All but the first need it
    #[arg(long, value_name = "GENERATION")]
    builds_on: Option<String>,
    /// The contract, if its file has moved [default: the one with this file, or a new one]
    #[arg(long)]
    id: Option<String>,
    /// Another contract, which this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

impl Promote {
    /// The file is read once, so what is promoted is what the person was asked about.
    pub(super) fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        cx.needs_asking("contract promote", terminal)?;
        let generation = file::read(cx.tree, &self.file)?;
        let question = |out: &mut Text| {
            let Generation { title, path, .. } = &generation;
            out.line(format_args!("{} in {path}: {}", headline(title), report::Counts::of(&generation)));
            out.line("Promote it?");
            Ok(())
        };
        self.consent.given(cx, "contract promote", terminal, question, |cx| self.store(cx, generation.clone()))
    }

    fn store(&self, cx: &Context, mut generation: Generation) -> Result<Reply> {
        let (checkout, new) = (cx.checkout()?, new_id('c'));
        checkout.graph()?;
        for clause in &mut generation.clauses {
            clause.anchors = meant(&checkout, &clause.names).map(|symbol| checkout.anchor(symbol)).collect();
        }
        let [id, supersedes] = [&self.id, &self.supersedes].map(|id| id.as_ref().map(|id| record_id(id)).transpose());
        let (id, supersedes) = (id?, supersedes?);
        let event = |id: &str, change| Event { record: id.into(), change: lodemap_ledger::Change::Contract(change) };
        let decide = |view: &View<'_>, _: &Stamp| {
            let holder =
                view.named(&name_of(&generation.path))?.map(|it| it.id).filter(|it| Some(it) != supersedes.as_ref());
            if let Some(other) = holder.as_ref().filter(|holder| id.as_ref().is_some_and(|id| id != *holder)) {
                let cause = format!("{} is the file of contract {other}", generation.path);
                return Err(Error::new(Code::GenerationConflict, cause, "supersede that one, or name another file"));
            }
            let earlier = id.as_ref().or(holder.as_ref()).map(|id| unsuperseded(view, id)).transpose()?;
            let record = earlier.as_ref().map_or(&new, |contract| &contract.id).clone();
            let mut events = Vec::from_iter(
                self.next(earlier.as_ref(), &generation)?.map(|it| event(&record, Change::Promoted(it))),
            );
            if let Some(old) = &supersedes {
                if unsuperseded(view, old)?.id == record {
                    return Err(Error::new(
                        Code::InvalidArgument,
                        "a contract cannot supersede itself",
                        "leave out --supersedes",
                    ));
                }
                events.push(event(old, Change::Superseded { by: record.clone() }));
            }
            Ok(Decision { record, events })
        };
        cx.write(&(self, &generation.hash), decide, |record, events| {
            report::promoted(cx.sheet, cx.tree, &found(record, &new)?, !events.is_empty())
        })
    }

    /// The generation to add, unless it is the one in force.
    fn next(&self, earlier: Option<&Contract>, generation: &Generation) -> Result<Option<Generation>> {
        let named = self.builds_on.as_ref().map(|named| named.trim().to_lowercase());
        let Some(Contract { id, current, promotions, .. }) = earlier else {
            let cause = format!("{} is no contract yet", generation.path);
            return match named.as_deref() {
                None | Some("0") => Ok(Some(generation.clone())),
                Some(_) => Err(Error::new(
                    Code::GenerationConflict,
                    cause,
                    "leave out --builds-on, or give --id if the file has moved",
                )),
            };
        };
        let number = promotions.len();
        let is_same = current.is_intact() && (&current.hash, &current.path) == (&generation.hash, &generation.path);
        let is_current = |named: &String| {
            *named == number.to_string() || named.len() >= HASH_DIGITS && current.hash.starts_with(named)
        };
        if !named.as_ref().map_or(is_same, is_current) {
            let cause = format!("contract {id} is at generation {number}, and this promotion does not build on that");
            let error = Error::new(Code::GenerationConflict, cause, "see that the file has all of it, and name it");
            return Err(error
                .with_step(step("status").arg("id", id))
                .with_step(Step::again().option("builds-on", number)));
        }
        Ok((!is_same).then(|| Generation { builds_on: Some(current.hash.clone()), ..generation.clone() }))
    }
}

fn unsuperseded(view: &View<'_>, id: &str) -> Result<Contract> {
    let contract = found(view.record(id)?, id)?;
    let Some(successor) = &contract.superseded_by else { return Ok(contract) };
    let error = Error::new(Code::IllegalStep, format!("contract {id} is superseded by {successor}"), "go on with that");
    Err(error.with_step(step("status").arg("id", successor)))
}
