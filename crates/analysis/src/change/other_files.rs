//! The changed files that the graph says nothing about, and how much each may matter.

use lodemap_git::Aspect;
use lodemap_index::text::{TextKind, text_kind};
use lodemap_model::file_name;
use serde::Serialize;

use crate::paths::{is_template, lies_in_docs};

const PICTURES_AND_FONTS: [&str; 13] =
    ["png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "svg", "pdf", "woff", "woff2", "ttf", "otf"];
const NOTICES: [&str; 7] = ["license", "licence", "copying", "notice", "codeowners", "authors", "readme"];
/// They configure git, editors and the hosting service, and not the program.
const TOOL_FILES: [&str; 5] = [".gitignore", ".gitattributes", ".editorconfig", ".mailmap", ".git-blame-ignore-revs"];
const TOOL_FOLDERS: [&str; 4] = [".github/", ".vscode/", ".idea/", ".devcontainer/"];

#[derive(Clone, Debug)]
pub struct OtherFile {
    pub path: String,
    pub change: OtherChange,
    /// Its content differs, and has not been compared as code.
    pub is_unread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OtherChange {
    Added,
    Removed,
    Edited,
    MadeExecutable,
    NoLongerExecutable,
    NoLongerTracked,
    Submodule,
}

/// What a change to such a file can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    Slight,
    Build,
    Unknown,
}

impl OtherFile {
    pub fn bears_on_build(&self) -> bool {
        self.bearing(false) == Bearing::Build
    }

    /// `is_named` says whether code spells its name.
    pub(crate) fn bearing(&self, is_named: bool) -> Bearing {
        let kind = text_kind(&self.path);
        let is_read_by_programs =
            is_template(&self.path) || matches!(kind, Some(TextKind::Source | TextKind::Configuration));
        let is_unknown = match self.change {
            OtherChange::NoLongerExecutable => true,
            _ if !self.is_unread => false,
            OtherChange::Submodule => true,
            _ if lodemap_languages::configures_build(&self.path) => return Bearing::Build,
            _ if is_for_people(&self.path) => {
                is_named && (kind == Some(TextKind::Prose) || self.change == OtherChange::Removed)
            }
            // Reports, logs and scratch files come and go.
            OtherChange::Added | OtherChange::NoLongerTracked => is_named || is_read_by_programs,
            _ => true,
        };
        if is_unknown { Bearing::Unknown } else { Bearing::Slight }
    }
}

impl OtherChange {
    /// Whether the file is there, and only its content is new.
    pub fn is_plain(self) -> bool {
        matches!(self, OtherChange::Edited | OtherChange::Added)
    }

    /// What a file's line says of it, unless it is only its content that changed.
    pub fn words(self) -> Option<&'static str> {
        match self {
            OtherChange::Edited => None,
            OtherChange::Added => Some("added"),
            OtherChange::Removed => Some("removed"),
            OtherChange::MadeExecutable => Some("made executable"),
            OtherChange::NoLongerExecutable => Some("no longer executable"),
            OtherChange::NoLongerTracked => Some("no longer tracked"),
            OtherChange::Submodule => Some("submodule"),
        }
    }
}

impl From<Aspect> for OtherChange {
    fn from(aspect: Aspect) -> OtherChange {
        match aspect {
            Aspect::MadeExecutable => OtherChange::MadeExecutable,
            Aspect::NoLongerExecutable => OtherChange::NoLongerExecutable,
            Aspect::NoLongerTracked => OtherChange::NoLongerTracked,
            Aspect::Submodule | Aspect::UnreadSubmodule => OtherChange::Submodule,
        }
    }
}

/// Docs, notices, pictures, and the settings of tools around the program.
fn is_for_people(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    // Plain text is as often data as it is prose, and MDX is a program.
    let is_prose = text_kind(path) == Some(TextKind::Prose) && (lies_in_docs(path) || !matches!(ending, "txt" | "mdx"));
    let is_notice = text_kind(path).is_none_or(|kind| kind == TextKind::Prose)
        && NOTICES.iter().any(|notice| name.starts_with(notice));
    (is_prose || is_notice) && !is_template(path)
        || PICTURES_AND_FONTS.contains(&ending)
        || TOOL_FILES.contains(&name.as_str())
        || TOOL_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
