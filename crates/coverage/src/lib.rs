//! Coverage reports to records of what each test executed, kept by symbol and hash.
//!
//! 1. `report/` reads a tool's file into lines by the names of files and runs. It knows no map.
//! 2. `places` and `names` find those files and tests in the map, and `credit/` turns the lines into symbols.
//! 3. `baseline` notes the code that the records are of, and later tells how the code has drifted from it.
//! 4. `batch` holds the records of one baseline, and `shelf` keeps a repository's batches in a file.
//!
//! What the records mean for a change is decided by [`lodemap_analysis::selection::Recorded`].

mod baseline;
mod batch;
mod credit;
mod error;
mod names;
mod places;
mod report;
mod shelf;

pub use credit::{Credited, Origin};
pub use error::{Error, Fault, Result};
pub use report::Report;
pub use shelf::Shelf;
