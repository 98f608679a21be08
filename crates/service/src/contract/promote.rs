//! `contract promote`: a person makes a file binding. It is never offered over MCP.

use std::path::PathBuf;

use lodemap_answer::contract::step;
use lodemap_answer::{Code, Error, Reply, Result, Step, Text, contract as report};
use lodemap_ledger::contract::{Change, Contract, Generation, name_of};
use lodemap_ledger::{Change as AnyChange, Event, Stamp};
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

/// The contracts that a promotion is about.
struct Parties {
    /// The one that was named.
    named: Option<String>,
    superseded: Option<String>,
    /// The id for a contract that turns out to be new.
    new: String,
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
        let checkout = cx.checkout()?;
        checkout.graph()?;
        for clause in &mut generation.clauses {
            clause.anchors = meant(&checkout, &clause.names).map(|symbol| checkout.anchor(symbol)).collect();
        }
        let parties = Parties {
            named: self.id.as_deref().map(record_id).transpose()?,
            superseded: self.supersedes.as_deref().map(record_id).transpose()?,
            new: new_id('c'),
        };

        let decide = |view: &View<'_>, _: &Stamp| self.decide(view, &parties, &generation);
        cx.write(&(self, &generation.hash), decide, |record, events| {
            report::promoted(cx.sheet, cx.tree, &found(record, &parties.new)?, !events.is_empty())
        })
    }

    fn decide(&self, view: &View<'_>, parties: &Parties, generation: &Generation) -> Result<Decision> {
        let earlier = parties.earlier(view, &generation.path)?;
        let record = earlier.as_ref().map_or(&parties.new, |contract| &contract.id).clone();
        let event = |id: &str, change| Event { record: id.into(), change: AnyChange::Contract(change) };

        let mut events = Vec::new();
        if let Some(next) = self.next(earlier.as_ref(), generation)? {
            events.push(event(&record, Change::Promoted(next)));
        }
        if let Some(old) = &parties.superseded {
            if unsuperseded(view, old)?.id == record {
                let cause = "a contract cannot supersede itself";
                return Err(Error::new(Code::InvalidArgument, cause, "leave out --supersedes"));
            }
            events.push(event(old, Change::Superseded { by: record.clone() }));
        }
        Ok(Decision { record, events })
    }

    /// The generation to add, unless it is the one in force.
    fn next(&self, earlier: Option<&Contract>, generation: &Generation) -> Result<Option<Generation>> {
        let named = self.builds_on.as_ref().map(|named| named.trim().to_lowercase());
        let Some(Contract { id, current, promotions, .. }) = earlier else {
            if matches!(named.as_deref(), None | Some("0")) {
                return Ok(Some(generation.clone()));
            }
            let cause = format!("{} is no contract yet", generation.path);
            let mend = "leave out --builds-on, or give --id if the file has moved";
            return Err(Error::new(Code::GenerationConflict, cause, mend));
        };

        let number = promotions.len();
        let is_same = current.is_intact() && current.hash == generation.hash && current.path == generation.path;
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

impl Parties {
    /// The contract that gets the generation, unless it is new: the one that was named, or else the one with the file.
    fn earlier(&self, view: &View<'_>, path: &str) -> Result<Option<Contract>> {
        let holder = view.named(&name_of(path))?.map(|summary| summary.id);
        let holder = holder.filter(|id| Some(id) != self.superseded.as_ref());
        if let (Some(named), Some(holder)) = (&self.named, &holder)
            && named != holder
        {
            let cause = format!("{path} is the file of contract {holder}");
            return Err(Error::new(Code::GenerationConflict, cause, "supersede that one, or name another file"));
        }
        self.named.as_ref().or(holder.as_ref()).map(|id| unsuperseded(view, id)).transpose()
    }
}

fn unsuperseded(view: &View<'_>, id: &str) -> Result<Contract> {
    let contract = found(view.record(id)?, id)?;
    let Some(successor) = &contract.superseded_by else { return Ok(contract) };
    let error = Error::new(Code::IllegalStep, format!("contract {id} is superseded by {successor}"), "go on with that");
    Err(error.with_step(step("status").arg("id", successor)))
}
