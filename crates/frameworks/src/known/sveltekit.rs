//! SvelteKit, whose routes are its files.

use lodemap_model::Language;
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Covers;

use super::common::folders_and_stem;
use super::framework::Framework;
use crate::fold::Folder;

pub(super) const FRAMEWORK: Framework = Framework { file, ..Framework::of(Language::TypeScript) };

fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let (_, stem) = folders_and_stem(folder.own_path());
    (stem.starts_with('+') || stem == "hooks.server").then_some(())?;
    let (path, project) = folder.path_in_package_of("@sveltejs/kit")?;
    if stem == "hooks.server" {
        let function = folder.get(folder.own_module(), "handle");
        let router = folder.root_named(project);
        folder.guard(router, "", folder.guards_in(function), Covers::All);
        return Some(());
    }
    let pattern = pattern::of_file_names(folders_and_stem(path.strip_prefix("src/routes/")?).0.split('/'));
    match stem {
        "+server" => folder.exported_methods(project, &pattern),
        "+page" | "+page.server" => {
            folder.exported_route(
                project,
                if path.ends_with(".svelte") { "default" } else { "load" },
                Some("GET"),
                &pattern,
            );
            folder.exported_route(project, "actions", Some("POST"), &pattern);
        }
        _ => {}
    }
    Some(())
}
