//! The methods that symbols name, as in `before_save :assign_code` or `send(:total)`.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use crate::outlined::Reader;
use crate::toolkit::syntax::{Node, children_of};

const SENDERS: [&str; 5] = ["send", "__send__", "public_send", "try", "try!"];
const FINDERS: [&str; 4] = ["method", "public_method", "instance_method", "respond_to?"];
const CALLBACK_TIMES: [&str; 3] = ["before_", "after_", "around_"];
const CALLBACK_MODES: [&str; 3] = ["prepend_", "append_", "skip_"];
/// The options of a class's declarations whose symbols are its methods.
const METHOD_OPTIONS: [&str; 3] = ["if", "unless", "with"];

const USE: Role = Role::Use(Via::Value);

/// Whose method a symbol names.
#[derive(Clone, Copy)]
enum Owner {
    Own,
    Unknown,
}

impl<'t> Reader<'_, 't> {
    pub(super) fn symbols_given_to(&mut self, call: Node<'t>, method: &str) {
        let arguments = children_of(call.field("arguments"));
        let is_own = call.field("receiver").is_none_or(|receiver| receiver.kind() == "self");
        let owner = if is_own { Owner::Own } else { Owner::Unknown };
        match method {
            _ if SENDERS.contains(&method) => self.name_methods(arguments.take(1), owner, Role::Call),
            _ if FINDERS.contains(&method) => self.name_methods(arguments.take(1), owner, USE),
            "alias_method" => self.name_methods(arguments.skip(1), owner, USE),
            _ if is_own && self.around.class.is_some() => self.declaration(method, arguments),
            _ => {}
        }
    }

    /// `&:name`.
    pub(super) fn symbol_as_block(&mut self, argument: Node<'t>) {
        self.name_methods(argument.children(), Owner::Unknown, Role::Call);
    }

    fn declaration(&mut self, method: &str, arguments: impl Iterator<Item = Node<'t>> + Clone) {
        let symbols = arguments.clone().flat_map(symbols_in);
        let options = arguments.filter(|argument| argument.kind() == "pair");
        match method {
            "delegate" => {
                self.name_methods(symbols, Owner::Unknown, USE);
                let targets = options.filter(|&option| key_of(option) == "to").filter_map(|to| to.field("value"));
                return self.name_methods(targets, Owner::Own, USE);
            }
            "validate" | "helper_method" => self.name_methods(symbols, Owner::Own, USE),
            _ if is_callback(method) => self.name_methods(symbols, Owner::Own, USE),
            // What is validated is most often a column, so that the namesakes in other classes are not meant.
            _ if method.starts_with("validates") => self.name_methods(symbols, Owner::Own, Role::Implicit(Via::Value)),
            _ if self.around.in_class_body => {}
            _ => return,
        }
        // A validator's own options may have conditions too.
        let nested = options.clone().flat_map(|option| children_of(option.field("value")));
        let conditions = options.chain(nested).filter(|&option| METHOD_OPTIONS.contains(&key_of(option)));
        self.name_methods(conditions.filter_map(|option| option.field("value")).flat_map(symbols_in), Owner::Own, USE);
    }

    fn name_methods(&mut self, literals: impl Iterator<Item = Node<'t>>, owner: Owner, role: Role) {
        for (name, start) in literals.filter_map(method_name) {
            let name = Name::of(name);
            let method = match (owner, self.around.class) {
                (Owner::Own, Some((class, _))) => {
                    let this = self.facts.expr(Expr::This(class));
                    self.facts.member(this, name, Access::In(Namespace::Value))
                }
                (Owner::Own, None) => self.facts.named(name, Namespace::Value),
                (Owner::Unknown, _) => self.facts.member(ExprId::ABSENT, name, Access::In(Namespace::Value)),
            };
            let expr = if role == Role::Call { self.facts.call(method, &[]) } else { method };
            self.facts.site_at(role, expr, start);
        }
    }
}

/// The name of an option, in either spelling. Any other node has none.
pub(super) fn key_of(pair: Node<'_>) -> &str {
    let key = pair.field("key").filter(|key| matches!(key.kind(), "hash_key_symbol" | "simple_symbol"));
    key.map_or("", |key| key.text().trim_start_matches(':'))
}

fn is_callback(method: &str) -> bool {
    let method = CALLBACK_MODES.iter().find_map(|mode| method.strip_prefix(mode)).unwrap_or(method);
    CALLBACK_TIMES.iter().any(|time| method.starts_with(time))
}

/// A symbol, or those in a list.
fn symbols_in(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let items = children_of(Some(node).filter(|list| matches!(list.kind(), "array" | "symbol_array")));
    std::iter::once(node).chain(items).filter(|item| item.kind().ends_with("_symbol"))
}

/// The name that a symbol or a plain string spells, and where it starts.
fn method_name(literal: Node<'_>) -> Option<(&str, u32)> {
    let (name, end) = match literal.kind() {
        "simple_symbol" => (literal.text().trim_start_matches(':'), literal.span().end),
        "string" | "bare_symbol" | "delimited_symbol" if literal.children().count() == 1 => {
            let content = literal.child("string_content")?;
            (content.text(), content.span().end)
        }
        _ => return None,
    };
    name.starts_with(|first: char| first.is_alphabetic() || first == '_').then(|| (name, end - name.len() as u32))
}
