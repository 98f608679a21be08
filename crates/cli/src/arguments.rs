//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use lodemap_service::{Accept, ContractOp, CoverageOp, Erase, Export, Review, RuleOp, StoreOp, Tool};

use crate::globals::Globals;
use crate::hosting;

/// Where to look in a repository, what an edit will break, and what is already known
#[derive(Debug, Parser)]
#[command(name = "lodemap", version, max_term_width = 120)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) globals: Globals,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Tool(Tool),
    /// Bring the map up to date, as every question does, and list the files that it could not read in full
    Index,
    /// Describe the store, the open records and the last map that was built, without scanning
    Status,
    /// Write the graph, or a target's neighbourhood, as JSON lines, DOT or Mermaid
    Export(Export),
    /// Record which tests execute which code, from the reports of coverage tools
    #[command(subcommand)]
    Coverage(CoverageOp),
    /// Accept or reject a piece of work, as a person
    Accept(Accept),
    /// Promote or reject notes, as a person
    Review(Review),
    /// Promote a specification to a contract, as a person, or look at the contracts
    #[command(subcommand)]
    Contract(ContractOp),
    /// Keep a question whose answer must not grow, as a person, or list the rules
    #[command(subcommand)]
    Rule(RuleOp),
    /// Remove a record's text from the store for good, as a person
    Erase(Erase),
    /// Export, import, check, link or copy the workspace's ledger
    #[command(subcommand)]
    Store(StoreOp),
    #[command(flatten)]
    Hosting(hosting::Command),
    /// Write a shell's completion script
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command
    Man {
        /// Where to, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

impl Arguments {
    /// `hide_short_help` marks the rare keys of a tool. On the command line, every option has its help.
    pub(crate) fn with_all_help() -> clap::Command {
        fn unhidden(command: clap::Command) -> clap::Command {
            command.mut_args(|arg| arg.hide_short_help(false)).mut_subcommands(unhidden)
        }
        unhidden(<Arguments as clap::CommandFactory>::command())
    }
}
