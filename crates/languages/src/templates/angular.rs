//! Angular's templates: the members, elements, attributes and pipes that they use.

use std::collections::BTreeSet;

use lodemap_model::{Markup, Name, Step};
use rustc_hash::FxHashMap;

use super::scan::Token::{self, Sign, Word};
use super::scan::{is_in_word, pieces, quoted, split_before, tokens};

/// A longer way to a member is not followed.
const MAX_STEPS: usize = 16;

/// The way from the component to a value. `None` if it is not known.
type Way = Option<Vec<Step>>;

#[derive(Default)]
struct Reader<'t> {
    members: BTreeSet<Vec<Step>>,
    elements: BTreeSet<Name>,
    attributes: BTreeSet<Name>,
    bindings: BTreeSet<Name>,
    pipes: BTreeSet<Name>,
    /// The template's own variables. Each lasts until another takes its name.
    locals: FxHashMap<&'t str, Way>,
}

/// A variable whose value is being read.
struct Declared<'t> {
    name: &'t str,
    is_item: bool,
}

/// `None` for plain markup.
pub(super) fn of_file(text: &str) -> Option<Markup> {
    let markup = read(text, None);
    let is_plain = markup.members.is_empty() && markup.elements.is_empty() && markup.pipes.is_empty();
    // Attributes alone may be directives, but a whole page is no component's.
    let is_fragment = !markup.attributes.is_empty() && !text.contains("<html") && !text.contains("<svg");
    (!is_plain || is_fragment).then_some(markup)
}

/// Each `template: "…"` in a module, as that of the next class.
pub(super) fn inline(mut text: &str) -> Vec<Markup> {
    let mut found = Vec::new();
    while let Some((_, after)) = text.split_once("template:") {
        text = after.trim_start();
        let Some(quote) = text.chars().next().filter(|c| matches!(c, '`' | '"' | '\'')) else { continue };
        let (template, after) = quoted(&text[1..], quote);
        let mut keywords = after.match_indices("class ").filter(|&(at, _)| starts_declaration(&after[..at]));
        let Some((at, keyword)) = keywords.next() else { break };
        let (class, rest) = split_before(after[at + keyword.len()..].trim_start(), |c| !is_in_word(c));
        found.push(read(template, Some(Name::of(class))));
        text = rest;
    }
    found
}

/// Whether `class` after this text is the keyword, and no word of a comment or of a style.
fn starts_declaration(before: &str) -> bool {
    [")", "export", "default", "abstract"].iter().any(|ending| before.trim_end().ends_with(ending))
}

fn read(mut text: &str, class: Option<Name>) -> Markup {
    let mut reader = Reader::default();
    while let Some(start) = text.find(['<', '{', '@']) {
        let (sign, rest) = text[start..].split_at(1);
        text = match sign {
            "<" if rest.starts_with("!--") => past(rest, "-->").1,
            "<" if rest.starts_with(char::is_alphabetic) => reader.element(rest),
            "{" if let Some(inside) = rest.strip_prefix('{') => {
                let (code, after) = past(inside, "}}");
                reader.expression(&tokens(code));
                after
            }
            "@" => reader.block(rest),
            _ => rest,
        };
    }
    let Reader { members, elements, attributes, bindings, pipes, .. } = reader;
    Markup {
        class,
        members: Vec::from_iter(members),
        elements: Vec::from_iter(elements),
        attributes: Vec::from_iter(attributes),
        bindings: Vec::from_iter(bindings),
        pipes: Vec::from_iter(pipes),
    }
}

