//! What a function or a constructor takes, and whether some arguments fit that by their number and keywords.

use lodemap_inference::DefRef;
use lodemap_model::facts::{Binding, By, Expr, ExprId, Facts, Passing};
use lodemap_model::{BreakKind, Form, Name, Side, Term};

#[derive(Clone)]
pub(super) struct Signature<'a> {
    /// The function, or the type that is built from its fields.
    pub(super) def: DefRef<'a>,
    /// Without the receiver, if the call does not pass it.
    pub(super) params: Vec<Parameter<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub(super) name: Name,
    pub(super) passing: Passing,
    pub(super) facts: &'a Facts,
    pub(super) declared: ExprId,
}

/// What a call passes.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) positional: Vec<ExprId>,
    pub(super) keywords: Vec<(Name, ExprId)>,
    /// It may pass any number more by position, and any more by keyword.
    pub(super) spreads: bool,
    spreads_keywords: bool,
    /// It has one more, which goes to the last parameter.
    has_trailing: bool,
}

/// Why some arguments do not fit, with the keywords concerned.
pub(super) struct Mismatch {
    pub(super) kind: BreakKind,
    pub(super) keywords: Vec<Name>,
}

impl Arguments {
    pub(super) fn of(facts: &Facts, args: &[ExprId]) -> Arguments {
        let mut arguments = Arguments::default();
        for &arg in args {
            match facts.expr(arg) {
                Expr::Spread(_) => arguments.spreads = true,
                Expr::Labelled { label: Binding::TRAILING, .. } => arguments.has_trailing = true,
                Expr::Labelled { label: Binding::REST, .. } => arguments.spreads_keywords = true,
                Expr::Labelled { label, value } => arguments.keywords.push((label, value)),
                _ => arguments.positional.push(arg),
            }
        }
        arguments
    }

    pub(super) fn count(&self) -> usize {
        self.positional.len() + self.keywords.len() + usize::from(self.has_trailing)
    }

    fn has_keyword(&self, name: Name) -> bool {
        self.keywords.iter().any(|&(label, _)| label == name)
    }
}

impl<'a> Signature<'a> {
    pub(super) fn of(def: DefRef<'a>, is_bound: bool) -> Signature<'a> {
        let facts = def.facts;
        let passing = facts.passing_of(def.def);
        let parameter = |(index, &param): (usize, &ExprId)| {
            let Expr::Labelled { label: name, value: declared } = facts.expr(param) else { return None };
            let usual = if name == Binding::REST { Passing::REST } else { Passing::PLAIN };
            Some(Parameter { name, passing: passing.get(index).copied().unwrap_or(usual), facts, declared })
        };
        let mut params: Vec<_> = facts.list(def.params).iter().enumerate().filter_map(parameter).collect();
        if is_bound && params.first().is_some_and(Parameter::has_position) {
            params.remove(0);
        }
        Signature { def, params }
    }

    /// That of a class which takes any arguments without a keyword.
    pub(super) fn of_rest(def: DefRef<'a>) -> Signature<'a> {
        let rest =
            Parameter { name: Binding::REST, passing: Passing::REST, facts: def.facts, declared: ExprId::ABSENT };
        Signature { def, params: vec![rest] }
    }

    pub(super) fn positional(&self) -> impl Iterator<Item = &Parameter<'a>> + Clone {
        self.params.iter().filter(|param| param.has_position())
    }

    pub(super) fn has(&self, by: By) -> bool {
        self.params.iter().any(|param| param.passing.by == by)
    }

    /// Whether the two take the same arguments, whatever their types.
    pub(super) fn is_like(&self, other: &Signature<'a>) -> bool {
        let shape = |param: &Parameter<'a>| (param.name, param.passing);
        self.params.iter().map(shape).eq(other.params.iter().map(shape))
    }

    pub(super) fn mismatch(&self, args: &Arguments) -> Option<Mismatch> {
        match self.params.split_last() {
            _ if !args.has_trailing => self.mismatch_of_listed(args),
            Some((_, others)) => Signature { def: self.def, params: others.to_vec() }.mismatch_of_listed(args),
            None => Some(Mismatch { kind: BreakKind::TooManyArguments, keywords: Vec::new() }),
        }
    }

    fn mismatch_of_listed(&self, args: &Arguments) -> Option<Mismatch> {
        let of_kind = |kind, keywords| Some(Mismatch { kind, keywords });
        let given = args.positional.len();
        let takes = |name: &Name| self.params.iter().any(|param| param.has_keyword() && param.name == *name);
        let unknown: Vec<_> = args.keywords.iter().map(|&(name, _)| name).filter(|name| !takes(name)).collect();
        if !unknown.is_empty() && !self.has(By::KeywordRest) {
            return of_kind(BreakKind::UnknownKeyword, unknown);
        }
        let twice = self.positional().take(given).filter(|param| param.has_keyword() && args.has_keyword(param.name));
        let twice: Vec<_> = twice.map(|param| param.name).collect();
        if !twice.is_empty() || given > self.positional().count() && !self.has(By::Rest) {
            return of_kind(BreakKind::TooManyArguments, twice);
        }

        let is_lacking = |param: &&Parameter<'a>| {
            let may_be_named = param.has_keyword() && (args.spreads_keywords || args.has_keyword(param.name));
            param.passing.is_required && !may_be_named
        };
        if !args.spreads && self.positional().skip(given).any(|param| is_lacking(&param)) {
            return of_kind(BreakKind::TooFewArguments, Vec::new());
        }
        let keyword_only = self.params.iter().filter(|param| param.passing.by == By::Keyword);
        let lacking: Vec<_> = keyword_only.filter(is_lacking).map(|param| param.name).collect();
        if lacking.is_empty() { None } else { of_kind(BreakKind::MissingKeyword, lacking) }
    }

    pub(super) fn side(&self) -> Side {
        self.params.iter().map(Parameter::term).collect()
    }
}

impl Parameter<'_> {
    fn has_position(&self) -> bool {
        matches!(self.passing.by, By::Position | By::Either)
    }

    fn has_keyword(&self) -> bool {
        matches!(self.passing.by, By::Keyword | By::Either)
    }

    fn term(&self) -> Term {
        let form = match self.passing.by {
            By::Rest | By::KeywordRest => Form::Rest,
            _ if self.passing.is_required => Form::Plain,
            _ => Form::Optional,
        };
        Term { name: self.name, file: self.facts.file, form }
    }
}
