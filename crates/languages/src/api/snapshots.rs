//! The tests that a file of expected output belongs to.

use lodemap_model::Language;

use crate::toolkit::snapshots::Readers;
use crate::{go, python, rust, typescript};

/// For each family of languages that keeps snapshots in such a place, which of its tests would read this one.
pub fn snapshot_readers(path: &str) -> Vec<(Language, Readers)> {
    let all = [
        (Language::TypeScript, typescript::snapshots::readers(path)),
        (Language::Python, python::snapshots::readers(path)),
        (Language::Rust, rust::snapshots::readers(path)),
        (Language::Go, go::snapshots::readers(path)),
    ];
    all.into_iter().filter_map(|(family, readers)| Some((family, readers?))).collect()
}
