//! Arguments that take one of a closed set of words.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};
use lodemap_ledger::UnknownWord;

/// Parses one of a closed set of words. The argument needs `ignore_case`.
pub(crate) fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = UnknownWord> + Clone + Send + Sync + 'static,
{
    Undashed(PossibleValuesParser::new(words)).try_map(|word| word.parse())
}

/// Takes `no-issue` for `no_issue`, since flags are spelt that way.
#[derive(Clone)]
struct Undashed(PossibleValuesParser);

impl TypedValueParser for Undashed {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, given: &OsStr) -> Result<String, clap::Error> {
        let undashed = given.to_string_lossy().replace('-', "_");
        self.0.parse_ref(command, arg, undashed.as_ref()).or_else(|_| self.0.parse_ref(command, arg, given))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}
