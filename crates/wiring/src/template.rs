//! What a server's templates provide and consume, and the keys by which code offers them its functions.

use bitcode::{Decode, Encode};
use lodemap_model::{EdgeKind, MentionKind, Name, SymbolKey};

/// A template means one thing by a name, so these differ from plain keys: namesakes are rivals.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Templating {
    Offers {
        key: Name,
        symbol: SymbolKey,
        kind: EdgeKind,
    },
    Asks(Name),
    /// The file has a part of this name.
    Defines(Name),
    /// The template renders that part.
    Invokes(Name),
    /// The code renders that part, or the file of that name.
    Executes(String),
    /// The code parses the files whose paths end as this pattern says.
    Parses(String),
}

pub fn key(kind: MentionKind, name: Name) -> Name {
    Name(kind as u64).and(name)
}

/// The path that a relative one means in the file at `path`.
pub fn beside(path: &str, relative: &str) -> String {
    let mut segments: Vec<_> = path.split('/').collect();
    segments.pop();
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}
