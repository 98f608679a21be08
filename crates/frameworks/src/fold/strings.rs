//! The functions of the standard libraries that build a path from others, or that hand back what they are given.

use lodemap_model::{Layout, Name};

use super::{Folder, Foreign, Kind, Value};

/// Beside the built-in names.
const PACKAGES: [Name; 9] = [
    Name::of("os"),
    Name::of("posixpath"),
    Name::of("urllib"),
    Layout::import("fmt"),
    Layout::import("path"),
    Layout::import("node:path"),
    Layout::import("strings"),
    Layout::import("net/url"),
    Foreign::BUILT_IN,
];

impl<'a> Folder<'_, 'a> {
    pub(super) fn string_result(&mut self, call: &'a Foreign<'a>) -> Option<Value<'a>> {
        let is_own = call.on.text().is_some() || matches!(call.on.kind, Kind::Items(_));
        if !is_own && call.on.foreign().is_some() && !call.is_free() {
            return call.is("clone to_owned into unwrap expect __enter__ __aenter__").then_some(call.on);
        }
        if !PACKAGES.contains(&call.package) {
            return None;
        }
        let mut operands: Vec<_> = is_own.then_some(call.on).into_iter().chain(call.args.positional()).collect();
        let first = *operands.first()?;
        let second = operands.get(1).and_then(|second| second.word());
        let text = match call.among(
            "format formatted Sprintf __mod__ concat join Join JoinPath urljoin URL replace rstrip lstrip strip TrimSuffix \
             TrimRight TrimPrefix toString to_string to_owned into as_str clone String str trim encodeURI freeze list \
             tuple getenv get",
        )? {
            "format" | "formatted" | "Sprintf" | "__mod__" => {
                let passed: Vec<_> = operands[1..].iter().flat_map(|value| value.items()).collect();
                formatted(first.text()?, &passed, call)
            }
            "concat" => return Some(self.join(&operands).into()),
            "join" if is_own => {
                let [separator, list] = if first.text().is_some() { [0, 1] } else { [1, 0] };
                let Kind::Items(items) = operands.get(list)?.kind else { return Some(Value::default()) };
                let items: Vec<_> = items.iter().map(|item| item.text_or_hole()).collect();
                items.join(operands.get(separator)?.text()?)
            }
            word @ ("join" | "Join" | "JoinPath" | "urljoin" | "URL") => {
                operands.iter().find_map(|operand| operand.text())?;
                if word == "URL" {
                    operands.reverse();
                }
                operands.iter().map(|operand| operand.text_or_hole()).collect::<Vec<_>>().join("/").replace("//", "/")
            }
            "replace" => match second {
                Some(old) if !old.is_empty() => first.text()?.replacen(old, operands.get(2)?.text_or_hole(), 1),
                // A pattern that is not known is taken to tidy the slashes or to fill a parameter, and to do no more.
                _ => {
                    let is_tidying = operands.get(2).and_then(|new| new.text()).is_some_and(|new| ["", "/"].contains(&new));
                    let is_filling = operands.get(2).is_some_and(|new| new.word().is_none());
                    return Some(if is_tidying || is_filling { first } else { Value::default() });
                }
            },
            "rstrip" | "TrimSuffix" | "TrimRight" => first.text()?.trim_end_matches(second.unwrap_or(" ")).to_owned(),
            "lstrip" | "TrimPrefix" => first.text()?.trim_start_matches(second.unwrap_or(" ")).to_owned(),
            "strip" => first.text()?.trim_matches(|c| second.unwrap_or(" ").contains(c)).to_owned(),
            // A setting's default is what holds unless a deployment says otherwise.
            "getenv" | "get" => return operands.get(1).copied().filter(|_| call.package == Name::of("os")),
            _ => return Some(first),
        };
        Some(self.text(&text.replace(":/", "://").replace(":///", "://")).into())
    }
}

/// Fills the `{}`, `{name}`, `%s` and `%(name)s` of a template.
fn formatted(template: &str, passed: &[Value<'_>], call: &Foreign<'_>) -> String {
    let has_braces = call.on.text().is_some() && call.is("format");
    let mut rest_passed = passed.iter().copied();
    let mut pieces = template.split(if has_braces { '{' } else { '%' });
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('(').and_then(|named| named.split_once(')')) {
            _ if has_braces => piece.split_once('}').unwrap_or(("", piece)),
            named => {
                let (name, rest) = named.unwrap_or(("", piece));
                (name, rest.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest))
            }
        };
        let value = match name.split([':', '!']).next().unwrap_or(name) {
            "" => rest_passed.next(),
            name => name.parse().map_or(call.args.keyword(name), |index: usize| passed.get(index).copied()),
        };
        text.push_str(value.unwrap_or_default().text_or_hole());
        text.push_str(rest);
    }
    text
}
