//! Rails, whose routes are drawn in `config/routes.rb` and lead to controllers by their names.
//!
//! Ruby is read in outline, so nothing is folded: the calls are run here as they are written.

mod controllers;
mod inflection;
mod paths;
mod resources;
mod routes;
mod scope;
mod statements;

use lodemap_model::Language;

use super::framework::Framework;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::Ruby) };

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let path = folder.own_path();
    let (application, rest) = path.rsplit_once("config/routes")?;
    let has_routes = (application.is_empty() || application.ends_with('/')) && (rest == ".rb" || rest.starts_with('/'));
    has_routes.then(|| routes::draw_all(folder, application))
}
