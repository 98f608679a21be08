//! Finds the credentials in a text, by their shape or by the kind of file.

mod credential_files;
mod likeness;
mod pem;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use crate::credential_files::Naming;
use crate::shapes::Reach;

pub use shapes::{Sighting, plain_credential};

/// What stands for a credential in a stored text.
pub const MASK: &str = "[masked]";
const MAX_PASSES: usize = 4;

/// A text that a person or an agent wrote, with [`MASK`] for each credential. To mask it again changes nothing.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // Where shapes overlap, to mask one can bring another to light.
    for _ in 0..MAX_PASSES {
        let Cow::Owned(changed) = replaced(&text, Reach::Settings) else { break };
        text = Cow::Owned(changed);
    }
    text
}

/// Like [`masked`], for an identifier: only what is unmistakably a key is replaced.
pub fn without_keys(name: &str) -> Cow<'_, str> {
    replaced(name, Reach::Code)
}

/// The bytes of a file that an answer must not show unasked, in order. No range holds a line break.
///
/// `is_source` says whether the path is that of code, in any language.
pub fn in_file(path: &str, text: &str, is_source: bool) -> Vec<Range<usize>> {
    let is_code = is_source || text.starts_with("#!");
    let found = match credential_files::naming(path) {
        Naming::Credentials(format) if !is_code => {
            [credential_files::values(text, format), shapes::find(text, Reach::Code)].concat()
        }
        Naming::Ordinary if is_code => shapes::find(text, Reach::Code),
        _ if is_code => shapes::find(text, Reach::Text),
        _ => {
            let reach = if credential_files::holds_settings(path) { Reach::Settings } else { Reach::Text };
            [credential_files::kubernetes_secrets(text), shapes::find(text, reach)].concat()
        }
    };
    merged(found)
}

/// Whether the path is that of a file which exists to hold credentials.
pub fn is_credential_file(path: &str) -> bool {
    matches!(credential_files::naming(path), Naming::Credentials(_))
}

fn replaced(text: &str, reach: Reach) -> Cow<'_, str> {
    let secrets = merged(shapes::find(text, reach));
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut result = String::new();
    let mut copied = 0;
    for secret in secrets {
        result.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    Cow::Owned(result + &text[copied..])
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
