//! Imports, exports and namespaces, of ES modules and of CommonJS.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, Language, Layout, Name, SymbolKind, Via, file_name};
use rustc_hash::FxHashSet;

use super::blocks::Declaration;
use super::{BOTH, PROPERTY, Reader, is_closure, key, property_of, unwrapped};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Draft;
use crate::toolkit::syntax::{Node, children_of};

pub(super) const DEFAULT: Name = Name::of("default");

/// What a file's later statements say of the names that it declares.
#[derive(Default)]
pub(super) struct Survey {
    exported: FxHashSet<Name>,
    /// In a component, those that its imports have brought so far.
    pub(super) imported: FxHashSet<Name>,
    /// Given functions as members.
    pub(super) extended: FxHashSet<Name>,
    /// Given a prototype, which makes a function a class.
    pub(super) constructors: FxHashSet<Name>,
}

impl Survey {
    pub(super) fn of(root: Node<'_>) -> Survey {
        let mut survey = Survey::default();
        for statement in root.children() {
            match statement.kind() {
                "export_statement"
                    if statement.field("declaration").is_none() && statement.field("source").is_none() =>
                {
                    statement.children().for_each(|child| survey.export(child));
                }
                "expression_statement" => _ = statement.first().and_then(|expression| survey.assignment(expression)),
                _ => {}
            }
        }
        survey
    }

    fn export(&mut self, node: Node<'_>) {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => _ = self.exported.insert(node.name()),
            "export_clause" | "export_specifier" | "object" | "pair" | "assignment_expression" => {
                node.children().for_each(|child| self.export(child))
            }
            _ => {}
        }
    }

    fn assignment(&mut self, node: Node<'_>) -> Option<()> {
        let (left, right) = node.field("left").zip(node.field("right"))?;
        if is_exports(left) || property_of(left).is_some_and(|(object, _)| is_exports(object)) {
            self.export(right);
        }
        let (object, property) = property_of(left)?;
        match property_of(object) {
            Some((class, step)) if step.text() == "prototype" => self.constructors.insert(class.name()),
            None if property.text() == "prototype" => self.constructors.insert(object.name()),
            _ => is_closure(unwrapped(right)) && self.extended.insert(object.name()),
        };
        Some(())
    }
}

/// Whether a module's importers may call its definition of this name whatever they like.
pub(super) fn is_default_export(module: &str, name: &str) -> bool {
    const KEYWORDS: [&str; 5] = ["", "async", "function", "abstract", "class"];
    let names_it = |rest: &str| {
        let mut words = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        words.find(|word| !KEYWORDS.contains(word)) == Some(name)
    };
    name == "default"
        || module.contains(&format!("{name} as default"))
        || ["export default ", "module.exports = "].iter().any(|start| module.split(start).skip(1).any(names_it))
}

pub(super) fn is_exports(node: Node<'_>) -> bool {
    matches!(node.text(), "module.exports" | "exports")
}

