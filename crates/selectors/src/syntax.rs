//! Reading a selector: terms that spaces part, each with values that commas part.

use std::fmt;

use lodemap_analysis::target::similarity;
use lodemap_model::SymbolKind;

use crate::pattern::Pattern;
use crate::{Error, Result};

const MAX_TERMS: usize = 20;
const MAX_VALUES: usize = 50;
const NEGATION: &str = "not-";
const KEYS: [&str; 10] =
    ["kind", "name", "in", "decorator", "implements", "calls", "reaches", "reached-by", "text", "is"];
const TRAITS: [(&str, Trait); 5] = [
    ("public", Trait::Public),
    ("test", Trait::Test),
    ("entry", Trait::Entry),
    ("untested", Trait::Untested),
    ("changed", Trait::Changed),
];

/// Terms that must all hold. It displays as it was typed.
#[derive(Debug)]
pub struct Selector {
    pub(crate) terms: Vec<Term>,
    /// Only what lies in it matches, and paths start there. It is empty, or ends with `/`.
    pub(crate) folder: String,
}

#[derive(Debug)]
pub(crate) struct Term {
    pub(crate) test: Test,
    pub(crate) is_negated: bool,
    pub(crate) written: String,
}

/// Any of its values will do.
#[derive(Debug)]
pub(crate) enum Test {
    Kind(Vec<SymbolKind>),
    Is(Vec<Trait>),
    Names(Relation, Vec<Pattern>),
    Text(String),
}

/// How a symbol stands to what a term names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Name,
    In,
    Decorator,
    Implements,
    Calls,
    Reaches,
    ReachedBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    Public,
    Test,
    Entry,
    Untested,
    Changed,
}

impl Selector {
    pub fn parse(text: &str) -> Result<Selector> {
        let words = words(text)?;
        if words.is_empty() || words.len() > MAX_TERMS {
            let cause = format!("a selector has 1 to {MAX_TERMS} terms, and this one has {}", words.len());
            return Err(Error::invalid(cause, "give terms such as `kind:route not-reaches:can_*`"));
        }
        let terms = words.into_iter().map(Term::parse).collect::<Result<_>>()?;
        let selector = Selector { terms, folder: String::new() };
        if !SymbolKind::ALL.iter().any(|kind| selector.kinds().all(|kinds| kinds.contains(kind))) {
            let mend = "join them with a comma, as in `kind:function,method`";
            return Err(Error::invalid("all terms must hold, and no symbol is of two kinds", mend));
        }
        Ok(selector)
    }

    pub fn within(self, folder: &str) -> Selector {
        Selector { folder: folder.to_owned(), ..self }
    }

    /// With a text before each name, inside its quotes.
    pub(crate) fn with_prefixes(&self, prefix: impl Fn(&Pattern) -> &'static str) -> Result<Selector> {
        let rewritten = |term: &Term| {
            let Test::Names(_, patterns) = &term.test else { return term.written.clone() };
            let prefixed = |(value, pattern): (&str, &Pattern)| {
                let (quote, rest) = value.split_at((value.len() - unquoted(value).len()) / 2);
                format!("{quote}{}{rest}", prefix(pattern))
            };
            let values: Vec<_> = parts(term.values(), ',').zip(patterns).map(prefixed).collect();
            format!("{}{}", &term.written[..term.written.len() - term.values().len()], values.join(","))
        };
        Selector::parse(&self.terms.iter().map(rewritten).collect::<Vec<_>>().join(" "))
    }

    /// Whether a text that may be a target is meant as a selector. A target has only a line or a colon after a colon.
    pub fn is_meant_by(text: &str) -> bool {
        text.trim_start().split_once(':').is_some_and(|(key, value)| {
            let is_word = key.len() > 1 && key.chars().all(|c| c.is_ascii_lowercase() || c == '-');
            is_word && !value.starts_with(|c: char| c == ':' || c.is_ascii_digit()) && !value.starts_with("//")
        })
    }

    /// Whether its matches rest on the uncommitted diff.
    pub fn asks_for_changes(&self) -> bool {
        self.has_trait(Trait::Changed)
    }

    /// Whether recorded coverage bears on its matches.
    pub fn asks_for_coverage(&self) -> bool {
        self.has_trait(Trait::Untested)
    }

    /// Whether it asks for code that lacks something.
    pub fn asks_for_absence(&self) -> bool {
        self.terms.iter().any(|term| term.is_negated && term.is_about_code())
    }

    /// Those of each `kind:` without `not-`.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &[SymbolKind]> {
        self.terms.iter().filter_map(|term| match &term.test {
            Test::Kind(kinds) if !term.is_negated => Some(&kinds[..]),
            _ => None,
        })
    }

    pub(crate) fn has_text(&self) -> bool {
        self.terms.iter().any(|term| matches!(term.test, Test::Text(_)))
    }

    pub(crate) fn has_trait(&self, wanted: Trait) -> bool {
        self.terms.iter().any(|term| matches!(&term.test, Test::Is(traits) if traits.contains(&wanted)))
    }
}

