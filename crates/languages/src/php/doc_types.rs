//! The types in docblocks. What cannot be read is unknown. They are no uses, since nothing fails if they are wrong.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Namespace};
use lodemap_model::{Name, Span};

use super::arrays::key_label;
use super::docblocks::{Docblock, is_in_name, split_name, split_type};
use super::types::SCALARS;
use super::{Reader, is_among};

/// A type that is nested more deeply is unknown.
const MAX_DEPTH: usize = 12;
const ARRAYS: &str = "array list iterable non-empty-array non-empty-list";
const OTHER_SCALARS: &str = "integer boolean double resource scalar numeric number";
/// The standard classes whose first type argument, that of the key, may be left out.
const KEYED: &str = "Traversable Iterator IteratorAggregate Generator ArrayIterator ArrayObject";

/// The part of a type that is still to be read.
struct Cursor<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Cursor<'t> {
    /// The star that starts a line of the comment counts as a space.
    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    /// A name, a number or a quoted text.
    fn word(&mut self) -> &'t str {
        self.skip_spaces();
        let end = match self.rest.strip_prefix(['\'', '"']) {
            Some(quoted) => quoted.find(['\'', '"']).map(|end| end + 2),
            None => self.rest.find(|c| !is_in_name(c) && c != '-' && c != '$'),
        };
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }
}

impl Reader<'_> {
    /// The type that a text starts with.
    pub(super) fn doc_type(&mut self, text: &str) -> ExprId {
        self.doc_union(&mut Cursor { rest: split_type(text).0, depth: 0 })
    }

    /// Declares the `@template` parameters of the current definition, and the aliases of types.
    pub(super) fn declare_templates(&mut self, def: DefId, doc: &Docblock<'_>, at: Span) {
        let mut generics = Vec::new();
        for text in doc.all(&["template", "template-covariant", "template-contravariant"]) {
            let (name, rest) = split_name(text);
            let param = self.facts.def(DefKind::TypeParam, Name::of(name), at);
            if let ("of" | "as", bound) = split_name(rest) {
                let bound = self.doc_type(bound);
                self.facts.add_base(param, bound);
                self.facts.def_mut(param).value = self.facts.expr(Expr::Loose(bound));
            }
            let path = self.facts.expr(Expr::Def(param));
            self.templates.set(Name::of(name), self.facts.instance(path, &[]));
            generics.push(param);
        }
        self.facts.set_generics(def, &generics);
        for (name, rest) in doc.all(&["type"]).map(split_name) {
            let meant = self.doc_type(rest.trim_start_matches(['=', ' ']));
            self.templates.set(Name::of(name), meant);
        }
        for (name, _) in doc.all(&["import-type"]).map(split_name) {
            self.templates.set(Name::of(name), ExprId::ABSENT);
        }
    }

    fn doc_union(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        if cursor.depth == MAX_DEPTH {
            cursor.rest = "";
            return ExprId::ABSENT;
        }
        cursor.depth += 1;
        let mut members = vec![self.doc_intersection(cursor)];
        while cursor.eat("|") {
            members.push(self.doc_intersection(cursor));
        }
        cursor.depth -= 1;
        self.either(&members)
    }

    fn doc_intersection(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        let mut bounds = vec![self.doc_array(cursor)];
        while cursor.eat("&") {
            bounds.push(self.doc_array(cursor));
        }
        if let [only] = bounds[..] { only } else { self.facts.of_list(&bounds, Expr::Bounded) }
    }

    fn doc_array(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        cursor.eat("?");
        let mut ty = if cursor.eat("(") { self.doc_bracketed(cursor) } else { self.doc_named(cursor) };
        while cursor.eat("[]") {
            ty = self.array_of(ty);
        }
        ty
    }

    /// A type in brackets, or either result of `(T is U ? A : B)`.
    fn doc_bracketed(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        let mut ty = self.doc_union(cursor);
        if cursor.eat("is ") {
            cursor.rest = cursor.rest.split_once('?').map_or("", |(_, results)| results);
            let first = self.doc_union(cursor);
            cursor.eat(":");
            let results = [first, self.doc_union(cursor)];
            ty = self.either(&results);
        }
        cursor.eat(")");
        ty
    }

    fn doc_named(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        let word = cursor.word();
        if cursor.eat("::") {
            cursor.word();
            return ExprId::ABSENT;
        }
        if cursor.eat("{") {
            return self.doc_shape(cursor);
        }
        if cursor.eat("(") {
            let params = self.doc_list(cursor, ")");
            let result = if cursor.eat(":") { self.doc_union(cursor) } else { ExprId::ABSENT };
            return self.facts.of_list(&params, |params| Expr::Callable { params, result });
        }
        let args = if cursor.eat("<") { self.doc_list(cursor, ">") } else { Vec::new() };
        self.doc_applied(word, args)
    }

    fn doc_applied(&mut self, word: &str, mut args: Vec<ExprId>) -> ExprId {
        let last = args.last().copied().unwrap_or_default();
        if let Some(known) = self.templates.get(Name::of(word)) {
            return known;
        }
        if let Some(instance) = self.relative_class(if word == "$this" { "static" } else { word }) {
            return instance;
        }
        match word {
            _ if is_among(word, SCALARS) || is_among(word, OTHER_SCALARS) => self.scalar(),
            _ if is_among(word, ARRAYS) => self.array_of(last),
            "class-string" if last != ExprId::ABSENT => self.facts.expr(Expr::TypeOf(last)),
            "" | "mixed" | "object" | "callable" | "value-of" => ExprId::ABSENT,
            _ if word.starts_with('$') => ExprId::ABSENT,
            _ if word.contains(['-', '\'', '"']) || word.starts_with(|c: char| c.is_ascii_digit()) => self.scalar(),
            _ => {
                if args.len() == 1 && is_among(word.trim_start_matches('\\'), KEYED) {
                    args.insert(0, ExprId::ABSENT);
                }
                let path = self.relative(word, Namespace::Type);
                self.facts.instance(path, &args)
            }
        }
    }

    fn doc_list(&mut self, cursor: &mut Cursor<'_>, end: &str) -> Vec<ExprId> {
        let mut items = Vec::new();
        while !cursor.eat(end) {
            items.push(self.doc_union(cursor));
            // A parameter may be variadic, named or optional.
            cursor.eat("...");
            cursor.word();
            cursor.eat("=");
            if !cursor.eat(",") {
                cursor.eat(end);
                break;
            }
        }
        items
    }

    /// The rest of `array{A, B}` or `array{key: A}`.
    fn doc_shape(&mut self, cursor: &mut Cursor<'_>) -> ExprId {
        let mut parts = Vec::new();
        loop {
            let start = cursor.rest;
            let key = cursor.word().trim_matches(['\'', '"']);
            let has_key = !cursor.rest.starts_with("::") && (cursor.eat(":") || cursor.eat("?:"));
            if !has_key {
                cursor.rest = start;
            }
            let value = self.doc_union(cursor);
            let is_labelled = has_key && key.parse::<usize>().is_err();
            let label = key_label(key);
            parts.push(if is_labelled { self.facts.expr(Expr::Labelled { label, value }) } else { value });
            if !cursor.eat(",") {
                cursor.eat("...");
                cursor.eat("}");
                return self.facts.of_list(&parts, Expr::Tuple);
            }
        }
    }
}
