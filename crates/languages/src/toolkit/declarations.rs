//! What the languages of braces and comments have in common: declarations with docs, signatures and type parameters.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, List, Namespace, Receiver, Role, ScopeId};
use lodemap_model::{Layout, Name, Span, SymbolKind, Via};

use super::builder::Builder;
use super::locals::Locals;
use super::outline::Draft;
use super::syntax::Node;

/// A declaration, with what stands before it and belongs to it.
#[derive(Clone, Copy)]
pub(crate) struct Item<'t> {
    pub(crate) node: Node<'t>,
    /// Before the node if it has decorators or overloads there.
    pub(crate) start: u32,
    pub(crate) doc: Span,
}

/// A class whose body is being read.
#[derive(Clone, Copy)]
pub(crate) struct Class {
    pub(crate) def: DefId,
    pub(crate) members: ScopeId,
    pub(crate) superclass: ExprId,
}

/// A function's parameters: each one's label and written type.
pub(crate) type Parameters = Vec<(Name, ExprId)>;

/// Whether what several names share, as `a, b T` does, may be read once for each of them.
///
/// Larger syntax is read for the first name alone. It may hold such declarations itself, and the work would multiply.
pub(crate) fn is_repeatable(shared: Option<Node<'_>>) -> bool {
    const MAX_NODES: usize = 40;
    shared.is_none_or(|node| node.descendants().nth(MAX_NODES).is_none())
}

impl<'t> Item<'t> {
    pub(crate) fn bare(node: Node<'t>) -> Item<'t> {
        Item { node, start: node.span().start, doc: Span::default() }
    }

    /// The children of a node, each with the comments on the lines right above it.
    pub(crate) fn all_in(parent: Node<'t>) -> Vec<Item<'t>> {
        let breaks = |from: u32, to: u32| Span { start: from, end: to }.of(parent.source()).matches('\n').count();
        let mut items = Vec::new();
        let mut doc = Span::default();
        let mut code_end = None;
        for node in parent.tokens() {
            let span = node.span();
            if !doc.is_empty() && breaks(doc.end, span.start) > 1 {
                doc = Span::default();
            }
            if !node.is_comment() {
                items.extend(node.is_named().then_some(Item { doc, ..Item::bare(node) }));
                doc = Span::default();
                code_end = if node.text().trim().is_empty() { code_end } else { Some(span.end) };
            } else if code_end.is_none_or(|end| breaks(end, span.start) > 0) {
                doc = Span { start: if doc.is_empty() { span.start } else { doc.start }, end: span.end };
            }
        }
        items
    }
}

impl Builder {
    /// Makes `def` the symbol that `item` declares. Its signature ends where `body` starts.
    pub(crate) fn declare(
        &mut self,
        def: DefId,
        kind: SymbolKind,
        name: Span,
        item: Item<'_>,
        body: Option<Node<'_>>,
    ) -> &mut Draft {
        let whole = item.node.span();
        let source = item.node.source();
        let header = Span { end: body.map_or(whole.end, |body| body.span().start), ..whole };
        let length = header.of(source).trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '=' | ';')).len();
        let start = if item.doc.is_empty() { item.start } else { item.doc.start };
        let draft = self.symbol_at(def, kind, name, Span { start, ..whole });
        draft.start = item.start;
        draft.doc = item.doc;
        draft.signature = Span { end: header.start + length as u32, ..header };
        draft
    }

    /// Binds a definition under its own name, for all to see.
    pub(crate) fn bind_def(&mut self, scope: ScopeId, namespace: Namespace, def: DefId) {
        let name = self.facts.def(def).name;
        let value = self.expr(Expr::Def(def));
        self.bind(scope, namespace, name, value, true);
    }

    /// Adds a definition to the file's package.
    pub(crate) fn bind_in_package(&mut self, namespace: Namespace, name: Name, def: DefId) {
        let value = self.expr(Expr::Def(def));
        self.bind(ScopeId::FILE, namespace, name, value, true);
        self.summary.declared.push(name);
    }

