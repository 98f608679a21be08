//! The attributes of a test and of what is around it, read from the text when a command is made.

use lodemap_model::{Symbol, SymbolKind};

/// One attribute, without its brackets.
#[derive(Clone, Copy)]
pub(super) struct Attribute<'t> {
    /// The last segment of its path.
    pub(super) name: &'t str,
    /// With their parentheses.
    pub(super) arguments: &'t str,
}

/// The attributes on an item or a file, and those at the top of a module's body, one after another.
pub(super) fn of(symbol: &Symbol, text: &str) -> String {
    let from = |byte: u32| text.get(byte as usize..).unwrap_or_default();
    let (before, body) = match symbol.kind {
        SymbolKind::File => ("", text),
        SymbolKind::Module => (
            from(symbol.extent.start),
            without_trivia(from(symbol.signature.end)).strip_prefix('{').unwrap_or_default(),
        ),
        _ => (from(symbol.extent.start), ""),
    };
    leading(before).chain(leading(body).take_while(|attribute| attribute.starts_with("#!"))).collect()
}

/// Those in what [`of`] gave.
pub(super) fn attributes(header: &str) -> impl Iterator<Item = Attribute<'_>> {
    leading(header).filter_map(|attribute| {
        let inside = attribute.split_once('[')?.1.strip_suffix(']')?;
        let (path, arguments) = inside.split_at(inside.find(['(', '=']).unwrap_or(inside.len()));
        Some(Attribute { name: path.rsplit("::").next()?.trim(), arguments: arguments.trim() })
    })
}

/// The condition in the arguments of a `cfg` or a `cfg_attr`, without comments, and what follows it.
pub(super) fn split_condition(arguments: &str) -> (String, &str) {
    let mut condition = String::new();
    let mut rest = arguments.strip_prefix('(').unwrap_or(arguments);
    let mut depth = 0_usize;
    while let Some((token, after)) = next_token(rest) {
        rest = after;
        match token {
            "," | ")" if depth == 0 => break,
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        condition.push_str(token);
    }
    (condition, rest)
}

/// The attributes with which a text starts.
fn leading(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = without_trivia(text);
        text = start.strip_prefix("#[").or(start.strip_prefix("#!["))?;
        let mut depth = 1_usize;
        while depth > 0 {
            let (token, rest) = next_token(text)?;
            depth = depth + usize::from(token == "[") - usize::from(token == "]");
            text = rest;
        }
        Some(&start[..start.len() - text.len()])
    })
}

/// A whole literal or else one character, and the text after it.
fn next_token(text: &str) -> Option<(&str, &str)> {
    let text = without_trivia(text);
    let first = text.chars().next()?;
    let length = match first {
        '"' => string_length(text),
        'r' => raw_string_length(text),
        '\'' if text[1..].starts_with('\\') => text.get(3..).and_then(|rest| rest.find('\'')).map(|end| end + 4),
        '\'' => text.char_indices().nth(2).filter(|&(_, c)| c == '\'').map(|(end, _)| end + 1),
        _ => None,
    };
    Some(text.split_at(length.unwrap_or(first.len_utf8())))
}

fn string_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (end, '"') => return Some(end + 1),
            (_, '\\') => _ = characters.next(),
            _ => {}
        }
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let hashes = text[1..].bytes().take_while(|&byte| byte == b'#').count();
    let content = text[1 + hashes..].strip_prefix('"')?;
    let close = format!("\"{}", "#".repeat(hashes));
    Some(text.len() - content.split_once(&close)?.1.len())
}

fn without_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let close = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(close).map_or("", |(_, rest)| rest);
    }
}
