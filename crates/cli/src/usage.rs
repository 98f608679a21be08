//! What the argument parser refuses, as an error like any other.

use std::env;

use clap::CommandFactory;
use lodemap_answer::{Code, Error, clip};

use crate::arguments::Arguments;

const MAX_CAUSE_CHARS: usize = 400;
const MAX_TIP_CHARS: usize = 150;

/// The mend has the parser's tips, and points to the help of the command that was meant.
pub(crate) fn error(error: &clap::Error) -> Error {
    let rendered = error.render().to_string();
    let first_paragraph = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let cause = first_paragraph.split_whitespace().collect::<Vec<_>>().join(" ");

    let tips = rendered.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
    let mut mends: Vec<_> = tips.map(|tip| clip(tip, MAX_TIP_CHARS).into_owned()).collect();
    mends.push(format!("see `{} --help`", meant_command()));
    Error::new(Code::InvalidArgument, clip(&cause, MAX_CAUSE_CHARS), mends.join("; "))
}

/// `lodemap` and the subcommands among the arguments.
fn meant_command() -> String {
    let mut command = Arguments::command();
    let mut name = "lodemap".to_owned();
    for word in env::args_os().skip(1) {
        if let Some(inner) = command.find_subcommand(word).cloned() {
            name = format!("{name} {}", inner.get_name());
            command = inner;
        }
    }
    name
}
