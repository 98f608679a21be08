//! Writing answers so that nothing from a repository can steer a terminal or forge a line.

use std::fmt::{Display, Write};
use std::io;

use serde::Serialize;

/// The text form of an answer. Control characters are written as escapes.
#[derive(Debug, Default)]
pub struct Text(String);

impl Text {
    /// Adds exactly one line: a line break in `content` is escaped too.
    pub fn line(&mut self, content: impl Display) {
        for c in content.to_string().trim_end_matches(' ').chars() {
            if is_hidden(c) && c != '\t' {
                self.0.extend(c.escape_default());
            } else {
                self.0.push(c);
            }
        }
        self.0.push('\n');
    }

    /// Adds text that may have several lines.
    pub fn prose(&mut self, content: &str) {
        content.lines().for_each(|line| self.line(line));
    }

    /// Adds someone's text behind a bar, so that none of its lines can pass for one of the answer.
    pub fn quote(&mut self, content: &str) {
        content.lines().for_each(|line| self.line(format_args!("  | {line}")));
    }

    /// Adds a line that starts a section, after an empty one unless it is the first.
    pub fn heading(&mut self, content: impl Display) {
        self.blank();
        self.line(content);
    }

    /// Adds an empty line, unless there is no line yet or the last is empty.
    pub fn blank(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    /// Adds a line for each item under a heading, or nothing if there are none.
    pub fn section(&mut self, title: &str, items: &[impl Display]) {
        if !items.is_empty() {
            self.heading(format_args!("{title}:"));
            items.iter().for_each(|item| self.line(item));
        }
    }

    pub fn into_string(self) -> String {
        self.0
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
    if json.bytes().all(|byte| byte < 0x7f) {
        return json;
    }
    json.chars().fold(String::new(), |mut escaped, c| {
        _ = if is_hidden(c) && c != '\n' { write!(escaped, "\\u{:04x}", c as u32) } else { escaped.write_char(c) };
        escaped
    })
}

/// Control characters, and those that break lines or reorder the text around them.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
