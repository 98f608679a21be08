//! The main parts of a folder, in layers, with what each uses.

use super::Module;
use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::count;
use lodemap_analysis::target::Target;
use lodemap_surveys::modules::{Use, main_parts};

use super::Row;

const NAMED_USES: usize = 6;

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let modules = Module::all(quotes, main_parts(quotes.snapshot.graph(), scope))?;
    let heading =
        format!("{}, from the top layer down; ↑ marks a use against the layers", count(modules.len(), "module"));
    super::reply(quotes.sheet, scope, "modules", heading, modules, Ok)
}

impl Row for Module {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("layer {} {}", self.layer, self.title()));
        let parent_end = self.path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1);
        let parent = &self.path[..parent_end];
        let spell = |used: &Use| {
            let arrow = if used.upward { "↑" } else { "" };
            let path = used.path.strip_prefix(parent).unwrap_or(&used.path);
            format!("{arrow}{path} {}", used.count)
        };
        let mut uses: Vec<_> = self.uses.iter().take(NAMED_USES).map(spell).collect();
        if self.uses.len() > NAMED_USES {
            uses.push(format!("{} more", self.uses.len() - NAMED_USES));
        }
        if !uses.is_empty() {
            out.line(format_args!("  uses {}", uses.join(", ")));
        }
    }
}
