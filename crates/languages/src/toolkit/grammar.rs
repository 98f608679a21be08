//! A tree-sitter grammar, with the names of its nodes and its query for definitions.

use std::sync::OnceLock;

use lodemap_model::{Depth, Language};
use tree_sitter::Query;

pub(crate) struct Grammar {
    pub(super) dialect: Language,
    pub(super) language: tree_sitter::Language,
    kinds: Vec<Kind>,
    fields: Vec<String>,
    pub(super) definitions: Query,
    pub(super) depth: Depth,
}

struct Kind {
    name: String,
    is_named: bool,
    is_comment: bool,
    /// A pattern of the definitions query starts at such a node.
    may_define: bool,
}

impl Grammar {
    pub(super) fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; Language::ALL.len()] = [const { OnceLock::new() }; Language::ALL.len()];
        GRAMMARS[language as usize].get_or_init(|| Grammar::new(language))
    }

    fn new(language: Language) -> Grammar {
        let patterns = lodemap_queries::definitions(language);
        let depth = language.depth();
        let dialect = language;
        let language = dialect.grammar();
        let definitions = Query::new(&language, patterns).expect("the embedded queries suit their grammars");
        let roots: Vec<&str> = (0..definitions.pattern_count())
            .filter_map(|index| {
                patterns[definitions.start_byte_for_pattern(index)..].split(['(', ')', ' ', '\n']).nth(1)
            })
            .collect();
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let is_named = language.node_kind_is_named(id);
            let is_comment = name.ends_with("comment") || name == "line_continuation";
            Kind { name: name.to_owned(), is_named, is_comment, may_define: is_named && roots.contains(&name) }
        };
        let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
        let field = |id| language.field_name_for_id(id).unwrap_or_default().to_owned();
        let fields = (0..=language.field_count() as u16).map(field).collect();
        Grammar { dialect, language, kinds, fields, definitions, depth }
    }

    /// The kind of an error node lies outside the table.
    pub(crate) fn kind(&self, id: u16) -> &str {
        self.kinds.get(id as usize).map_or("ERROR", |kind| &kind.name)
    }

    pub(crate) fn is_named(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_none_or(|kind| kind.is_named)
    }

    pub(crate) fn is_comment(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_some_and(|kind| kind.is_comment)
    }

    pub(super) fn may_define(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_some_and(|kind| kind.may_define)
    }

    pub(crate) fn field(&self, id: u16) -> &str {
        &self.fields[id as usize]
    }
}
