//! The code cells of a Jupyter notebook, as one module.
//!
//! No reader of JSON tells where each character of a string is written, so this one walks the text itself.

use std::ops::Range;

use lodemap_model::Language;

use crate::toolkit::code::{Code, Origin};

/// The magics whose argument, or whose cell, is Python.
const RUNNING_MAGICS: [&str; 6] = ["capture", "debug", "memit", "prun", "time", "timeit"];

/// What the JSON says.
#[derive(Default)]
struct Notebook<'f> {
    /// For each code cell, what stands between the quotes of each string of its source.
    cells: Vec<Vec<Range<usize>>>,
    kernel_language: Option<&'f str>,
    is_complete: bool,
}

/// `None` if its kernel runs another language, or it is no notebook of format 4.
pub(crate) fn code(file: &str) -> Option<Code<'static>> {
    let notebook = Notebook::read(file)?;
    if notebook.kernel_language.is_some_and(|name| !name.to_ascii_lowercase().contains("python")) {
        return None;
    }
    let mut text = String::new();
    let mut origins = Vec::new();
    let mut directives = Vec::new();
    for strings in &notebook.cells {
        let start = text.len();
        strings.iter().for_each(|string| decode(file, string.clone(), &mut text, &mut origins));
        let cell = text.split_off(start);
        add_cell(&cell, &mut text, &mut directives);
        // It is placed at the cell's last quote.
        text.extend(strings.last().map(|_| '\n'));
    }
    let error = (!notebook.is_complete).then_some(text.len().saturating_sub(1) as u32);
    Some(Code { origins, directives, error, ..Code::plain(Language::Python, text) })
}

impl<'f> Notebook<'f> {
    fn read(file: &'f str) -> Option<Notebook<'f>> {
        let mut notebook = Notebook::default();
        // For each open bracket, the key of the value that is being read in it.
        let mut keys: Vec<&str> = Vec::new();
        let mut source = Vec::new();
        let mut is_code = false;
        let mut has_cells = false;
        let mut is_sound = true;
        let mut at = 0;
        while let Some(&byte) = file.as_bytes().get(at) {
            at += 1;
            match byte {
                b'{' | b'[' => {
                    has_cells |= keys == ["cells"];
                    keys.push("");
                }
                b'}' | b']' => {
                    is_sound &= keys.pop().is_some();
                    if keys == ["cells", ""] {
                        let source = std::mem::take(&mut source);
                        notebook.cells.extend(std::mem::take(&mut is_code).then_some(source));
                    }
                }
                b'"' => {
                    let string = at..string_end(file, at);
                    is_sound &= file[string.end..].starts_with('"');
                    at = file.len().min(string.end + 1);
                    let value = &file[string.clone()];
                    match keys[..] {
                        [.., ref mut key] if file[at..].trim_start().starts_with(':') => *key = value,
                        ["cells", "", "cell_type"] => is_code = value == "code",
                        ["cells", "", "source"] | ["cells", "", "source", ""] => source.push(string),
                        ["metadata", "kernelspec", "language"] | ["metadata", "language_info", "name"] => {
                            notebook.kernel_language = Some(value);
                        }
                        _ => {}
                    }
                }
                // The marker of a conflict.
                b'<' => is_sound = false,
                _ => {}
            }
        }
        notebook.is_complete = is_sound && keys.is_empty();
        has_cells.then_some(notebook)
    }
}

/// A string that lacks its quote ends with its line.
fn string_end(file: &str, start: usize) -> usize {
    let mut is_escaped = false;
    let length = file[start..].bytes().position(|byte| {
        let ends = byte == b'\n' || byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    length.map_or(file.len(), |length| start + length)
}

fn decode(file: &str, string: Range<usize>, text: &mut String, origins: &mut Vec<Origin>) {
    let mut rest = &file[string.clone()];
    loop {
        origins.push(Origin { code: text.len() as u32, file: (string.end - rest.len()) as u32 });
        let Some((plain, escaped)) = rest.split_once('\\') else {
            text.push_str(rest);
            return origins.push(Origin { code: text.len() as u32, file: string.end as u32 });
        };
        text.push_str(plain);
        let mut chars = escaped.chars();
        let code_point = || u32::from_str_radix(escaped.get(1..5)?, 16).ok();
        let letter = chars.next();
        rest = chars.as_str();
        match letter {
            Some('u') if let Some(number) = code_point() => {
                rest = &escaped[5..];
                // Half a surrogate pair becomes a character that is as distinct, since only hashes depend on it.
                text.extend(char::from_u32(number).or(char::from_u32(number + 0xF_0000)));
            }
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('b' | 'f') => text.push('\x0c'),
            other => text.extend(other),
        }
    }
}

/// Adds as many bytes as the cell has, with what only IPython understands made harmless.
fn add_cell(cell: &str, text: &mut String, directives: &mut Vec<(u32, String)>) {
    let cell_magic = cell.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    let is_foreign = cell_magic.is_some_and(|magic| !RUNNING_MAGICS.contains(&magic));
    let mut is_continued = false;
    let mut in_string = false;
    for line in cell.split_inclusive('\n') {
        let code = line.trim_end();
        let start = match () {
            _ if is_foreign || is_continued => Some(0),
            _ if in_string => None,
            _ => magic_start(code),
        };
        let Some(start) = start else {
            in_string ^= (code.matches("\"\"\"").count() + code.matches("'''").count()) % 2 == 1;
            text.push_str(line);
            continue;
        };
        directives.push((text.len() as u32, code.to_owned()));
        let magic = &code[start..];
        text.push_str(&code[..start]);
        let python = timed_code(magic).filter(|_| !is_foreign && !is_continued);
        // A block may hold nothing else, so a statement stays. Blanks alone would also indent what follows them.
        let stand_in = match python {
            _ if is_foreign || is_continued => "",
            Some(_) if code[..start].trim().is_empty() => "0;",
            Some(_) => "",
            None => "0",
        };
        text.push_str(stand_in);
        text.extend(std::iter::repeat_n(' ', magic.len() - stand_in.len() - python.map_or(0, str::len)));
        text.push_str(python.unwrap_or_default());
        text.push_str(&line[code.len()..]);
        is_continued = python.is_none() && code.ends_with('\\');
    }
}

/// Where a line turns to a magic, a shell command or a call for help.
fn magic_start(line: &str) -> Option<usize> {
    let is_magic = |rest: &str| {
        rest.starts_with('!') && !rest.starts_with("!=")
            || rest.starts_with('%') && rest.trim_start_matches('%').starts_with(char::is_alphabetic)
    };
    let is_names = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_., ".contains(c));
    let code = line.trim_start();
    let asks_help = code.trim_matches('?') != code && is_names(code.trim_matches('?'));
    let is_automagic = ["pip install ", "conda install "].iter().any(|command| code.starts_with(command));
    if is_magic(code) || asks_help || is_automagic {
        return Some(line.len() - code.len());
    }
    let (names, value) = code.split_once('=')?;
    (is_names(names) && is_magic(value.trim_start())).then(|| line.len() - value.trim_start().len())
}

/// The statement of `%time statement`, if the magic has no options.
fn timed_code(magic: &str) -> Option<&str> {
    let (name, code) = magic.strip_prefix('%')?.split_once(' ')?;
    let is_simple = !["-", "for ", "while ", "with ", "if "].iter().any(|start| code.trim_start().starts_with(start));
    (RUNNING_MAGICS.contains(&name) && is_simple).then_some(code)
}
