//! What a file, a namespace or a type holds, and its fields, properties and events in particular.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Namespace};
use lodemap_model::{Flags, Name, Span, SymbolKind};

use super::branches::Holder;
use super::functions::Returns;
use super::{Reader, assigned, attributes, first_part, has_modifier, parts};
use crate::toolkit::declarations::{Item, is_repeatable};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Draft;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn members(&mut self, parent: Node<'_>) {
        for item in Item::all_in(parent).into_iter().filter(|item| item.node.role() != "name") {
            if item.node.kind() == "preproc_else" {
                let holder = match parent.kind() {
                    "enum_member_declaration_list" => Holder::Enum,
                    _ if self.classes.is_empty() => Holder::File,
                    _ => Holder::Class,
                };
                self.branches_before(item.node.span().end, holder);
            } else {
                self.member(item, None);
                self.branches_before(item.node.span().end, Holder::Code);
            }
        }
    }

    /// `block` is the `extension` that it stands in.
    fn member(&mut self, item: Item<'_>, block: Option<Node<'_>>) {
        let node = item.node;
        match node.kind() {
            "using_directive" => _ = self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "class_declaration" | "record_declaration" | "union_declaration" => _ = self.class(item, SymbolKind::Class),
            "struct_declaration" => _ = self.class(item, SymbolKind::Struct),
            "interface_declaration" => _ = self.class(item, SymbolKind::Interface),
            "enum_declaration" => _ = self.class(item, SymbolKind::Enum),
            "delegate_declaration" => _ = self.class(item, SymbolKind::Type),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "indexer_declaration" => _ = self.method(item, block),
            "property_declaration" | "event_declaration" => _ = self.property(item, block),
            "field_declaration" | "event_field_declaration" => _ = self.fields(item),
            "enum_member_declaration" => _ = self.enum_member(item),
            "extension_declaration" => {
                let members = node.child("extension_body").map(Item::all_in).unwrap_or_default();
                members.into_iter().for_each(|member| self.member(member, Some(node)));
            }
            "global_attribute" => parts(node).for_each(|attribute| self.assembly_attribute(attribute)),
            "global_statement" => match first_part(node) {
                Some(function) if function.kind() == "local_function_statement" => {
                    self.method(Item { node: function, ..item }, None);
                }
                statement => _ = self.optional(statement),
            },
            "ERROR" | "declaration_list" => self.members(node),
            // What an error leaves of a header is no use of anything.
            "identifier" | "extern_alias_directive" => {}
            kind if kind.starts_with("preproc_") || kind.ends_with("_directive") => {}
            _ => _ = self.expr(node),
        }
    }

    fn fields(&mut self, item: Item<'_>) -> Option<()> {
        let declaration = item.node.child("variable_declaration")?;
        let has_repeatable_attributes = is_repeatable(item.node.child("attribute_list"));
        let has_repeatable_type = is_repeatable(declaration.field("type"));
        for (index, declarator) in parts(declaration).filter(|part| part.kind() == "variable_declarator").enumerate() {
            let Some(name) = declarator.field("name").filter(|name| !name.text().is_empty()) else { continue };
            let value = assigned(declarator);
            let def = self.field(item, SymbolKind::Field, name, value);
            let outer = self.facts.enter(def);
            if index == 0 || has_repeatable_attributes {
                self.attributes(item.node);
            }
            let declared =
                if index == 0 || has_repeatable_type { self.written_type(declaration) } else { ExprId::ABSENT };
            self.initialise(def, declared, value);
            self.facts.at = outer;
        }
        Some(())
    }

    fn property(&mut self, item: Item<'_>, block: Option<Node<'_>>) -> Option<()> {
        let node = item.node;
        let name = node.field("name").filter(|name| !name.text().is_empty())?;
        let value = node.field("value");
        let def = self.field(item, SymbolKind::Field, name, node.field("accessors").or(value));
        let outer = self.facts.enter(def);
        self.attributes(node);
        self.scoped(|this| {
            this.type_parameters(def, node, block);
            if let Some(receiver) = this.receiver_of(block) {
                this.locals.set(receiver.name.name(), receiver.inside);
            }
            this.explicit_interface(def, node);
            let declared = this.written_type(node);
            this.accessors(node, declared);
            this.initialise(def, declared, value.filter(|value| value.kind() != "arrow_expression_clause"));
        });
        self.facts.at = outer;
        Some(())
    }

    /// The code of a property, an indexer or an event whose type is `declared`.
    pub(super) fn accessors(&mut self, node: Node<'_>, declared: ExprId) {
        let around = std::mem::replace(&mut self.returns, Returns::of(declared));
        self.locals.set(Name::of("field"), declared);
        self.body(node.field("value").filter(|value| value.kind() == "arrow_expression_clause"));
        for accessor in parts(node.field("accessors")) {
            self.scoped(|this| {
                if accessor.field("name").is_some_and(|name| name.text() != "get") {
                    this.locals.set(Name::of("value"), declared);
                    this.returns = Returns::default();
                } else {
                    this.returns = Returns::of(declared);
                }
                this.attributes_beside(accessor);
                this.body(accessor.field("body"));
            });
        }
        self.returns = around;
    }

    fn enum_member(&mut self, item: Item<'_>) -> Option<()> {
        let name = item.node.field("name").filter(|name| !name.text().is_empty())?;
        let def = self.field(item, SymbolKind::Variant, name, None);
        let outer = self.facts.enter(def);
        self.attributes(item.node);
        self.optional(item.node.field("value"));
        if let Some(class) = self.classes.last() {
            self.facts.def_mut(def).declared = self.facts.instance_of(class.def);
        }
        self.facts.at = outer;
        Some(())
    }

    fn field(&mut self, item: Item<'_>, kind: SymbolKind, name: Node<'_>, body: Option<Node<'_>>) -> DefId {
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.declare(def, kind, name.span(), item, body).is_transparent |= item.node.kind() == "event_declaration";
        let is_explicit = item.node.child("explicit_interface_specifier").is_some();
        self.bind_member(if is_explicit { Namespace::Impl } else { Namespace::Field }, def);
        def
    }

    fn initialise(&mut self, field: DefId, declared: ExprId, value: Option<Node<'_>>) {
        self.facts.def_mut(field).declared = declared;
        if let Some(written) = value {
            let value = self.expecting(written, declared);
            self.facts.claim_fit(declared, value, written);
            self.facts.hold(field, value);
        }
    }

    /// A member that names its interface overrides nothing of any other base.
    pub(super) fn explicit_interface(&mut self, def: DefId, node: Node<'_>) {
        if let Some(written) = node.child("explicit_interface_specifier").and_then(first_part) {
            let interface = self.ty(written);
            self.facts.add_base(def, interface);
        }
    }

    pub(super) fn bind_member(&mut self, namespace: Namespace, def: DefId) {
        let name = self.facts.facts.def(def).name;
        let value = self.facts.expr(Expr::Def(def));
        let scope = self.classes.last().map_or(self.facts.at.scope, |class| class.members);
        self.facts.bind(scope, namespace, name, value, true);
    }

    /// Makes a type or a member a symbol. Its signature starts after its attributes.
    pub(super) fn declare(
        &mut self,
        def: DefId,
        kind: SymbolKind,
        name: Span,
        item: Item<'_>,
        body: Option<Node<'_>>,
    ) -> &mut Draft {
        let node = item.node;
        let is_public = self.facts.in_interface()
            || kind == SymbolKind::Variant
            || ["public", "protected"].iter().any(|modifier| has_modifier(node, modifier));
        let is_before = |token: &Node<'_>| {
            token.is_comment() || matches!(token.kind(), "attribute_list" | "#") || token.kind().starts_with("preproc_")
        };
        let start = node.tokens().find(|token| !is_before(token)).unwrap_or(node).span().start;
        self.modify(def, kind, node);
        let symbol = self.facts.declare(def, kind, name, item, body);
        symbol.flags |= Flags::PUBLIC.when(is_public) | attributes::flags(node);
        symbol.signature.start = start.min(symbol.signature.end);
        symbol.distinction = distinction(node);
        symbol.is_transparent = self.branch_depth > 0;
        symbol
    }
}

/// What tells overloads apart in their ids, which anchors store. Of `params int[]`, that has only `int`.
fn distinction(node: Node<'_>) -> Option<String> {
    let types = node.field("parameters")?.children().filter_map(|parameter| parameter.field("type"));
    let types: Vec<String> = types.map(|ty| ty.text().split_whitespace().collect()).collect();
    Some(types.join(",")).filter(|types| !types.is_empty())
}
