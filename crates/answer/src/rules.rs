//! A person's rules, each with how much matches it now.

use lodemap_ledger::rule::Rule;
use lodemap_records::By;
use serde::Serialize;

use crate::{Answer, Page, Reply, Result, Sheet, Step, Text, Window};

#[derive(Serialize)]
pub struct Stated {
    id: String,
    state: &'static str,
    selector: String,
    text: String,
    /// The folder for which it holds, from the top of the work tree.
    scope: String,
    added: By,
    /// How many symbols match in this checkout, none of which fails a check. Null if that cannot be said.
    matches: Option<usize>,
}

#[derive(Serialize)]
struct Listed {
    rules: Page<Stated>,
}

impl Stated {
    pub fn new(sheet: &Sheet, rule: Rule, matches: Option<usize>) -> Stated {
        let Rule { id, terms, added, removed } = rule;
        let state = if removed.is_some() { "removed" } else { "active" };
        let text = sheet.shortened(&terms.text);
        Stated { id, state, selector: terms.selector, text, scope: terms.scope, added: By::from(&added), matches }
    }
}

/// `matches` counts those of one rule.
pub fn list(sheet: &Sheet, rules: Vec<Rule>, matches: impl Fn(&Rule) -> Result<Option<usize>>) -> Result<Reply> {
    if rules.is_empty() {
        sheet.suggest(adding("SELECTOR", "WHY"));
    }
    let rules = sheet.page("rules", rules, 0, |rule| matches(&rule).map(|count| Stated::new(sheet, rule, count)))?;
    sheet.reply(&Listed { rules })
}

pub fn adding(selector: &str, text: &str) -> Step {
    Step::new("rule").arg("op", "add").arg("selector", selector).option("text", text)
}

impl Answer for Stated {
    fn write(&self, out: &mut Text) {
        let scope = if self.scope.is_empty() { String::new() } else { format!(" in {}", self.scope) };
        let matches = match self.matches {
            None => String::new(),
            Some(0) => "; nothing matches now".to_owned(),
            Some(1) => "; 1 match now, and only a new one fails".to_owned(),
            Some(count) => format!("; {count} matches now, and only a new one fails"),
        };
        out.line(format_args!("rule {} {}{scope}: {}{matches}", self.id, self.state, self.selector));
        out.quote(&self.text);
    }
}

impl Answer for Listed {
    fn write(&self, out: &mut Text) {
        if self.rules.total() == 0 {
            out.line("no rules");
        }
        self.rules.iter().for_each(|rule| rule.write(out));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.rules.window]
    }
}
