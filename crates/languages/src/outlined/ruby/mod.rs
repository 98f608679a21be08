//! What the query cannot say of Ruby: the full names of classes, the methods that symbols name, and the arguments of
//! the calls in which frameworks are told what to do.

mod arguments;
mod constants;
mod symbols;

use lodemap_model::facts::ExprId;
use lodemap_model::{Name, SymbolKind};
use rustc_hash::FxHashMap;

use super::Reader;
use super::named::Named;
use crate::toolkit::marks::{Callee, Tag};
use crate::toolkit::syntax::Node;
pub use constants::ruby_class_key;

#[derive(Default)]
pub(super) struct Surroundings {
    /// The full names of the classes and modules around this point, the innermost last.
    nesting: Vec<String>,
    /// What the constants so far hold, and the variables outside methods.
    values: FxHashMap<Name, ExprId>,
}

impl<'t> Reader<'_, 't> {
    /// Reads a node that needs more than its marks, and says whether it is one.
    pub(super) fn ruby(&mut self, node: Node<'t>) -> bool {
        match node.kind() {
            "assignment" => self.note_assignment(node),
            "block_argument" => self.symbol_as_block(node),
            _ => {}
        }
        match node.marks().next() {
            Some((tag @ Tag::Definition(SymbolKind::Class | SymbolKind::Module), name)) => self.class(node, tag, name),
            Some((Tag::Call(callee), word)) if node.kind() == "call" && callee != Callee::Constructor => {
                self.symbols_given_to(node, word.text());
                let is_statement = callee == Callee::Any || !self.around.in_function;
                if !is_statement || !self.taken.insert(word.span().start) {
                    return false;
                }
                let callee = self.callee(callee, Named::within(word));
                self.call_with_arguments(node, callee, word);
            }
            _ => return false,
        }
        true
    }
}
