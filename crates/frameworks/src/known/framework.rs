//! What a framework has to say of itself.

use lodemap_model::{Language, Name};

use crate::fold::{Folder, Foreign, Value};

/// Its lists of names are parted by spaces. Its functions return `None` where they have nothing more to do.
pub(super) struct Framework {
    /// The first of its family.
    pub(super) language: Language,
    /// What an import of it starts with.
    pub(super) packages: &'static [Name],
    /// The functions and methods whose calls `call` is shown.
    pub(super) verbs: &'static str,
    /// The types, and the calls, that give a router or a client. These are followed into the functions that take them.
    pub(super) hubs: &'static str,
    /// Its other names that matter, as far as a glob import may bring them.
    pub(super) nouns: &'static str,
    /// A method and the one class that has it, which tells the type of a value that has none written.
    pub(super) telling_method: Option<(Name, Name)>,
    /// The objects whose members' names `read` is shown.
    pub(super) holders: &'static str,
    pub(super) read: fn(&mut Folder<'_, '_>, Name) -> Option<()>,
    pub(super) call: for<'a> fn(&mut Folder<'_, 'a>, &'a Foreign<'a>) -> Option<()>,
    /// The result of one of its calls, if that is more than a value of its own.
    pub(super) result: for<'a> fn(&mut Folder<'_, 'a>, &'a Foreign<'a>) -> Option<Value<'a>>,
    /// The same for a member of one of its values.
    pub(super) member: for<'a> fn(&mut Folder<'_, 'a>, &'a Foreign<'a>, Name) -> Option<Value<'a>>,
    /// Adds what a file provides by its path, or by the names of its definitions.
    pub(super) file: fn(&mut Folder<'_, '_>) -> Option<()>,
}

impl Framework {
    pub(super) const fn of(language: Language) -> Framework {
        Framework {
            language,
            packages: &[],
            verbs: "",
            hubs: "",
            nouns: "",
            telling_method: None,
            holders: "",
            read: |_, _| None,
            call: |_, _| None,
            result: |_, _| None,
            member: |_, _, _| None,
            file: |_| None,
        }
    }
}
