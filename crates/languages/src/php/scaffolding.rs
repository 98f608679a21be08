//! The imports that only bring names into scope. To include or require a file runs it, so that is code.

use super::names::imports_of;
use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children().filter(|node| node.kind() == "namespace_use_declaration") {
        let names = imports_of(statement).into_iter().map(|imported| Import::new(imported.alias, &[statement.text()]));
        scaffolding.add_import(statement, names);
    }
}
