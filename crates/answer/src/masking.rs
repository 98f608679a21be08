//! A file's text as it may be shown, with a `*` for each byte of a credential.

use std::cell::{Cell, OnceCell};
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use lodemap_analysis::Source;
use lodemap_index::text::{TextKind, text_kind};

/// An answer takes its text from [`Quotable::line`] and [`Quotable::quote`] alone.
#[derive(Debug)]
pub struct Quotable {
    source: Rc<Source>,
    /// The text with its credentials masked in place, if it has any. They are looked for at the first quotation.
    masked: OnceCell<Option<String>>,
    has_withheld: Cell<bool>,
}

impl Quotable {
    pub fn new(source: Rc<Source>) -> Quotable {
        Quotable { source, masked: OnceCell::new(), has_withheld: Cell::new(false) }
    }

    /// The text with nothing masked.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The same file with nothing masked, for whoever asked for it by name.
    pub(crate) fn revealed(&self) -> Quotable {
        Quotable { masked: OnceCell::from(None), ..Quotable::new(Rc::clone(&self.source)) }
    }

    /// The same file, in which the bytes that the asker has spelt out are not masked.
    pub(crate) fn revealing(&self, spelt: Vec<Range<usize>>) -> Quotable {
        let Some(masked) = self.masked() else { return self.revealed() };
        let mut bytes = masked.as_bytes().to_vec();
        for range in spelt.into_iter().filter(|range| self.source.get(range.clone()).is_some()) {
            bytes[range.clone()].copy_from_slice(&self.source.as_bytes()[range]);
        }
        let masked = String::from_utf8(bytes).unwrap_or_else(|_| masked.to_owned());
        Quotable { masked: OnceCell::from(Some(masked)), ..self.revealed() }
    }

    /// A line to show, without its line break, or nothing if there is no such line. Lines start at 1.
    pub fn line(&self, number: u32) -> &str {
        self.quote(self.source.range_of(number))
    }

    /// Some bytes to show, or nothing if the text has no such range.
    pub fn quote(&self, range: Range<usize>) -> &str {
        let Some(plain) = self.source.get(range.clone()) else { return "" };
        let shown = self.masked().map_or(plain, |masked| masked.get(range).unwrap_or_default());
        self.has_withheld.set(self.has_withheld.get() || shown != plain);
        shown
    }

    /// Whether a quotation has had something masked.
    pub(crate) fn has_withheld(&self) -> bool {
        self.has_withheld.get()
    }

    fn masked(&self) -> Option<&str> {
        self.masked.get_or_init(|| mask(&self.source)).as_deref()
    }
}

/// `None` if the file has no credential.
fn mask(source: &Source) -> Option<String> {
    let is_source = text_kind(source.path()) == Some(TextKind::Source);
    let secrets = lodemap_secrets::in_file(source.path(), source, is_source);
    if secrets.is_empty() {
        return None;
    }
    let mut masked = String::with_capacity(source.len());
    for secret in secrets {
        masked.push_str(&source[masked.len()..secret.start]);
        masked.extend(iter::repeat_n('*', secret.len()));
    }
    masked.push_str(&source[masked.len()..]);
    Some(masked)
}
