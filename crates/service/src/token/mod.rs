//! `token`: who may use the HTTP server. It is a person's command, and never offered over MCP.

mod check;

use std::path::Path;

use lodemap_analysis::clip;
use lodemap_answer::{Answer, Code, Error, Page, Reply, Result, Step, Text, Window};
use lodemap_ledger::token::{Change, Grant, LOG, Token};
use lodemap_ledger::{Draft, Event, Record, RecordKind, Role, digest};
use lodemap_records::By;
use lodemap_records::access::{checked_key, normalised};
use lodemap_store::{Decision, View};
use serde::Serialize;

pub use check::{Bearer, Tokens};

use crate::choice::one_of;
use crate::input::record_id;
use crate::person::Consent;
use crate::{Ask, Call, Context, Workspace};

const PREFIX: &str = "lodemap_";

#[derive(Debug, clap::Subcommand)]
pub enum TokenOp {
    /// Make a token, and show it this once
    Create(Create),
    /// List the tokens, without their secrets
    List,
    /// End a token, on every server at its next request
    Revoke(Revoke),
}

#[derive(Debug, clap::Args)]
pub struct Revoke {
    /// Its id, or the token itself
    id: String,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Debug, clap::Args)]
pub struct Create {
    /// Who writes with it, as NAME or OWNER/NAME
    #[arg(value_name = "ACTOR")]
    bearer: String,
    /// The role that it carries
    #[arg(long, value_name = "ROLE", default_value = "worker", ignore_case = true, value_parser = one_of::<Role>(Role::WORDS))]
    grant: Role,
    /// A repository that it covers: a folder, a remote's URL or a workspace key [default: this one]
    #[arg(long, value_name = "REPOSITORY")]
    repo: Vec<String>,
    /// Cover every repository that a server serves
    #[arg(long, conflicts_with = "repo")]
    all_repos: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Shown {
    id: String,
    state: String,
    actor: String,
    role: Role,
    /// Null for all.
    repositories: Option<Vec<String>>,
    issued: By,
    revoked: Option<By>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    tokens: Page<Shown>,
}

impl TokenOp {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        match self {
            TokenOp::Create(request) => request.run(cx, terminal),
            TokenOp::List => {
                let tokens = cx.ledger.store()?.ledger(LOG.into(), Vec::new()).read(|view| {
                    let ids = view.list(RecordKind::Token, usize::MAX)?;
                    ids.iter().filter_map(|summary| find(view, &summary.id).transpose()).collect()
                })?;
                cx.sheet.reply(&Listing { tokens: cx.sheet.page("tokens", tokens, 0, |token| Ok(Shown::new(token)))? })
            }
            TokenOp::Revoke(request) => request.run(cx, terminal),
        }
    }
}

impl Revoke {
    fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let typed = self.id.trim();
        let id = if typed.starts_with(PREFIX) { id_of(&digest(typed)) } else { record_id(typed)? };
        let question = |out: &mut Text| {
            out.line(format_args!("Revoke token {id}?"));
            Ok(())
        };
        let revoke = |token: Option<Token>| match token {
            Some(token) => Ok(token.revoked.is_none().then_some(Change::Revoked {})),
            None => Err(unknown(&id)),
        };
        self.consent.given(cx, "token", terminal, question, |cx| write(cx, &id, None, revoke))
    }
}

impl Create {
    fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let mut options = cx.options.clone();
        options.caller.actor = Some(self.bearer.clone());
        let actor = Call { options: &options, ..**cx }.run(|cx| Ok(cx.ledger.author()?))?.actor;
        let here = [cx.workspace.root().display().to_string()];
        let named = if self.repo.is_empty() { &here[..] } else { &self.repo };
        let repositories = (!self.all_repos).then(|| named.iter().map(|it| key_of(cx, it)).collect()).transpose()?;
        let (grant, secret) = (Grant { actor, role: self.grant, repositories }, new_secret());
        let question = |out: &mut Text| {
            out.line(format_args!("Let {} in as a {} on {}?", grant.actor, grant.role, covered(&grant.repositories)));
            Ok(())
        };
        let issue = |_| Ok(Some(Change::Issued { digest: digest(&secret), grant: grant.clone() }));
        self.consent
            .given(cx, "token", terminal, question, |cx| write(cx, &id_of(&digest(&secret)), Some(&secret), issue))
    }
}

fn new_secret() -> String {
    format!("{PREFIX}{}", lodemap_store::random(32))
}

/// A token's id is the start of its digest, so that a request's token is found without a search.
fn id_of(digest: &str) -> String {
    format!("t-{}", &digest[..12])
}

fn find(view: &View<'_>, id: &str) -> Result<Option<Token>, lodemap_store::Error> {
    Ok(if let Some(Record::Token(token)) = view.record(id)? { Some(*token) } else { None })
}

fn key_of(cx: &Context, named: &str) -> Result<String> {
    if Path::new(named).is_dir() || named.starts_with('.') {
        return Call { workspace: &Workspace::open(Some(Path::new(named)))?, ..**cx }.run(|cx| Ok(cx.ledger.keys()?.0));
    }
    Ok(checked_key(&normalised(named).unwrap_or(named.to_owned()))?)
}

fn write(
    cx: &Context,
    id: &str,
    secret: Option<&str>,
    decide: impl Fn(Option<Token>) -> Result<Option<Change>>,
) -> Result<Reply> {
    if secret.is_some() && cx.options.idempotency_key.is_some() {
        let mend = "leave it out, and revoke any token that was made twice";
        return Err(Error::new(Code::InvalidArgument, "a token is shown once, so it takes no idempotency key", mend));
    }
    let event = |change| Event { record: id.into(), change: lodemap_ledger::Change::Token(change) };
    cx.ledger.store()?.ledger(LOG.into(), Vec::new()).write(
        &Draft { author: cx.ledger.author()?, key: None, request: id.into() },
        |view, _| Ok(Decision { record: id.into(), events: decide(find(view, id)?)?.map(event).into_iter().collect() }),
        |written| match written.record {
            Some(Record::Token(token)) => {
                cx.sheet.reply(&Shown { token: secret.map(Into::into), ..Shown::new(*token) })
            }
            _ => Err(unknown(id)),
        },
    )
}

fn unknown(id: &str) -> Error {
    Error::new(Code::UnknownToken, format!("the store has no token `{}`", clip(id, 20)), "list the tokens")
        .with_step(Step::new("token").arg("op", "list"))
}

fn covered(repositories: &Option<Vec<String>>) -> String {
    repositories.as_ref().map_or("every repository".into(), |keys| keys.join(", "))
}

impl Shown {
    fn new(token: Token) -> Shown {
        Shown {
            state: token.summary().state,
            issued: By::from(&token.issued),
            revoked: token.revoked.as_ref().map(By::from),
            id: token.id,
            actor: token.grant.actor,
            role: token.grant.role,
            repositories: token.grant.repositories,
            token: None,
        }
    }
}

impl Answer for Shown {
    fn write(&self, out: &mut Text) {
        let Shown { id, state, actor, role, .. } = self;
        out.line(format_args!("{id} {state}: {actor}, {role}, on {}", covered(&self.repositories)));
        if let Some(token) = &self.token {
            out.heading(token);
            out.heading("It is not shown again. Give it to its host as LODEMAP_TOKEN.");
        }
    }
}

impl Answer for Listing {
    fn write(&self, out: &mut Text) {
        self.tokens.iter().for_each(|token| token.write(out));
        if self.tokens.total() == 0 {
            out.line("there are no tokens");
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.tokens.window]
    }
}
