//! A Markdown file's YAML front matter, as keys with their plain values.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

/// Keys are in lower case, with `_` between words. A single value is a list of one.
#[derive(Debug, Default, PartialEq)]
pub struct FrontMatter {
    fields: BTreeMap<String, Vec<String>>,
}

impl FrontMatter {
    /// The front matter, which may be empty, and the text after it.
    pub fn split(file: &str) -> Result<(FrontMatter, &str), String> {
        let file = file.trim_start();
        let is_fence = |line: &str| line.trim_end() == "---";
        let mut lines = file.split_inclusive('\n');
        let Some(first) = lines.next().filter(|line| is_fence(line)) else { return Ok((FrontMatter::default(), file)) };
        let mut end = first.len();
        for line in lines {
            if is_fence(line) || line.trim_end() == "..." {
                return Ok((FrontMatter::parse(&file[..end])?, &file[end + line.len()..]));
            }
            end += line.len();
        }
        Err("its front matter has no closing `---`".into())
    }

    /// Events, not a tree: a date or a number stays as it was written, and an alias is never expanded.
    fn parse(yaml: &str) -> Result<FrontMatter, String> {
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        let mut key = None::<String>;
        let mut nesting = Vec::new();
        for event in Parser::new_from_str(yaml) {
            let (event, _) = event.map_err(|cause| format!("its front matter is no YAML: {cause}"))?;
            match event {
                Event::MappingStart(..) => nesting.push('{'),
                Event::SequenceStart(..) => nesting.push('['),
                Event::MappingEnd | Event::SequenceEnd => _ = nesting.pop(),
                Event::Scalar(text, style, ..) => {
                    let is_null = style == ScalarStyle::Plain && ["", "~", "null"].contains(&&*text.to_lowercase());
                    match (&nesting[..], &key) {
                        ([] | ['{'], None) if is_null => {}
                        (['{'], None) => {
                            key = Some(text.trim().to_lowercase().replace(['-', ' '], "_"));
                            continue;
                        }
                        (['{'] | ['{', '['], Some(key)) if !is_null && !text.trim().is_empty() => {
                            fields.entry(key.clone()).or_default().push(text.trim().to_owned());
                        }
                        (['{', ..], _) => {}
                        _ => return Err("its front matter is not made of `key: value` lines".into()),
                    }
                }
                Event::Alias(_) => return Err("its front matter has an alias, which is not read".into()),
                _ => {}
            }
            key = key.filter(|_| nesting.len() > 1);
        }
        Ok(FrontMatter { fields })
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.fields.get(key).map_or(&[], |values| values)
    }

    pub fn one(&self, key: &str) -> Result<Option<&String>, String> {
        match self.list(key) {
            [_, _, ..] => Err(format!("`{key}` has several values")),
            values => Ok(values.first()),
        }
    }
}
