//! What a declarator names, and what it makes of the type before it.

use lodemap_model::facts::{Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use super::misreadings::{self, Meant};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// A name without what is around it, as `run` is in `*Server::run(int port)`.
///
/// Stored ids rest on it, also where the grammar has misread a macro.
#[derive(Clone, Copy)]
pub(super) struct Named<'t> {
    pub(super) word: Node<'t>,
    /// What stands right before it, as `Server` does.
    pub(super) owner: Option<Node<'t>>,
    pub(super) parameters: Option<Node<'t>>,
}

/// A declarator, read from the type inwards.
#[derive(Clone, Copy)]
pub(super) struct Declared<'t> {
    /// With its qualifiers. An abstract declarator has none.
    pub(super) path: Option<Node<'t>>,
    /// That of the variable, or of what the function returns.
    pub(super) ty: ExprId,
    /// The part that has the parameters, if a function is declared.
    pub(super) function: Option<Node<'t>>,
    pub(super) value: Option<Node<'t>>,
    /// It is a pointer, an array or a reference, so no object of the written type is built for it.
    pub(super) is_indirect: bool,
}

impl<'t> Named<'t> {
    pub(super) fn within(declarator: Node<'t>) -> Named<'t> {
        let mut named = Named { word: declarator, owner: None, parameters: None };
        while let Some(inner) = inner(named.word) {
            named.owner = named.word.field("scope").map(|owner| Named::within(owner).word).or(named.owner);
            named.parameters = named.word.field("parameters").or(named.parameters);
            named.word = inner;
        }
        named
    }
}

fn inner(node: Node<'_>) -> Option<Node<'_>> {
    if node.is_leaf() {
        return None;
    }
    let word = node.text().trim_start_matches('~').trim_end_matches(['=', '?', '!']);
    let is_whole = word.chars().all(|c| c.is_alphanumeric() || c == '_')
        || word.starts_with(['"', '\''])
        || node.kind() == "operator_cast";
    let last = || {
        node.children().filter(|child| !child.kind().contains("argument") && !child.kind().contains("attribute")).last()
    };
    if is_whole { None } else { node.field("declarator").or_else(|| node.field("name")).or_else(last) }
}

/// `operator ==` is `operator==`.
pub(super) fn name_of(word: Node<'_>) -> Name {
    match word.kind() {
        "operator_name" => Name::of(&word.text().split_whitespace().collect::<String>()),
        _ => word.name(),
    }
}

impl<'t> Reader<'_, 't> {
    pub(super) fn declarator(&mut self, declarator: Option<Node<'t>>, ty: ExprId) -> Declared<'t> {
        let mut declared = Declared { path: None, ty, function: None, value: None, is_indirect: false };
        let mut next = declarator;
        while let Some(node) = next {
            next = node.field("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => declared.value = node.field("value"),
                "function_declarator" => declared.function = Some(node),
                "pointer_declarator" | "array_declarator" => {
                    self.optional(node.field("size"));
                    self.hold_function(&mut declared);
                    (declared.ty, declared.is_indirect) = (self.pointer(declared.ty), true);
                }
                "reference_declarator" => {
                    self.hold_function(&mut declared);
                    (next, declared.is_indirect) = (node.children().last(), true);
                }
                "parenthesized_declarator" | "variadic_declarator" => next = node.children().last(),
                "attributed_declarator" => next = node.first(),
                "operator_cast" => {
                    declared.ty = self.type_of(node);
                    (declared.path, declared.function, next) = (Some(node), next, None);
                }
                _ => (declared.path, next) = (Some(node), None),
            }
        }
        declared
    }

    /// Reads one declarator of a declaration whose type is `ty`, as a part of the symbol that it declares.
    pub(super) fn with_declared(
        &mut self,
        declaration: Node<'t>,
        declarator: Node<'t>,
        ty: ExprId,
        read: impl FnOnce(&mut Self, Declared<'t>),
    ) {
        let taken = Named::within(declarator).word;
        let meant = misreadings::meant(declaration, declarator);
        self.as_part_of(Some(meant.map_or(taken, |meant| meant.name)), |this| {
            let ty = meant.and_then(|meant| meant.ty).map_or(ty, |written| this.ty(written));
            let mut declared = this.declarator(Some(declarator), ty);
            if let Some(Meant { name, function, .. }) = meant {
                declared = Declared { path: Some(name), function, ..declared };
                // The symbol under the wrong name has the same text, so an edit may be told as its.
                if let Some(&twin) = this.symbols.get(&taken.span().start) {
                    let twin = this.facts.expr(Expr::Def(twin));
                    this.facts.site(Role::Implicit(Via::Value), twin, name);
                }
            }
            read(this, declared);
        });
    }

    /// What follows the parameters of a function makes the declared thing a variable that holds one.
    pub(super) fn hold_function(&mut self, declared: &mut Declared<'t>) {
        if let Some(function) = declared.function.take() {
            let params = self.parameters(function.field("parameters"));
            let params: Vec<_> = params.iter().map(|param| param.labelled()).collect();
            declared.ty = self.facts.callable(&params, declared.ty);
        }
    }
}
