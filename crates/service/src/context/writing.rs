//! A request's writes to the ledger.

use std::fmt::Debug;

use lodemap_answer::{Reply, Result};
use lodemap_ledger::{Draft, Event, Record, Stamp};
use lodemap_records::Log;
use lodemap_records::settings::MAX_NAME_BYTES;
use lodemap_store::{Decision, View, Written};

use super::Context;
use crate::input::checked;

impl Context<'_> {
    /// Carries out a command on one record. `answer` gets the record as the events left it.
    ///
    /// The `Debug` form of `request` is what an idempotency key is tied to, and its digest is stored. To rename a
    /// request's type or field would make a retry look like another request.
    pub(crate) fn write(
        &self,
        request: &impl Debug,
        decide: impl Fn(&View<'_>, &Stamp) -> Result<Decision>,
        answer: impl FnMut(Option<Record>, &[Event]) -> Result<Reply>,
    ) -> Result<Reply> {
        self.write_log(Log::Own, request, decide, answer)
    }

    /// Like [`Context::write`], in a chosen log.
    pub(crate) fn write_log<T>(
        &self,
        log: Log,
        request: &impl Debug,
        decide: impl Fn(&View<'_>, &Stamp) -> Result<Decision>,
        mut answer: impl FnMut(Option<Record>, &[Event]) -> Result<T>,
    ) -> Result<T> {
        let author = self.ledger.author()?;
        let key = match &self.options.idempotency_key {
            Some(key) => Some(checked("idempotency key", key, MAX_NAME_BYTES)?.into()),
            None => None,
        };
        let draft = Draft { author, key, request: format!("{request:?}") };
        self.ledger.write(log, &draft, decide, |written: Written| {
            // What an overtaken attempt suggested may no longer be allowed.
            self.sheet.forget_steps();
            answer(written.record, &written.events)
        })
    }
}
