//! The types that JavaScript writes in JSDoc comments.
//!
//! Nothing holds code to them, so they give edges and never a fault.

use lodemap_model::facts::{DefKind, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Span, Via};
use rustc_hash::FxHashMap;

use super::{Reader, respelling};
use crate::toolkit::parser::{Parser, mended};
use crate::toolkit::syntax::{Node, Syntax};

/// What makes a statement of a type. A tag and its brace leave room for it.
const OPENING: &str = "let a:";
/// Types that lead to nothing in a workspace, and are not worth a parse.
const PLAIN: [&str; 13] = [
    "*", "?", "any", "boolean", "Boolean", "Function", "number", "Number", "object", "Object", "string", "String",
    "void",
];
/// How far below a statement its function or variable may lie, in nodes.
const MAX_NODES_TO_SUBJECT: usize = 12;

const RESULT: Name = Name::of("<result>");
const VALUE: Name = Name::of("<value>");

#[derive(Default)]
pub(super) struct Docs<'s> {
    /// By the node that is described, and by the name of a parameter, [`RESULT`] or [`VALUE`].
    types: FxHashMap<(Span, Name), Syntax<'s>>,
    imports: Vec<Syntax<'s>>,
    /// Each `@typedef`, with the span of its comment.
    aliases: Vec<(Name, Span, Syntax<'s>)>,
}

impl<'s> Docs<'s> {
    pub(super) fn of(root: Node<'_>, parser: &mut Parser<'s>) -> Docs<'s> {
        let mut docs = Docs::default();
        if !root.source().contains("/**") {
            return docs;
        }
        for parent in std::iter::once(root).chain(root.descendants()).filter(|node| !node.is_leaf()) {
            let mut nodes = parent.tokens().peekable();
            while let Some(node) = nodes.next() {
                if node.is_comment() && node.text().starts_with("/**") {
                    docs.add(node, nodes.peek().copied().filter(|next| !next.is_comment()), parser);
                }
            }
        }
        docs
    }

    fn add(&mut self, comment: Node<'_>, described: Option<Node<'_>>, parser: &mut Parser<'s>) {
        let near = || {
            described
                .into_iter()
                .flat_map(|node| [node].into_iter().chain(node.descendants()))
                .take(MAX_NODES_TO_SUBJECT)
        };
        let function = near().find(|node| node.field("parameters").or(node.field("parameter")).is_some());
        let holders = ["variable_declarator", "assignment_expression", "parenthesized_expression"];
        let holder = near().find(|node| holders.contains(&node.kind()));
        let text = comment.text();
        let is_tag = |&at: &usize| text[..at].ends_with([' ', '\t', '*']);
        let starts: Vec<_> = text.match_indices('@').map(|(at, _)| at).filter(is_tag).chain([text.len() - 2]).collect();
        for &[start, end] in starts.array_windows() {
            let block = text.get(start + 1..end).unwrap_or_default();
            let rest = block.trim_start_matches(char::is_alphabetic);
            let tag = &block[..block.len() - rest.len()];
            let offset = |part: &str| comment.span().start + (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
            if tag == "import" {
                self.imports.extend(parse(parser, "", block, offset(block)));
                continue;
            }
            let Some((written, after)) = in_braces(rest.trim_start()).filter(|(written, _)| !PLAIN.contains(written))
            else {
                continue;
            };
            let name = after.trim_start_matches([' ', '\t', '[']).split([' ', '\t', '\r', '\n', ']', '=']).next();
            let name = Name::of(name.unwrap_or_default());
            let subject = match tag {
                "param" | "arg" | "argument" => function.map(|function| (function.span(), name)),
                "return" | "returns" => function.map(|function| (function.span(), RESULT)),
                "type" => holder.map(|holder| (holder.span(), VALUE)),
                "typedef" => None,
                _ => continue,
            };
            let Some(syntax) = parse(parser, OPENING, written, offset(written)) else { continue };
            match subject {
                Some(subject) => _ = self.types.insert(subject, syntax),
                None if tag == "typedef" => self.aliases.push((name, comment.span(), syntax)),
                None => {}
            }
        }
    }
}

/// What stands in the braces with which a text starts, and what follows them.
fn in_braces(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('{')?;
    let mut depth = 1;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    // Closure's marks for a type that may be null or left out.
    let written = text[..end].trim().trim_start_matches(['?', '!']).trim_end_matches(['=', '?']);
    (!written.is_empty()).then_some((written, &text[end + 1..]))
}

fn parse<'s>(parser: &mut Parser<'s>, opening: &str, code: &str, offset: u32) -> Option<Syntax<'s>> {
    let text =
        [opening, &code.replace(" * ", "   ").replace(".<", " <").replace("<!", "< ").replace("<?", "< ")].concat();
    let text = mended(text.as_bytes(), &respelling::import_types(&text).collect::<Vec<_>>());
    parser.parse_fragment(&text, offset.checked_sub(opening.len() as u32)?).filter(|syntax| syntax.error.is_none())
}

impl Reader<'_> {
    /// Binds the names that `@import` and `@typedef` bring.
    pub(super) fn documented_names(&mut self) {
        let docs = self.docs;
        for statement in docs.imports.iter().filter_map(|syntax| syntax.root().child("import_statement")) {
            self.in_comment(|this| this.import(statement));
        }
        for (name, comment, syntax) in &docs.aliases {
            let def = self.facts.def(DefKind::Alias, *name, *comment);
            self.facts.def_mut(def).declared = self.documented_type(syntax);
            self.facts.bind_def(self.module.0, Namespace::Type, def);
            self.facts.bind_def(self.module.1, Namespace::Type, def);
        }
    }

    pub(super) fn documented_parameter(&mut self, function: Node<'_>, name: Name) -> Option<ExprId> {
        let docs = self.docs;
        Some(self.documented_type(docs.types.get(&(function.span(), name))?)).filter(|&ty| ty != ExprId::ABSENT)
    }

    pub(super) fn documented_result(&mut self, function: Node<'_>) -> Option<ExprId> {
        self.documented_parameter(function, RESULT)
    }

    /// The `@type` of a variable, an assignment or a cast, or else `value`.
    pub(super) fn documented_value(&mut self, holder: Node<'_>, value: ExprId) -> ExprId {
        self.documented_parameter(holder, VALUE).unwrap_or(value)
    }

    fn documented_type(&mut self, syntax: &Syntax<'_>) -> ExprId {
        let written = syntax.root().descendants().find(|node| node.kind() == "type_annotation");
        let ty = self.in_comment(|this| this.annotation(written));
        if ty == ExprId::ABSENT { ty } else { self.facts.expr(Expr::Unchecked(ty)) }
    }

    /// A name in a comment that leads nowhere is neither a gap nor a fault.
    fn in_comment<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.facts.facts.sites.len();
        let result = read(self);
        self.facts.facts.sites[first..].iter_mut().for_each(|site| site.role = Role::Implicit(Via::Type));
        result
    }
}
