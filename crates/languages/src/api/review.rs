//! A second look at the text of a file in which the facts show a fault.
//!
//! Faults are few, so what only they need is not kept as facts: the column, and the guards, directives and macros around it.

use lodemap_model::{BreakKind, Host, Language, Name, Proof, Span};

use super::code::code_of;
use super::extract::parse;
use super::words::{word_offsets, words};
use crate::toolkit::checks::{Chain, Checks, Spot};
use crate::toolkit::lines::Lines;
use crate::toolkit::profile::Profile;
use crate::toolkit::syntax::Syntax;

pub struct Review<'s> {
    path: &'s str,
    checks: &'static Checks,
    syntax: Syntax<'s>,
    lines: Lines,
}

/// Where a fault is.
pub struct Placed {
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What the code around it leaves to be proved.
    pub proof: Proof,
}

impl Checks {
    /// `None` for a language in outline.
    pub fn of(language: Language) -> Option<&'static Checks> {
        Profile::of(language).checks
    }
}

impl<'s> Review<'s> {
    /// `None` if the language is not checked, or the file is too costly to parse.
    pub fn of(path: &'s str, text: &'s str) -> Option<Review<'s>> {
        let code = code_of(path, text)?;
        // A notebook's cells run in any order, and its magics bring names, so nothing in its tree would be proof.
        let shown = if code.is_decoded() { "" } else { code.shown() };
        let syntax = parse(code.language, text, shown)?;
        Some(Review { path, checks: Checks::of(code.language)?, syntax, lines: Lines::of(text) })
    }

    /// Finds `name` on the line, or else the line's first token. A literal's field may be on a later line.
    pub fn place(&self, kind: BreakKind, line: u32, name: &str) -> Placed {
        let source = self.syntax.source;
        let rest = Span { start: self.lines.start_of(line), end: source.len() as u32 };
        let tokens = || self.syntax.starting_in(rest).filter(|node| node.is_leaf() && !node.is_comment());
        let is_on_line = |byte| self.lines.at(byte) == line;
        let near = tokens().take_while(|token| kind == BreakKind::UnknownField || is_on_line(token.span().start));
        let mut named = near.filter(|token| token.identifier() == name).peekable();
        // A line without tokens is a template's, whose conditions and whose framework's rules are not followed.
        let is_in_tree =
            Host::of_path(self.path).is_none() || tokens().next().is_some_and(|first| is_on_line(first.span().start));
        let Some(token) = named.peek().copied().or(tokens().next()).filter(|_| is_in_tree) else {
            let text = rest.of(source).lines().next().unwrap_or_default();
            let before = word_offsets(text, name).next().map_or("", |at| &text[..at]);
            return Placed { line, column: before.chars().count() as u32 + 1, proof: Proof::Lacking };
        };

        let start = token.span().start;
        let line = self.lines.at(start);
        let proof_at = |token| {
            let spot = Spot { kind, path: self.path, chain: Chain::to(token, self.syntax.root()) };
            if (self.checks.excuses)(&spot) {
                Proof::Lacking
            } else if (self.checks.doubts)(&spot) {
                Proof::FittedBefore
            } else {
                Proof::Shown
            }
        };
        // A name that the line does not spell came from a string, or through a variable from another line.
        let is_unspelt = named.peek().is_none() && matches!(kind, BreakKind::UnknownName | BreakKind::UnknownMember);
        let on_line = named.take_while(|other| self.lines.at(other.span().start) == line);
        let before = Span { start: self.lines.start_of(line), end: start };
        Placed {
            line,
            column: before.of(source).chars().count() as u32 + 1,
            proof: if is_unspelt { Proof::Lacking } else { on_line.map(proof_at).fold(proof_at(token), Proof::max) },
        }
    }

    /// Whether the file may define `name` in a way that the facts do not show.
    pub fn may_define(&self, name: &str) -> bool {
        (self.checks.may_define)(self.path, self.syntax.root(), name)
    }
}

/// The word of which `name` is the hash, in one of some texts or else in the language's library.
pub fn spelling<'t>(name: Name, language: Language, texts: &[&'t str]) -> Option<&'t str> {
    let is_meant = |word: &&str| Name::of(word) == name;
    // Names of private members and of packages have more than letters.
    let in_text = |text: &&'t str| {
        words(text)
            .find(is_meant)
            .or_else(|| text.split(|c: char| !c.is_alphanumeric() && !"#_$-".contains(c)).find(is_meant))
    };
    let profile = Profile::of(language);
    let [plain, objects] = profile.checks.map_or(["", ""], |checks| [checks.plain_types.0, checks.object_types.0]);
    let standard = [profile.rules.library, "default", plain, objects];
    // The library marks its own names for what the language spells as a keyword.
    texts.iter().find_map(in_text).or_else(|| Some(standard.iter().find_map(in_text)?.trim_start_matches('_')))
}
