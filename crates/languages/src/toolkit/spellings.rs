//! Finds in a file's text how the names in its expressions are spelt.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, Spellings};
use rustc_hash::FxHashSet;

/// One pass over the words of the text spares every extractor from handing over each name twice.
pub(super) fn spellings(exprs: &[Expr], source: &str, paths: Vec<(Name, String)>) -> Spellings {
    let name_in = |expr: &Expr| match *expr {
        Expr::Package(name) | Expr::Name { name, .. } | Expr::Member { name, .. } => Some(name),
        _ => None,
    };
    let mut unspelt: FxHashSet<_> = exprs.iter().filter_map(name_in).collect();
    let words = source.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty());
    let named = words.map(|word| (Name::of(word), word));
    Spellings::new(named.filter(|(name, _)| unspelt.remove(name)).collect(), paths)
}
