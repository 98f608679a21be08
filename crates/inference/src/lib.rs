//! One type inference for every language: scopes, imports, types and dispatch.
//!
//! An expression is evaluated on demand to a type and to the definitions that it names. Files share nothing but
//! the index of a barrel, so a file's result cannot depend on the order of work, and all that it read can be listed.

mod resolver;
mod ty;
mod wiring;

use lodemap_model::facts::Facts;
use lodemap_model::{Layout, Markup, Outline, SymbolKey};

pub use resolver::Resolver;
pub use resolver::barrels::Barrels;
pub use resolver::conditions::UsualBuild;
pub use resolver::hierarchy::{MAX_ANCESTORS, same_head};
pub use resolver::members::Through;
pub use resolver::method_sets::Satisfied;
pub use resolver::methods::Lookup;
pub use ty::{DefRef, Function, Gap, SOME_FOREIGN_TYPE, Subst, Ty, Value};

/// The workspace, as the resolver reads it.
pub trait Program: Sync {
    fn layout(&self) -> &Layout;

    /// The facts of a parsed file; `None` for any other key.
    fn facts(&self, file: SymbolKey) -> Option<&Facts>;

    /// The path and the outline of any file.
    fn outline(&self, file: SymbolKey) -> Option<(&str, &Outline)>;

    /// The text of a file that declares packages.
    fn manifest(&self, file: SymbolKey) -> Option<&str>;

    /// The templates of components that a file is or holds.
    fn markup(&self, _file: SymbolKey) -> &[Markup] {
        &[]
    }

    /// Starts empty, and may last only as long as the layout and the facts stay the same.
    fn barrels(&self) -> &Barrels;
}
