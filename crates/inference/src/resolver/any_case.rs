//! Names that a language finds whatever their capitals. Their definitions are also bound [`Name::in_any_case`].

use lodemap_model::Name;
use lodemap_model::facts::{Access, Expr, Facts, Namespace};

use super::Resolver;
use crate::ty::{Ty, Value};

impl<'a> Resolver<'a> {
    /// What a name means if its capitals are ignored, where it has `found` no definition as it is spelt.
    pub(super) fn or_in_any_case(&mut self, facts: &'a Facts, expr: Expr, found: Value<'a>) -> Value<'a> {
        if !self.rules.ignores_case || !found.targets.is_empty() || matches!(found.ty, Ty::Module(_)) {
            return found;
        }
        let other = self.in_any_case(facts, expr);
        other.filter(|other| !other.targets.is_empty() || matches!(expr, Expr::Package(_))).unwrap_or(found)
    }

    fn in_any_case(&mut self, facts: &'a Facts, expr: Expr) -> Option<Value<'a>> {
        let folded = |name| facts.spellings.of(name).map(Name::in_any_case);
        match expr {
            Expr::Package(name) => self.package(facts, folded(name)?),
            Expr::Name { scope, name, namespace: namespace @ (Namespace::Value | Namespace::Type) } => {
                Some(self.name(facts, scope, folded(name)?, namespace))
            }
            Expr::Member { base, name, access: access @ Access::In(Namespace::Value | Namespace::Type) } => {
                let base = Some(self.ty(facts, base)).filter(|&base| base != Ty::Unknown)?;
                Some(self.member(facts, base, folded(name)?, access))
            }
            _ => None,
        }
    }
}
