//! A person's rule: a question about code whose answer must not grow.

use serde::{Deserialize, Serialize};

use crate::{RecordKind, Stamp, Summary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    #[serde(rename = "rule_added")]
    Added(Terms),
    #[serde(rename = "rule_removed")]
    Removed {},
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub selector: String,
    /// Why no more may match.
    pub text: String,
    /// The root in which it was added, from the top of the work tree: empty, or with a final `/`.
    pub scope: String,
    /// The selector's names that the workspace defined then. Once one is gone, the rule may be out of date.
    pub defined: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub terms: Terms,
    pub added: Stamp,
    pub removed: Option<Stamp>,
}

impl Rule {
    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Rule,
            state: if self.removed.is_some() { "removed" } else { "active" }.into(),
            open: self.removed.is_none(),
            title: self.terms.text.clone(),
            name: None,
            scope: Vec::new(),
            claim: None,
            updated: self.removed.as_ref().unwrap_or(&self.added).clone(),
        }
    }
}
