//! A function's parameters, result and body.

use super::definitions::Definition;
use super::{FrameKind, Reader};
use crate::toolkit::builder::Position;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};
use lodemap_model::facts::{By, DefId, DefKind, Expr, ExprId, Passing, Receiver};
use lodemap_model::{Flags, Name};

/// A function's body, waiting to be read.
pub(super) struct Body<'t> {
    node: Node<'t>,
    at: Position,
    class: Option<DefId>,
    params: Vec<Param>,
    yields: Yields,
    /// The decorators that may change its result, the outermost first.
    wrappers: Vec<ExprId>,
}

pub(super) struct Param {
    pub(super) name: Name,
    declared: ExprId,
    pub(super) value: ExprId,
    /// Its default, or else its annotation, where a framework may be told what to pass.
    given: ExprId,
    passing: Passing,
}

/// What a call gives if the function is a generator.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Iterator,
    Context,
    Value,
}

impl<'t> Reader<'_, '_, 't> {
    pub(super) fn function(
        &mut self,
        def: DefId,
        definition: Definition<'t>,
        class: Option<DefId>,
        flags: Flags,
        overload: Option<Definition<'t>>,
        wrappers: Vec<ExprId>,
    ) {
        let mut params = self.params(definition.node.field("parameters"));
        let this = class.map(|class| self.facts.expr(Expr::This(class)));
        let receiver = this.and_then(|this| match definition.receiver() {
            Receiver::None | Receiver::Extension => None,
            Receiver::Class => Some(self.facts.expr(Expr::TypeOf(this))),
            Receiver::Instance | Receiver::Property => Some(this),
        });
        if let (Some(receiver), Some(first)) = (receiver, params.first_mut()) {
            first.value = receiver;
        }
        if flags.has(Flags::TEST) || self.facts.facts.def(def).kind == DefKind::Fixture {
            for param in params.iter_mut().skip(receiver.iter().count()) {
                let provided = self.fixture(param.name, definition.name);
                if param.declared == ExprId::ABSENT {
                    param.value = self.facts.inferred(provided);
                }
            }
            self.fixtures_by_parameter(definition);
        }
        if receiver.is_some() && self.frame.has_bases {
            for param in params.iter_mut().filter(|param| param.value == ExprId::ABSENT) {
                param.value = self.facts.expr(Expr::Inherited { function: def, name: param.name });
            }
        }
        if flags.has(Flags::TEST) {
            self.test_hooks(this, definition.name);
        }
        let labelled: Vec<_> = params
            .iter()
            .map(|param| self.facts.expr(Expr::Labelled { label: param.name, value: param.declared }))
            .collect();
        self.facts.def_mut(def).params = self.facts.list(&labelled);
        self.facts.set_passing(def, &params.iter().map(|param| param.passing).collect::<Vec<_>>());

        let yields = match self.facts.facts.def(def).kind {
            DefKind::Fixture => Yields::Value,
            _ if definition.decorator(|name| name.ends_with("contextmanager")).is_some() => Yields::Context,
            _ => Yields::Iterator,
        };
        if let Some(result) = definition.node.field("return_type").or_else(|| overload?.node.field("return_type")) {
            let declared = self.annotation(result);
            let is_generator =
                yields != Yields::Iterator && definition.node.descendants().any(|node| node.kind() == "yield");
            let result = if is_generator {
                let item = self.item_of(declared);
                self.generator(yields, item)
            } else {
                declared
            };
            self.facts.def_mut(def).declared = self.decorated(result, &wrappers);
        }
        if let Some(node) = definition.node.field("body") {
            self.frame.waiting.push(Body {
                node,
                at: self.facts.at,
                class: class.or(self.frame.class),
                params,
                yields,
                wrappers,
            });
        }
    }

    pub(super) fn params(&mut self, list: Option<Node<'_>>) -> Vec<Param> {
        let mut params: Vec<Param> = Vec::new();
        let mut by = By::Either;
        for node in children_of(list) {
            match node.kind() {
                "positional_separator" => params.iter_mut().for_each(|param| param.passing.by = By::Position),
                "keyword_separator" => by = By::Keyword,
                _ => {}
            }
            let Some(name) =
                std::iter::successors(Some(node), |part| part.first()).find(|part| part.kind() == "identifier")
            else {
                continue;
            };
            let declared = node.field("type").map_or(ExprId::ABSENT, |written| self.annotation(written));
            let default = node.field("value").map(|value| self.expr(value));
            let mut passing = Passing { by, is_required: default.is_none() };
            let value = match default {
                _ if node.text().starts_with("**") => {
                    passing = Passing { by: By::KeywordRest, is_required: false };
                    let key = self.facts.standard("str", &[]);
                    self.facts.standard("dict", &[key, declared])
                }
                _ if node.text().starts_with('*') => {
                    (passing, by) = (Passing::REST, By::Keyword);
                    self.facts.standard("tuple", &[declared])
                }
                Some(default) if declared == ExprId::ABSENT => {
                    let either = self.facts.union(&[default, ExprId::ABSENT]);
                    self.facts.inferred(either)
                }
                _ => declared,
            };
            params.push(Param { name: name.name(), declared, value, given: default.unwrap_or(declared), passing });
        }
        params
    }

    pub(super) fn read_bodies(&mut self, bodies: Vec<Body<'t>>) {
        for body in bodies {
            let def = body.at.def;
            self.facts.at = body.at;
            self.push_frame(FrameKind::Function, def, body.class);
            self.facts.open_body();
            let has_receiver = self.facts.facts.def(def).kind.has_receiver();
            for (index, param) in body.params.into_iter().enumerate() {
                let is_named = !matches!(param.passing.by, By::Rest | By::KeywordRest) && (index > 0 || !has_receiver);
                let seen =
                    if is_named { self.facts.parameter(param.name, param.value, param.given) } else { param.value };
                self.frame.locals.set(param.name, seen);
                if param.declared != ExprId::ABSENT {
                    self.frame.declared.insert(param.name, param.value);
                }
            }
            self.block(body.node);
            if self.facts.facts.def(def).declared == ExprId::ABSENT {
                let result = if self.frame.yielded.is_empty() {
                    self.facts.union(&self.frame.returned)
                } else {
                    let item = self.facts.union(&self.frame.yielded);
                    self.generator(body.yields, item)
                };
                self.facts.def_mut(def).value = self.decorated(result, &body.wrappers);
            }
            let nested = std::mem::take(&mut self.frame.waiting);
            self.read_bodies(nested);
            self.facts.at = body.at;
            let result = self.facts.union(&[&self.frame.returned[..], &self.frame.yielded].concat());
            self.facts.close_body(def, result, body.node);
            self.pop_frame();
        }
    }

    fn decorated(&mut self, result: ExprId, wrappers: &[ExprId]) -> ExprId {
        wrappers.iter().rfold(result, |result, &decorator| {
            let function = self.facts.callable(&[], result);
            let replacement = self.facts.call(decorator, &[function]);
            let wrapper = self.facts.call(replacement, &[]);
            self.facts.expr(Expr::Decorated { wrapper, result })
        })
    }

    fn generator(&mut self, yields: Yields, item: ExprId) -> ExprId {
        match yields {
            Yields::Iterator => self.facts.standard("Iterator", &[item]),
            Yields::Context => self.facts.standard("ContextManager", &[item]),
            Yields::Value => item,
        }
    }
}
