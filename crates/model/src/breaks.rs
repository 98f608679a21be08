//! What a compiler would refuse, or what would fail when it runs.

use serde::Serialize;

/// The kinds of break. Their names are part of the public interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakKind {
    TooFewArguments,
    TooManyArguments,
    UnknownKeyword,
    MissingKeyword,
    NoOverload,
    ResultCount,
    NotAwaited,
    MissingMember,
    OverridesNothing,
    OverrideMismatch,
    MissingField,
    UnknownField,
    MissingVariant,
    TypeMismatch,
    NotVisible,
    UnknownName,
    UnknownMember,
    UnknownImport,
    UnknownPackage,
}

impl BreakKind {
    pub fn as_str(self) -> &'static str {
        match self {
            BreakKind::TooFewArguments => "too_few_arguments",
            BreakKind::TooManyArguments => "too_many_arguments",
            BreakKind::UnknownKeyword => "unknown_keyword",
            BreakKind::MissingKeyword => "missing_keyword",
            BreakKind::NoOverload => "no_overload",
            BreakKind::ResultCount => "result_count",
            BreakKind::NotAwaited => "not_awaited",
            BreakKind::MissingMember => "missing_member",
            BreakKind::OverridesNothing => "overrides_nothing",
            BreakKind::OverrideMismatch => "override_mismatch",
            BreakKind::MissingField => "missing_field",
            BreakKind::UnknownField => "unknown_field",
            BreakKind::MissingVariant => "missing_variant",
            BreakKind::TypeMismatch => "type_mismatch",
            BreakKind::NotVisible => "not_visible",
            BreakKind::UnknownName => "unknown_name",
            BreakKind::UnknownMember => "unknown_member",
            BreakKind::UnknownImport => "unknown_import",
            BreakKind::UnknownPackage => "unknown_package",
        }
    }
}
