//! A module's `use`, `mod` and `extern crate` lines, and its `impl` blocks, each with its attributes.

use lodemap_model::Span;

use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(module: Node<'_>, scaffolding: &mut Scaffolding) {
    let mut attributes = Vec::new();
    for item in module.children() {
        if item.kind() == "attribute_item" {
            attributes.push(item);
            continue;
        }
        let span = Span { start: attributes.first().unwrap_or(&item).span().start, end: item.span().end };
        let mut origin: Vec<_> =
            attributes.drain(..).chain(item.child("visibility_modifier")).map(Node::text).collect();
        let mut imports = Vec::new();
        match item.kind() {
            "impl_item" => scaffolding.blocks.push(span),
            "mod_item" if let Some(body) = item.field("body") => add(body, scaffolding),
            "mod_item" | "extern_crate_declaration" => {
                origin.push(item.text());
                imports
                    .extend(item.field("alias").or(item.field("name")).map(|name| Import::new(name.text(), &origin)));
            }
            "use_declaration" if let Some(tree) = item.field("argument") => add_leaves(tree, &mut origin, &mut imports),
            _ => {}
        }
        if !imports.is_empty() {
            scaffolding.imports.push((span, imports));
        }
    }
}

/// `origin` has the attributes, the visibility and the segments of the path so far.
fn add_leaves<'t>(tree: Node<'t>, origin: &mut Vec<&'t str>, imports: &mut Vec<Import>) {
    let stem = origin.len();
    let segments = |path: Option<Node<'t>>| path.into_iter().flat_map(|path| path.text().split("::"));
    match tree.kind() {
        "use_list" => tree.children().for_each(|branch| add_leaves(branch, origin, imports)),
        "scoped_use_list" => {
            origin.extend(segments(tree.field("path")));
            tree.field("list").into_iter().for_each(|list| add_leaves(list, origin, imports));
        }
        _ => {
            let path = if tree.kind() == "use_as_clause" { tree.field("path") } else { Some(tree) };
            origin.extend(segments(path).filter(|&segment| segment != "self"));
            let name = tree.field("alias").map(Node::text).or(origin.last().copied()).unwrap_or_default();
            imports.push(Import::new(name.trim(), origin));
        }
    }
    origin.truncate(stem);
}
