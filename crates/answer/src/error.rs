//! Why a request got no answer, and how to mend it.

use lodemap_analysis::clip;
use serde::Serialize;
use serde_json::json;

use crate::{Channel, Code, Form, Step, Text, json_line};

/// An error may always take this much, so that its mend is not lost to a budget that is itself the mistake.
const LEAST_BUDGET: usize = 500;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    mend: String,
    steps: Vec<Step>,
    candidates: Vec<String>,
    /// What the text form starts with, whatever the budget.
    view: Box<str>,
}

impl Error {
    /// `message` gives the cause and `mend` what to do about it. Both start in lower case and end without a stop.
    pub fn new(code: Code, message: impl Into<String>, mend: impl Into<String>) -> Error {
        Error {
            code,
            message: message.into(),
            mend: mend.into(),
            steps: Vec::new(),
            candidates: Vec::new(),
            view: Box::default(),
        }
    }

    /// Ends the mend with a request to make.
    pub fn with_step(mut self, step: Step) -> Error {
        self.steps.push(step);
        self
    }

    /// Lists what the caller may have meant.
    pub fn with_candidates(mut self, candidates: Vec<String>) -> Error {
        self.candidates = candidates;
        self
    }

    /// Shows a person how things stand now, above the refusal.
    pub fn with_view(self, view: &str) -> Error {
        Error { view: format!("{}\n\n", view.trim_end()).into(), ..self }
    }

    /// Names the roots in each step, as by [`Step::within`].
    pub fn within(self, roots: &[String]) -> Error {
        Error { steps: self.steps.into_iter().map(|step| step.within(roots)).collect(), ..self }
    }

    /// In the form that was asked for, and within the budget: the candidates go first, and then the longer text is cut.
    pub fn render(&self, form: &Form) -> String {
        if form.is_for_page {
            return self.to_page();
        }
        let channel = form.channel;
        let budget = if form.budget == 0 { usize::MAX } else { form.budget.max(LEAST_BUDGET) };
        let next = self.next(channel);
        let mut shown = Error { mend: next.clone(), steps: Vec::new(), ..self.clone() };
        loop {
            let body = if form.json { shown.to_json(channel) } else { shown.to_text(channel) };
            if body.len() <= budget {
                return if form.json { body } else { format!("{}{body}", self.view) };
            }
            if shown.candidates.pop().is_some() {
                let dropped = self.candidates.len() - shown.candidates.len();
                shown.mend = format!("{next}; a larger budget lists {dropped} more");
            } else {
                let longer = if shown.message.len() > shown.mend.len() { &mut shown.message } else { &mut shown.mend };
                *longer = clip(longer, longer.chars().count() * 3 / 4 - 1).into_owned();
            }
        }
    }

    pub fn to_text(&self, channel: Channel) -> String {
        let mut out = Text::default();
        out.prose(&format!("error[{}]: {}", self.code.as_str(), self.message));
        for candidate in &self.candidates {
            out.line(format_args!("  {candidate}"));
        }
        out.line(format_args!("next: {}", self.next(channel)));
        out.into_string()
    }

    pub fn to_json(&self, channel: Channel) -> String {
        #[derive(Serialize)]
        struct Wire<'a> {
            code: &'static str,
            message: &'a str,
            next: String,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            candidates: &'a [String],
        }
        #[derive(Serialize)]
        struct Envelope<'a> {
            error: Wire<'a>,
        }
        let error = Wire {
            code: self.code.as_str(),
            message: &self.message,
            next: self.next(channel),
            candidates: &self.candidates,
        };
        json_line(&Envelope { error })
    }

    /// The steps stand apart from the mend, so that the page can offer each as a link or as a command.
    fn to_page(&self) -> String {
        let Error { code, message, mend, steps, candidates, .. } = self;
        let steps: Vec<_> = steps.iter().filter_map(Step::to_page).collect();
        let error =
            json!({"code": code.as_str(), "message": message, "next": mend, "steps": steps, "candidates": candidates});
        json_line(&json!({"error": error}))
    }

    /// The mend, with its steps.
    pub fn next(&self, channel: Channel) -> String {
        let steps: Vec<String> = self.steps.iter().map(|step| step.spell(channel)).collect();
        if steps.is_empty() { self.mend.clone() } else { format!("{}: {}", self.mend, steps.join(" or ")) }
    }
}
