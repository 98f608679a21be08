//! Whether a project can have a package that it imports.
//!
//! A distribution need not be called what it is imported as, and brings others with it. So a package is only known to be
//! absent from a project that needs none.

use lodemap_model::Name;
use toml::{Table, Value};

use crate::toolkit::checks::{Provision, Wanted, Words, squashed};
use crate::toolkit::paths;

const STANDARD_MODULES: Words = Words(include_str!("modules.txt"));

pub(super) fn provision(wanted: &Wanted<'_>) -> Provision {
    match () {
        _ if STANDARD_MODULES.has(Name::of(wanted.package)) => Provision::Present,
        _ if is_absent(wanted) == Some(true) => Provision::Absent,
        _ => Provision::Undeclared,
    }
}

/// Whether a module that could be loaded where only its project is installed, now cannot. A new module, or one that
/// imported another package already, may be only for those who have that.
fn is_absent(wanted: &Wanted<'_>) -> Option<bool> {
    let earlier = wanted.earlier_text;
    top_imports(wanted.text).find(|&package| package == wanted.package)?;
    let manifest = wanted.manifests("pyproject.toml").next()?;
    let own = squashed(name_if_alone(&manifest.parse().ok()?)?.as_str());
    let is_shipped = paths::folders(wanted.importer).any(|folder| {
        let (parent, name) = paths::split(folder);
        let root = parent.strip_suffix("src").unwrap_or(parent);
        squashed(name) == own && (wanted.manifest)(&paths::join(root, "pyproject.toml")).is_some()
    });
    let is_at_hand =
        |package: &str| package.is_empty() || squashed(package) == own || STANDARD_MODULES.has(Name::of(package));
    let is_for_tests = wanted.importer.contains("test");
    let may_be_tool = squashed(manifest).contains(&squashed(wanted.package));
    Some(
        is_shipped
            && !is_for_tests
            && !may_be_tool
            && !earlier.trim().is_empty()
            && top_imports(earlier).all(is_at_hand),
    )
}

/// The name of a project that says that it has no dependencies and no extras.
fn name_if_alone(manifest: &Table) -> Option<String> {
    let poetry = manifest.get("tool").and_then(|tools| tools.get("poetry"));
    let needs_some = |list: &Value| match list {
        Value::Table(entries) => entries.keys().any(|name| name != "python"),
        list => list.as_array().is_none_or(|entries| !entries.is_empty()),
    };
    let may_need_some = |project: &Value| {
        let mut computed =
            project.get("dynamic").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        computed.any(|key| key.ends_with("dependencies"))
            || ["dependencies", "optional-dependencies"].iter().filter_map(|key| project.get(key)).any(needs_some)
    };
    let mut projects = manifest.get("project").into_iter().chain(poetry);
    if projects.clone().any(may_need_some) {
        return None;
    }
    projects.find_map(|project| project.get("name")?.as_str()).map(str::to_owned)
}

/// The first segments of what a module imports whenever it is loaded. That of a relative import is empty.
fn top_imports(text: &str) -> impl Iterator<Item = &str> {
    let paths = text.lines().filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    paths.filter_map(|path| path.split(['.', ' ', ',']).next())
}
