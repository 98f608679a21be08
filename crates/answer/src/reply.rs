//! Turning an answer into the bytes that are sent, within the budget.

use serde::Serialize;

use crate::page::Omitted;
use crate::{Channel, Code, Error, Result, Sheet, Step, Text, Window, json_line};

/// Under pressure, an answer keeps this many lines of source for each item of a list.
const LINES_PER_ITEM: usize = 12;

/// What an operation found. It serialises as an object, to which the keys of [`Envelope`] are added.
pub trait Answer: Serialize {
    /// Writes the text form: terse, with `path:line` first.
    fn write(&self, out: &mut Text);

    /// The lists and excerpts that the budget may shorten. What they leave out is reported with the way to get it.
    fn windows(&self) -> Vec<&Window> {
        Vec::new()
    }

    /// The answer in a format of its own, for other programs. Nothing is added to it or cut from it.
    fn verbatim(&self) -> Option<String> {
        None
    }

    /// Whether the answer is that a check failed, for which the command exits with 1.
    fn failed(&self) -> bool {
        false
    }
}

/// The part of an answer that has nothing to add.
impl Answer for () {
    fn write(&self, _: &mut Text) {}
}

/// An answer as it is sent.
#[derive(Debug)]
pub struct Reply {
    pub body: String,
    /// What the body's format has no place for. The command line writes it to standard error.
    pub aside: String,
    pub failed: bool,
}

impl Reply {
    fn bytes(&self) -> usize {
        self.body.len() + self.aside.len()
    }
}

/// What every answer says beside its own keys.
#[derive(Serialize)]
struct Envelope<'a, A> {
    #[serde(flatten)]
    answer: &'a A,
    omitted: Vec<Omitted>,
    gaps: Vec<String>,
    next: Vec<String>,
    root: String,
    /// Null if the answer needed no map.
    revision: Option<String>,
    #[serde(skip)]
    names_root: bool,
}

impl Sheet<'_> {
    /// The bytes that `answer` would take if it were sent as it stands, for an operation that does its own packing.
    ///
    /// Where the budget bounds only source, it is the text form that is measured, so that both have the same source.
    pub fn measure(&self, answer: &impl Answer) -> usize {
        let body = if self.budget_bounds_lists() { self.render(answer) } else { self.envelope(answer).to_text() };
        body.len()
    }

    /// Renders an answer in the form that was asked for, within the budget.
    pub fn reply(&self, answer: &impl Answer) -> Result<Reply> {
        let reply = |body| Reply { body, aside: String::new(), failed: answer.failed() };
        match answer.verbatim().filter(|_| !self.form.json) {
            Some(body) if self.form.channel == Channel::Mcp && body.len() > self.budget() => {
                Err(self.too_small(body.len()))
            }
            Some(body) => {
                let mut out = Text::default();
                out.prose(&body);
                Ok(reply(out.into_string()))
            }
            None => self.fit(answer, || reply(self.render(answer))),
        }
    }

    /// The refusal of a budget that is less than `needed` bytes.
    pub(crate) fn too_small(&self, needed: usize) -> Error {
        let message = format!("the answer needs at least {needed} bytes, and the budget is {}", self.budget());
        Error::new(Code::BudgetTooSmall, message, "raise it").with_step(Step::again().option("budget", needed))
    }

    /// Narrows all windows together until what `render` makes of the answer fits. Urgent items go last.
    pub(crate) fn fit(&self, answer: &impl Answer, render: impl Fn() -> Reply) -> Result<Reply> {
        let whole = render();
        if whole.bytes() <= self.budget() {
            return Ok(whole);
        }

        let mut windows = answer.windows();
        windows.retain(|window| window.is_source || self.budget_bounds_lists());
        let items = |lines: usize| lines.saturating_sub(1).div_ceil(LINES_PER_ITEM);
        // The first lines are for the urgent items alone.
        let head_start = windows.iter().map(|window| window.urgent).max().unwrap_or(0) * LINES_PER_ITEM;
        let render_at = |lines: usize| {
            let shared = lines.saturating_sub(head_start).max(1);
            for window in &windows {
                let share = if window.is_source { shared } else { items(shared) };
                window.narrow(share.max(items(lines).min(window.urgent)));
            }
            render()
        };
        let mut best = render_at(1);
        // Where lists are not bounded, the budget is for source beyond the least.
        let room = self.budget().saturating_add(if self.budget_bounds_lists() { 0 } else { best.bytes() });
        if whole.bytes() <= room {
            return Ok(whole);
        }
        if best.bytes() > room {
            return Err(self.too_small(best.bytes().min(whole.bytes())));
        }

        // Bisects for the most lines that fit.
        let longest = windows.iter().map(|window| window.held).max().unwrap_or(0);
        let mut fits = 1;
        let mut over = head_start + longest * LINES_PER_ITEM + 1;
        while fits + 1 < over {
            let middle = fits.midpoint(over);
            let reply = render_at(middle);
            if reply.bytes() <= room {
                fits = middle;
                best = reply;
            } else {
                over = middle;
            }
        }
        Ok(best)
    }

    fn render(&self, answer: &impl Answer) -> String {
        let envelope = self.envelope(answer);
        if self.form.json { json_line(&envelope) } else { envelope.to_text() }
    }

    fn envelope<'a, A: Answer>(&self, answer: &'a A) -> Envelope<'a, A> {
        let suggestions = self.steps.borrow();
        let said = suggestions.iter().filter(|suggestion| self.form.json || !suggestion.is_obvious);
        Envelope {
            answer,
            omitted: answer.windows().iter().filter_map(|window| window.omitted(self)).collect(),
            gaps: self.all_gaps(),
            next: said.map(|suggestion| self.spell(suggestion.step.clone())).collect(),
            root: self.root.display().to_string(),
            revision: self.revision.get().cloned(),
            names_root: self.names_root.get(),
        }
    }
}

impl<A: Answer> Envelope<'_, A> {
    fn to_text(&self) -> String {
        let mut out = Text::default();
        self.answer.write(&mut out);
        let footer = self.footer();
        if !footer.is_empty() {
            out.blank();
            footer.iter().for_each(|line| out.line(line));
        }
        out.into_string()
    }

    fn footer(&self) -> Vec<String> {
        let mut lines = remarks(&self.omitted, &self.gaps);
        lines.extend(self.next.iter().map(|step| format!("next: {step}")));
        if self.names_root {
            lines.push(match &self.revision {
                Some(revision) => format!("root {}, revision {revision}", self.root),
                None => format!("root {}", self.root),
            });
        }
        lines
    }
}

/// The lines that say what an answer leaves out, and does not know.
pub(crate) fn remarks(omitted: &[Omitted], gaps: &[String]) -> Vec<String> {
    Omitted::lines(omitted).into_iter().chain(gaps.iter().map(|gap| format!("gap: {gap}"))).collect()
}
