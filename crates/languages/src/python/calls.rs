//! Calls, and the operators that call a special method.

use super::{ATTRIBUTE, Reader, last_name, plain_string};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;
use lodemap_model::facts::{Access, DefId, Expr, ExprId, Modifiers, Namespace, Role};
use lodemap_model::{Name, Via};

impl Reader<'_, '_, '_> {
    pub(super) fn call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let function = node.field("function")?;
        let list = node.field("arguments")?;
        let (callee, at) = self.named(function).unwrap_or_else(|| (self.expr(function), list));
        if list.kind() == "argument_list"
            && let Some(value) = self.special_form(function, list)
        {
            return Some(value);
        }
        self.note_reflection(function.text(), list);
        let mut args = Vec::new();
        if list.kind() == "generator_expression" {
            args.push(self.expr(list));
        } else {
            for argument in list.children() {
                let value = self.argument(argument, callee, &args);
                args.push(value);
            }
        }
        self.fixtures_by_name(at.text(), list);
        self.computed_import(at.text(), list, &args);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
        if let (Some(object), "append" | "add", &[item]) = (function.field("object"), at.text(), &args[..]) {
            self.fill(object, item);
        }
        if let (Some(object), "append" | "extend" | "insert", Some(&added)) =
            (function.field("object"), at.text(), args.last())
        {
            let before = self.reference(object);
            let added = self.facts.items(ExprId::ABSENT, &[added]);
            self.extend(before, added);
        }
        Some(call)
    }

    /// Notes what a module's or a class's own code adds to one of its variables.
    fn extend(&mut self, variable: ExprId, added: ExprId) {
        if let Expr::Def(def) = self.facts.facts.expr(variable)
            && !self.in_function()
        {
            let joined = self.facts.joined(ExprId::ABSENT, &[variable, added]);
            self.facts.hold(def, joined);
        }
    }

    /// Marks the module or class to which a call may add names.
    fn note_reflection(&mut self, function: &str, arguments: Node<'_>) {
        let object = arguments.first().map(Node::text);
        let opened = match (function, object) {
            ("globals" | "exec", _) => Some(DefId::FILE),
            ("vars" | "locals", None) if !self.in_function() => Some(self.frame.def),
            ("setattr" | "vars" | "object.__setattr__", Some("self" | "cls")) | ("self.__dict__.update", _) => {
                self.frame.class
            }
            ("setattr", _) if !self.in_function() => Some(self.frame.def),
            _ => None,
        };
        opened
            .into_iter()
            .for_each(|def| self.facts.modify(def, Modifiers::OPEN | Modifiers::ALTERED.when(def == DefId::FILE)));
    }

    fn argument(&mut self, node: Node<'_>, callee: ExprId, earlier: &[ExprId]) -> ExprId {
        if node.kind() != "lambda" {
            return self.expr(node);
        }
        let expected = self.facts.expected(callee, earlier);
        self.lambda(node, expected)
    }

    /// The built-in functions whose result no signature can state.
    fn special_form(&mut self, function: Node<'_>, list: Node<'_>) -> Option<ExprId> {
        let mut arguments = list.children();
        match (function.text(), arguments.next(), arguments.next(), arguments.next()) {
            ("super", first, _, _) => {
                let named = first.map(|class| self.reference(class)).map(|class| self.facts.facts.expr(class));
                let class = if let Some(Expr::Def(class)) = named { class } else { self.frame.class? };
                Some(self.facts.expr(Expr::Super(class)))
            }
            ("type", Some(value), None, _) => {
                let value = self.expr(value);
                Some(self.facts.expr(Expr::TypeOf(value)))
            }
            ("getattr", Some(object), Some(name), default) => {
                let name = plain_string(name)?;
                let object = self.expr(object);
                let member = self.facts.member(object, name.name(), ATTRIBUTE);
                self.facts.site(Role::Use(Via::Value), member, name);
                let values: Vec<_> = [member].into_iter().chain(default.map(|default| self.expr(default))).collect();
                let value = self.facts.union(&values);
                Some(self.facts.inferred(value))
            }
            ("cast" | "typing.cast" | "t.cast", Some(annotation), Some(value), None) => {
                self.expr(value);
                Some(self.annotation(annotation))
            }
            _ => None,
        }
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let params = self.params(node.field("parameters"));
        let start = self.frame.locals.mark();
        self.facts.open_body();
        for (index, param) in params.iter().enumerate() {
            let passed = self.facts.expr(Expr::Parameter { callable: expected, index: index as u32 });
            let ty = if param.value == ExprId::ABSENT { passed } else { param.value };
            self.frame.locals.set(param.name, self.facts.parameter(param.name, ty, ExprId::ABSENT));
        }
        let result = self.optional(node.field("body"));
        self.frame.locals.undo(start);
        let ty = self.facts.of_list(&[], |params| Expr::Callable { params, result });
        self.facts.close_closure(ty, result, node)
    }

    pub(super) fn subscript(&mut self, node: Node<'_>) -> Option<ExprId> {
        let base = node.field("value")?;
        let index = node.field("subscript")?;
        let name = last_name(base);
        let is_class = matches!(name, "list" | "dict" | "set" | "tuple" | "type")
            || (name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase));
        if is_class
            && !matches!(base.kind(), "call" | "subscript")
            && !matches!(index.kind(), "string" | "integer" | "slice")
        {
            return Some(self.type_value(node));
        }
        let value = self.expr(base);
        node.fields("subscript").for_each(|index| _ = self.expr(index));
        let item = self.operator(value, "__getitem__", &[], node);
        Some(match index.text().parse() {
            Ok(index) => self.facts.expr(Expr::Part { value, index }),
            Err(_) if let Some(key) = plain_string(index) => {
                let field = self.facts.member(value, key.name(), Access::In(Namespace::Field));
                self.facts.typed(item, field)
            }
            Err(_) if index.kind() == "slice" => value,
            Err(_) => item,
        })
    }

    pub(super) fn arithmetic(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (left, right) = (self.expr(node.field("left")?), self.expr(node.field("right")?));
        let method = match node.field("operator")?.text().trim_end_matches('=') {
            "+" => "__add__",
            "-" => "__sub__",
            "*" => "__mul__",
            "/" => "__truediv__",
            "//" => "__floordiv__",
            "%" => "__mod__",
            "**" => "__pow__",
            "@" => "__matmul__",
            "&" => "__and__",
            "|" => "__or__",
            "^" => "__xor__",
            "<<" => "__lshift__",
            _ => "__rshift__",
        };
        let result = self.operator(left, method, &[right], node);
        if method != "__add__" {
            return Some(result);
        }
        if node.kind() == "augmented_assignment" {
            self.extend(left, right);
            let name = node.field("left")?.name();
            if self.in_function() && self.frame.locals.get(name) == Some(left) {
                self.frame.locals.set(name, self.facts.joined(left, &[left, right]));
            }
        }
        Some(self.facts.joined(result, &[left, right]))
    }

    pub(super) fn comparison(&mut self, node: Node<'_>) -> ExprId {
        let operands = self.operands(node);
        match (node.field("operators").map(Node::kind), &operands[..]) {
            (Some("in" | "not in"), &[_, container]) => _ = self.operator(container, "__contains__", &[], node),
            (Some("==" | "!="), &[left, _]) => _ = self.operator(left, "__eq__", &[], node),
            _ => {}
        }
        self.facts.standard("int", &[])
    }

    /// Records that syntax runs a special method, and returns its result.
    pub(super) fn operator(&mut self, receiver: ExprId, method: &str, args: &[ExprId], at: Node<'_>) -> ExprId {
        if self.facts.facts.expr(receiver) == Expr::Unknown {
            return ExprId::ABSENT;
        }
        let method = self.facts.member(receiver, Name::of(method), ATTRIBUTE);
        if !matches!(self.facts.facts.expr(receiver), Expr::Standard { .. }) {
            self.facts.site(Role::Implicit(Via::Operator), method, at);
        }
        self.facts.call(method, args)
    }

    /// Reads an iterable, and returns one of its items.
    pub(super) fn iterate(&mut self, node: Node<'_>) -> ExprId {
        let iterable = self.expr(node);
        self.operator(iterable, "__iter__", &[], node);
        self.item_of(iterable)
    }

    pub(super) fn item_of(&mut self, iterable: ExprId) -> ExprId {
        self.facts.expr(Expr::Item(iterable))
    }
}
