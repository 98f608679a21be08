//! The views of the whole repository or of a part of it, as a newcomer or a tidier needs them.

pub mod cycles;
pub mod docs;
pub mod hotspots;
pub mod modules;
pub mod routes;
mod rows;
pub mod twins;
pub mod unused;

use std::collections::BTreeMap;

use crate::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_analysis::target::Target;
use serde::Serialize;

pub use rows::{DocSection, Gone, Module};

const DEFAULT_LIMIT: usize = 40;

trait Row: Serialize {
    fn write(&self, out: &mut Text);
}

/// One list, under its own name, after a line that says what it holds.
#[derive(Serialize)]
struct Survey<T> {
    target: String,
    #[serde(skip)]
    heading: String,
    #[serde(flatten)]
    rows: BTreeMap<&'static str, Page<T>>,
    total: usize,
}

fn reply<I, T: Row>(
    sheet: &Sheet,
    scope: &Target,
    what: &'static str,
    heading: String,
    items: Vec<I>,
    row: impl FnMut(I) -> Result<T>,
) -> Result<Reply> {
    let total = items.len();
    let rows = BTreeMap::from([(what, sheet.page(what, items, DEFAULT_LIMIT, row)?)]);
    sheet.reply(&Survey { target: scope.to_string(), heading, rows, total })
}

impl<T: Row> Answer for Survey<T> {
    fn write(&self, out: &mut Text) {
        out.line(&self.heading);
        for row in self.rows.values().flat_map(|rows| rows.iter()) {
            row.write(out);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.rows.values().map(|rows| &rows.window).collect()
    }
}
