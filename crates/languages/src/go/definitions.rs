//! What a package declares: functions, methods, types, constants and variables.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Reach, Receiver, Visibility};
use lodemap_model::{Flags, Name, SymbolKind};

use super::Reader;
use crate::toolkit::declarations::{Item, is_repeatable};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::{Node, children_of};

/// The methods of the standard library's interfaces, which it calls on values that it is given.
const STANDARD_METHODS: [&str; 26] = [
    "As",
    "Close",
    "Error",
    "Flush",
    "Format",
    "GoString",
    "Is",
    "Len",
    "Less",
    "MarshalJSON",
    "MarshalText",
    "MarshalYAML",
    "Pop",
    "Push",
    "Read",
    "RoundTrip",
    "Scan",
    "ServeHTTP",
    "Set",
    "String",
    "Swap",
    "UnmarshalJSON",
    "UnmarshalText",
    "UnmarshalYAML",
    "Unwrap",
    "Write",
];

impl<'t> Reader<'_, 't> {
    pub(super) fn declaration(&mut self, item: Item<'t>) {
        match item.node.kind() {
            "function_declaration" | "method_declaration" => self.function(item),
            "type_spec" | "type_alias" => _ = self.type_definition(item),
            "const_spec" | "var_spec" => self.variables(item, ExprId::ABSENT),
            "const_declaration" if item.node.child("(").is_some() => {
                // A constant without a value repeats the one before it.
                let mut repeated = ExprId::ABSENT;
                for spec in Item::all_in(item.node) {
                    if spec.node.field("value").is_some() {
                        repeated = spec.node.field("type").map_or(ExprId::ABSENT, |written| self.ty(written));
                    }
                    self.variables(spec, repeated);
                }
            }
            "type_declaration" | "const_declaration" | "var_declaration" | "var_spec_list" | "ERROR" => {
                let is_group = item.node.child("(").is_some() || item.node.kind() == "ERROR";
                for inner in Item::all_in(item.node) {
                    self.declaration(if is_group { inner } else { Item { node: inner.node, ..item } });
                }
            }
            _ => _ = self.expr(item.node),
        }
    }

    fn function(&mut self, item: Item<'t>) {
        let Some((kind, name)) = item.node.definition() else { return };
        let start = self.locals.mark();
        let outer = self.facts.at;
        let receiver = children_of(item.node.field("receiver")).next();
        let written = receiver.and_then(|receiver| receiver.field("type"));
        let owner = written.and_then(|written| {
            std::iter::once(written).chain(written.descendants()).find(|part| part.kind() == "type_identifier")
        });
        if let Some(owner) = owner {
            let block = self.facts.def(DefKind::Impl, owner.name(), owner.span());
            let path = self.lookup(owner);
            self.facts.def_mut(block).declared = self.facts.instance(path, &[]);
            self.facts.enter(block);
        }
        let def = self.facts.def(
            DefKind::Function(owner.map_or(Receiver::None, |_| Receiver::Instance)),
            name.name(),
            name.span(),
        );
        let flags = self.function_flags(item.node, name, owner.is_some());
        let symbol = self.facts.declare(def, kind, name.span(), item, item.node.field("body"));
        symbol.flags |= flags;
        match owner {
            Some(owner) => {
                symbol.home = Home::Named(owner.text().to_owned());
                self.facts.bind_in_package(Namespace::Value, owner.name().and(name.name()), def);
                self.facts.bind_in_package(Namespace::Value, owner.name().and(Binding::EVERY), def);
                if STANDARD_METHODS.contains(&name.text()) {
                    self.facts.def_mut(def).reach = Reach::Language;
                }
            }
            None if name.text() != "init" => self.facts.bind_in_package(Namespace::Value, name.name(), def),
            None => self.facts.hand_over(def, name),
        }
        self.facts.def_mut(def).visibility = visibility(name);
        self.facts.enter(def);
        self.note_set_up(def, name, owner, flags);
        match written {
            Some(written) => {
                let names = written.descendants().filter(|part| part.kind() == "type_identifier").skip(1);
                let generics =
                    self.facts.type_parameters(names.filter(|_| written.text().ends_with(']')), &mut self.locals);
                self.facts.set_generics(def, &generics);
                self.parameters(item.node.field("receiver"));
            }
            None => self.type_parameters(def, item.node),
        }
        let (params, result) = self.signature(item.node);
        self.facts.set_signature(def, &params, result);
        let returned = self.body(item.node, result);
        self.facts.close_body(def, returned, item.node);
        self.locals.undo(start);
        self.facts.at = outer;
    }

    fn function_flags(&self, node: Node<'_>, name: Node<'_>, is_method: bool) -> Flags {
        let name = name.text();
        let has_prefix =
            |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
        let in_suite = self.facts.at.in_test_code && !is_method;
        let is_main = name == "TestMain";
        Flags::PUBLIC.when(is_exported(name))
            | Flags::RECEIVER.when(is_method)
            | Flags::DECLARATION.when(node.field("body").is_none())
            | Flags::TEST.when(in_suite && !is_main && ["Test", "Fuzz", "Example"].into_iter().any(has_prefix))
            | Flags::FIXTURE.when(in_suite && is_main)
            | Flags::ENTRY_POINT.when(!is_method && name == "main" && self.is_main)
    }

    /// A type is a symbol unless a function declares it.
    pub(super) fn type_definition(&mut self, item: Item<'t>) -> Option<()> {
        let name = item.node.definition()?.1;
        let written = item.node.field("type")?;
        let (kind, symbol, body) = match written.kind() {
            _ if item.node.kind() == "type_alias" => (DefKind::Alias, SymbolKind::Type, None),
            "struct_type" => (DefKind::Class, SymbolKind::Struct, written.first()),
            "interface_type" => (DefKind::Interface, SymbolKind::Interface, written.child("{")),
            _ => (DefKind::Class, SymbolKind::Type, None),
        };
        let def = self.facts.def(kind, name.name(), name.span());
        self.facts.def_mut(def).visibility = visibility(name);
        if self.facts.at.owner == DefId::FILE {
            let symbol = self.facts.declare(def, symbol, name.span(), item, body);
            symbol.flags |= Flags::PUBLIC.when(is_exported(name.text()));
            symbol.signature.start = item.start;
            self.facts.bind_in_package(Namespace::Value, name.name(), def);
        } else {
            self.locals.set(name.name(), self.facts.expr(Expr::Def(def)));
        }
        let start = self.locals.mark();
        let outer = self.facts.enter(def);
        self.type_parameters(def, item.node);
        match (kind, body) {
            (DefKind::Alias, _) => self.facts.def_mut(def).declared = self.ty(written),
            (_, Some(_)) => self.members(def, written),
            (_, None) => {
                let underlying = self.ty(written);
                self.facts.add_base(def, underlying);
            }
        }
        self.locals.undo(start);
        self.facts.at = outer;
        Some(())
    }

    /// The fields of a struct or the methods of an interface. They are symbols if their type is.
    pub(super) fn members(&mut self, owner: DefId, node: Node<'t>) {
        let scope = self.facts.members(owner);
        let are_symbols = self.facts.facts.def(owner).is_symbol;
        let mut longest: Option<Node<'_>> = None;
        for item in Item::all_in(node.child("field_declaration_list").unwrap_or(node)) {
            if let Some((kind, name)) = item.node.definition() {
                let def = self.facts.def(DefKind::Function(Receiver::Instance), name.name(), name.span());
                self.facts.def_mut(def).visibility = visibility(name);
                self.facts.modify(def, Modifiers::REQUIRED);
                if are_symbols {
                    let flags = Flags::PUBLIC.when(is_exported(name.text())) | Flags::RECEIVER | Flags::DECLARATION;
                    self.facts.declare(def, kind, name.span(), item, None).flags |= flags;
                }
                let start = self.locals.mark();
                let outer = self.facts.enter(def);
                let (params, result) = self.signature(item.node);
                self.facts.set_signature(def, &params, result);
                self.locals.undo(start);
                self.facts.at = outer;
                let method = self.facts.expr(Expr::Def(def));
                [name.name(), Binding::EVERY]
                    .into_iter()
                    .for_each(|label| self.facts.bind(scope, Namespace::Value, label, method, true));
                longest = longest.filter(|longest| longest.text().len() >= name.text().len()).or(Some(name));
            } else if item.node.field("name").is_some() {
                let written = item.node.field("type");
                let mut declared = None;
                let is_repeatable = is_repeatable(written);
                for name in item.node.fields("name") {
                    let field = self.variable(name, are_symbols.then_some((SymbolKind::Field, item)));
                    self.facts.bind_def(scope, Namespace::Value, field);
                    let outer = self.facts.enter(field);
                    if declared.is_none() || is_repeatable {
                        declared = Some(self.optional_ty(written));
                    }
                    self.facts.def_mut(field).declared = declared.unwrap_or_default();
                    self.facts.at = outer;
                }
            } else if let Some(embedded) = item.node.first() {
                let base = self.ty(embedded);
                self.facts.add_base(owner, base);
                let path = embedded.field("type").unwrap_or(embedded);
                self.facts.bind(scope, Namespace::Value, path.field("name").unwrap_or(path).name(), base, true);
            }
        }
        // The longest name is likely the rarest, so the fewest types are tried against the interface.
        if let Some(name) = longest.filter(|_| are_symbols) {
            self.facts.publish(Namespace::Impl, name.name(), owner);
        }
    }

    fn variables(&mut self, item: Item<'t>, repeated: ExprId) {
        let written = item.node.field("type");
        let values = item.node.field("value");
        let names: Vec<_> = item.node.fields("name").collect();
        let mut declared = repeated;
        let mut assigned = Vec::new();
        for (index, &name) in names.iter().enumerate() {
            let def = self.variable(name, (name.text() != "_").then_some((SymbolKind::Constant, item)));
            if name.text() != "_" {
                self.facts.bind_in_package(Namespace::Value, name.name(), def);
            }
            if index == 0 {
                let outer = self.facts.enter(def);
                declared = written.map_or(repeated, |written| self.ty(written));
                assigned = self.assigned(values, names.len());
                self.facts.claim_fit(declared, assigned[0], name);
                self.facts.at = outer;
            }
            self.facts.def_mut(def).declared = declared;
            self.facts.def_mut(def).value = assigned[index];
            self.facts.hold(def, assigned[index]);
        }
    }

    fn variable(&mut self, name: Node<'_>, symbol: Option<(SymbolKind, Item<'_>)>) -> DefId {
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.facts.def_mut(def).visibility = visibility(name);
        if let Some((kind, item)) = symbol {
            let flags = Flags::PUBLIC.when(is_exported(name.text()));
            self.facts.declare(def, kind, name.span(), item, item.node.field("value")).flags |= flags;
        }
        def
    }

    pub(super) fn anonymous(&mut self, kind: DefKind, node: Node<'t>) -> ExprId {
        let def = self.facts.def(kind, Name::of(node.kind()), node.span());
        let outer = self.facts.enter(def);
        self.members(def, node);
        self.facts.at = outer;
        self.facts.instance_of(def)
    }
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn visibility(name: Node<'_>) -> Visibility {
    if is_exported(name.text()) { Visibility::Public } else { Visibility::Package }
}
