//! What makes a fault in C# no fault: the members that the compiler writes, and code that only some builds have.

use lodemap_model::BreakKind;

use crate::toolkit::checks::{Chain, Checks, Provision, Spot, Words};
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    globals: Words(include_str!("globals.txt")),
    universal_members: Words(
        "BeginInvoke Deconstruct DynamicInvoke EndInvoke EqualityContract Equals GetHashCode GetInvocationList GetType \
         MemberwiseClone Method PrintMembers ReferenceEquals Target ToString",
    ),
    future_members: Words(
        "AsTask AsyncState ConfigureAwait ContinueWith Dispose Exception GetAwaiter Id IsCanceled IsCompleted \
         IsCompletedSuccessfully IsFaulted Preserve Result Status Wait WaitAsync",
    ),
    modest_types: Words("Enum IAsyncDisposable ICloneable IComparable IDisposable IEquatable"),
    modest_members: Words("Clone CompareTo Dispose DisposeAsync GetTypeCode HasFlag"),
    plain_types: Words("Boolean Decimal Double Int32 Int64 Object String"),
    wide_types: Words("Enum Object ValueType"),
    // The name of a namespace does not tell that of its package.
    provision: |_| Provision::Present,
    imports_for,
    shadowing_words: Words("new override"),
    excuses,
    may_define,
    ..Checks::PLAIN
};

fn imports_for(line: &str, is_in_file: bool) -> bool {
    let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
    let is_statement = line.starts_with("using var ") || line.contains('(');
    line.starts_with("global using ") || is_in_file && line.starts_with("using ") && !is_statement
}

fn excuses(Spot { kind, chain, .. }: &Spot<'_>) -> bool {
    // Of two definitions, each may be for another build, and an operator may have a `checked` twin.
    let may_be_twin =
        || chain.is_in(&["operator_declaration"]) || chain.root().descendants().any(|node| node.kind() == "preproc_if");
    let is_switched_off = || {
        let conditions =
            chain.lines_upward().map(str::trim).filter(|line| line.starts_with("#if") || line.starts_with("#e"));
        conditions.take(1).any(|line| line == "#if false")
    };
    *kind == BreakKind::Duplicate && may_be_twin() || is_switched_off()
}

/// The properties and the static methods of an `extension` block are not bound to the type that it extends.
fn may_define(_: &str, root: Node<'_>, name: &str) -> bool {
    Chain::all(root, name).any(|chain| chain.token().role() == "name" && chain.is_in(&["extension_body"]))
}
