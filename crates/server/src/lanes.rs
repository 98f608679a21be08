//! Letting only a few calls run at once. More would share the same cores, and each thread keeps the memory of its searches.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::thread::available_parallelism;

use rmcp::model::JsonObject;
use tokio::sync::Semaphore;

/// Roots are spread over so many, so that the first build of one seldom holds up the calls about another.
const LANES: usize = 16;
/// Beside one call for each core, for those that wait for git or for the store.
const WAITING_CALLS: usize = 2;

pub(crate) struct Lanes {
    lanes: [Arc<Semaphore>; LANES],
    hasher: RandomState,
}

impl Lanes {
    pub(crate) fn new() -> Lanes {
        let width = available_parallelism().map_or(1, usize::from) + WAITING_CALLS;
        Lanes { lanes: std::array::from_fn(|_| Arc::new(Semaphore::new(width))), hasher: RandomState::new() }
    }

    /// That of the root which a call names.
    pub(crate) fn of(&self, arguments: &JsonObject) -> Arc<Semaphore> {
        let root = arguments.get("root").and_then(|root| root.as_str());
        Arc::clone(&self.lanes[self.hasher.hash_one(root) as usize % LANES])
    }
}
