//! What the files of a package may use without importing it: Vue's components, and what a tool imports for them.

use lodemap_model::facts::{Access, Expr, ExprId, ScopeId};
use lodemap_model::{Host, Layout, Name, Place, SymbolKey};
use rustc_hash::FxHashMap;

use super::component::{name_of, pascal_case, without_mode};
use super::manifests::Manifests;
use super::modules::DEFAULT;
use super::{PROPERTY, Reader};
use crate::toolkit::layout::{Sources, folder_place};
use crate::toolkit::paths;

/// The step from a component to a module that has a step to each component of its package.
pub(super) const COMPONENTS: Name = Name::of("<components>");

/// The packages that import a project's functions wherever their names are used.
const IMPORTERS: [&str; 5] = ["nuxt", "nitropack", "nitro", "unplugin-auto-import", "wxt"];
/// The folders from which they do so, by default or by custom.
const FOLDERS: [&str; 4] = ["composables", "hooks", "stores", "utils"];

/// Whether a tool may import this file's exports for other files.
pub(super) fn may_be_imported(path: &str) -> bool {
    path.split('/').any(|folder| FOLDERS.contains(&folder) || folder == "shared")
}

impl Reader<'_> {
    /// The component that the file's package has under a name.
    pub(super) fn component_of_package(&mut self, name: Name) -> ExprId {
        let module = self.module_offering(COMPONENTS, name);
        self.facts.member(module, DEFAULT, PROPERTY)
    }

    /// Nuxt writes two modules that export all that it would import. `value` is what any other module exports.
    pub(super) fn through_virtual_module(&mut self, path: &str, name: Name, value: ExprId) -> ExprId {
        let own = match path {
            "#components" => self.component_of_package(name),
            "#imports" => {
                let module = self.module_offering(Layout::AMBIENT, name);
                self.facts.member(module, name, PROPERTY)
            }
            _ => return value,
        };
        self.facts.of_list(&[own, value], Expr::First)
    }

    fn module_offering(&mut self, group: Name, name: Name) -> ExprId {
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let group = self.facts.member(file, group, Access::Step);
        self.facts.member(group, name, Access::Step)
    }
}

pub(super) fn lay_out(sources: &Sources<'_>, manifests: &Manifests<'_>, layout: &mut Layout) {
    let mut homes = FxHashMap::default();
    // By package and name. `None` where two components have it.
    let mut components: FxHashMap<(&str, String), Option<Place>> = FxHashMap::default();
    let mut names = Vec::new();
    for &(path, summary) in &sources.files {
        let file = Place::of_file(SymbolKey::of(path));
        let folder = paths::split(path).0;
        let (home, has_importer, is_nuxt) = *homes.entry(folder).or_insert_with(|| {
            let home = manifests.home_of(folder);
            (home, IMPORTERS.iter().any(|tool| manifests.depends_on(home, tool)), manifests.depends_on(home, "nuxt"))
        });
        let inside = paths::below(home, path);
        let is_component = Host::of_path(path) == Some(Host::Vue);
        if is_component || is_nuxt {
            layout.add(file.file, COMPONENTS, group(home, "components"));
        }
        if is_component {
            for name in tag_names(inside, is_nuxt) {
                // `Map.client.vue` and `Map.server.vue` are halves of one component.
                let is_half = inside.contains(".server.");
                let known = components.entry((home, name.clone()));
                known.and_modify(|known| *known = known.filter(|_| is_half)).or_insert(Some(file));
                names.push((home, name));
            }
        }
        if has_importer {
            // A server and its application have names of their own, beside those that they share.
            let side = if inside.starts_with("server/") { "server" } else { "application" };
            layout.add(file.file, Layout::AMBIENT, group(home, side));
            let sides = if inside.starts_with("shared/") { &["server", "application"][..] } else { &[side] };
            for side in sides.iter().filter(|_| may_be_imported(inside)) {
                summary.declared.iter().for_each(|&name| layout.add(group(home, side).key(), name, file));
            }
        }
    }
    for key in names {
        if let Some(file) = components[&key] {
            layout.add(group(key.0, "components").key(), Name::of(&key.1), file);
        }
    }
}

fn group(home: &str, name: &str) -> Place {
    folder_place(&paths::join(home, &format!("<{name}>")))
}

/// The names by which a template may use the component at a path in a package.
pub(crate) fn tag_names(path: &str, is_nuxt: bool) -> Vec<String> {
    let below = path.strip_prefix("components/").or_else(|| Some(path.split_once("/components/")?.1));
    let Some(below) = below else { return Vec::new() };
    let own = name_of(path);
    if !is_nuxt {
        return vec![own];
    }
    let mut names = vec![prefixed(below), own];
    names.dedup();
    let lazy: Vec<_> = names.iter().map(|name| format!("Lazy{name}")).collect();
    [names, lazy].concat()
}

/// Nuxt puts a component's folders before its name, but for those with which the name starts already.
fn prefixed(path: &str) -> String {
    let (folder, name) = paths::split(path);
    let own = pascal_case(Some(without_mode(paths::stem(name))).filter(|stem| *stem != "index").unwrap_or_default());
    let folders: Vec<_> = folder.split('/').map(pascal_case).collect();
    let starts_name = |from: &usize| {
        own.strip_prefix(&folders[*from..].concat()).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let kept = (0..folders.len()).find(starts_name).unwrap_or(folders.len());
    folders[..kept].concat() + &own
}
