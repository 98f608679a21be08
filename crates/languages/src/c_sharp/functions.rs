//! Methods, constructors, operators, indexers and local functions, with their parameters and bodies.

use lodemap_model::facts::{
    Binding, By, DefId, DefKind, Demand, Expr, ExprId, Namespace, Passing, Reach, Receiver, Role,
};
use lodemap_model::{Flags, Name, Span, SymbolKind, Via};

use super::classes::Class;
use super::{CONSTRUCTOR, INDEXER, METHOD, Reader, assigned, first_part, has_modifier, parts, set_up};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// What the language and the collections call on any object.
pub(super) const OBJECT_METHODS: [&str; 3] = ["Equals", "GetHashCode", "ToString"];
/// What syntax calls by name, on a type that need not implement anything.
const PATTERN_METHODS: [&str; 5] = ["Deconstruct", "GetAwaiter", "GetEnumerator", "GetAsyncEnumerator", "PrintMembers"];

pub(super) struct Parameter<'t> {
    pub(super) node: Node<'t>,
    pub(super) name: Node<'t>,
    /// The type that a call must pass. For `params`, that of one item.
    declared: ExprId,
    /// The type that the function's own code sees.
    pub(super) inside: ExprId,
    default: ExprId,
    passing: Passing,
}

/// What the innermost function or closure returns.
#[derive(Default)]
pub(super) struct Returns {
    /// The type that a `return` must give.
    pub(super) wanted: ExprId,
    pub(super) given: Vec<ExprId>,
}

impl Returns {
    pub(super) fn of(wanted: ExprId) -> Returns {
        Returns { wanted, given: Vec::new() }
    }
}

impl Parameter<'_> {
    pub(super) fn labelled(&self) -> (Name, ExprId) {
        (if self.passing.by == By::Rest { Binding::REST } else { self.name.name() }, self.declared)
    }
}

impl Reader<'_, '_> {
    /// `block` is the `extension` that it stands in.
    pub(super) fn method(&mut self, item: Item<'_>, block: Option<Node<'_>>) -> Option<()> {
        let node = item.node;
        let def = self.declare_method(item, block)?;
        let outer = self.facts.enter(def);
        self.attributes(node);
        self.scoped(|this| {
            this.type_parameters(def, node, block);
            this.explicit_interface(def, node);
            let receiver = this.receiver_of(block.filter(|_| !has_modifier(node, "static")));
            let params: Vec<_> = receiver.into_iter().chain(this.parameters(node.field("parameters"))).collect();
            let result =
                node.field("returns").or(node.field("type")).map_or(ExprId::ABSENT, |written| this.ty(written));
            this.set_signature(def, &params, result);

            let wanted = if has_modifier(node, "async") { this.awaited(result) } else { result };
            let around = std::mem::replace(&mut this.returns, Returns::of(wanted));
            this.facts.open_body();
            this.enter_parameters(&params);
            match node.kind() {
                "constructor_declaration" if !has_modifier(node, "static") => _ = this.delegation(node),
                "indexer_declaration" => this.accessors(node, result),
                _ => {}
            }
            this.body(node.field("body"));
            this.branches_before(node.span().end, super::branches::Holder::Code);
            let given = std::mem::replace(&mut this.returns, around).given;
            let returned = this.facts.union(&given);
            this.facts.close_body(def, returned, node);
        });
        self.facts.at = outer;
        Some(())
    }

    fn declare_method(&mut self, item: Item<'_>, block: Option<Node<'_>>) -> Option<DefId> {
        let node = item.node;
        let (name, at, title) = name_of(node)?;
        let is_local = node.kind() == "local_function_statement";
        let is_static = is_local || has_modifier(node, "static");
        let takes_this = parts(node.field("parameters")).next().is_some_and(|first| has_modifier(first, "this"));
        let receiver = match () {
            _ if takes_this || block.is_some() && !is_static => Receiver::Extension,
            _ if is_static => Receiver::None,
            _ => Receiver::Instance,
        };
        let def = self.facts.def(DefKind::Function(receiver), name, at);
        let body = node.field("body").or(node.field("accessors")).or(node.field("value"));
        let flags = self.test_flags(node)
            | Flags::RECEIVER.when(receiver != Receiver::None && node.kind() == "method_declaration")
            | Flags::DECLARATION.when(body.is_none())
            | Flags::ENTRY_POINT.when(is_static && name == Name::of("Main"));
        let symbol =
            self.declare(def, if is_local { SymbolKind::Function } else { SymbolKind::Method }, at, item, body);
        symbol.flags |= flags;
        symbol.is_transparent |= title.is_some();
        symbol.title = title;
        if is_local {
            [Namespace::Value, Namespace::Field]
                .into_iter()
                .for_each(|to| self.facts.bind_def(self.facts.at.scope, to, def));
        } else {
            self.place_method(def, node, receiver);
            self.facts.def_mut(def).reach = self.reach(node, flags);
        }
        let outer = self.facts.enter(def);
        self.method_set_up(def, node, flags);
        self.facts.at = outer;
        Some(def)
    }

