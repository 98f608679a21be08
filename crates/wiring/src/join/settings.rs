//! Puts the values of settings in the paths that are made of them.

use lodemap_model::Name;
use rustc_hash::FxHashMap;

use super::Mapped;
use crate::wire::{HOLE, SETTING, Wired};

/// `None` for a setting that has several values.
pub(super) struct Settings<'w>(FxHashMap<Name, Option<&'w str>>);

impl<'w> Settings<'w> {
    pub(super) fn of(files: &[Mapped<'w>]) -> Settings<'w> {
        let mut values = FxHashMap::default();
        for wire in files.iter().flat_map(|file| file.wires) {
            if let Wired::Setting { key, text } = &wire.link {
                let value = values.entry(*key).or_insert(Some(text.as_str()));
                *value = value.filter(|earlier| earlier == text);
            }
        }
        Settings(values)
    }

    pub(super) fn fill(&self, text: &str) -> String {
        let mut filled = String::new();
        for (index, piece) in text.split(SETTING).enumerate() {
            match piece.parse().ok().and_then(|key| *self.0.get(&Name(key))?) {
                _ if index % 2 == 0 => filled.push_str(piece),
                Some(value) => filled.push_str(value),
                None => filled.push(HOLE),
            }
        }
        filled
    }
}
