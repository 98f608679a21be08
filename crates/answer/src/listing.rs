//! Records in lists, a line each.

use lodemap_ledger::{RecordKind, Summary};
use lodemap_records::Listed;
use serde::Serialize;

use crate::{Answer, Page, Result, Sheet, Step, Text, Window, status_of};

const DEFAULT_LIMIT: usize = 20;

#[derive(Serialize)]
pub struct Listing {
    kind: RecordKind,
    open: usize,
    records: Page<Listed>,
}

impl Listing {
    /// `all` are the records of one kind, the open ones first.
    pub fn new(sheet: &Sheet, kind: RecordKind, all: Vec<Summary>, if_none: Step) -> Result<Listing> {
        match all.first() {
            Some(first) => sheet.suggest_obvious(status_of(kind, &first.id)),
            None => sheet.suggest(if_none),
        }
        let open = all.iter().filter(|summary| summary.open).count();
        Ok(Listing { kind, open, records: sheet.page("records", all, DEFAULT_LIMIT, |summary| Ok(summary.into()))? })
    }
}

impl Answer for Listing {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("{}: {} open of {}", self.kind, self.open, self.records.total()));
        for record in self.records.iter() {
            out.line(record);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.records.window]
    }
}
