//! One line for a fault, which gives both of its sides.

use std::collections::HashSet;

use lodemap_graph::SymbolId;
use lodemap_model::{BreakKind, Fault, Form, Side, SymbolKind, Term};

use super::speller::{NAMELESS, Speller};
use crate::symbols::{members, segments};
use crate::target::similarity;
use crate::{Result, count};

/// A longer list of names ends with their number.
const MAX_NAMES: usize = 8;

/// `added` has the symbols whose names the diff brings.
pub(super) fn of(speller: &Speller, fault: &Fault, name: &str, added: &HashSet<SymbolId>) -> Result<String> {
    let target = target(speller, fault)?.unwrap_or_else(|| name.to_owned());
    let wanted = list(speller, fault, &fault.wanted)?;
    let given = list(speller, fault, &fault.given)?;
    let it = if fault.wanted.count == 1 { "it" } else { "them" };
    Ok(match fault.kind {
        BreakKind::TooManyArguments if !given.is_empty() => {
            format!("{target} takes ({wanted}); this call passes {given} twice")
        }
        BreakKind::TooFewArguments | BreakKind::TooManyArguments => {
            format!("{target} takes ({wanted}); this call passes {}", fault.given.count)
        }
        BreakKind::UnknownKeyword => format!("{target} takes ({wanted}), and no keyword {given}"),
        BreakKind::MissingKeyword => format!("{target} takes ({wanted}); this call lacks the keyword {given}"),
        BreakKind::NoOverload => {
            format!(
                "{target} has {}; none takes {} of these types",
                count(fault.wanted.count, "overload"),
                count(fault.given.count, "argument")
            )
        }
        BreakKind::ResultCount if !is_function(speller, fault) => {
            format!("{target} has {}; this has {}", count(fault.wanted.count, "field"), fault.given.count)
        }
        BreakKind::ResultCount => {
            format!("{target} returns {}; this line has {}", count(fault.wanted.count, "value"), fault.given.count)
        }
        BreakKind::NotAwaited => format!("{target} is async; this uses its result without awaiting it"),
        BreakKind::MissingMember if given.is_empty() => format!("{target} requires {wanted}; this impl lacks {it}"),
        BreakKind::MissingMember if given == "_" => format!("{target} requires {wanted}; this object lacks {it}"),
        BreakKind::MissingMember => format!("{target} requires {wanted}; {given} lacks {it}"),
        BreakKind::OverridesNothing if fault.target.is_none() => {
            format!("{name} overrides nothing: its class has no base")
        }
        BreakKind::OverridesNothing => format!("{target} has no {name} for this to override"),
        BreakKind::OverrideMismatch if fault.target.is_none() => {
            format!("{name} is called with {}; this one takes ({given})", count(fault.wanted.count, "argument"))
        }
        BreakKind::OverrideMismatch if is_unlisted(speller, fault) && fault.wanted.count != fault.given.count => {
            format!("{target} is declared with ({wanted}); this one takes ({given})")
        }
        BreakKind::OverrideMismatch if fault.wanted.count == fault.given.count => {
            format!("{target} has other types for its parameters or its result than this one")
        }
        BreakKind::OverrideMismatch => format!("{target} takes ({wanted}); this override takes ({given})"),
        BreakKind::MissingField => format!("{target} requires {wanted}; this lacks {it}"),
        BreakKind::MissingVariant => format!("{target} has {wanted}; this match misses {it}"),
        BreakKind::FunctionMismatch => {
            format!(
                "{target} takes ({given}); here it must be a function of {}",
                if fault.wanted.count == fault.given.count {
                    "other types".to_owned()
                } else {
                    count(fault.wanted.count, "parameter")
                }
            )
        }
        BreakKind::TypeMismatch => mismatch(speller, fault, &target, &given)?,
        BreakKind::PropertyMisuse if given.is_empty() => {
            format!("{target} is a property without a setter; this assigns to it")
        }
        BreakKind::PropertyMisuse => format!("{target} is a property that gives {given}; this calls it"),
        BreakKind::Duplicate => format!("{target} is already defined with these parameters"),
        BreakKind::NotVisible if fault.culprit.is_some() => {
            format!("{target} is less visible than the method that it overrides")
        }
        BreakKind::NotVisible if target.ends_with(name) => format!("{target} is not visible from here"),
        BreakKind::NotVisible => format!("{name} is private to {target}"),
        BreakKind::UnknownName => format!("{name} is not defined or imported here"),
        BreakKind::UnknownImport if fault.target.is_none() => format!("{name} does not exist"),
        BreakKind::UnknownMember if fault.target.is_none() => format!("the imported package has no {name}"),
        BreakKind::UnknownMember | BreakKind::UnknownField | BreakKind::UnknownImport => {
            format!("{target} has no {name}{}", nearest(speller, fault, name, added))
        }
        BreakKind::UnknownRoute => format!("no route answers {name}"),
        BreakKind::Rule => format!("a rule forbids {name}"),
        BreakKind::UnknownPackage => format!("{name} is no module here, and no declared dependency"),
    })
}

