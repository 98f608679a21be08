//! Writing answers so that nothing from a repository can steer a terminal or forge a line.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::io;

use lodemap_analysis::symbols::segments;
use lodemap_analysis::{Brief, clip};
use serde::Serialize;

/// The first control character that JSON does not escape.
const DELETE: u8 = 0x7f;
const MAX_NAME_CHARS: usize = 72;
/// What stands for a name where the code is in no definition.
pub(crate) const TOP_LEVEL: &str = "(top level)";

/// The text form of an answer. Control characters are written as escapes.
#[derive(Debug, Default)]
pub struct Text {
    written: String,
    /// The file of the last line, if that is a row.
    row_path: Option<String>,
    /// Whether that row may be in a definition.
    row_has_owner: bool,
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
        self.row_path = None;
    }

    /// Adds a line that starts with `path:line`. Below another row of that file, an indent stands for the path.
    pub fn row(&mut self, path: &str, content: impl Display) {
        let content = content.to_string();
        let after_path = content.strip_prefix(path).and_then(|rest| rest.strip_prefix(':'));
        match after_path.filter(|rest| self.is_in(path) && rest.starts_with(|c: char| c.is_ascii_digit())) {
            Some(rest) => self.line(format_args!("  {rest}")),
            None => self.line(content),
        }
        self.row_path = Some(path.to_owned());
        self.row_has_owner = true;
    }

    /// Adds the row `path:line owner`, with `rest` right after it. `owner` is the qualified name of the symbol there.
    pub fn site(&mut self, path: &str, line: u32, owner: &str, rest: impl Display) {
        match owner {
            // An indented row without a name belongs to the symbol above it.
            "" if self.is_in(path) && self.row_has_owner => {
                self.row(path, format_args!("{path}:{line} {TOP_LEVEL}{rest}"))
            }
            "" => self.row(path, format_args!("{path}:{line}{rest}")),
            _ => self.row(path, format_args!("{path}:{line} {}{rest}", short_name(owner))),
        }
        self.row_has_owner = !owner.is_empty();
    }

    /// Adds a row for each symbol under a heading, or nothing if there are none.
    pub fn symbols<'a>(&mut self, heading: impl Display, symbols: impl IntoIterator<Item = &'a Brief>) {
        for (index, symbol) in symbols.into_iter().enumerate() {
            if index == 0 {
                self.heading(&heading);
            }
            match symbol.qualified() {
                "" => self.row(&symbol.path, symbol),
                name => self.site(&symbol.path, symbol.line, name, ""),
            }
        }
    }

    fn is_in(&self, path: &str) -> bool {
        self.row_path.as_deref() == Some(path)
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
            self.line("");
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

/// A long name without what tells overloads apart, and then without its owners. Its row's line number says the rest.
fn short_name(qualified: &str) -> Cow<'_, str> {
    if qualified.len() <= MAX_NAME_CHARS {
        return qualified.into();
    }
    let name = qualified.split_once("@(").map_or(qualified, |(name, _)| name);
    clip(if name.len() <= MAX_NAME_CHARS { name } else { segments(name).pop().unwrap_or(name) }, MAX_NAME_CHARS)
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
