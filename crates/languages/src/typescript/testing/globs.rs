//! JavaScript's globs as regular expressions. They have groups such as `+(spec|test)`, which `globset` lacks.

use regex::Regex;

/// It matches a whole path. `None` for a broken glob, and for one with `!(…)`.
pub(super) fn regex_of(glob: &str) -> Option<Regex> {
    let mut pattern = String::from("^");
    // What closes each open group.
    let mut closers = Vec::new();
    let mut rest = glob;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '!' if rest.starts_with("!(") => return None,
            '?' | '*' | '+' | '@' if rest[1..].starts_with('(') => {
                pattern.push('(');
                closers.push(if first == '@' { ")".to_owned() } else { format!("){first}") });
                length = 2;
            }
            '*' if rest.starts_with("**/") => {
                pattern.push_str("(.*/)?");
                length = 3;
            }
            '*' if rest == "**" => {
                pattern.push_str(".*");
                length = 2;
            }
            '*' => pattern.push_str("[^/]*"),
            '?' => pattern.push_str("[^/]"),
            '(' | '{' => {
                pattern.push('(');
                closers.push(")".to_owned());
            }
            ')' | '}' => pattern.push_str(&closers.pop()?),
            '|' | ',' if !closers.is_empty() => pattern.push('|'),
            '[' => {
                length = rest.find(']')? + 1;
                pattern.push_str(&rest[..length].replacen("[!", "[^", 1));
            }
            _ => pattern.push_str(&regex::escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    Regex::new(&(pattern + "$")).ok()
}
