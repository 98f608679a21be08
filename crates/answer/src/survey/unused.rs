//! The view of definitions that nothing is seen to use.

use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::target::Target;
use lodemap_surveys::unused::{Unused, unused};

use super::Row;

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let unused = unused(quotes.snapshot, scope, quotes.sheet.gaps)?;
    let sure = unused.iter().filter(|definition| definition.doubts.is_empty()).count();
    let heading = format!("{sure} unused, and {} with no use in sight that may be alive", unused.len() - sure);
    super::reply(quotes.sheet, scope, "unused", heading, unused, Ok)
}

impl Row for Unused {
    fn write(&self, out: &mut Text) {
        let doubts = if self.doubts.is_empty() { String::new() } else { format!(" [{}]", self.doubts.join("; ")) };
        out.row(&self.symbol.path, format_args!("{}{doubts}", self.symbol));
    }
}
