//! Man pages, from the same definitions as the help.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use lodemap_answer::{Code, Error, Result};

use crate::arguments::Arguments;

pub(crate) fn write_pages(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(with_all_help(Arguments::command()), folder))
        .map_err(|cause| {
            Error::new(
                Code::OutputFailed,
                format!("cannot write to {}: {cause}", folder.display()),
                "name another folder",
            )
        })
}

/// A man page would have no text for an option that `-h` leaves out.
fn with_all_help(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| arg.hide_short_help(false)).mut_subcommands(with_all_help)
}
