//! What makes a fault in Python no fault: guards, directives, and names that are bound as the program runs.

use lodemap_model::{BreakKind, Name};

use super::distributions::provision;
use super::last_name;
use crate::toolkit::checks::{Chain, Checks, Spot, Words};
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    is_compiled: |_| false,
    passes_receiver: true,
    globals: Words("_ __cached__ display get_ipython"),
    universal_members: Words(
        "__abstractmethods__ __annotations__ __base__ __bases__ __class__ __class_getitem__ __dataclass_fields__ \
        __delattr__ __dict__ __dir__ __doc__ __eq__ __file__ __format__ __ge__ __getattribute__ __getstate__ __gt__ \
        __hash__ __init__ __init_subclass__ __le__ __loader__ __lt__ __match_args__ __module__ __mro__ __name__ __ne__ \
        __new__ __orig_bases__ __orig_class__ __package__ __parameters__ __path__ __qualname__ __reduce__ __reduce_ex__ \
        __repr__ __setattr__ __sizeof__ __slots__ __spec__ __str__ __subclasses__ __subclasshook__ __weakref__ mro register",
    ),
    supplied_members: Words("__eq__ __format__ __ge__ __gt__ __hash__ __init__ __le__ __lt__ __ne__ __repr__ __str__"),
    future_members: Words(
        "__await__ __class__ __eq__ __name__ __qualname__ close cr_await cr_code cr_frame cr_running send throw",
    ),
    modest_types: Words(
        "Dict Exception KeyError List LookupError MutableMapping MutableSequence MutableSet NamedTuple RuntimeError TypeError \
        ValueError dict float int list set str tuple",
    ),
    modest_members: Words(include_str!("members.txt")),
    keywordless_bases: Words("Exception KeyError LookupError RuntimeError TypeError ValueError"),
    operands,
    enum_bases: Words("Enum Flag IntEnum IntFlag StrEnum int str"),
    plain_types: Words("bool bytes dict float int list set str tuple"),
    provision,
    hoists_packages: true,
    excuses,
    may_define,
    ..Checks::PLAIN
};

/// What a condition asks before it uses what may not be there.
const PROBES: [&str; 10] = [
    "hasattr",
    "getattr",
    "TYPE_CHECKING",
    "version_info",
    "__version__",
    "VERSION",
    "PY2",
    "PY3",
    "platform",
    "os.name",
];
const DIRECTIVES: [&str; 4] = ["type: ignore", "pyright: ignore", "pylint: disable", "noqa: F821"];

const OPERANDS: [(Words, usize); 4] = [
    (Words("__aenter__ __aiter__ __anext__ __bool__ __enter__ __hash__ __iter__ __len__ __next__ __repr__ __str__"), 0),
    (Words("__add__ __contains__ __delitem__ __eq__ __getattr__ __getitem__ __lt__ __mul__ __sub__"), 1),
    (Words("__setattr__ __setitem__"), 2),
    (Words("__aexit__ __exit__"), 3),
];

fn operands(method: Name) -> Option<usize> {
    OPERANDS.iter().find(|(methods, _)| methods.has(method)).map(|&(_, count)| count)
}

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let is_guard = |(inner, outer): (Node<'_>, Node<'_>)| match outer.kind() {
        "try_statement" if inner.role() == "body" => outer.children().any(|clause| catches(clause, *kind)),
        "with_statement" if inner.role() == "body" => {
            outer.child("with_clause").is_some_and(|clause| expects(clause, *kind))
        }
        "call" if inner.role() == "arguments" => last_name(outer).contains("aises") && expects(outer, *kind),
        "decorated_definition" => outer.children().any(|part| part.kind() == "decorator" && is_expected_to_fail(part)),
        "if_statement" | "elif_clause" if kind.is_of_a_name() => outer.field("condition").is_some_and(is_probe),
        "conditional_expression" | "boolean_operator" => kind.is_of_a_name() && is_probe(outer),
        // An annotation need never be evaluated.
        "type" => kind.is_of_a_name() && chain.root().child("future_import_statement").is_some(),
        _ => false,
    };
    let has_directive = || {
        chain
            .lines_upward()
            .take(1)
            .any(|line| line.trim_end().ends_with("noqa") || DIRECTIVES.iter().any(|mark| line.contains(mark)))
    };
    let token = chain.token();
    paths::has_ending(path, "pyi")
        || chain.steps().any(is_guard)
        || match kind {
            BreakKind::UnknownName => has_directive() || is_bound_nearby(chain),
            BreakKind::UnknownMember => {
                has_directive()
                    || token.kind() != "identifier"
                    || is_mixin(chain)
                    || is_of_mock(token.text())
                    || is_mangled(token)
            }
            BreakKind::UnknownImport => has_directive(),
            _ => false,
        }
}

