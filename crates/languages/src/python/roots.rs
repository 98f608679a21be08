//! The source roots that a project declares to its packaging, its test runner or its type checker.

use lodemap_model::SourceRoot;

use super::ini::{IniLine, ini_lines};
use super::{keyword, last_name, plain_string, pytest};
use crate::toolkit::layout::setting;
use crate::toolkit::paths;
use crate::toolkit::syntax::{Node, children_of};

/// The settings of `pyproject.toml` that give a folder or a list of them.
const FOLDER_SETTINGS: [&str; 13] = [
    "tool.setuptools.packages.find.where",
    "tool.maturin.python-source",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.hatch.build.dev-mode-dirs",
    "tool.pytest.pythonpath",
    "tool.pyright.extraPaths",
    "tool.basedpyright.extraPaths",
    "tool.ty.environment.root",
    "tool.ty.environment.extra-paths",
    "tool.pyrefly.search-path",
];

/// Those that list packages by their paths.
const PACKAGE_SETTINGS: [&str; 3] =
    ["tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages", "tool.scikit-build.wheel.packages"];

/// Whether a file of this name may declare source roots, beside `pyproject.toml` and `setup.py`.
pub(super) fn is_settings(path: &str) -> bool {
    let is_read_by_pytest = pytest::may_configure(path) && !paths::has_name(path, "pyproject.toml");
    is_read_by_pytest || paths::has_name(path, "pyrightconfig.json mypy.ini .mypy.ini")
}

pub(super) fn of_pyproject(manifest: &toml::Value) -> Vec<SourceRoot> {
    let listed = |key| setting(manifest, key).into_iter().flat_map(strings);
    let mut roots: Vec<_> = FOLDER_SETTINGS.into_iter().flat_map(listed).map(root).collect();
    roots.extend(PACKAGE_SETTINGS.into_iter().flat_map(listed).map(|path| root(parent(path))));
    match setting(manifest, "tool.pytest.ini_options.pythonpath") {
        Some(toml::Value::String(words)) => roots.extend(words.split_whitespace().map(root)),
        list => roots.extend(list.into_iter().flat_map(strings).map(root)),
    }
    roots.extend(listed("tool.mypy.mypy_path").flat_map(mypy_path));
    for (package, folder) in
        setting(manifest, "tool.setuptools.package-dir").and_then(toml::Value::as_table).into_iter().flatten()
    {
        roots.extend(folder.as_str().map(|folder| package_dir(package, folder)));
    }
    let tables = |key| setting(manifest, key).and_then(toml::Value::as_array).into_iter().flatten();
    roots.extend(tables("tool.poetry.packages").filter_map(|package| package.get("from")?.as_str()).map(root));
    roots
}

/// The roots in a file for which [`is_settings`] holds.
pub(super) fn of_settings(path: &str, text: &str) -> Result<Vec<SourceRoot>, String> {
    if path.ends_with(".json") {
        let settings: serde_json::Value = jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| format!("invalid JSON: {error}"))?;
        let folders = settings["extraPaths"].as_array().into_iter().flatten();
        return Ok(folders.filter_map(serde_json::Value::as_str).map(root).collect());
    }
    if path.ends_with(".toml") {
        let table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| format!("invalid TOML: {}", error.message()))?;
        return Ok(setting(&table.into(), "pytest.pythonpath").into_iter().flat_map(strings).map(root).collect());
    }
    let mut roots = Vec::new();
    for IniLine { section, key, value } in ini_lines(text) {
        match (section, key) {
            ("pytest" | "tool:pytest", "pythonpath") => roots.extend(value.split_whitespace().map(root)),
            ("options.packages.find", "where") => roots.push(root(value)),
            ("options", "package_dir" | "package-dir") => {
                let entries = value.split(',').filter_map(|entry| entry.split_once('='));
                roots.extend(entries.map(|(package, folder)| package_dir(package.trim(), folder.trim())));
            }
            ("mypy", "mypy_path") => roots.extend(mypy_path(value)),
            _ => {}
        }
    }
    Ok(roots)
}

/// The roots that the calls in a `setup.py` give as literals.
pub(super) fn of_setup_script(script: Node<'_>) -> Vec<SourceRoot> {
    fn literal(node: Node<'_>) -> Option<&str> {
        if matches!(node.text(), "''" | "\"\"") { Some("") } else { plain_string(node).map(Node::text) }
    }
    let mut roots = Vec::new();
    for call in script.descendants().filter(|node| node.kind() == "call") {
        if matches!(last_name(call), "find_packages" | "find_namespace_packages") {
            let folder = keyword(call, "where").or_else(|| call.field("arguments")?.first());
            roots.extend(folder.and_then(literal).map(root));
        }
        for pair in children_of(keyword(call, "package_dir")) {
            let [package, folder] = ["key", "value"].map(|part| pair.field(part).and_then(literal));
            roots.extend(package.zip(folder).map(|(package, folder)| package_dir(package, folder)));
        }
    }
    roots
}

fn root(folder: &str) -> SourceRoot {
    package_dir("", folder)
}

fn package_dir(package: &str, folder: &str) -> SourceRoot {
    SourceRoot { package: package.to_owned(), folder: folder.to_owned() }
}

fn parent(path: &str) -> &str {
    paths::split(path.trim_end_matches('/')).0
}

fn mypy_path(folders: &str) -> impl Iterator<Item = SourceRoot> {
    let folders = folders.split([',', ':']).map(str::trim).filter(|folder| !folder.is_empty());
    folders.map(|folder| root(folder.trim_start_matches("$MYPY_CONFIG_FILE_DIR")))
}

/// A string, or the strings in a list.
fn strings(value: &toml::Value) -> Vec<&str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(toml::Value::as_str).collect()
}
