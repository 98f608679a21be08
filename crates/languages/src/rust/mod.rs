//! Rust.

mod attributes;
mod blocks;
mod calls;
mod cargo;
mod checks;
mod conditions;
mod derives;
mod expressions;
mod formats;
mod fragment;
mod gates;
mod headers;
mod imports;
mod items;
mod layout;
mod literals;
mod macros;
mod modifiers;
mod patterns;
mod profile;
mod scaffolding;
pub(crate) mod snapshots;
mod templates;
mod testing;
mod tokens;
mod types;

use lodemap_model::facts::{ExprId, Role, ScopeId};
use lodemap_model::{Flags, Name, Span, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

struct Reader<'a, 's> {
    facts: &'a mut Builder,
    parser: &'a mut Parser<'s>,
    locals: Locals,
    /// The type parameters in scope, and `Self`.
    generics: Locals,
    /// The inline modules around this point.
    modules: Vec<items::InlineModule>,
    /// What the innermost `loop` gives.
    breaks: Vec<ExprId>,
    /// The structs and enums so far.
    data_types: FxHashSet<(ScopeId, Name)>,
    /// This file's macros, and whether each writes a test.
    macros: FxHashMap<Name, bool>,
    /// Those of them whose value can be worked out where they are used.
    templates: FxHashMap<Name, templates::Template>,
    /// The index of each binding that has a condition, with that condition.
    conditions: Vec<(usize, ExprId)>,
    /// The arguments of each `cfg` on what is around this point.
    cfgs: Vec<String>,
    /// The number of macro calls around this point.
    macro_depth: usize,
    /// Inside `macro_rules!`, where nothing is defined until the macro is used.
    in_template: bool,
    /// Among the items that a macro is given, and may change as it likes.
    in_rewriting_macro: bool,
}

fn read(_: &str, root: Node<'_>, parser: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    let is_gated = root.children().any(|item| item.kind() == "inner_attribute_item" && item.text() == "#![cfg(test)]");
    facts.at.in_test_code |= is_gated;
    file.flags |= Flags::TEST_CODE.when(is_gated);
    let mut docs = root.tokens().filter(|node| node.is_comment() && node.field("inner").is_some()).map(Node::span);
    file.doc = docs.next().map(|first| Span { end: docs.last().unwrap_or(first).end, ..first }).unwrap_or_default();
    let mut reader = Reader {
        facts,
        parser,
        locals: Locals::default(),
        generics: Locals::default(),
        modules: Vec::new(),
        breaks: Vec::new(),
        data_types: FxHashSet::default(),
        macros: FxHashMap::default(),
        templates: FxHashMap::default(),
        conditions: Vec::new(),
        cfgs: Vec::new(),
        macro_depth: 0,
        in_template: false,
        in_rewriting_macro: false,
    };
    reader.items(root, &items::Container::module(ScopeId::FILE));
    reader.bind_conditions();
    tokens::of(root)
}

impl Reader<'_, '_> {
    /// A template's names are only candidates, since it is completed where it is used.
    fn site(&mut self, role: Role, expr: ExprId, at: Node<'_>) {
        let role = match role {
            Role::Call if self.in_template => Role::TemplateCall,
            // A word among a macro's arguments need not be a name.
            Role::Use(via) if self.macro_depth > 0 => Role::Implicit(via),
            Role::Import | Role::Submodule if self.in_template => return,
            role => role,
        };
        self.facts.site(role, expr, at);
    }
}

fn is_capitalised(node: Node<'_>) -> bool {
    node.identifier().starts_with(char::is_uppercase)
}
