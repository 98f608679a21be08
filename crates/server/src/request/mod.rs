//! From a tool call's arguments to a typed request, by the declarations that the command line is made from.

mod given;
#[cfg(test)]
pub(crate) mod parity;
mod rules;

use clap::Command;
use lodemap_answer::{Code, Error, Result, clip};
use lodemap_service::Options;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::keys::{self, ARGS, FORMAT, HELP, Key, OP};
use crate::schema;
use given::{Given, invalid, scalar, unquoted};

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
        options.named_roots = Vec::from_iter(self.text("root")?);
        options.idempotency_key = self.text("idempotency_key")?;
        Ok(())
    }

    /// `T` is the enum of which `tool` is a variant.
    pub(crate) fn into_request<T: DeserializeOwned>(mut self, tool: &Command) -> Result<Request<T>> {
        let content = if tool.has_subcommands() {
            let Some(operation) = self.operation(tool)? else { return Ok(Request::Help(schema::help(tool))) };
            json!({operation.get_name(): self.into_fields(operation)?})
        } else {
            self.into_fields(tool)?
        };
        // Every value has been checked, so only a request that is declared wrongly can fail here.
        let bug = |cause| Error::new(Code::Internal, format!("cannot make the request: {cause}"), "report the request");
        serde_json::from_value(json!({tool.get_name(): content})).map(Request::Run).map_err(bug)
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

    /// Every field of `command`, with a value of the field's type. Null if it has none, as serde writes a bare variant.
    fn into_fields(mut self, command: &Command) -> Result<Value> {
        let all: Vec<Given> =
            Key::all_of(command).map(|key| Given::new(key, self.0.remove(&key.name()))).collect::<Result<_>>()?;
        let names: Vec<String> = Key::all_of(command).map(Key::name).collect();
        let mend = format!("the keys are {}, with budget, limit, offset, format and root", names.join(", "));
        match self.0.iter().find(|(_, value)| **value != false) {
            Some((key, _)) if key == FORMAT => return Err(invalid("there is no such format", "give text or json")),
            Some((key, _)) => return Err(invalid(format!("there is no key `{}`", clip(key, 80)), mend)),
            None => {}
        }
        let mut fields = JsonObject::new();
        for given in &all {
            let value = given.typed().map_err(|cause| invalid(cause, &mend))?;
            fields.insert(given.key.field().to_owned(), value);
        }
        if let Some(cause) = rules::breach(command, &all) {
            return Err(invalid(cause, mend));
        }
        Ok(if fields.is_empty() { Value::Null } else { fields.into() })
    }

    fn text(&mut self, key: &str) -> Result<Option<String>> {
        self.0.remove(key).map(|value| scalar(key, value)).transpose()
    }

    fn number(&mut self, key: &str) -> Result<Option<usize>> {
        let refusal = |_| invalid(format!("`{key}` is no whole number"), "give 0 or more");
        self.text(key)?.map(|text| text.trim().parse().map_err(refusal)).transpose()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tools_make_the_same_requests_as_the_command_line() {
        super::parity::check::<lodemap_service::Tool>();
    }

    /// A stored idempotency key holds a digest of this form. Where it changes for a write, a retry is refused.
    #[test]
    fn requests_keep_the_form_that_idempotency_keys_are_tied_to() {
        expect_test::expect_file!["requests.txt"]
            .assert_eq(&super::parity::fullest_requests::<lodemap_service::Tool>());
    }
}
