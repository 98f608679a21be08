//! The table of languages, which is the one place that names them all.
//!
//! The match has no default, so a new language fails to compile until it has a profile.

use lodemap_model::Language;

use crate::toolkit::profile::Profile;
use crate::{c, c_sharp, go, java, kotlin, outlined, php, python, rust, typescript};

impl Profile {
    pub(crate) fn of(language: Language) -> &'static Profile {
        match language {
            Language::Python => &python::PROFILE,
            Language::Rust => &rust::PROFILE,
            Language::TypeScript | Language::Tsx | Language::JavaScript => &typescript::PROFILE,
            Language::Go => &go::PROFILE,
            Language::Java => &java::PROFILE,
            Language::Kotlin => &kotlin::PROFILE,
            Language::C => &c::C_PROFILE,
            Language::Cpp | Language::Header => &c::CPP_PROFILE,
            Language::CSharp => &c_sharp::PROFILE,
            Language::Swift => &outlined::profiles::SWIFT,
            Language::Shell => &outlined::profiles::SHELL,
            Language::Ruby => &outlined::profiles::RUBY,
            Language::Php => &php::PROFILE,
        }
    }

    /// One for each family, for what is asked of a file whatever its language.
    pub(crate) fn all() -> impl Iterator<Item = &'static Profile> {
        families().map(Profile::of)
    }
}

/// The first language of each family.
pub(crate) fn families() -> impl Iterator<Item = Language> {
    Language::ALL.into_iter().filter(|&language| language.family() == language)
}
