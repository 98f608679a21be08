//! A file's imports.

use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children().filter(|node| node.kind() == "import_declaration") {
        let name = statement.children().last().map(|path| path.field("name").unwrap_or(path));
        scaffolding.add_import(statement, name.map(|name| Import::new(name.text(), &[statement.text()])));
    }
}
