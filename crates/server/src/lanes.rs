//! Letting only a few calls run at once. More would share the same cores, and each thread keeps the memory of its searches.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::thread::available_parallelism;

use rmcp::model::JsonObject;
use tokio::sync::Semaphore;

/// Roots are spread over so many, so that the first build of one seldom holds up the calls about another.
const LANES: usize = 16;
/// These answer without the store, so calls that wait for it must not hold them up.
const ABOUT_CODE: [&str; 4] = ["north", "find", "explore", "impact"];

pub(crate) struct Lanes {
    /// Those for questions about code, and those for all else.
    lanes: [[Arc<Semaphore>; LANES]; 2],
    hasher: RandomState,
}

impl Lanes {
    pub(crate) fn new() -> Lanes {
        // One more than there are cores, since a call also waits for git.
        let width = available_parallelism().map_or(1, usize::from) + 1;
        let lanes = [(); 2].map(|()| std::array::from_fn(|_| Arc::new(Semaphore::new(width))));
        Lanes { lanes, hasher: RandomState::new() }
    }

    pub(crate) fn of(&self, tool: &str, arguments: &JsonObject) -> Arc<Semaphore> {
        let root = arguments.get("root").and_then(|root| root.as_str());
        Arc::clone(&self.lanes[usize::from(!ABOUT_CODE.contains(&tool))][self.hasher.hash_one(root) as usize % LANES])
    }
}
