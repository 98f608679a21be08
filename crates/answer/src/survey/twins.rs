//! Functions that are the same but for their names, literals, comments and layout.

use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::count;
use lodemap_analysis::target::Target;
use lodemap_surveys::twins::{Twins, twins};

use super::Row;

const NAMED_COPIES: usize = 8;

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let groups = twins(quotes.snapshot.graph(), scope);
    let heading =
        format!("{} of functions with the same structure, the most repeated code first", count(groups.len(), "group"));
    super::reply(quotes.sheet, scope, "twins", heading, groups, Ok)
}

impl Row for Twins {
    fn write(&self, out: &mut Text) {
        let likeness = if self.identical { "identical" } else { "alike but for names and literals" };
        out.heading(format_args!("{} copies of {} tokens, {likeness}", self.copies.len(), self.tokens));
        for copy in self.copies.iter().take(NAMED_COPIES) {
            out.row(&copy.path, copy);
        }
        if self.copies.len() > NAMED_COPIES {
            out.line(format_args!("and {} more", self.copies.len() - NAMED_COPIES));
        }
    }
}
