//! Vue's templates, and the macros of `<script setup>` that put names in their scope.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId, Namespace, ScopeId};
use rustc_hash::FxHashSet;

use super::markup::{Attribute, Markup, Piece, Tag, Text};
use super::template::Template;
use super::{camel_case, pascal_case};
use crate::toolkit::checks::Words;
use crate::toolkit::syntax::Node;
use crate::typescript::PROPERTY;
use crate::typescript::ambient::COMPONENTS;

/// The tags of HTML, SVG and Vue itself.
const NATIVE_TAGS: Words = Words(include_str!("tags.txt"));

/// The components that Vue and its router register.
const BUILT_IN: [&str; 8] =
    ["Component", "KeepAlive", "RouterLink", "RouterView", "Suspense", "Teleport", "Transition", "TransitionGroup"];

/// The scope that binds each tag to its component, and the names that it has so far.
struct Tags {
    scope: ScopeId,
    bound: FxHashSet<Name>,
}

impl<'m> Template<'_, '_, '_, 'm> {
    pub(super) fn vue(&mut self, markup: &Markup<'m>, script: Node<'_>) {
        let this = self.reader.facts.expr(Expr::This(self.class.def));
        if markup.scripts().any(|script| script.has("setup")) {
            self.macros(script);
            self.after_script.push(this);
        } else {
            self.before_script.push(this);
        }
        if self.reader.component.is_some_and(|component| component.is_open) {
            self.undeclared = Some(self.unknown_variable());
        }
        let scope = self.reader.facts.at.scope;
        self.reader.facts.enter_closed_block();
        let mut tags = Tags { scope: self.reader.facts.at.scope, bound: FxHashSet::default() };
        self.reader.facts.at.scope = scope;

        // The tag that has `v-pre`, and how many of its name are open.
        let mut verbatim = ("", 0);
        for piece in &markup.pieces {
            match piece {
                Piece::Open(tag) if verbatim.1 > 0 => {
                    verbatim.1 += u32::from(tag.name.text == verbatim.0 && !tag.is_empty)
                }
                Piece::Close(name) if verbatim.1 > 0 => verbatim.1 -= u32::from(*name == verbatim.0),
                Piece::Braces(_) if verbatim.1 > 0 => {}
                Piece::Open(tag) if tag.has("v-pre") => verbatim = (tag.name.text, u32::from(!tag.is_empty)),
                Piece::Open(tag) => self.vue_tag(tag, &mut tags),
                Piece::Close(name) => self.leave(name),
                Piece::Braces(code) => _ = self.expression(*code),
            }
        }
        for style in markup.blocks.iter().filter(|block| block.name.text == "style") {
            for rest in style.content.text.split("v-bind(").skip(1).map(|rest| style.content.part(rest)) {
                let Some((argument, _)) = rest.around(&[")"]).next() else { continue };
                let code = argument.text.trim();
                let unquoted = ['"', '\''].iter().find_map(|&quote| code.strip_prefix(quote)?.strip_suffix(quote));
                self.expression(argument.part(unquoted.unwrap_or(code)));
            }
        }
    }

    /// Gives the template its props, and the component what it exposes.
    fn macros(&mut self, script: Node<'_>) {
        for call in script.descendants().filter(|node| node.kind() == "call_expression") {
            let argument = call.field("arguments").and_then(Node::first);
            match (call.field("function").map(Node::text), argument) {
                (Some("defineProps"), Some(props)) => self.reader.declare_names(props),
                (Some("defineModel"), _) => {
                    let name =
                        argument.filter(|name| name.kind() == "string").map_or("modelValue", Node::unquoted_text);
                    self.reader.bind_hidden(self.class.members, Name::of(name), call.span());
                }
                _ => {}
            }
        }
        // The script has been read, so the values of these calls are among its expressions.
        let [props, expose] = ["defineProps", "defineExpose"].map(|name| self.in_script(Name::of(name)));
        let facts = &self.reader.facts.facts;
        let mut calls = facts.sites.iter().filter_map(|site| match facts.expr(site.expr) {
            Expr::Call { callee, args } => Some((site.expr, callee, facts.list(args).first().copied())),
            _ => None,
        });
        let is_typed = |callee| matches!(facts.expr(callee), Expr::Applied { path, .. } if path == props);
        self.after_script.extend(calls.clone().find(|&(_, callee, _)| is_typed(callee)).map(|(call, ..)| call));
        if let Some((_, _, Some(exposed))) = calls.find(|&(_, callee, _)| callee == expose) {
            self.reader.facts.add_base(self.class.def, exposed);
        }
    }

    fn vue_tag(&mut self, tag: &Tag<'m>, tags: &mut Tags) {
        self.enter(tag.name.text);
        // The variables of a loop are seen by the tag's other attributes, and those of a slot only by what it holds.
        if let Some((variables, source)) = tag.value("v-for").and_then(|code| code.around(&["in", "of"]).next()) {
            let source = self.expression(source);
            let item = self.reader.facts.expr(Expr::Item(source));
            let list = variables.text.trim();
            let bare = list.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
            self.variables(variables.part(bare.unwrap_or(list)), item);
        }
        if let Some(component) = self.component_of(tag.name, tags) {
            self.call(component, tag.name.start);
        }
        tag.attributes.iter().for_each(|attribute| self.directive(attribute));
        let slots = tag.attributes.iter().filter(|attribute| is_slot(attribute.name.text));
        slots.filter_map(|slot| slot.value).for_each(|variables| self.variables(variables, ExprId::ABSENT));
        if tag.is_empty {
            self.leave(tag.name.text);
        }
    }

    fn component_of(&mut self, tag: Text<'_>, tags: &mut Tags) -> Option<ExprId> {
        if tag.text.contains('.')
            || self.reader.locals.get(Name::of(tag.text)).is_some() && Name::of(tag.text).is_capitalised()
        {
            return Some(self.path(tag));
        }
        let cased = pascal_case(tag.text);
        let name = Name::of(&cased);
        if NATIVE_TAGS.iter().any(|native| native == tag.text) || BUILT_IN.contains(&cased.as_str()) {
            return None;
        }
        if tags.bound.insert(name) {
            let mut readings = vec![self.in_script(name)];
            readings.extend(tag.text.contains('-').then(|| self.in_script(Name::of(&camel_case(tag.text)))));
            // Without an import, it is the project's component of that name.
            let of_package = self.reader.component_of_package(name);
            let facts = &mut *self.reader.facts;
            let this = facts.expr(Expr::This(self.class.def));
            readings.extend([facts.member(this, COMPONENTS.and(name), PROPERTY), of_package]);
            let value = facts.of_list(&readings, Expr::First);
            facts.bind(tags.scope, Namespace::Value, name, value, false);
        }
        Some(self.reader.facts.expr(Expr::Name { scope: tags.scope, name, namespace: Namespace::Value }))
    }

    fn directive(&mut self, Attribute { name, value, .. }: &Attribute<'_>) {
        let (directive, argument) = match name.text.split_at_checked(1) {
            Some((":" | ".", argument)) => ("bind", argument),
            Some(("@", argument)) => ("on", argument),
            Some(("#", argument)) => ("slot", argument),
            _ if let Some(rest) = name.text.strip_prefix("v-") => rest.split_once(':').unwrap_or((rest, "")),
            _ => {
                return value
                    .filter(|_| name.text == "ref")
                    .into_iter()
                    .for_each(|held| self.mention(held.text, held.start));
            }
        };
        if let Some((computed, _)) = argument.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            self.expression(name.part(computed));
        }
        let without_modifiers = |text: &'_ str| text.split('.').next().unwrap_or_default().to_owned();
        let directive = without_modifiers(directive);
        match (directive.as_str(), *value) {
            ("for" | "slot", _) => {}
            ("on", Some(code)) if code.text.contains(';') => self.statements(code),
            ("bind", None) => self.mention(&camel_case(&without_modifiers(argument)), name.start),
            (directive, code) => {
                if !["bind", "on", "if", "else", "else-if", "show", "model", "html", "text"].contains(&directive) {
                    self.mention(&format!("v{}", pascal_case(directive)), name.start);
                }
                code.into_iter().for_each(|code| _ = self.expression(code));
            }
        }
    }
}

fn is_slot(attribute: &str) -> bool {
    attribute.starts_with('#') || attribute.starts_with("v-slot") || attribute == "slot-scope"
}