impl Term {
    fn parse(written: &str) -> Result<Term> {
        let Some((key, value)) = written.split_once(':').filter(|(_, value)| !value.starts_with(':')) else {
            let mend = format!(
                "write TERM:VALUE, such as `name:{written}`; all terms must hold, and a comma between values means or"
            );
            return Err(Error::invalid(format!("`{written}` is no term"), mend));
        };
        let key = key.to_ascii_lowercase().replace('_', "-");
        let bare = key.strip_prefix(NEGATION).unwrap_or(&key);
        let values = if bare == "text" { vec![unquoted(value)] } else { parts(value, ',').map(unquoted).collect() };
        let names = |relation| {
            Ok(Test::Names(relation, values.iter().map(|value| Pattern::new(value)).collect::<Result<_>>()?))
        };
        let test = match bare {
            _ if !KEYS.contains(&bare) => Err(unknown("term", bare, &KEYS, ", each also with `not-` before it")),
            _ if values.iter().any(|value| value.is_empty()) => {
                let mend = "give one right after the colon, in quotes if it has a space";
                Err(Error::invalid(format!("`{written}` lacks a value"), mend))
            }
            _ if values.len() > MAX_VALUES => {
                Err(Error::invalid(format!("`{key}:` has more than {MAX_VALUES} values"), "use a glob"))
            }
            "kind" => chosen("kind", &values, &SymbolKind::ALL.map(|kind| (kind.as_str(), kind))).map(Test::Kind),
            "is" => chosen("value of `is:`", &values, &TRAITS).map(Test::Is),
            "text" => Ok(Test::Text(values[0].to_owned())),
            "name" => names(Relation::Name),
            "in" => names(Relation::In),
            "decorator" => names(Relation::Decorator),
            "implements" => names(Relation::Implements),
            "calls" => names(Relation::Calls),
            "reaches" => names(Relation::Reaches),
            _ => names(Relation::ReachedBy),
        }?;
        Ok(Term { test, is_negated: bare.len() < key.len(), written: written.to_owned() })
    }

    /// Its values as they were typed.
    pub(crate) fn values(&self) -> &str {
        self.written.split_once(':').map_or("", |(_, values)| values)
    }

    /// Whether it asks what a symbol's code does, and not only which symbols are meant.
    pub(crate) fn is_about_code(&self) -> bool {
        !matches!(self.test, Test::Kind(_) | Test::Is(_) | Test::Names(Relation::Name | Relation::In, _))
    }

    pub(crate) fn relation(&self) -> Option<Relation> {
        if let Test::Names(relation, _) = self.test { Some(relation) } else { None }
    }
}

fn words(text: &str) -> Result<Vec<&str>> {
    let words: Vec<_> = parts(text, ' ').filter(|word| !word.is_empty()).collect();
    match words.last() {
        Some(last) if Quoting::after(last).open.is_some() => {
            Err(Error::invalid(format!("a quote in `{last}` is not closed"), "close it"))
        }
        _ => Ok(words),
    }
}

/// Splits at a separator outside quotes. Any white space counts as a space.
fn parts(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoting = Quoting::default();
    text.split(move |c: char| !quoting.holds(c) && (c == separator || separator == ' ' && c.is_whitespace()))
}

/// A quote opens only at the start of a value, so that `text:it's` needs none. A shell's rules would also take the
/// backslashes of paths and names.
#[derive(Default)]
struct Quoting {
    open: Option<char>,
    is_inside_value: bool,
}

impl Quoting {
    fn after(text: &str) -> Quoting {
        let mut quoting = Quoting::default();
        text.chars().for_each(|c| _ = quoting.holds(c));
        quoting
    }

    /// Reads a character, and says whether quotes protect it.
    fn holds(&mut self, c: char) -> bool {
        match self.open {
            Some(quote) if quote == c => self.open = None,
            None if matches!(c, '"' | '\'') && !self.is_inside_value => self.open = Some(c),
            _ => {}
        }
        self.is_inside_value = !matches!(c, ':' | ',');
        self.open.is_some()
    }
}

fn unquoted(value: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}

fn chosen<T: Copy>(what: &str, values: &[&str], choices: &[(&str, T)]) -> Result<Vec<T>> {
    let choose = |value: &&str| match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)) {
        Some(&(_, choice)) => Ok(choice),
        None => Err(unknown(what, value, &choices.iter().map(|(word, _)| *word).collect::<Vec<_>>(), "")),
    };
    values.iter().map(choose).collect()
}

fn unknown(what: &str, typed: &str, known: &[&str], remark: &str) -> Error {
    let near = known.iter().find(|word| similarity(typed, word).is_some());
    let guess = near.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default();
    Error::invalid(format!("`{typed}` is no {what}{guess}"), format!("give one of {}{remark}", known.join(", ")))
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.terms.iter().map(|term| term.written.as_str()).collect::<Vec<_>>().join(" "))
    }
}
