//! Refusing text that looks like a credential, since a note is served to whoever works on its code.

use lodemap_answer::{Code, Error, Result};
use lodemap_secrets::{Sighting, plain_credential};

use super::Input;

/// A note is served whole beside code, so it must leave room for that.
pub(crate) const MAX_NOTE_BYTES: usize = 4 << 10;

/// A text argument, unless it is empty, too long or holds a credential.
pub(crate) fn checked(input: Input, name: &str, given: &str, max_bytes: usize) -> Result<String> {
    refusing(name, input.text(name, given, max_bytes)?.replace("\r\n", "\n"))
}

/// A credential in a less plain shape is not refused here. The ledger masks it.
pub(crate) fn refusing(name: &str, text: String) -> Result<String> {
    let Some(Sighting { line, shape }) = plain_credential(&text) else { return Ok(text) };
    let mend = "say where the credential is kept, not what it is";
    Err(Error::new(Code::CredentialRefused, format!("line {line} of the {name} looks like {shape}"), mend))
}

pub(crate) fn optional(input: Input, name: &str, given: Option<&String>) -> Result<Option<String>> {
    given.map(|given| checked(input, name, given, MAX_NOTE_BYTES)).transpose()
}
