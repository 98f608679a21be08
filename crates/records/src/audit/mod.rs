//! What an audit sees of the map, and whether its findings still hold.

mod footing;
mod frontier;
mod goal;
mod lookups;
mod question;
mod remarks;
mod surroundings;
mod survey;
mod undermined;

use lodemap_ledger::audit::{Audit, State};

pub use footing::{Standing, anchored};
pub use goal::asks_what_code_does;
pub use question::with_reader;
pub use remarks::Remark;
pub use survey::Survey;
pub use undermined::{Undermined, undermined};

use crate::{Checkout, Result};

/// What has been edited since the start and was not named for repair. A closed audit keeps what it found then.
pub fn strayed(checkout: &Checkout<'_>, audit: &Audit) -> Result<Vec<String>> {
    if audit.state != State::Open {
        return Ok(audit.strayed.clone());
    }
    let edits = checkout.edits_since(&audit.terms.baseline)?;
    let edits = edits.iter();
    Ok(edits.filter(|edit| !edit.is_within(&audit.terms.repair)).map(|edit| edit.symbol.clone()).collect())
}
