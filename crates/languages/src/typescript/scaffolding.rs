//! A module's imports and lists of exports. An import that binds no name is there to run, so it is none of them.

use super::modules::required;
use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children() {
        let imports = match statement.kind() {
            "import_statement" | "export_statement" => of_clause(statement),
            "lexical_declaration" | "variable_declaration" => of_require(statement).unwrap_or_default(),
            _ => continue,
        };
        if !imports.is_empty() {
            scaffolding.add_import(statement, imports);
        }
    }
}

fn of_clause(statement: Node<'_>) -> Vec<Import> {
    let text_of = |node: Option<Node<'_>>| node.map_or(String::new(), |node| node.text().to_owned());
    let kind = text_of(statement.child("type"));
    let source = text_of(statement.field("source"));
    let attributes = text_of(statement.child("import_attribute"));
    let import = |name: Node<'_>, item: Node<'_>| {
        Import::new(name.text(), &[statement.kind(), &kind, &source, &attributes, item.text()])
    };

    let clause = statement.child("import_clause").unwrap_or(statement);
    let mut imports = Vec::new();
    for part in clause.tokens() {
        match part.kind() {
            "*" => imports.push(import(part, part)),
            "identifier" if clause.kind() == "import_clause" => imports.push(import(part, part)),
            "namespace_import" | "namespace_export" | "import_require_clause" => {
                imports.extend(part.first().map(|name| import(name, part)));
            }
            "named_imports" | "export_clause" => {
                let named = |item| Some(import(Node::field(item, "alias").or(item.field("name"))?, item));
                imports.extend(part.children().filter_map(named));
            }
            _ => {}
        }
    }
    imports
}

/// `const { a, b: c } = require("path")`, where nothing else is declared.
fn of_require(statement: Node<'_>) -> Option<Vec<Import>> {
    let mut imports = Vec::new();
    for declarator in statement.children() {
        let source = required(declarator.field("value")?)?.text();
        let target = declarator.field("name")?;
        if target.kind() == "object_pattern" {
            let import =
                |item: Node<'_>| Import::new(item.field("value").unwrap_or(item).text(), &[source, "{", item.text()]);
            imports.extend(target.children().map(import));
        } else {
            imports.push(Import::new(target.text(), &[source]));
        }
    }
    Some(imports)
}
