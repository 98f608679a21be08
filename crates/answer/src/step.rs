//! Requests that an answer suggests, spelt as a command or as a tool call.

use std::fmt::Display;

use lodemap_ledger::RecordKind;
use lodemap_system::shell::Shell;
use serde_json::{Map, Value, json};

use crate::Channel;

/// `lodemap explore app.py --view callers` on the command line, and `explore target=app.py view=callers` over MCP.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    tool: Option<&'static str>,
    words: Vec<Word>,
    why: Option<String>,
    roots: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Word {
    Positional(&'static str, String),
    Option(&'static str, String),
    Flag(&'static str),
}

/// The request that shows a record.
pub fn status_of(kind: RecordKind, id: &str) -> Step {
    Step::new(kind.as_str()).arg("op", "status").arg("id", id)
}

impl Step {
    pub fn new(tool: &'static str) -> Step {
        Step { tool: Some(tool), ..Step::default() }
    }

    /// The request being answered, with the options that follow.
    pub fn again() -> Step {
        Step::default()
    }

    /// A positional argument, by its key over MCP. A subcommand's key is `op`.
    pub fn arg(mut self, key: &'static str, value: impl Display) -> Step {
        self.words.push(Word::Positional(key, value.to_string()));
        self
    }

    /// An option, by its long name without the leading dashes.
    pub fn option(mut self, name: &'static str, value: impl Display) -> Step {
        self.words.push(Word::Option(name, value.to_string()));
        self
    }

    pub fn flag(mut self, name: &'static str) -> Step {
        self.words.push(Word::Flag(name));
        self
    }

    /// What the step is good for. It is written after it, as a comment.
    pub fn why(mut self, why: impl Into<String>) -> Step {
        self.why = Some(why.into());
        self
    }

    /// Names the roots as the caller did, without which the step would ask about another workspace.
    pub fn within(self, roots: &[String]) -> Step {
        Step { roots: if self.is_again() { Vec::new() } else { roots.to_vec() }, ..self }
    }

    /// Spells out `request` in a step that repeats it.
    pub(crate) fn repeating(self, request: Option<&Step>) -> Step {
        match request {
            Some(request) if self.is_again() => {
                Step { tool: request.tool, words: [&request.words[..], &self.words].concat(), ..self }
            }
            _ => self,
        }
    }

    pub(crate) fn is_again(&self) -> bool {
        self.tool.is_none()
    }

    pub fn spell(&self, channel: Channel) -> String {
        let mut words = vec![match (self.tool, channel) {
            (None, _) => "the same with".to_owned(),
            (Some(tool), Channel::Cli) => format!("lodemap {tool}"),
            (Some(tool), Channel::Mcp) => tool.to_owned(),
        }];
        for root in &self.roots {
            words.push(match channel {
                Channel::Cli => format!("-C {}", shell_quote(root)),
                Channel::Mcp => format!("root={}", json_quote(root)),
            });
        }
        words.extend(match channel {
            Channel::Cli => self.shell_words(),
            Channel::Mcp => self.tool_words(),
        });
        if let Some(why) = &self.why {
            words.push(format!(" # {why}"));
        }
        words.join(" ")
    }

    /// `None` for a step that repeats the request, whose options a reader of the page does not choose.
    pub(crate) fn to_page(&self) -> Option<Value> {
        let pair = |word: &Word| match word {
            Word::Positional(key, value) | Word::Option(key, value) => ((*key).to_owned(), value.as_str().into()),
            Word::Flag(key) => ((*key).to_owned(), "true".into()),
        };
        let keys: Map<_, _> = self.words.iter().map(pair).collect();
        Some(json!({"tool": self.tool?, "keys": keys, "command": self.spell(Channel::Cli)}))
    }

    fn shell_words(&self) -> Vec<String> {
        let mut positionals = Vec::new();
        let mut options = Vec::new();
        for word in &self.words {
            match word {
                Word::Positional(_, value) => positionals.push(value),
                Word::Option(name, value) if value.starts_with('-') => {
                    options.push(format!("--{name}={}", shell_quote(value)));
                }
                Word::Option(name, value) => options.push(format!("--{name} {}", shell_quote(value))),
                Word::Flag(name) => options.push(format!("--{name}")),
            }
        }

        // What starts with a dash is a positional only after `--`, which the options must precede.
        let dashed = positionals.iter().position(|value| value.starts_with('-')).unwrap_or(positionals.len());
        if dashed < positionals.len() {
            options.push("--".to_owned());
        }
        let mut words: Vec<String> = positionals.into_iter().map(|value| shell_quote(value)).collect();
        words.splice(dashed..dashed, options);
        words
    }

    fn tool_words(&self) -> Vec<String> {
        let mut keys: Vec<(&str, Vec<String>)> = Vec::new();
        for word in &self.words {
            let (key, value) = match word {
                Word::Positional(key, value) | Word::Option(key, value) => (*key, json_quote(value)),
                Word::Flag(key) => (*key, "true".to_owned()),
            };
            match keys.iter_mut().find(|(other, _)| *other == key) {
                Some((_, values)) => values.push(value),
                None => keys.push((key, vec![value])),
            }
        }
        let spell = |(key, values): (&str, Vec<String>)| match &values[..] {
            [value] => format!("{}={value}", key.replace('-', "_")),
            _ => format!("{}=[{}]", key.replace('-', "_"), values.join(",")),
        };
        keys.into_iter().map(spell).collect()
    }
}

fn shell_quote(value: &str) -> String {
    Shell::of_user().quote(value)
}

fn json_quote(value: &str) -> String {
    let is_plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c));
    if is_plain { value.to_owned() } else { Value::from(value).to_string() }
}
