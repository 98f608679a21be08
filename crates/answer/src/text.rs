//! Writing answers so that nothing from a repository can steer a terminal or forge a line.

use std::fmt::{Display, Write};
use std::io;

use serde::Serialize;

/// The first control character that JSON does not escape.
const DELETE: u8 = 0x7f;

/// The text form of an answer. Control characters are written as escapes.
#[derive(Debug, Default)]
pub struct Text {
    written: String,
}

impl Text {
    /// Adds exactly one line: a line break in `content` is escaped too.
    pub fn line(&mut self, content: impl Display) {
        for c in content.to_string().trim_end_matches(' ').chars() {
            if is_hidden(c) && c != '\t' {
                self.written.extend(c.escape_default());
            } else {
                self.written.push(c);
            }
        }
        self.written.push('\n');
    }

    /// Adds text that may have several lines.
    pub fn prose(&mut self, content: &str) {
        for line in content.lines() {
            self.line(line);
        }
    }

    /// Adds someone's text behind a bar, so that none of its lines can pass for one of the answer.
    pub fn quote(&mut self, content: &str) {
        for line in content.lines() {
            self.line(format_args!("  | {line}"));
        }
    }

    /// Adds a line that starts a section, after an empty one unless it is the first.
    pub fn heading(&mut self, content: impl Display) {
        self.blank();
        self.line(content);
    }

    /// Adds an empty line, unless there is no line yet or the last is empty.
    pub fn blank(&mut self) {
        if !self.written.is_empty() && !self.written.ends_with("\n\n") {
            self.written.push('\n');
        }
    }

    /// Adds a line for each item under a heading, or nothing if there are none.
    pub fn section(&mut self, title: &str, items: &[impl Display]) {
        if !items.is_empty() {
            self.heading(format_args!("{title}:"));
            for item in items {
                self.line(item);
            }
        }
    }

    pub fn into_string(self) -> String {
        self.written
    }
}

/// One line of JSON, in which the control characters that JSON would allow are escaped as well.
pub fn json_line(value: &impl Serialize) -> String {
    guarded_json(serde_json::to_string(value).expect("answers have only string keys")) + "\n"
}

/// Passes on the JSON of another crate, escaped as by [`json_line`]. Each write must hold whole characters.
pub struct GuardedJson<'a>(pub &'a mut dyn io::Write);

impl io::Write for GuardedJson<'_> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8(json.to_owned()).map_err(io::Error::other)?;
        self.0.write_all(guarded_json(text).as_bytes()).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn guarded_json(json: String) -> String {
    if json.bytes().all(|byte| byte < DELETE) {
        return json;
    }
    let mut escaped = String::new();
    for c in json.chars() {
        if is_hidden(c) && c != '\n' {
            _ = write!(escaped, "\\u{:04x}", c as u32);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Control characters, and those that break lines or reorder the text around them.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
