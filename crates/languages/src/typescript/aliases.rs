//! The aliases that a bundler's configuration declares, and those that a framework declares in files that git ignores.

use lodemap_model::SourceRoot;
use rustc_hash::FxHashMap;

use super::manifests::Manifests;
use super::unwrapped;
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

/// Each has an `alias` in `TOOL.config.js` or the like.
const TOOLS: &str =
    "astro babel craco electron next nuxt quasar rollup rsbuild rspack svelte vite vitest vue webpack wxt";

/// A framework's package, an alias, and the folders that it may stand for, the likeliest first.
const IMPLIED: [(&str, &str, &[&str]); 12] = [
    ("@sveltejs/kit", "$lib", &["src/lib"]),
    ("nuxt", "~", &["app", ".", "src"]),
    ("nuxt", "@", &["app", ".", "src"]),
    ("nuxt", "~~", &["."]),
    ("nuxt", "@@", &["."]),
    ("nuxt", "#shared", &["shared"]),
    ("nuxt", "#server", &["server"]),
    ("@vue/cli-service", "@", &["src"]),
    ("@docusaurus/core", "@site", &["."]),
    ("quasar", "src", &["src"]),
    ("wxt", "@", &[".", "src"]),
    ("wxt", "~", &[".", "src"]),
];

/// By the folder of the package whose files may use them. The folders are from the root.
pub(super) struct Aliases<'f>(FxHashMap<&'f str, Vec<SourceRoot>>);

/// Those of a configuration, which is not run. A target counts if it is a path made of strings.
pub(super) fn declared(path: &str, root: Node<'_>) -> Vec<SourceRoot> {
    let name = paths::split(path).1;
    let tool = name.split('.').next().unwrap_or(name);
    if !TOOLS.split(' ').any(|known| known == tool) || !(name.contains(".conf") || tool == "webpack") {
        return Vec::new();
    }
    let mut aliases = Vec::new();
    let mut read_to = 0;
    for node in root.descendants() {
        let name =
            node.field("key").or(node.field("name")).filter(|_| matches!(node.kind(), "pair" | "variable_declarator"));
        let is_table = node.span().start >= read_to
            && name.is_some_and(|name| matches!(name.unquoted_text(), "alias" | "aliases"));
        let Some(table) = node.field("value").filter(|_| is_table) else { continue };
        read_to = table.span().end;
        for entry in unwrapped(table).children() {
            let option = |name| entry.children().find(|pair| key_of(*pair) == Some(name))?.field("value");
            let listed = || {
                Some((option("find").filter(|find| find.kind() == "string")?.unquoted_text(), option("replacement")?))
            };
            let Some((alias, target)) = key_of(entry).zip(entry.field("value")).or_else(listed) else { continue };
            let package = alias.trim_end_matches(['/', '*', '$']).to_owned();
            aliases
                .extend(folder_of(target).filter(|_| !package.is_empty()).map(|folder| SourceRoot { package, folder }));
        }
    }
    aliases
}

fn key_of(pair: Node<'_>) -> Option<&str> {
    pair.field("key").map(Node::unquoted_text)
}

/// The strings in `"./src"`, `resolve(__dirname, "src")` or `new URL("./src", import.meta.url)`, as one path.
fn folder_of(target: Node<'_>) -> Option<String> {
    let parts: Vec<_> = target.descendants().filter(|part| part.kind() == "string_fragment").map(Node::text).collect();
    let is_here = target.text().contains("__dirname") || target.text().contains("cwd()");
    (is_here || !parts.is_empty()).then(|| parts.join("/").trim_end_matches('*').to_owned())
}

impl<'f> Aliases<'f> {
    pub(super) fn of(sources: &Sources<'f>, manifests: &Manifests<'f>) -> Aliases<'f> {
        let mut by_home: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(path, summary) in sources.files.iter().filter(|(_, summary)| !summary.roots.is_empty()) {
            let folder = paths::split(path).0;
            let home = manifests.home_of(folder);
            // A helper such as `resolve("src")` in `build/webpack.conf.js` starts at the package.
            for start in [folder, home] {
                let located =
                    |root: &SourceRoot| SourceRoot { folder: paths::join(start, &root.folder), ..root.clone() };
                by_home.entry(home).or_default().extend(summary.roots.iter().map(located));
            }
        }
        for &(path, _) in sources.workspace.iter().filter(|(path, _)| paths::has_name(path, "package.json")) {
            let home = paths::split(path).0;
            for (_, alias, folders) in IMPLIED.iter().filter(|(package, ..)| manifests.depends_on(home, package)) {
                let root =
                    |folder: &&str| SourceRoot { package: (*alias).to_owned(), folder: paths::join(home, folder) };
                by_home.entry(home).or_default().extend(folders.iter().map(root));
            }
        }
        Aliases(by_home)
    }

    /// Where the aliases of the packages around a folder send an import, in order.
    pub(super) fn targets(&self, folder: &str, import: &str) -> Vec<String> {
        let inside = format!("{folder}/");
        let aliases = paths::folders(&inside).filter_map(|home| self.0.get(home)).flatten();
        let target = |alias: &SourceRoot| {
            let rest = import.strip_prefix(&alias.package).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(paths::join(&alias.folder, rest))
        };
        aliases.filter_map(target).collect()
    }
}