fn target(speller: &Speller, fault: &Fault) -> Result<Option<String>> {
    let Some(target) = fault.target else { return Ok(None) };
    let graph = speller.snapshot.graph();
    Ok(Some(match graph.with_key(target.key).map(|id| graph.symbol(id)) {
        Some(file) if file.kind == SymbolKind::File => file.path().to_owned(),
        Some(symbol) => {
            // A constructor may be called as its class is.
            let mut names = segments(symbol.qualified());
            names.dedup();
            names.join(".")
        }
        None => match speller.spell(target.name, fault.line, Some(target.file))? {
            name if name == NAMELESS => "the type that is wanted here".to_owned(),
            name => name,
        },
    }))
}

/// The wanted side has the type, and then the parameter if there is one.
fn mismatch(speller: &Speller, fault: &Fault, target: &str, given: &str) -> Result<String> {
    let terms = fault.wanted.terms.iter().map(|&term| spelt(speller, fault, term)).collect::<Result<Vec<_>>>()?;
    Ok(match &terms[..] {
        [wanted, parameter] => format!("{target} takes {wanted} for {parameter}; this call passes {given}"),
        _ if fault.target.is_some() => format!("{target} is {}; this gives {given}", terms.concat()),
        _ => format!("{} is wanted here; this gives {given}", terms.concat()),
    })
}

fn list(speller: &Speller, fault: &Fault, side: &Side) -> Result<String> {
    let mut names =
        side.terms.iter().take(MAX_NAMES).map(|&term| spelt(speller, fault, term)).collect::<Result<Vec<_>>>()?;
    names.extend((side.terms.len() > MAX_NAMES).then(|| format!("{} more", side.terms.len() - MAX_NAMES)));
    Ok(names.join(", "))
}

fn spelt(speller: &Speller, fault: &Fault, term: Term) -> Result<String> {
    let name = speller.spell(term.name, fault.line, Some(term.file))?;
    Ok(match term.form {
        Form::Plain => name,
        Form::Optional => format!("{name}?"),
        Form::Rest if name == NAMELESS => "...".to_owned(),
        Form::Rest => format!("...{name}"),
        Form::Reference => format!("&{name}"),
    })
}

/// Whether the target is no symbol, as an overload is not.
fn is_unlisted(speller: &Speller, fault: &Fault) -> bool {
    fault.target.is_some_and(|target| speller.snapshot.graph().with_key(target.key).is_none())
}

fn is_function(speller: &Speller, fault: &Fault) -> bool {
    let graph = speller.snapshot.graph();
    fault
        .target
        .and_then(|target| graph.with_key(target.key))
        .is_none_or(|id| !matches!(graph.symbol(id).kind, SymbolKind::Struct | SymbolKind::Variant))
}

/// A hint at the member that was probably meant: the only one that the diff adds, or else one of a like name.
fn nearest(speller: &Speller, fault: &Fault, name: &str, added: &HashSet<SymbolId>) -> String {
    let graph = speller.snapshot.graph();
    let holder = fault.target.and_then(|target| graph.with_key(target.key)).map(|id| graph.symbol(id));
    let mut candidates = holder.map(|holder| members(graph, holder)).unwrap_or_default();
    candidates.retain(|member| member.name() != name);
    if let [only] = candidates.iter().filter(|member| added.contains(&member.id)).collect::<Vec<_>>()[..] {
        return format!("; the diff adds {}", only.name());
    }
    let alike = candidates.iter().filter_map(|member| Some((similarity(name, member.name())?, member.name())));
    alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| format!("; did you mean {other}?")).unwrap_or_default()
}
