//! Which log of a store is a checkout's.

use lodemap_store::{Catalog, Ledger, Store};

use super::Access;
use super::address::Address;
use super::folder::{Folder, Tenancy};
use super::key::{Names, Place, Whereabouts};
use crate::{Result, WorkTree};

#[derive(Default)]
pub(super) struct Home {
    pub(super) key: String,
    /// The keys of logs that the next write joins to this one.
    former: Vec<String>,
    /// The key of a log that this one starts as a copy of.
    inherited: Option<String>,
    /// Under the key of the checkout's folder.
    pub(super) own: Option<Tenancy>,
    /// Under the key of the folder that it is a clone of.
    cloned: Option<Tenancy>,
}

impl Home {
    pub(super) fn find(access: &Access, store: &Catalog<'_>) -> Result<Home> {
        let found = match access.names()? {
            Names::Chosen(key) => return Ok(Home { key: key.clone(), ..Home::default() }),
            Names::Found(found) => found,
        };
        let own = found.folder.tenancy(access.tree, store)?;
        let mut home = Home::by_remote(access.tree, store, found, &own)?
            .unwrap_or(Home { key: own.key.clone(), ..Home::default() });
        if own.has_log && own.key != home.key {
            home.former.push(own.key.clone());
        }
        Ok(Home { own: Some(own), ..home })
    }

    fn by_remote(tree: &WorkTree, store: &Catalog<'_>, found: &Whereabouts, own: &Tenancy) -> Result<Option<Home>> {
        if found.origin.is_none() && !found.others.is_empty() {
            // The folder's log already leads to where its records went.
            if store.ending(&own.key)?.is_some_and(|ending| ending.is_linked) {
                return Ok(None);
            }
            for place in found.candidates() {
                let home = Home::at(tree, store, place)?;
                if home.has_records(store)? {
                    return Ok(Some(home));
                }
            }
        }
        found.default_remote().map(|place| Home::at(tree, store, place)).transpose()
    }

    pub(super) fn at(tree: &WorkTree, store: &Catalog<'_>, place: &Place) -> Result<Home> {
        match place {
            Place::Folder(folder) => {
                let tenancy = folder.tenancy(tree, store)?;
                Ok(Home { key: tenancy.key.clone(), cloned: Some(tenancy), ..Home::default() })
            }
            Place::Address(Address { key, former, shared }) => {
                let former = former.iter().map(|key| store.destination(key)).collect::<Result<_, _>>()?;
                Ok(Home { key: key.clone(), former, inherited: shared.clone(), ..Home::default() })
            }
        }
    }

    pub(super) fn has_records(&self, store: &Catalog<'_>) -> Result<bool> {
        for key in [&self.key].into_iter().chain(&self.former).chain(&self.inherited) {
            if store.ending(key)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn ledger<'s>(&self, store: &'s Store) -> Ledger<'s> {
        store.ledger(self.key.clone(), self.former.clone()).inheriting(self.inherited.clone())
    }

    /// After a write, ties each folder's key that has a log to the repository that wrote it.
    pub(super) fn register(&self, access: &Access, store: &Catalog<'_>) -> Result<()> {
        let Some(found) = access.names()?.found().filter(|found| found.fault.is_none()) else { return Ok(()) };
        let register = |folder: &Folder, tenancy: &Tenancy| -> Result<()> {
            let has_log = tenancy.has_log || tenancy.key == self.key && store.ending(&self.key)?.is_some();
            if has_log && let Some(tenant) = folder.due(access.tree, tenancy) {
                store.register(&folder.key, tenant, &access.author()?)?;
            }
            Ok(())
        };

        if let Some(own) = &self.own {
            register(&found.folder, own)?;
        }
        let Some(cloned) = &self.cloned else { return Ok(()) };
        for place in found.candidates() {
            if let Place::Folder(folder) = place
                && folder.key == cloned.folder
            {
                register(folder, cloned)?;
            }
        }
        Ok(())
    }
}
