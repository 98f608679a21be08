//! Numbers and long names in a phrase.

use std::borrow::Cow;

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `most` characters of `text`, with a mark if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `3 hours ago`, in the longest unit that fits.
pub fn ago(seconds: i64) -> String {
    match [("day", 86_400), ("hour", 3600), ("minute", 60)].into_iter().find(|&(_, length)| seconds >= length) {
        Some((unit, length)) => format!("{} ago", count((seconds / length) as usize, unit)),
        None => "just now".to_owned(),
    }
}
