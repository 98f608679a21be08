//! What makes a fault in Java no fault: the classes that a build writes, and sources that are only data.

use lodemap_model::BreakKind;

use super::libraries::{lacks_type, provision};
use crate::toolkit::checks::{Checks, Spot, Words};

pub(crate) const CHECKS: Checks = Checks {
    globals: Words(include_str!("globals.txt")),
    universal_members: Words(
        "annotationType class clone equals finalize getClass hashCode notify notifyAll toString wait",
    ),
    modest_types: Words("AutoCloseable Cloneable Closeable Comparable Enum Flushable Iterable Runnable Serializable"),
    modest_members: Words(
        "close compareTo describeConstable flush forEach getDeclaringClass iterator name ordinal run spliterator",
    ),
    plain_types: Words("Boolean Double Integer Long Object String _boolean _double _float _int _long"),
    wide_types: Words(
        "Annotation CharSequence Cloneable Comparable Constable ConstantDesc Enum Number Object Record Serializable",
    ),
    narrow_types: Words(
        "Boolean Byte Character Double Float Integer Long Short String _boolean _byte _char _double _float _int _long _short",
    ),
    lacks_type,
    provision,
    may_be_generated,
    excuses,
    ..Checks::PLAIN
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
    // In `outer.new Inner()`, the facts look for the class where the code stands.
    let is_qualified = || {
        let mut steps = chain.steps().skip_while(|(_, outer)| outer.kind() == "generic_type");
        steps
            .next()
            .is_some_and(|(name, outer)| name.role() == "type" && outer.child("new").and(outer.child(".")).is_some())
    };
    let is_of_lombok = || imports_lombok() && matches!(chain.token().text(), "log" | "val");
    is_data || is_of_a_class && (is_qualified() || is_of_lombok())
}

/// Each module may have its own class of a general name, but a particular one that the workspace has is that one.
fn may_be_generated(name: &str, has_namesake: bool) -> bool {
    let is_query_type = name.strip_prefix('Q').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_like_one = super::is_type_name(name) && name.contains('_')
        || is_query_type
        || GENERATED_STARTS.iter().any(|start| name.starts_with(start))
        || GENERATED_ENDS.iter().any(|end| name.ends_with(end));
    matches!(name, "R" | "BR") || GENERATED_ENDS.contains(&name) || is_like_one && !has_namesake
}
