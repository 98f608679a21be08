//! From the token of a request to who is asking, and about what they may ask.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_ledger::token::{Grant, LOG};
use lodemap_ledger::{Role, digest};
use lodemap_store::{Ledger, Store};

use super::{PREFIX, find, id_of, new_secret};
use crate::{Call, Context, Control, Options, Workspace};

/// While the store is down, a token that it vouched for this recently is still taken, so that the map goes on answering.
const GRACE: Duration = Duration::from_secs(15 * 60);

pub struct Tokens {
    store: &'static Store,
    /// By digest.
    vouched: Mutex<HashMap<String, (Grant, Instant)>>,
    /// The digest of the owner's token, which only this process knows.
    owner: Option<(String, Grant)>,
}

/// Whoever showed a valid token.
#[derive(Clone, Debug)]
pub struct Bearer(Grant);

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
        let grant = Grant { actor: rootless(options, |cx| Ok(cx.ledger.author()?))?.actor, role, repositories: None };
        let secret = new_secret();
        self.owner = Some((digest(&secret), grant.clone()));
        Ok((secret, Bearer(grant)))
    }

    /// Asks the store each time, so that a revocation holds at once on every server.
    pub fn check(&self, secret: &str) -> Result<Bearer> {
        let refusal = || {
            let mend = "send `Authorization: Bearer TOKEN`, with a token from `lodemap token create`";
            Error::new(Code::Unauthenticated, "the token is missing, unknown or revoked", mend)
        };
        if secret.strip_prefix(PREFIX).is_none_or(|random| random.len() != 64) {
            return Err(refusal());
        }
        // Digests are compared, so the time that a comparison takes says nothing about a token.
        let digest = digest(secret);
        if let Some((_, grant)) = self.owner.as_ref().filter(|(owner, _)| *owner == digest) {
            return Ok(Bearer(grant.clone()));
        }
        let known = self.vouched().get(&digest).filter(|(_, when)| when.elapsed() < GRACE).cloned();
        let ledger = if known.is_some() { self.ledger().impatient() } else { self.ledger() };
        let token = match (ledger.read(|view| Ok((find(view, &id_of(&digest))?, view.newer))), known) {
            // What this version cannot read may be a revocation.
            (Ok((_, Some(seq))), _) => return Err(lodemap_store::Error::Newer { seq }.into()),
            (Ok((token, None)), _) => token.filter(|token| token.digest == digest && token.revoked.is_none()),
            (Err(lodemap_store::Error::Unavailable { .. }), Some((grant, _))) => return Ok(Bearer(grant)),
            (Err(_), _) => {
                let mend = "ask again later; `lodemap status` on the server gives the cause";
                return Err(Error::new(Code::StoreUnavailable, "the store cannot be asked about the token", mend));
            }
        };
        match &token {
            Some(token) => self.vouched().insert(digest, (token.grant.clone(), Instant::now())),
            None => self.vouched().remove(&digest),
        };
        token.map(|token| Bearer(token.grant)).ok_or_else(refusal)
    }

    pub fn store_answers(&self) -> bool {
        self.ledger().impatient().read(|_| Ok(())).is_ok()
    }

    fn ledger(&self) -> Ledger<'static> {
        self.store.ledger(LOG.into(), Vec::new())
    }

    fn vouched(&self) -> MutexGuard<'_, HashMap<String, (Grant, Instant)>> {
        self.vouched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Bearer {
    pub fn actor(&self) -> &str {
        &self.0.actor
    }

    pub fn role(&self) -> &'static str {
        self.0.role.as_str()
    }

    pub fn is_person(&self) -> bool {
        self.0.role == Role::Person
    }

    /// The server's options, with the bearer as the one who writes through `channel`.
    pub fn options(&self, server: &Options, channel: &'static str) -> Options {
        let mut options = server.clone();
        let caller = &mut options.caller;
        (caller.actor, caller.role, caller.channel) = (Some(self.0.actor.clone()), Some(self.0.role), Some(channel));
        options
    }

    pub fn covers(&self, workspace: &Workspace, options: &Options) -> bool {
        let Some(granted) = &self.0.repositories else { return true };
        let call = Call { workspace, options, channel: Channel::Mcp, control: &Control::default() };
        call.run(|cx| Ok(cx.ledger.keys()?))
            .is_ok_and(|(key, former)| granted.iter().any(|it| *it == key || former.contains(it)))
    }
}

fn rootless<T>(options: &Options, operation: impl FnMut(&Context) -> Result<T>) -> Result<T> {
    let workspace = Workspace::anywhere(None)?;
    Call { workspace: &workspace, options, channel: Channel::Cli, control: &Control::default() }.run(operation)
}
