//! The links between a declaration, its bodies in other files, and what uses either.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{DefKind, ExprId, Modifiers, Reach};
use lodemap_model::{Confidence, EdgeKind, SymbolKey, Via};

use super::Linker;

/// With more bodies than this, a declaration is a hook that each program fills for itself.
const MAX_TWINS: usize = 16;

impl<'a> Linker<'_, 'a> {
    /// A call leads to the body, and rests on the declaration that it sees.
    pub(super) fn call_body(&mut self, from: SymbolKey, declared: DefRef<'a>, confidence: Confidence) {
        let bodies = self.resolver.bodies(declared);
        let kind = if bodies.is_empty() { EdgeKind::Calls } else { EdgeKind::References };
        self.link_as(from, declared, kind, if bodies.is_empty() { Via::Direct } else { Via::Type }, confidence);
        let limit = match bodies.len() {
            0 | 1 => Confidence::Exact,
            2..=MAX_TWINS => Confidence::Inferred,
            _ => Confidence::Possible,
        };
        for body in bodies {
            self.link_as(from, body, EdgeKind::Calls, Via::Direct, confidence.max(limit));
        }
    }

    /// Whether some functions are only one body and its prototypes.
    pub(super) fn are_one_function(&mut self, functions: &[DefRef<'a>]) -> bool {
        let bodies = functions.iter().filter(|def| def.is_symbol && !def.modifiers.has(Modifiers::OPEN));
        // An overload for constant objects takes the same.
        let is_constant = |def: &DefRef<'a>| def.modifiers.has(Modifiers::SEALED);
        self.resolver.rules.has_includes
            && functions.array_windows().all(|[a, b]| is_constant(a) == is_constant(b))
            && bodies.count() <= 1
            && functions.iter().all(|def| def.is_function())
            && !self.are_rivals(functions)
    }

    /// A body that stands apart has the place of its declaration in a class.
    pub(super) fn body(&mut self, body: DefRef<'a>) {
        for declaration in self.resolver.declarations(body) {
            self.link(body.key, declaration, EdgeKind::References, Via::Type);
            let class = self.resolver.parent(declaration);
            if class.kind == DefKind::Class && body.is_function() {
                self.class_method(class, declaration, body);
            }
        }
        // Whoever holds an operand may use an operator that is no method.
        if body.reach == Reach::Language && !body.kind.has_receiver() {
            for param in self.resolver.params(body) {
                if let Ty::Named(class, _) = param.without_label() {
                    self.callback(class, body);
                }
            }
        }
    }

    /// Whoever uses a variable may run the functions that are put in it.
    pub(super) fn store(&mut self, pair: &[ExprId]) {
        let &[variable, stored] = pair else { return };
        let file = self.resolver.file;
        for &function in self.resolver.value(file, stored).targets.iter().filter(|def| def.is_function()) {
            for &holder in self.resolver.value(file, variable).targets.iter().filter(|def| def.is_symbol) {
                for body in self.resolver.bodies(function).into_iter().chain([function]) {
                    self.callback(holder, body);
                }
            }
        }
    }
}
