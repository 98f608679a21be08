//! Svelte's templates, and the names that its scripts use without declaring them.

use lodemap_model::facts::{Expr, ExprId, Namespace, Role};
use lodemap_model::{Host, Name, Via};

use super::markup::{Attribute, Markup, Piece, Tag, Text};
use super::template::Template;
use crate::toolkit::syntax::Node;
use crate::typescript::variables::pattern_names;
use crate::typescript::{PROPERTY, Reader, unwrapped};

const RUNES: [&str; 7] = ["bindable", "derived", "effect", "host", "inspect", "props", "state"];

impl Reader<'_> {
    /// `$: name = value` declares its name.
    pub(super) fn declare_reactive(&mut self, script: Node<'_>) {
        let is_reactive = |statement: &Node<'_>| statement.field("label").is_some_and(|label| label.text() == "$");
        let mut names = Vec::new();
        for statement in script.children().filter(is_reactive) {
            let assignment = statement.field("body").and_then(Node::first).map(unwrapped);
            let left =
                assignment.filter(|node| node.kind() == "assignment_expression").and_then(|node| node.field("left"));
            pattern_names(left.filter(|left| left.field("object").is_none()), &mut names);
        }
        for name in names {
            if !self.untyped.contains_key(&(self.module.0, name.name())) {
                let def = self.bind_hidden(self.module.0, name.name(), name.span());
                self.untyped.insert((self.module.0, name.name()), def);
            }
        }
    }

    /// In a component of Svelte, `$name` is what the store `name` hands to its subscribers.
    pub(in crate::typescript) fn store_value(&mut self, node: Node<'_>) -> Option<ExprId> {
        self.component.filter(|component| component.host == Host::Svelte)?;
        let text = node.text().strip_prefix('$')?;
        if text.is_empty() || text.starts_with('$') {
            return None;
        }
        let name = Name::of(text);
        // A rune is followed by its arguments or its variant, and the value of a store called `state` may be too.
        let is_declared = self.untyped.contains_key(&(self.module.0, name)) || self.survey.imported.contains(&name);
        let is_called = node.source().get(node.span().end as usize..).is_some_and(|rest| rest.starts_with(['(', '<']));
        if RUNES.contains(&text) && (is_called || !is_declared) {
            return None;
        }
        let store = self.locals.get(name).unwrap_or_else(|| self.facts.named(name, Namespace::Value));
        self.facts.site(Role::Implicit(Via::Value), store, node);
        let subscribe = self.facts.member(store, Name::of("subscribe"), PROPERTY);
        let callable = self.facts.expected(subscribe, &[]);
        let value = self.facts.expr(Expr::Parameter { callable, index: 0 });
        Some(self.unchecked_if(true, value))
    }
}

impl<'m> Template<'_, '_, '_, 'm> {
    pub(super) fn svelte(&mut self, markup: &Markup<'m>) {
        // The promises of the `{#await}` blocks around this point.
        let mut promises = Vec::new();
        for piece in &markup.pieces {
            match piece {
                Piece::Open(tag) => self.svelte_tag(tag),
                Piece::Close(name) => self.leave(name),
                Piece::Braces(code) => self.braces(code.trim(), &mut promises),
            }
        }
    }

    fn svelte_tag(&mut self, tag: &Tag<'m>) {
        self.enter(tag.name.text);
        if tag.name.text.contains('.') || tag.name.text.starts_with(char::is_uppercase) {
            let component = self.path(tag.name);
            self.call(component, tag.name.start);
        }
        tag.attributes.iter().for_each(|attribute| self.svelte_attribute(attribute));
        if tag.is_empty {
            self.leave(tag.name.text);
        }
    }

    fn svelte_attribute(&mut self, Attribute { name, value, braces }: &Attribute<'_>) {
        if let Some((directive, argument)) = name.text.split_once(':') {
            let argument = name.part(argument.split('|').next().unwrap_or(argument));
            match directive {
                "let" => return self.variables(braces.first().copied().unwrap_or(argument), ExprId::ABSENT),
                "use" | "transition" | "in" | "out" | "animate" => {
                    let function = self.path(argument);
                    self.call(function, argument.start);
                }
                "bind" | "class" | "style" if value.is_none() => self.mention(argument.text, argument.start),
                _ => {}
            }
        }
        for code in braces.iter().map(|code| code.trim()) {
            self.expression(code.after("...").or(code.after("@attach")).unwrap_or(code));
        }
    }

    fn braces(&mut self, code: Text<'m>, promises: &mut Vec<ExprId>) {
        let has_keyword =
            code.text.starts_with(['#', ':', '@', '/']) && code.text[1..].starts_with(char::is_alphabetic);
        if !has_keyword {
            if !is_comment(code.text) {
                self.expression(code);
            }
            return;
        }
        let rest = code.part(code.text[1..].trim_start_matches(char::is_alphabetic));
        let keyword = &code.text[..code.text.len() - rest.text.len()];
        match keyword.split_at(1) {
            ("#", _) => self.enter(keyword),
            (":", _) => self.branch(),
            ("/", name) => {
                promises.pop_if(|_| name == "await");
                return self.leave(&format!("#{name}"));
            }
            _ => {}
        }
        match keyword {
            "#each" => self.each(rest),
            "#await" => {
                let (promise, variable) = rest.around(&["then", "catch"]).next().unzip();
                let promise = self.expression(promise.unwrap_or(rest));
                let value = self.reader.awaited(promise);
                promises.push(value);
                let is_settled = rest.around(&["then"]).next().is_some();
                variable
                    .into_iter()
                    .for_each(|name| self.variables(name, if is_settled { value } else { ExprId::ABSENT }));
            }
            ":then" => self.variables(rest, promises.last().copied().unwrap_or_default()),
            ":catch" => self.variables(rest, ExprId::ABSENT),
            ":else" => rest.trim().after("if").into_iter().for_each(|condition| _ = self.expression(condition)),
            "#snippet" => self.snippet(rest.trim()),
            "@const" => {
                if let Some((pattern, value)) = rest.around(&["="]).next() {
                    let value = self.expression(value);
                    self.variables(pattern, value);
                }
            }
            _ => _ = self.expression(rest),
        }
    }

    /// `items as item, index (key)`, of which all but the first part may be left out.
    fn each(&mut self, code: Text<'_>) {
        let Some((source, rest)) = code.around(&["as"]).last() else {
            let (source, index) = code.around(&[","]).next().unzip();
            self.expression(source.unwrap_or(code));
            return index.into_iter().for_each(|index| self.variables(index, ExprId::ABSENT));
        };
        let source = self.expression(source);
        let item = self.reader.facts.expr(Expr::Item(source));
        let (variables, key) = rest.around(&["("]).next().unzip();
        self.variables(variables.unwrap_or(rest), item);
        if let Some(key) = key.and_then(in_brackets) {
            self.expression(key);
        }
    }

    /// `name(parameters)`. The script sees the name too.
    fn snippet(&mut self, code: Text<'_>) {
        let name = code.text.split(['(', '<']).next().unwrap_or_default().trim();
        self.reader.bind_hidden(self.reader.module.0, Name::of(name), code.span());
        if let Some(parameters) = code.around(&["("]).next().and_then(|(_, rest)| in_brackets(rest)) {
            self.variables(parameters, ExprId::ABSENT);
        }
    }
}

/// What follows an opening bracket, up to the closing one.
fn in_brackets(rest: Text<'_>) -> Option<Text<'_>> {
    Some(rest.around(&[")"]).next()?.0)
}

fn is_comment(code: &str) -> bool {
    code.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).is_some_and(|(_, after)| after.is_empty())
}
