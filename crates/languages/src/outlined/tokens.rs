//! The tokens of the languages in outline, and the comments that their tools obey.

use crate::toolkit::tokens::Spelling;

pub(super) const C_LIKE: Spelling = Spelling { unwritten: &["\n"], ..Spelling::PLAIN };
pub(super) const RUBY: Spelling =
    Spelling { sequences: &["body_statement", "block_body", "then"], is_directive: is_magic, ..C_LIKE };
pub(super) const SWIFT: Spelling = Spelling { sequences: &["statements"], ..C_LIKE };
pub(super) const SHELL: Spelling = Spelling { unwritten: &["\n", ";"], ..C_LIKE };
pub(super) const PHP: Spelling = Spelling { is_directive: has_annotation, ..C_LIKE };

const MAGIC_WORDS: [&str; 6] =
    ["coding:", "frozen_string_literal:", "shareable_constant_value:", "warn_indent:", "typed:", ":nocov:"];
const PHPUNIT_TAGS: [&str; 9] =
    ["test", "dataProvider", "depends", "before", "after", "beforeClass", "afterClass", "requires", "testWith"];

fn is_magic(comment: &str) -> bool {
    MAGIC_WORDS.iter().any(|word| comment.contains(word))
}

/// Routes and mappings such as `@ORM\Column` start with a capital, and tags for readers do not.
fn has_annotation(comment: &str) -> bool {
    let mut tags = comment.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    comment.starts_with("/**") && tags.any(|tag| tag.starts_with(char::is_uppercase) || PHPUNIT_TAGS.contains(&tag))
}