    fn place_method(&mut self, def: DefId, node: Node<'_>, receiver: Receiver) {
        let is_hidden =
            node.child("explicit_interface_specifier").is_some() || node.kind() == "conversion_operator_declaration";
        self.bind_member(if is_hidden { Namespace::Impl } else { Namespace::Value }, def);
        if node.kind() != "method_declaration" || is_hidden {
            return;
        }
        self.bind_member(Namespace::Field, def);
        if receiver == Receiver::Extension {
            self.bind_member(Namespace::Extension, def);
            self.bind_in_namespace(Namespace::Extension, self.facts.facts.def(def).name, def);
        }
        if let Some(class) = self.classes.last().filter(|_| self.facts.in_interface()) {
            let method = self.facts.expr(Expr::Def(def));
            self.facts.bind(class.members, Namespace::Impl, Binding::EVERY, method, true);
        }
    }

    fn reach(&self, node: Node<'_>, flags: Flags) -> Reach {
        let name = node.field("name").map_or("", Node::text);
        let may_implement =
            self.classes.last().is_some_and(|class| class.may_implement) && has_modifier(node, "public");
        match node.kind() {
            "constructor_declaration" if has_modifier(node, "static") => Reach::Language,
            "constructor_declaration" => Reach::Nobody,
            "destructor_declaration" | "operator_declaration" | "conversion_operator_declaration" => Reach::Language,
            _ if has_modifier(node, "static") || flags.has(Flags::TEST | Flags::FIXTURE) => Reach::Nobody,
            _ if OBJECT_METHODS.contains(&name) || PATTERN_METHODS.contains(&name) => Reach::Language,
            // A generator writes the calls.
            _ if has_modifier(node, "partial") && node.field("body").is_some() => Reach::Language,
            _ if may_implement
                || has_modifier(node, "override")
                || node.child("explicit_interface_specifier").is_some() =>
            {
                Reach::ForeignBase
            }
            _ => Reach::Nobody,
        }
    }

