//! What the check of an edit needs to be told about a language.

use lodemap_model::{BreakKind, Language, Name, Proof};

use super::paths;
use super::syntax::Node;

pub struct Checks {
    /// Whether a compiler holds code in this dialect to its written types.
    pub is_compiled: fn(Language) -> bool,
    /// Whether, without one, a class is still held to what its bases require, and a member to its visibility.
    pub enforces_classes: bool,
    /// Whether an override has the default values of what it overrides, and no others.
    pub inherits_defaults: bool,
    /// Whether a call with the wrong number of arguments fails in it.
    pub counts_arguments: fn(Language) -> bool,
    /// Whether a method that is reached through its type takes the receiver as its first argument.
    pub passes_receiver: bool,
    /// Whether a call may leave out an argument whose type is a parameter, which may stand for `void`.
    pub may_omit_void: bool,
    /// The names that need no import, beside those that the resolver knows.
    pub globals: Words,
    /// The members that any value may have.
    pub universal_members: Words,
    /// Those that every class inherits, so that it need not write them for a base that requires them.
    pub supplied_members: Words,
    /// Those of a future. With any other, the future is taken for its result.
    pub future_members: Words,
    /// The bases, traits and pointers from outside that bring no members but universal and modest ones.
    pub modest_types: Words,
    pub modest_members: Words,
    /// The bases from outside whose constructors take any arguments, but no keywords.
    pub keywordless_bases: Words,
    /// How many arguments the language passes to a method that it calls by itself.
    pub operands: fn(Name) -> Option<usize>,
    /// Beside those, the bases that bring an enum no constants.
    pub enum_bases: Words,
    /// The fields that a literal may leave out, or have unasked.
    pub implied_fields: Words,
    /// The standard types that are their argument with all its fields optional.
    pub partial_types: Words,
    /// Those that have no members but their first argument's.
    pub subset_types: Words,
    /// The standard types of which no two are the same under another name.
    pub plain_types: Words,
    /// Where types are nominal, the standard ones that a class may derive from without saying so, or a narrow one does.
    pub wide_types: Words,
    /// There, those that convert only to each other and to wide ones.
    pub narrow_types: Words,
    /// Where types are structural, the standard ones that no primitive fits, and that fit none.
    pub object_types: Words,
    /// There, the members that some primitive has.
    pub primitive_members: Words,
    /// The types that a number may have.
    pub numbers: Words,
    /// What it takes to be sure that a package from outside lacks a type. `None` if it may have it.
    pub lacks_type: fn(package: Name, Name) -> Option<Proof>,
    /// Whether the workspace has a package that a file imports.
    pub provision: fn(&Wanted<'_>) -> Provision,
    /// Whether a package that is not declared may be there, because another one needs it.
    pub hoists_packages: bool,
    /// Whether a tool among a file's dependencies lets it use names without importing them.
    pub has_auto_imports: fn(&Wanted<'_>) -> bool,
    /// Whether a type's name is like those that builds give to what they write, though the workspace may have one too.
    pub may_be_generated: fn(name: &str, has_namesake: bool) -> bool,
    /// Whether a line imports names for a file, given whether it stands in that file.
    pub imports_for: fn(line: &str, is_in_file: bool) -> bool,
    /// The words with which a member says that it takes the place of a base's.
    pub shadowing_words: Words,
    /// Whether the code around a fault may not be what it seems, as in a macro's arguments.
    pub(crate) doubts: fn(&Spot<'_>) -> bool,
    /// Whether it shows that the fault is meant, or is handled, or is none.
    pub(crate) excuses: fn(&Spot<'_>) -> bool,
    /// Whether the file at a path may define a name in a way that the facts do not show.
    pub(crate) may_define: fn(&str, Node<'_>, &str) -> bool,
}

/// Names, separated by white space.
#[derive(Clone, Copy)]
pub struct Words(pub(crate) &'static str);

/// A package that a file imports, and that is no part of the workspace.
pub struct Wanted<'a> {
    pub package: &'a str,
    pub importer: &'a str,
    /// The importer's text after the diff and before it. Both are empty unless the diff has the file.
    pub text: &'a str,
    pub earlier_text: &'a str,
    /// The text of the manifest at a path.
    pub manifest: &'a dyn Fn(&str) -> Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provision {
    /// It is standard or declared, or nothing says what is.
    Present,
    /// It is not declared, but may be installed or may have another name.
    Undeclared,
    /// It is not declared, and only a lock file or a tool's settings could bring it.
    Absent,
}

/// A token, with the nodes that hold it.
pub(crate) struct Spot<'t> {
    pub(crate) kind: BreakKind,
    pub(crate) path: &'t str,
    pub(crate) chain: Chain<'t>,
}

/// A token, then its parent, and so on up to the root.
pub(crate) struct Chain<'t>(Vec<Node<'t>>);

impl Checks {
    /// A compiled language in which nothing excuses a fault. A language says only how it differs.
    pub(crate) const PLAIN: Checks = Checks {
        is_compiled: |_| true,
        enforces_classes: false,
        inherits_defaults: false,
        counts_arguments: |_| true,
        passes_receiver: false,
        may_omit_void: false,
        globals: Words(""),
        universal_members: Words(""),
        supplied_members: Words(""),
        future_members: Words(""),
        modest_types: Words(""),
        modest_members: Words(""),
        keywordless_bases: Words(""),
        operands: |_| None,
        enum_bases: Words(""),
        implied_fields: Words(""),
        partial_types: Words(""),
        subset_types: Words(""),
        plain_types: Words(""),
        wide_types: Words(""),
        narrow_types: Words(""),
        object_types: Words(""),
        primitive_members: Words(""),
        numbers: Words(""),
        lacks_type: |_, _| None,
        provision: |_| Provision::Present,
        hoists_packages: false,
        has_auto_imports: |_| false,
        may_be_generated: |_, _| false,
        imports_for: |_, _| false,
        shadowing_words: Words(""),
        doubts: |_| false,
        excuses: |_| false,
        may_define: |_, _, _| false,
    };

    /// Whether a type that has only modest bases from outside may have the member without writing it.
    pub fn may_inherit(&self, member: Name) -> bool {
        self.universal_members.has(member) || self.modest_members.has(member)
    }
}

impl Words {
    pub fn has(self, name: Name) -> bool {
        self.iter().any(|word| Name::of(word) == name)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_whitespace()
    }
}

impl<'a> Wanted<'a> {
    /// The manifests of this name in the folders around the importer, the nearest first.
    pub(crate) fn manifests(&self, name: &str) -> impl Iterator<Item = &'a str> {
        paths::folders(self.importer).filter_map(move |folder| (self.manifest)(&paths::join(folder, name)))
    }
}

impl<'t> Chain<'t> {
    pub(crate) fn to(token: Node<'t>, root: Node<'t>) -> Chain<'t> {
        let holds = |node: &Node<'t>| node.span().start <= token.span().start && token.span().end <= node.span().end;
        let mut nodes: Vec<_> = std::iter::successors(Some(root), |node| node.tokens().find(holds)).collect();
        nodes.reverse();
        Chain(nodes)
    }

    /// One for each token that spells `name`, in code or as all of a string.
    pub(crate) fn all(root: Node<'t>, name: &str) -> impl Iterator<Item = Chain<'t>> {
        let tokens = root.descendants().filter(move |node| node.is_leaf() && node.identifier() == name);
        tokens.map(move |token| Chain::to(token, root))
    }

    pub(crate) fn token(&self) -> Node<'t> {
        self.0[0]
    }

    pub(crate) fn parent(&self) -> Node<'t> {
        self.0.get(1).copied().unwrap_or(self.token())
    }

    pub(crate) fn root(&self) -> Node<'t> {
        self.0.last().copied().unwrap_or(self.token())
    }

    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'t>> {
        self.0.iter().copied()
    }

    /// Each node but the root, with its parent.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
        self.0.array_windows().map(|&[inner, outer]| (inner, outer))
    }

    pub(crate) fn is_in(&self, kinds: &[&str]) -> bool {
        self.nodes().any(|node| kinds.contains(&node.kind()))
    }

    /// The text of the token's line, and then of the lines above it.
    pub(crate) fn lines_upward(&self) -> impl Iterator<Item = &'t str> {
        let source = self.token().source();
        let start = self.token().span().start as usize;
        let end = source[start..].find('\n').map_or(source.len(), |length| start + length);
        source[..end].rsplit('\n')
    }
}

/// Without letter case and the marks between words, in which a package's name may differ from what is imported.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
