//! Getting at the JUnit report that evidence names.

use std::fs::File;
use std::path::Path;

use lodemap_analysis::clip;
use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_records::evidence::junit::{Report, parse};
use lodemap_system::real_path_under;

use crate::input::{Input, read_text};

const MAX_BYTES: usize = 32 << 20;
/// How much of a path a refusal repeats.
const MAX_PATH_CHARS: usize = 200;

pub(super) fn read(input: Input, root: &Path, given: &str) -> Result<Report> {
    let is_inline = if input.channel == Channel::Cli { given == "-" } else { given.trim_start().starts_with('<') };
    let xml = if is_inline { input.text("JUnit report", given, MAX_BYTES)? } else { file(input.channel, root, given)? };
    parse(&xml).map_err(invalid)
}

fn invalid(cause: String) -> Error {
    let mend = "give the XML file that the test runner wrote";
    Error::new(Code::InvalidJunit, format!("the JUnit report cannot be read: {cause}"), mend)
}

fn file(channel: Channel, root: &Path, given: &str) -> Result<String> {
    let failed = |cause: &str| invalid(format!("{}: {cause}", clip(given, MAX_PATH_CHARS)));
    let path = match channel {
        Channel::Cli => given.into(),
        Channel::Mcp => {
            let inside = real_path_under(root, given).filter(|path| path.is_file());
            inside.ok_or_else(|| failed("it is no file in the root; for one elsewhere, give its XML"))?
        }
    };
    read_text(File::open(path), "JUnit report", MAX_BYTES, |cause| failed(&cause.to_string()))
}
