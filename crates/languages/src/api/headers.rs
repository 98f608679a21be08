//! The parts of a definition's header and documentation.

use lodemap_model::Language;

use crate::toolkit::profile::Profile;

/// What opens a line of documentation. The marks of lists and headings go too, so the set is the same in all languages.
const DOC_OPENINGS: [char; 6] = ['/', '!', '*', '#', '"', '\''];
const DOC_CLOSINGS: [&str; 3] = ["*/", "\"\"\"", "'''"];

/// A function's header, around its name.
pub struct FunctionHeader<'h> {
    pub is_async: bool,
    /// All after the name.
    pub parameters: &'h str,
}

impl<'h> FunctionHeader<'h> {
    /// `None` unless the name follows a keyword or a receiver, or starts the header, as that of a method may.
    pub fn of(language: Language, header: &'h str, name: &str) -> Option<FunctionHeader<'h>> {
        let showing = &Profile::of(language).showing;
        let split_at_name = |before: &str| header.split_once(&format!("{before}{name}"));
        let after_keyword = showing.function_keyword.and_then(split_at_name);
        let after_receiver = || {
            let start = showing.receiver_start?;
            split_at_name(") ").filter(|(before, _)| before.starts_with(start))
        };
        let at_start = || Some(("", header.strip_prefix(name).filter(|rest| rest.starts_with('('))?));
        let (before, parameters) = after_keyword.or_else(after_receiver).or_else(at_start)?;
        Some(FunctionHeader { is_async: before.contains("async"), parameters })
    }
}

/// The words of a header, without the bounds at its end.
pub fn header_words(language: Language, header: &str) -> impl Iterator<Item = &str> {
    let bounds_keyword = Profile::of(language).showing.bounds_keyword;
    header.split_whitespace().take_while(move |&word| Some(word) != bounds_keyword)
}

/// Whether the header of a class names a base, which may lie outside the workspace.
pub fn names_a_base(language: Language, header: &str) -> bool {
    let header = header.split_whitespace().collect::<Vec<_>>().join(" ");
    Profile::of(language).showing.base_marks.iter().any(|mark| header.contains(mark))
}

/// The first paragraph of a doc comment or docstring, on one line and without markers.
pub fn first_paragraph(language: Language, doc: &str) -> String {
    let showing = &Profile::of(language).showing;
    let lines = doc.trim_start().trim_start_matches(showing.docstring_prefixes).lines().map(without_markers);
    let paragraph: Vec<_> = lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty()).collect();
    (showing.without_markup)(paragraph.join(" "))
}

/// Whether a line is a link in a chain of calls, and continues the one before it. Both are trimmed.
///
/// The comments of all languages count, since a template or a component may hold any.
pub fn continues_chain(before: &str, line: &str) -> bool {
    let is_link = line.starts_with('.') && !line.starts_with("..");
    is_link && !before.is_empty() && !Profile::all().any(|profile| before.starts_with(profile.showing.comment_starts))
}

fn without_markers(line: &str) -> &str {
    let opened = line.trim().trim_start_matches(DOC_OPENINGS);
    DOC_CLOSINGS.iter().fold(opened, |line, closing| line.trim_end_matches(closing)).trim()
}
