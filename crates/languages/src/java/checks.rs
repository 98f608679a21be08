//! What makes a fault in Java no fault: the classes that a build writes, and sources that are only data.

use lodemap_model::BreakKind;

use super::libraries::{lacks_type, provision};
use crate::toolkit::checks::{Checks, Spot, Words};
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    is_compiled: |_| true,
    counts_arguments: |_| true,
    passes_receiver: false,
    may_omit_void: false,
    globals: Words(include_str!("globals.txt")),
    universal_members: Words(
        "annotationType class clone close compareTo describeConstable equals finalize flush forEach iterator spliterator getClass getDeclaringClass hashCode \
        name notify notifyAll ordinal run toString wait",
    ),
    supplied_members: Words(""),
    future_members: Words(""),
    modest_types: Words("AutoCloseable Cloneable Closeable Comparable Enum Flushable Iterable Runnable Serializable"),
    enum_bases: Words(""),
    implied_fields: Words(""),
    partial_types: Words(""),
    plain_types: Words("Boolean Double Integer Long Object String _boolean _double _float _int _long"),
    object_types: Words(""),
    primitive_members: Words(""),
    numbers: Words(""),
    lacks_type,
    provision,
    hoists_packages: false,
    has_auto_imports: |_| false,
    doubts: |_| false,
    excuses,
    may_define: |_, _, _| false,
};

/// How annotation processors and other generators call the classes that they write.
const GENERATED_STARTS: [&str; 6] = ["AutoValue", "Dagger", "Generated", "Hilt", "Immutable", "Modifiable"];
const GENERATED_ENDS: [&str; 14] = [
    "Api",
    "ApiDelegate",
    "Binding",
    "BuildConfig",
    "Builder",
    "Constants",
    "Factory",
    "Grpc",
    "Impl",
    "Lexer",
    "Listener",
    "Parser",
    "Proto",
    "Visitor",
];

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let is_data =
        ["/resources/", "src/it/", "/java-templates/", "/testdata/"].iter().any(|folder| path.contains(folder));
    let imports_lombok = || chain.root().children().any(|item| item.text().starts_with("import lombok"));
    let is_of_a_class = matches!(kind, BreakKind::UnknownName | BreakKind::UnknownImport);
    is_data
        || is_of_a_class
            && (may_be_generated(chain.token()) || imports_lombok() && matches!(chain.token().text(), "log" | "val"))
}

fn may_be_generated(token: Node<'_>) -> bool {
    let name = token.text();
    let is_query_type = name.strip_prefix('Q').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    super::is_type_name(name) && name.contains('_')
        || is_query_type
        || matches!(name, "R" | "BR")
        || GENERATED_STARTS.iter().any(|start| name.starts_with(start))
        || GENERATED_ENDS.iter().any(|end| name.ends_with(end))
}
