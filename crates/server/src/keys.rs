//! A command's arguments, seen as the keys of a tool.

use std::any::TypeId;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use clap::{Arg, ArgAction, Command};
use lodemap_service::Tool;

/// The key that chooses a subcommand, and its value that describes them all.
pub(crate) const OP: &str = "op";
pub(crate) const HELP: &str = "help";
/// The key that holds the rare keys.
pub(crate) const ARGS: &str = "args";
pub(crate) const FORMAT: &str = "format";

/// The tools, or a person's decisions, as subcommands.
pub(crate) fn commands<T: clap::Subcommand>() -> Command {
    T::augment_subcommands(Command::new("lodemap"))
}

pub(crate) fn tool(name: &str) -> Option<Command> {
    static TOOLS: LazyLock<Command> = LazyLock::new(commands::<Tool>);
    TOOLS.find_subcommand(name).cloned()
}

/// The subcommands of a tool that MCP offers.
pub(crate) fn operations(tool: &Command) -> impl Iterator<Item = &Command> {
    tool.get_subcommands().filter(|operation| !Tool::COMMAND_LINE_ONLY.contains(&operation.get_name()))
}

#[derive(Clone, Copy)]
pub(crate) struct Key<'a>(pub(crate) &'a Arg);

impl<'a> Key<'a> {
    pub(crate) fn all_of(command: &'a Command) -> impl Iterator<Item = Key<'a>> {
        command.get_arguments().filter(|arg| !arg.is_hide_set()).map(Key)
    }

    /// The name of the request's field.
    pub(crate) fn field(self) -> &'a str {
        self.0.get_id().as_str()
    }

    pub(crate) fn long(self) -> &'a str {
        self.0.get_long().unwrap_or(self.field())
    }

    pub(crate) fn name(self) -> String {
        self.long().replace('-', "_")
    }

    pub(crate) fn description(self) -> String {
        self.0.get_help().map(ToString::to_string).unwrap_or_default()
    }

    /// Whatever the other keys are.
    pub(crate) fn is_always_required(self) -> bool {
        self.0.is_required_set()
    }

    pub(crate) fn is_rare(self) -> bool {
        self.0.is_hide_short_help_set()
    }

    pub(crate) fn is_flag(self) -> bool {
        matches!(self.0.get_action(), ArgAction::SetTrue)
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self.0.get_action(), ArgAction::Append)
    }

    pub(crate) fn takes_json(self) -> bool {
        self.0.get_value_names().is_some_and(|names| names == ["JSON"])
    }

    pub(crate) fn value_type(self) -> ValueType {
        let parsed = self.0.get_value_parser().type_id();
        if self.is_flag() {
            ValueType::Switch
        } else if parsed == TypeId::of::<i32>() {
            ValueType::Integer(i32::MIN.into()..=i32::MAX.into())
        } else if parsed == TypeId::of::<u32>() {
            ValueType::Integer(0..=u32::MAX.into())
        } else if parsed == TypeId::of::<u64>() || parsed == TypeId::of::<usize>() {
            ValueType::Integer(0..=i64::MAX)
        } else if parsed == TypeId::of::<f64>() {
            ValueType::Fraction
        } else {
            ValueType::Text
        }
    }

    /// Empty if any value will do.
    pub(crate) fn choices(self) -> Vec<String> {
        let values = if self.is_flag() { Vec::new() } else { self.0.get_possible_values() };
        values.iter().filter(|value| !value.is_hide_set()).map(|value| value.get_name().to_owned()).collect()
    }
}

/// What one value of a key is.
pub(crate) enum ValueType {
    Switch,
    Integer(RangeInclusive<i64>),
    Fraction,
    Text,
}

impl ValueType {
    pub(crate) fn in_schema(&self) -> &'static str {
        match self {
            ValueType::Switch => "boolean",
            ValueType::Integer(_) => "integer",
            ValueType::Fraction | ValueType::Text => "string",
        }
    }
}
