//! The directives at the top of a file that open a namespace or a class.

use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children().filter(|node| node.kind() == "using_directive" && node.field("name").is_none()) {
        if statement.children().any(|path| matches!(path.kind(), "identifier" | "qualified_name")) {
            scaffolding.add_import(statement, [Import::new("*", &[statement.text()])]);
        }
    }
}
