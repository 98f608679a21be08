//! A host's file of settings, in JSON or TOML, edited so that its comments, order and layout stay.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, TomlError};

/// The error is a cause, which quotes nothing from the file, since it may hold credentials.
type Result<T> = std::result::Result<T, String>;

pub(super) enum Settings {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Settings {
    pub(super) fn parse(path: &Path, text: &str) -> Result<Settings> {
        if path.extension().is_some_and(|extension| extension == "toml") {
            let line = |error: TomlError| text[..error.span().map_or(0, |span| span.start)].split('\n').count();
            return text.parse().map(Settings::Toml).map_err(|error| format!("line {} is not valid TOML", line(error)));
        }
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|error| format!("line {} is not valid JSON", error.line_display()))?;
        root.object_value_or_create().ok_or("it is not a JSON object")?;
        Ok(Settings::Json(root))
    }

    /// Null if there is nothing at `keys`.
    pub(super) fn get(&self, keys: &[&str]) -> Value {
        let whole = match self {
            Settings::Json(root) => root.to_serde_value(),
            Settings::Toml(document) => toml::from_str(&document.to_string()).ok(),
        };
        keys.iter().fold(&whole.unwrap_or_default(), |value, key| &value[key]).clone()
    }

    /// Sets `key` in the table at `keys`, which is made if it is missing.
    pub(super) fn set(&mut self, keys: &[&str], key: &str, value: &Value) -> Result<()> {
        match self {
            Settings::Json(root) => {
                let object = json_object(root, keys)?;
                match object.get(key) {
                    Some(property) => property.set_value(json_input(value)),
                    None => _ = object.append(key, json_input(value)),
                }
            }
            Settings::Toml(document) => _ = toml_table(document, keys)?.insert(key, toml_value(value).into()),
        }
        Ok(())
    }

    /// Removes what is at `keys`, and the tables that this leaves empty.
    pub(super) fn remove(&mut self, keys: &[&str]) -> Result<()> {
        let Some((key, above)) = keys.split_last() else { return Ok(()) };
        if self.get(keys).is_null() {
            return Ok(());
        }
        let is_bare = match self {
            Settings::Json(root) => {
                let object = json_object(root, above)?;
                if let Some(property) = object.get(key) {
                    property.remove();
                }
                object.children().iter().all(|child| child.as_object_prop().is_none() && !child.is_comment())
            }
            Settings::Toml(document) => {
                let table = toml_table(document, above)?;
                table.remove(key);
                table.is_empty()
            }
        };
        if is_bare { self.remove(above) } else { Ok(()) }
    }

    /// Appends to the list at `keys`. Only JSON files have such lists.
    pub(super) fn push(&mut self, [table, key]: [&str; 2], item: &Value) -> Result<()> {
        let Settings::Json(root) = self else { return Err("it is not JSON".into()) };
        let list = json_object(root, &[table])?.array_value_or_create(key).ok_or(format!("`{key}` is not a list"))?;
        list.append(json_input(item));
        Ok(())
    }

    /// Removes the chosen hooks from the list at `keys` and from the groups in it, and then what that leaves empty.
    pub(super) fn remove_hooks(&mut self, keys: [&str; 2], is_chosen: impl Fn(&Value) -> bool) -> Result<()> {
        let Settings::Json(root) = self else { return Ok(()) };
        let [table, key] = keys;
        let list = root.object_value().and_then(|top| top.object_value(table)?.array_value(key));
        let Some(list) = list.filter(|list| !list.elements().is_empty()) else { return Ok(()) };
        let is_chosen = |node: &CstNode| node.to_serde_value().is_some_and(|hook| is_chosen(&hook));
        for item in list.elements() {
            let group = item.as_object().and_then(|group| group.array_value("hooks"));
            match group.map(|group| group.elements()).filter(|hooks| !hooks.is_empty()) {
                Some(hooks) if hooks.iter().all(is_chosen) => item.remove(),
                Some(hooks) => hooks.into_iter().filter(is_chosen).for_each(CstNode::remove),
                None if is_chosen(&item) => item.remove(),
                None => {}
            }
        }
        if list.elements().is_empty() { self.remove(&keys) } else { Ok(()) }
    }

    /// Nothing if there is neither a setting nor a comment.
    pub(super) fn text(&self) -> Option<String> {
        let text = match self {
            Settings::Json(root) => root.to_string(),
            Settings::Toml(document) => document.to_string(),
        };
        text.contains(|c: char| !c.is_whitespace() && !"{}".contains(c)).then_some(text)
    }
}

fn json_object(root: &CstRootNode, keys: &[&str]) -> Result<CstObject> {
    keys.iter().try_fold(root.object_value_or_set(), |object, key| {
        object.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))
    })
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(pairs) => {
            CstInputValue::Object(pairs.iter().map(|(key, value)| (key.clone(), json_input(value))).collect())
        }
    }
}

fn toml_table<'d>(document: &'d mut DocumentMut, keys: &[&str]) -> Result<&'d mut dyn TableLike> {
    let mut item = document.as_item_mut();
    for key in keys {
        let mut table = Table::new();
        table.set_implicit(true);
        let new = if item.is_inline_table() { InlineTable::new().into() } else { Item::Table(table) };
        item = item.as_table_like_mut().ok_or("a setting is not a table")?.entry(key).or_insert(new);
    }
    item.as_table_like_mut().ok_or_else(|| format!("`{}` is not a table", keys.join(".")))
}

/// Codex's entry holds only texts and lists of them.
fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(toml_value).collect(),
        _ => value.as_str().unwrap_or_default().into(),
    }
}
