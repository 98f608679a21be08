//! The parts of a log in SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::cell::RefCell;
use std::collections::HashMap;

use lodemap_analysis::Snapshot;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Result;

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');
/// GitHub hashes so many characters from the start of a line, as the digits of a number in this base.
const HASHED_UNITS: usize = 100;
const HASH_BASE: u64 = 37;

/// What a kind of result means, and what to do about one.
pub(crate) struct Descriptor<'a> {
    pub(crate) id: &'a str,
    pub(crate) level: &'a str,
    pub(crate) summary: &'a str,
    pub(crate) meaning: &'a str,
    pub(crate) help: &'a str,
}

/// Some code, by its path in the map.
pub(crate) struct Place<'a> {
    pub(crate) path: &'a str,
    /// The symbol that holds it.
    pub(crate) id: &'a str,
    pub(crate) first_line: u32,
    /// `None` for where the line's code starts.
    pub(crate) column: Option<u32>,
    pub(crate) last_line: u32,
}

/// Gives places their columns and fingerprints, from the text of their files.
pub(crate) struct Locator<'a> {
    snapshot: Option<&'a Snapshot>,
    /// The way from the top of the repository to the root. Hosting services want paths from the top.
    prefix: &'a str,
    hashes: RefCell<HashMap<String, Vec<String>>>,
}

/// A log of one run, which gets its `tool` here.
pub(crate) fn log(rules: &[Descriptor<'_>], mut run: Value) -> Value {
    let rule = |Descriptor { id, level, summary, meaning, help }: &Descriptor<'_>| {
        json!({
            "id": id,
            "shortDescription": message(summary),
            "fullDescription": message(meaning),
            "help": message(help),
            "defaultConfiguration": {"level": level},
        })
    };
    let rules = Vec::from_iter(rules.iter().map(rule));
    run["tool"] = json!({"driver": {"name": "lodemap", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    run["columnKind"] = "unicodeCodePoints".into();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    })
}

/// In SARIF, braces mark placeholders and brackets links.
pub(crate) fn message(text: &str) -> Value {
    let without_links = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": without_links.replace('{', "{{").replace('}', "}}")})
}

impl<'a> Locator<'a> {
    pub(crate) fn new(snapshot: Option<&'a Snapshot>, prefix: &'a str) -> Locator<'a> {
        Locator { snapshot, prefix, hashes: RefCell::default() }
    }

    /// The location of a result, and its `primaryLocationLineHash`. A file that the map lacks counts as empty.
    pub(crate) fn locate(&self, place: &Place<'_>) -> Result<(Value, String)> {
        let source = self.snapshot.and_then(|snapshot| Some(snapshot.source(snapshot.graph().file_at(place.path)?)));
        let source = source.transpose()?;
        let line = |number| source.as_ref().map_or("", |source| source.unmasked_line(number));
        let start = place.column.or_else(|| Some(source.as_ref()?.first_column(place.first_line))).unwrap_or(1);
        let end = line(place.last_line).trim_end().chars().count() as u32 + 1;
        let region = json!({
            "startLine": place.first_line,
            "startColumn": start,
            "endLine": place.last_line,
            "endColumn": if place.first_line == place.last_line { end.max(start) } else { end },
        });
        let uri = utf8_percent_encode(&format!("{}{}", self.prefix, place.path), PATH).to_string();
        let location = json!({
            "physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region},
            "logicalLocations": [{"fullyQualifiedName": place.id}],
        });

        let mut hashes = self.hashes.borrow_mut();
        let of_lines = hashes
            .entry(place.path.to_owned())
            .or_insert_with(|| line_hashes(source.as_ref().map_or("", |source| source)));
        let hash = of_lines.get((place.first_line as usize).saturating_sub(1)).or(of_lines.last());
        Ok((location, hash.cloned().unwrap_or_default()))
    }
}

/// The same as GitHub's upload action works out for each line, since it warns of any other. Equal ones are numbered.
fn line_hashes(text: &str) -> Vec<String> {
    let plain = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = plain.encode_utf16().chain([u16::MAX]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut seen = HashMap::<u64, usize>::new();
    let numbered = |start: usize| {
        let digits = units[start..].iter().copied().chain(std::iter::repeat(0)).take(HASHED_UNITS);
        let hash = digits.fold(0_u64, |hash, unit| hash.wrapping_mul(HASH_BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", seen.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    starts.map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::line_hashes;

    /// The values are those that github/codeql-action gives.
    #[test]
    fn lines_have_the_hashes_that_github_gives_them() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
        let lines = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(line_hashes("a\nb\nc\nd"), lines);
        assert_eq!(line_hashes("\ta \r\nb\r c\n    d"), lines);
        let repeated = line_hashes(&"same\n".repeat(40));
        assert_eq!(repeated[1], repeated[0].replace(":1", ":2"));
    }
}
