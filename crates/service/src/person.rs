//! A person's commands need the role to be given, or someone at a terminal.

use lodemap_answer::{Code, Error, Result, Text};
use lodemap_ledger::Role;

use crate::{Call, Context};

/// Puts a question to whoever is at the terminal, and gives the line that they type, or nothing at the end of input.
pub type Ask<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub(crate) struct Consent {
    /// On a terminal, do not ask
    #[arg(long)]
    yes: bool,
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
        if let Some(ask) = cx.needs_asking(command, terminal)?
            && !self.yes
        {
            let mut text = Text::default();
            question(&mut text)?;
            let answer = ask(&format!("{} [y/N] ", text.into_string().trim_end())).unwrap_or_default();
            if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
                return Err(refusal("it was not confirmed".into()));
            }
        }
        cx.as_person(decide)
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
