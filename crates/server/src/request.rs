//! From a tool call's arguments to a typed request, through the parser of the command line.

use clap::builder::Str;
use clap::{Command, Subcommand};
use lodemap_answer::{Code, Error, Result, clip};
use lodemap_service::Options;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::keys::{
    ARGS, FORMAT, HELP, Key, OP, {self},
};
use crate::schema;

/// The keys of one call that have not been read yet.
pub(crate) struct Arguments(JsonObject);

pub(crate) enum Request<T> {
    Run(T),
    Help(String),
}

impl Arguments {
    /// Models fill keys that they do not need with null or with nothing, which counts as leaving them out.
    pub(crate) fn new(mut given: JsonObject) -> Arguments {
        match given.remove(ARGS).map(unquoted) {
            Some(Value::Object(rare)) => given.extend(rare),
            other => given.extend(other.map(|other| (ARGS.to_owned(), other))),
        }
        let is_blank = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
        let filled = given.into_iter().filter(|(_, value)| !is_blank(value));
        Arguments(filled.map(|(key, value)| (key.to_lowercase().replace('-', "_"), value)).collect())
    }

    /// Reads the keys of every tool into `options`, the form first so that an error can be given in it.
    pub(crate) fn read_options(&mut self, options: &mut Options) -> Result<()> {
        let format = self.0.get(FORMAT).and_then(Value::as_str).unwrap_or("text").to_lowercase();
        options.json = format == "json";
        if (options.json || format == "text") && self.0.get(FORMAT).is_some_and(Value::is_string) {
            self.0.remove(FORMAT);
        }
        options.budget = self.number("budget")?.unwrap_or(options.budget);
        options.limit = self.number("limit")?.or(options.limit);
        options.offset = self.number("offset")?.unwrap_or(0);
        options.named_root = self.text("root")?;
        options.idempotency_key = self.text("idempotency_key")?;
        Ok(())
    }

    pub(crate) fn into_request<T: Subcommand>(mut self, tool: &Command) -> Result<Request<T>> {
        let mut words = vec!["lodemap".to_owned(), tool.get_name().to_owned()];
        let mut known: Vec<String> = Key::all_of(tool).map(Key::name).collect();
        words.extend(self.words(tool)?);
        if tool.has_subcommands() {
            let Some(operation) = self.operation(tool)? else { return Ok(Request::Help(schema::help(tool))) };
            known.extend(Key::all_of(operation).map(Key::name));
            words.push(operation.get_name().to_owned());
            words.extend(self.words(operation)?);
        }
        let mend = format!("the keys are {}, with budget, limit, offset, format and root", known.join(", "));
        match self.0.iter().find(|(_, value)| **value != false) {
            Some((key, _)) if key == FORMAT => return Err(invalid("there is no such format", "give text or json")),
            Some((key, _)) => return Err(invalid(format!("there is no key `{}`", clip(key, 80)), mend)),
            None => {}
        }
        let matches = by_name_only(keys::commands::<T>()).try_get_matches_from(words);
        let tool = matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
            let usage = refusal(&error, "");
            invalid(as_keys(&usage.message), mend)
        })?;
        Ok(Request::Run(tool))
    }

    /// `None` asks for help.
    fn operation<'c>(&mut self, tool: &'c Command) -> Result<Option<&'c Command>> {
        let name = self.text(OP)?.unwrap_or_default().to_lowercase();
        let operation = keys::operations(tool).find(|operation| operation.get_name() == name);
        if operation.is_none() && name != HELP {
            let names: Vec<&str> = keys::operations(tool).map(Command::get_name).collect();
            return Err(invalid(
                format!("`{OP}` is missing or unknown"),
                format!("give {} or {HELP}", names.join(", ")),
            ));
        }
        Ok(operation)
    }

    /// The keys of `command` as `--name=value`, in which no value can pass for an option.
    fn words(&mut self, command: &Command) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for key in Key::all_of(command) {
            let Some(value) = self.0.remove(&key.name()) else { continue };
            let values = match if key.is_list() { unquoted(value) } else { value } {
                Value::Array(values) => values,
                value => vec![value],
            };
            for value in values {
                let value = if key.takes_json() && value.is_object() { value.to_string().into() } else { value };
                match scalar(&key.name(), value)? {
                    text if !key.is_flag() => words.push(format!("--{}={text}", key.long())),
                    text if text.eq_ignore_ascii_case("true") => words.push(format!("--{}", key.long())),
                    text if text.eq_ignore_ascii_case("false") => {}
                    _ => return Err(invalid(format!("`{}` is a switch", key.name()), "give true or false")),
                }
            }
        }
        Ok(words)
    }

    fn text(&mut self, key: &str) -> Result<Option<String>> {
        self.0.remove(key).map(|value| scalar(key, value)).transpose()
    }

    fn number(&mut self, key: &str) -> Result<Option<usize>> {
        let refusal = |_| invalid(format!("`{key}` is no whole number"), "give 0 or more");
        self.text(key)?.map(|text| text.trim().parse().map_err(refusal)).transpose()
    }
}

/// Some hosts send an array or an object as its JSON text.
fn unquoted(value: Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(|parsed| parsed.is_array() || parsed.is_object()).unwrap_or(value)
}

fn scalar(key: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(flag) => Ok(flag.to_string()),
        Value::Number(number) => Ok(number.to_string().trim_end_matches(".0").to_owned()),
        _ => Err(invalid(format!("`{key}` has the wrong type"), "give a string, a number, true or false")),
    }
}

/// Gives each positional argument a name, so that any of them can be left out.
fn by_name_only(command: Command) -> Command {
    let named = command.mut_args(|arg| match Str::from(arg.get_id().clone()) {
        name if arg.is_positional() => arg.long(name),
        _ => arg,
    });
    named.mut_subcommands(by_name_only)
}

/// Turns the `--max-depth <N>` of the parser's messages into `max_depth`.
fn as_keys(message: &str) -> String {
    let words = message.split(' ').map(|word| match word.trim_start_matches('\'') {
        option if option.starts_with("--") => format!("`{}`", option[2..].trim_end_matches('\'').replace('-', "_")),
        value if value.starts_with('<') || value.starts_with("[<") => {
            value.rsplit(['>', '\'', '.']).next().unwrap_or("").to_owned()
        }
        _ => word.to_owned(),
    });
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").replace("` :", "`:")
}

fn invalid(message: impl Into<String>, mend: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message, mend)
}

/// What the argument parser refused, without its advice on usage.
fn refusal(error: &clap::Error, mend: impl Into<String>) -> Error {
    let rendered = error.render().to_string();
    let cause = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = cause.split_whitespace().collect();
    Error::new(Code::InvalidArgument, clip(&words.join(" "), 400), mend)
}
