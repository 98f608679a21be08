//! What makes a fault in Kotlin no fault. Most of that is as in Java.

use lodemap_model::BreakKind;

use crate::java;
use crate::toolkit::checks::{Checks, Provision, Spot, Words};

pub(super) const CHECKS: Checks = Checks {
    inherits_defaults: true,
    globals: Words(""),
    universal_members: Words(
        "component1 component2 component3 component4 component5 equals hashCode serializer toString",
    ),
    modest_members: Words("close compareTo declaringJavaClass flush forEach iterator name ordinal run spliterator"),
    plain_types: Words("Object String _boolean _double _float _int _long"),
    lacks_type: |_, _| None,
    provision: |_| Provision::Present,
    imports_for: |line, is_in_file| is_in_file && line.starts_with("import "),
    shadowing_words: Words("override"),
    doubts,
    excuses,
    ..java::CHECKS
};

/// A contract, or a test that the facts do not follow, may have cast a value to another type.
fn doubts(Spot { kind, .. }: &Spot<'_>) -> bool {
    matches!(kind, BreakKind::TypeMismatch | BreakKind::NoOverload)
}

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let is_data = ["/resources/", "/testData/", "/testdata/"].iter().any(|folder| path.contains(folder));
    let text = chain.root().text();
    // The facts have no parameters of contexts, and `@JvmName` lets two functions take the same.
    let has_unread = text.contains("context(") || *kind == BreakKind::Duplicate && text.contains("@JvmName");
    is_data || has_unread || text.contains("\"INVISIBLE_")
}
