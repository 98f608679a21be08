//! What makes a fault in TypeScript or JavaScript no fault: directives, tests for a name, and ambient declarations.

use lodemap_model::{BreakKind, Host, Language, Name};

use super::property_of;
use crate::toolkit::checks::{Chain, Checks, Provision, Spot, Wanted, Words};
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    is_compiled: |language| language != Language::JavaScript,
    counts_arguments: |language| language != Language::JavaScript,
    may_omit_void: true,
    globals: Words(include_str!("globals.txt")),
    universal_members: Words(
        "__proto__ apply bind call captureStackTrace cause constructor message stack hasOwnProperty isPrototypeOf length name propertyIsEnumerable prototype \
        toLocaleString toString valueOf",
    ),
    supplied_members: Words(
        "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf",
    ),
    future_members: Words("catch constructor finally then toString"),
    modest_types: Words("Error"),
    enum_bases: Words("String"),
    implied_fields: Words("children"),
    partial_types: Words("Partial"),
    subset_types: Words("NonNullable Omit Partial Pick Readonly Required"),
    plain_types: Words("Promise boolean function number object string"),
    object_types: Words(
        "AbortController AbortSignal Array ArrayBuffer Blob Buffer Date Error FormData Headers Map Promise ReadableStream \
        ReadonlyArray ReadonlyMap ReadonlySet RegExp Request Response Set URL URLSearchParams Uint8Array WeakMap",
    ),
    primitive_members: Words(
        "anchor at big blink bold charAt charCodeAt codePointAt concat endsWith fixed fontcolor fontsize includes indexOf \
        isWellFormed italics lastIndexOf length link localeCompare match matchAll normalize padEnd padStart repeat replace \
        replaceAll search slice small split startsWith strike sub substr substring sup toExponential toFixed \
        toLocaleLowerCase toLocaleUpperCase toLowerCase toPrecision toUpperCase toWellFormed trim trimEnd trimLeft \
        trimRight trimStart",
    ),
    provision,
    hoists_packages: true,
    has_auto_imports,
    excuses,
    may_define,
    ..Checks::PLAIN
};

const NODE_MODULES: Words = Words(
    "assert async_hooks buffer bun child_process client-only cluster console constants crypto dgram diagnostics_channel dns domain \
    events fs http http2 https inspector k6 module net os path perf_hooks process punycode querystring readline repl server-only stream \
    string_decoder sys timers tls trace_events tty url util v8 vm vscode wasi worker_threads zlib",
);

fn provision(wanted: &Wanted<'_>) -> Provision {
    let path = wanted.package;
    let segments = if path.starts_with('@') { 2 } else { 1 };
    let name = path.match_indices('/').nth(segments - 1).map_or(path, |(end, _)| &path[..end]);
    let is_package_name = name.trim_start_matches('@').starts_with(|c: char| c.is_ascii_alphanumeric())
        && !path.contains([':', '!', '?']);
    let mut manifests = wanted.manifests("package.json").peekable();
    let is_declared =
        |text: &str| text.contains(&format!("\"{name}\"")) || text.contains(&format!("\"@types/{name}\""));
    if !is_package_name || NODE_MODULES.has(Name::of(name)) || manifests.peek().is_none() || manifests.any(is_declared)
    {
        Provision::Present
    } else if name == path && !name.starts_with('@') {
        Provision::Absent
    } else {
        // It may start with an alias that a tool defines.
        Provision::Undeclared
    }
}

fn has_auto_imports(wanted: &Wanted<'_>) -> bool {
    let tools = ["\"nuxt\"", "\"nitropack\"", "\"unplugin-auto-import\"", "\"wxt\""];
    wanted.manifests("package.json").any(|manifest| tools.iter().any(|tool| manifest.contains(tool)))
}

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let root = chain.root();
    let name = chain.token().text();
    let above = chain.lines_upward().skip(1).take_while(|line| line.trim_start().starts_with(['/', '*', '{']));
    let is_silenced = above.take(3).any(|line| line.contains("@ts-"));
    let mut banner = root.tokens().take_while(|node| node.is_comment());
    // A test may have put a mock in the place of any class or module.
    let is_of_mock =
        kind.is_of_a_name() && name.trim_start_matches('_').starts_with("mock") && root.text().contains(".mock(");
    if is_silenced
        || is_of_mock
        || path.contains(".d.")
        || path.contains("vendor/")
        || banner.any(|comment| comment.text().contains("@ts-nocheck"))
    {
        return true;
    }
    let is_javascript = root.language() == Language::JavaScript;
    let is_tried = || chain.steps().any(|(inner, outer)| outer.kind() == "try_statement" && inner.role() == "body");
    match kind {
        BreakKind::UnknownName => {
            let is_probed = root.text().contains(&format!("typeof {name}"));
            let is_listed = root
                .tokens()
                .any(|node| node.is_comment() && node.text().contains("global") && node.text().contains(name));
            is_script(root)
                || is_probed
                || is_listed
                || name.starts_with("__")
                || Chain::all(root, name).any(|other| is_bound(&other))
        }
        BreakKind::UnknownMember => {
            let is_optional =
                chain.steps().take(2).any(|(_, outer)| outer.child("optional_chain").or(outer.child("?.")).is_some());
            is_javascript && (is_optional || is_tested(chain) || root.text().contains(".mock("))
                || root.text().contains("this is ")
        }
        BreakKind::UnknownImport | BreakKind::UnknownPackage => is_javascript && (is_tried() || is_bundled(chain)),
        BreakKind::MissingField => root.text().contains("defaultProps"),
        BreakKind::MissingVariant => may_be_narrowed(chain),
        BreakKind::TypeMismatch | BreakKind::NoOverload => is_under_typeof(chain),
        BreakKind::MissingMember => chain.is_in(&["ambient_declaration"]),
        _ => false,
    }
}

