//! The results of calls, and the frames in which functions run.

use lodemap_model::facts::{Binding, Body, Expr, ExprId, List, Values};
use lodemap_wiring::wire::{Code, Node};

use super::value::Passage;
use super::{Args, Folder, Foreign, Frame, Function, Instance, Kind, Made, Value};
use crate::Def;

/// A path or a router is followed through so many functions.
const MAX_CALL_DEPTH: usize = 8;
/// An object with more fields is a table, and no request.
const MAX_GLANCED_FIELDS: usize = 16;

/// What a function is given that makes it worth following.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interest {
    None,
    /// A router or a client.
    Hub,
    Path,
}

impl<'a> Folder<'_, 'a> {
    pub(super) fn call(&mut self, frame: &'a Frame<'a>, id: ExprId, callee: ExprId, args: List) -> Value<'a> {
        self.entered.insert(frame.facts.file);
        let around = self.position.replace((frame.facts.file, id));
        let function = self.callee(frame, callee);
        let args = self.args(frame, args);
        let args = self.with_extended(frame, callee, args, Self::fold);
        self.position = around;
        self.result(function, args, Node::of((frame.facts.file, id, frame.context)))
    }

    pub(super) fn callee(&mut self, frame: &'a Frame<'a>, callee: ExprId) -> Value<'a> {
        if let Some((extension, _)) = self.extension(frame, callee) {
            return self.value_of(extension);
        }
        let held = match frame.facts.expr(callee) {
            Expr::First(readings) if self.lent_hub(frame, callee).is_some() => frame.facts.list(readings).last(),
            _ => None,
        };
        let callee = self.fold(frame, held.copied().unwrap_or(callee));
        self.whole(callee)
    }

    pub(super) fn args(&mut self, frame: &'a Frame<'a>, list: List) -> Args<'a> {
        self.args_by(frame, list, Self::fold)
    }

    /// Those of a function that is followed for some of them. An object that a call returns is not worked out further.
    pub(super) fn told_args(&mut self, frame: &'a Frame<'a>, list: List) -> Args<'a> {
        self.args_by(frame, list, |this, frame, id| match this.glance(|this| this.fold(frame, id)) {
            seen @ Value { kind: Kind::Unknown | Kind::Instance(&Instance { args: None, .. }), code: None, .. } => seen,
            _ => this.fold(frame, id),
        })
    }

    pub(super) fn args_by(
        &mut self,
        frame: &'a Frame<'a>,
        list: List,
        fold: fn(&mut Self, &'a Frame<'a>, ExprId) -> Value<'a>,
    ) -> Args<'a> {
        let mut args = Vec::new();
        for &id in frame.facts.list(list) {
            let value = fold(self, frame, id);
            match (frame.facts.expr(id), self.whole(value)) {
                (Expr::Spread(_), Value { kind: Kind::Items(items), .. }) if self.pay(items.len()) => {
                    args.extend(items.iter().map(|&item| (None, item)));
                }
                (Expr::Labelled { label, .. }, value) => args.push((Some(label), value)),
                (_, value) => args.push((None, value)),
            }
        }
        Args(self.arena.alloc_slice_copy(&args))
    }

    pub(crate) fn args_of(&self, values: &[Value<'a>]) -> Args<'a> {
        Args(self.arena.alloc_slice_fill_iter(values.iter().map(|&value| (None, value))))
    }

    /// `node` is that of what the call makes.
    pub(crate) fn result(&mut self, callee: Value<'a>, args: Args<'a>, node: Node) -> Value<'a> {
        // A function that is given texts first is more likely made from them than wrapped.
        let wrapped = args.values().rev().find_map(|value| value.code);
        let is_function_first = args.at(0).code.is_some() && args.at(0).class().is_none();
        let is_wrapper = is_function_first || args.positional().all(|value| value.text().is_none());
        let made = match callee.kind {
            Kind::Foreign(foreign) => {
                let call = self.foreign_call(foreign, args, node);
                if let Some(known) = self.string_result(call).or_else(|| self.frameworks.result(self, call)) {
                    return known;
                }
                Value::running(Kind::Foreign(call), wrapped)
            }
            Kind::Class(class) => self.instance(class, Some(args), node),
            Kind::Function(function) => {
                let returned = self.returned(function, args, node);
                let router = args.values().find(|&value| self.is_hub(value));
                match (returned.code, router) {
                    // Middleware around a router leaves it a router.
                    (Some(_), Some(router)) if !self.is_hub(returned) => Value { code: callee.code, ..router },
                    (Some(Code { lines: None, .. }), _) if wrapped.is_none() => return returned,
                    (Some(_), _) => Value { code: wrapped.filter(|_| is_wrapper).or(callee.code), ..returned },
                    (None, _) if matches!(returned.kind, Kind::Unknown | Kind::Instance(_) | Kind::Fields(..)) => {
                        Value { code: wrapped.filter(|_| is_wrapper), ..returned }
                    }
                    (None, _) => returned,
                }
            }
            _ => Value::running(Kind::Unknown, wrapped),
        };
        if self.is_glancing || made.text().is_some() {
            return made;
        }
        Value { passage: Some(self.alloc(Passage::Call { callee, args })), ..made }
    }

    pub(super) fn foreign_call(&self, callee: &'a Foreign<'a>, args: Args<'a>, node: Node) -> &'a Foreign<'a> {
        let named = match callee.made {
            Made::Not => *callee,
            _ => Foreign { name: Foreign::CALL, on: Kind::Foreign(callee).into(), ..*callee },
        };
        self.alloc(Foreign { made: Made::ByCall, args, node, ..named })
    }

    /// What a function returns, or else some value of the type that it declares.
    fn returned(&mut self, function: &'a Function<'a>, args: Args<'a>, node: Node) -> Value<'a> {
        let declared = |this: &mut Self| {
            function.def.inspect(|&def| this.read_header(def));
            let frame = this.alloc(Frame::of(function.facts));
            let value = this.fold(frame, function.def.map_or(ExprId::ABSENT, |def| def.get().declared));
            this.renumbered(value, node)
        };
        if self.is_glancing && !std::ptr::eq(function.facts, self.file) {
            return declared(self);
        }
        let value = self.inside(function, args, |this, frame, body| this.fold(frame, body.result));
        value.filter(|value| value.is_known()).unwrap_or_else(|| declared(self))
    }

    /// Does something in a frame of the function, unless it is being run already.
    pub(super) fn inside<T>(
        &mut self,
        function: &'a Function<'a>,
        args: Args<'a>,
        work: impl FnOnce(&mut Self, &'a Frame<'a>, &'a Body) -> T,
    ) -> Option<T> {
        let body = function.body?;
        let key = (function.facts.file, body.sites.start ^ body.result.0.rotate_left(16));
        if self.running.contains(&key) || self.running.len() == MAX_CALL_DEPTH {
            self.doubts += 1;
            return None;
        }
        // A closure is read with the code around it.
        self.read_part(function.facts, |facts| facts.body_part(body.def?));
        let frame = self.frame(function, body, args);
        self.running.push(key);
        let result = work(self, frame, body);
        self.running.pop();
        Some(result)
    }

    fn frame(&mut self, function: &'a Function<'a>, body: &'a Body, args: Args<'a>) -> &'a Frame<'a> {
        let Function { facts, outer, this, .. } = *function;
        self.entered.insert(facts.file);
        let mut positional = args.positional();
        let bind = |&param: &ExprId| {
            let Expr::Labelled { label, value } = facts.expr(param) else { return None };
            let is_last = facts.list(body.params).last() == Some(&param);
            let is_its = |keyword| keyword == Some(label) || is_last && keyword == Some(Binding::TRAILING);
            let by_keyword = args.0.iter().find(|&&(keyword, _)| is_its(keyword)).map(|&(_, value)| value);
            let given = by_keyword.or_else(|| match label {
                Values::RECEIVER => body.def.map(|_| this),
                _ => positional.next(),
            });
            Some((value, given?))
        };
        let bound: Vec<_> = facts.list(body.params).iter().filter_map(bind).collect();
        let mut context = outer.map_or_else(Node::default, |outer| outer.context);
        for value in args.values() {
            match value.kind {
                Kind::Text(text) if text.contains('/') => context = Node::of((context, text)),
                Kind::Foreign(hub) if self.is_hub(value) => context = Node::of((context, hub.node)),
                _ => {}
            }
        }
        let spot = outer.and_then(|outer| outer.spot);
        self.alloc(Frame { facts, outer, bound: self.arena.alloc_slice_copy(&bound), this, context, spot })
    }

    /// The frame in which a class's fields are assigned: that of its constructor, if it is known what that was given.
    pub(super) fn frame_of_fields(&mut self, class: Def<'a>, this: Value<'a>) -> &'a Frame<'a> {
        let plain = self.frame_for(class);
        let Kind::Instance(&Instance { args, .. }) = this.kind else { return plain };
        let name = self.names.constructor();
        let is_constructor = |member: &Def<'_>| Some(member.get().name) == name;
        let constructor = args.and_then(|_| class.members().find(is_constructor));
        match constructor.and_then(|constructor| class.facts.values.body_of(constructor.id)).zip(args) {
            Some((body, args)) => {
                let function = Function { facts: class.facts, def: None, body: Some(body), outer: None, this };
                self.frame(self.alloc(function), body, args)
            }
            None => self.alloc(Frame { this, ..*plain }),
        }
    }

    /// What each parameter of a function has as its default or its annotation.
    pub(crate) fn parameters(&mut self, function: Def<'a>) -> Vec<Value<'a>> {
        let frame = self.frame_for(function);
        let params =
            function.facts.values.body_of(function.id).map_or(&[][..], |body| function.facts.list(body.params));
        params.iter().map(|&param| self.fold(frame, param)).collect()
    }

    /// The code that answers when a value is called. That of an object is the method `by`, or else its class.
    pub(crate) fn handler(&mut self, value: Value<'a>, by: &str) -> Option<Code> {
        match value.kind {
            Kind::Instance(instance) if value.code.is_none() => {
                self.get(value, by).and_then(|method| method.code).or(self.value_of(instance.class).code)
            }
            _ => value.code,
        }
    }

    pub(super) fn interest(&mut self, value: Value<'a>, is_outermost: bool) -> Interest {
        match value.kind {
            // A template is followed to where it is rendered, as a path is to where it is requested.
            Kind::Text(text) if text.contains(['/', lodemap_wiring::wire::BY_NAME]) || text.contains("{%") => {
                Interest::Path
            }
            Kind::Items(items) if is_outermost => {
                let items = items.iter().take(super::GLANCED_ITEMS);
                items.map(|&item| self.interest(item, false)).max().unwrap_or(Interest::None)
            }
            Kind::Fields(frame, fields) if is_outermost && fields.len as usize <= MAX_GLANCED_FIELDS => {
                let of_field = |&field: &ExprId| match frame.facts.expr(field) {
                    Expr::Labelled { label: Binding::REST, value } => {
                        self.in_spread(frame, value, |this, spread| Some(this.interest(spread, true)))
                    }
                    _ => {
                        let value = self.fold(frame, field);
                        Some(self.interest(value, false))
                    }
                };
                frame.facts.list(fields).iter().filter_map(of_field).max().unwrap_or(Interest::None)
            }
            _ if self.is_hub(value) => Interest::Hub,
            _ => Interest::None,
        }
    }

    pub(super) fn is_hub(&self, value: Value<'a>) -> bool {
        value.foreign().is_some_and(|foreign| foreign.made != Made::Not && self.frameworks.is_hub(foreign))
    }
}
