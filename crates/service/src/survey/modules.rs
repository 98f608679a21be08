//! The main parts of a folder, in layers, with what each uses.

use lodemap_analysis::count;
use lodemap_analysis::survey::modules::{Use, main_parts};
use lodemap_analysis::target::Target;
use lodemap_answer::survey::Module;
use lodemap_answer::{Reply, Result, Text};

use super::Row;
use crate::Context;

const NAMED_USES: usize = 6;

pub(crate) fn reply(cx: &Context, scope: &Target) -> Result<Reply> {
    let modules = Module::all(cx.quotes()?, main_parts(cx.graph()?, scope))?;
    let heading =
        format!("{}, from the top layer down; ↑ marks a use against the layers", count(modules.len(), "module"));
    super::reply(cx, scope, "modules", heading, modules, Ok)
}

impl Row for Module {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("layer {} {}", self.layer, self.title()));
        let folder = &self.path[..self.path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)];
        let spell = |it: &Use| {
            format!(
                "{}{} {}",
                if it.upward { "↑" } else { "" },
                it.path.strip_prefix(folder).unwrap_or(&it.path),
                it.count
            )
        };
        let mut uses: Vec<_> = self.uses.iter().take(NAMED_USES).map(spell).collect();
        uses.extend((self.uses.len() > NAMED_USES).then(|| format!("{} more", self.uses.len() - NAMED_USES)));
        if !uses.is_empty() {
            out.line(format_args!("  uses {}", uses.join(", ")));
        }
    }
}
