//! The sides of the files that were compared last. From one diff to the next, a server sees most of them again.

use std::sync::{Arc, Mutex, PoisonError};

use lodemap_index::decode;
use lodemap_languages::{Dissection, dissect_with};
use lodemap_model::TestNaming;

/// Of source. What is kept of it is about ten times as large.
const MAX_BYTES: usize = 2 << 20;
/// What a shorter file counts for, which keeps the list short.
const LEAST_BYTES: usize = 8 << 10;

/// The latest first.
static KEPT: Mutex<Vec<Arc<Side>>> = Mutex::new(Vec::new());

/// One version of a source file.
pub(super) struct Side {
    path: String,
    bytes: Vec<u8>,
    naming: TestNaming,
    pub text: String,
    pub dissection: Dissection,
}

impl Side {
    pub(super) fn read(path: &str, bytes: &[u8], naming: &TestNaming) -> Arc<Side> {
        let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |side: &mut Arc<Side>| side.path == path && side.bytes == bytes && side.naming == *naming;
        let known = kept().extract_if(.., is_it).next();
        let side = known.unwrap_or_else(|| {
            let text = decode(bytes).into_owned();
            let dissection = dissect_with(path, &text, bytes, naming);
            Arc::new(Side { path: path.to_owned(), bytes: bytes.to_vec(), naming: naming.clone(), text, dissection })
        });
        if bytes.len() > MAX_BYTES / 4 {
            return side;
        }
        let (mut kept, mut bytes) = (kept(), 0);
        kept.insert(0, Arc::clone(&side));
        kept.retain(|side| {
            bytes += side.bytes.len().max(LEAST_BYTES);
            bytes <= MAX_BYTES
        });
        side
    }
}
