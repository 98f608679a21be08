//! An event as it is stored, and the digests that tie it to the chain. `docs/ledger.md` specifies both.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// An event as it is stored. The chain covers its header and `digest`, so `salt` and `content` can be removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sealed {
    #[serde(rename = "type")]
    pub kind: String,
    pub version: u32,
    /// The record that the event belongs to, then any that it refers to.
    pub records: Vec<String>,
    pub digest: String,
    pub salt: Option<String>,
    pub content: Option<Value>,
}

/// SHA-256 in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Sealed {
    pub(crate) fn new(kind: String, version: u32, records: Vec<String>, salt: String, content: Value) -> Sealed {
        let digest = content_digest(&salt, &content);
        Sealed { kind, version, records, digest, salt: Some(salt), content: Some(content) }
    }

    /// The record that it belongs to.
    pub fn record(&self) -> Option<&String> {
        self.records.first()
    }

    pub fn is_erasure(&self) -> bool {
        self.kind == "erased"
    }

    /// Removes the content and its salt, unless this is the erasure itself.
    pub fn scrub(&mut self) {
        if !self.is_erasure() {
            (self.salt, self.content) = (None, None);
        }
    }

    pub(crate) fn is_intact(&self) -> bool {
        match (&self.salt, &self.content) {
            (Some(salt), Some(content)) => content_digest(salt, content) == self.digest,
            (salt, content) => salt.is_none() && content.is_none(),
        }
    }
}

fn content_digest(salt: &str, content: &Value) -> String {
    digest(format!("{salt}{}", canonical(content.clone())))
}

/// JSON with sorted keys and no spaces.
pub(crate) fn canonical(mut value: Value) -> String {
    value.sort_all_objects();
    value.to_string()
}
