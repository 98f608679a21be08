//! A symbol as a value that outlives its graph.

use std::fmt;

use lodemap_graph::SymbolRef;
use serde::Serialize;

/// It displays as `path:line Outer.inner`, whose first word is a target for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Brief {
    pub id: String,
    pub kind: &'static str,
    pub name: String,
    pub path: String,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
}

impl Brief {
    /// The id after `PATH::`. Empty for a file.
    pub fn qualified(&self) -> &str {
        self.id.get(self.path.len() + "::".len()..).unwrap_or_default()
    }
}

impl From<SymbolRef<'_>> for Brief {
    fn from(symbol: SymbolRef<'_>) -> Brief {
        Brief {
            id: symbol.to_string(),
            kind: symbol.kind.as_str(),
            name: symbol.name().to_owned(),
            path: symbol.path().to_owned(),
            line: symbol.line,
            start_line: symbol.start_line,
            end_line: symbol.end_line,
        }
    }
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.qualified() {
            "" => f.write_str(&self.path),
            qualified => write!(f, "{}:{} {qualified}", self.path, self.line),
        }
    }
}
