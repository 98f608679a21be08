//! The text of the names that a file's expressions hold as hashes.

use bitcode::{Decode, Encode};

use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Spellings {
    /// One after the other, in the order of their names.
    text: String,
    /// Where each ends. The names are not stored, since they take more room than the text.
    ends: Vec<u32>,
    /// The paths of imports, whose names are not the hashes of their text alone.
    paths: Vec<(Name, String)>,
}

impl Spellings {
    pub fn new(mut words: Vec<(Name, &str)>, mut paths: Vec<(Name, String)>) -> Spellings {
        words.sort_unstable();
        paths.sort_unstable();
        paths.dedup();
        let mut spellings = Spellings { paths, ..Spellings::default() };
        for (_, word) in words {
            spellings.text.push_str(word);
            spellings.ends.push(spellings.text.len() as u32);
        }
        spellings
    }

    /// `None` for a name that the extractor made up.
    pub fn of(&self, name: Name) -> Option<&str> {
        if let Ok(at) = self.paths.binary_search_by_key(&name, |(name, _)| *name) {
            return Some(&self.paths[at].1);
        }
        let word = |end: &u32| {
            let start = self.ends.element_offset(end).and_then(|at| at.checked_sub(1)).map_or(0, |at| self.ends[at]);
            &self.text[start as usize..*end as usize]
        };
        let at = self.ends.binary_search_by_key(&name, |end| Name::of(word(end))).ok()?;
        Some(word(&self.ends[at]))
    }
}