/// Whether the code before a `switch` speaks of its subject, and so may have ruled out some cases.
fn may_be_narrowed(chain: &Chain<'_>) -> bool {
    let switch = chain.nodes().find(|node| node.kind() == "switch_statement");
    let Some(subject) = switch.and_then(|switch| switch.field("value")?.first()) else { return true };
    let body = chain.nodes().rev().find(|node| node.kind() == "statement_block").unwrap_or(chain.root());
    let holder = property_of(subject).map_or(subject, |(object, _)| object);
    let mut before = body.descendants().take_while(|node| node.span().start < subject.span().start);
    before.any(|node| {
        let is_guarded = node.kind() == "arguments" && node.children().any(|argument| argument.text() == holder.text());
        is_guarded || node.text() == subject.text()
    })
}

/// Whether the function asks for the type of an argument on the line. In a branch that cannot be taken, it fits anything.
fn is_under_typeof(chain: &Chain<'_>) -> bool {
    let Some(body) = chain.nodes().rev().find(|node| node.kind() == "statement_block") else { return false };
    let code = chain.nodes().find(|node| node.kind().ends_with("statement") || node.field("arguments").is_some());
    let code = code.unwrap_or(chain.parent());
    let before = body.descendants().take_while(|node| node.span().start < code.span().start);
    let mut tested = before.filter(|node| node.child("typeof").is_some()).filter_map(|node| node.field("argument"));
    tested.any(|value| code.descendants().any(|part| part.text() == value.text()))
}

/// A file that is no module shares its names with all other scripts.
fn is_script(root: Node<'_>) -> bool {
    let is_common_js = ["require(", "module.exports"].iter().any(|code| root.text().contains(code));
    root.child("import_statement").or(root.child("export_statement")).is_none() && !is_common_js
}

/// A bundle hands each of its modules a `require` of its own.
fn is_bundled(chain: &Chain<'_>) -> bool {
    chain.nodes().filter_map(|node| node.field("parameters")).any(|parameters| parameters.text().contains("require"))
}

/// Whether this is where a name is introduced in a way that the facts may not follow.
fn is_bound(chain: &Chain<'_>) -> bool {
    let (token, parent) = (chain.token(), chain.parent());
    match parent.kind() {
        "assignment_expression" => token.role() == "left",
        "infer_type" | "using_declaration" => true,
        "class" | "index_signature" | "type_parameter" | "mapped_type_clause" | "internal_module" | "module" => {
            token.role() == "name"
        }
        _ => false,
    }
}

/// Whether a condition around the call asks for the member first.
fn is_tested(chain: &Chain<'_>) -> bool {
    let name = chain.token().text();
    let conditions = chain.nodes().filter_map(|node| node.field("condition").or(node.field("left")));
    let earlier = |condition: &Node<'_>| condition.span().end <= chain.token().span().start;
    conditions.filter(earlier).any(|condition| condition.descendants().any(|token| token.text() == name))
}

/// A declaration may be global or may add to another module, and a member may be set from outside its class.
fn may_define(path: &str, root: Node<'_>, name: &str) -> bool {
    let is_script = is_script(root) && Host::of_path(path).is_none();
    let copying =
        ["Object.assign(this", "Object.defineProperty(this", ".prototype,", ".prototype[", "this[", "...require("];
    let copies_members =
        root.language() == Language::JavaScript && copying.iter().any(|code| root.text().contains(code));
    copies_members
        || Chain::all(root, name).any(|chain| {
            let token = chain.token();
            let is_global = chain
                .parent()
                .first()
                .is_some_and(|object| matches!(object.text(), "window" | "global" | "globalThis"));
            let is_assigned = token.role() == "property"
                && (is_global || root.language() == Language::JavaScript)
                && chain
                    .steps()
                    .nth(1)
                    .is_some_and(|(inner, outer)| inner.role() == "left" && outer.kind() == "assignment_expression");
            let is_probed = || {
                chain
                    .steps()
                    .nth(1)
                    .is_some_and(|(_, outer)| outer.kind() == "binary_expression" && outer.child("in").is_some())
            };
            let is_declared =
                matches!(token.role(), "name" | "key") && (is_script || chain.is_in(&["ambient_declaration"]));
            is_assigned || is_declared || token.kind() == "string_fragment" && is_probed()
        })
}
