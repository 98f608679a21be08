//! Set-up that tests get from other files without naming it: that of a collection, a namespace or an assembly.

use lodemap_model::facts::{Access, DefId, Expr, ExprId, Namespace, ScopeId};
use lodemap_model::{Contribution, Layout, Name, Place, SymbolKey};
use rustc_hash::FxHashMap;

use super::attributes::attributes;
use super::data_sources::{arguments, named_class, spelt};
use super::set_up::is_among;
use super::types::last_name;
use super::{Reader, assigned, parts};
use crate::toolkit::layout::Sources;
use crate::toolkit::syntax::Node;

const ASSEMBLY_HOOKS: &str =
    "AssemblyInitialize AssemblyCleanup GlobalTestInitialize GlobalTestCleanup BeforeEvery AfterEvery";
/// The arguments that make TUnit's `Before` and `After` hooks of more than their class.
const WIDE_SCOPES: &str = "Assembly TestSession TestDiscovery";
/// What a file declares if it has code that runs when its assembly is loaded, from whichever project.
const ON_LOAD: Name = Name::of("<on load>");
/// A test gets the set-up of no more files.
const MAX_SET_UP_FILES: usize = 32;

/// Lists of projects, by their places among all.
type Projects = Vec<Vec<usize>>;

/// Gives each file those with set-up for its tests. `projects` has those of each file, and those that each one sees.
pub(super) fn lay_out(sources: &Sources<'_>, layout: &mut Layout, projects: impl FnOnce() -> (Projects, Projects)) {
    if sources.files.iter().all(|(_, summary)| summary.declared.is_empty()) {
        return;
    }
    let (holders, visible) = projects();
    let mut set_ups: FxHashMap<(usize, Name), Vec<&str>> = FxHashMap::default();
    for (&(path, summary), holders) in sources.files.iter().zip(&holders) {
        for key in holders.iter().flat_map(|&project| summary.declared.iter().map(move |&mark| (project, mark))) {
            set_ups.entry(key).or_default().push(path);
        }
    }
    for (&(path, summary), holders) in sources.files.iter().zip(&holders) {
        // A file contributes to each namespace around its own, if only nothing.
        let marks = summary.contributions.iter().map(|namespace| mark_of(&namespace.package));
        let own = marks.flat_map(|mark| holders.iter().map(move |&project| (project, mark)));
        let loaded = holders.iter().flat_map(|&project| &visible[project]).map(|&project| (project, ON_LOAD));
        for set_up in own.chain(loaded).filter_map(|key| set_ups.get(&key)).flatten().take(MAX_SET_UP_FILES) {
            layout.add(SymbolKey::of(path), Layout::FIXTURES, Place::of_file(SymbolKey::of(set_up)));
        }
    }
}

/// Whether an attribute makes a method a hook for all tests of its assembly.
pub(super) fn is_shared_hook(attribute: Node<'_>, name: &str) -> bool {
    let is_wide = || arguments(attribute).any(|argument| is_among(last_name(argument.value).text(), WIDE_SCOPES));
    is_among(name, ASSEMBLY_HOOKS) || is_among(name, "Before After") && is_wide()
}

impl Reader<'_, '_> {
    pub(super) fn assembly_attribute(&mut self, attribute: Node<'_>) {
        self.attribute(attribute, false);
        let Some(written) = attribute.field("name").map(|name| last_name(name).text()) else { return };
        let name = written.strip_suffix("Attribute").unwrap_or(written);
        if self.facts.at.in_test_code || name == "AssemblyFixture" {
            self.asked_by(attribute, name).into_iter().for_each(|asked| self.share(asked, mark_of("")));
        }
    }

    /// Returns whether the method runs for tests outside its class.
    pub(super) fn share_method(&mut self, def: DefId, method: Node<'_>) -> bool {
        let mark = attributes(method).find_map(|(attribute, name)| match name {
            "ModuleInitializer" => Some(ON_LOAD),
            _ => is_shared_hook(attribute, name).then(|| mark_of("")),
        });
        let Some(mark) = mark else { return false };
        let hook = self.facts.expr(Expr::Def(def));
        self.share(hook, mark);
        true
    }

    /// Offers the current class to other files' tests, if this attribute of it says so.
    pub(super) fn share_class(&mut self, class: Node<'_>, attribute: Node<'_>, name: &str) {
        match (name, class.field("name")) {
            ("SetUpFixture", Some(written)) => {
                let mark = mark_of(&self.namespace.path);
                self.built(written).into_iter().for_each(|part| self.share(part, mark));
            }
            ("CollectionDefinition", _) => _ = self.define_collection(class, attribute),
            _ => {}
        }
    }

    /// An instance of the class that defines the collection which an attribute names.
    pub(super) fn collection_of(&mut self, attribute: Node<'_>) -> Option<ExprId> {
        let class = match named_class(attribute, "Collection") {
            Some(written) => self.unused_path(written, None),
            None => {
                let key = self.collection_key(arguments(attribute).next()?.value)?;
                let root = self.facts.package_at("");
                self.facts.member(root, key, Access::In(Namespace::Type))
            }
        };
        Some(self.facts.instance(class, &[]))
    }

    /// Declares the class outside all namespaces, under names that no code can spell.
    fn define_collection(&mut self, class: Node<'_>, attribute: Node<'_>) -> Option<()> {
        let definition = self.facts.expr(Expr::Def(self.classes.last()?.def));
        let written = arguments(attribute).next()?.value;
        let spellings = [written].into_iter().chain(constant_in(class, last_name(written).text()));
        let mut names: Vec<_> = spellings.filter_map(|spelling| self.collection_key(spelling)).collect();
        names.sort_unstable();
        names.iter().for_each(|&name| self.facts.bind(ScopeId::FILE, Namespace::Type, name, definition, true));
        self.facts.summary.contributions.push(Contribution { package: String::new(), scope: ScopeId::FILE.0, names });
        Some(())
    }

    /// A constant's value may be in another file, so it is known by its name and that of its class.
    fn collection_key(&self, written: Node<'_>) -> Option<Name> {
        let key = match (spelt(written), written.field("expression")) {
            (Some(text), _) => Name::of(text),
            (None, Some(owner)) => last_name(owner).name().and(last_name(written).name()),
            (None, None) => self.facts.facts.def(self.classes.last()?.def).name.and(written.name()),
        };
        Some(Name::of("<collection>").and(key))
    }

    fn share(&mut self, value: ExprId, mark: Name) {
        self.facts.set_up(value);
        self.facts.summary.declared.push(mark);
    }
}

/// What a file declares if it has set-up for the tests of its project that lie in a namespace, at any depth.
fn mark_of(namespace: &str) -> Name {
    Name::of("<set-up>").and(Name::of(namespace))
}

/// The value of a field that a class declares.
fn constant_in<'t>(class: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut declarators = parts(class.field("body")).flat_map(|member| parts(member.child("variable_declaration")));
    declarators.find(|declarator| declarator.field("name").is_some_and(|own| own.text() == name)).and_then(assigned)
}
