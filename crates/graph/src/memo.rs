//! Values that are computed once, each found again by its type.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Default)]
pub struct Memo(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Memo {
    /// Whoever asks for the same type meanwhile waits for `make`. So that must not hand work to a pool of threads.
    pub fn get_or<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        Arc::clone(self.cell().get_or_init(|| Arc::new(make())))
    }

    fn cell<T: Send + Sync + 'static>(&self) -> Arc<OnceLock<Arc<T>>> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cells.iter().find_map(|cell| Arc::clone(cell).downcast().ok()).unwrap_or_else(|| {
            let cell = Arc::new(OnceLock::new());
            cells.push(cell.clone());
            cell
        })
    }
}
