//! What makes a fault in Go no fault: files that no build takes, and packages that are not called as their paths are.

use lodemap_model::BreakKind;

use super::usual_name;
use crate::toolkit::checks::{Chain, Checks, Provision, Spot, Wanted, Words};
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    passes_receiver: true,
    modest_types: Words("_chan _map _slice bool float64 int int32 int64 string uint uint32 uint64 uint8"),
    plain_types: Words(
        "_map _slice bool float32 float64 function int int16 int32 int64 int8 string uint uint16 uint32 uint64 uint8",
    ),
    numbers: Words("float32 float64 int int16 int32 int64 int8 uint uint16 uint32 uint64 uint8"),
    provision,
    doubts: |spot| spot.path.split('/').any(|part| part.starts_with(['_', '.'])),
    excuses,
    ..Checks::PLAIN
};

/// A package of the module itself would have been found, so the longest module path that fits must be another's.
fn provision(wanted: &Wanted<'_>) -> Provision {
    let Some(manifest) = wanted.manifests("go.mod").next() else { return Provision::Present };
    let words = || manifest.split_whitespace().map(|word| word.trim_matches('"'));
    let own = words().skip_while(|word| *word != "module").nth(1);
    let holds = |module: &&str| {
        wanted.package.strip_prefix(*module).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let is_standard = wanted.package.split('/').next().is_some_and(|host| !host.contains('.'));
    let holder = words().filter(holds).max_by_key(|module| module.len());
    if holder.is_some() && holder != own || holder.is_none() && is_standard {
        Provision::Present
    } else if holder.is_none() && wanted.manifests("go.work").next().is_some() {
        Provision::Undeclared
    } else {
        Provision::Absent
    }
}

fn excuses(Spot { kind, path, chain }: &Spot<'_>) -> bool {
    let is_passed_over = path.split('/').any(|part| part == "testdata");
    let mut banner = chain.root().tokens().take_while(|node| node.is_comment()).map(Node::text);
    let is_ignored =
        banner.any(|line| line.starts_with("//go:build") && (line.contains("ignore") || line.contains("tools")));
    let is_qualifier = matches!(chain.token().role(), "operand" | "package");
    is_passed_over
        || is_ignored
        || paths::folders(path).any(|folder| paths::split(folder).1 == "vendor")
        || *kind == BreakKind::UnknownName && is_qualifier && has_misnamed_import(chain.root())
}

/// Every import is used, so one whose usual name is not has another.
fn has_misnamed_import(root: Node<'_>) -> bool {
    let unnamed = root.descendants().filter(|node| node.kind() == "import_spec" && node.field("name").is_none());
    let mut names = unnamed.filter_map(|spec| Some(usual_name(spec.field("path")?.unquoted_text())));
    names.any(|name| !Chain::all(root, name).any(|chain| matches!(chain.token().role(), "operand" | "package")))
}
