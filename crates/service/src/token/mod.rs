//! `token`: who may use the HTTP server. It is a person's command, and never offered over MCP.

mod check;

use std::path::Path;

use lodemap_analysis::clip;
use lodemap_answer::{Answer, Code, Error, Page, Reply, Result, Sheet, Step, Text, Window};
use lodemap_ledger::token::{Change, Grant, LOG, Token};
use lodemap_ledger::{Draft, Event, Record, RecordKind, Role, digest};
use lodemap_records::access::{checked_key, normalised};
use lodemap_records::{Access, By};
use lodemap_store::{Decision, Ledger, Store, View};
use serde::Serialize;

pub use check::{Bearer, Tokens};

use crate::choice::one_of;
use crate::input::record_id;
use crate::person::Consent;
use crate::{Ask, Call, Context, Workspace};

const PREFIX: &str = "lodemap_";
/// The random bytes of a secret, which spells each as two hexadecimal digits.
const SECRET_BYTES: usize = 32;
/// How many digits of its digest a token's id has.
const ID_DIGITS: usize = 12;
const MAX_QUOTED_ID_CHARS: usize = 20;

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
            TokenOp::List => list(cx.sheet, cx.ledger.store()?),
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
        self.consent.given(cx, "token", terminal, question, |cx| write(cx.sheet, cx.ledger, &id, None, revoke))
    }
}

impl Create {
    fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let grant = Grant { actor: self.actor(**cx)?, role: self.grant, repositories: self.repositories(**cx)? };
        let secret = new_secret();
        let digest = digest(&secret);
        let question = |out: &mut Text| {
            out.line(format_args!("Let {} in as a {} on {}?", grant.actor, grant.role, covered(&grant.repositories)));
            Ok(())
        };
        let issue = |_| Ok(Some(Change::Issued { digest: digest.clone(), grant: grant.clone() }));
        self.consent.given(cx, "token", terminal, question, |cx| {
            if cx.options.idempotency_key.is_some() {
                let message = "a token is shown once, so it takes no idempotency key";
                let mend = "leave it out, and revoke any token that was made twice";
                return Err(Error::new(Code::InvalidArgument, message, mend));
            }
            write(cx.sheet, cx.ledger, &id_of(&digest), Some(&secret), issue)
        })
    }

    /// The bearer's name as the ledger would store it.
    fn actor(&self, call: Call) -> Result<String> {
        let mut options = call.options.clone();
        options.caller.actor = Some(self.bearer.clone());
        Call { options: &options, ..call }.run(|cx| Ok(cx.ledger.author()?.actor))
    }

    /// The keys of those that the token covers, or `None` for all.
    fn repositories(&self, call: Call) -> Result<Option<Vec<String>>> {
        if self.all_repos {
            return Ok(None);
        }
        let here = [call.workspace.root().display().to_string()];
        let named = if self.repo.is_empty() { &here[..] } else { &self.repo };
        let keys = named.iter().map(|repository| key_of(call, repository)).collect::<Result<_>>()?;
        Ok(Some(keys))
    }
}

fn list(sheet: &Sheet, store: &Store) -> Result<Reply> {
    let tokens = token_log(store).read(|view| {
        let summaries = view.list(RecordKind::Token, usize::MAX)?;
        summaries.iter().filter_map(|summary| find(view, &summary.id).transpose()).collect()
    })?;
    sheet.reply(&Listing { tokens: sheet.page("tokens", tokens, 0, |token| Ok(Shown::new(token)))? })
}

/// The log of the store's tokens, which belongs to no workspace.
fn token_log(store: &Store) -> Ledger<'_> {
    store.ledger(LOG.into(), Vec::new())
}

fn new_secret() -> String {
    format!("{PREFIX}{}", lodemap_store::random(SECRET_BYTES))
}

/// A token's id is the start of its digest, so that a request's token is found without a search.
fn id_of(digest: &str) -> String {
    format!("t-{}", &digest[..ID_DIGITS])
}

fn find(view: &View<'_>, id: &str) -> Result<Option<Token>, lodemap_store::Error> {
    Ok(if let Some(Record::Token(token)) = view.record(id)? { Some(*token) } else { None })
}

/// The workspace key of a folder, of a remote's URL, or of a key as it was typed.
fn key_of(call: Call, named: &str) -> Result<String> {
    if Path::new(named).is_dir() || named.starts_with('.') {
        let workspace = Workspace::open(Some(Path::new(named)))?;
        let (key, _former) = Call { workspace: &workspace, ..call }.run(|cx| Ok(cx.ledger.keys()?))?;
        return Ok(key);
    }
    Ok(checked_key(&normalised(named).unwrap_or(named.to_owned()))?)
}

/// Records what `decide` makes of the token, and shows it, with its `secret` if it is new.
fn write(
    sheet: &Sheet,
    ledger: &Access,
    id: &str,
    secret: Option<&str>,
    decide: impl Fn(Option<Token>) -> Result<Option<Change>>,
) -> Result<Reply> {
    let log = token_log(ledger.store()?);
    let draft = Draft { author: ledger.author()?, key: None, request: id.into() };
    let event = |change| Event { record: id.into(), change: lodemap_ledger::Change::Token(change) };
    log.write(
        &draft,
        |view, _| {
            let change = decide(find(view, id)?)?;
            Ok(Decision { record: id.into(), events: change.into_iter().map(event).collect() })
        },
        |written| match written.record {
            Some(Record::Token(token)) => sheet.reply(&Shown { token: secret.map(Into::into), ..Shown::new(*token) }),
            _ => Err(unknown(id)),
        },
    )
}

fn unknown(id: &str) -> Error {
    let message = format!("the store has no token `{}`", clip(id, MAX_QUOTED_ID_CHARS));
    Error::new(Code::UnknownToken, message, "list the tokens").with_step(Step::new("token").arg("op", "list"))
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
        for token in self.tokens.iter() {
            token.write(out);
        }
        if self.tokens.total() == 0 {
            out.line("there are no tokens");
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.tokens.window]
    }
}
