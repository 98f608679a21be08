//! Arrays, their entries, and the arrays and strings that name a function.

use lodemap_model::facts::{Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::docblocks::is_in_name;
use super::{FIELD, METHOD, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// A longer list is no tuple, and its later items tell nothing new of its type.
const MAX_PARTS: usize = 4;

/// The label of an entry in the shape of an array. It differs from the name of any property.
pub(super) fn key_label(key: &str) -> Name {
    Name::of("[]").and(Name::of(key))
}

/// What a string holds, if nothing is interpolated.
pub(super) fn plain_text(node: Node<'_>) -> Option<&str> {
    let is_plain = |part: Node<'_>| matches!(part.kind(), "string_content" | "escape_sequence");
    let is_string = node.kind() == "string" || node.kind() == "encapsed_string" && node.children().all(is_plain);
    is_string.then(|| node.unquoted_text())
}

impl Reader<'_> {
    pub(super) fn array(&mut self, node: Node<'_>) -> ExprId {
        let mut values = Vec::new();
        let mut fields = Vec::new();
        let mut is_list = true;
        for element in node.children() {
            let Some(first) = element.first() else { continue };
            let Some(written) = element.children().nth(1) else {
                is_list &= first.kind() != "variadic_unpacking";
                values.push(self.expr(first));
                continue;
            };
            is_list = false;
            let key = plain_text(first);
            self.optional(Some(first).filter(|_| key.is_none()));
            let value = self.expr(written);
            values.push(value);
            fields.extend(key.map(|key| (Name::of(key), value)));
        }
        if let (&[owner, _], true) = (&values[..], is_list) {
            self.callable_pair(node, owner);
        }
        let known = &values[..values.len().min(MAX_PARTS)];
        let item = self.either(known);
        let ty = match values.len() {
            2..=MAX_PARTS if is_list && !self.is_scalar(item) => self.facts.of_list(&values, Expr::Tuple),
            _ => self.array_of(item),
        };
        if fields.is_empty() { self.facts.items(ty, &values) } else { self.facts.fields(ty, &fields) }
    }

    pub(super) fn subscript(&mut self, node: Node<'_>) -> Option<ExprId> {
        let mut parts = node.children();
        let container = self.optional(parts.next());
        let index = parts.next()?;
        let key = plain_text(index);
        self.optional(Some(index).filter(|_| key.is_none()));
        Some(match (key, index.text().parse()) {
            _ if container == ExprId::ABSENT => return None,
            (Some(key), _) => self.entry(container, key_label(key)),
            (None, Ok(index)) => self.facts.expr(Expr::Part { value: container, index }),
            _ => self.facts.protocol(container, "offsetGet"),
        })
    }

    /// What the shape of an array says of a key, or else any item.
    pub(super) fn entry(&mut self, container: ExprId, label: Name) -> ExprId {
        let readings = [self.facts.member(container, label, FIELD), self.facts.protocol(container, "offsetGet")];
        self.facts.of_list(&readings, Expr::First)
    }

    /// `[$value, 'method']`, `[Class::class, 'method']` or `['Class', 'method']`.
    fn callable_pair(&mut self, array: Node<'_>, owner: ExprId) -> Option<()> {
        let mut elements = array.children().filter_map(Node::first);
        let [first, second] = [elements.next()?, elements.next()?];
        let method = plain_text(second).filter(|text| is_path(text))?;
        let owner = match plain_text(first) {
            Some(class) if class.contains('\\') || class == "self" => self.class_in_string(class)?,
            _ if owner == ExprId::ABSENT || self.is_scalar(owner) => return None,
            _ => owner,
        };
        let method = self.facts.member(owner, Name::of(method), METHOD);
        self.facts.site(Role::Implicit(Via::Value), method, second);
        Some(())
    }

    /// `'Class::method'` or `'Full\Class'`, which may as well be a text that only looks so.
    pub(super) fn named_in_string(&mut self, text: &str, at: Node<'_>) -> Option<()> {
        let (named, via) = match text.split_once("::").or_else(|| text.split_once('@').filter(|_| text.contains('\\')))
        {
            Some((class, method)) if is_path(method) => {
                let class = self.class_in_string(class)?;
                (self.facts.member(class, Name::of(method), METHOD), Via::Value)
            }
            None if text.trim_start_matches('\\').contains('\\') => (self.class_in_string(text)?, Via::Text),
            _ => return None,
        };
        self.facts.site(Role::Implicit(via), named, at);
        Some(())
    }

    /// `'function'`, where a callable is wanted.
    pub(super) fn function_in_string(&mut self, node: Node<'_>) {
        if let Some(name) = plain_text(node).filter(|text| is_path(text)) {
            let function = self.absolute(&name.replace("\\\\", "\\"), Namespace::Value);
            self.facts.site(Role::Implicit(Via::Value), function, node);
        }
    }

    fn class_in_string(&mut self, text: &str) -> Option<ExprId> {
        is_path(text).then(|| match self.relative_class(text) {
            Some(instance) => instance,
            None => self.absolute(&text.replace("\\\\", "\\"), Namespace::Type),
        })
    }
}

fn is_path(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_name)
}