/// The path in `require("path")`.
pub(super) fn required(node: Node<'_>) -> Option<Node<'_>> {
    node.field("function").filter(|callee| callee.text() == "require")?;
    node.field("arguments")?.first().filter(|argument| argument.kind() == "string")
}

impl Reader<'_> {
    /// A relative path to code that leads nowhere is a gap. Any other path may be a package's or an asset's.
    pub(super) fn module_at(&mut self, source: Node<'_>) -> ExprId {
        self.module_named(source.unquoted_text(), source.span().start)
    }

    /// The module, if the grammar was shown its `import("path")` in a type as this name.
    pub(super) fn module_in_type(&mut self, name: Node<'_>) -> Option<ExprId> {
        Some(self.module_named(super::respelling::imported_path(name.text())?, name.span().start))
    }

    pub(super) fn module_named(&mut self, path: &str, at: u32) -> ExprId {
        let module = self.module_expr(path);
        self.facts.site_at(Role::Import, module, at);
        module
    }

    /// The same without a site.
    pub(super) fn module_expr(&mut self, path: &str) -> ExprId {
        let mut module = self.facts.imported(path);
        let name = file_name(path);
        if path.starts_with('.') && (!name.contains('.') || Language::of_path(name).is_some()) {
            let file = self.facts.expr(Expr::Module(Default::default()));
            module = self.facts.member(file, Layout::import(path), Access::Step);
        }
        module
    }

    /// Whoever calls `() => import("path")`, as a router or `lazy` does, goes on to use the module's default export.
    pub(super) fn use_loaded(&mut self, body: Node<'_>, promise: ExprId) {
        if body.field("function").is_some_and(|callee| callee.kind() == "import") {
            let module = self.awaited(promise);
            let default = self.facts.member(module, DEFAULT, PROPERTY);
            self.facts.site(Role::Implicit(Via::Value), default, body);
        }
    }

    /// The module, which may be used as a whole.
    pub(super) fn require(&mut self, source: Node<'_>) -> ExprId {
        let module = self.module_at(source);
        self.load(module, source);
        let whole = self.facts.member(module, Binding::WHOLE_MODULE, PROPERTY);
        self.facts.site(Role::Implicit(Via::Value), whole, source);
        module
    }

    pub(super) fn import(&mut self, node: Node<'_>) -> Option<()> {
        if let Some(clause) = node.child("import_require_clause") {
            let module = self.require(clause.field("source")?);
            self.bind_import(clause.first()?.name(), [module; 2]);
            return None;
        }
        if node.kind() == "import_alias" {
            let target = self.optional(node.children().nth(1));
            self.bind_import(node.first()?.name(), [target; 2]);
            return None;
        }
        let source = node.field("source")?;
        let module = self.module_at(source);
        if node.child("import_clause").is_none() {
            self.import_for_effects(source);
        } else if node.child("type").is_none() {
            self.load(module, source);
        }
        for part in children_of(node.child("import_clause")) {
            match part.kind() {
                "namespace_import" => self.bind_import(part.first()?.name(), [module; 2]),
                "named_imports" => {
                    for (name, alias) in specifiers(part) {
                        let [value, ty] = self.exported_by(module, key(name), name);
                        let value = self.through_virtual_module(source.unquoted_text(), key(name), value);
                        self.bind_import(alias.name(), [value, ty]);
                        self.extended.note_import(name, alias);
                    }
                }
                _ => {
                    let readings = self.exported_by(module, DEFAULT, part);
                    self.bind_import(part.name(), readings);
                }
            }
        }
        Some(())
    }

    /// The value and the type that a module exports under a name.
    fn exported_by(&mut self, module: ExprId, name: Name, at: Node<'_>) -> [ExprId; 2] {
        let mut readings = BOTH.map(|namespace| self.facts.member(module, name, Access::In(namespace)));
        if name == DEFAULT {
            // The default of a CommonJS module is the whole.
            let whole = self.facts.member(module, Binding::WHOLE_MODULE, PROPERTY);
            readings = readings.map(|own| self.facts.of_list(&[own, whole, module], Expr::First));
        }
        let either = self.facts.of_list(&readings, Expr::Union);
        self.facts.site(Role::Import, either, at);
        readings
    }

    pub(super) fn bind_import(&mut self, name: Name, readings: [ExprId; 2]) {
        self.survey.imported.extend(self.component.map(|_| name));
        self.extended.imported.extend(self.facts.at.in_test_code.then_some(name));
        BOTH.into_iter()
            .zip(readings)
            .for_each(|(namespace, value)| self.facts.bind(self.module.0, namespace, name, value, false));
    }

    pub(super) fn bind_export(&mut self, name: Name, readings: [ExprId; 2]) {
        for (namespace, value) in BOTH.into_iter().zip(readings).filter(|(_, value)| *value != ExprId::ABSENT) {
            self.facts.bind(self.module.1, namespace, name, value, name != DEFAULT);
        }
    }

    /// An export that is no declaration.
    pub(super) fn export(&mut self, declaration: &Declaration<'_>) -> Option<()> {
        let node = declaration.node;
        let module = node.field("source").map(|source| self.module_at(source));
        if let Some(module) = module.filter(|_| node.child("type").is_none()) {
            self.load(module, node);
        }
        if let Some(clause) = node.child("export_clause") {
            for (name, alias) in specifiers(clause) {
                let readings = match module {
                    Some(module) => self.exported_by(module, key(name), name),
                    None => BOTH.map(|namespace| self.facts.named(name.name(), namespace)),
                };
                self.bind_export(key(alias), readings);
            }
        } else if let Some(module) = module {
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => self.bind_export(key(name), [module; 2]),
                None => self.facts.bind(self.module.1, Namespace::Value, Binding::GLOB, module, true),
            }
        } else if let Some(keyword) = node.child("default") {
            if self.options(node.field("value")?).is_some() {
                return Some(());
            }
            let readings = self.exported_value(declaration, node.field("value")?, keyword);
            self.bind_export(DEFAULT, readings);
        } else if node.child("=").is_some() {
            let readings = self.exported_value(declaration, node.first()?, node.child("export")?);
            self.bind_export(Binding::WHOLE_MODULE, readings);
        }
        Some(())
    }

    /// A value that is exported as it is written. It becomes a symbol, called `name` if it has no name of its own.
    pub(super) fn exported_value(
        &mut self,
        declaration: &Declaration<'_>,
        value: Node<'_>,
        name: Node<'_>,
    ) -> [ExprId; 2] {
        let inner = unwrapped(value);
        let name = inner.field("name").filter(|_| is_closure(inner) || inner.kind() == "class").unwrap_or(name);
        self.survey.exported.insert(name.name());
        let def = match inner.kind() {
            "identifier" => return BOTH.map(|namespace| self.facts.named(inner.name(), namespace)),
            "class" => self.class(declaration, inner, name),
            _ if is_closure(inner) => self.function(declaration, inner, name),
            _ if name.text() == "exports" || required(inner).is_some() => return [self.expr(value); 2],
            _ => {
                let def = self.variable(declaration, name, Some(value));
                let held = self.inside(def, |this| this.expr(value));
                self.facts.add_value(def, held);
                def
            }
        };
        if inner.field("name").is_some() {
            self.facts.bind_def(self.module.0, Namespace::Value, def);
        }
        [self.facts.expr(Expr::Def(def)); 2]
    }

    /// Binds a definition in the block that declares it, and among the exports if it is one.
    pub(super) fn bind_declared(&mut self, declaration: &Declaration<'_>, def: DefId, namespaces: &[Namespace]) {
        let is_default = declaration.is_exported() && declaration.item.node.child("default").is_some();
        let name = self.facts.facts.def(def).name;
        let value = self.facts.expr(Expr::Def(def));
        namespaces.iter().for_each(|&namespace| self.facts.bind_def(self.facts.at.scope, namespace, def));
        if is_default && let Some(component) = self.component {
            // A class that stands for the component gives the template its members.
            let instance = self.facts.instance(value, &[]);
            self.facts.add_base(component.class.def, instance);
        } else if declaration.is_exported() {
            let readings = BOTH.map(|namespace| if namespaces.contains(&namespace) { value } else { ExprId::ABSENT });
            self.bind_export(if is_default { DEFAULT } else { name }, readings);
        }
    }

    /// Makes a definition a symbol. Its signature starts after its decorators.
    pub(super) fn declare(
        &mut self,
        def: DefId,
        kind: SymbolKind,
        name: Node<'_>,
        declaration: &Declaration<'_>,
        body: Option<Node<'_>>,
    ) -> &mut Draft {
        let is_hidden = |node: Node<'_>| {
            node.child("accessibility_modifier").is_some_and(|modifier| modifier.text() == "private")
                || name.text().starts_with('#')
        };
        let is_public = match kind {
            SymbolKind::Method | SymbolKind::Field | SymbolKind::Variant => !is_hidden(declaration.node),
            _ => {
                declaration.is_exported()
                    || (self.facts.at.owner == DefId::FILE && self.survey.exported.contains(&name.name()))
            }
        };
        let symbol = self.facts.declare(def, kind, name.unquoted(), declaration.item, body);
        symbol.flags |= Flags::PUBLIC.when(is_public) | Flags::DECORATED.when(!declaration.decorators.is_empty());
        if let Some(last) = declaration.decorators.last() {
            let after = name.source().get(last.span().end as usize..symbol.signature.end as usize).unwrap_or_default();
            symbol.signature.start = symbol.signature.start.max(symbol.signature.end - after.trim_start().len() as u32);
        }
        symbol
    }

    pub(super) fn namespace(&mut self, declaration: &Declaration<'_>, name: Node<'_>) -> DefId {
        let def = self.facts.def(DefKind::Module, name.name(), name.span());
        let body = declaration.node.field("body");
        self.declare(def, SymbolKind::Module, name, declaration, body);
        let outer = self.module;
        let exports = self.facts.members(def);
        self.inside(def, |this| {
            this.facts.enter_block();
            this.module = (this.facts.at.scope, exports);
            body.into_iter().for_each(|body| this.module_body(body));
        });
        self.module = outer;
        def
    }
}

/// Each name in braces, and what it is called on the other side.
fn specifiers(list: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    list.children()
        .filter_map(|specifier| Some((specifier.field("name")?, specifier.field("alias").or(specifier.field("name"))?)))
}
