//! What makes a fault in C# no fault: the members that the compiler writes, and code that only some builds have.

use lodemap_model::BreakKind;

use crate::toolkit::checks::{Checks, Provision, Spot, Words};

pub(super) const CHECKS: Checks = Checks {
    is_compiled: |_| true,
    counts_arguments: |_| true,
    passes_receiver: false,
    may_omit_void: false,
    globals: Words(""),
    universal_members: Words(
        "BeginInvoke Deconstruct DynamicInvoke EndInvoke EqualityContract Equals GetHashCode GetInvocationList GetType \
         MemberwiseClone Method PrintMembers ReferenceEquals Target ToString",
    ),
    supplied_members: Words(""),
    future_members: Words(""),
    modest_types: Words("Enum IAsyncDisposable ICloneable IComparable IDisposable IEquatable"),
    modest_members: Words("Clone CompareTo Dispose DisposeAsync GetTypeCode HasFlag"),
    keywordless_bases: Words(""),
    operands: |_| None,
    enum_bases: Words(""),
    implied_fields: Words(""),
    partial_types: Words(""),
    subset_types: Words(""),
    plain_types: Words("Boolean Decimal Double Int32 Int64 Object String"),
    wide_types: Words("Enum Object ValueType"),
    narrow_types: Words(""),
    object_types: Words(""),
    primitive_members: Words(""),
    numbers: Words(""),
    lacks_type: |_, _| None,
    // The name of a namespace does not tell that of its package.
    provision: |_| Provision::Present,
    hoists_packages: false,
    has_auto_imports: |_| false,
    may_be_generated: |_, _| false,
    doubts: |_| false,
    excuses,
    may_define: |_, _, _| false,
};

/// Of two definitions, each may be for another build.
fn excuses(Spot { kind, chain, .. }: &Spot<'_>) -> bool {
    *kind == BreakKind::Duplicate && chain.root().descendants().any(|node| node.kind() == "preproc_if")
}
