//! The commands that run some tests, at a length that the budget allows.

use lodemap_analysis::{Snapshot, count, selection};
use lodemap_graph::SymbolId;

use crate::{Result, Sheet, Step};

/// Past this, or a fifth of the budget, commands name files instead of tests, then folders, then the suite.
const MAX_COMMAND_BYTES: usize = 1600;

pub fn for_tests(sheet: &Sheet, snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    let room = MAX_COMMAND_BYTES.min(sheet.budget() / 5);
    Ok(within_budget(sheet, selection::commands(snapshot, tests, room)?))
}

/// Hundreds of packages may each need a command of their own, and an answer must still be given.
pub fn within_budget(sheet: &Sheet, mut commands: Vec<String>) -> Vec<String> {
    let (room, mut bytes) = (MAX_COMMAND_BYTES.max(sheet.budget() / 5), 0);
    let fitting = commands.iter().take_while(|command| {
        bytes += command.len() + 1;
        bytes <= room
    });
    let fitting = fitting.count();
    if fitting < commands.len() && sheet.budget_bounds_lists() {
        let rest = count(commands.split_off(fitting).len(), "more test command");
        sheet.gaps.add(format!(
            "{rest} must be run too, which this budget has no room for: {}",
            sheet.spell(Step::again().option("budget", 0))
        ));
    }
    commands
}
