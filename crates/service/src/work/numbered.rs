//! Which criterion or step a caller means.

use lodemap_answer::{Code, Error, Result};
use lodemap_records::headline;
use lodemap_secrets::masked;

/// One of a numbered list, by its number or its text.
pub(super) fn choose(name: &str, list: &[String], typed: &str) -> Result<String> {
    if let Some(text) = find(list, typed.trim()) {
        return Ok(text.clone());
    }
    let cause = format!("the work has no {name} `{}`", headline(typed));
    let mend = if list.is_empty() { "leave it out: the work has none" } else { "give one of these numbers" };
    let numbered = (1..).zip(list).map(|(number, text)| format!("{number} {}", headline(text))).collect();
    Err(Error::new(Code::InvalidArgument, cause, mend).with_candidates(numbered))
}

fn find<'l>(list: &'l [String], typed: &str) -> Option<&'l String> {
    let by_number = typed.parse::<usize>().ok().and_then(|number| list.get(number.checked_sub(1)?));
    let spelt = |typed: &str| list.iter().find(|text| text.eq_ignore_ascii_case(typed));
    // Of two texts that differ only in a credential, the number alone tells which is meant.
    let is_unique = |found: &&String| list.iter().filter(|text| text.starts_with(*found)).count() == 1;
    by_number.or_else(|| spelt(typed)).or_else(|| spelt(&masked(typed)).filter(is_unique))
}
