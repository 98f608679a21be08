//! Symbols by name or purpose, lines by their text, and files by their path.

mod files;
mod lines;
mod names;
mod symbols;

pub use files::{BadGlob, files};
pub use lines::{BadPattern, Hit, Pattern, lines, lines_in};
pub use symbols::{Match, symbols};
