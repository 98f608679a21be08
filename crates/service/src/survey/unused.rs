//! The view of definitions that nothing is seen to use.

use lodemap_analysis::survey::unused::{Unused, unused};
use lodemap_analysis::target::Target;
use lodemap_answer::{Reply, Result, Text};

use super::Row;
use crate::Context;

pub(crate) fn reply(cx: &Context, scope: &Target) -> Result<Reply> {
    let unused = unused(cx.snapshot()?, scope, cx.gaps)?;
    let sure = unused.iter().filter(|it| it.doubts.is_empty()).count();
    let heading = format!("{sure} unused, and {} with no use in sight that may be alive", unused.len() - sure);
    super::reply(cx, scope, "unused", heading, unused, Ok)
}

impl Row for Unused {
    fn write(&self, out: &mut Text) {
        let doubts = if self.doubts.is_empty() { String::new() } else { format!(" [{}]", self.doubts.join("; ")) };
        out.line(format_args!("{}{doubts}", self.symbol));
    }
}
