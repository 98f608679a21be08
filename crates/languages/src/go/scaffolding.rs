//! A file's imports. One under the name `_` is there to run, so it is none of them.

use super::usual_name;
use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children().filter(|node| node.kind() == "import_declaration") {
        let specs = statement.descendants().filter(|node| node.kind() == "import_spec");
        let imports: Vec<_> = specs.clone().filter_map(|spec| Some((spec.span(), vec![import(spec)?]))).collect();
        if imports.len() == specs.count() {
            scaffolding.add_import(statement, imports.into_iter().flat_map(|(_, names)| names));
        } else {
            scaffolding.imports.extend(imports);
        }
    }
}

fn import(spec: Node<'_>) -> Option<Import> {
    let path = spec.field("path")?.unquoted_text();
    match spec.field("name").map_or(usual_name(path), Node::text) {
        "_" => None,
        "." => Some(Import::new("*", &[path])),
        name => Some(Import::new(name, &[path])),
    }
}
