//! The tokens of the languages in outline, and the comments that their tools obey.

use crate::toolkit::tokens::Spelling;

pub(super) const C_LIKE: Spelling = Spelling { unwritten: &["\n"], ..Spelling::PLAIN };
pub(super) const RUBY: Spelling =
    Spelling { sequences: &["body_statement", "block_body", "then"], is_directive: is_magic, ..C_LIKE };
pub(super) const SWIFT: Spelling = Spelling { sequences: &["statements"], ..C_LIKE };
pub(super) const SHELL: Spelling = Spelling { unwritten: &["\n", ";"], ..C_LIKE };

const MAGIC_WORDS: [&str; 6] =
    ["coding:", "frozen_string_literal:", "shareable_constant_value:", "warn_indent:", "typed:", ":nocov:"];

fn is_magic(comment: &str) -> bool {
    MAGIC_WORDS.iter().any(|word| comment.contains(word))
}
