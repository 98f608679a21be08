//! What the attributes and doc comments before an item say of it.

use lodemap_model::Span;

use crate::toolkit::syntax::Node;

/// Attributes of the language itself, which register an item nowhere.
const INERT: [&str; 19] = [
    "allow",
    "cfg",
    "cfg_attr",
    "cold",
    "default",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "ignore",
    "inline",
    "macro_export",
    "macro_use",
    "must_use",
    "non_exhaustive",
    "path",
    "repr",
    "track_caller",
];

/// Beside those, the attributes that leave an item's signature and members as they are written.
const KEEPING: [&str; 12] = [
    "async_trait",
    "backtrace",
    "error",
    "export_name",
    "forbid",
    "from",
    "instrument",
    "no_mangle",
    "serde",
    "skip",
    "source",
    "warn",
];

/// The derivable traits whose methods [`super::checks`] lists among those that any value may have.
const MODEST_DERIVES: [&str; 12] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Deserialize",
    "Eq",
    "Error",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Serialize",
];

#[derive(Default)]
pub(super) struct Attributes<'t> {
    pub(super) doc: Option<Span>,
    items: Vec<Node<'t>>,
}

/// The children of `list` that are no attributes, each with those before it.
pub(super) fn with_attributes(list: Node<'_>) -> impl Iterator<Item = (Node<'_>, Attributes<'_>)> {
    let mut pending = Attributes::default();
    let mut named = list.children().peekable();
    list.tokens().filter_map(move |node| {
        if node.is_comment() && node.field("outer").is_some() {
            pending.doc = Some(Span { start: pending.doc.unwrap_or(node.span()).start, end: node.span().end });
        }
        named.next_if(|next| next.span() == node.span() && next.kind() == node.kind())?;
        if node.kind() == "attribute_item" {
            pending.items.push(node);
            return None;
        }
        Some((node, std::mem::take(&mut pending)))
    })
}

impl<'t> Attributes<'t> {
    /// Those with which a file or a body speaks of itself.
    pub(super) fn inner(list: Node<'t>) -> Attributes<'t> {
        Attributes {
            doc: None,
            items: list.children().take_while(|node| node.kind() == "inner_attribute_item").collect(),
        }
    }

    pub(super) fn start(&self) -> Option<u32> {
        self.items.first().map(|item| item.span().start)
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Node<'t>> {
        self.items.iter().copied()
    }

    /// The condition of `#[cfg(…)]`, without spaces and quotes.
    pub(super) fn cfg(&self) -> Option<String> {
        let condition = self.named("cfg").next()?.field("arguments")?.text().strip_prefix('(')?.strip_suffix(')')?;
        Some(condition.replace(|c: char| c.is_whitespace() || c == '"', "").replace(",)", ")"))
    }

    /// The arguments of each `cfg`.
    pub(super) fn cfgs(&self) -> impl Iterator<Item = Node<'t>> {
        self.named("cfg").filter_map(|attribute| attribute.field("arguments"))
    }

    pub(super) fn is_test(&self) -> bool {
        self.names().any(|name| {
            matches!(name, "test" | "rstest" | "quickcheck" | "test_case" | "test_matrix") || name.ends_with("_test")
        })
    }

    /// `rstest` fills each parameter by calling the function of its name.
    pub(super) fn takes_fixtures(&self) -> bool {
        self.names().any(|name| matches!(name, "rstest" | "fixture"))
    }

    pub(super) fn is_for_tests_only(&self) -> bool {
        self.cfg().is_some_and(|cfg| {
            cfg == "test" || cfg.starts_with("all(test,") || cfg.starts_with("all(") && cfg.ends_with(",test)")
        })
    }

    pub(super) fn may_register(&self) -> bool {
        !self.is_test() && self.names().any(|name| !INERT.contains(&name))
    }

    /// Whether a macro among them may rewrite the item. After a derive, any attribute is taken for one of its helpers.
    pub(super) fn may_rewrite(&self) -> bool {
        let mut names = self.names().take_while(|name| *name != "derive");
        names.any(|name| !is_keeping(name))
    }

    /// Whether a derive or another macro may give the type methods of any name.
    pub(super) fn derives_methods(&self) -> bool {
        let lists =
            self.named("derive").chain(self.named("cfg_attr").filter(|attribute| attribute.text().contains("derive")));
        let mut words = lists.flat_map(Node::descendants).filter(|token| token.kind() == "identifier");
        words.any(|word| super::is_capitalised(word) && !MODEST_DERIVES.contains(&word.text()))
            || self.names().chain(self.conditional_names()).any(|name| !is_keeping(name))
    }

    /// The path and the arguments of each that has any.
    pub(super) fn with_arguments(&self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
        let attributes = self.items.iter().filter_map(|item| item.first());
        attributes.filter_map(|attribute| attribute.first().zip(attribute.field("arguments")))
    }

    /// The paths of those that are macros, and not the language's own.
    pub(super) fn macros(&self) -> impl Iterator<Item = Node<'t>> {
        self.items.iter().filter_map(|item| item.first()?.first()).filter(|path| !INERT.contains(&path.text()))
    }

    /// The last segment of each trait's path.
    pub(super) fn derived(&self) -> impl Iterator<Item = Node<'t>> {
        let tokens = self.named("derive").flat_map(Node::descendants);
        tokens.filter(|token| token.kind() == "identifier" && super::is_capitalised(*token))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    pub(super) fn path(&self) -> Option<&'t str> {
        Some(self.named("path").next()?.field("value")?.child("string_content")?.text())
    }

    pub(super) fn derives(&self, name: &str) -> bool {
        self.derived().any(|token| token.text() == name)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Node<'t>> {
        self.items
            .iter()
            .filter_map(|item| item.first())
            .filter(move |attribute| attribute.first().is_some_and(|path| path.text() == name))
    }

    /// The last segments of the attributes that `cfg_attr` applies.
    fn conditional_names(&self) -> impl Iterator<Item = &'t str> {
        let lists = self.named("cfg_attr").filter_map(|attribute| attribute.field("arguments"));
        let applied = lists.flat_map(|list| list.tokens().skip_while(|token| token.text() != ","));
        applied.filter(|token| token.kind() == "identifier").map(Node::text)
    }

    /// The last segment of each attribute's path.
    fn names(&self) -> impl Iterator<Item = &'t str> {
        self.items.iter().filter_map(|item| item.first()?.first()?.text().rsplit("::").next())
    }
}

fn is_keeping(attribute: &str) -> bool {
    INERT.contains(&attribute) || KEEPING.contains(&attribute)
}
