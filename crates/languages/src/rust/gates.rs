//! Under which of Cargo's options a test's `cfg` conditions hold, on the machine that is asked.

use std::collections::BTreeSet;
use std::env::consts;

use cfg_expr::{Expression, Predicate, TargetPredicate};
use toml::Value;

use super::cargo::implied_features;
use crate::toolkit::builds::Condition;

/// The conditions on some tests of one package.
pub(super) struct Gates<'m> {
    package: Setup<'m>,
    expressions: Vec<Expression>,
}

/// What decides a package's conditions, beside a command's options.
#[derive(Clone, Copy)]
pub(super) struct Setup<'m> {
    pub(super) manifest: &'m Value,
    pub(super) has_build_script: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Switch {
    Feature(String),
    NoDefaultFeatures,
    Release,
    /// A predicate that the toolchain or a build script may make true, and that a command leaves to them.
    Assumed(String),
}

impl<'m> Gates<'m> {
    /// A condition that cannot be read is taken to hold.
    pub(super) fn new(package: Setup<'m>, conditions: &[String]) -> Gates<'m> {
        Gates { package, expressions: conditions.iter().filter_map(|text| Expression::parse(text).ok()).collect() }
    }

    fn switch_for(&self, predicate: &Predicate) -> Option<Switch> {
        match predicate {
            Predicate::Feature(feature) => Some(Switch::Feature((*feature).to_owned())),
            Predicate::DebugAssertions => Some(Switch::Release),
            other => self.is_given(other).is_none().then(|| Switch::Assumed(format!("{other:?}"))),
        }
    }

    /// The value of a predicate that no option changes.
    fn is_given(&self, predicate: &Predicate) -> Option<bool> {
        match predicate {
            Predicate::Test | Predicate::Flag("true") => Some(true),
            Predicate::Flag("false" | "miri" | "doc" | "doctest") => Some(false),
            // Only `RUSTFLAGS` could set it, with which every dependency would be built again.
            Predicate::Flag(_) | Predicate::KeyValue { .. } if !self.package.has_build_script => Some(false),
            Predicate::Target(TargetPredicate::Family(family)) => Some(family.as_str() == consts::FAMILY),
            Predicate::Target(TargetPredicate::Os(system)) => Some(system.as_str() == consts::OS),
            Predicate::Target(TargetPredicate::Arch(processor)) => Some(processor.as_str() == consts::ARCH),
            _ => None,
        }
    }
}

impl Condition for Gates<'_> {
    type Switch = Switch;

    fn switches(&self) -> Vec<Switch> {
        let predicates = self.expressions.iter().flat_map(Expression::predicates);
        let mut switches: Vec<_> = predicates.filter_map(|predicate| self.switch_for(&predicate)).collect();
        if switches.iter().any(|switch| matches!(switch, Switch::Feature(_))) {
            switches.insert(0, Switch::NoDefaultFeatures);
        }
        switches.sort_by_key(|switch| matches!(switch, Switch::Assumed(_)));
        switches
    }

    fn holds(&self, on: &BTreeSet<Switch>) -> bool {
        let default = (!on.contains(&Switch::NoDefaultFeatures)).then_some("default");
        let named: Vec<_> = on.iter().filter_map(Switch::feature).chain(default).collect();
        let implied = implied_features(self.package.manifest, named.clone());
        let is_true = |predicate: &Predicate| match predicate {
            Predicate::Feature(feature) => named.contains(feature) || implied.contains(feature),
            Predicate::DebugAssertions => !on.contains(&Switch::Release),
            other => self
                .is_given(other)
                .unwrap_or_else(|| self.switch_for(other).is_some_and(|switch| on.contains(&switch))),
        };
        self.expressions.iter().all(|expression| expression.eval(is_true))
    }

    fn is_harmless(switch: &Switch) -> bool {
        matches!(switch, Switch::Feature(_) | Switch::Assumed(_))
    }
}

impl Switch {
    pub(super) fn feature(&self) -> Option<&str> {
        if let Switch::Feature(name) = self { Some(name) } else { None }
    }

    pub(super) fn flag(&self) -> Option<&'static str> {
        match self {
            Switch::NoDefaultFeatures => Some("--no-default-features"),
            Switch::Release => Some("--release"),
            Switch::Feature(_) | Switch::Assumed(_) => None,
        }
    }
}
