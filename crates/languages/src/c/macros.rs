//! `#define`. The grammar gives a macro's body as text, in which only the names are looked for.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use super::names::CALLEES;
use crate::toolkit::syntax::{Node, children_of};

const KEYWORDS: &str = "break case char const continue default defined do double else enum extern float for goto if \
    inline int long return short signed sizeof static struct switch typedef typeof union unsigned void volatile while";

/// Each costs a look at all the file's functions.
const MAX_PASTED: usize = 64;

/// The fixed part of a name that a macro makes with `##`.
pub(super) struct Pasted<'t> {
    owner: DefId,
    at: Node<'t>,
    part: &'t str,
    is_start: bool,
}

impl<'t> Reader<'_, 't> {
    /// A macro may use each function of its file whose name it can make.
    pub(super) fn link_pasted_names(&mut self, source: &str) {
        if self.pasted.is_empty() {
            return;
        }
        let mut functions: Vec<_> = self.symbols.iter().map(|(&start, &def)| (def, start as usize)).collect();
        functions.retain(|&(def, _)| matches!(self.facts.facts.def(def).kind, DefKind::Function(_)));
        functions.sort_unstable();
        for Pasted { owner, at, part, is_start } in std::mem::take(&mut self.pasted) {
            let outer = self.facts.enter(owner);
            for &(function, start) in &functions {
                let name = source[start..].split(|c| !is_letter(c)).next().unwrap_or_default();
                if name.starts_with(part) || !is_start && name.contains(part) {
                    self.facts.hand_over(function, at);
                }
            }
            self.facts.at = outer;
        }
    }

    pub(super) fn macro_definition(&mut self, node: Node<'t>) -> Option<()> {
        let list = node.field("parameters");
        let kind = if list.is_some() { DefKind::Function(Receiver::None) } else { DefKind::Variable };
        let def = self.define(kind, node.field("name")?);
        let value = self.facts.expr(Expr::Def(def));
        let name = self.facts.facts.def(def).name;
        self.contribute(0, if list.is_some() { Namespace::Value } else { Namespace::Field }, name, value);
        self.facts.modify(def, Modifiers::ALTERED);
        let unknown = self.unknown();
        self.facts.def_mut(def).declared = unknown;
        if let Some(list) = list {
            let label = |param: Node<'t>| if param.kind() == "..." { Binding::REST } else { param.name() };
            let params = list.tokens().filter(|param| matches!(param.kind(), "identifier" | "..."));
            self.facts.set_signature(
                def,
                &params.map(|param| (label(param), ExprId::ABSENT)).collect::<Vec<_>>(),
                unknown,
            );
        }
        let outer = self.facts.enter(def);
        let params: Vec<_> = children_of(list).map(Node::text).collect();
        let body = node.field("value");
        let alias = body.and_then(|body| self.names_in(body, &params));
        self.facts.at = outer;
        if let Some(alias) = alias.filter(|_| list.is_none()) {
            self.facts.def_mut(def).declared = alias;
        }
        Some(())
    }

    /// Returns what the body stands for, if it is one name.
    fn names_in(&mut self, body: Node<'t>, params: &[&str]) -> Option<ExprId> {
        let text = body.text();
        let mut last = None;
        for (start, word) in words(text) {
            let (before, after) = (text[..start].trim_end(), text[start + word.len()..].trim_start());
            let is_pasted = before.ends_with('#') || after.starts_with("##");
            if is_pasted && !params.contains(&word) && word.len() > 2 && self.pasted.len() < MAX_PASTED {
                self.pasted.push(Pasted {
                    owner: self.facts.at.owner,
                    at: body,
                    part: word,
                    is_start: !before.ends_with('#'),
                });
            }
            if is_pasted || params.contains(&word) || KEYWORDS.split(' ').any(|keyword| keyword == word) {
                continue;
            }
            let (name, at) = (Name::of(word), body.span().start + start as u32);
            let is_member = before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
            let named = if is_member {
                let namespace =
                    if after.starts_with('(') && !self.is_c() { Namespace::Value } else { Namespace::Field };
                self.facts.member(ExprId::ABSENT, name, Access::In(namespace))
            } else if before.ends_with("struct") || before.ends_with("union") {
                self.facts.named(name, Namespace::Tag)
            } else {
                self.in_first(None, name, &CALLEES)
            };
            if after.starts_with('(') {
                let rest = self.facts.expr(Expr::Spread(ExprId::ABSENT));
                let call = self.facts.call(named, &[rest]);
                self.facts.site_at(Role::Call, call, at);
            } else {
                self.facts.site_at(Role::Use(Via::Value), named, at);
            }
            last = Some(named).filter(|_| word == text.trim());
        }
        last
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The identifiers outside strings and before any `//`, each with where it starts. The grammar ends a body at `/*`.
pub(super) fn words(text: &str) -> Vec<(usize, &str)> {
    let mut words = Vec::new();
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.next() {
        match first {
            '"' | '\'' => {
                while let Some((_, inner)) = chars.next().filter(|&(_, inner)| inner != first) {
                    chars.next_if(|_| inner == '\\');
                }
            }
            '/' if text[start..].starts_with("//") => break,
            _ if is_letter(first) => {
                while chars.next_if(|&(_, next)| is_letter(next)).is_some() {}
                let end = chars.peek().map_or(text.len(), |&(end, _)| end);
                words.extend((!first.is_ascii_digit()).then_some((start, &text[start..end])));
            }
            _ => {}
        }
    }
    words
}
