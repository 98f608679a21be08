//! What the frameworks share whose routes are their files.

use lodemap_model::facts::DefId;
use lodemap_wiring::pattern::METHODS;
use lodemap_wiring::wire::{Code, Endpoint};

use crate::Def;
use crate::fold::Folder;

impl<'a> Folder<'_, 'a> {
    /// The file's path inside the npm package around it, and that package's folder, if it depends on `dependency`.
    pub(super) fn path_in_package_of(&mut self, dependency: &str) -> Option<(&'a str, &'a str)> {
        let (folder, file) = self.nearest_file("package.json")?;
        let manifest: serde_json::Value = serde_json::from_str(self.names.manifest(file)?).ok()?;
        let has_it = ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(dependency).is_some());
        has_it.then(|| (&self.own_path()[folder.len()..], folder))
    }

    /// Makes what the file exports under a name the handler of a route. Without such an export, nothing is.
    pub(super) fn exported_route(&mut self, project: &str, export: &str, method: Option<&str>, path: &str) {
        let Some(value) = self.get(self.own_module(), export) else { return };
        let named = self.definitions_named(export).find(|def| def.get().is_symbol);
        let handler = value.code.or(named.map(|def| Code { file: def.facts.file, symbol: def.symbol(), lines: None }));
        let is_handler = |def: &Def<'_>| handler.is_some_and(|code| code.symbol == def.get().key);
        let place = self.definitions().find(is_handler).unwrap_or(Def { facts: self.file, id: DefId::FILE });
        let guards = self.wrappers_of(value);
        self.at(place, |this| {
            let router = this.root_named(project);
            this.endpoints(
                method.as_slice(),
                Endpoint { router, path: path.to_owned(), handler, guards: guards.clone(), ..Endpoint::default() },
            );
        });
    }

    /// The same for each export that is named after a method.
    pub(super) fn exported_methods(&mut self, project: &str, path: &str) {
        METHODS.into_iter().for_each(|method| self.exported_route(project, method, Some(method), path));
    }
}
