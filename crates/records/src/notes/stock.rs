//! How many notes there are for a reader.

use lodemap_ledger::{Audience, Key};
use serde::Serialize;

use crate::{Access, Log, Result};

#[derive(Serialize)]
pub struct Stock {
    /// How many notes this reader is served, whatever they are about.
    pub total: usize,
    /// How many wait for a review before it is: those of other owners, and the untrusted.
    pub withheld: usize,
}

impl Stock {
    pub fn read(access: &Access<'_>) -> Result<Stock> {
        let served = Audience::of(&access.owner()?);
        let shared = access.read_log(Log::Shared, |view| view.holders(&Key::Note, &served, usize::MAX))?;
        access.read(|view| {
            let count = |audiences: &[Audience]| view.holders(&Key::Note, audiences, usize::MAX).map(|ids| ids.len());
            let own = count(&served)?;
            let rejected = count(&[Audience::Nobody])?;
            let withheld = view.all_holders(&Key::Note)?.len() - own - rejected;

            // Where a shared note was written, its original has been counted.
            let mut total = own;
            for id in &shared {
                total += usize::from(view.record(id)?.is_none());
            }
            Ok(Stock { total, withheld })
        })
    }
}
