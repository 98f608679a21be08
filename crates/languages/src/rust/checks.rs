//! What makes a fault in Rust no fault: macros, which are not expanded.

use lodemap_model::{BreakKind, Name};

use super::attributes::with_attributes;
use crate::toolkit::checks::{Chain, Checks, Provision, Spot, Wanted, Words, squashed};
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    passes_receiver: true,
    globals: Words("AsyncFn Self _ bool char f128 f16 f32 f64 i128 i16 i32 i64 i8 isize str u128 u16 u32 u64 u8 usize"),
    universal_members: Words(
        "add as_mut as_ptr as_ref borrow borrow_mut cast cast_const cast_mut drop_in_place is_null offset read write \
        cause clamp clone clone_from clone_into cmp conv default deref deref_mut \
        description deserialize downcast downcast_mut downcast_ref drop eq fmt from from_str ge gt hash hash_slice \
        in_current_span instrument into into_iter le lt max min ne partial_cmp pipe serialize source tap to_owned \
        to_string try_from try_into type_id",
    ),
    future_members: Words(
        "and_then as_mut await boxed boxed_local catch_unwind clone err_into flatten flatten_stream fuse in_current_span \
        inspect inspect_err inspect_ok instrument into into_future into_stream left_future map map_err map_into map_ok \
        now_or_never ok_into or or_else poll race right_future shared then timeout try_flatten unwrap_or_else",
    ),
    modest_types: Words(
        "Arc AsMut AsRef Borrow Box Clone Copy Debug Default Deref DerefMut Deserialize Display Drop Eq Error From FromStr \
        Hash Into IntoIterator Ord PartialEq PartialOrd Rc Send Serialize Sync TryFrom Unpin",
    ),
    plain_types: Words(
        "Async HashMap Option Result String Vec bool char f32 f64 i128 i16 i32 i64 i8 isize number str u128 u16 u32 u64 u8 usize",
    ),
    numbers: Words("f32 f64 i128 i16 i32 i64 i8 isize number u128 u16 u32 u64 u8 usize"),
    provision,
    doubts,
    may_define,
    ..Checks::PLAIN
};

const STANDARD_CRATES: Words = Words("alloc core proc_macro std test");

/// The macros whose arguments are the expressions that they seem to be.
const PLAIN_MACROS: Words = Words(
    "anyhow assert assert_eq assert_ne bail dbg debug_assert debug_assert_eq debug_assert_ne ensure eprint eprintln format \
    format_args panic print println ready todo unreachable vec write writeln",
);

/// A library need not be called as its package is, but the two names are alike.
fn provision(wanted: &Wanted<'_>) -> Provision {
    let name = Name::of(wanted.package);
    let manifest = wanted.manifests("Cargo.toml").next().and_then(|text| text.parse::<toml::Table>().ok());
    let Some(manifest) = manifest.filter(|manifest| manifest.contains_key("package")) else {
        return Provision::Present;
    };
    let targets = manifest.get("target").and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::values);
    let tables = targets.filter_map(toml::Value::as_table).chain([&manifest]).flatten();
    let lists = tables.filter(|(key, _)| key.ends_with("dependencies")).filter_map(|(_, list)| list.as_table());
    let is_alike = |key: &String| squashed(key).contains(&squashed(wanted.package));
    let is_declared = lists.flat_map(toml::Table::keys).any(is_alike);
    if is_declared || STANDARD_CRATES.has(name) || CHECKS.globals.has(name) {
        Provision::Present
    } else {
        Provision::Absent
    }
}

fn doubts(Spot { kind, chain, .. }: &Spot<'_>) -> bool {
    for (inner, outer) in chain.steps() {
        let is_in_macro = match outer.kind() {
            "macro_definition" => true,
            "macro_invocation" => inner.kind() == "token_tree" && !outer.field("macro").is_some_and(is_plain_macro),
            // A macro's name stands before its arguments.
            "token_tree" if inner.kind() == "token_tree" => {
                let before: Vec<_> =
                    outer.tokens().take_while(|token| token.span().start < inner.span().start).collect();
                matches!(before[..], [.., name, bang] if bang.text() == "!" && name.kind() == "identifier" && !is_plain_macro(name))
            }
            _ => false,
        };
        // A macro among the statements of a block may define what a later one uses.
        let may_be_defined = kind.is_of_a_name() && outer.kind() == "block" && defines_in(outer, chain.token());
        if is_in_macro || may_be_defined || kind.is_of_a_name() && is_never_built(inner, outer) {
            return true;
        }
    }
    let follows_dot = chain.root().source()[..chain.token().span().start as usize].ends_with('.');
    *kind == BreakKind::UnknownMember && follows_dot && imports_foreign_trait(chain.root())
}

