//! Getting at the JUnit report that evidence names.

use std::fs::File;

use lodemap_analysis::clip;
use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_records::evidence::junit::{Report, parse};

use crate::Context;
use crate::input::read_text;

const MAX_BYTES: usize = 32 << 20;

pub(super) fn read(cx: &Context, given: &str) -> Result<Report> {
    let is_inline = if cx.channel == Channel::Cli { given == "-" } else { given.trim_start().starts_with('<') };
    let xml = if is_inline { cx.input.text("JUnit report", given, MAX_BYTES)? } else { file(cx, given)? };
    parse(&xml).map_err(invalid)
}

fn invalid(cause: String) -> Error {
    let mend = "give the XML file that the test runner wrote";
    Error::new(Code::InvalidJunit, format!("the JUnit report cannot be read: {cause}"), mend)
}

fn file(cx: &Context, given: &str) -> Result<String> {
    let failed = |cause: &str| invalid(format!("{}: {cause}", clip(given, 200)));
    let root = cx.workspace.root();
    let path = match cx.channel {
        Channel::Cli => given.into(),
        Channel::Mcp => {
            let inside = root.join(given).canonicalize().ok().filter(|path| path.starts_with(root) && path.is_file());
            inside.ok_or_else(|| failed("it is no file in the root; for one elsewhere, give its XML"))?
        }
    };
    read_text(File::open(path), "JUnit report", MAX_BYTES, |cause| failed(&cause.to_string()))
}
