//! `audit status`: an audit's report in any of its forms, or the list of audits.

use lodemap_answer::audit::{Document, Markup, Report};
use lodemap_answer::listing::Listing;
use lodemap_answer::{Reply, Result, Sheet, Step};
use lodemap_ledger::RecordKind;
use lodemap_ledger::audit::Audit;
use lodemap_records::Access;
use lodemap_records::audit::strayed;

use crate::{Call, Context, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Sarif,
}

pub(super) fn list(sheet: &Sheet, ledger: &Access<'_>) -> Result<Reply> {
    let audits = ledger.read(|view| view.list(RecordKind::Audit, usize::MAX))?;
    sheet.reply(&Listing::new(sheet, RecordKind::Audit, audits, Step::new("audit").arg("op", "start"))?)
}

/// `format` overrides the caller's choice between text and JSON.
pub(super) fn run(cx: &Context, audit: &Audit, format: Option<Format>) -> Result<Reply> {
    if let Some(format) = format.filter(|&format| (format == Format::Json) != cx.options.json) {
        let options = &Options { json: format == Format::Json, ..cx.options.clone() };
        return Call { options, ..**cx }.run(|cx| run(cx, audit, Some(format)));
    }

    let sheet = cx.sheet;
    let checkout = &cx.checkout()?;
    let strayed = strayed(checkout, audit)?;
    match format {
        Some(Format::Markdown) => sheet.reply(&Document::new(checkout, audit, &strayed, Markup::Markdown)?),
        Some(Format::Sarif) => sheet.reply(&Document::new(checkout, audit, &strayed, Markup::Sarif)?),
        None | Some(Format::Text | Format::Json) => sheet.reply(&Report::new(sheet, checkout, audit, &strayed)?),
    }
}
