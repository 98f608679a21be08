//! The operations that agents are offered.

use lodemap_answer::{Reply, Result};

use crate::{Context, audit, explore, find, impact, memory, north, work};

/// The operations that are both commands and MCP tools.
///
/// A variant's doc comment is the tool's description, and a field's the description of its key. A nested subcommand
/// becomes the key `op`. A field with `hide_short_help = true` is left out of the schema, and goes in `args`.
#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    /// Where to work on a task, when you know no name to look up: the likely source, and any like commit. No task: the repository at a glance
    North(north::North),
    /// Find symbols by name or purpose (typos forgiven), text with the symbol around each hit, or files. A selector (`where`) answers questions such as which routes lack a check. For exact text alone, grep is as good
    Find(find::Find),
    /// Use when you have a name: read symbols with their callers, callees and tests, or outline a type, file or folder
    Explore(explore::Explore),
    /// What a change reaches or breaks, and the tests to run. Ask after an edit with no target, or before it with what you mean to change; the format `breaks` gives only the errors, as a compiler would
    Impact(impact::Impact),
    /// Inspect code by a frontier that grows only where something is found. Start from a selector, a goal, targets or the diff. It is stored, can be shared, and ends by saying what was covered
    #[command(subcommand)]
    Audit(audit::Op),
    /// Keep work where a successor finds it, and prove it done. Two calls: `enter`, then `done` with the command, its exit code and what it covers
    #[command(subcommand)]
    Work(work::WorkOp),
    /// Keep what you learnt for whoever next works on that code. Notes say when their code has changed
    #[command(subcommand)]
    Memory(memory::MemoryOp),
}

impl Tool {
    /// The names of the tools that can change the ledger.
    pub const WRITERS: &[&str] = &["audit", "work", "memory"];
    /// The operations that name a folder of the machine, which no tool call may.
    pub const COMMAND_LINE_ONLY: &[&str] = &["export", "import"];

    pub fn run(&self, cx: &Context) -> Result<Reply> {
        if matches!(self, Tool::Work(_) | Tool::Memory(_)) {
            // A record says for itself when its code cannot be checked.
            cx.sheet.waive_map_gaps();
        }
        match self {
            Tool::North(request) => request.run(cx),
            Tool::Find(request) => request.run(cx),
            Tool::Explore(request) => request.run(cx),
            Tool::Impact(request) => request.run(cx),
            Tool::Audit(request) => request.run(cx),
            Tool::Work(request) => request.run(cx),
            Tool::Memory(request) => request.run(cx),
        }
    }
}