impl<'t> Reader<'t> {
    /// Reads a start tag from its name on, and returns what follows it.
    fn element(&mut self, text: &'t str) -> &'t str {
        let (tag, mut rest) = split_before(text, |c| c.is_whitespace() || matches!(c, '>' | '/'));
        let component = tag.contains('-').then(|| Name::of(tag));
        self.elements.extend(component);
        let mut attributes = Vec::new();
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '/' | '='));
            if rest.is_empty() || rest.starts_with('>') {
                break;
            }
            let (name, after) = split_before(rest, |c| c.is_whitespace() || matches!(c, '=' | '>' | '/'));
            let (value, after) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
                Some(value) if value.starts_with(['"', '\'']) => past(&value[1..], &value[..1]),
                Some(value) => split_before(value, |c| c.is_whitespace() || c == '>'),
                None => ("", after),
            };
            attributes.push((name, value));
            rest = after;
        }
        // A structural directive declares its variables for the other attributes, wherever it stands.
        attributes.sort_by_key(|(name, _)| !name.starts_with(['*', '#']));
        attributes.into_iter().for_each(|(name, value)| self.attribute(component, name, value));
        if matches!(tag, "script" | "style") { past(rest, "</").1 } else { rest }
    }

    fn attribute(&mut self, component: Option<Name>, name: &'t str, value: &'t str) {
        if let Some(local) = name.strip_prefix('#').or(name.strip_prefix("let-")) {
            self.locals.insert(local, None);
            return;
        }
        let bare = name.trim_matches(['[', ']', '(', ')', '*']);
        let key = Name::of(bare);
        self.bindings.extend(component.map(|component| component.and(key)));
        // The selector of a directive has a prefix, which tells it from the attributes of HTML.
        if bare.contains(|c: char| c.is_uppercase() || c == '-') {
            self.attributes.insert(key);
            self.bindings.insert(key.and(key));
        }
        if bare != name {
            self.expression(&tokens(value));
        } else {
            pieces(value, &[("{{", "}}")]).into_iter().for_each(|piece| self.expression(&tokens(piece.code)));
        }
    }

    /// Reads the head of `@if (…)` and its like, and returns what follows it.
    fn block(&mut self, text: &'t str) -> &'t str {
        let (keyword, rest) = split_before(text, |c| !is_in_word(c));
        if keyword == "let" {
            let (code, after) = past(text, ";");
            self.expression(&tokens(code));
            return after;
        }
        let head = rest.trim_start().trim_start_matches("if").trim_start();
        if !matches!(keyword, "if" | "else" | "for" | "switch" | "case" | "defer") || !head.starts_with('(') {
            return rest;
        }
        let mut depth = 0;
        let (code, after) = split_before(head, |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        self.expression(&tokens(&code[1..]));
        after
    }

    fn expression(&mut self, tokens: &[Token<'t>]) {
        let mut way: Way = None;
        // For each open bracket, the value after its end. That of a mere group is the value inside.
        let mut open: Vec<Option<Way>> = Vec::new();
        let mut declared = None;
        for (at, &token) in tokens.iter().enumerate() {
            match (&tokens[..at], token, &tokens[at + 1..]) {
                ([.., Sign('.')], Word(name), _) => way = self.member(way, name),
                ([.., before, Sign('|')], Word(pipe), _) if *before != Sign('|') => {
                    self.pipes.insert(Name::of(pipe));
                    way = then(way.filter(|_| pipe == "async"), Step::Awaited);
                }
                ([.., Word("as")], Word(name), _) => _ = self.locals.insert(name, way.clone()),
                (_, Word(name), [Word("of"), ..]) => declared = Some(Declared { name, is_item: true }),
                ([.., Word("let")], Word(name), _) => {
                    declared = Some(Declared { name, is_item: false });
                    way = None;
                }
                (_, Word("as" | "let" | "of" | "track"), _) => {}
                ([.., Sign('{' | ',')], Word(_), [Sign(':'), ..]) => way = None,
                (_, Word("this"), _) => way = Some(Vec::new()),
                (_, Word(name), _) => way = self.variable(name),
                ([.., Word(_) | Sign(')' | ']' | '!' | '.')], Sign(bracket @ ('(' | '[')), _) if way.is_some() => {
                    open.push(Some(then(way.take(), if bracket == '(' { Step::Call } else { Step::Item })));
                }
                ([.., Word(_) | Sign(')' | ']')], Sign('('), _) | (_, Sign('['), _) => open.push(Some(None)),
                (_, Sign('('), _) => open.push(None),
                (_, Sign(')' | ']'), _) => way = open.pop().flatten().unwrap_or(way),
                (_, Sign(';'), _) => self.declare(declared.take(), &way),
                (_, Sign('.' | '!' | '|'), _) | (_, Sign('?'), [Sign('.'), ..]) => {}
                _ => way = None,
            }
        }
        self.declare(declared, &way);
    }

    fn variable(&mut self, name: &str) -> Way {
        match self.locals.get(name) {
            Some(local) => local.clone(),
            None if name.starts_with(|c: char| c.is_ascii_digit()) => None,
            None => self.member(Some(Vec::new()), name),
        }
    }

    fn member(&mut self, of: Way, name: &str) -> Way {
        let way = then(of, Step::Member(Name::of(name)))?;
        self.members.insert(way.clone());
        Some(way)
    }

    fn declare(&mut self, declared: Option<Declared<'t>>, value: &Way) {
        if let Some(Declared { name, is_item }) = declared {
            self.locals.insert(name, if is_item { then(value.clone(), Step::Item) } else { value.clone() });
        }
    }
}

fn then(way: Way, step: Step) -> Way {
    let mut way = way.filter(|way| way.len() < MAX_STEPS)?;
    way.push(step);
    Some(way)
}

/// What is before and after a closing delimiter. Without one, all is before.
fn past<'t>(text: &'t str, closer: &str) -> (&'t str, &'t str) {
    text.split_once(closer).unwrap_or((text, ""))
}
