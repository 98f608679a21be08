//! Where types are structural, the code that must name each member of an enum, or each string that an alias allows.

use lodemap_inference::DefRef;
use lodemap_model::facts::{DefKind, Expr, ExprId, List, Modifiers};
use lodemap_model::{BreakKind, Fault, Name};

use super::written::Written;
use super::{Checker, term_of};

const RECORD: Name = Name::of("Record");

impl<'a> Checker<'_, 'a> {
    pub(super) fn exhaustion(&mut self, subject: ExprId, rest: ExprId, cases: List) -> Option<()> {
        let (facts, rest) = match self.file.expr(rest) {
            Expr::Expected { callee, .. } => {
                let [signature] = &self.callee(self.file, callee)?.signatures[..] else { return None };
                signature.positional().next().map(|param| (param.facts, param.declared))?
            }
            _ => (self.file, rest),
        };
        let subject = self.written(self.file, subject).filter(|_| facts.expr(rest) == Expr::Nothing)?;
        let owner = self.choice_type(subject)?;
        let named = self.chosen(owner, cases)?;
        self.report_unchosen(BreakKind::MissingVariant, owner, &named)
    }

    pub(super) fn computed_keys(&mut self, of: ExprId, keys: List) -> Option<()> {
        let owner = self.key_type(of)?;
        let named = self.chosen(owner, keys)?;
        self.report_unchosen(BreakKind::MissingField, owner, &named)
    }

    /// The keys of an enum are its values, which the facts do not have.
    pub(super) fn written_keys(&mut self, of: ExprId, keys: &[Name]) -> Option<()> {
        let owner = self.key_type(of).filter(|owner| owner.kind == DefKind::Alias)?;
        self.report_unchosen(BreakKind::MissingField, owner, keys)
    }

    /// The `K` of a `Record<K, V>`.
    fn key_type(&mut self, record: ExprId) -> Option<DefRef<'a>> {
        let record = self.written(self.file, record)?;
        let Expr::Instance { path, args } = record.form() else { return None };
        let is_standard = matches!(record.facts.expr(path), Expr::Name { name: RECORD, .. })
            && self.resolver.value(record.facts, path).targets.is_empty();
        let &keys = record.facts.list(args).first().filter(|_| is_standard)?;
        self.choice_type(Written { expr: keys, ..record })
    }

    fn choice_type(&mut self, written: Written<'a>) -> Option<DefRef<'a>> {
        let Expr::Instance { path, .. } = written.form() else { return None };
        let &[owner] = self.resolver.value(written.facts, path).targets else { return None };
        let is_whole = matches!(owner.kind, DefKind::Class | DefKind::Alias) && !owner.modifiers.has(Modifiers::OPEN);
        (self.is_compiled && is_whole).then_some(owner)
    }

    /// `None` if one of them may stand for a case that it does not spell.
    fn chosen(&mut self, owner: DefRef<'a>, choices: List) -> Option<Vec<Name>> {
        let name = |&choice: &ExprId| match self.file.expr(choice) {
            Expr::Labelled { label, .. } => (owner.kind == DefKind::Alias).then_some(label),
            _ => match *self.resolver.value(self.file, choice).targets {
                [member] if self.resolver.parent(member) == owner => Some(member.name),
                _ => None,
            },
        };
        self.file.list(choices).iter().map(name).collect()
    }

    fn report_unchosen(&mut self, kind: BreakKind, owner: DefRef<'a>, named: &[Name]) -> Option<()> {
        let mut lacking = self.children(owner);
        lacking.retain(|case| {
            case.modifiers.has(Modifiers::CASE)
                && !named.contains(&case.name)
                && !self.checks.supplied_members.has(case.name)
        });
        let wanted = lacking.first().map(|_| lacking.iter().copied().map(term_of).collect())?;
        self.report(Fault { wanted, ..self.fault(kind, Name::of(""), Some(owner)) });
        Some(())
    }
}
