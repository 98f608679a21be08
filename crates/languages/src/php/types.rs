//! The types that code declares. Each is read as a value of it. A scalar has no members, so it is nothing.

use lodemap_model::Via;
use lodemap_model::facts::{Expr, ExprId, Namespace, Role};

use super::{Reader, is_among};
use crate::toolkit::syntax::Node;

pub(super) const SCALARS: &str = "int string bool float void null false true never";

impl Reader<'_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "optional_type" | "union_type" | "type_list" | "disjunctive_normal_form_type" => {
                let members: Vec<_> = node.children().map(|member| self.ty(member)).collect();
                self.either(&members)
            }
            "intersection_type" => {
                let bounds: Vec<_> = node.children().map(|bound| self.ty(bound)).collect();
                self.facts.of_list(&bounds, Expr::Bounded)
            }
            _ if is_among(node.text(), SCALARS) => self.scalar(),
            _ if is_among(node.text(), "array iterable") => self.array_of(ExprId::ABSENT),
            _ if is_among(node.text(), "mixed object callable") => ExprId::ABSENT,
            _ => self.instance_named(node, Via::Type),
        }
    }

    /// A value of the class that a name means, which is recorded as a use.
    pub(super) fn instance_named(&mut self, name: Node<'_>, via: Via) -> ExprId {
        self.relative_class(name.text()).unwrap_or_else(|| {
            let path = self.class_used(name, via);
            self.facts.instance(path, &[])
        })
    }

    /// The class that a name means, which is recorded as a use.
    pub(super) fn class_used(&mut self, name: Node<'_>, via: Via) -> ExprId {
        if self.relative_class(name.text()).is_some() {
            return self.class_named(name.text());
        }
        let path = self.relative(name.text(), Namespace::Type);
        self.facts.site(Role::Use(via), path, name);
        path
    }

    /// What the code declares, unless its docblock says more. Nothing holds the code to the latter.
    pub(super) fn declared_type(&mut self, written: Option<Node<'_>>, documented: Option<&str>) -> ExprId {
        let declared = written.map_or(ExprId::ABSENT, |written| self.ty(written));
        match documented.map_or(ExprId::ABSENT, |text| self.doc_type(text)) {
            documented if documented == ExprId::ABSENT || documented == declared => declared,
            documented if self.is_scalar(documented) && written.is_some() => declared,
            documented if self.is_scalar(documented) || self.is_plain_array(documented) => documented,
            documented => self.facts.expr(Expr::Loose(documented)),
        }
    }

    pub(super) fn scalar(&mut self) -> ExprId {
        self.facts.expr(Expr::Nothing)
    }

    pub(super) fn is_scalar(&self, value: ExprId) -> bool {
        self.facts.facts.expr(value) == Expr::Nothing
    }

    /// One of several values, without the scalars among them.
    pub(super) fn either(&mut self, values: &[ExprId]) -> ExprId {
        let mut kept: Vec<_> = values.iter().copied().filter(|&value| !self.is_scalar(value)).collect();
        kept.sort_unstable();
        self.facts.union(&kept)
    }

    pub(super) fn array_of(&mut self, item: ExprId) -> ExprId {
        if item == ExprId::ABSENT || self.is_scalar(item) {
            return self.facts.standard("_array", &[]);
        }
        self.facts.standard("_array", &[item])
    }

    /// Whether it is an array of whose items nothing is known.
    pub(super) fn is_plain_array(&self, value: ExprId) -> bool {
        matches!(self.facts.facts.expr(value), Expr::Standard { args, .. } if args.len == 0)
    }
}
