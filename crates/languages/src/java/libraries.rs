//! What the packages from outside are known to hold, and whether a build can have them.

use std::sync::LazyLock;

use lodemap_model::{Layout, Name, Proof};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::toolkit::checks::{Provision, Wanted};
use crate::toolkit::paths;

/// The public types of the standard packages that are often imported with a wildcard.
static STANDARD_TYPES: LazyLock<FxHashMap<Name, FxHashSet<Name>>> = LazyLock::new(|| {
    let mut types = FxHashMap::<_, FxHashSet<_>>::default();
    let mut package = Layout::import("");
    for word in include_str!("packages.txt").split_whitespace() {
        if word.contains('.') {
            package = Layout::import(word);
        } else {
            types.entry(package).or_default().insert(Name::of(word));
        }
    }
    types
});

/// How the packages start that some JDK has.
const STANDARD_STARTS: [&str; 12] = [
    "com.oracle.",
    "com.sun.",
    "java.",
    "javafx.",
    "javax.",
    "jdk.",
    "netscape.",
    "org.ietf.",
    "org.omg.",
    "org.w3c.",
    "org.xml.",
    "sun.",
];

/// With one of these, a plug-in may write classes or add to the class path.
const OTHER_SOURCES: [&str; 8] =
    ["<goal>generate", "add-source", "generate-sources", "jaxb", "jaxws", "kotlin", "scala", "tycho"];

/// A longer chain of modules that depend on each other is not followed.
const MAX_MODULES: usize = 4;

/// A newer JDK may have more types, but hardly one with the name of another package's.
pub(super) fn lacks_type(package: Name, name: Name) -> Option<Proof> {
    if STANDARD_TYPES.get(&package)?.contains(&name) {
        return None;
    }
    let is_standard = STANDARD_TYPES.values().any(|types| types.contains(&name));
    Some(if is_standard { Proof::Shown } else { Proof::FittedBefore })
}

/// The name of a package does not tell that of its artifact, so one is only absent where no library can bring it.
pub(super) fn provision(wanted: &Wanted<'_>) -> Provision {
    let Some((module, file)) = wanted.importer.split_once("src/main/java/") else { return Provision::Present };
    let is_standard = STANDARD_STARTS.iter().any(|start| wanted.package.starts_with(start));
    // A build may write packages among the project's own.
    let is_own = wanted.package.split('.').take(2).eq(file.split('/').take(2));
    let is_absent = wanted.package.contains('.')
        && !is_standard
        && !is_own
        && has_no_libraries(wanted, module.trim_end_matches('/'), MAX_MODULES);
    if is_absent { Provision::Absent } else { Provision::Present }
}

/// Whether Maven compiles a module against nothing but the JDK and other such modules beside it.
fn has_no_libraries(wanted: &Wanted<'_>, module: &str, depth: usize) -> bool {
    let own = paths::join(module, "pom.xml");
    let poms: Vec<_> =
        paths::folders(&own).filter_map(|folder| (wanted.manifest)(&paths::join(folder, "pom.xml"))).collect();
    let is_parent_seen = |(index, pom): (usize, &&str)| {
        elements(pom, "parent").flat_map(|parent| elements(parent, "artifactId")).all(|parent| {
            let is_it = |above: &&str| elements(&without(above, &["parent"]), "artifactId").next() == Some(parent);
            poms[index + 1..].iter().any(is_it)
        })
    };
    let is_harmless = |dependency: &str| {
        let beside = elements(dependency, "artifactId").next().map(|name| paths::join(paths::split(module).0, name));
        elements(dependency, "scope").next() == Some("test")
            || beside.is_some_and(|other| has_no_libraries(wanted, &other, depth - 1))
    };
    let brings_nothing = |pom: &&str| {
        let lists = without(pom, &["dependencyManagement", "plugin"]);
        let may_add = elements(pom, "plugin").any(|plugin| OTHER_SOURCES.iter().any(|mark| plugin.contains(mark)));
        !may_add && elements(&lists, "dependency").all(is_harmless)
    };
    depth > 0
        && (wanted.manifest)(&own).is_some()
        && poms.iter().enumerate().all(is_parent_seen)
        && poms.iter().all(brings_nothing)
}

/// The contents of the elements of one name.
fn elements<'x>(xml: &'x str, name: &str) -> impl Iterator<Item = &'x str> + use<'x> {
    let end = format!("</{name}>");
    let starts: Vec<_> = xml.split(&format!("<{name}>")).skip(1).collect();
    starts.into_iter().map(move |rest| rest.split(&end).next().unwrap_or(rest).trim())
}

fn without(xml: &str, names: &[&str]) -> String {
    names.iter().fold(xml.to_owned(), |xml, name| {
        let end = format!("</{name}>");
        let start = format!("<{name}>");
        xml.split(&start).map(|part| part.split_once(&end).map_or(part, |(_, after)| after)).collect()
    })
}
