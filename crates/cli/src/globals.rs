//! The flags that every command takes.

use std::path::{Path, PathBuf};

use lodemap_service::{GLOBAL, Options};

// A doc comment here would become the description of the program.
#[derive(Debug, clap::Args)]
pub(crate) struct Globals {
    /// The folder to map; several are one map [default: the enclosing git work tree, else the current folder]
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = GLOBAL)]
    pub(crate) roots: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) options: Options,
}

impl Globals {
    /// For the commands that have refused several.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.roots.first().map(PathBuf::as_path)
    }
}
