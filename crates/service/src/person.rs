//! A person's commands need the role to be given, or someone at a terminal.

use lodemap_answer::{Code, Error, Result, Text};
use lodemap_ledger::Role;

use crate::{Call, Context, Options};

/// Puts a question to whoever is at the terminal, and gives the line that they type, or nothing at the end of input.
pub type Ask<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub(crate) struct Consent {
    /// On a terminal, do not ask
    #[arg(long)]
    yes: bool,
}

#[derive(Debug, clap::Args, serde::Deserialize)]
pub(crate) struct Shown {
    /// Refuse unless all is still as in the answer that gave this as `shown`
    #[arg(long, value_name = "FINGERPRINT")]
    shown: Option<String>,
}

impl Shown {
    /// Whether the fingerprint that was given, and that of what the terminal showed, are both the present one.
    pub(crate) fn agrees(&self, asked_about: Option<&String>, now: &str) -> bool {
        self.shown.iter().chain(asked_about).all(|then| then.trim() == now)
    }
}

impl Consent {
    /// Runs `decide` as a person. Unless that role was given, `question` is put on the terminal first.
    pub(crate) fn given<T>(
        &self,
        cx: &Context,
        command: &str,
        terminal: Option<Ask>,
        question: impl FnOnce(&mut Text) -> Result<()>,
        decide: impl FnMut(&Context) -> Result<T>,
    ) -> Result<T> {
        self.confirm(cx.needs_asking(command, terminal)?, question)?;
        cx.as_person(decide)
    }

    /// Like [`Consent::given`], for a decision on what a person has to see. A role does not stand for having seen it.
    pub(crate) fn given_on_sight<T>(
        &self,
        cx: &Context,
        command: &str,
        terminal: Option<Ask>,
        shown: &Shown,
        question: impl FnOnce(&mut Text) -> Result<()>,
        decide: impl FnMut(&Context) -> Result<T>,
    ) -> Result<T> {
        let is_unseen = shown.shown.is_none() && !cx.options.json;
        self.confirm(cx.needs_asking(command, terminal)?.or(terminal.filter(|_| is_unseen)), question)?;
        cx.as_person(decide)
    }

    fn confirm(&self, terminal: Option<Ask>, question: impl FnOnce(&mut Text) -> Result<()>) -> Result<()> {
        let Some(ask) = terminal.filter(|_| !self.yes) else { return Ok(()) };
        let mut text = Text::default();
        question(&mut text)?;
        let answer = ask(&format!("{} [y/N] ", text.into_string().trim_end())).unwrap_or_default();
        if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Ok(());
        }
        Err(Error::new(Code::WrongRole, "it was not confirmed, so nothing was stored", "to confirm it, answer y"))
    }
}

impl Context<'_> {
    /// The terminal, unless the caller is known to be a person. Whoever has neither is refused.
    pub(crate) fn needs_asking<'t>(&self, command: &str, terminal: Option<Ask<'t>>) -> Result<Option<Ask<'t>>> {
        match self.options.caller.given_role()? {
            Some(Role::Person) => Ok(None),
            Some(role) => Err(refusal(format!("`{command}` is a person's command, and this actor is a {role}"))),
            None if terminal.is_some() => Ok(terminal),
            None => Err(refusal(format!("`{command}` is a person's command, and there is no terminal to ask on"))),
        }
    }

    /// Runs an operation whose answer a person is to read before deciding: as text, with nothing left out.
    pub(crate) fn in_full<T>(&self, operation: impl FnMut(&Context) -> Result<T>) -> Result<T> {
        let options = &Options { json: false, budget: 0, limit: Some(0), offset: 0, ..self.options.clone() };
        Call { options, ..**self }.run(operation)
    }

    /// Adds the present view to the refusal of a decision on an outdated one.
    pub(crate) fn showing_afresh<T>(&self, decided: Result<T>, view: impl Fn(&Context) -> Result<String>) -> Result<T> {
        match decided {
            Err(error) if error.code == Code::ChangedSinceShown && !self.options.json => {
                Err(error.with_view(&view(self)?))
            }
            decided => decided,
        }
    }

    /// The operation gets a context of its own, since the files may have changed while the person was thinking.
    pub(crate) fn as_person<T>(&self, operation: impl FnMut(&Context) -> Result<T>) -> Result<T> {
        let mut options = self.options.clone();
        options.caller.role = Some(Role::Person);
        Call { options: &options, ..**self }.run(operation)
    }
}

fn refusal(cause: String) -> Error {
    Error::new(Code::WrongRole, cause, "leave it to a person, who confirms it on a terminal or gives --role person")
}
