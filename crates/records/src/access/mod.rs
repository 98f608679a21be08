//! Reading and writing the store that the environment chooses.

mod address;
mod folder;
mod home;
mod identity;
mod key;
mod kin;

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::sync::OnceLock;

use lodemap_analysis::Gaps;
use lodemap_ledger::{Author, Draft, Event, Stamp};
use lodemap_secrets::MASK;
use lodemap_store::{Catalog, Decision, Error as Failure, Ledger, Store, View, Written};

pub use address::normalised;
use home::Home;
pub use identity::{Identity, given_role};
use key::Names;
pub use key::{checked_key, git_refusal};

use crate::settings::{data_dir, setting};
use crate::{Error, Result, WorkTree};

/// The key of the log of notes for all workspaces.
const SHARED: &str = "*notes";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Log {
    Own,
    Shared,
}

/// One request's way to the logs, with what it has learnt of them.
pub struct Access<'a> {
    tree: &'a WorkTree,
    cache_dir: &'a Path,
    identity: Identity,
    gaps: &'a Gaps,
    /// The command that joins the log under a key to this checkout's, as the caller would type it.
    spell_link: &'a dyn Fn(&str) -> String,
    names: OnceCell<Result<Names>>,
    home: OnceCell<Home>,
    /// An answer that can do without the store waits for it only once.
    has_failed: Cell<bool>,
    has_sought_kin: Cell<bool>,
}

