//! The routers that no code makes, and the templates of routes.

use lodemap_model::{Layout, Name, SymbolKey};
use lodemap_wiring::wire::{HOLE, Node};

use crate::fold::Folder;

/// Each project has one of each.
#[derive(Clone, Copy, Hash)]
pub(super) enum Router<'t> {
    Application,
    /// What a method is given that no caller is seen for. It is most likely the application.
    Given,
    /// The actions whose attributes give their routes.
    Controllers,
    Pages,
    /// The other actions, each at `/Controller/Action`.
    Conventional,
    /// The same for those in an area, each at `/Area/Controller/Action`.
    Areas,
    /// Each of them that is named `Index`, at `/Controller`.
    Indexes,
    /// One of them, by the names of its controller and its own.
    Action(&'t str, &'t str),
}

impl Router<'_> {
    /// Between them they hold every action and every page.
    pub(super) const OF_CLASSES: [Router<'static>; 5] =
        [Router::Controllers, Router::Pages, Router::Conventional, Router::Areas, Router::Indexes];
}

/// All files that no project holds count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Project(SymbolKey);

impl Project {
    pub(super) fn of(folder: &mut Folder<'_, '_>, file: SymbolKey) -> Project {
        Project(folder.names.step(file, Layout::ROOT).first().map_or(Layout::GLOBAL, |project| project.key()))
    }

    /// That of the file which is being wired, also while a call is followed into another.
    pub(super) fn own(folder: &mut Folder<'_, '_>) -> Project {
        Project::of(folder, folder.file.file)
    }

    /// An application also serves the controllers of the projects that it refers to.
    pub(super) fn and_referred(self, folder: &mut Folder<'_, '_>) -> Vec<Project> {
        let visible = folder.names.step(self.0, Layout::VISIBLE).iter().map(|project| Project(project.key()));
        [self].into_iter().chain(visible.filter(|&other| other != self)).collect()
    }

    pub(super) fn router(self, router: Router<'_>) -> Node {
        Node::of((self, router))
    }

    /// The same, with paths that are whole unless it is mounted.
    pub(super) fn root(self, folder: &mut Folder<'_, '_>, router: Router<'_>) -> Node {
        folder.root_named((self, router))
    }

    /// The key of the setting that holds what follows the action in a conventional route.
    pub(super) fn ending(self, router: Router<'_>) -> Name {
        self.router(router).key()
    }

    /// The key of the code that starts its application.
    pub(super) fn start(self) -> Name {
        Node::of((self, "start")).key()
    }
}

/// A template as a pattern. A parameter loses its constraints, and one with a default is optional.
pub(super) fn pattern_of(template: &str) -> String {
    // Doubled braces stand in the regular expression of a constraint.
    let template = template.trim_start_matches('~').trim_matches('/').replace("{{", "(").replace("}}", ")");
    let mut pieces = template.split('{');
    let mut pattern = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (parameter, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let name = parameter.trim_start_matches('*').split([':', '=', '?']).next().unwrap_or_default();
        let has_default = parameter.rsplit(')').next().is_some_and(|end| end.contains(['=', '?']));
        let (star, mark) =
            if parameter.starts_with('*') { ("*", "") } else { ("", if has_default { "?" } else { "" }) };
        pattern.extend(["{", star, name, mark, "}", rest]);
    }
    if pattern.is_empty() || pattern == HOLE.to_string() { pattern } else { format!("/{pattern}") }
}