/// The errors that a fault raises.
fn errors_of(kind: BreakKind) -> &'static [&'static str] {
    match kind {
        BreakKind::UnknownImport | BreakKind::UnknownPackage => {
            &["ImportError", "ModuleNotFoundError", "Exception", "except:"]
        }
        BreakKind::UnknownName => &["NameError"],
        BreakKind::UnknownMember => &["AttributeError"],
        BreakKind::PropertyMisuse => &["AttributeError", "TypeError"],
        BreakKind::ResultCount => &["ValueError"],
        _ => &["TypeError"],
    }
}

fn catches(clause: Node<'_>, kind: BreakKind) -> bool {
    let header =
        clause.child(":").map_or("", |colon| &clause.text()[..(colon.span().end - clause.span().start) as usize]);
    clause.kind() == "except_clause" && errors_of(kind).iter().any(|error| header.contains(error))
}

/// Whether a call such as `raises(…)` in the node expects the fault's error, or may.
fn expects(node: Node<'_>, kind: BreakKind) -> bool {
    let mut calls = [node].into_iter().chain(node.descendants()).filter(|call| call.kind() == "call");
    calls.any(|call| {
        let error = call.field("arguments").and_then(Node::first).map_or("", last_name);
        let is_another =
            error.starts_with(char::is_uppercase) && error != "Exception" && !errors_of(kind).contains(&error);
        (last_name(call).contains("aises") || last_name(call) == "suppress") && !is_another
    })
}

fn is_expected_to_fail(decorator: Node<'_>) -> bool {
    decorator.first().is_some_and(|name| matches!(last_name(name), "xfail" | "XFAIL" | "expectedFailure" | "skip"))
}

fn is_probe(condition: Node<'_>) -> bool {
    PROBES.iter().any(|probe| condition.text().contains(probe))
}

/// The facts follow the text downwards, while a loop or an exception may bind a name before its use.
fn is_bound_nearby(chain: &Chain<'_>) -> bool {
    let is_function = |node: &Node<'_>| node.kind() == "function_definition";
    let function = chain.nodes().rev().find(is_function).map(Node::span);
    let is_near =
        |other: &Chain<'_>| other.nodes().rev().find(is_function).is_none_or(|home| Some(home.span()) == function);
    Chain::all(chain.root(), chain.token().text())
        .any(|other| other.is_in(&["global_statement"]) || is_near(&other) && binds(&other))
}

fn binds(chain: &Chain<'_>) -> bool {
    let is_pattern = |node: Node<'_>| node.kind().contains("pattern") || matches!(node.kind(), "tuple" | "list");
    let Some((part, holder)) = chain.steps().find(|&(_, outer)| !is_pattern(outer)) else { return false };
    chain.is_in(&["as_pattern_target", "case_pattern", "type_parameter"])
        || match holder.kind() {
            "assignment" | "for_statement" | "for_in_clause" => part.role() == "left",
            "named_expression" | "function_definition" | "class_definition" => part.role() == "name",
            "aliased_import" => part.role() == "alias",
            "dotted_name" => {
                chain.steps().any(|(inner, outer)| inner.role() == "name" && outer.kind().starts_with("import"))
            }
            _ => false,
        }
}

/// A mixin uses the members of the classes that it is mixed with.
fn is_mixin(chain: &Chain<'_>) -> bool {
    let names = chain.nodes().filter(|node| node.kind() == "class_definition").filter_map(|class| class.field("name"));
    names.map(Node::text).any(|name| name.to_lowercase().contains("mixin"))
}

/// A test may have put a mock in the place of any class or module.
fn is_of_mock(member: &str) -> bool {
    ["assert_", "call_", "called", "await_", "return_value", "side_effect"]
        .iter()
        .any(|start| member.starts_with(start))
        || member.contains("mock")
}

fn is_mangled(token: Node<'_>) -> bool {
    token.text().starts_with('_') && token.text().contains("__")
}

/// An attribute may be set from outside its class, or by its name in a string or a keyword.
fn may_define(_: &str, root: Node<'_>, name: &str) -> bool {
    Chain::all(root, name).any(|chain| {
        let mut steps = chain.steps().skip(1).skip_while(|(_, outer)| outer.kind().contains("pattern"));
        let is_assigned = chain.token().role() == "attribute"
            && steps.next().is_some_and(|(inner, outer)| inner.role() == "left" && outer.kind() == "assignment");
        let is_listed = || chain.nodes().any(|node| node.kind() == "assignment" && node.text().starts_with("__all__"));
        let is_read_key = || {
            let mut steps = chain.steps().skip(1);
            steps.next().is_some_and(|(key, _)| key.role() == "subscript")
                && steps.next().is_some_and(|(item, _)| item.role() != "left")
        };
        is_assigned
            || chain.token().kind() == "string_content" && !is_listed() && !is_read_key()
            || chain.is_in(&["global_statement"])
    })
}
