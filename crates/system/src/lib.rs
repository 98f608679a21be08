//! What differs between Linux, macOS and Windows: paths, file times, replacing and guarding files, memory, processes and shells.

mod memory;
mod paths;
pub mod private;
mod process;
mod read;
mod replace;
pub mod shell;
mod state;
#[cfg(test)]
mod tests;
#[cfg(windows)]
mod windows;

pub use memory::{keep_to_small_pages, return_freed_memory_promptly};
pub use paths::{IGNORES_CASE, RealPath, join_here, real_path_under, with_slashes};
pub use process::spawn_detached;
pub use read::read_exact_at;
pub use replace::replace;
pub use state::{FileState, birthmark, git_may_miss_edit, has_executable_bit, since_epoch};
