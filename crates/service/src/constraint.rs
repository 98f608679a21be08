//! The rules on an argument that clap enforces but does not give back, declared so that JSON can be held to them too.
//!
//! A request that JSON can make says `needs`, `needed_if`, `needed_unless` and `within` in its `#[arg(…)]`, in place of
//! clap's own words for these. `required`, `group` and `conflicts_with` can be read from clap, and stay as they are.

use std::ops::RangeInclusive;

use clap::Arg;
use clap::builder::ArgExt;

/// Other arguments are named by their fields.
#[derive(Clone, Debug)]
pub enum Rule {
    /// If this argument is given, so is that one, or one of that group.
    Needs(&'static str),
    /// This argument is given if that one has this value.
    NeededIf { field: &'static str, value: &'static str },
    /// This argument is given unless that one is.
    NeededUnless(&'static str),
    /// The value lies in this range.
    Within(RangeInclusive<i64>),
}

/// The rules that an argument carries.
#[derive(Clone, Debug)]
pub struct Rules(Vec<Rule>);

impl ArgExt for Rules {}

impl Rules {
    pub fn of(arg: &Arg) -> &[Rule] {
        arg.get::<Rules>().map_or(&[], |rules| &rules.0)
    }
}

/// Each method gives clap a rule, and leaves the same [`Rule`] on the argument.
pub(crate) trait Ruled {
    fn needs(self, field_or_group: &'static str) -> Arg;
    fn needed_if(self, field: &'static str, value: &'static str) -> Arg;
    fn needed_unless(self, field: &'static str) -> Arg;
    fn within(self, range: RangeInclusive<u32>) -> Arg;
}

impl Ruled for Arg {
    fn needs(self, field_or_group: &'static str) -> Arg {
        carrying(self.requires(field_or_group), Rule::Needs(field_or_group))
    }

    fn needed_if(self, field: &'static str, value: &'static str) -> Arg {
        carrying(self.required_if_eq(field, value), Rule::NeededIf { field, value })
    }

    fn needed_unless(self, field: &'static str) -> Arg {
        carrying(self.required_unless_present(field), Rule::NeededUnless(field))
    }

    fn within(self, range: RangeInclusive<u32>) -> Arg {
        let range = i64::from(*range.start())..=i64::from(*range.end());
        carrying(self.value_parser(clap::value_parser!(u32).range(range.clone())), Rule::Within(range))
    }
}

fn carrying(arg: Arg, rule: Rule) -> Arg {
    let mut rules = Rules::of(&arg).to_vec();
    rules.push(rule);
    arg.add(Rules(rules))
}
