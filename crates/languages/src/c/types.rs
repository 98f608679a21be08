//! Written types. Each is read as a value of it. `const` and references are dropped, and an array is a pointer.

use lodemap_model::Via;
use lodemap_model::facts::{DefKind, Expr, ExprId, Namespace, Role};

use super::declarators::Named;
use super::misreadings::type_after_macro;
use super::names::word_of;
use super::{Home, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

const ITERATORS: [&str; 4] = ["iterator", "const_iterator", "reverse_iterator", "const_reverse_iterator"];

impl<'t> Reader<'_, 't> {
    /// The type that a declaration starts with. It is absent for `auto`.
    pub(super) fn type_of(&mut self, declaration: Node<'t>) -> ExprId {
        type_after_macro(declaration).or(declaration.field("type")).map_or(ExprId::ABSENT, |written| self.ty(written))
    }

    pub(super) fn ty(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "primitive_type" | "sized_type_specifier" => self.facts.standard(primitive(node.text()), &[]),
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => self.class(node, None),
            "type_identifier" | "field_identifier" | "identifier" | "template_type" | "qualified_identifier" => {
                self.type_named(node)
            }
            "type_descriptor" => {
                let ty = self.type_of(node);
                let mut declared = self.declarator(node.field("declarator"), ty);
                self.hold_function(&mut declared);
                declared.ty
            }
            "dependent_type" => node.first().map_or(ExprId::ABSENT, |inner| self.ty(inner)),
            "macro_type_specifier" => {
                node.children().for_each(|part| _ = self.ty(part));
                self.unknown()
            }
            "placeholder_type_specifier" => ExprId::ABSENT,
            "decltype" => self.optional(node.first()),
            _ => self.expr(node),
        }
    }

    fn type_named(&mut self, path: Node<'t>) -> ExprId {
        // The grammar takes a variable for a type in `sizeof(x)`, and in a template's arguments.
        if let Some(local) = self.local(path) {
            return local;
        }
        let (owner, last) = self.qualifiers(path);
        // The library's containers have no types in them.
        if let Some(container) = owner.filter(|_| ITERATORS.contains(&last.text())) {
            let container = self.facts.instance(container, &[]);
            return self.facts.protocol(container, "begin");
        }
        let word = word_of(last);
        let arguments = self.template_arguments(last.field("arguments"));
        // A macro may stand for a type.
        let class = self.segment(owner, word, &[Namespace::Type, Namespace::Field]);
        self.facts.site(Role::Use(Via::Type), class, word);
        self.facts.instance(class, &arguments)
    }

    pub(super) fn template_arguments(&mut self, list: Option<Node<'t>>) -> Vec<ExprId> {
        children_of(list).map(|argument| self.ty(argument)).collect()
    }

    pub(super) fn pointer(&mut self, target: ExprId) -> ExprId {
        *self.pointers.entry(target).or_insert_with(|| self.facts.standard("_pointer", &[target]))
    }

    /// A type that is written, and of which nothing is known.
    pub(super) fn unknown(&mut self) -> ExprId {
        self.facts.expr(Expr::Loose(ExprId::ABSENT))
    }

    pub(super) fn template(&mut self, node: Node<'t>) {
        let marks = [self.locals.mark(), self.types.mark()];
        self.generics.clear();
        for param in children_of(node.field("parameters")) {
            let is_type = param.kind().contains("type_parameter");
            let name = match is_type {
                true => param.field("name").or(param.child("type_identifier")),
                false => param.field("declarator").map(|declarator| Named::within(declarator).word),
            };
            let def = self.define(DefKind::TypeParam, name.unwrap_or(param));
            self.facts.def_mut(def).declared = param.field("default_type").map_or(ExprId::ABSENT, |it| self.ty(it));
            self.generics.push(def);
            match (name, is_type) {
                (Some(name), true) => self.types.set(name.name(), self.facts.expr(Expr::Def(def))),
                (Some(name), false) => self.locals.set(name.name(), ExprId::ABSENT),
                (None, _) => {}
            }
        }
        node.children().filter(|part| part.role() != "parameters").for_each(|part| self.item(part));
        self.generics.clear();
        self.locals.undo(marks[0]);
        self.types.undo(marks[1]);
    }

    /// `typedef struct node {…} node_t` is one type with two names.
    pub(super) fn type_definition(&mut self, node: Node<'t>) {
        let mut declarators = node.fields("declarator").peekable();
        let ty = match node.field("type") {
            Some(written) if written.field("body").is_some() => {
                let name = declarators.next().map(|first| Named::within(first).word);
                self.class(written, name)
            }
            _ => {
                let first = declarators.peek().map(|&first| Named::within(first).word);
                self.as_part_of(first, |this| this.type_of(node))
            }
        };
        for declarator in declarators {
            let name = Named::within(declarator).word;
            let def = self.define(DefKind::Alias, name);
            let outer = self.facts.enter(def);
            let mut declared = self.declarator(Some(declarator), ty);
            self.hold_function(&mut declared);
            self.facts.def_mut(def).declared = declared.ty;
            self.facts.at = outer;
            self.bind_def(Namespace::Type, def);
        }
    }

    pub(super) fn alias(&mut self, node: Node<'t>) -> Option<()> {
        let generics = std::mem::take(&mut self.generics);
        let def = self.define(DefKind::Alias, node.field("name")?);
        self.facts.set_generics(def, &generics);
        let outer = self.facts.enter(def);
        self.facts.def_mut(def).declared = self.type_of(node);
        self.facts.at = outer;
        self.bind_def(Namespace::Type, def);
        Some(())
    }

    /// Reads what stands before a name, and counts as a part of the name's symbol.
    pub(super) fn as_part_of<T>(&mut self, name: Option<Node<'t>>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.facts.at.owner;
        let symbol = name.and_then(|name| self.symbols.get(&name.span().start));
        // The variables in a block may be symbols too, but what they use is used by the code around them.
        self.facts.at.owner = symbol.copied().filter(|_| !matches!(self.home, Home::Block)).unwrap_or(outer);
        let result = read(self);
        self.facts.at.owner = outer;
        result
    }
}

/// The library's name for a primitive type, on a machine whose `long` has 64 bits.
fn primitive(written: &str) -> &'static str {
    let has = |parts: &[&str]| parts.iter().any(|part| written.contains(part));
    let is_unsigned = written.starts_with("uint") || written == "size_t" || has(&["unsigned"]);
    match written {
        "void" => "_void",
        "bool" => "_bool",
        "char" => "_char",
        "float" => "_float",
        _ if has(&["double"]) => "_double",
        _ if has(&["char", "int8"]) => "_byte",
        _ if has(&["short", "int16"]) => "_short",
        _ if has(&["long", "64", "size", "ptr"]) => ["_long", "_unsigned_long"][usize::from(is_unsigned)],
        _ => ["_int", "_unsigned"][usize::from(is_unsigned)],
    }
}
