//! The commands that run some tests, at a length that the budget allows.

use lodemap_analysis::{Snapshot, count, selection};
use lodemap_graph::SymbolId;

use crate::{Result, Sheet, Step};

/// Past this, or their share of the budget, commands name files instead of tests, then folders, then the suite.
const MAX_COMMAND_BYTES: usize = 1600;
const SHORT_COMMAND_BYTES: usize = 400;
/// Commands may take a fifth of the budget.
const SHARE: usize = 5;

/// Like [`for_tests`], but a long list of tests gives way to their files. Whoever runs it has to write it out again.
pub(crate) fn short_for_tests(sheet: &Sheet, snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    let bytes = |commands: &[String]| commands.iter().map(String::len).sum::<usize>();
    let commands = for_tests(sheet, snapshot, tests)?;
    if bytes(&commands) <= SHORT_COMMAND_BYTES {
        return Ok(commands);
    }
    let by_file = selection::file_commands(snapshot, tests)?;
    Ok(if bytes(&by_file) < bytes(&commands) { by_file } else { commands })
}

pub fn for_tests(sheet: &Sheet, snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    let room = MAX_COMMAND_BYTES.min(sheet.budget() / SHARE);
    let commands = selection::commands(snapshot, tests, room)?;
    // Commands that pass would otherwise seem to clear every selected test.
    if !commands.is_empty()
        && let Some(path) = selection::first_without_command(snapshot, tests)?
    {
        sheet.gaps.add(format!("no command runs some selected tests here, such as one in {path}"));
    }
    Ok(within_budget(sheet, commands))
}

/// Hundreds of packages may each need a command of their own, and an answer must still be given.
pub fn within_budget(sheet: &Sheet, mut commands: Vec<String>) -> Vec<String> {
    let room = MAX_COMMAND_BYTES.max(sheet.budget() / SHARE);
    let fitting = lines_within(&commands, room);
    if fitting < commands.len() && sheet.budget_bounds_lists() {
        let rest = count(commands.len() - fitting, "more test command");
        let unbounded = sheet.spell(Step::again().option("budget", 0));
        sheet.gaps.add(format!("{rest} must be run too, which this budget has no room for: {unbounded}"));
        commands.truncate(fitting);
    }
    commands
}

/// How many of the first lines fit in `room` bytes, with their line breaks.
fn lines_within(lines: &[String], room: usize) -> usize {
    let mut bytes = 0;
    for (index, line) in lines.iter().enumerate() {
        bytes += line.len() + 1;
        if bytes > room {
            return index;
        }
    }
    lines.len()
}
