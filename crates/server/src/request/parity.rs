//! A test's check that JSON and the command line make the same requests, generated over every command.

use std::collections::BTreeSet;
use std::fmt::Debug;

use clap::{Command, Subcommand};
use lodemap_answer::Code;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;

use super::{Arguments, Request};
use crate::keys::{self, Key, OP, ValueType};

/// The keys that a call gives, each with its values.
type Call<'a> = Vec<(Key<'a>, Vec<String>)>;

/// Fails if a key cannot be reached by JSON, or if a call is accepted, refused or read otherwise than its words are.
pub(crate) fn check<T: Subcommand + DeserializeOwned + Debug>() {
    for tool in keys::commands::<T>().get_subcommands() {
        if tool.has_subcommands() {
            assert_eq!(tool.get_arguments().count(), 0, "JSON reaches only the keys of the operations of {tool}");
            keys::operations(tool).for_each(|operation| check_command::<T>(tool, Some(operation)));
        } else {
            check_command::<T>(tool, None);
        }
    }
}

/// For each operation of the tools, the `Debug` form of a request with as many keys as go together.
pub(crate) fn fullest_requests<T: Subcommand + DeserializeOwned + Debug>() -> String {
    let mut lines = String::new();
    for tool in keys::commands::<T>().get_subcommands() {
        for operation in keys::operations(tool) {
            let all: Vec<Key> = operation.get_arguments().map(Key).collect();
            let mut calls = every_set(&all);
            calls.sort_by_key(Vec::len);
            lines.extend(calls.iter().rev().find_map(|call| from_json::<T>(tool, arguments(Some(operation), call))));
            lines.push('\n');
        }
    }
    lines
}

/// Tries every set of keys, and then each value of each key in the smallest set with it that was accepted.
fn check_command<T: Subcommand + DeserializeOwned + Debug>(tool: &Command, operation: Option<&Command>) {
    let command = operation.unwrap_or(tool);
    let mut parser = by_name_only(keys::commands::<T>());
    let mut is_accepted = |call: &Call| {
        let from_words = from_words::<T>(&mut parser, words(tool, operation, call));
        let arguments = arguments(operation, call);
        assert_eq!(from_json::<T>(tool, arguments.clone()), from_words, "{tool} {arguments:?}");
        from_words.is_some()
    };
    let all: Vec<Key> = command.get_arguments().map(Key).collect();
    let accepted: Vec<Call> = every_set(&all).into_iter().filter(&mut is_accepted).collect();
    assert!(!accepted.is_empty(), "no call of {tool} {command} is accepted");
    for key in all {
        let place = |call: &Call| call.iter().position(|(given, _)| given.field() == key.field());
        let with_key = accepted.iter().filter_map(|call| Some((call, place(call)?)));
        let smallest = with_key.min_by_key(|(call, _)| call.len());
        let (call, place) = smallest.unwrap_or_else(|| panic!("no call of {tool} {command} takes {}", key.name()));
        for values in trials(key) {
            let mut call = call.clone();
            call[place].1 = values;
            is_accepted(&call);
        }
    }
}

fn every_set<'a>(all: &[Key<'a>]) -> Vec<Call<'a>> {
    let mut calls = vec![Call::new()];
    for &key in all {
        let with_key = |call: &Call<'a>| [call.as_slice(), &[(key, vec![sample(key)])]].concat();
        calls.extend(calls.iter().map(with_key).collect::<Vec<_>>());
    }
    calls
}

/// A value that the key takes. A text is the key's name, so that it shows if it lands in another field.
fn sample(key: Key) -> String {
    match key.value_type() {
        ValueType::Switch => "true".to_owned(),
        ValueType::Integer(_) | ValueType::Fraction => "3".to_owned(),
        ValueType::Text => key.choices().first().cloned().unwrap_or_else(|| key.name()),
    }
}

/// Right and wrong values for a key: two at once, the edges of numbers, and every spelling of every choice.
fn trials(key: Key) -> Vec<Vec<String>> {
    let mut trials = vec![vec![sample(key); 2]];
    if key.is_flag() {
        return trials;
    }
    let odd = ["other", "--flag", " 1", "-1", "0", "0.5", "1", "1000000", "2147483648", "4294967296"];
    let mut texts = BTreeSet::from(odd.map(String::from));
    for choice in key.0.get_possible_values() {
        for name in choice.get_name_and_aliases() {
            texts.extend([name.to_owned(), name.to_uppercase(), name.replace('_', "-")]);
        }
    }
    trials.extend(texts.into_iter().map(|text| vec![text]));
    trials
}

fn arguments(operation: Option<&Command>, call: &Call) -> JsonObject {
    let mut arguments: JsonObject = call.iter().map(|(key, values)| (key.name(), values.clone().into())).collect();
    arguments.extend(operation.map(|operation| (OP.to_owned(), operation.get_name().into())));
    arguments
}

fn words(tool: &Command, operation: Option<&Command>, call: &Call) -> Vec<String> {
    let mut words = vec!["lodemap".to_owned(), tool.get_name().to_owned()];
    words.extend(operation.map(|operation| operation.get_name().to_owned()));
    for (key, values) in call {
        let flag = format!("--{}", key.long());
        words.extend(values.iter().map(|value| if key.is_flag() { flag.clone() } else { format!("{flag}={value}") }));
    }
    words
}

/// The request's `Debug` form, to which idempotency keys are tied, or nothing if it is refused.
fn from_json<T: DeserializeOwned + Debug>(tool: &Command, arguments: JsonObject) -> Option<String> {
    match Arguments::new(arguments).into_request::<T>(tool) {
        Ok(Request::Run(request)) => Some(format!("{request:?}")),
        Ok(Request::Help(help)) => Some(help),
        Err(error) => {
            assert_eq!(error.code, Code::InvalidArgument, "{tool}: {}", error.message);
            None
        }
    }
}

fn from_words<T: Subcommand + Debug>(parser: &mut Command, words: Vec<String>) -> Option<String> {
    let matches = parser.try_get_matches_from_mut(words).ok()?;
    Some(format!("{:?}", T::from_arg_matches(&matches).ok()?))
}

/// Gives each positional argument a name, so that any of them can be left out, as a key can.
fn by_name_only(command: Command) -> Command {
    let named = command.mut_args(|arg| {
        let name = clap::builder::Str::from(arg.get_id().clone());
        if arg.is_positional() { arg.long(name) } else { arg }
    });
    named.mut_subcommands(by_name_only)
}
