//! Records what runs without a call that names it: when a module is loaded, and around tests.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Namespace, Role, ScopeId, Site, Written};
use lodemap_model::{Name, Via};

use super::builder::Builder;

/// A string is followed through no more expressions than this.
const MAX_SPELLING_STEPS: usize = 64;

/// A part of a string that the code puts together.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'f> {
    Text(&'f str),
    Computed(ExprId),
}

impl Builder {
    /// Has the test runner run a definition, or the set-up of a class or a module, for each test that sees this file.
    pub(crate) fn set_up(&mut self, value: ExprId) {
        self.bind(ScopeId::FILE, Namespace::Fixture, Binding::EVERY, value, false);
    }

    /// The file of a module, if loading it runs code.
    pub(crate) fn top_level_of(&mut self, module: ExprId) -> ExprId {
        self.member(module, Binding::TOP_LEVEL, Access::In(Namespace::Fixture))
    }

    /// Lists a definition for whoever loads the file, or its package if it is part of one.
    pub(crate) fn list_on_load(&mut self, list: Name, def: DefId) {
        if self.summary.package.is_empty() {
            self.register(Namespace::Fixture, list, def);
        } else {
            self.bind_in_package(Namespace::Fixture, list, def);
        }
    }

    /// Whether the statements of the file itself do more than import and declare.
    pub(crate) fn runs_top_level_code(&self) -> bool {
        let runs = |site: &Site| match site.role {
            Role::Use(via) | Role::Implicit(via) => via != Via::Type,
            role => matches!(role, Role::Call | Role::Glob),
        };
        self.facts.sites.iter().any(|site| site.owner == DefId::FILE && runs(site))
    }

    /// Lists the file's constants that hold the result of a call, which may have registered its arguments.
    pub(crate) fn list_made_constants(&mut self) {
        let is_made = |&&(def, value): &&(DefId, ExprId)| {
            let def = self.facts.def(def);
            let is_constant = def.is_symbol && def.kind == DefKind::Variable && def.parent == DefId::FILE;
            is_constant && matches!(self.facts.expr(value), Expr::Call { args, .. } if args.len > 0)
        };
        let made: Vec<_> = self.facts.values.held.iter().filter(is_made).map(|&(def, _)| def).collect();
        made.into_iter().for_each(|def| self.list_on_load(Binding::REGISTERED, def));
    }

    /// The parts of a string in their order. `constant` gives what a name of the file is known to hold.
    pub(crate) fn pieces(&self, string: ExprId, constant: impl Fn(Expr) -> Option<ExprId>) -> Vec<Piece<'_>> {
        let values = &self.facts.values;
        let mut pieces = Vec::new();
        let mut waiting = vec![string];
        for _ in 0..MAX_SPELLING_STEPS {
            let Some(id) = waiting.pop() else { return pieces };
            match (values.of(id), self.facts.expr(id)) {
                (Some(Written::Text(text)), _) => pieces.push(Piece::Text(text.of(&values.texts))),
                (Some(Written::Joined(parts)), _) => waiting.extend(self.facts.list(parts).iter().rev()),
                (None, Expr::Inferred(value)) => waiting.push(value),
                (None, expr) if let Some(held) = constant(expr) => waiting.push(held),
                _ => pieces.push(Piece::Computed(id)),
            }
        }
        pieces.push(Piece::Computed(ExprId::ABSENT));
        pieces
    }
}
