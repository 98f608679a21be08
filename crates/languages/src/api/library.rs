//! What the resolver is given for a language: its rules and its standard library.

use std::sync::OnceLock;

use lodemap_model::facts::Facts;
use lodemap_model::{Language, Name};
use rustc_hash::FxHashSet;

use super::extract::extract;
use crate::toolkit::profile::Profile;
use crate::toolkit::rules::Rules;

/// The standard library, as far as the resolver knows it. No edge leads into it.
pub struct Library {
    pub facts: Facts,
    builtins: FxHashSet<Name>,
    methods: FxHashSet<Name>,
}

impl Rules {
    pub fn of(language: Language) -> &'static Rules {
        &Profile::of(language).rules
    }
}

impl Library {
    /// That of the language's family, unless the language has its own.
    pub fn seen_from(language: Language) -> &'static Library {
        let is_shared = [Rules::of(language.family()).library, ""].contains(&Rules::of(language).library);
        Library::of(if is_shared { language.family() } else { language })
    }

    pub fn of(language: Language) -> &'static Library {
        static LIBRARIES: [OnceLock<Library>; Language::ALL.len()] = [const { OnceLock::new() }; Language::ALL.len()];
        LIBRARIES[language as usize].get_or_init(|| {
            let Rules { library, builtins, .. } = Rules::of(language);
            let facts = extract(&library_path(language), library).facts.expect("the library's path names its language");
            let methods = facts.defs.iter().filter(|def| def.kind.has_receiver()).map(|def| def.name).collect();
            Library { facts, methods, builtins: builtins.split_whitespace().map(Name::of).collect() }
        })
    }

    /// Whether any of its types has a method of this name.
    pub fn has_method(&self, name: Name) -> bool {
        self.methods.contains(&name)
    }

    pub fn is_builtin(&self, name: Name) -> bool {
        self.builtins.contains(&name)
    }
}

fn library_path(language: Language) -> String {
    // C's grammar has no templates, which even a pointer takes.
    let dialect = if language == Language::C { Language::Cpp } else { language };
    format!("<library>.{}", dialect.endings()[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_libraries_parse() {
        for language in Language::ALL {
            assert_eq!(
                extract(&library_path(language), Rules::of(language).library).outline.problems,
                [],
                "{language:?}"
            );
        }
    }
}
