//! Nuxt, whose routes are its files.

use lodemap_model::Language;
use lodemap_wiring::pattern::{self, method_named};
use lodemap_wiring::wire::Covers;

use super::common::folders_and_stem;
use super::framework::Framework;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::TypeScript) };

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    folder.own_path().split('/').find(|name| matches!(*name, "server" | "pages"))?;
    let (path, project) = folder.path_in_package_of("nuxt")?;
    let (folders, stem) = folders_and_stem(path.strip_prefix("app/").unwrap_or(path));
    let with_method = stem.rsplit_once('.').and_then(|(name, method)| Some((name, Some(method_named(method)?))));
    let (stem, method) = with_method.unwrap_or((stem, None));
    let names: Vec<_> = folders.split('/').chain((stem != "index").then_some(stem)).collect();
    let (method, names) = match &names[..] {
        ["server", "middleware", ..] => {
            let function = folder.get(folder.own_module(), "default");
            let router = folder.root_named(project);
            folder.guard(router, "", folder.guards_in(function), Covers::All);
            return Some(());
        }
        ["server", "routes", names @ ..] => (method, names),
        ["server", "api", ..] => (method, &names[1..]),
        ["pages", names @ ..] => (Some("GET"), names),
        _ => return None,
    };
    // The pages in a folder `index` are shown inside the page of that name.
    let names = names.iter().copied().filter(|&name| name != "index" || !path.contains("pages/"));
    folder.exported_route(project, "default", method, &pattern::of_file_names(names));
    Some(())
}
