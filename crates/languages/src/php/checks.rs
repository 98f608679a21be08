//! What makes a fault in PHP no fault.

use lodemap_model::BreakKind;

use super::is_among;
use super::names::last_segment;
use super::profile::BUILTINS;
use crate::toolkit::checks::{Chain, Checks, Provision, Spot, Words};
use crate::toolkit::syntax::Node;

pub(super) static CHECKS: Checks = Checks {
    is_compiled: |_| false,
    enforces_classes: true,
    globals: Words(BUILTINS),
    // A value of any class may be a mock.
    universal_members: Words(
        "allows expects method reveal shouldHaveReceived shouldNotHaveReceived shouldNotReceive shouldReceive",
    ),
    modest_types: Words("ArrayAccess Countable Iterator IteratorAggregate JsonSerializable Stringable Traversable"),
    modest_members: Words(
        "__toString count current getIterator jsonSerialize key next offsetExists offsetGet offsetSet offsetUnset \
         rewind valid",
    ),
    // Nothing ties a namespace to the package that brings it.
    provision: |_| Provision::Present,
    imports_for: |line, is_in_file| is_in_file && (line.starts_with("use ") || line.starts_with("namespace ")),
    doubts,
    excuses,
    may_define,
    ..Checks::PLAIN
};

/// Code that calls one of these finds out what is there before it uses it.
const GUARDS: &str = "class_exists interface_exists trait_exists enum_exists function_exists method_exists \
    property_exists is_callable defined";
const FUNCTIONS: [&str; 2] = ["function_definition", "method_declaration"];

/// A test that the facts do not follow may have shown a value to be of another class.
fn doubts(Spot { kind, chain, .. }: &Spot<'_>) -> bool {
    *kind == BreakKind::UnknownMember && has_word(function_around(chain), "instanceof is_a is_subclass_of get_class")
}

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let is_data = path.split('/').any(|folder| is_among(folder, "fixtures stubs _files"));
    let is_caught = chain.steps().any(|(inner, outer)| inner.role() == "body" && catches_errors(outer));
    let is_harmless = match kind {
        // A function ignores what it does not take.
        BreakKind::TooManyArguments => true,
        _ if let Some(clause) = chain.nodes().find(|node| node.kind() == "namespace_use_clause") => {
            !is_needed(clause, chain.root())
        }
        // A file that is not checked in may be installed or written.
        BreakKind::UnknownImport => true,
        BreakKind::UnknownName => is_mere_mention(chain),
        // A property that is not declared is created by assigning to it, and to read it is only a warning.
        BreakKind::UnknownMember => chain.parent().kind().ends_with("member_access_expression"),
        // A closure may be bound to any class, and `isset` may ask for anything.
        BreakKind::NotVisible => {
            chain.is_in(&["anonymous_function", "arrow_function"])
                || has_word(statement_around(chain), "isset empty ??")
        }
        _ => false,
    };
    let is_about_class = matches!(kind, BreakKind::MissingMember | BreakKind::OverrideMismatch);
    let is_guarded = kind.is_of_a_name() && has_word(function_around(chain), GUARDS);
    let is_meant = !is_about_class && (is_caught || has_word(function_around(chain), "expectException"));
    is_data || is_harmless || is_guarded || is_meant
}

/// An import is only an alias, and fails nothing until code needs what it names.
fn is_needed(clause: Node<'_>, root: Node<'_>) -> bool {
    let alias = clause.field("alias").or(clause.first()).map_or("", |name| last_segment(name.text()));
    Chain::all(root, alias).any(|chain| !chain.is_in(&["namespace_use_declaration"]) && !is_mere_mention(&chain))
}

/// Whether a class is named where PHP does not load it, and can do without it.
fn is_mere_mention(chain: &Chain<'_>) -> bool {
    let mut holders = chain.nodes().skip(1).skip_while(|node| matches!(node.kind(), "qualified_name" | "named_type"));
    holders.next().is_some_and(|holder| match holder.kind() {
        "optional_type" | "union_type" | "type_list" | "attribute" | "variable_name" | "string" => true,
        "binary_expression" => holder.child("instanceof").is_some(),
        "class_constant_access_expression" => holder.text().ends_with("::class"),
        _ => false,
    })
}

fn function_around<'t>(chain: &Chain<'t>) -> Node<'t> {
    chain.nodes().find(|node| FUNCTIONS.contains(&node.kind())).unwrap_or(chain.root())
}

fn statement_around<'t>(chain: &Chain<'t>) -> Node<'t> {
    chain.nodes().find(|node| node.kind().ends_with("_statement")).unwrap_or(chain.token())
}

fn has_word(code: Node<'_>, words: &str) -> bool {
    code.descendants().any(|token| token.is_leaf() && is_among(token.text(), words))
}

/// `Throwable` is too often caught only to be logged.
fn catches_errors(statement: Node<'_>) -> bool {
    let clauses = statement.children().filter(|clause| clause.kind() == "catch_clause");
    let mut caught = clauses.filter_map(|clause| clause.field("type")).flat_map(Node::children);
    caught.any(|class| is_among(last_segment(class.text()), "Error TypeError ArgumentCountError"))
}

/// A string may make a name, and an assignment makes a property.
fn may_define(_: &str, root: Node<'_>, name: &str) -> bool {
    let makes_names = |call: Node<'_>| {
        call.field("function")
            .is_some_and(|function| is_among(last_segment(function.text()), "class_alias define eval"))
    };
    let is_assigned = |node: Node<'_>| {
        node.role() == "left"
            && node.kind() == "member_access_expression"
            && node.field("name").is_some_and(|property| property.text() == name)
    };
    root.descendants().any(|node| is_assigned(node) || makes_names(node) && node.text().contains(name))
}
