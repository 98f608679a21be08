//! What the templates of Vue and Svelte have in common: expressions, variables and the tags that scope them.

use lodemap_model::facts::{Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Name, Span, Via};
use rustc_hash::FxHashSet;

use super::markup::Text;
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::locals::Mark;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::{Node, children_of};
use crate::typescript::variables::Place;
use crate::typescript::{PROPERTY, Reader};

/// A closing tag ends no more than this many tags that lack their own.
const MAX_UNCLOSED: usize = 16;

/// What an attribute may spell in place of a sign, each with the sign in as many bytes.
const ENTITIES: [(&str, &str); 5] =
    [("&amp;&amp;", "&&        "), ("&lt;=", "<=   "), ("&gt;=", ">=   "), ("&lt;", "<   "), ("&gt;", ">   ")];

pub(super) struct Template<'r, 'a, 's, 'm> {
    pub(super) reader: &'r mut Reader<'a>,
    parser: &'r mut Parser<'s>,
    pub(super) class: Class,
    /// The values whose members are in scope, before and after the script's own names.
    pub(super) before_script: Vec<ExprId>,
    pub(super) after_script: Vec<ExprId>,
    /// Stands for a name that nothing here declares, where that is no mistake.
    pub(super) undeclared: Option<ExprId>,
    /// It binds each name that the template uses. So the check, which cannot know a plugin's globals, misses none.
    scope: ScopeId,
    bound: FxHashSet<Name>,
    /// The tags and blocks around this point.
    open: Vec<(&'m str, [Mark; 2])>,
}

impl<'r, 'a, 's, 'm> Template<'r, 'a, 's, 'm> {
    pub(super) fn new(reader: &'r mut Reader<'a>, parser: &'r mut Parser<'s>, class: Class) -> Self {
        reader.facts.enter_block();
        Template {
            scope: reader.facts.at.scope,
            reader,
            parser,
            class,
            before_script: Vec::new(),
            after_script: Vec::new(),
            undeclared: None,
            bound: FxHashSet::default(),
            open: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, name: &'m str) {
        self.open.push((name, [self.reader.locals.mark(), self.reader.annotations.mark()]));
    }

    pub(super) fn leave(&mut self, name: &str) {
        let Some(inner) = self.open.iter().rev().take(MAX_UNCLOSED).position(|(open, _)| *open == name) else { return };
        let index = self.open.len() - 1 - inner;
        let (_, [locals, annotations]) = self.open[index];
        self.open.truncate(index);
        self.reader.locals.undo(locals);
        self.reader.annotations.undo(annotations);
    }

    /// Starts another branch of the innermost block, without the variables of the one before.
    pub(super) fn branch(&mut self) {
        if let Some(&(name, _)) = self.open.iter().rev().take(MAX_UNCLOSED).find(|(name, _)| name.starts_with('#')) {
            self.leave(name);
            self.enter(name);
        }
    }

    pub(super) fn expression(&mut self, code: Text<'_>) -> ExprId {
        self.fragment("(", code, "\n)", |reader, node| reader.optional(node.first())).unwrap_or_default()
    }

    pub(super) fn statements(&mut self, code: Text<'_>) {
        self.fragment("{", code, "\n}", |reader, node| reader.statement(node));
    }

    /// Reads a list of patterns, whose names become variables. The first is matched with `value`.
    pub(super) fn variables(&mut self, code: Text<'_>, value: ExprId) {
        self.fragment("(", code, "\n)=>0", |reader, node| {
            let mut value = Some(value);
            for parameter in children_of(node.first().and_then(|function| function.field("parameters"))) {
                let given = value.take().unwrap_or_default();
                let declared = reader.annotation(parameter.field("type"));
                reader.optional(parameter.field("value"));
                let value = if declared == ExprId::ABSENT { given } else { declared };
                reader.pattern(parameter.field("pattern"), value, Place::Local);
            }
        });
    }

    /// Records a use of a name that is not spelt as code would, and that may well mean nothing in the workspace.
    pub(super) fn mention(&mut self, name: &str, at: u32) {
        let value = self.named(name);
        self.reader.facts.site_at(Role::Implicit(Via::Value), value, at);
    }

    /// What a name such as `Menu.Item` means here.
    pub(super) fn path(&mut self, path: Text<'_>) -> ExprId {
        let mut names = path.text.split('.');
        let mut value = self.named(names.next().unwrap_or_default());
        for name in names {
            self.reader.facts.site_at(Role::Use(Via::Value), value, path.start);
            value = self.reader.facts.member(value, Name::of(name), PROPERTY);
        }
        value
    }

    /// Records a call whose arguments the framework passes.
    pub(super) fn call(&mut self, callee: ExprId, at: u32) {
        let arguments = self.reader.facts.expr(Expr::Spread(ExprId::ABSENT));
        let call = self.reader.facts.call(callee, &[arguments]);
        self.reader.facts.site_at(Role::Call, call, at);
    }

    pub(super) fn in_script(&mut self, name: Name) -> ExprId {
        self.reader.facts.expr(Expr::Name { scope: self.reader.module.0, name, namespace: Namespace::Value })
    }

    pub(super) fn unknown_variable(&mut self) -> ExprId {
        let def = self.reader.bind_hidden(self.scope, Name::of("<undeclared>"), Span::default());
        self.reader.facts.expr(Expr::Def(def))
    }

    fn named(&mut self, name: &str) -> ExprId {
        self.bind(name);
        self.reader
            .locals
            .get(Name::of(name))
            .unwrap_or_else(|| self.reader.facts.named(Name::of(name), Namespace::Value))
    }

    fn bind(&mut self, text: &str) {
        let name = Name::of(text);
        if !self.bound.insert(name) {
            return;
        }
        let own = self.in_script(name);
        let facts = &mut *self.reader.facts;
        let mut readings: Vec<_> =
            self.before_script.iter().map(|&owner| facts.member(owner, name, PROPERTY)).collect();
        readings.push(own);
        readings.extend(self.after_script.iter().map(|&owner| facts.member(owner, name, PROPERTY)));
        readings.extend(if text.starts_with('$') { Some(self.unknown_variable()) } else { self.undeclared });
        let value = self.reader.facts.of_list(&readings, Expr::First);
        self.reader.facts.bind(self.scope, Namespace::Value, name, value, false);
    }

    /// Parses `code` between two texts, and hands `read` the statement. `opening` takes the place of the byte before it.
    fn fragment<T>(
        &mut self,
        opening: &str,
        code: Text<'_>,
        closing: &str,
        read: impl FnOnce(&mut Reader<'a>, Node<'_>) -> T,
    ) -> Option<T> {
        if code.text.trim().is_empty() {
            return None;
        }
        let mut text = [opening, code.text, closing].concat();
        if text.contains('&') {
            text = ENTITIES.iter().fold(text, |text, (entity, sign)| text.replace(entity, sign));
        }
        let syntax = self.parser.parse_fragment(text.as_bytes(), code.start.checked_sub(1)?)?;
        if syntax.error.or(syntax.cut).is_some() {
            self.parser.embedded_error.get_or_insert(code.start);
        }
        let is_name = |node: &Node<'_>| matches!(node.kind(), "identifier" | "shorthand_property_identifier");
        syntax.root().descendants().filter(is_name).for_each(|name| self.bind(name.text()));
        Some(read(self.reader, syntax.root().first()?))
    }
}
