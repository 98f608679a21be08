//! Views of the whole repository or of a part of it, as a newcomer or a tidier needs them.

pub mod application;
pub mod central;
pub mod cycles;
pub mod docs;
pub mod hotspots;
pub mod modules;
pub mod project;
mod readme;
mod subjects;
pub mod twins;
pub mod unused;
