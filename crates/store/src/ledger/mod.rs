//! One workspace's log, and the loop that writes to it.

mod erasure;
pub(crate) mod links;
mod reading;
pub(crate) mod transfer;

use std::fs::File;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use lodemap_ledger::{Draft, Entry, Event, Record, Sealed, Stamp, digest};
use lodemap_system::private;

use links::Tail;

use crate::log::{Appended, At, PATIENCE, Select};
use crate::{Error, Store, View, random};

/// How long a write goes on losing to other writers.
const CONTENTION: Duration = Duration::from_secs(20);
/// Over a slow link, the first round alone can take longer than that.
const LEAST_ROUNDS: u32 = 3;
/// Half of MongoDB's limit, since BSON can be longer than JSON.
const MAX_ENTRY: usize = 8 << 20;

#[derive(Clone)]
pub struct Ledger<'a> {
    pub(crate) store: &'a Store,
    pub(crate) key: String,
    /// The keys that this checkout may have had before, as when it had no remote.
    pub(crate) former: Vec<String>,
    /// A key that this checkout shared with other repositories. Its log is copied, and stays theirs.
    pub(crate) inherited: Option<String>,
    patience: Duration,
    deadline: Option<Instant>,
}

/// The events of a command on `record`. With none, nothing is written.
pub struct Decision {
    pub record: String,
    pub events: Vec<Event>,
}

pub struct Written {
    /// The record that was decided on, as the events left it.
    pub record: Option<Record>,
    pub events: Vec<Event>,
}

enum Attempt<E> {
    /// There is nothing to append, or it was appended before.
    Done(Written),
    Append(Box<Entry>, Written),
    Refused(E),
    /// The log has grown since its tail was read, perhaps by a link.
    Overtaken,
}

impl Store {
    pub fn ledger(&self, key: String, former: Vec<String>) -> Ledger<'_> {
        Ledger { store: self, key, former, inherited: None, patience: PATIENCE, deadline: None }
    }

    /// Queues behind the other writers that share the cache, who would only undo each other's work.
    /// No rule rests on it, so a writer that cannot get its turn goes ahead.
    fn take_turn(&self, key: &str) -> Option<File> {
        let path = self.cache.with_extension(format!("{}.lock", &digest(key)[..8]));
        private::create_folders(path.parent()?);
        let file = private::lock_file(&path).ok()?;
        if file.try_lock().is_ok() {
            return Some(file);
        }
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().spawn(move || sender.send(file.lock().ok().map(|()| file))).ok()?;
        receiver.recv_timeout(Duration::from_secs(2)).ok()?
    }
}