    /// Lets the file see the rest of its package. Of its glob imports, this one wins if it is made last.
    pub(crate) fn import_own_package(&mut self) {
        let package = self.own_package();
        self.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, package, false);
    }

    pub(crate) fn own_package(&mut self) -> ExprId {
        let file = self.expr(Expr::Module(ScopeId::FILE));
        self.member(file, Layout::PARENT, Access::Step)
    }

    /// The module at a path that the layout resolves.
    pub(crate) fn imported(&mut self, path: &str) -> ExprId {
        self.summary.imports.push(path.to_owned());
        self.package_at(path)
    }

    /// Defines type parameters, and puts them among `names`.
    pub(crate) fn type_parameters<'t>(
        &mut self,
        params: impl Iterator<Item = Node<'t>>,
        names: &mut Locals,
    ) -> Vec<DefId> {
        let define = |name: Node<'_>| {
            let param = self.def(DefKind::TypeParam, name.name(), name.span());
            names.set(name.name(), self.expr(Expr::Def(param)));
            param
        };
        params.map(define).collect()
    }

    pub(crate) fn set_generics(&mut self, def: DefId, params: &[DefId]) {
        let params: Vec<_> = params.iter().map(|&param| self.expr(Expr::Def(param))).collect();
        self.def_mut(def).generics = self.list(&params);
    }

    /// The receiver, which these languages only write for an extension, is the first parameter of a method.
    pub(crate) fn set_signature(&mut self, def: DefId, params: &[(Name, ExprId)], result: ExprId) {
        let kind = self.facts.def(def).kind;
        let is_unwritten = kind.has_receiver() && kind != DefKind::Function(Receiver::Extension);
        let receiver = is_unwritten.then_some((Binding::EVERY, ExprId::ABSENT));
        self.def_mut(def).params = self.of_labelled(receiver.into_iter().chain(params.iter().copied()));
        self.def_mut(def).declared = result;
    }

    pub(crate) fn of_labelled(&mut self, pairs: impl IntoIterator<Item = (Name, ExprId)>) -> List {
        let all: Vec<_> = pairs.into_iter().map(|(label, value)| self.expr(Expr::Labelled { label, value })).collect();
        self.list(&all)
    }

    pub(crate) fn callable(&mut self, params: &[(Name, ExprId)], result: ExprId) -> ExprId {
        let params: Vec<_> = params.iter().map(|&(_, declared)| declared).collect();
        self.of_list(&params, |params| Expr::Callable { params, result })
    }

    pub(crate) fn instance(&mut self, path: ExprId, args: &[ExprId]) -> ExprId {
        self.of_list(args, |args| Expr::Instance { path, args })
    }

    /// Gives a definition the scope of its members, as a class that extends nothing so far.
    pub(crate) fn class(&mut self, def: DefId) -> Class {
        Class { def, members: self.members(def), superclass: ExprId::ABSENT }
    }

    /// A value of a class of this file.
    pub(crate) fn instance_of(&mut self, class: DefId) -> ExprId {
        let path = self.expr(Expr::Def(class));
        self.instance(path, &[])
    }

    pub(crate) fn named(&mut self, name: Name, namespace: Namespace) -> ExprId {
        self.expr(Expr::Name { scope: self.at.scope, name, namespace })
    }

    /// The result of a method that the library declares to stand for syntax.
    pub(crate) fn protocol(&mut self, receiver: ExprId, method: &str) -> ExprId {
        let method = self.member(receiver, Name::of(method), Access::In(Namespace::Value));
        self.call(method, &[])
    }

    /// Records that whatever holds a function that is written in a value may have it called.
    pub(crate) fn hand_over(&mut self, function: DefId, at: Node<'_>) {
        let function = self.expr(Expr::Def(function));
        self.site(Role::Implicit(Via::Callback), function, at);
    }
}
