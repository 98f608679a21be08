//! Reading and checking what a caller gives, before anything is done with it.

pub(crate) mod encoding;
pub(crate) mod secrets;

use std::io;
use std::io::Read;
use std::sync::OnceLock;

use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_records::settings;
use lodemap_records::settings::MAX_NAME_BYTES;

/// The most bytes of any free text in a record.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 10;
/// The most criteria, steps or targets in one request.
const MAX_ITEMS: usize = 200;

/// The texts of one request.
#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) channel: Channel,
}

impl Input {
    /// A text argument, checked as by [`checked`]. On the command line, `-` stands for standard input.
    pub(crate) fn text(self, name: &str, given: &str, max_bytes: usize) -> Result<String> {
        if given == "-" && self.channel == Channel::Cli {
            let text = encoding::exact(name, stdin_bytes(name, max_bytes)?)?;
            return checked(name, &text, max_bytes).map(str::to_owned);
        }
        checked(name, given, max_bytes).map(str::to_owned)
    }

    /// Like [`Input::text`], for what is only searched for. That is decoded as the files are, so a stray byte in a
    /// piped log does no harm.
    pub(crate) fn question(self, name: &str, given: &str, max_bytes: usize) -> Result<String> {
        if given == "-" && self.channel == Channel::Cli {
            let text = lodemap_index::decode(stdin_bytes(name, max_bytes)?);
            return checked(name, &text, max_bytes).map(str::to_owned);
        }
        self.text(name, given, max_bytes)
    }

    pub(crate) fn free_text(self, name: &str, given: &str) -> Result<String> {
        Ok(self.text(name, given, MAX_TEXT_BYTES)?.replace("\r\n", "\n"))
    }

    pub(crate) fn optional_text(self, name: &str, given: Option<&String>) -> Result<Option<String>> {
        given.map(|given| self.free_text(name, given)).transpose()
    }

    /// Each text once, in order.
    pub(crate) fn free_texts(self, name: &str, given: &[String]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for given in few(name, given)? {
            let text = self.free_text(name, given)?;
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        Ok(texts)
    }
}

/// `given` without the space around it, unless it is empty or too long.
pub(crate) fn checked<'t>(name: &str, given: &'t str, max_bytes: usize) -> Result<&'t str> {
    Ok(settings::checked(name, given, max_bytes)?)
}

/// A record's or a lease's id, in the letter case in which it was handed out.
pub(crate) fn record_id(typed: &str) -> Result<String> {
    Ok(checked("id", typed, MAX_NAME_BYTES)?.to_lowercase())
}

/// The values of a repeated argument, unless there are too many.
pub(crate) fn few<'a>(name: &str, given: &'a [String]) -> Result<&'a [String]> {
    if given.len() > MAX_ITEMS {
        let cause = format!("`{name}` is given more than {MAX_ITEMS} times");
        return Err(Error::new(Code::InputTooLong, cause, "give fewer, wider ones"));
    }
    Ok(given)
}

/// Standard input, which is kept for a second attempt at the answer.
pub(crate) fn stdin_bytes(name: &str, max_bytes: usize) -> Result<&'static [u8]> {
    static INPUT: OnceLock<Result<Vec<u8>>> = OnceLock::new();
    let unreadable =
        |error| Error::new(Code::InvalidArgument, format!("cannot read standard input: {error}"), "pipe the text in");
    INPUT.get_or_init(|| read_bytes(Ok(io::stdin()), name, max_bytes, unreadable)).as_deref().map_err(Error::clone)
}

/// The text of a file or stream, unless it is too long or a byte of it would be lost.
pub(crate) fn read_text(
    opened: io::Result<impl Read>,
    name: &str,
    max_bytes: usize,
    unreadable: impl Fn(io::Error) -> Error,
) -> Result<String> {
    let bytes = read_bytes(opened, name, max_bytes, &unreadable)?;
    encoding::exact(name, &bytes).map_err(|fault| fault.reported_as(|cause| unreadable(io::Error::other(cause))))
}

/// A file or stream, which may be endless: no more of it is read than it takes to refuse it.
pub(crate) fn read_bytes(
    opened: io::Result<impl Read>,
    name: &str,
    max_bytes: usize,
    unreadable: impl FnOnce(io::Error) -> Error,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    opened.and_then(|input| input.take(max_bytes as u64 + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() > max_bytes {
        return Err(too_long(name, max_bytes));
    }
    Ok(bytes)
}

pub(crate) fn too_long(name: &str, max_bytes: usize) -> Error {
    lodemap_records::Error::TooLong { name: name.to_owned(), max_bytes }.into()
}
