//! What the argument parser refuses, as an error like any other.

use clap::CommandFactory;
use lodemap_answer::{Code, Error, clip};

use crate::arguments::Arguments;

/// What the parser refused, as any other error: with its tips, and the help of the command that was meant.
pub(crate) fn error(error: &clap::Error) -> Error {
    let (mut command, mut name) = (Arguments::command(), "lodemap".to_owned());
    for word in std::env::args_os().skip(1) {
        if let Some(inner) = command.find_subcommand(word).cloned() {
            name = format!("{name} {}", inner.get_name());
            command = inner;
        }
    }
    let rendered = error.render().to_string();
    let tips = rendered.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
    let mends: Vec<_> = tips.map(|tip| clip(tip, 150).into_owned()).chain([format!("see `{name} --help`")]).collect();
    refusal(error, mends.join("; "))
}

/// What the argument parser refused, without its advice on usage.
fn refusal(error: &clap::Error, mend: impl Into<String>) -> Error {
    let rendered = error.render().to_string();
    let cause = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = cause.split_whitespace().collect();
    Error::new(Code::InvalidArgument, clip(&words.join(" "), 400), mend)
}
