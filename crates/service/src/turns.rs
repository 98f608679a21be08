//! Letting only a few questions about one map run at once. More would share the same cores, and each holds its own searches.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::thread::available_parallelism;

/// One more than there are cores, since a question also waits for git and for the store.
static AT_ONCE: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from) + 1);

#[derive(Default)]
pub(crate) struct Turns {
    counts: Mutex<Counts>,
    ended: Condvar,
}

#[derive(Default)]
struct Counts {
    asked: usize,
    ended: usize,
}

/// It ends when it is dropped.
pub(crate) struct Turn<'t>(&'t Turns);

impl Turns {
    /// Waits for those that asked earlier.
    pub(crate) fn take(&self) -> Turn<'_> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let ahead = counts.asked;
        counts.asked += 1;
        drop(self.ended.wait_while(counts, |counts| ahead >= counts.ended + *AT_ONCE));
        Turn(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.counts.lock().unwrap_or_else(PoisonError::into_inner).ended += 1;
        self.0.ended.notify_all();
    }
}
