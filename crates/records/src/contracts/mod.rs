//! The contracts in force, and their clauses on some code.

mod clauses;
pub mod governing;
mod turns;

use std::fs;

use lodemap_index::decode;
use lodemap_ledger::contract::{Contract, Generation};
use lodemap_ledger::{Record, RecordKind};
use lodemap_store::{Error as StoreError, View};
use lodemap_system::real_path_under;

pub use clauses::{Bound, Provision, binding, meant};
pub use turns::{InTurn, in_turn};

use crate::{Error, Result, WorkTree};

pub const MAX_FILE_BYTES: usize = 512 << 10;
/// Contracts that were superseded apart can name each other in a merged log.
const MAX_SUCCESSORS: usize = 100;

/// The contract, or the last of those that have superseded it. Nothing if that has been erased.
pub fn successor(view: &View<'_>, id: &str) -> Result<Option<Contract>, StoreError> {
    let mut latest = stored(view, id)?;
    for _ in 0..MAX_SUCCESSORS {
        let Some(next) = latest.as_ref().and_then(|contract| contract.superseded_by.as_ref()) else { break };
        latest = stored(view, next)?;
    }
    Ok(latest)
}

/// The contracts that nothing has superseded, from the latest. They have not been checked against their hashes.
pub fn in_force(view: &View<'_>) -> Result<Vec<Contract>, StoreError> {
    let open = view.list_open(RecordKind::Contract, usize::MAX)?;
    open.iter().filter_map(|summary| stored(view, &summary.id).transpose()).collect()
}

pub fn stored(view: &View<'_>, id: &str) -> Result<Option<Contract>, StoreError> {
    Ok(if let Some(Record::Contract(contract)) = view.record(id)? { Some(*contract) } else { None })
}

/// The contract, unless its generation does not match its hash.
pub fn intact(contract: Contract) -> Result<Contract> {
    if contract.current.is_intact() {
        return Ok(contract);
    }
    Err(Error::ContractDamaged { generation: contract.promotions.len(), id: contract.id })
}

/// What has become of a generation's file: `current`, `drifted` or `missing`; or `unknown` if it lies outside the root.
pub fn file_state(tree: &WorkTree, generation: &Generation) -> &'static str {
    let root = tree.root();
    let Some(path) = generation.path.strip_prefix(tree.prefix()) else { return "unknown" };
    let Some(path) = real_path_under(root, path) else { return "missing" };
    let is_readable = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES as u64);
    let is_same = |bytes: Vec<u8>| generation.matches(&decode(&bytes));
    if is_readable && fs::read(path).is_ok_and(is_same) { "current" } else { "drifted" }
}
