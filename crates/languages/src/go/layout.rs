//! Packages, and what each import path means by `go.mod`, `go.work` and `vendor`.

use lodemap_model::{Layout, Name, Place, Summary, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::toolkit::layout::{Arrangement, Problems, Sources, add_to_package, folder_place};
use crate::toolkit::paths;

/// A `go.mod` or a `go.work`.
#[derive(Default)]
struct Manifest {
    module: Option<String>,
    /// Module paths, and the folders that `replace` gives them.
    replaced: Vec<(String, String)>,
    /// The folders that `use` names.
    used: Vec<String>,
}

struct Modules<'f> {
    /// By folder and file name.
    manifests: FxHashMap<(&'f str, &'f str), Manifest>,
    /// The folders of each module path, in order.
    homes: FxHashMap<String, Vec<&'f str>>,
    /// The name of the package that importing a folder gives.
    packages: FxHashMap<&'f str, &'f str>,
}

pub(super) fn lay_out(sources: &Sources<'_>, arrangement: &mut Arrangement) {
    let Arrangement { layout, problems, .. } = arrangement;
    let manifests = sources.manifests(|path| paths::stem(path) == "go");
    let modules = Modules::new(&sources.files, &manifests, problems);
    super::set_up::lay_out(sources, layout);
    let mut known: FxHashMap<(&str, &str), Option<(Place, Name)>> = FxHashMap::default();
    for &(path, summary) in &sources.files {
        let file = SymbolKey::of(path);
        let (folder, _) = paths::split(path);
        add_to_package(layout, file, summary, package_place(folder, &summary.package));
        layout.add(file, Layout::SEARCH, Place::of_file(file));
        let unnamed: FxHashSet<_> = summary.unnamed_imports.iter().collect();
        for import in &summary.imports {
            if let Some((package, name)) =
                *known.entry((folder, import)).or_insert_with(|| modules.package(path, import))
            {
                layout.add(file, Layout::import(import), package);
                if unnamed.contains(import) {
                    layout.add(file, name, package);
                }
            }
        }
    }
}

/// One folder may hold a package, its external tests, and programs that the build ignores.
fn package_place(folder: &str, name: &str) -> Place {
    folder_place(&format!("{folder}/<{name}>"))
}

impl<'f> Modules<'f> {
    fn new(files: &[(&'f str, &'f Summary)], manifests: &[(&'f str, &str)], problems: &mut Problems) -> Modules<'f> {
        let mut modules =
            Modules { manifests: FxHashMap::default(), homes: FxHashMap::default(), packages: FxHashMap::default() };
        for &(path, text) in manifests {
            let (folder, name) = paths::split(path);
            let manifest = Manifest::read(folder, text);
            match &manifest.module {
                Some(module) => modules.homes.entry(module.clone()).or_default().push(folder),
                None if name == "go.mod" => {
                    problems.push((path.to_owned(), "no `module` line names the module".to_owned()))
                }
                None => {}
            }
            modules.manifests.insert((folder, name), manifest);
        }
        let rank = |name: &str| (name.ends_with("_test"), name == "main");
        for (path, summary) in files {
            let name = modules.packages.entry(paths::split(path).0).or_insert(&summary.package);
            if rank(&summary.package) < rank(name) {
                *name = &summary.package;
            }
        }
        modules
    }

    /// The package that the file at `from` gets by an import path, and its name.
    fn package(&self, from: &str, import: &str) -> Option<(Place, Name)> {
        let nearest =
            |name| paths::folders(from).find_map(|folder| Some((folder, self.manifests.get(&(folder, name))?)));
        let own = nearest("go.mod");
        let work = nearest("go.work");
        let found = |folder: String| {
            self.packages.get(folder.as_str()).map(|name| (package_place(&folder, name), Name::of(name)))
        };
        if import.starts_with('.') {
            return found(paths::join(paths::split(from).0, import));
        }
        // The longest module path that starts the import path holds the package.
        let in_module = std::iter::once(import).chain(paths::folders(import)).find_map(|module| {
            let mut replacements = [work, own].into_iter().flatten().flat_map(|(_, manifest)| &manifest.replaced);
            let replaced = replacements.find(|(old, _)| old == module).map(|(_, folder)| folder.as_str());
            let homes = self.homes.get(module).map_or(&[][..], Vec::as_slice);
            let is_near = |home: &&&str| {
                own.is_some_and(|(folder, _)| folder == **home)
                    || work.is_some_and(|(_, manifest)| manifest.used.iter().any(|used| used == **home))
            };
            let home = replaced.or(homes.iter().find(is_near).or(homes.first()).copied())?;
            found(paths::join(home, &import[module.len()..]))
        });
        let vendored =
            || paths::folders(from).find_map(|folder| found(paths::join(folder, &format!("vendor/{import}"))));
        // Without a module's name, the end of a path that is not the standard library's is taken for a folder.
        let by_ending = || {
            let is_nameless =
                own.is_none_or(|(_, manifest)| manifest.module.is_none()) && import.split('/').next()?.contains('.');
            let mut endings = import.match_indices('/').map(|(at, _)| &import[at + 1..]).filter(|_| is_nameless);
            endings.find_map(|ending| found(paths::join(own.map_or("", |(folder, _)| folder), ending)))
        };
        in_module.or_else(vendored).or_else(by_ending)
    }
}

/// The folder of a `go.mod`, which is empty or ends in `/`, and the path of its module.
pub fn go_module<'p>(path: &'p str, summary: &Summary) -> Option<(&'p str, String)> {
    let folder = path.strip_suffix("go.mod")?;
    Some((folder, Manifest::read(folder, summary.manifest.as_deref()?).module?))
}

impl Manifest {
    fn read(folder: &str, text: &str) -> Manifest {
        let mut manifest = Manifest::default();
        let mut block = None;
        for line in text.lines().map(|line| line.split("//").next().unwrap_or(line)) {
            let words: Vec<_> =
                block.into_iter().chain(line.split_whitespace().map(|word| word.trim_matches(['"', '`']))).collect();
            match words[..] {
                [verb, "("] => block = Some(verb),
                [_, ")"] => block = None,
                ["module", path] => manifest.module = Some(path.to_owned()),
                ["use", path] => manifest.used.push(paths::join(folder, path)),
                ["replace", old, .., "=>", new] if new.starts_with('.') => {
                    manifest.replaced.push((old.to_owned(), paths::join(folder, new)))
                }
                _ => {}
            }
        }
        manifest
    }
}
