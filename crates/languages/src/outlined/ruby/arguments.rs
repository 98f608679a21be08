//! What is written of a call's arguments, its receiver and its block.
//!
//! An option is a labelled value, and `"a" => "b"` a tuple. The receiver and the block have labels of their own. A
//! symbol and the path of a class are texts of the standard types `Symbol` and `Module`.

use lodemap_model::Name;
use lodemap_model::facts::{Access, Binding, Expr, ExprId, Namespace, Role};

use super::symbols::key_of;
use crate::outlined::Reader;
use crate::toolkit::syntax::{Node, children_of};

/// What lies deeper is data. It also keeps a long chain of calls from being read again for each of them.
const MAX_DEPTH: usize = 6;

impl<'t> Reader<'_, 't> {
    /// The sites of the block come before that of the call, as they do in all languages.
    pub(super) fn call_with_arguments(&mut self, call: Node<'t>, callee: ExprId, word: Node<'t>) {
        let mut args: Vec<_> = children_of(call.field("arguments")).map(|argument| self.value(argument, 0)).collect();
        if let Some(receiver) = call.field("receiver") {
            let value = self.value(receiver, 0);
            args.push(self.facts.expr(Expr::Labelled { label: Binding::RECEIVER, value }));
        }
        for part in call.tokens() {
            if part.role() == "block" && !self.around.in_function {
                let value = self.block(part);
                args.push(self.facts.expr(Expr::Labelled { label: Binding::TRAILING, value }));
            } else {
                self.node(part);
            }
        }
        let call = self.facts.call(callee, &args);
        self.facts.site(Role::Call, call, word);
    }

    pub(super) fn note_assignment(&mut self, assignment: Node<'t>) {
        if let (Some(left), Some(right)) = (assignment.field("left"), assignment.field("right"))
            && matches!(left.kind(), "constant" | "identifier")
            && !self.around.in_function
        {
            let value = self.value(right, 0);
            self.ruby.values.insert(left.name(), value);
        }
    }

    fn block(&mut self, block: Node<'t>) -> ExprId {
        self.facts.open_body();
        let mut hidden = Vec::new();
        for name in children_of(block.field("parameters")).map(Node::name) {
            let parameter = self.facts.parameter(name, ExprId::ABSENT, ExprId::ABSENT);
            hidden.push((name, self.ruby.values.insert(name, parameter)));
        }
        self.node(block);
        self.ruby.values.extend(hidden.into_iter().map(|(name, outer)| (name, outer.unwrap_or(ExprId::ABSENT))));
        self.facts.close_closure(ExprId::ABSENT, ExprId::ABSENT, block)
    }

    fn value(&mut self, node: Node<'t>, depth: usize) -> ExprId {
        match node.kind() {
            _ if depth == MAX_DEPTH => ExprId::ABSENT,
            "string" | "bare_string" => self.string(node, ExprId::ABSENT, depth),
            "delimited_symbol" | "bare_symbol" => {
                let symbol = self.facts.standard("Symbol", &[]);
                self.string(node, symbol, depth)
            }
            "simple_symbol" => self.text_of_type("Symbol", node.text().trim_start_matches(':')),
            "true" | "false" => self.facts.flag(ExprId::ABSENT, node.kind() == "true"),
            "nil" => self.facts.expr(Expr::Nothing),
            "identifier" if !self.around.in_function => self.held_by(node).unwrap_or(ExprId::ABSENT),
            "constant" | "scope_resolution" => {
                self.held_by(node).unwrap_or_else(|| self.text_of_type("Module", node.text()))
            }
            "array" | "string_array" | "symbol_array" | "hash" => {
                let items: Vec<_> = node.children().map(|item| self.value(item, depth + 1)).collect();
                self.facts.items(ExprId::ABSENT, &items)
            }
            "pair" => self.pair(node, depth),
            "interpolation" | "splat_argument" | "hash_splat_argument" => self.value_of_part(node.first(), depth),
            "call" if let (Some(method), None) = (node.field("method"), node.field("arguments")) => {
                let receiver = self.value_of_part(node.field("receiver"), depth);
                match method.text() {
                    "freeze" | "to_s" | "to_sym" => receiver,
                    _ => self.facts.member(receiver, method.name(), Access::In(Namespace::Value)),
                }
            }
            _ => ExprId::ABSENT,
        }
    }

    fn held_by(&self, name: Node<'t>) -> Option<ExprId> {
        self.ruby.values.get(&name.name()).copied()
    }

    fn value_of_part(&mut self, part: Option<Node<'t>>, depth: usize) -> ExprId {
        part.map_or(ExprId::ABSENT, |part| self.value(part, depth + 1))
    }

    fn pair(&mut self, pair: Node<'t>, depth: usize) -> ExprId {
        let value = self.value_of_part(pair.field("value"), depth);
        match key_of(pair) {
            "" => {
                let key = self.value_of_part(pair.field("key"), depth);
                self.facts.of_list(&[key, value], Expr::Tuple)
            }
            label => self.facts.expr(Expr::Labelled { label: Name::of(label), value }),
        }
    }

    fn string(&mut self, string: Node<'t>, ty: ExprId, depth: usize) -> ExprId {
        let part = |part: Node<'t>| match part.kind() {
            "string_content" => self.facts.text(ty, part.text()),
            _ => self.value(part, depth + 1),
        };
        match string.children().map(part).collect::<Vec<_>>()[..] {
            [] => self.facts.text(ty, ""),
            [only] => only,
            ref parts => self.facts.joined(ty, parts),
        }
    }

    fn text_of_type(&mut self, ty: &str, text: &str) -> ExprId {
        let ty = self.facts.standard(ty, &[]);
        self.facts.text(ty, text)
    }
}
