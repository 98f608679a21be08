//! What the names of symbols and files mean.
//!
//! A function that takes no language answers for any, since a name that a person types has none.

use std::sync::LazyLock;

use lodemap_model::Language;

use super::words::is_in_word;
use crate::toolkit::profile::{Naming, Profile};

/// Whether a function may be declared in one place and defined in another.
pub fn has_prototypes(language: Language) -> bool {
    Profile::of(language).naming.has_prototypes
}

/// Whether the language itself may call what has this name, so that it is alive without a use.
pub fn is_called_implicitly(language: Language, name: &str) -> bool {
    is_special(name) || name == "_" || Profile::of(language).naming.run_on_load.contains(&name)
}

/// Whether the users of what has this name get at it without spelling the name.
pub fn is_never_spelt(name: &str) -> bool {
    is_special(name) || name == "default"
}

/// The name by which templates and other languages read a method as a property.
pub fn property_name(language: Language, method: &str) -> Option<String> {
    (Profile::of(language).naming.property_name)(method)
}

/// Whether the importers of a module with this text may call its definition of `name` whatever they like.
pub fn is_default_export(language: Language, module: &str, name: &str) -> bool {
    (Profile::of(language).naming.is_default_export)(module, name)
}

/// The tags that may stand for the component at a path, beside its own name.
pub fn other_tags(path: &str, name: &str) -> Vec<String> {
    crate::typescript::ambient::tag_names(path, true).into_iter().filter(|tag| tag != name).collect()
}

/// Whether the name of a function says that it is meant as a test.
pub fn is_named_as_test(function: &str) -> bool {
    Profile::all().filter_map(|profile| profile.testing.test_prefix).any(|prefix| function.starts_with(prefix))
}

/// The identifiers of a qualified name, without generic arguments, parameters and what tells namesakes apart.
pub fn segments(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let parts = text.split('@').next().unwrap_or(text).split(|c| {
        depth = match c {
            '<' | '[' | '(' => depth + 1,
            '>' | ']' | ')' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && matches!(c, '.' | ':')
    });
    let names = parts.map(|part| part.trim_start_matches("r#").split(['<', '[', '(']).next().unwrap_or(part));
    names.map(without_number).filter(|name| !name.is_empty()).collect()
}

/// Like [`segments`], for a name that a person typed, who may part a type from its method as in `Cart#total`.
pub fn typed_segments(text: &str) -> Vec<&str> {
    let parts = segments(text).into_iter().flat_map(|part| match part.split_once('#') {
        Some((owner, member)) if !owner.is_empty() && owner.chars().all(is_in_word) => [owner, member],
        _ => [part, ""],
    });
    parts.filter(|name| !name.is_empty()).collect()
}

/// Takes off what numbers a namesake, as in `total#2`.
fn without_number(part: &str) -> &str {
    let numbered = part.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(part, |(name, _)| name)
}

/// Reads a backtrace's `<Type as Trait>::name` as the id `Type::name@Trait`.
pub fn trait_method_id(text: &str) -> Option<String> {
    let (own_type, rest) = text.strip_prefix('<')?.split_once(" as ")?;
    let (declaring, member) = rest.rsplit_once(">::")?;
    let declaring = *segments(declaring).last()?;
    (!own_type.starts_with('<')).then(|| format!("{own_type}::{member}@{declaring}"))
}

/// Whether a segment of a qualified name starts from where the name is written, as `super` does.
pub fn is_relative_segment(segment: &str) -> bool {
    namings().any(|naming| naming.relative_segments.contains(&segment))
}

/// Whether its files are compiled in units that have names of their own, as crates do.
pub fn has_units(language: Language) -> bool {
    Profile::of(language).naming.root_segment.is_some()
}

/// Whether a segment stands for the root of the package in which the name is written, as `crate` does.
pub fn is_root_segment(segment: &str) -> bool {
    namings().any(|naming| naming.root_segment == Some(segment))
}

/// The parts of a path that name modules.
pub fn module_segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    static SILENT_STEMS: LazyLock<Vec<&str>> =
        LazyLock::new(|| namings().flat_map(|naming| naming.silent_stems).copied().collect());
    let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
    let module = match module.rsplit_once('/') {
        Some((folder, stem)) if SILENT_STEMS.contains(&stem) => folder,
        _ => module,
    };
    module.split('/').filter(|part| *part != "src")
}

/// Whether a file of this name heads the package that is its folder.
pub fn heads_package(file_name: &str) -> bool {
    namings().any(|naming| naming.package_file == Some(file_name))
}

/// The paths from a folder to the files whose doc comment may speak for it, the likeliest first.
pub fn front_files() -> impl Iterator<Item = &'static str> {
    let fronts = namings().flat_map(|naming| naming.front_files);
    fronts.chain(namings().flat_map(|naming| naming.index_files)).copied()
}

/// Whether a minified file in this language is a bundle, and no source of the workspace.
pub fn is_bundle_dialect(language: Language) -> bool {
    Profile::of(language).naming.bundle_dialect == Some(language)
}

fn is_special(name: &str) -> bool {
    namings().any(|naming| (naming.is_special)(name))
}

fn namings() -> impl Iterator<Item = &'static Naming> {
    Profile::all().map(|profile| &profile.naming)
}
