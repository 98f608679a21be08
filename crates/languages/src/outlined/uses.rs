//! Calls, and the other uses of a name.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Language, Via};

use super::Reader;
use super::named::Named;
use crate::toolkit::marks::{Callee, Tag};
use crate::toolkit::syntax::Node;

const MEMBER: Access = Access::In(Namespace::Value);

impl<'t> Reader<'_, 't> {
    /// Reads what the query says of `node`, other than that it defines something.
    pub(super) fn mark(&mut self, tag: Tag, captured: Node<'t>) {
        let named = Named::within(captured);
        let word = named.word;
        let is_local = named.owner.is_none() && self.locals.contains(&named.word.name());
        if !self.taken.insert(word.span().start) {
            return;
        }
        match tag {
            Tag::Local => _ = self.locals.insert(word.name()),
            Tag::Import(import) => self.import(import, captured),
            Tag::Base => self.base(named, captured),
            Tag::Call(Callee::Any) if is_local => {}
            Tag::Call(callee) => {
                let callee = self.callee(callee, named);
                let call = self.facts.call(callee, &[]);
                self.facts.site(Role::Call, call, word);
            }
            Tag::Use if !is_local => {
                let readings = [Namespace::Value, Namespace::Type]
                    .map(|namespace| self.lookup(named, namespace, self.facts.at.scope));
                let value = self.facts.of_list(&readings, Expr::First);
                self.facts.site(Role::Use(Via::Value), value, word);
            }
            Tag::TypeUse => {
                let class = self.lookup(named, Namespace::Type, self.facts.at.scope);
                self.facts.site(Role::Use(Via::Type), class, word);
            }
            _ => {}
        }
    }

    pub(super) fn callee(&mut self, callee: Callee, named: Named<'t>) -> ExprId {
        let receiver = match (callee, self.around.class) {
            (Callee::Any, _) => return self.lookup(named, Namespace::Value, self.facts.at.scope),
            (Callee::Constructor, _) => return self.lookup(named, Namespace::Type, self.facts.at.scope),
            (Callee::Own, Some((class, _))) => self.facts.expr(Expr::This(class)),
            _ => ExprId::ABSENT,
        };
        self.facts.member(receiver, named.word.name(), MEMBER)
    }

    /// A base is looked for around its class, since the class's own scope depends on it.
    fn base(&mut self, named: Named<'t>, written: Node<'t>) {
        let Some((class, _)) = self.around.class.filter(|_| self.around.in_class_body) else { return };
        let outside = self.facts.facts.scope(self.facts.at.scope).outer.unwrap_or_default();
        let path = self.lookup(named, Namespace::Type, outside);
        let base = self.facts.instance(path, &[]);
        let base = if written.language() == Language::Ruby { self.with_full_names(base, written) } else { base };
        self.facts.add_base(class, base);
        self.facts.site(Role::Use(Via::Value), path, named.word);
    }

    /// What qualifies a name is not followed, so a qualified name is looked for where nothing is bound.
    pub(super) fn lookup(&mut self, named: Named<'t>, namespace: Namespace, scope: ScopeId) -> ExprId {
        let scope = if named.owner.is_some() { self.empty_scope } else { scope };
        if namespace == Namespace::Type && named.owner.is_none() {
            self.packages.note_type(named.word);
        }
        self.facts.expr(Expr::Name { scope, name: named.word.name(), namespace })
    }
}
