//! What a file's code uses that is no symbol of the workspace, by the way it is spelt.

use bitcode::{Decode, Encode};
use rustc_hash::FxHashMap;

use crate::SymbolKey;

/// Few questions need these, so they are kept apart from [`crate::Links`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct OutsideUses {
    /// Each distinct name, on a line of its own.
    names: String,
    holders: Vec<SymbolKey>,
    uses: Vec<Stored>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
struct Stored {
    name: u32,
    holder: u32,
    line: u32,
    kind: OutsideKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutsideUse<'a> {
    /// With its imports and aliases followed, as in `sqlite3.connect().execute`. It starts with
    /// [`OutsideUses::UNKNOWN`] if it is a member of a value whose origin is not known.
    pub name: &'a str,
    pub from: SymbolKey,
    pub line: u32,
    pub kind: OutsideKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum OutsideKind {
    Call,
    Decorator,
    /// A route is served behind it.
    Guard,
    Value,
    /// A class inherits from it, or a type implements it.
    Base,
    Type,
    Import,
    /// A call of what an expression gives, such as an entry of a table. It has no name.
    ComputedCall,
    /// A call of a parameter. It has no name.
    ParameterCall,
}

impl OutsideUses {
    pub const UNKNOWN: char = '…';
    /// Ends a part of a name that stands for the result of calling it.
    pub const RESULT: &str = "()";

    /// The uses whose names are wanted. Each distinct name is asked about once.
    pub fn named(&self, is_wanted: impl FnMut(&&str) -> bool + Copy) -> impl Iterator<Item = OutsideUse<'_>> {
        let names: Vec<_> = self.names().map(|name| Some(name).filter(is_wanted)).collect();
        self.uses.iter().filter_map(move |&Stored { name, holder, line, kind }| {
            Some(OutsideUse { name: names[name as usize]?, from: self.holders[holder as usize], line, kind })
        })
    }

    pub fn held_by(&self, holder: SymbolKey) -> impl Iterator<Item = OutsideUse<'_>> {
        self.named(|_| true).filter(move |used| used.from == holder)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.split_terminator('\n')
    }

    pub fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }
}

impl<'a> FromIterator<OutsideUse<'a>> for OutsideUses {
    fn from_iter<T: IntoIterator<Item = OutsideUse<'a>>>(uses: T) -> OutsideUses {
        let mut all = OutsideUses::default();
        let mut names = FxHashMap::default();
        for OutsideUse { name, from, line, kind } in uses {
            let next = names.len() as u32;
            let name = *names.entry(name).or_insert_with(|| {
                all.names.extend(name.split('\n').chain(["\n"]));
                next
            });
            if all.holders.last() != Some(&from) {
                all.holders.push(from);
            }
            let stored = Stored { name, holder: all.holders.len() as u32 - 1, line, kind };
            if all.uses.last() != Some(&stored) {
                all.uses.push(stored);
            }
        }
        all
    }
}
