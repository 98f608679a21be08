//! `contract`: specifications that a person has promoted, and the clauses that bind some code.

mod file;
mod promote;

use lodemap_answer::{Code, Error, Reply, Result, contract as report};
use lodemap_ledger::contract::Contract;
use lodemap_ledger::{Record, RecordKind};
use lodemap_records::Access;
use lodemap_records::contracts::{intact, stored};

use crate::input::record_id;
use crate::{Ask, Context};

#[derive(Debug, clap::Subcommand)]
pub enum ContractOp {
    /// Make a Markdown file a contract, or its next generation, as a person
    Promote(promote::Promote),
    /// Show a contract's generations and clauses, or list the contracts and whether their files have drifted
    Status {
        /// The contract
        id: Option<String>,
    },
}

impl ContractOp {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        match self {
            ContractOp::Promote(request) => request.run(cx, terminal),
            ContractOp::Status { id: None } => {
                let all = cx.ledger.read(|view| {
                    let summaries = view.list(RecordKind::Contract, usize::MAX)?;
                    summaries.iter().filter_map(|summary| stored(view, &summary.id).transpose()).collect()
                })?;
                report::list(cx.sheet, cx.tree, all)
            }
            ContractOp::Status { id: Some(id) } => {
                let contract = read(cx.ledger, id)?;
                report::show(cx.sheet, &cx.checkout()?, &contract)
            }
        }
    }
}

pub(crate) fn read(ledger: &Access<'_>, id: &str) -> Result<Contract> {
    let id = record_id(id)?;
    let record = ledger.read(|view| view.record(&id))?;
    Ok(intact(found(record, &id)?)?)
}

fn found(record: Option<Record>, id: &str) -> Result<Contract> {
    match record {
        Some(Record::Contract(contract)) => Ok(*contract),
        Some(Record::Erased(tombstone)) => Err(tombstone.into()),
        _ => {
            let mend = "the command `lodemap contract status` lists them";
            Err(Error::new(Code::UnknownContract, format!("this workspace has no contract `{id}`"), mend))
        }
    }
}
