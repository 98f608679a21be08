//! What a claim or a debrief says that it cost.

use lodemap_answer::{Code, Error, Result};
use lodemap_ledger::work;
use lodemap_records::settings::MAX_NAME_BYTES;
use lodemap_records::work::efforts::MICROS_PER_UNIT;

use crate::input::checked;

const MAX_COST: f64 = 1e6;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub(super) struct Receipt {
    /// The model that did it, as the host reports it
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    model: Option<String>,
    /// The tokens that it took
    #[arg(long, value_name = "N", hide_short_help = true)]
    tokens: Option<u32>,
    /// What it cost, in the one currency of the workspace
    #[arg(long, value_name = "AMOUNT", hide_short_help = true)]
    cost: Option<f64>,
    /// The time that it took
    #[arg(long, value_name = "N", hide_short_help = true)]
    seconds: Option<u32>,
}

impl Receipt {
    /// None if nothing was reported.
    pub(super) fn checked(&self) -> Result<Option<work::Receipt>> {
        if self.cost.is_some_and(|cost| !(0.0..=MAX_COST).contains(&cost)) {
            return Err(Error::new(Code::InvalidArgument, "the cost is not from 0 to a million", "give it as 0.42"));
        }
        let model = self.model.as_ref().map(|model| checked("model", model, MAX_NAME_BYTES)).transpose()?;
        let micro_cost = self.cost.map(|cost| (cost * MICROS_PER_UNIT).round() as i64);
        let receipt = work::Receipt {
            model: model.map(str::to_lowercase),
            tokens: self.tokens,
            micro_cost,
            seconds: self.seconds,
        };
        Ok(Some(receipt).filter(|receipt| *receipt != work::Receipt::default()))
    }
}
