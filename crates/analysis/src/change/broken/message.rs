//! One line for a fault, which gives both of its sides.

use lodemap_model::{BreakKind, Fault, Form, Side, SymbolKind, Term};

use super::speller::{NAMELESS, Speller};
use crate::symbols::{members, segments};
use crate::target::similarity;
use crate::{Result, count};

/// A longer list of names ends with their number.
const MAX_NAMES: usize = 8;

pub(super) fn of(speller: &Speller, fault: &Fault, name: &str) -> Result<String> {
    let target = target(speller, fault)?.unwrap_or_else(|| name.to_owned());
    let wanted = list(speller, fault, &fault.wanted)?;
    let given = list(speller, fault, &fault.given)?;
    let it = if fault.wanted.count == 1 { "it" } else { "them" };
    Ok(match fault.kind {
        BreakKind::TooFewArguments | BreakKind::TooManyArguments => {
            format!("{target} takes ({wanted}); this call passes {}", fault.given.count)
        }
        BreakKind::UnknownKeyword => format!("{target} takes ({wanted}); this call passes {given}"),
        BreakKind::MissingKeyword => format!("{target} takes ({wanted}); this call lacks {given}"),
        BreakKind::NoOverload => {
            format!(
                "{target} has {}; none takes {} of these types",
                count(fault.wanted.count, "overload"),
                count(fault.given.count, "argument")
            )
        }
        BreakKind::ResultCount => {
            format!("{target} has {}; this expects {}", count(fault.wanted.count, "value"), fault.given.count)
        }
        BreakKind::NotAwaited => format!("{target} is async; this uses its result without awaiting it"),
        BreakKind::MissingMember if given.is_empty() => format!("{target} requires {wanted}; this impl lacks {it}"),
        BreakKind::MissingMember => format!("{target} requires {wanted}; {given} lacks {it}"),
        BreakKind::OverridesNothing if fault.target.is_none() => {
            format!("{name} overrides nothing: its class has no base")
        }
        BreakKind::OverridesNothing => format!("{target} has no {name} for this to override"),
        BreakKind::OverrideMismatch if fault.wanted.count == fault.given.count => {
            format!("{target} takes ({wanted}); this override declares other types")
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
        BreakKind::NotVisible if target.ends_with(name) => format!("{target} is private, and cannot be used from here"),
        BreakKind::NotVisible => format!("{name} is private in {target}, and cannot be used from here"),
        BreakKind::UnknownName => format!("{name} is not defined or imported here"),
        BreakKind::UnknownImport if fault.target.is_none() => format!("{name} does not exist"),
        BreakKind::UnknownMember if fault.target.is_none() => format!("the package has no {name}"),
        BreakKind::UnknownMember | BreakKind::UnknownField | BreakKind::UnknownImport => {
            format!("{target} has no {name}{}", nearest(speller, fault, name))
        }
        BreakKind::UnknownPackage => format!("{name} is no module here, and no declared dependency"),
    })
}

fn target(speller: &Speller, fault: &Fault) -> Result<Option<String>> {
    let Some(target) = fault.target else { return Ok(None) };
    let graph = speller.snapshot.graph();
    Ok(Some(match graph.with_key(target.key).map(|id| graph.symbol(id)) {
        Some(file) if file.kind == SymbolKind::File => file.path().to_owned(),
        Some(symbol) => segments(symbol.qualified()).join("."),
        None => match speller.spell(target.name, fault.line, Some(target.file))? {
            name if name == NAMELESS => "its type".to_owned(),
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

/// A hint at the member that was probably meant.
fn nearest(speller: &Speller, fault: &Fault, name: &str) -> String {
    let graph = speller.snapshot.graph();
    let holder = fault.target.and_then(|target| graph.with_key(target.key)).map(|id| graph.symbol(id));
    let candidates = holder.into_iter().flat_map(|holder| members(graph, holder)).map(|member| member.name());
    let alike = candidates.filter(|&other| other != name).filter_map(|other| Some((similarity(name, other)?, other)));
    alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| format!("; did you mean {other}?")).unwrap_or_default()
}
