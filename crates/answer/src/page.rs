//! Lists that `--offset`, `--limit` and the budget may shorten.

use std::cell::Cell;
use std::ops::Deref;

use serde::{Serialize, Serializer};

use crate::{Result, Sheet, Step};

/// No item takes fewer bytes, which bounds how many are worth making for a budget.
const LEAST_ITEM_BYTES: usize = 8;

/// A stretch of a list. It reads and serialises as the items that are shown.
#[derive(Debug)]
pub struct Page<T> {
    items: Vec<T>,
    pub window: Window,
}

/// How much of a list or of some source is shown. An answer hands these to the budget, which narrows them.
#[derive(Debug)]
pub struct Window {
    what: &'static str,
    total: usize,
    offset: usize,
    /// How many items were made, from the offset on.
    pub held: usize,
    /// How many of those the budget has left.
    pub shown: Cell<usize>,
    /// Its items are lines of source.
    pub is_source: bool,
    /// How many of the items that were made, from the first, give way only after all else in the answer has.
    pub(crate) urgent: usize,
    rest: Rest,
}

/// Where the items that are not shown can be had.
#[derive(Debug)]
pub enum Rest {
    /// From this request, or another that has the same list, at a later offset.
    Later(Step),
    /// From a request that has them in another order.
    Among(Step),
}

/// What an answer left out, and how to get it.
#[derive(Debug, Serialize)]
pub(crate) struct Omitted {
    pub(crate) what: &'static str,
    pub(crate) count: usize,
    pub(crate) next: String,
}

impl Sheet<'_> {
    /// The stretch of `items` that was asked for, of `default_limit` items (0: all) unless `--limit` says otherwise.
    ///
    /// `what` is a plural noun. `wire` is only called for items that may be shown, so it can afford to read source.
    pub fn page<I, T>(
        &self,
        what: &'static str,
        items: Vec<I>,
        default_limit: usize,
        wire: impl FnMut(I) -> Result<T>,
    ) -> Result<Page<T>> {
        self.page_of(Step::again(), what, items, default_limit, wire)
    }

    /// Like [`Sheet::page`], for a request that must not be repeated: `request` gives the rest.
    pub fn page_of<I, T>(
        &self,
        request: Step,
        what: &'static str,
        items: Vec<I>,
        default_limit: usize,
        wire: impl FnMut(I) -> Result<T>,
    ) -> Result<Page<T>> {
        let limit = self.list_limit(default_limit);
        Page::cut(Window::new(what, items.len(), self.form.offset, limit, Rest::Later(request)), items, wire)
    }

    /// The start of a list that another request gives in full, whatever `--offset` says.
    pub fn preview<I, T>(
        &self,
        what: &'static str,
        items: Vec<I>,
        default_limit: usize,
        rest: Rest,
        wire: impl FnMut(I) -> Result<T>,
    ) -> Result<Page<T>> {
        Page::cut(Window::new(what, items.len(), 0, self.list_limit(default_limit), rest), items, wire)
    }

    pub(crate) fn list_limit(&self, default: usize) -> usize {
        let limit = match self.form.limit.unwrap_or(default) {
            0 => usize::MAX,
            limit => limit,
        };
        if self.budget_bounds_lists() { limit.min(self.budget() / LEAST_ITEM_BYTES + 1) } else { limit }
    }
}

impl<T> Page<T> {
    /// The stretch of `items` that `window` holds.
    pub fn cut<I>(
        window: Window,
        items: impl IntoIterator<Item = I>,
        wire: impl FnMut(I) -> Result<T>,
    ) -> Result<Page<T>> {
        let items = items.into_iter().skip(window.offset).take(window.held).map(wire).collect::<Result<_>>()?;
        Ok(Page { items, window })
    }

    /// Has the budget spare the first `count` items of the whole list for as long as it can.
    pub fn urgent(mut self, count: usize) -> Page<T> {
        self.window.urgent = count.saturating_sub(self.window.offset).min(self.window.held);
        self
    }

    /// The length of the whole list.
    pub fn total(&self) -> usize {
        self.window.total
    }
}

impl Window {
    pub fn new(what: &'static str, total: usize, offset: usize, limit: usize, rest: Rest) -> Window {
        let held = total.saturating_sub(offset).min(limit);
        Window { what, total, offset, held, shown: Cell::new(held), is_source: false, urgent: 0, rest }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// What this request pages through keeps an item, so that paging always advances.
    pub(crate) fn narrow(&self, items: usize) {
        let least = usize::from(matches!(&self.rest, Rest::Later(step) if step.is_again()));
        self.shown.set(items.max(least).min(self.held));
    }

    pub(crate) fn omitted(&self, sheet: &Sheet) -> Option<Omitted> {
        let end = self.offset.saturating_add(self.shown.get());
        let (count, step) = match &self.rest {
            Rest::Among(step) => (self.total - end, step.clone()),
            Rest::Later(step) if self.offset >= self.total => {
                (self.total, step.clone().option("offset", 0).why("the offset is past the end"))
            }
            Rest::Later(step) if end == 0 => (self.total, step.clone()),
            Rest::Later(step) => (self.total - end, step.clone().option("offset", end)),
        };
        (count > 0).then(|| Omitted { what: self.what, count, next: sheet.spell(step) })
    }
}

impl Omitted {
    /// A line for each request, with all that it gives.
    pub(crate) fn lines(all: &[Omitted]) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, Omitted { next, .. }) in all.iter().enumerate() {
            if all[..index].iter().all(|earlier| earlier.next != *next) {
                let given = all.iter().filter(|omitted| omitted.next == *next);
                let counts: Vec<_> = given.map(|Omitted { what, count, .. }| format!("{what} ({count})")).collect();
                lines.push(format!("more {}: {next}", counts.join(", ")));
            }
        }
        lines
    }
}

impl<T> Deref for Page<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.window.shown.get()]
    }
}

impl<T: Serialize> Serialize for Page<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}
