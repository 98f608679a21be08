//! The tokens of PHP, and the comments that its tools obey.

use crate::toolkit::tokens::Spelling;

pub(super) const SPELLING: Spelling = Spelling { unwritten: &["\n"], is_directive: has_annotation, ..Spelling::PLAIN };

const PHPUNIT_TAGS: [&str; 9] =
    ["test", "dataProvider", "depends", "before", "after", "beforeClass", "afterClass", "requires", "testWith"];

/// Routes and mappings such as `@ORM\Column` start with a capital, and tags for readers do not.
fn has_annotation(comment: &str) -> bool {
    let mut tags = comment.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    comment.starts_with("/**") && tags.any(|tag| tag.starts_with(char::is_uppercase) || PHPUNIT_TAGS.contains(&tag))
}
