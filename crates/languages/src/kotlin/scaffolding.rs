//! A file's imports.

use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children().filter(|node| node.kind() == "import_list").flat_map(Node::children) {
        let words: Vec<_> = statement.descendants().filter(|word| word.is_leaf() && !word.is_comment()).collect();
        let words: Vec<_> = words.into_iter().map(Node::identifier).filter(|word| *word != ";").collect();
        scaffolding.add_import(statement, words.last().map(|name| Import::new(name, &words)));
    }
}