impl<'a> Access<'a> {
    /// Opens nothing yet.
    pub fn new(
        tree: &'a WorkTree,
        cache_dir: &'a Path,
        identity: Identity,
        gaps: &'a Gaps,
        spell_link: &'a dyn Fn(&str) -> String,
    ) -> Access<'a> {
        Access {
            tree,
            cache_dir,
            identity,
            gaps,
            spell_link,
            names: OnceCell::new(),
            home: OnceCell::new(),
            has_failed: Cell::new(false),
            has_sought_kin: Cell::new(false),
        }
    }

    pub fn author(&self) -> Result<Author> {
        self.identity.author()
    }

    /// Whose unreviewed notes this caller is served.
    pub fn owner(&self) -> Result<String> {
        Ok(self.author()?.actor.split('/').next().unwrap_or_default().into())
    }

    /// The store that the environment chooses. It is opened once, and its connection outlives the request.
    pub fn store(&self) -> Result<&'static Store> {
        static STORE: OnceLock<Result<Store>> = OnceLock::new();
        let open = || {
            let store = match setting("LODEMAP_STORE") {
                Some(uri) => Store::mongodb(&uri, self.cache_dir)?,
                None => Store::embedded(&data_dir()?, self.cache_dir),
            };
            require_expected(&store).map(|()| store)
        };
        STORE.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// Refuses a checkout whose log may be another, since git does not say which repository it is.
    pub fn require_certain(&self) -> Result<()> {
        self.names()?.require_readable()
    }

    /// That the log may be the wrong one, with the mend.
    pub fn doubt(&self) -> Result<Option<String>> {
        Ok(self.names()?.doubt())
    }

    /// The key that a token is made for, and the others under which one may have been made.
    pub fn keys(&self) -> Result<(String, Vec<String>)> {
        self.names()?.keys()
    }

    fn names(&self) -> Result<&Names> {
        self.names.get_or_init(|| Names::of(self.tree)).as_ref().map_err(Error::clone)
    }

    fn home(&self, store: &Catalog<'_>) -> Result<&Home> {
        self.tree.require_one_root()?;
        if let Some(home) = self.home.get() {
            return Ok(home);
        }
        let home = Home::find(self, store)?;
        Ok(self.home.get_or_init(|| home))
    }

    /// This checkout's log, for reading.
    pub fn own(&self) -> Result<Ledger<'static>> {
        let store = self.store()?;
        Ok(self.home(&store.catalog())?.ledger(store))
    }

    /// For reading in another store than the chosen one.
    pub fn ledger_in<'s>(&self, store: &'s Store) -> Result<Ledger<'s>> {
        Ok(Home::find(self, &store.catalog())?.ledger(store))
    }

    fn ledger_of(&self, log: Log) -> Result<Ledger<'static>> {
        match log {
            Log::Own => self.own(),
            Log::Shared => Ok(self.store()?.ledger(SHARED.into(), Vec::new())),
        }
    }

    /// Runs anything that writes to a log of the chosen store.
    pub fn change<T, E: From<Error>>(
        &self,
        log: Log,
        change: impl FnOnce(&Ledger<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        if log == Log::Shared {
            return change(&self.ledger_of(log)?);
        }
        let store = self.store()?;
        self.change_at(store, self.home(&store.catalog())?, change)
    }

    /// Runs anything that writes to this workspace's log in another store.
    pub fn change_in<T, E: From<Error>>(
        &self,
        store: &Store,
        change: impl FnOnce(&Ledger<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.change_at(store, &Home::find(self, &store.catalog())?, change)
    }

    fn change_at<T, E: From<Error>>(
        &self,
        store: &Store,
        home: &Home,
        change: impl FnOnce(&Ledger<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.require_certain()?;
        let outcome = change(&home.ledger(store))?;
        // The write is durable, so it must be answered. The next one registers if this cannot.
        _ = home.register(self, &store.catalog());
        Ok(outcome)
    }

    /// Adds gaps about the logs that an empty one may have been meant to be. It does without a store that fails.
    pub fn point_to_kin(&self) {
        if self.has_sought_kin.replace(true) || self.has_failed.get() {
            return;
        }
        let (Ok(store), Some(home)) = (self.store(), self.home.get()) else { return };
        let store = store.catalog().impatient();
        if home.has_records(&store).is_ok_and(|has_records| !has_records) {
            for advice in kin::all(self, &store, home).unwrap_or_default() {
                self.gaps.add(advice);
            }
        }
    }

    /// Adds gaps about the logs of folders that this checkout has left.
    pub fn point_to_left_behind(&self) -> Result<()> {
        let store = self.store()?.catalog().impatient();
        for advice in kin::left_behind(self, &store, self.home(&store)?).unwrap_or_default() {
            self.gaps.add(advice);
        }
        Ok(())
    }

    /// Reads the ledger, and says so if a newer version has written what this one leaves out.
    pub fn read<T>(&self, read: impl Fn(&View<'_>) -> Result<T, Failure>) -> Result<T> {
        self.read_log(Log::Own, read)
    }

    pub fn read_log<T>(&self, log: Log, read: impl Fn(&View<'_>) -> Result<T, Failure>) -> Result<T> {
        let (value, is_empty) =
            self.read_in(log, &self.ledger_of(log)?, |view| Ok((read(view)?, view.head.seq == 0)))?;
        if is_empty && log == Log::Own {
            self.point_to_kin();
        }
        Ok(value)
    }

    /// Reads for an answer that can do without: a store that is down, or slow, is a gap.
    pub fn glance<T: Default>(&self, read: impl Fn(&View<'_>) -> Result<T, Failure>) -> T {
        self.glance_log(Log::Own, read)
    }

    /// Whether a glance has found the store down.
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    /// Whether nothing has ever been stored, for any workspace.
    pub(crate) fn is_empty(&self) -> bool {
        self.store().is_ok_and(Store::is_absent)
    }

    pub(crate) fn glance_log<T: Default>(&self, log: Log, read: impl Fn(&View<'_>) -> Result<T, Failure>) -> T {
        if self.has_failed.get() || self.is_empty() {
            return T::default();
        }
        if log == Log::Own && self.tree.require_one_root().is_err() {
            self.gaps.add_minor("records are left out, since each root has its own");
            return T::default();
        }
        let impatiently = || {
            if log == Log::Own {
                self.home(&self.store()?.catalog().impatient())?;
            }
            self.read_in(log, &self.ledger_of(log)?.impatient(), read)
        };
        impatiently().unwrap_or_else(|error| {
            self.has_failed.set(true);
            self.gaps.add(format!("the ledger is unavailable, so its records are left out: {error}"));
            T::default()
        })
    }

    fn read_in<T>(&self, log: Log, ledger: &Ledger<'_>, read: impl Fn(&View<'_>) -> Result<T, Failure>) -> Result<T> {
        let (value, newer) = ledger.read(|view| Ok((read(view)?, view.newer)))?;
        if log == Log::Own
            && let Some(doubt) = self.doubt()?
        {
            self.gaps.add(doubt);
        }
        if let Some(seq) = newer {
            self.gaps
                .add(format!("a newer lodemap wrote entry {seq}: this one leaves out what it added, and cannot write"));
        }
        Ok(value)
    }

    /// Carries out a command on one record. `answer` gets the record as the events left it.
    ///
    /// Both may be called again, if another writer comes between.
    pub fn write<T, E: From<Error> + From<Failure>>(
        &self,
        log: Log,
        draft: &Draft,
        decide: impl Fn(&View<'_>, &Stamp) -> Result<Decision, E>,
        mut answer: impl FnMut(Written) -> Result<T, E>,
    ) -> Result<T, E> {
        let is_first = Cell::new(false);
        let decide = |view: &View<'_>, by: &Stamp| {
            is_first.set(view.head.seq == 0);
            decide(view, by)
        };
        let answer = |written: Written| {
            if is_first.get() && log == Log::Own {
                self.point_to_kin();
            }
            self.report_masking(&written.events);
            answer(written)
        };
        self.change(log, |ledger| ledger.write(draft, decide, answer))
    }

    pub fn report_masking(&self, events: &[Event]) {
        if events.iter().any(Event::is_masked) {
            self.gaps.add(format!("what looks like a credential is stored as {MASK}"));
        }
    }
}

/// Hosts drop environment variables, so an expected database also refuses the embedded store.
fn require_expected(store: &Store) -> Result<()> {
    match setting("LODEMAP_EXPECTED_DATABASE") {
        Some(expected) if store.database() != Some(&expected) => {
            Err(Error::WrongDatabase { location: store.location().into(), expected })
        }
        _ => Ok(()),
    }
}