    pub(super) fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<Parameter<'t>> {
        let mut params: Vec<_> =
            parts(list).filter(|part| part.kind() == "parameter").filter_map(|node| self.parameter(node)).collect();
        // The grammar gives a parameter with `params` no node.
        if let Some(list) = list.filter(|list| list.child("params").is_some())
            && let Some(rest) = self.parameter(list)
        {
            let item = match self.facts.facts.expr(rest.inside) {
                Expr::Standard { args, .. } | Expr::Instance { args, .. } => {
                    self.facts.facts.list(args).first().copied()
                }
                _ => None,
            };
            let item = item.unwrap_or_default();
            params.push(Parameter { node: rest.name, declared: item, passing: Passing::REST, ..rest });
        }
        params
    }

    fn parameter<'t>(&mut self, node: Node<'t>) -> Option<Parameter<'t>> {
        self.attributes_beside(node);
        let inside = self.written_type(node);
        let is_reference = has_modifier(node, "out") || has_modifier(node, "ref") && !has_modifier(node, "readonly");
        let declared = if is_reference { self.facts.expr(Expr::Ref(inside)) } else { inside };
        let default = assigned(node);
        let passing = Passing { by: By::Either, is_required: default.is_none() && !set_up::is_optional(node) };
        let default = self.expecting(default, inside);
        Some(Parameter { node, name: node.field("name")?, declared, inside, default, passing })
    }

    pub(super) fn receiver_of<'t>(&mut self, block: Option<Node<'t>>) -> Option<Parameter<'t>> {
        self.parameter(block?.child("receiver_parameter")?)
    }

    pub(super) fn set_signature(&mut self, def: DefId, params: &[Parameter<'_>], result: ExprId) {
        self.facts.set_signature(def, &params.iter().map(Parameter::labelled).collect::<Vec<_>>(), result);
        let has_unwritten = self.facts.facts.def(def).params.len as usize > params.len();
        let receiver = has_unwritten.then_some(Passing::PLAIN);
        self.facts.set_passing(
            def,
            &receiver.into_iter().chain(params.iter().map(|param| param.passing)).collect::<Vec<_>>(),
        );
    }

    /// Makes the parameters variables of the open body.
    pub(super) fn enter_parameters(&mut self, params: &[Parameter<'_>]) {
        for param in params {
            let value = self.facts.parameter(param.name.name(), param.inside, param.default);
            self.locals.set(param.name.name(), value);
        }
    }

    /// A block, or what follows `=>`.
    pub(super) fn body(&mut self, body: Option<Node<'_>>) {
        match body.filter(|body| body.kind() == "arrow_expression_clause") {
            Some(arrow) => self.give(first_part(arrow), arrow),
            None => _ = self.optional(body),
        }
    }

    pub(super) fn give(&mut self, value: Option<Node<'_>>, at: Node<'_>) {
        let Some(value) = value else { return };
        let value = self.expecting(value, self.returns.wanted);
        let is_dropped = matches!(self.facts.facts.expr(self.returns.wanted), Expr::Standard { name, .. } if name == Name::of("_void"));
        if !is_dropped {
            self.facts.claim_fit(self.returns.wanted, value, at);
        }
        self.returns.given.push(value);
    }

    /// `: this(…)`, `: base(…)`, or else the call of the base's constructor that is not written.
    fn delegation(&mut self, constructor: Node<'_>) -> Option<()> {
        let class = *self.classes.last()?;
        let Some(initializer) = constructor.child("constructor_initializer") else {
            self.implicit_base_call(class, constructor.field("name")?);
            return Some(());
        };
        let (keyword, target) = match initializer.child("this") {
            Some(keyword) => (keyword, self.facts.instance_of(class.def)),
            None => (initializer.child("base")?, self.superclass(class)),
        };
        let callee = self.facts.expr(Expr::TypeOf(target));
        self.call(callee, initializer.child("argument_list"), keyword);
        Some(())
    }

    /// Another part may name the base.
    fn superclass(&mut self, class: Class) -> ExprId {
        if class.first_base == ExprId::ABSENT { self.facts.expr(Expr::Super(class.def)) } else { class.first_base }
    }

    pub(super) fn implicit_base_call(&mut self, class: Class, at: Node<'_>) {
        if class.first_base == ExprId::ABSENT || self.facts.in_interface() {
            return;
        }
        let constructor = self.facts.member(class.first_base, CONSTRUCTOR, METHOD);
        self.facts.site(Role::Implicit(Via::Constructor), constructor, at);
        let base = self.facts.expr(Expr::TypeOf(class.first_base));
        let call = self.facts.call(base, &[]);
        self.facts.claim(Demand::Builds(call), at);
    }
}

/// The name under which a method is bound, where it stands, and what to call it if no identifier does.
fn name_of(node: Node<'_>) -> Option<(Name, Span, Option<String>)> {
    let titled = |name: Name, at: Node<'_>, title: String| Some((name, at.span(), Some(title)));
    match node.kind() {
        "indexer_declaration" => titled(INDEXER, node.child("this")?, "this[]".to_owned()),
        "operator_declaration" => {
            let sign = node.field("operator")?;
            titled(operator_name(sign.text()), node.child("operator")?, format!("operator{}", sign.text()))
        }
        "conversion_operator_declaration" => {
            let keyword = node.child("implicit").or(node.child("explicit"))?;
            let name = if keyword.kind() == "implicit" { Binding::CONVERSION } else { Name::of("<cast>") };
            titled(name, node.child("operator")?, format!("{}_operator", keyword.text()))
        }
        kind => {
            let name = node.field("name").filter(|name| !name.text().is_empty())?;
            match kind {
                "destructor_declaration" => titled(Name::of("<finalize>"), name, format!("~{}", name.text())),
                "constructor_declaration" if has_modifier(node, "static") => {
                    Some((Name::of("<static>"), name.span(), None))
                }
                "constructor_declaration" => Some((CONSTRUCTOR, name.span(), None)),
                _ => Some((name.name(), name.span(), None)),
            }
        }
    }
}

pub(super) fn operator_name(sign: &str) -> Name {
    Name::of("<operator>").and(Name::of(sign))
}
