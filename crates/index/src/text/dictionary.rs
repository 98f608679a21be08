//! The terms of one field in one segment, each with the documents that hold it.

use std::iter;

use bitcode::{Decode, Encode};

/// A few flat lists, which are quick to load.
#[derive(Default, Encode, Decode)]
pub(super) struct Dictionary {
    /// In the order of their terms.
    entries: Vec<Entry>,
    /// All the terms, one after another.
    terms: String,
    /// Numbers of varying length. For each document, twice the step from the one before. If that has 1 added, the
    /// document holds the term more than once, and the next number says how often.
    postings: Vec<u8>,
}

/// Where a term's parts start. They end where those of the next one start.
#[derive(Encode, Decode)]
struct Entry {
    term: u32,
    postings: u32,
}

impl Dictionary {
    /// Terms are added in order, each with its documents in order and how often they hold it.
    pub(super) fn push(&mut self, term: &str, documents: &[(u32, u32)]) {
        self.entries.push(Entry { term: self.terms.len() as u32, postings: self.postings.len() as u32 });
        self.terms.push_str(term);
        let mut previous = 0;
        for &(document, count) in documents {
            self.push_number((document - previous) * 2 + u32::from(count > 1));
            if count > 1 {
                self.push_number(count);
            }
            previous = document;
        }
    }

    /// Each document that holds the term, and how often it does.
    pub(super) fn postings(&self, term: &str) -> impl Iterator<Item = (u32, u32)> {
        let mut rest = self.place_of(term).map_or(&[][..], |place| self.postings_at(place));
        let mut number = move || {
            let number: u32;
            (number, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(number)
        };
        let mut document = 0;
        iter::from_fn(move || {
            let step = number()?;
            document += step / 2;
            Some((document, if step % 2 == 1 { number()? } else { 1 }))
        })
    }

    fn place_of(&self, term: &str) -> Option<usize> {
        let term_of = |entry: &Entry| self.entries.element_offset(entry).map(|place| self.term_at(place));
        self.entries.binary_search_by_key(&Some(term), term_of).ok()
    }

    fn term_at(&self, place: usize) -> &str {
        let end = self.entries.get(place + 1).map_or(self.terms.len(), |next| next.term as usize);
        &self.terms[self.entries[place].term as usize..end]
    }

    fn postings_at(&self, place: usize) -> &[u8] {
        let end = self.entries.get(place + 1).map_or(self.postings.len(), |next| next.postings as usize);
        &self.postings[self.entries[place].postings as usize..end]
    }

    fn push_number(&mut self, number: u32) {
        let mut room = [0; 5];
        self.postings.extend_from_slice(postcard::to_slice(&number, &mut room).expect("32 bits fit five bytes"));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::Dictionary;

    #[test]
    fn it_gives_back_what_was_put_in_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut put = BTreeMap::new();
        for _ in 0..500 {
            let term: String = (0..random.usize(1..5)).map(|_| random.choice(['a', 'b', 'é', '9']).unwrap()).collect();
            let mut posting = || {
                let [document_bits, count_bits] = [random.u32(0..31), random.u32(0..20)];
                (random.u32(..1 << document_bits), random.u32(1..=1 << count_bits))
            };
            put.insert(term, Vec::from_iter(BTreeMap::from_iter((0..20).map(|_| posting()))));
        }
        let mut dictionary = Dictionary::default();
        put.iter().for_each(|(term, documents)| dictionary.push(term, documents));
        for (term, documents) in &put {
            assert_eq!(&Vec::from_iter(dictionary.postings(term)), documents, "{term}");
            assert_eq!(dictionary.postings(&format!("{term}!")).count(), 0, "{term}");
        }
        assert_eq!(Dictionary::default().postings("a").count(), 0);
    }
}
