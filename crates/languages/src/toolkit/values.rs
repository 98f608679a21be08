//! Records what is written of values beside their types.

use lodemap_model::facts::{Body, DefId, Expr, ExprId, List, Role, Written};
use lodemap_model::{Name, Span};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::syntax::Node;

/// A longer string is no path and no name.
const MAX_TEXT_BYTES: usize = 200;
/// A longer literal is data.
pub(crate) const MAX_ITEMS: usize = 2000;

#[derive(Default)]
pub(super) struct Recording {
    texts: FxHashMap<(Name, ExprId), ExprId>,
    flags: [Option<ExprId>; 2],
    /// For each body around this point, its first site and its parameters so far.
    open: Vec<(usize, Vec<ExprId>)>,
    /// They are kept apart, so that the index of a closure's body holds once these are sorted.
    functions: Vec<Body>,
}

impl Builder {
    /// A string of the type `ty`. One space may part a method from its path, and with more it is prose.
    pub(crate) fn text(&mut self, ty: ExprId, text: &str) -> ExprId {
        let is_prose = text.bytes().filter(u8::is_ascii_whitespace).nth(1).is_some();
        let is_template = || text.contains("{%");
        if text.len() > MAX_TEXT_BYTES || is_prose && !is_template() {
            return ty;
        }
        let key = (Name::of(text), ty);
        if let Some(&known) = self.recording.texts.get(&key) {
            return known;
        }
        let texts = &mut self.facts.values.texts;
        let span = Span::from(texts.len()..texts.len() + text.len());
        texts.push_str(text);
        let id = self.written(ty, Written::Text(span));
        self.recording.texts.insert(key, id);
        id
    }

    pub(crate) fn flag(&mut self, ty: ExprId, flag: bool) -> ExprId {
        let id = self.recording.flags[usize::from(flag)].unwrap_or_else(|| self.written(ty, Written::Flag(flag)));
        *self.recording.flags[usize::from(flag)].insert(id)
    }

    pub(crate) fn joined(&mut self, ty: ExprId, parts: &[ExprId]) -> ExprId {
        self.listing(ty, parts, Written::Joined)
    }

    pub(crate) fn items(&mut self, ty: ExprId, items: &[ExprId]) -> ExprId {
        self.listing(ty, items, Written::Items)
    }

    pub(crate) fn fields(&mut self, ty: ExprId, fields: &[(Name, ExprId)]) -> ExprId {
        let known = fields.iter().filter(|(_, value)| *value != ExprId::ABSENT);
        let fields: Vec<_> = known.map(|&(label, value)| self.expr(Expr::Labelled { label, value })).collect();
        if fields.is_empty() { ty } else { self.listing(ty, &fields, Written::Fields) }
    }

    /// A value that has the type `declared`.
    pub(crate) fn typed(&mut self, declared: ExprId, value: ExprId) -> ExprId {
        if value == ExprId::ABSENT { declared } else { self.written(declared, Written::Same(value)) }
    }

    /// A call that stands in the text. Two such calls may make two objects, so each is an expression of its own.
    pub(crate) fn written_call(&mut self, callee: ExprId, args: &[ExprId]) -> ExprId {
        let args = self.list(args);
        self.fresh(Expr::Call { callee, args })
    }

    pub(crate) fn hold(&mut self, variable: DefId, value: ExprId) {
        if value != ExprId::ABSENT {
            self.facts.values.held.push((variable, value));
        }
    }

    /// Records a decorator of the current definition.
    pub(crate) fn mark(&mut self, decorator: ExprId) {
        self.facts.values.marks.push((self.at.def, decorator));
    }

    /// Records an annotation, an attribute or a bare decorator of the current definition, as if it were a call.
    pub(crate) fn annotate(&mut self, path: ExprId, args: &[ExprId], at: Node<'_>) {
        let call = self.written_call(path, args);
        self.mark(call);
        self.site(Role::Annotation, call, at);
    }

    pub(crate) fn open_body(&mut self) {
        self.recording.open.push((self.facts.sites.len(), Vec::new()));
    }

    /// The next parameter of the open body, as its code sees it. It has the type `ty`.
    pub(crate) fn parameter(&mut self, label: Name, ty: ExprId, default: ExprId) -> ExprId {
        let value = match default {
            ExprId::ABSENT => self.fresh(self.facts.expr(ty)),
            _ => self.written(ty, Written::Same(default)),
        };
        let labelled = self.fresh(Expr::Labelled { label, value });
        self.recording.open.last_mut().into_iter().for_each(|(_, params)| params.push(labelled));
        value
    }

    /// Ends the open body as that of a definition.
    pub(crate) fn close_body(&mut self, def: DefId, result: ExprId, code: Node<'_>) {
        let body = self.body(Some(def), result, code);
        self.recording.functions.push(body);
    }

    /// Ends the open body as that of a closure of the type `ty`, and returns the closure.
    pub(crate) fn close_closure(&mut self, ty: ExprId, result: ExprId, code: Node<'_>) -> ExprId {
        let body = self.body(None, result, code);
        self.facts.values.bodies.push(body);
        self.written(ty, Written::Closure(self.facts.values.bodies.len() as u32 - 1))
    }

    /// Ends the open body as that of a mere signature.
    pub(crate) fn drop_body(&mut self) {
        self.recording.open.pop();
    }

    pub(super) fn finish_values(&mut self) {
        let values = &mut self.facts.values;
        self.recording.functions.sort_by_key(|body| body.def);
        values.bodies.append(&mut self.recording.functions);
        values.marks.sort_by_key(|&(def, _)| def);
        values.held.sort_by_key(|&(def, _)| def);
    }

    fn body(&mut self, def: Option<DefId>, result: ExprId, code: Node<'_>) -> Body {
        let (start, params) = self.recording.open.pop().unwrap_or_default();
        Body {
            def,
            owner: self.at.owner,
            params: self.list(&params),
            result,
            sites: List { start: start as u32, len: self.facts.sites.len().saturating_sub(start) as u32 },
            first_line: self.line(code.span().start),
            last_line: self.line(code.span().end),
        }
    }

    fn listing(&mut self, ty: ExprId, items: &[ExprId], make: fn(List) -> Written) -> ExprId {
        if items.len() > MAX_ITEMS {
            return ty;
        }
        let list = self.list(items);
        self.written(ty, make(list))
    }

    fn written(&mut self, ty: ExprId, written: Written) -> ExprId {
        let id = self.fresh(self.facts.expr(ty));
        self.facts.values.written.push((id, written));
        id
    }

    fn fresh(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }
}
