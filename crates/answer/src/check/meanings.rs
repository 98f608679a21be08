//! What each kind of defect means, for the tools that list kinds apart from their cases.

use lodemap_model::BreakKind;

const MEND_CODE: &str = "Make the line fit the definition that the message names, or take back the change to that. \
    A warning is only possible: build or run the code to be sure. `lodemap impact --check` lists what is left.";
const MEND_RULE: &str = "The message has the rule's text, and the chain that breaks it. Change the code so that it no \
    longer matches. `lodemap rule list` shows the rules, and only a person can remove one.";

/// `None` is a use that dangles.
pub(super) fn summary(kind: Option<BreakKind>) -> &'static str {
    let Some(kind) = kind else { return "A use of something that was removed" };
    match kind {
        BreakKind::TooFewArguments => "A call with too few arguments",
        BreakKind::TooManyArguments => "A call with too many arguments",
        BreakKind::UnknownKeyword => "A keyword that the function lacks",
        BreakKind::MissingKeyword => "A call without a required keyword",
        BreakKind::NoOverload => "A call that fits no overload",
        BreakKind::ResultCount => "Another number of results than there are",
        BreakKind::NotAwaited => "An asynchronous result that is not awaited",
        BreakKind::MissingMember => "A type without a member that is required of it",
        BreakKind::OverridesNothing => "An override of what is not there",
        BreakKind::OverrideMismatch => "An override with another signature",
        BreakKind::MissingField => "A literal or pattern without a required field",
        BreakKind::UnknownField => "A field that the type lacks",
        BreakKind::MissingVariant => "A match that misses a variant",
        BreakKind::TypeMismatch => "A value of another type than is wanted",
        BreakKind::FunctionMismatch => "A function with other parameters than are wanted",
        BreakKind::PropertyMisuse => "A property that cannot be assigned or called",
        BreakKind::Duplicate => "A second definition of a method",
        BreakKind::NotVisible => "A use of what is private",
        BreakKind::UnknownName => "A name that is not defined or imported",
        BreakKind::UnknownMember => "A member that does not exist",
        BreakKind::UnknownImport => "An import of what does not exist",
        BreakKind::UnknownPackage => "An import of a package that is not declared",
        BreakKind::UnknownRoute => "A request that no route answers",
        BreakKind::Rule => "Code that a rule of this project forbids",
    }
}

pub(super) fn meaning(kind: Option<BreakKind>) -> String {
    let effect = if kind == Some(BreakKind::Rule) {
        "It did not match the rule before"
    } else {
        "It fails to build or run since"
    };
    format!("{}. {effect} this change.", summary(kind))
}

pub(super) fn help(kind: Option<BreakKind>) -> &'static str {
    if kind == Some(BreakKind::Rule) { MEND_RULE } else { MEND_CODE }
}
