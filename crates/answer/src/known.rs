//! What the ledger has to say about the code that an answer shows.

use std::iter;

use lodemap_graph::SymbolRef;
use lodemap_records::audit::Remark;
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::{Access, Checkout, Near};
use serde::Serialize;

use crate::notes::{unasked, write_notes};
use crate::{Page, Rest, Result, Sheet, Step, Text, Window};

/// An answer about more symbols than this looks up the first of them.
const MAX_SYMBOLS: usize = 500;
const SHOWN: usize = 10;
/// How close the other symbols of an answer are, where the one that was asked about has 1.
const OTHERS_CLOSENESS: f32 = 0.8;

/// The findings and the notes on some code. If the store is down, there are none, and the answer has a gap.
#[derive(Serialize)]
pub struct Known {
    /// The latest first.
    findings: Page<Remark>,
    notes: Page<Served>,
}

impl Known {
    /// The first of `symbols` is the one that was asked about.
    pub fn about<'g>(
        sheet: &Sheet,
        ledger: &Access<'_>,
        checkout: &Checkout<'_>,
        symbols: impl Iterator<Item = SymbolRef<'g>>,
    ) -> Result<Known> {
        let symbols: Vec<_> = symbols.take(MAX_SYMBOLS).collect();
        let remarks = checkout.remarks(ledger.glance(|view| checkout.marks(view, &symbols)));
        let rest = Rest::Among(Step::new("audit").arg("op", "status"));
        let findings = sheet.preview("findings", remarks, SHOWN, rest, |remark| {
            Ok(Remark { text: sheet.shortened(&remark.text), ..remark })
        })?;

        let closeness = iter::once(1.0).chain(iter::repeat(OTHERS_CLOSENESS));
        let near = Near::new(checkout, symbols.iter().map(|symbol| symbol.id).zip(closeness))?;
        let notes = unasked(sheet, for_task(ledger, &near, "")?, symbols.first())?;
        Ok(Known { findings, notes })
    }

    pub fn write(&self, out: &mut Text) {
        out.section("findings", &self.findings);
        write_notes(out, "notes", &self.notes);
    }

    pub fn windows(&self) -> [&Window; 2] {
        [&self.findings.window, &self.notes.window]
    }
}
