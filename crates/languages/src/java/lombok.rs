//! The members that Lombok writes. None is a symbol: a use of one is a use of its field.

use lodemap_model::facts::{
    Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver, ScopeId, Visibility,
};
use lodemap_model::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::{arguments_of, has_annotation};
use super::{Reader, has_modifier};
use crate::toolkit::declarations::Class;
use crate::toolkit::syntax::{Node, children_of};

/// What the annotations of a class or of a field ask for.
#[derive(Clone, Copy, Default)]
struct Accessors {
    getter: bool,
    setter: bool,
    wither: bool,
    /// They are called as the field is.
    is_fluent: bool,
    /// A setter returns its object.
    is_chained: bool,
}

impl Accessors {
    /// `self`, as the annotations of a declaration amend it.
    fn with(self, node: Node<'_>) -> Accessors {
        let asks =
            |name, inherited| arguments_of(node, name).map_or(inherited, |arguments| !arguments.contains("NONE"));
        let style = arguments_of(node, "Accessors").unwrap_or_default().replace(' ', "");
        Accessors {
            getter: asks("Getter", self.getter || has_annotation(node, &["Data", "Value"])),
            setter: asks("Setter", self.setter || has_annotation(node, &["Data"])),
            wither: asks("With", self.wither),
            is_fluent: self.is_fluent || style.contains("fluent=true"),
            is_chained: self.is_chained || style.contains("chain=true") || style.contains("fluent=true"),
        }
    }
}

impl Reader<'_> {
    /// Adds to a class whose body has been read. `first` is the index of the first definition in that.
    pub(super) fn lombok_members(&mut self, class: Class, node: Node<'_>, first: usize) {
        if !self.lombok.has(Modifiers::OPEN) {
            return;
        }
        let defs = (first..self.facts.facts.defs.len()).map(|index| DefId(index as u32));
        let own = defs.map(|id| (id, self.facts.facts.def(id))).filter(|(_, def)| def.parent == class.def);
        let (fields, others): (Vec<_>, Vec<_>) = own.partition(|(_, def)| def.kind == DefKind::Variable);
        let fields: FxHashMap<_, _> = fields.into_iter().map(|(id, def)| (def.name, id)).collect();
        // What is written out, Lombok does not write.
        let written: FxHashSet<_> = others.into_iter().map(|(_, def)| def.name).collect();
        let this = self.facts.expr(Expr::This(class.def));
        let builder =
            has_annotation(node, &["Builder", "SuperBuilder"]).then(|| self.builder(class, node, &written)).flatten();
        let of_class = Accessors::default().with(node);
        let members = children_of(node.field("body")).flat_map(|member| {
            let inner = member.children().filter(move |_| member.kind() == "enum_body_declarations");
            [member].into_iter().chain(inner)
        });
        for declaration in members.filter(|member| member.kind() == "field_declaration") {
            let is_static = has_modifier(declaration, "static");
            let accessors = if is_static { Accessors::default() } else { of_class }.with(declaration);
            let is_flag = declaration.field("type").is_some_and(|written| written.text() == "boolean");
            for name in declaration.fields("declarator").filter_map(|declarator| declarator.field("name")) {
                let Some(&field) = fields.get(&name.name()) else { continue };
                let accessor = |prefix| {
                    if accessors.is_fluent { name.name() } else { accessor_name(prefix, name.text(), is_flag) }
                };
                let getter = accessor(if is_flag { "is" } else { "get" });
                if accessors.getter && !written.contains(&getter) {
                    self.bind_field(class.members, getter, field);
                }
                if accessors.setter && !has_modifier(declaration, "final") && !written.contains(&accessor("set")) {
                    let result = if accessors.is_chained { this } else { self.facts.expr(Expr::Nothing) };
                    self.setter(class, accessor("set"), field, result);
                }
                let wither = accessor_name("with", name.text(), is_flag);
                if accessors.wither && !written.contains(&wither) {
                    self.setter(class, wither, field, this);
                }
                if let Some(builder) = builder.filter(|_| !is_static) {
                    let result = self.facts.instance_of(builder.def);
                    self.setter(builder, name.name(), field, result);
                }
            }
        }
    }

    /// `None` if the class writes some of its builder itself.
    fn builder(&mut self, class: Class, node: Node<'_>, written: &FxHashSet<Name>) -> Option<Class> {
        let name = Name::of(&format!("{}Builder", node.field("name")?.text()));
        if written.contains(&name) || written.contains(&Name::of("builder")) {
            return None;
        }
        let def = self.facts.def(DefKind::Class, name, node.span());
        self.facts.modify(def, Modifiers::ALTERED | Modifiers::OPEN);
        self.facts.bind_def(class.members, Namespace::Type, def);
        let builder = self.facts.class(def);
        let [unfinished, built] = [def, class.def].map(|def| self.facts.instance_of(def));
        self.written_method(class, Name::of("builder"), Receiver::None, &[], unfinished);
        self.written_method(class, Name::of("toBuilder"), Receiver::Instance, &[], unfinished);
        self.written_method(builder, Name::of("build"), Receiver::Instance, &[], built);
        Some(builder)
    }

    /// The field is bound beside the method, so that a call refers to it.
    fn setter(&mut self, owner: Class, name: Name, field: DefId, result: ExprId) {
        let value = self.facts.facts.def(field).declared;
        self.written_method(owner, name, Receiver::Instance, &[(Binding::EVERY, value)], result);
        self.bind_field(owner.members, name, field);
    }

    fn written_method(
        &mut self,
        owner: Class,
        name: Name,
        receiver: Receiver,
        params: &[(Name, ExprId)],
        result: ExprId,
    ) {
        let method = self.facts.def(DefKind::Function(receiver), name, Span::default());
        self.facts.def_mut(method).parent = owner.def;
        self.facts.set_signature(method, params, result);
        self.facts.modify(method, Modifiers::UNCOUNTED | Modifiers::ALTERED);
        self.facts.bind_def(owner.members, Namespace::Value, method);
    }

    /// As with a record, a field among the methods is its own getter. So it must be as visible as that.
    fn bind_field(&mut self, members: ScopeId, name: Name, field: DefId) {
        self.facts.def_mut(field).visibility = Visibility::Public;
        let value = self.facts.expr(Expr::Def(field));
        self.facts.bind(members, Namespace::Value, name, value, true);
    }
}

/// The accessors of a flag called `isOpen` are `isOpen` and `setOpen`.
fn accessor_name(prefix: &str, field: &str, is_flag: bool) -> Name {
    let bare = field.strip_prefix("is").filter(|rest| is_flag && rest.starts_with(char::is_uppercase));
    let mut letters = bare.unwrap_or(field).chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    Name::of(&prefix.chars().chain(first).chain(letters).collect::<String>())
}
