//! The imports that only bring names into scope. To include or require a file runs it, so that is code.

use super::named::Named;
use crate::toolkit::marks::{Import as Form, Tag};
use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::Node;

pub(super) fn add(root: Node<'_>, scaffolding: &mut Scaffolding) {
    for statement in root.children() {
        let clauses = std::iter::once(statement).chain(statement.children());
        let marks = clauses.flat_map(|clause| clause.marks().map(move |(tag, path)| (clause, tag, path)));
        let imports: Vec<_> = marks
            .filter_map(|(clause, tag, path)| match tag {
                Tag::Import(Form::Package) if statement.kind().starts_with("using") => Some("*"),
                Tag::Import(Form::Name) => Some(clause.field("alias").unwrap_or(Named::within(path).word).text()),
                _ => None,
            })
            .map(|name| Import::new(name, &[statement.text()]))
            .collect();
        if !imports.is_empty() {
            scaffolding.add_import(statement, imports);
        }
    }
}
