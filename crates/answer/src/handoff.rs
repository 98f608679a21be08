//! A handoff in an answer.

use lodemap_ledger::memory::{Handoff, Parting};
use lodemap_records::By;
use serde::Serialize;

use crate::{Answer, Sheet, Text};

#[derive(Serialize)]
pub struct Left {
    id: String,
    state: &'static str,
    #[serde(flatten)]
    parting: Parting,
    #[serde(flatten)]
    by: By,
}

impl Left {
    pub fn whole(Handoff { id, parting, by }: &Handoff) -> Left {
        Left { id: id.clone(), state: "recorded", parting: parting.clone(), by: by.into() }
    }

    /// If it is too long to be shown whole, its start stands for it.
    pub fn shortened(sheet: &Sheet, handoff: &Handoff) -> Left {
        let mut left = Left::whole(handoff);
        let whole = left.parting.prose();
        let short = sheet.shortened(&whole);
        if short != whole {
            left.parting = Parting { text: short, reason: None, left: Vec::new(), ..left.parting };
        }
        left
    }

    /// Who left it, and where.
    pub(crate) fn byline(&self) -> String {
        let work = self.parting.work.as_ref().map(|id| format!(", on work {id}")).unwrap_or_default();
        let commit = self.parting.commit.as_ref().map(|id| format!(", at commit {id:.10}")).unwrap_or_default();
        format!("by {}{work}{commit}", self.by)
    }
}

impl Answer for Left {
    fn write(&self, out: &mut Text) {
        out.heading(format_args!("handoff {} {}:", self.id, self.byline()));
        out.quote(&self.parting.prose());
    }
}
