//! The answers to several requests as one reply, within one budget.

use serde::Serialize;

use crate::{Answer, Code, Error, Form, Reply, Result, Sheet, Step, Text, clip};

const MAX_HEADING_CHARS: usize = 200;

/// What the text has below the last answer: the root, if that is to be named.
#[derive(Serialize)]
struct Ending {}

impl Answer for Ending {
    fn write(&self, _: &mut Text) {}
}

impl Sheet<'_> {
    /// Answers each of `subjects`, in order. One that is refused has its error in its place, and fails the reply.
    ///
    /// `request` asks about one subject alone, and `answer` does so in the form that it is given.
    pub fn reply_to_each(
        &self,
        subjects: &[String],
        request: impl Fn(&str) -> Step,
        answer: impl Fn(&str, Form) -> Result<Reply>,
    ) -> Result<Reply> {
        let part = |subject: &str, budget: usize| {
            let form = Form { budget, request: Some(request(subject)), ..self.form.clone() };
            answer(subject, form.clone()).or_else(|error| refusal(error, request(subject), &form))
        };
        let frame = self.join(subjects, &vec![""; subjects.len()])?.len();
        let mut parts = subjects.iter().map(|subject| part(subject, self.form.budget)).collect::<Result<Vec<_>>>()?;

        if self.form.budget > 0 {
            // The shortest go first, so that what they leave of their shares is for the longer ones.
            let mut order: Vec<_> = (0..parts.len()).collect();
            order.sort_by_key(|&index| parts[index].body.len());
            let mut room = self.budget().saturating_sub(frame);
            for (served, index) in order.into_iter().enumerate() {
                let share = (room / (parts.len() - served)).max(1);
                if parts[index].body.len() > share {
                    parts[index] = part(&subjects[index], share)?;
                }
                // Where the budget bounds only source, an answer may be longer than its share.
                let taken = parts[index].body.len();
                room = room.saturating_sub(if self.budget_bounds_lists() { taken } else { taken.min(share) });
            }
        }

        let body = self.join(subjects, &parts.iter().map(|part| part.body.as_str()).collect::<Vec<_>>())?;
        if body.len() > self.budget() && self.budget_bounds_lists() {
            let message = format!("{} bytes cannot hold {} answers", self.budget(), subjects.len());
            return Err(Error::new(Code::BudgetTooSmall, message, "raise the budget, or ask about fewer"));
        }
        Ok(Reply { body, aside: String::new(), failed: parts.iter().any(|part| part.failed) })
    }

    fn join(&self, subjects: &[String], bodies: &[&str]) -> Result<String> {
        if self.form.json {
            let answers: Vec<_> = bodies.iter().map(|body| body.trim_end()).collect();
            return Ok(format!("{{\"answers\":[{}]}}\n", answers.join(",")));
        }
        let headed = |(subject, body): (&String, &&str)| {
            let mut heading = Text::default();
            heading.line(format_args!("== {}", clip(subject, MAX_HEADING_CHARS)));
            heading.into_string() + body
        };
        let mut parts: Vec<_> = subjects.iter().zip(bodies).map(headed).collect();
        parts.extend(Some(self.reply(&Ending {})?.body).filter(|ending| !ending.is_empty()));
        Ok(parts.join("\n"))
    }
}

/// An error in the place of one answer. One that is not about its request ends them all.
fn refusal(error: Error, request: Step, form: &Form) -> Result<Reply> {
    let error = match error.code {
        Code::BudgetTooSmall => {
            Error::new(error.code, "its share of the budget is too small", "ask alone").with_step(request)
        }
        Code::UnknownTarget | Code::AmbiguousTarget | Code::InvalidArgument | Code::InputTooLong => error,
        _ => return Err(error),
    };
    Ok(Reply { body: error.within(&form.named_roots).render(form), aside: String::new(), failed: true })
}
