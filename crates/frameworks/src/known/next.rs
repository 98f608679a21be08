//! Next.js, whose routes are its files.

use lodemap_model::Language;
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Covers;

use super::common::folders_and_stem;
use super::framework::Framework;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::TypeScript) };

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let (folders, stem) = folders_and_stem(folder.own_path());
    let is_special = matches!(stem, "route" | "page" | "middleware" | "proxy");
    (is_special || folders.split('/').any(|name| name == "pages")).then_some(())?;
    let (path, project) = folder.path_in_package_of("next")?;
    let (folders, _) = folders_and_stem(path.strip_prefix("src/").unwrap_or(path));
    // A slot is shown inside the page around it.
    let mut names = folders.split('/').filter(|name| !name.starts_with('@'));
    match (names.next()?, stem) {
        ("", "middleware" | "proxy") => {
            let function = [stem, "default"].into_iter().find_map(|name| folder.get(folder.own_module(), name));
            let router = folder.root_named(project);
            folder.guard(router, "", folder.guards_in(function), Covers::All);
        }
        ("app", _) if names.clone().any(|name| name.starts_with('_')) => {}
        ("app", "route") => folder.exported_methods(project, &pattern::of_file_names(names)),
        ("app", "page") => folder.exported_route(project, "default", Some("GET"), &pattern::of_file_names(names)),
        ("pages", _) if !stem.starts_with('_') => {
            let method = (names.clone().next() != Some("api")).then_some("GET");
            let path = pattern::of_file_names(names.chain((stem != "index").then_some(stem)));
            folder.exported_route(project, "default", method, &path);
        }
        _ => {}
    }
    Some(())
}
