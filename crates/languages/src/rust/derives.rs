//! The functions and types that the helper attributes of a derive name, as in `#[serde(default = "port")]`.
//!
//! The code that the derive writes uses them, and that code is the type's. So the type is their user.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Layout, Name, Via};

use super::Reader;
use super::attributes::Attributes;
use crate::toolkit::syntax::Node;

/// The attributes whose values are read.
const HELPERS: [&str; 11] =
    ["arg", "builder", "cfg_attr", "clap", "command", "garde", "schemars", "serde", "structopt", "validate", "value"];
/// The keys whose string is the path of a function.
const FUNCTION_KEYS: [&str; 8] = [
    "custom",
    "default",
    "deserialize_with",
    "function",
    "getter",
    "schema_with",
    "serialize_with",
    "skip_serializing_if",
];
const TYPE_KEYS: [&str; 4] = ["from", "into", "remote", "try_from"];

impl Reader<'_, '_> {
    /// Reads the attributes of a struct or an enum, and those of all that it holds.
    pub(super) fn helper_attributes(&mut self, item: Node<'_>, attributes: &Attributes<'_>) {
        let inner = item.descendants().filter(|node| node.kind() == "attribute_item");
        for attribute in attributes.items().chain(inner).filter_map(Node::first) {
            let is_helper = attribute.first().is_some_and(|name| HELPERS.contains(&name.text()));
            let Some(arguments) = attribute.field("arguments").filter(|_| is_helper) else { continue };
            let lists = arguments.descendants().filter(|node| node.kind() == "token_tree");
            for list in [arguments].into_iter().chain(lists) {
                let tokens: Vec<_> = list.tokens().filter(|token| !token.is_comment()).skip(1).collect();
                tokens.split(|token| matches!(token.text(), "," | ")")).for_each(|setting| self.setting(setting));
            }
        }
    }

    fn setting(&mut self, tokens: &[Node<'_>]) {
        let [key, sign, value @ ..] = tokens else { return };
        let Some(&first) = value.first().filter(|_| sign.text() == "=") else { return };
        if first.kind() != "string_literal" {
            // As in clap's `value_parser = parse::port` and `default_value_t = port()`.
            let path =
                value.iter().take_while(|token| token.kind() != "token_tree" && !matches!(token.text(), "." | "!"));
            let path: String = path.map(|token| token.text()).collect();
            return self.use_written(&path, Namespace::Value, first);
        }
        let path = first.unquoted_text();
        match key.text() {
            "with" => {
                for function in ["serialize", "deserialize"] {
                    self.use_written(&format!("{path}::{function}"), Namespace::Value, first);
                }
            }
            key if FUNCTION_KEYS.contains(&key) => {
                self.use_written(path.trim_end_matches("()"), Namespace::Value, first)
            }
            key if TYPE_KEYS.contains(&key) => self.use_written(path, Namespace::Type, first),
            _ => {}
        }
    }

    fn use_written(&mut self, path: &str, namespace: Namespace, at: Node<'_>) {
        let path = path.split('<').next().unwrap_or(path).trim_end_matches("::");
        if !path.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return;
        }
        let mut names = path.split("::").peekable();
        let mut value = None;
        while let Some(name) = names.next() {
            value = Some(self.written_segment(
                value,
                name,
                if names.peek().is_some() { Namespace::Type } else { namespace },
            ));
        }
        let via = if namespace == Namespace::Type { Via::Type } else { Via::Value };
        self.facts.site(Role::Implicit(via), value.unwrap_or_default(), at);
    }

    fn written_segment(&mut self, base: Option<ExprId>, text: &str, namespace: Namespace) -> ExprId {
        let name = Name::of(text);
        let here =
            self.facts.expr(Expr::Module(self.modules.last().map_or_else(Default::default, |module| module.scope)));
        match (base, text) {
            (None, "self") => here,
            (_, "super") => self.parent_module(base.unwrap_or(here)),
            (None, "crate") => {
                let file = self.facts.expr(Expr::Module(Default::default()));
                self.facts.member(file, Layout::ROOT, Access::Step)
            }
            (None, _) => self.generics.get(name).unwrap_or_else(|| self.facts.named(name, namespace)),
            (Some(base), _) if namespace == Namespace::Value => {
                self.facts.member(base, name, Access::Path(self.facts.at.scope))
            }
            (Some(base), _) => self.facts.member(base, name, Access::In(namespace)),
        }
    }
}
