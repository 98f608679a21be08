//! A module's imports, also those under `if` and `try`.

use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for node in root.descendants() {
        if !matches!(node.kind(), "import_statement" | "import_from_statement") {
            continue;
        }
        let module = node.field("module_name").map_or("", Node::text);
        // An import that leaves `if TYPE_CHECKING:` or `try:` is another import.
        let is_indented = root.source()[..node.span().start as usize].ends_with([' ', '\t']);
        let condition = if is_indented { "nested" } else { "" };
        let items = node.fields("name").chain(node.child("wildcard_import"));
        let import = |item: Node<'_>| {
            let name = item.field("alias").or_else(|| item.first()).unwrap_or(item);
            Import::new(name.text(), &[condition, module, item.text()])
        };
        scaffolding.add_import(node, items.map(import));
    }
}
