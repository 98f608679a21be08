//! Types, paths and generics. A type is read as a value of that type, and a path as the thing that it names.

use lodemap_model::facts::{Access, DefId, DefKind, Expr, ExprId, List, Namespace, Role, ScopeId};
use lodemap_model::{Layout, Name, Via};

use super::{Reader, is_capitalised};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

pub(super) const SELF_TYPE: Name = Name::of("Self");

/// The name under which the `impl` blocks of a type are found.
pub(super) fn head(node: Node<'_>) -> &str {
    let inner = match node.kind() {
        "array_type" => return if node.field("length").is_some() { "array" } else { "slice" },
        "tuple_type" | "unit_type" => return "tuple",
        "function_type" if node.field("trait").is_none() => return "fn",
        "reference_type" | "pointer_type" | "generic_type" => node.field("type"),
        "dynamic_type" | "abstract_type" | "function_type" => node.field("trait"),
        "scoped_type_identifier" | "scoped_identifier" => node.field("name"),
        "bounded_type" => node.first(),
        _ => return node.identifier(),
    };
    inner.map_or("", head)
}

impl Reader<'_, '_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        self.try_ty(node).unwrap_or_default()
    }

    pub(super) fn optional_ty(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map(|node| self.ty(node)).unwrap_or_default()
    }

    fn try_ty(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            _ if node.text() == "_" => return None,
            "type_identifier" | "scoped_type_identifier" | "identifier" | "scoped_identifier" | "metavariable" => {
                self.instance(node, None)
            }
            "generic_type" | "generic_type_with_turbofish" => {
                self.instance(node.field("type")?, node.field("type_arguments"))
            }
            "primitive_type" => self.facts.standard(node.text(), &[]),
            "reference_type" | "pointer_type" => {
                let target = self.ty(node.field("type")?);
                self.facts.expr(Expr::Ref(target))
            }
            "array_type" => {
                self.optional(node.field("length"));
                let element = self.ty(node.field("element")?);
                self.facts.standard(head(node), &[element])
            }
            "tuple_type" if node.children().count() == 1 && node.child(",").is_none() => self.ty(node.first()?),
            "tuple_type" | "unit_type" => {
                let parts = self.types(Some(node));
                self.facts.of_list(&parts, Expr::Tuple)
            }
            "never_type" => self.facts.expr(Expr::Nothing),
            "function_type" => {
                let params = children_of(node.field("parameters")).map(|param| param.field("type").unwrap_or(param));
                let params: Vec<_> = params.map(|param| self.ty(param)).collect();
                let result = self.optional_ty(node.field("return_type"));
                self.facts.of_list(&params, |params| Expr::Callable { params, result })
            }
            "dynamic_type" | "abstract_type" | "bounded_type" => {
                let bounds = self.types(Some(node));
                self.facts.of_list(&bounds, Expr::Bounded)
            }
            "higher_ranked_trait_bound" => self.ty(node.field("type")?),
            "type_binding" => {
                let value = self.ty(node.field("type")?);
                self.facts.expr(Expr::Labelled { label: node.field("name")?.name(), value })
            }
            "bracketed_type" => self.ty(node.first()?),
            "qualified_type" => {
                let value = self.ty(node.field("type")?);
                let interface = self.ty(node.field("alias")?);
                self.facts.expr(Expr::Qualified { value, interface })
            }
            _ => return None,
        })
    }

    /// The types in a list. Lifetimes say nothing about calls.
    pub(super) fn types(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let is_type = |node: &Node<'_>| {
            !matches!(node.kind(), "lifetime" | "removed_trait_bound" | "type_parameters" | "use_bounds")
        };
        children_of(list).filter(is_type).map(|node| self.ty(node)).collect()
    }

    fn instance(&mut self, path: Node<'_>, arguments: Option<Node<'_>>) -> ExprId {
        let path = self.used_path(path, Namespace::Type, Via::Type);
        let args = self.types(arguments);
        self.facts.of_list(&args, |args| Expr::Instance { path, args })
    }

    pub(super) fn instances(&mut self, paths: &[ExprId]) -> List {
        let instances: Vec<_> =
            paths.iter().map(|&path| self.facts.expr(Expr::Instance { path, args: List::default() })).collect();
        self.facts.list(&instances)
    }

    /// Reads a path, and records a use of whatever it names.
    pub(super) fn used_path(&mut self, node: Node<'_>, namespace: Namespace, via: Via) -> ExprId {
        let (path, at) = self.path(node, namespace);
        let is_item = matches!(self.facts.facts.expr(path), Expr::Name { .. } | Expr::Member { .. });
        if is_item || (via == Via::Constructor && at.text() == "Self") {
            self.site(Role::Use(via), path, at);
        }
        path
    }

    /// A path, with the node of its last name. Uses are recorded up to that name.
    pub(super) fn path<'t>(&mut self, node: Node<'t>, namespace: Namespace) -> (ExprId, Node<'t>) {
        let path = match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                let base = node.field("path").map(|path| self.prefix(path));
                let name = node.field("name").unwrap_or(node);
                return (self.segment(base, name, namespace), name);
            }
            "generic_function" | "generic_pattern" if let Some(plain) = node.first() => {
                let (path, name) = self.path(plain, namespace);
                let args = self.types(node.field("type_arguments"));
                return (self.facts.of_list(&args, |args| Expr::Applied { path, args }), name);
            }
            "generic_type" | "generic_type_with_turbofish" | "bracketed_type" | "primitive_type" => {
                let instance = self.ty(node);
                self.facts.expr(Expr::TypeOf(instance))
            }
            _ => self.first_segment(node, namespace),
        };
        (path, node)
    }

    fn prefix(&mut self, node: Node<'_>) -> ExprId {
        if is_capitalised(node.field("name").unwrap_or(node)) {
            self.used_path(node, Namespace::Type, Via::Type)
        } else {
            self.path(node, Namespace::Type).0
        }
    }

    pub(super) fn first_segment(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        let name = node.name();
        let variables = if namespace == Namespace::Value && name != SELF_TYPE { &self.locals } else { &self.generics };
        // A constant parameter is a value.
        if let Some(value) = variables.get(name).or(self.generics.get(name)) {
            return value;
        }
        let here = self.modules.last().map_or(ScopeId::FILE, |module| module.scope);
        match node.text() {
            "self" if namespace == Namespace::Value => ExprId::ABSENT,
            "self" => self.facts.expr(Expr::Module(here)),
            "super" => {
                let here = self.facts.expr(Expr::Module(here));
                self.parent_module(here)
            }
            "crate" | "$crate" => {
                let file = self.facts.expr(Expr::Module(ScopeId::FILE));
                self.facts.member(file, Layout::ROOT, Access::Step)
            }
            metavariable if metavariable.starts_with('$') => ExprId::ABSENT,
            _ => self.facts.expr(Expr::Name { scope: self.facts.at.scope, name, namespace }),
        }
    }

    /// `base::name`, or `::name` without a base.
    pub(super) fn segment(&mut self, base: Option<ExprId>, name: Node<'_>, namespace: Namespace) -> ExprId {
        match base {
            None => self.facts.expr(Expr::Package(name.name())),
            Some(base) if name.text() == "super" => self.parent_module(base),
            Some(base) if namespace == Namespace::Value => {
                self.facts.member(base, name.name(), Access::Path(self.facts.at.scope))
            }
            Some(base) => self.facts.member(base, name.name(), Access::In(namespace)),
        }
    }

    pub(super) fn parent_module(&mut self, module: ExprId) -> ExprId {
        let module_expr = self.facts.facts.expr(module);
        match self.modules.iter().position(|module| module_expr == Expr::Module(module.scope)) {
            Some(0) => self.facts.expr(Expr::Module(ScopeId::FILE)),
            Some(inline) => self.facts.expr(Expr::Module(self.modules[inline - 1].scope)),
            None => self.facts.member(module, Layout::PARENT, Access::Step),
        }
    }

    /// Brings an item's type parameters into scope with their bounds, and returns them.
    pub(super) fn type_parameters(&mut self, owner: DefId, item: Node<'_>) -> Vec<ExprId> {
        let nodes = children_of(item.field("type_parameters"))
            .filter(|parameter| matches!(parameter.kind(), "type_parameter" | "const_parameter"));
        let mut declared = Vec::new();
        let mut generics = Vec::new();
        for node in nodes {
            let name = node.field("name").unwrap_or(node);
            let def = self.facts.def(DefKind::TypeParam, name.name(), name.span());
            let value = self.facts.expr(Expr::Def(def));
            self.generics.set(name.name(), value);
            declared.push((def, node));
            generics.push(value);
        }
        self.facts.def_mut(owner).generics = self.facts.list(&generics);
        for (def, node) in declared {
            self.bounds(def, node.field("bounds"));
            self.facts.def_mut(def).declared = self.optional_ty(node.field("default_type"));
        }
        children_of(item.child("where_clause")).for_each(|predicate| self.predicate(predicate));
        generics
    }

    /// A method's `where` clause bounds its `impl`'s parameter for every method, which is rarely too much.
    fn predicate(&mut self, predicate: Node<'_>) {
        let Some(left) = predicate.field("left") else { return };
        let left = if left.kind() == "higher_ranked_trait_bound" { left.field("type").unwrap_or(left) } else { left };
        let subject =
            self.generics.get(left.field("path").unwrap_or(left).name()).map(|path| self.facts.facts.expr(path));
        let bounds = self.types(predicate.field("bounds"));
        let Some(Expr::Def(param)) = subject else { return };
        if self.facts.facts.def(param).kind != DefKind::TypeParam {
            return;
        }
        let mut bound = self.facts.of_list(&bounds, Expr::Bounded);
        if let Some(associated) = left.field("name") {
            bound = self.facts.expr(Expr::Labelled { label: associated.name(), value: bound });
        }
        self.facts.add_base(param, bound);
    }

    pub(super) fn bounds(&mut self, def: DefId, list: Option<Node<'_>>) {
        for bound in self.types(list) {
            self.facts.add_base(def, bound);
        }
    }
}
