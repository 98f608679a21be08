//! From the token of a request to who is asking, and about what they may ask.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_ledger::token::Grant;
use lodemap_ledger::{Role, digest};
use lodemap_store::{Error as StoreError, Store};

use super::{PREFIX, SECRET_BYTES, find, id_of, new_secret, token_log};
use crate::{Call, Context, Control, Options, Workspace};

/// While the store is down, a token that it vouched for this recently is still taken, so that the map goes on answering.
const GRACE: Duration = Duration::from_secs(15 * 60);

/// The tokens that a server takes.
pub struct Tokens {
    store: &'static Store,
    /// By digest.
    vouched: Mutex<HashMap<String, Vouched>>,
    owner: Option<Owner>,
}

/// Whoever showed a valid token.
#[derive(Clone, Debug)]
pub struct Bearer {
    grant: Grant,
}

/// What the store last said of a valid token.
struct Vouched {
    grant: Grant,
    at: Instant,
}

/// The token of whoever started the process, which only this process knows.
struct Owner {
    digest: String,
    grant: Grant,
}

impl Tokens {
    /// Connects to nothing yet.
    pub fn open(options: &Options) -> Result<Tokens> {
        Ok(Tokens { store: rootless(options, |cx| Ok(cx.ledger.store()?))?, vouched: Mutex::default(), owner: None })
    }

    /// The name of the store's MongoDB database.
    pub fn database(&self) -> Option<&'static str> {
        self.store.database()
    }

    /// Makes a token for whoever started the process. As for any command, they are a person if they say so or
    /// are at a terminal.
    pub fn admit_owner(&mut self, options: &Options, is_at_terminal: bool) -> Result<(String, Bearer)> {
        let default = if is_at_terminal { Role::Person } else { Role::Worker };
        let role = options.caller.given_role()?.unwrap_or(default);
        let actor = rootless(options, |cx| Ok(cx.ledger.author()?.actor))?;
        let grant = Grant { actor, role, repositories: None };
        let secret = new_secret();
        self.owner = Some(Owner { digest: digest(&secret), grant: grant.clone() });
        Ok((secret, Bearer { grant }))
    }

    /// Asks the store each time, so that a revocation holds at once on every server.
    pub fn check(&self, secret: &str) -> Result<Bearer> {
        if secret.strip_prefix(PREFIX).is_none_or(|digits| digits.len() != 2 * SECRET_BYTES) {
            return Err(unauthenticated());
        }
        // Digests are compared, so the time that a comparison takes says nothing about a token.
        let digest = digest(secret);
        let grant = match &self.owner {
            Some(owner) if owner.digest == digest => owner.grant.clone(),
            _ => self.stored_grant(digest)?,
        };
        Ok(Bearer { grant })
    }

    pub fn store_answers(&self) -> bool {
        token_log(self.store).impatient().read(|_| Ok(())).is_ok()
    }

    fn stored_grant(&self, digest: String) -> Result<Grant> {
        let recent = self.recent_grant(&digest);
        let log = if recent.is_some() { token_log(self.store).impatient() } else { token_log(self.store) };
        let (token, newer) = match log.read(|view| Ok((find(view, &id_of(&digest))?, view.newer))) {
            Ok(read) => read,
            Err(StoreError::Unavailable { .. }) => return recent.ok_or_else(store_unavailable),
            Err(_) => return Err(store_unavailable()),
        };
        // What this version cannot read may be a revocation.
        if let Some(seq) = newer {
            return Err(StoreError::Newer { seq }.into());
        }

        let Some(token) = token.filter(|token| token.digest == digest && token.revoked.is_none()) else {
            self.vouched().remove(&digest);
            return Err(unauthenticated());
        };
        self.vouched().insert(digest, Vouched { grant: token.grant.clone(), at: Instant::now() });
        Ok(token.grant)
    }

    fn recent_grant(&self, digest: &str) -> Option<Grant> {
        self.vouched().get(digest).filter(|vouched| vouched.at.elapsed() < GRACE).map(|vouched| vouched.grant.clone())
    }

    fn vouched(&self) -> MutexGuard<'_, HashMap<String, Vouched>> {
        self.vouched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Bearer {
    pub fn actor(&self) -> &str {
        &self.grant.actor
    }

    pub fn role(&self) -> &'static str {
        self.grant.role.as_str()
    }

    pub fn is_person(&self) -> bool {
        self.grant.role == Role::Person
    }

    /// The server's options, with the bearer as the one who writes through `channel`.
    pub fn options(&self, server: &Options, channel: &'static str) -> Options {
        let mut options = server.clone();
        let caller = &mut options.caller;
        caller.actor = Some(self.grant.actor.clone());
        caller.role = Some(self.grant.role);
        caller.channel = Some(channel);
        options
    }

    pub fn covers(&self, workspace: &Workspace, options: &Options) -> bool {
        let Some(granted) = &self.grant.repositories else { return true };
        let call = Call { workspace, options, channel: Channel::Mcp, control: &Control::default() };
        let Ok((key, former)) = call.run(|cx| Ok(cx.ledger.keys()?)) else { return false };
        granted.iter().any(|repository| *repository == key || former.contains(repository))
    }
}

fn unauthenticated() -> Error {
    let mend = "send `Authorization: Bearer TOKEN`, with a token from `lodemap token create`";
    Error::new(Code::Unauthenticated, "the token is missing, unknown or revoked", mend)
}

fn store_unavailable() -> Error {
    let mend = "ask again later; `lodemap status` on the server gives the cause";
    Error::new(Code::StoreUnavailable, "the store cannot be asked about the token", mend)
}

/// Runs an operation that needs the store or the caller, and no project.
fn rootless<T>(options: &Options, operation: impl FnMut(&Context) -> Result<T>) -> Result<T> {
    let workspace = Workspace::anywhere(None)?;
    Call { workspace: &workspace, options, channel: Channel::Cli, control: &Control::default() }.run(operation)
}
