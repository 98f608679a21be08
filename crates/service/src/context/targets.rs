//! What a request's targets mean.

use std::env;

use lodemap_analysis::count;
use lodemap_analysis::target::{Resolved, Target, Targets, bare};
use lodemap_answer::{Channel, Code, Error, Result, Step};
use lodemap_graph::SymbolRef;

use super::Context;
use crate::input::checked;

const MAX_TARGET_BYTES: usize = 4096;

impl Context<'_> {
    /// Resolves a name, a path, `PATH:LINE` or an id.
    pub(crate) fn target(&self, typed: &str) -> Result<Target<'_>> {
        checked("target", typed, MAX_TARGET_BYTES)?;
        let current_folder = match self.channel {
            Channel::Cli => env::current_dir().ok(),
            // A server's own folder means nothing to its clients.
            Channel::Mcp => None,
        };
        let Resolved { target, passed_over, other_routes } =
            Targets { map: self.map()?, current_folder }.resolve(typed)?;
        if passed_over > 0 {
            let others = count(passed_over, "namesake");
            let search = self.sheet.spell(Step::new("find").arg("query", bare(typed)));
            self.gaps.add(format!("passed over {others} among tests, fields and inner functions: {search}"));
        }
        if !other_routes.is_empty() {
            let names: Vec<_> = other_routes.iter().map(|route| route.name()).collect();
            self.gaps.add(format!("took the URL for a GET; it also leads to {}", names.join(", ")));
        }
        Ok(target)
    }

    pub(crate) fn targets(&self, typed: &[String]) -> Result<Vec<Target<'_>>> {
        typed.iter().map(|typed| self.target(typed)).collect()
    }

    /// Like [`Context::target`], but a folder is refused.
    pub(crate) fn symbol(&self, typed: &str) -> Result<SymbolRef<'_>> {
        match self.target(typed)? {
            Target::Symbol(symbol) => Ok(symbol),
            folder => {
                let error = Error::new(Code::InvalidArgument, format!("{folder} is a folder"), "name something in it");
                Err(error.with_step(Step::new("explore").arg("target", folder)))
            }
        }
    }

    /// Each target in the form in which the ledger stores it.
    pub(crate) fn stored_targets(&self, typed: &[String]) -> Result<Vec<String>> {
        Ok(self.targets(typed)?.iter().map(|target| self.tree.stored_target(target)).collect())
    }
}