impl Ledger<'_> {
    pub fn inheriting(self, inherited: Option<String>) -> Self {
        Ledger { inherited, ..self }
    }

    /// For an answer that is better without the ledger than late. What has arrived by then stays in the cache.
    pub fn impatient(self) -> Self {
        let deadline = Instant::now() + Duration::from_secs(10);
        Ledger { patience: Duration::from_millis(1200), deadline: Some(deadline), ..self }
    }

    /// Appends what `decide` makes of the records, once, as if no other writer existed.
    ///
    /// `answer` runs before the append, so that if it fails, nothing is stored. Both run again if another writer was first.
    /// Every new text enters the log here, and has its credentials masked.
    pub fn write<T, E: From<Error>>(
        &self,
        draft: &Draft,
        mut decide: impl FnMut(&View<'_>, &Stamp) -> Result<Decision, E>,
        mut answer: impl FnMut(Written) -> Result<T, E>,
    ) -> Result<T, E> {
        let _turn = self.store.take_turn(&self.key);
        self.adopt_former(&draft.author)?;
        let key = draft.key.as_ref().map_or_else(|| random(32), digest);
        let start = Instant::now();
        let mut unconfirmed = false;
        for round in (0..).take_while(|&round| round < LEAST_ROUNDS || start.elapsed() < CONTENTION) {
            let doubt = |error| if unconfirmed { Error::Unconfirmed(Box::new(error)) } else { error };
            let tail = self.follow(&self.key).map_err(doubt)?;
            let workspace = tail.workspace.clone();
            self.finish_erasure(&workspace, tail.last.as_ref()).map_err(doubt)?;
            let mut attempt = match self.attempt(tail, draft, &key, &mut decide) {
                Err(Error::Projection(_)) if round == 0 => continue,
                attempt => attempt.map_err(doubt)?,
            };
            // The key is looked up last: the decision may have seen this very write, and refused to repeat it.
            if (draft.key.is_some() || round > 0)
                && let Some(entry) = self.store.log.read(self.at(&workspace), Select::Key(&key)).map_err(doubt)?.pop()
            {
                attempt = Attempt::Done(self.replay(&entry, draft)?);
            }
            let (entry, answer) = match attempt {
                Attempt::Done(written) => return answer(written),
                Attempt::Append(entry, written) => (*entry, answer(written)?),
                Attempt::Refused(refusal) => return Err(refusal),
                Attempt::Overtaken => continue,
            };
            match self.store.log.append(self.at(&workspace), &[entry]) {
                Ok(Appended::All) => return Ok(answer),
                Ok(Appended::Taken) => back_off(round),
                Err(Error::Unconfirmed(_)) if !unconfirmed => unconfirmed = true,
                Err(error) => return Err(error.into()),
            }
        }
        Err(Error::Unavailable { location: self.store.location().into(), cause: "too many other writers".into() }
            .into())
    }

    fn attempt<E>(
        &self,
        tail: Tail,
        draft: &Draft,
        key: &str,
        decide: &mut impl FnMut(&View<'_>, &Stamp) -> Result<Decision, E>,
    ) -> Result<Attempt<E>, Error> {
        let now = self.store.log.now(self.at(&tail.workspace))?;
        let head = tail.last.as_ref().map(Entry::head).unwrap_or_default();
        self.view(tail, now, |view| {
            view.newer.map_or(Ok(()), |seq| Err(Error::Newer { seq }))?;
            if view.head != head {
                return Ok(Attempt::Overtaken);
            }
            let time = now.max(view.timeline.latest);
            let by = Stamp { actor: draft.author.actor.clone(), role: draft.author.role, time };
            let Decision { record, events } = match decide(view, &by) {
                Ok(decision) => decision,
                Err(refusal) => return Ok(Attempt::Refused(refusal)),
            };
            let events: Vec<Event> = events.into_iter().map(Event::screened).collect();
            let own = events.iter().filter(|event| event.record == record).cloned();
            let record = own.fold(view.record(&record)?, |record, event| Record::fold(record, event, &by));
            let entry = Entry::new(&head, draft, key, by.time, &events, || random(16));
            match serde_json::to_vec(&entry).map_or(0, |json| json.len()) {
                _ if events.is_empty() => Ok(Attempt::Done(Written { record, events })),
                bytes if bytes > MAX_ENTRY => Err(Error::TooLarge { bytes, limit: MAX_ENTRY }),
                _ => Ok(Attempt::Append(Box::new(entry), Written { record, events })),
            }
        })
    }

    fn replay(&self, entry: &Entry, draft: &Draft) -> Result<Written, Error> {
        if !entry.answers(&draft.request) {
            return Err(Error::KeyReused { seq: entry.seq });
        }
        let events: Vec<Event> = entry.events.iter().filter_map(Event::open).collect();
        let id = entry.events.first().and_then(Sealed::record).map_or("", String::as_str);
        let record = self.read(|view| view.record(id))?;
        Ok(Written { record, events })
    }

    pub(crate) fn at<'a>(&self, workspace: &'a str) -> At<'a> {
        At { workspace, patience: self.patience, deadline: self.deadline }
    }
}

pub(crate) fn back_off(round: u32) {
    std::thread::sleep(Duration::from_micros(fastrand::u64(..4000 << round.min(5))));
}
