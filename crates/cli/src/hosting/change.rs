//! What `setup` does to one file: planned first, so that it can be shown, and then applied.

use std::path::{Path, PathBuf};

use lodemap_answer::{Code, Error, Result, Text};
use serde::{Serialize, Serializer};

use super::file::File;
use super::host::Scope;
use super::program;
use super::settings::Settings;

#[derive(Serialize)]
pub(super) struct Change {
    pub(super) path: String,
    pub(super) action: Action,
    /// What is changed, or why nothing is.
    pub(super) details: Vec<String>,
    #[serde(skip)]
    replacement: Option<Replacement>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Create,
    Update,
    Remove,
    Keep,
    Refuse,
}

/// What a file is to become.
pub(super) struct Edit {
    /// `None` if it is to go.
    pub(super) text: Option<String>,
    pub(super) details: Vec<String>,
}

enum Replacement {
    /// `None` removes the file.
    Text(File, Option<String>),
    Program {
        original: PathBuf,
        copy: PathBuf,
    },
}

impl Change {
    /// The error of `edit` is why the file is refused.
    pub(super) fn of(path: &Path, scope: Scope, edit: impl FnOnce(&File) -> Result<Edit, String>) -> Change {
        let edited = File::read(path, scope).and_then(|file| Ok((edit(&file)?, file)));
        let path = scope.show(path);
        let (Edit { text, details }, file) = match edited {
            Ok(edited) => edited,
            Err(cause) => {
                let details = vec![format!("{cause}, so it is left as it is")];
                return Change { path, action: Action::Refuse, details, replacement: None };
            }
        };
        let action = match &text {
            Some(text) if *text == file.text() => Action::Keep,
            Some(_) if file.exists() => Action::Update,
            Some(_) => Action::Create,
            None if file.exists() => Action::Remove,
            None => Action::Keep,
        };
        let replacement = (action != Action::Keep).then_some(Replacement::Text(file, text));
        Change { path, action, details, replacement }
    }

    /// `edit` gives a line for each thing that it has changed.
    pub(super) fn of_settings(
        path: &Path,
        scope: Scope,
        edit: impl FnOnce(&mut Settings) -> Result<Vec<String>, String>,
    ) -> Change {
        Change::of(path, scope, |file| {
            let mut settings = Settings::parse(path, &file.text())?;
            let details = edit(&mut settings)?;
            let text = if details.is_empty() { Some(file.text()) } else { settings.text() };
            Ok(Edit { text, details })
        })
    }

    pub(super) fn of_program(original: PathBuf, copy: &Path, home: &Path) -> Change {
        let path = Scope::User(home).show(copy);
        if program::is_copy(&original, copy) {
            return Change { path, action: Action::Keep, details: Vec::new(), replacement: None };
        }
        Change {
            path,
            action: if copy.exists() { Action::Update } else { Action::Create },
            details: vec!["a copy of this program, which lies in a cache that may be cleared".to_owned()],
            replacement: Some(Replacement::Program { original, copy: copy.to_owned() }),
        }
    }

    pub(super) fn is_needed(&self) -> bool {
        self.replacement.is_some()
    }

    pub(super) fn apply(&self, scope: Scope) -> Result<()> {
        let applied = match &self.replacement {
            Some(Replacement::Text(file, text)) => file.replace(text.as_deref(), scope),
            Some(Replacement::Program { original, copy }) => program::copy(original, copy),
            None => Ok(()),
        };
        applied.map_err(|error| {
            let message = format!("cannot {} {}: {error}", self.action.as_str(), self.path);
            let mend = "mend that and repeat this; the files listed before it were changed";
            Error::new(Code::OutputFailed, message, mend)
        })
    }
}

pub(super) fn describe(changes: &[Change]) -> String {
    let mut out = Text::default();
    for change in changes {
        out.line(format_args!("{} {}", change.action.as_str(), change.path));
        for detail in &change.details {
            out.line(format_args!("  {detail}"));
        }
    }
    out.blank();
    out.into_string()
}

impl Action {
    fn as_str(self) -> &'static str {
        match self {
            Action::Create => "create",
            Action::Update => "update",
            Action::Remove => "remove",
            Action::Keep => "keep",
            Action::Refuse => "refuse",
        }
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
