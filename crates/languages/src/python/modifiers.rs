//! What decorators, bases and bodies say of how a definition may be used.

use lodemap_model::facts::Modifiers;

use super::definitions::Definition;
use super::{keyword, last_name};
use crate::toolkit::syntax::{Node, children_of};

/// With one of these, a module or a class may have any attribute.
pub(super) const LOOKUP_HOOKS: [&str; 4] = ["__getattr__", "__getattribute__", "__init_subclass__", "__setattr__"];

/// The decorators that leave the parameters as they are written.
const KEEPING: [&str; 13] = [
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "classmethod",
    "contextmanager",
    "dataclass",
    "final",
    "lru_cache",
    "override",
    "runtime_checkable",
    "staticmethod",
    "total_ordering",
    "wraps",
];

pub(super) fn of_function(definition: Definition<'_>) -> Modifiers {
    let has = |wanted: &str| definition.decorator(|name| name == wanted).is_some();
    let body = definition.node.field("body");
    let is_generator = || definition.node.descendants().any(|node| node.kind() == "yield");
    let is_idle = |statement: Node<'_>| match statement.kind() {
        "expression_statement" => statement.first().is_some_and(|value| matches!(value.kind(), "string" | "ellipsis")),
        "raise_statement" => statement.text().contains("NotImplemented"),
        _ => false,
    };
    Modifiers::REQUIRED.when(has("abstractmethod"))
        | Modifiers::STUB.when(has("abstractmethod") || children_of(body).all(is_idle))
        | Modifiers::OVERRIDES.when(has("override"))
        | Modifiers::ASYNC.when(definition.node.child("async").is_some() && !is_generator())
        | Modifiers::UNCOUNTED.when(has("overload"))
        | Modifiers::SEALED.when(definition.decorators().map(Node::text).eq(["property"]))
        | Modifiers::ALTERED.when(is_decorated(definition))
}

pub(super) fn of_class(definition: Definition<'_>) -> Modifiers {
    let bases = || children_of(definition.node.field("superclasses"));
    let metaclass = bases().find(|base| base.field("name").is_some_and(|label| label.text() == "metaclass"));
    let metaclass = metaclass.and_then(|argument| argument.field("value")).map(last_name);
    let is_abstract = metaclass == Some("ABCMeta") || bases().any(|base| matches!(last_name(base), "ABC" | "Protocol"));
    let is_made_otherwise = is_decorated(definition) || metaclass.is_some_and(|name| name != "ABCMeta");
    let is_dataclass = definition.decorator(|name| name == "dataclass").is_some();
    let has_options = is_dataclass && {
        let mut words = definition.decorators().chain([definition.node]).flat_map(Node::descendants);
        words.any(|word| matches!(word.text(), "init" | "kw_only" | "KW_ONLY"))
    };
    let is_tuple = bases().any(|base| last_name(base) == "NamedTuple");
    // So a mapping shows its items as attributes.
    let is_rewired = ["__dict__ =", "__getattr__ ="].iter().any(|code| definition.node.text().contains(code));
    Modifiers::ENFORCES.when(is_abstract)
        | Modifiers::OPEN.when(is_rewired)
        | Modifiers::FROM_FIELDS.when(is_dataclass || is_tuple)
        | Modifiers::UNCOUNTED.when(has_options)
        | (Modifiers::ALTERED | Modifiers::OPEN).when(is_made_otherwise)
}

/// Of a variable that a class annotates, in case that is a dataclass or a named tuple.
pub(super) fn of_field(annotation: Node<'_>, value: Option<Node<'_>>) -> Modifiers {
    let has_default = value.is_some_and(|value| {
        let is_described = value.kind() == "call" && last_name(value) == "field";
        !is_described || keyword(value, "default").or(keyword(value, "default_factory")).is_some()
    });
    Modifiers::PASSED.when(!annotation.text().contains("ClassVar")) | Modifiers::DEFAULTED.when(has_default)
}

fn is_decorated(definition: Definition<'_>) -> bool {
    definition.decorator(|name| !KEEPING.contains(&name)).is_some()
}
