//! Written types. Each is read as a value of it.

use lodemap_model::facts::{Access, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::{Reader, first_part, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "predefined_type" => self.facts.standard(predefined(node.text()), &[]),
            "identifier" if matches!(node.text(), "nint" | "nuint") => self.facts.standard("IntPtr", &[]),
            "identifier" if matches!(node.text(), "dynamic" | "var") => ExprId::ABSENT,
            "implicit_type" | "function_pointer_type" => ExprId::ABSENT,
            "ref_type" | "scoped_type" => self.written_type(node),
            "array_type" | "pointer_type" => {
                let item = self.written_type(node);
                parts(node.field("rank")).for_each(|length| _ = self.expr(length));
                self.facts.standard(if node.kind() == "array_type" { "_array" } else { "_pointer" }, &[item])
            }
            "nullable_type" => self.nullable(node),
            "tuple_type" => {
                let parts: Vec<_> = parts(node).map(|part| self.tuple_element(part)).collect();
                self.facts.of_list(&parts, Expr::Tuple)
            }
            _ => {
                let (path, args) = self.applied(node, Via::Type);
                match args[..] {
                    // A closure that is kept as a tree is written as any other.
                    [function] if last_name(node).text() == "Expression" => function,
                    _ => self.facts.instance(path, &args),
                }
            }
        }
    }

    /// The type in a node's field of that name.
    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExprId {
        node.field("type").map_or(ExprId::ABSENT, |written| self.ty(written))
    }

    pub(super) fn text_type(&mut self) -> ExprId {
        self.facts.standard("String", &[])
    }

    pub(super) fn flag_type(&mut self) -> ExprId {
        self.facts.standard("Boolean", &[])
    }

    /// Only a keyword tells a type of values from a class, on which the mark changes nothing.
    fn nullable(&mut self, node: Node<'_>) -> ExprId {
        let inner = self.written_type(node);
        match node.field("type").map(|written| (written.kind(), written.text())) {
            Some(("predefined_type", "string" | "object")) => inner,
            Some(("predefined_type", _)) => self.facts.standard("Nullable", &[inner]),
            _ => self.facts.expr(Expr::Loose(inner)),
        }
    }

    fn tuple_element(&mut self, element: Node<'_>) -> ExprId {
        let value = self.written_type(element);
        element.field("name").map_or(value, |name| self.facts.expr(Expr::Labelled { label: name.name(), value }))
    }

    /// The class that a type names, and its arguments.
    pub(super) fn applied(&mut self, node: Node<'_>, via: Via) -> (ExprId, Vec<ExprId>) {
        let path = self.unused_path(node, None);
        self.facts.site(Role::Use(via), path, last_name(node));
        (path, self.type_arguments(node.field("name").unwrap_or(node)))
    }

    /// A type or a namespace as something to call, or to start a path from.
    pub(super) fn type_as_path(&mut self, node: Node<'_>) -> ExprId {
        if !matches!(node.kind(), "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name") {
            let instance = self.ty(node);
            return self.facts.expr(Expr::TypeOf(instance));
        }
        let (path, args) = self.applied(node, Via::Type);
        self.facts.with_arguments(path, &args)
    }

    pub(super) fn type_arguments(&mut self, name: Node<'_>) -> Vec<ExprId> {
        parts(name.child("type_argument_list")).map(|argument| self.ty(argument)).collect()
    }

    /// `namespace` says where to look for the last name, if that is not among the types of its arity.
    pub(super) fn unused_path(&mut self, node: Node<'_>, namespace: Option<Namespace>) -> ExprId {
        let (name, by_arity) = name_and_arity(node.field("name").unwrap_or(node));
        let namespace = namespace.unwrap_or(by_arity);
        let owner = match (node.field("qualifier"), node.field("alias")) {
            (Some(qualifier), _) => self.type_as_path(qualifier),
            (_, Some(alias)) if alias.text() == "global" => self.facts.package_at(""),
            (_, Some(alias)) => self.facts.named(alias.name(), Namespace::Type),
            _ => {
                let parameter = self.types.get(name).filter(|_| namespace == Namespace::Type);
                return parameter.unwrap_or_else(|| self.facts.named(name, namespace));
            }
        };
        self.facts.member(owner, name, Access::In(namespace))
    }

    /// Defines the type parameters that `node` lists after those of `outer`, with their bounds.
    pub(super) fn type_parameters(&mut self, def: DefId, node: Node<'_>, outer: Option<Node<'_>>) {
        let mut generics = Vec::new();
        for declaration in outer.into_iter().chain([node]) {
            let names = parts(declaration.child("type_parameter_list")).filter_map(|param| param.field("name"));
            generics.extend(self.facts.type_parameters(names, &mut self.types));
            for clause in parts(declaration).filter(|part| part.kind() == "type_parameter_constraints_clause") {
                let name = first_part(clause).map(Node::name);
                let param = generics.iter().copied().find(|&param| Some(self.facts.facts.def(param).name) == name);
                for written in parts(clause).filter_map(|constraint| constraint.field("type")) {
                    let bound = self.ty(written);
                    param.into_iter().for_each(|param| self.facts.add_base(param, bound));
                }
            }
        }
        self.facts.set_generics(def, &generics);
    }
}

/// The name of `Cart` or `Cart<T>`, and the namespace that has the types with so many parameters.
pub(super) fn name_and_arity(node: Node<'_>) -> (Name, Namespace) {
    // The list in `typeof(Pair<,>)` has only commas.
    let commas = |list: Node<'_>| list.tokens().filter(|token| token.kind() == ",").count();
    (last_name(node).name(), of_arity(node.child("type_argument_list").map_or(0, |list| commas(list) + 1)))
}

pub(super) fn of_arity(count: usize) -> Namespace {
    if count == 0 { Namespace::Type } else { Namespace::Generic(u8::try_from(count).unwrap_or(u8::MAX)) }
}

/// The `Cart` of `Shop.Cart<T>`.
pub(super) fn last_name(node: Node<'_>) -> Node<'_> {
    let last = node.field("name").unwrap_or(node);
    if last.kind() == "generic_name" { last.first().unwrap_or(last) } else { last }
}

/// The names of a dotted path, without type arguments and `global::`.
pub(super) fn segments(path: Node<'_>) -> Vec<Node<'_>> {
    let mut names: Vec<_> =
        std::iter::successors(Some(path), |inner| inner.field("qualifier")).map(last_name).collect();
    names.reverse();
    names
}

/// The library's name for a type that has a keyword.
fn predefined(keyword: &str) -> &'static str {
    match keyword {
        "bool" => "Boolean",
        "byte" => "Byte",
        "char" => "Char",
        "decimal" => "Decimal",
        "double" => "Double",
        "float" => "Single",
        "int" => "Int32",
        "long" => "Int64",
        "nint" | "nuint" => "IntPtr",
        "sbyte" => "SByte",
        "short" => "Int16",
        "string" => "String",
        "uint" => "UInt32",
        "ulong" => "UInt64",
        "ushort" => "UInt16",
        "void" => "_void",
        _ => "Object",
    }
}
