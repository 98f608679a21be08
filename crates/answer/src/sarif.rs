//! The parts of a log in SARIF 2.1.0, which code scanning tools read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// A log of one run, which gets its `tool` here.
pub(crate) fn log(rules: Vec<Value>, mut run: Value) -> Value {
    run["tool"] = json!({"driver": {"name": "lodemap", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    })
}

/// In SARIF, braces mark placeholders and brackets links.
pub(crate) fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

pub(crate) fn location(path: &str, region: Option<Value>, id: &str) -> Value {
    let uri = utf8_percent_encode(path, PATH).to_string();
    let mut physical = json!({"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}});
    if let Some(region) = region {
        physical["region"] = region;
    }
    json!({"physicalLocation": physical, "logicalLocations": [{"fullyQualifiedName": id}]})
}
