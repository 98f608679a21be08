//! Which keys of a command go together, and which exclude each other.

use std::collections::BTreeSet;

use clap::{ArgGroup, Command};
use lodemap_service::{Rule, Rules};

use super::given::Given;
use crate::keys::Key;

/// What is wrong with giving just these keys, if anything. `all` has every key of `command`, given or not.
pub(super) fn breach(command: &Command, all: &[Given]) -> Option<String> {
    // Only a built command knows the members of its groups.
    let mut command = command.clone();
    command.build();
    let keys = Keys { command: &command, all };
    keys.conflict().or_else(|| keys.lack())
}

struct Keys<'a> {
    command: &'a Command,
    all: &'a [Given<'a>],
}

impl<'a> Keys<'a> {
    fn conflict(&self) -> Option<String> {
        self.present().find_map(|key| {
            let rivals = self.present().filter(|&other| self.excludes(key, other) || self.excludes(other, key));
            let rivals: Vec<String> = rivals.map(quoted).collect();
            match rivals.as_slice() {
                [] => None,
                [rival] => Some(format!("the argument {} cannot be used with {rival}", quoted(key))),
                _ => Some(format!("the argument {} cannot be used with: {}", quoted(key), rivals.join(" "))),
            }
        })
    }

    fn excludes(&self, key: Key, other: Key) -> bool {
        if key.field() == other.field() {
            return false;
        }
        let is_declared = self.command.get_arg_conflicts_with(key.0).contains(&other.0);
        let mut shared_groups = self.command.get_groups().filter(|group| holds(group, key) && holds(group, other));
        is_declared || shared_groups.any(|group| !group.clone().is_multiple())
    }

    fn lack(&self) -> Option<String> {
        let required = self.required();
        let keys = self.keys().filter(|key| required.contains(key.field()) && !self.is_present(key.field()));
        let mut missing: Vec<String> = keys.map(quoted).collect();
        for group in self.command.get_groups() {
            let members: Vec<Key> = self.keys().filter(|&key| holds(group, key)).collect();
            let is_required = group.is_required_set() || required.contains(group.get_id().as_str());
            // A member that is required by itself is given, or has just been named.
            let is_covered = members.iter().any(|key| self.is_present(key.field()) || required.contains(key.field()));
            if is_required && !is_covered {
                let names: Vec<String> = members.into_iter().map(quoted).collect();
                missing.push(format!("({})", names.join(" or ")));
            }
        }
        if missing.is_empty() {
            return None;
        }
        Some(format!("the following required arguments were not provided: {}", missing.join(" ")))
    }

    /// The fields and groups that this call's keys need, and the fields that it needs anyway.
    fn required(&self) -> BTreeSet<&'a str> {
        let mut required = BTreeSet::new();
        for key in self.present() {
            self.add_needs(key, &mut required);
        }
        required.extend(self.keys().filter(|&key| self.is_required(key)).map(Key::field));
        required
    }

    fn is_required(&self, key: Key) -> bool {
        let applies = |rule: &Rule| match *rule {
            Rule::NeededIf { field, value } => self.find(field).is_some_and(|other| other.has(value)),
            Rule::NeededUnless(field) => !self.is_present(field),
            Rule::Needs(_) | Rule::Within(_) => false,
        };
        key.0.is_required_set() || Rules::of(key.0).iter().any(applies)
    }

    /// Adds what `key` needs, and what that needs in turn, so that one refusal names all that is missing.
    fn add_needs(&self, key: Key, required: &mut BTreeSet<&'a str>) {
        for rule in Rules::of(key.0) {
            let Rule::Needs(name) = *rule else { continue };
            let is_new = required.insert(name);
            if is_new && let Some(needed) = self.find(name) {
                self.add_needs(needed.key, required);
            }
        }
    }

    fn is_present(&self, field: &str) -> bool {
        self.find(field).is_some_and(Given::is_present)
    }

    fn find(&self, field: &str) -> Option<&'a Given<'a>> {
        self.all.iter().find(|given| given.key.field() == field)
    }

    fn keys(&self) -> impl Iterator<Item = Key<'a>> {
        self.all.iter().map(|given| given.key)
    }

    fn present(&self) -> impl Iterator<Item = Key<'a>> {
        self.all.iter().filter(|given| given.is_present()).map(|given| given.key)
    }
}

fn holds(group: &ArgGroup, key: Key) -> bool {
    group.get_args().any(|member| member == key.field())
}

fn quoted(key: Key) -> String {
    format!("`{}`", key.name())
}
