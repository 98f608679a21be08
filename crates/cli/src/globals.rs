//! The flags that every command takes.

use std::path::PathBuf;

use lodemap_service::{GLOBAL, Options};

// A doc comment here would become the description of the program.
#[derive(Debug, clap::Args)]
pub(crate) struct Globals {
    /// The folder to map [default: the enclosing git work tree, else the current folder]
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = GLOBAL)]
    pub(crate) root: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) options: Options,
}
