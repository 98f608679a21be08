//! The keys by which a checkout may be known, as far as it can tell without the store.

use std::path::Path;

use lodemap_analysis::clip;
use lodemap_git::{Error as GitError, Remote, Repository};
use lodemap_system::shell::Shell;
use lodemap_system::with_slashes;

use super::address::Address;
use super::folder::Folder;
use crate::settings::{checked, stored_setting};
use crate::{Error, Result, WorkTree};

const MAX_KEY_BYTES: usize = 1024;
/// How much of what git said is repeated.
const MAX_MESSAGE_CHARS: usize = 300;

pub(super) enum Names {
    Chosen(String),
    Found(Box<Whereabouts>),
}

pub(super) struct Whereabouts {
    pub(super) folder: Folder,
    pub(super) origin: Option<Place>,
    /// The other remotes, first those that a branch tracks.
    pub(super) others: Vec<Other>,
    pub(super) fault: Option<Fault>,
}

/// Why git did not say which remotes there are.
pub(super) struct Fault {
    cause: String,
    mend: String,
    /// Otherwise there is no git at all, and a folder's key is the only one that a checkout can have had.
    is_refusal: bool,
}

pub(super) struct Other {
    pub(super) place: Place,
    pub(super) is_tracked: bool,
}

/// Where a remote is.
pub(super) enum Place {
    Address(Address),
    /// A clone of a folder shares that folder's key.
    Folder(Folder),
}

/// Keys that start with `*` are kept for logs that all workspaces share.
pub fn checked_key(key: &str) -> Result<String> {
    match checked("workspace key", key, MAX_KEY_BYTES)? {
        key if key.starts_with('*') => Err(Error::ReservedKey),
        key => Ok(key.to_owned()),
    }
}

impl Names {
    pub(super) fn of(tree: &WorkTree) -> Result<Names> {
        tree.require_one_root()?;
        if let Some(key) = stored_setting("LODEMAP_WORKSPACE")? {
            return Ok(Names::Chosen(checked_key(&key)?));
        }
        let without_remotes = |folder, fault| Whereabouts { folder, origin: None, others: Vec::new(), fault };
        let found = match tree.repository() {
            None => without_remotes(Folder::plain(tree.root()), None),
            Some(repository) if repository.is_placeholder() => without_remotes(Folder::plain(repository.top()), None),
            Some(repository) => match repository.remotes() {
                Ok(remotes) => Whereabouts::new(repository, &remotes),
                Err(cause) => without_remotes(Folder::of(repository), Some(Fault::new(repository, &cause))),
            },
        };
        Ok(Names::Found(Box::new(found)))
    }

    pub(super) fn keys(&self) -> Result<(String, Vec<String>)> {
        let found = match self {
            Names::Chosen(key) => return Ok((key.clone(), Vec::new())),
            Names::Found(found) => found,
        };
        self.require_readable()?;
        let mut others = vec![found.folder.key.clone()];
        for place in found.candidates() {
            others.push(place.key().to_owned());
            if let Place::Address(address) = place {
                others.extend(address.former.iter().chain(&address.shared).cloned());
            }
        }
        Ok((found.default_remote().map_or(found.folder.key.as_str(), Place::key).to_owned(), others))
    }

    /// None if the key was chosen.
    pub(super) fn found(&self) -> Option<&Whereabouts> {
        match self {
            Names::Chosen(_) => None,
            Names::Found(found) => Some(found),
        }
    }

    /// That the key may be the wrong one, with the mend.
    pub(super) fn doubt(&self) -> Option<String> {
        let Fault { cause, mend, .. } = self.found()?.fault.as_ref()?;
        Some(format!("the repository's ledger may be another: {cause}; {mend}"))
    }

    pub(super) fn require_readable(&self) -> Result<()> {
        match self.found().and_then(|found| found.fault.as_ref()) {
            Some(fault) if fault.is_refusal => Err(fault.to_error()),
            _ => Ok(()),
        }
    }
}

impl Fault {
    fn new(repository: &Repository, cause: &GitError) -> Fault {
        let GitError::Failed { message, .. } = cause else {
            return Fault { cause: cause.to_string(), mend: "install git".into(), is_refusal: false };
        };
        // Git translates its message, but not the name of the setting.
        let mend = if message.contains("safe.directory") {
            let top = Shell::of_user().quote(&with_slashes(repository.top()));
            format!("if you trust its owner, run `git config --global --add safe.directory {top}`")
        } else {
            "mend it until `git status` runs".into()
        };
        let said = message.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        let cause = format!("git refuses the repository: {}", clip(said, MAX_MESSAGE_CHARS));
        Fault { cause, mend, is_refusal: true }
    }

    fn to_error(&self) -> Error {
        Error::RepositoryUnreadable { cause: self.cause.clone(), mend: self.mend.clone() }
    }
}

/// Why git will not read the repository around a root, if there is one.
pub fn git_refusal(root: &Path) -> Option<Error> {
    let repository = Repository::discover(root).filter(|repository| !repository.is_placeholder())?;
    let fault = Fault::new(&repository, &repository.remotes().err()?);
    fault.is_refusal.then(|| fault.to_error())
}

impl Whereabouts {
    fn new(repository: &Repository, remotes: &[Remote<'_>]) -> Whereabouts {
        let place = |remote: &Remote<'_>| Place::new(repository.top(), remote.url);
        let origin = remotes.iter().find(|remote| remote.name == "origin").map(place);
        let others = remotes.iter().filter(|remote| remote.name != "origin");
        let mut others: Vec<_> =
            others.map(|remote| Other { place: place(remote), is_tracked: remote.is_tracked }).collect();
        others.sort_by_key(|other| !other.is_tracked);
        Whereabouts { folder: Folder::of(repository), origin, others, fault: None }
    }

    /// The remotes whose key may be this checkout's: `origin`, or else those that a branch tracks, as a clone's does.
    /// Any other may be an unrelated repository's, or one that is only deployed to.
    pub(super) fn candidates(&self) -> Vec<&Place> {
        match &self.origin {
            Some(origin) => vec![origin],
            None => self.others.iter().filter(|other| other.is_tracked).map(|other| &other.place).collect(),
        }
    }

    /// The one that counts while none has records.
    pub(super) fn default_remote(&self) -> Option<&Place> {
        self.candidates().first().copied()
    }
}

impl Place {
    fn new(top: &Path, url: &str) -> Place {
        let folder = || Place::Folder(Folder::cloned(&top.join(url.strip_prefix("file://").unwrap_or(url))));
        Address::of(url).map_or_else(folder, Place::Address)
    }

    pub(super) fn key(&self) -> &str {
        match self {
            Place::Address(address) => &address.key,
            Place::Folder(folder) => &folder.key,
        }
    }
}
