//! Vue's object of options, whose parts become the members of the component.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Namespace, Reach, Receiver, Role};
use lodemap_model::{Host, Name, Via};

use super::{camel_case, pascal_case};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};
use crate::typescript::ambient::COMPONENTS;
use crate::typescript::blocks::Declaration;
use crate::typescript::functions::Member;
use crate::typescript::{PROPERTY, Reader, is_closure, key, unwrapped};

/// A member of an object literal. The value of a method or of a shorthand is the member itself.
struct Entry<'t> {
    declaration: Declaration<'t>,
    name: Node<'t>,
    value: Node<'t>,
}

impl Reader<'_> {
    /// Reads what a component's script exports as its default. `None` in any other file.
    pub(in crate::typescript) fn options(&mut self, exported: Node<'_>) -> Option<()> {
        let class = self.component.filter(|component| component.host == Host::Vue)?.class;
        let exported = unwrapped(exported);
        // As in `defineComponent({ … })` and `Vue.extend({ … })`.
        let argument = exported.field("arguments").and_then(Node::first).map(unwrapped);
        match argument.unwrap_or(exported) {
            object if object.kind() == "object" => {
                self.optional(exported.field("function"));
                self.in_class(class, |this| this.entries(object).iter().for_each(|option| this.option(class, option)));
            }
            _ => {
                let options = self.expr(exported);
                self.mix_in(options);
            }
        }
        Some(())
    }

    /// Gives the component the members of options that are written elsewhere.
    pub(super) fn mix_in(&mut self, options: ExprId) {
        let Some(class) = self.open_component() else { return };
        for group in ["methods", "computed"] {
            let members = self.facts.member(options, Name::of(group), PROPERTY);
            self.facts.add_base(class.def, members);
        }
    }

    /// Makes members of the keys of an object, or of the strings in a list.
    pub(super) fn declare_names(&mut self, names: Node<'_>) {
        let Some(component) = self.component else { return };
        let names = unwrapped(names);
        if !matches!(names.kind(), "object" | "array") || names.child("spread_element").is_some() {
            self.open_component();
        }
        for name in names.children().map(|entry| entry.field("key").unwrap_or(entry)) {
            self.bind_hidden(component.class.members, Name::of(&camel_case(name.unquoted_text())), name.span());
        }
    }

    fn open_component(&mut self) -> Option<Class> {
        let component = self.component.as_mut()?;
        component.is_open = true;
        Some(component.class)
    }

    /// Reads what the object spreads, and returns its other members.
    fn entries<'t>(&mut self, object: Node<'t>) -> Vec<Entry<'t>> {
        let mut entries = Vec::new();
        for declaration in Declaration::all_in(object) {
            let node = declaration.node;
            let name = node.field("key").or(node.field("name")).unwrap_or(node);
            if node.kind() == "spread_element" {
                self.optional(node.first());
                self.open_component();
                continue;
            }
            self.optional(name.first().filter(|_| name.kind() == "computed_property_name"));
            entries.push(Entry { declaration, name, value: node.field("value").map_or(node, unwrapped) });
        }
        entries
    }

    fn option(&mut self, class: Class, option: &Entry<'_>) {
        let value = option.value;
        match (option.name.unquoted_text(), value.kind()) {
            (group @ ("methods" | "computed"), "object") => {
                let receiver = if group == "methods" { Receiver::Instance } else { Receiver::Property };
                self.entries(value).iter().for_each(|member| self.option_member(class, member, receiver));
            }
            ("watch", "object") => self.entries(value).iter().for_each(|watcher| self.watcher(class, watcher)),
            ("components", "object") => {
                for entry in self.entries(value) {
                    let component = self.expr(entry.value);
                    let name = COMPONENTS.and(Name::of(&pascal_case(entry.name.unquoted_text())));
                    self.facts.bind(class.members, Namespace::Value, name, component, false);
                }
            }
            ("mixins", "array") => value.children().for_each(|mixin| {
                let options = self.expr(mixin);
                self.mix_in(options);
            }),
            ("extends", _) => {
                let base = self.expr(value);
                let instance = self.facts.instance(base, &[]);
                self.facts.add_base(class.def, instance);
                self.mix_in(base);
            }
            ("props" | "inject", _) => {
                self.declare_names(value);
                self.expr(value);
            }
            (name, _) if is_function(value) => {
                // Vue calls it for each instance.
                let hook = self.option_method(option, value, Receiver::Instance);
                let hook = self.facts.expr(Expr::Def(hook));
                self.facts.site(Role::Implicit(Via::Value), hook, option.name);
                if matches!(name, "data" | "setup" | "asyncData") {
                    self.declare_returned(class, hook, value);
                }
            }
            (name, _) => {
                self.expr(value);
                if matches!(name, "methods" | "computed" | "mixins" | "data" | "setup") {
                    self.open_component();
                }
            }
        }
    }

    fn option_member(&mut self, class: Class, member: &Entry<'_>, receiver: Receiver) {
        if is_function(member.value) {
            self.option_method(member, member.value, receiver);
        } else if member.value.kind() == "object" {
            // A computed value that can be set is one symbol, which holds both its accessors.
            let def = self.variable(&member.declaration, member.name, Some(member.value));
            self.facts.bind_def(class.members, Namespace::Value, def);
            self.inside(def, |this| this.handlers(class, member.value));
        } else {
            let value = self.expr(member.value);
            self.facts.bind(class.members, Namespace::Value, key(member.name), value, true);
        }
    }

    fn option_method(&mut self, entry: &Entry<'_>, function: Node<'_>, receiver: Receiver) -> DefId {
        let def = DefId(self.facts.facts.defs.len() as u32);
        self.method(&entry.declaration, function, entry.name, Member::default());
        self.facts.def_mut(def).kind = DefKind::Function(receiver);
        self.facts.def_mut(def).reach = Reach::Nobody;
        def
    }

    fn watcher(&mut self, class: Class, watcher: &Entry<'_>) {
        let watched = watcher.name.unquoted_text().split('.').next().unwrap_or_default();
        self.use_member(class, watched, watcher.name);
        self.handlers(class, watcher.value);
    }

    /// Reads a function that is called on the component, the name of a method, or an object of those.
    fn handlers(&mut self, class: Class, value: Node<'_>) {
        match value.kind() {
            "string" => self.use_member(class, value.unquoted_text(), value),
            "object" => self.entries(value).iter().for_each(|entry| self.handlers(class, entry.value)),
            _ if is_function(value) => {
                let own = self.facts.expr(Expr::This(class.def));
                self.scoped(|this| this.signature(value, None, own, ExprId::ABSENT));
            }
            _ => _ = self.expr(value),
        }
    }

    fn use_member(&mut self, class: Class, name: &str, at: Node<'_>) {
        let own = self.facts.expr(Expr::This(class.def));
        let member = self.facts.member(own, Name::of(name), PROPERTY);
        self.facts.site(Role::Implicit(Via::Value), member, at);
    }

    /// Makes members of the keys of the object that a function ends with.
    fn declare_returned(&mut self, class: Class, callee: ExprId, function: Node<'_>) {
        let body = function.field("body");
        let last = children_of(body).last().filter(|statement| statement.kind() == "return_statement");
        let object = last.and_then(Node::first).or(body).map(unwrapped).filter(|value| value.kind() == "object");
        if object.is_none_or(|object| object.child("spread_element").is_some()) {
            self.open_component();
        }
        let result = self.facts.call(callee, &[]);
        for entry in children_of(object) {
            let name = key(entry.field("key").or(entry.field("name")).unwrap_or(entry));
            let value = self.facts.member(result, name, PROPERTY);
            // What it holds at first says little of what it holds later.
            let value = self.unchecked_if(true, value);
            let def = self.bind_hidden(class.members, name, entry.span());
            self.facts.add_value(def, value);
            self.untyped.insert((class.members, name), def);
        }
    }
}

fn is_function(node: Node<'_>) -> bool {
    is_closure(node) || node.kind() == "method_definition"
}
