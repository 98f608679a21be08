//! The cheapest sure way to the state of the disk: by events and the stamps of files, by all stamps, or by a walk.

use std::path::Path;
use std::sync::Arc;

use lodemap_git::Folders;

use crate::listing::Listing;
use crate::watch::Watcher;
use crate::{Control, Error, Phase, walk};

#[derive(Default)]
pub(crate) struct Scanner {
    watching: Watching,
    /// The listing since which the watcher has every event.
    vouched: Option<Arc<Listing>>,
}

#[derive(Default)]
enum Watching {
    /// A process that asks once would only lose time by watching.
    #[default]
    FirstScan,
    NotYet,
    Yes(Watcher),
    Impossible,
}

impl Scanner {
    /// The state of the disk, if the events since `known` tell it. That is `known` itself if nothing has changed.
    pub(crate) fn follow(&mut self, root: &Path, known: &Arc<Listing>) -> Option<Arc<Listing>> {
        let vouched = self.vouched.take().filter(|vouched| Arc::ptr_eq(vouched, known))?;
        let Watching::Yes(watcher) = &self.watching else { return None };
        self.vouched = watcher.follow(root, &vouched);
        self.vouched.clone()
    }

    pub(crate) fn scan(
        &mut self,
        root: &Folders,
        cache_dir: &Path,
        known: Option<&Listing>,
        control: &Control,
    ) -> Result<Arc<Listing>, Error> {
        control.report(Phase::Scanning, 0, 0);
        self.vouched = None;
        match &self.watching {
            Watching::FirstScan => self.watching = Watching::NotYet,
            Watching::NotYet => {
                self.watching = Watcher::new().map_or(Watching::Impossible, Watching::Yes);
                known.map(|known| self.cover(root, known));
            }
            Watching::Yes(watcher) => _ = watcher.was_quiet(),
            Watching::Impossible => {}
        }
        let listing = Arc::new(match known.and_then(|known| known.restamped(root)) {
            Some(listing) => listing,
            None => walk::walk(root, cache_dir, control)?,
        });
        // A folder that is watched only from now on may have changed since the scan passed it.
        let is_exact =
            self.cover(root, &listing) && matches!(&self.watching, Watching::Yes(watcher) if watcher.was_quiet());
        self.vouched = is_exact.then(|| Arc::clone(&listing));
        Ok(listing)
    }

    /// Whether all the listing's folders were being watched already.
    fn cover(&mut self, root: &Path, listing: &Listing) -> bool {
        let Watching::Yes(watcher) = &mut self.watching else { return false };
        watcher.cover(root, listing).unwrap_or_else(|_| {
            self.watching = Watching::Impossible;
            false
        })
    }
}
