//! The names that a format string captures, as `{PATH}` and `{:WIDTH$}` do.

use lodemap_model::facts::{Namespace, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use crate::toolkit::syntax::Node;

/// A name in a format string.
struct Capture<'t> {
    name: &'t str,
    /// From the start of the string's literal.
    offset: usize,
}

/// How many arguments always stand before the format string of a macro that is known to take one.
fn leading_arguments(name: &str) -> Option<usize> {
    Some(match name.strip_prefix("debug_").or(name.strip_prefix("prop_")).unwrap_or(name) {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" => 0,
        "panic" | "unreachable" | "todo" | "unimplemented" => 0,
        "trace" | "debug" | "info" | "warn" | "error" => 0,
        "anyhow" | "bail" | "eyre" | "format_err" => 0,
        "formatdoc" | "printdoc" | "eprintdoc" => 0,
        "write" | "writeln" | "writedoc" | "assert" | "ensure" | "log" | "event" => 1,
        "assert_eq" | "assert_ne" | "assert_matches" => 2,
        _ => return None,
    })
}

pub(super) fn takes_format(macro_name: Node<'_>) -> bool {
    leading_arguments(macro_name.text()).is_some()
}

impl Reader<'_, '_> {
    /// Records the uses in a macro's format string. In an unknown macro, a captured constant is only a candidate.
    pub(super) fn format_string(&mut self, macro_name: Node<'_>, tree: Node<'_>) {
        let leading = leading_arguments(macro_name.text());
        let arguments = arguments(tree);
        let mut rest = arguments.iter().skip(leading.unwrap_or(0));
        let Some(literal) = rest.find_map(|tokens| string_literal(tokens)) else { return };
        let mut given: Vec<_> = rest.filter_map(|tokens| label(tokens)).collect();
        given.sort_unstable();
        for Capture { name, offset } in captures(literal.text()) {
            let is_constant = name.starts_with(char::is_uppercase);
            let name = Name::of(name);
            if given.binary_search(&name).is_ok() || self.locals.get(name).or(self.generics.get(name)).is_some() {
                continue;
            }
            let role = match leading {
                None if is_constant => Role::Implicit(Via::Text),
                None => continue,
                // The macro around it may bind the name.
                Some(_) if self.in_template || (self.macro_depth > 0 && !is_constant) => Role::Implicit(Via::Value),
                Some(_) => Role::Use(Via::Value),
            };
            let value = self.facts.named(name, Namespace::Value);
            self.facts.site_at(role, value, literal.span().start + offset as u32);
        }
    }
}

/// The tokens of each argument. A comma in `::<A, B>` parts none.
fn arguments(tree: Node<'_>) -> Vec<Vec<Node<'_>>> {
    let mut tokens: Vec<_> = tree.tokens().filter(|token| !token.is_comment()).skip(1).collect();
    tokens.pop();
    let mut arguments = Vec::new();
    let mut argument: Vec<Node<'_>> = Vec::new();
    let mut open_angles = 0_usize;
    for token in tokens {
        match token.text() {
            "," | ";" if open_angles == 0 => {
                arguments.push(std::mem::take(&mut argument));
                continue;
            }
            "<" if open_angles > 0 || argument.last().is_some_and(|last| last.text() == "::") => open_angles += 1,
            closing @ (">" | ">>") => open_angles = open_angles.saturating_sub(closing.len()),
            _ => {}
        }
        argument.push(token);
    }
    arguments.push(argument);
    arguments
}

fn string_literal<'t>(argument: &[Node<'t>]) -> Option<Node<'t>> {
    let &[only] = argument else { return None };
    (only.kind().ends_with("string_literal") && only.text().starts_with(['"', 'r'])).then_some(only)
}

/// The `name` of `name = value`.
fn label(argument: &[Node<'_>]) -> Option<Name> {
    let [name, sign, ..] = argument else { return None };
    (sign.text() == "=").then(|| name.name())
}

fn captures(literal: &str) -> Vec<Capture<'_>> {
    let has_escapes = literal.starts_with('"');
    let mut captures = Vec::new();
    let mut chars = literal.char_indices().peekable();
    while let Some((at, character)) = chars.next() {
        match character {
            // The braces of `\u{fe}` open no placeholder.
            '\\' if has_escapes && chars.next_if(|&(_, next)| next == 'u').is_some() => _ = chars.next(),
            '\\' if has_escapes => _ = chars.next(),
            '{' if chars.next_if(|&(_, next)| next == '{').is_none() => {
                let Some((end, _)) = chars.find(|&(_, closing)| closing == '}') else { break };
                let names = placeholder_names(&literal[at + 1..end]);
                captures.extend(names.map(|name| Capture { name, offset: at }));
            }
            _ => {}
        }
    }
    captures
}

/// The value, the width and the precision that `value:>width$.precision$` names.
fn placeholder_names(placeholder: &str) -> impl Iterator<Item = &str> {
    let is_word = |character: char| character == '_' || character.is_alphanumeric();
    let (value, specification) = placeholder.split_once(':').unwrap_or((placeholder, ""));
    // What stands before an alignment is the character to fill with.
    let specification = specification.rsplit(['<', '^', '>']).next().unwrap_or(specification);
    let counts = specification.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
    let counts = counts.filter_map(move |part| part.rsplit(|character| !is_word(character)).next());
    let names = std::iter::once(value.trim_end()).chain(counts.map(|count| count.trim_start_matches('0')));
    names.filter(move |name| name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(is_word))
}