/// A trait from outside may give every type its methods. A file imports one by a glob, or by a name that it never uses.
fn imports_foreign_trait(root: Node<'_>) -> bool {
    let is_foreign = |import: &Node<'_>| {
        let first =
            import.field("argument").and_then(|tree| std::iter::successors(Some(tree), |node| node.first()).last());
        first.is_some_and(|first| first.kind() == "identifier" && !STANDARD_CRATES.has(first.name()))
    };
    let imports = root.children().filter(|item| item.kind() == "use_declaration").filter(is_foreign);
    imports.flat_map(Node::descendants).any(|part| match part.kind() {
        "use_wildcard" => true,
        "identifier" => super::is_capitalised(part) && root.text().matches(part.text()).nth(1).is_none(),
        _ => false,
    })
}

fn is_plain_macro(path: Node<'_>) -> bool {
    let name = path.field("name").unwrap_or(path);
    PLAIN_MACROS.has(name.name()) || name.text().starts_with("cfg_")
}

fn defines_in(block: Node<'_>, token: Node<'_>) -> bool {
    let earlier = block.descendants().filter(|node| node.span().end <= token.span().start);
    let mut calls =
        earlier.filter(|node| node.kind() == "macro_invocation" && !node.field("macro").is_some_and(is_plain_macro));
    calls.any(|call| call.descendants().any(|word| word.text() == token.text()))
}

/// Whether a `cfg` other than that of tests decides on it, so that it may use what only that build has.
fn is_never_built(node: Node<'_>, parent: Node<'_>) -> bool {
    let mut items = with_attributes(parent);
    items.any(|(item, attributes)| {
        item.span() == node.span() && attributes.has("cfg") && !attributes.is_for_tests_only()
    })
}

fn may_define(_: &str, root: Node<'_>, name: &str) -> bool {
    let is_written_by_macro = |chain: Chain<'_>| {
        let is_among_items = |node: Node<'_>| {
            node.kind() == "macro_invocation"
                && !node.field("macro").is_some_and(is_plain_macro)
                && !chain.is_in(&["block"])
        };
        let follows_keyword = || {
            let before = chain.parent().tokens().take_while(|token| token.span().start < chain.token().span().start);
            before.last().is_some_and(|word| {
                ["fn", "struct", "enum", "mod", "const", "static", "type", "as"].contains(&word.text())
            })
        };
        let is_in_template = chain.is_in(&["macro_definition"]) && follows_keyword();
        let is_in_attribute =
            chain.token().kind() == "identifier" && chain.is_in(&["attribute_item", "extern_crate_declaration"]);
        is_in_template || is_in_attribute || chain.nodes().any(is_among_items)
    };
    Chain::all(root, name).any(is_written_by_macro) || may_be_derived(root, name)
}

/// A derive names what it writes after its type or a variant, as in `OrderBuilder`, or else as it likes.
fn may_be_derived(root: Node<'_>, name: &str) -> bool {
    let lists = std::iter::once(root).chain(root.descendants().filter(|node| node.kind() == "declaration_list"));
    let mut items = lists
        .flat_map(with_attributes)
        .filter(|(_, attributes)| attributes.derives_methods() || attributes.may_rewrite());
    items.any(|(item, attributes)| {
        let variants =
            item.field("body").into_iter().flat_map(Node::children).filter(|part| part.kind() == "enum_variant");
        let mut names = [item].into_iter().chain(variants).filter_map(|part| part.field("name")).map(Node::text);
        names.any(|own| name != own && squashed(name).contains(&squashed(own)))
            || attributes.derives("DeriveEntityModel")
    })
}
