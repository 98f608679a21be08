//! What a call gives for one key: read as leniently as hosts and models need, then as the type of the key's field.

use std::ops::RangeInclusive;

use lodemap_answer::{Code, Error, Result, clip};
use lodemap_service::{Rule, Rules};
use serde_json::{Number, Value};

use crate::keys::{Key, ValueType};

/// The most of a wrong value that a refusal repeats.
const MAX_QUOTED_BYTES: usize = 200;

pub(super) struct Given<'a> {
    pub(super) key: Key<'a>,
    /// As text, since `3`, `3.0` and `"3"` are the same value. A switch that is off has none.
    values: Vec<String>,
}

impl<'a> Given<'a> {
    /// One value may stand for a list, and a list for its one value.
    pub(super) fn new(key: Key<'a>, value: Option<Value>) -> Result<Given<'a>> {
        let items = match if key.is_list() { value.map(unquoted) } else { value } {
            Some(Value::Array(items)) => items,
            Some(item) => vec![item],
            None => Vec::new(),
        };
        let mut values = Vec::new();
        for item in items {
            let text = if key.takes_json() && item.is_object() { item.to_string() } else { scalar(&key.name(), item)? };
            if !key.is_flag() || is_on(key, &text)? {
                values.push(text);
            }
        }
        Ok(Given { key, values })
    }

    /// A default does not count.
    pub(super) fn is_present(&self) -> bool {
        !self.values.is_empty()
    }

    pub(super) fn has(&self, value: &str) -> bool {
        self.values.iter().any(|text| choice(self.key, text).as_deref().unwrap_or(text) == value)
    }

    /// The value of the key's field, or why there is none.
    pub(super) fn typed(&self) -> Result<Value, String> {
        let key = self.key;
        let values: Vec<Value> = if self.is_present() {
            self.values.iter().map(|text| typed(key, text)).collect::<Result<_, _>>()?
        } else {
            let defaults = key.0.get_default_values().iter();
            defaults.map(|default| typed(key, &default.to_string_lossy())).collect::<Result<_, _>>()?
        };
        match values.as_slice() {
            _ if key.is_list() => Ok(values.into()),
            [] if key.is_flag() => Ok(false.into()),
            [] => Ok(Value::Null),
            [value] => Ok(value.clone()),
            _ => Err(format!("the argument `{}` cannot be used multiple times", key.name())),
        }
    }
}

/// Some hosts send an array or an object as its JSON text.
pub(super) fn unquoted(value: Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(|parsed| parsed.is_array() || parsed.is_object()).unwrap_or(value)
}

pub(super) fn scalar(key: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(flag) => Ok(flag.to_string()),
        Value::Number(number) => Ok(number.to_string().trim_end_matches(".0").to_owned()),
        _ => Err(invalid(format!("`{key}` has the wrong type"), "give a string, a number, true or false")),
    }
}

fn is_on(switch: Key, text: &str) -> Result<bool> {
    let refusal = |_| invalid(format!("`{}` is a switch", switch.name()), "give true or false");
    text.to_ascii_lowercase().parse().map_err(refusal)
}

fn typed(key: Key, text: &str) -> Result<Value, String> {
    let wrong = || {
        let one_line = text.replace(char::is_whitespace, " ");
        format!("invalid value '{}' for `{}`", clip(&one_line, MAX_QUOTED_BYTES), key.name())
    };
    match key.value_type() {
        ValueType::Switch => Ok(text.eq_ignore_ascii_case("true").into()),
        ValueType::Integer(widest) => integer(key, text, &widest).map_err(|cause| format!("{}: {cause}", wrong())),
        ValueType::Fraction => fraction(text).map_err(|cause| format!("{}: {cause}", wrong())),
        ValueType::Text if key.choices().is_empty() => Ok(text.into()),
        ValueType::Text => match choice(key, text) {
            Some(name) => Ok(name.into()),
            None => Err(format!("{} [possible values: {}]", wrong(), key.choices().join(", "))),
        },
    }
}

fn integer(key: Key, text: &str, widest: &RangeInclusive<i64>) -> Result<Value, String> {
    let number = text.parse::<i64>().map_err(|error| error.to_string())?;
    let declared = Rules::of(key.0).iter().find_map(|rule| match rule {
        Rule::Within(range) => Some(range),
        Rule::Needs(_) | Rule::NeededIf { .. } | Rule::NeededUnless(_) => None,
    });
    let range = declared.unwrap_or(widest);
    if !range.contains(&number) {
        return Err(format!("{number} is not in {}..={}", range.start(), range.end()));
    }
    Ok(number.into())
}

fn fraction(text: &str) -> Result<Value, String> {
    let number = text.parse::<f64>().map_err(|error| error.to_string())?;
    Ok(Number::from_f64(number).ok_or("it is no finite number")?.into())
}

/// The name of the choice that `text` spells, by that name or an alias, and with `-` for `_`.
fn choice(key: Key, text: &str) -> Option<String> {
    let any_case = key.0.is_ignore_case_set();
    let undashed = text.replace('-', "_");
    let choices = key.0.get_possible_values();
    let chosen = choices.iter().find(|choice| choice.matches(text, any_case) || choice.matches(&undashed, any_case))?;
    Some(chosen.get_name().to_owned())
}

pub(super) fn invalid(message: impl Into<String>, mend: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message, mend)
}
