//! The shared store: one MongoDB collection for all workspaces.

mod address;
mod trust;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use lodemap_ledger::{Entry, Time};
use mongodb::bson::{self, doc};
use mongodb::error::{ErrorKind, Result as DriverResult};
use mongodb::options::{
    ClientOptions, ConnectionString, DatabaseOptions, IndexOptions, ReadConcern, ReadPreference, WriteConcern,
};
use mongodb::{Client, Collection, Database, IndexModel};
use serde_json::Value;
use tokio::sync::OnceCell;

use address::Address;

use crate::Error;
use crate::log::{Appended, At, BATCH, Document, Log, PATIENCE, Select, decode};
use crate::waiting::{connection_observer, wait_for};

const COLLECTION: &str = "lodemap_entries";
const DUPLICATE_KEY: i32 = 11000;
const UNAUTHORIZED: i32 = 13;
/// How many entries are asked for before the link's speed is known.
const FIRST_BATCH: usize = 8;
/// What the system has taken for sending leaves without a sign of progress. It may be this much, and this slow.
const MAX_BUFFERED_BYTES: usize = 8 << 20;
const LEAST_BYTES_A_SECOND: usize = 64 << 10;

pub(crate) struct Mongo {
    connection: Arc<Connection>,
    location: String,
    indexed: AtomicBool,
    /// How many entries to ask for at once.
    batch: AtomicUsize,
}

struct Connection {
    uri: ConnectionString,
    name: String,
    client: OnceCell<Client>,
    /// As the server last said. A write asks it first.
    is_standalone: AtomicBool,
}

impl Mongo {
    pub(crate) fn new(text: &str) -> Result<Mongo, Error> {
        let Address { uri, database: name, location } = Address::parse(text)?;
        let connection =
            Arc::new(Connection { uri, name, client: OnceCell::new(), is_standalone: AtomicBool::new(false) });
        Ok(Mongo { connection, location, indexed: AtomicBool::new(false), batch: AtomicUsize::new(FIRST_BATCH) })
    }

    fn run<T, F>(&self, at: At<'_>, operation: impl FnOnce(Database) -> F + Send + 'static) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = DriverResult<T>> + Send,
    {
        let connection = Arc::clone(&self.connection);
        let outcome = wait_for(at, async move { operation(connection.database().await?).await });
        outcome.map_err(|cause| self.unavailable(cause))?.map_err(|error| self.explain(*error.kind))
    }

    /// Keeps a batch to a few seconds, since an interrupted reader loses the one that was under way.
    fn pace(&self, entries: usize, took: Duration) {
        if took < Duration::from_secs(1) {
            self.batch.fetch_max((entries * 4).min(BATCH), Ordering::Relaxed);
        } else if took > Duration::from_secs(4) {
            self.batch.store((entries / 2).max(1), Ordering::Relaxed);
        }
    }

    fn explain(&self, error: ErrorKind) -> Error {
        let denied = |cause| Error::Denied { location: self.location.clone(), cause };
        match error {
            ErrorKind::Authentication { message, .. } => denied(message),
            ErrorKind::Command(error) if error.code == UNAUTHORIZED => {
                denied(error.message.split(" { ").next().unwrap_or_default().to_owned())
            }
            ErrorKind::InvalidArgument { message, .. } | ErrorKind::InvalidTlsConfig { message, .. } => {
                Error::BadUri(message)
            }
            // The message describes the whole topology. The cause is what a server last failed with.
            ErrorKind::ServerSelection { message, .. } => {
                let cause = message.split_once("Error: Kind: ").and_then(|(_, rest)| rest.split(", labels").next());
                match cause.unwrap_or("no primary server was found") {
                    cause if cause.contains("UnknownIssuer") => Error::Untrusted { location: self.location.clone() },
                    cause => self.unavailable(cause),
                }
            }
            other => self.unavailable(other),
        }
    }

    fn unavailable(&self, cause: impl ToString) -> Error {
        Error::Unavailable { location: self.location.clone(), cause: cause.to_string() }
    }

    /// Whether an entry is there, and if so makes sure that it stays.
    ///
    /// A standalone server shows an entry before its journal has it, so a crash can take back what a read saw.
    /// An update that changes nothing still waits for the journal.
    fn settle(&self, at: At<'_>, seq: i64, hash: &str) -> Result<bool, Error> {
        let (filter, update) =
            (doc! {"workspace": at.workspace, "seq": seq, "hash": hash}, doc! {"$set": {"hash": hash}});
        Ok(self
            .run(at, |database| async move { entries_of(&database).update_one(filter, update).await })?
            .matched_count
            > 0)
    }

    fn workspaces_with(&self, at: At<'_>, filter: bson::Document) -> Result<Vec<String>, Error> {
        let found =
            self.run(at, |database| async move { entries_of(&database).distinct("workspace", filter).await })?;
        Ok(found.iter().filter_map(|workspace| workspace.as_str().map(Into::into)).collect())
    }

    fn hello(&self, at: At<'_>) -> Result<bson::Document, Error> {
        let hello = self.run(at, |database| async move { database.run_command(doc! {"hello": 1}).await })?;
        // A member of a replica set names it, and a `mongos` says `isdbgrid` under `msg`.
        let is_standalone = !hello.contains_key("setName") && !hello.contains_key("msg");
        self.connection.is_standalone.store(is_standalone, Ordering::Relaxed);
        Ok(hello)
    }

    /// The unique indexes are what makes an insertion a compare-and-swap. The third finds what is to be erased.
    /// Both unique indexes start with `workspace`, so each shard of a collection that is sharded by workspace enforces
    /// them. Every read and write then goes to one shard, except the search for copies to erase and the listing of keys.
    fn create_indexes(&self, at: At<'_>) -> Result<(), Error> {
        let unique =
            |keys| IndexModel::builder().keys(keys).options(IndexOptions::builder().unique(true).build()).build();
        let indexes = [
            unique(doc! {"workspace": 1, "seq": 1}),
            unique(doc! {"workspace": 1, "key": 1}),
            IndexModel::builder().keys(doc! {"events.records": 1}).build(),
        ];
        self.run(at, |database| async move { entries_of(&database).create_indexes(indexes).await })?;
        self.indexed.store(true, Ordering::Relaxed);
        Ok(())
    }
}

impl Connection {
    /// Durability is not the URI's to weaken, so its read and write concerns are replaced.
    async fn database(&self) -> DriverResult<Database> {
        let connect = || async {
            let mut options = ClientOptions::parse(self.uri.clone()).await?;
            options.app_name.get_or_insert("lodemap".into());
            // A little under our own limit, so that the driver can say why it found no server.
            options.server_selection_timeout.get_or_insert(PATIENCE - Duration::from_secs(1));
            options.selection_criteria = Some(ReadPreference::Primary.into());
            options.read_concern = Some(ReadConcern::majority());
            options.cmap_event_handler = Some(connection_observer());
            let _roots = trust::trust_system(&mut options);
            Client::with_options(options)
        };
        let options = DatabaseOptions::builder().write_concern(self.durable()).build();
        Ok(self.client.get_or_try_init(connect).await?.database_with_options(&self.name, options))
    }

    /// At majority, MongoDB 8 leaves the wait for the journal to replication, so a standalone server skips it.
    fn durable(&self) -> WriteConcern {
        let is_standalone = self.is_standalone.load(Ordering::Relaxed);
        let mut concern = if is_standalone { WriteConcern::nodes(1) } else { WriteConcern::majority() };
        (concern.journal, concern.w_timeout) = (Some(true), Some(PATIENCE));
        concern
    }
}

impl Log for Mongo {
    fn read(&self, at: At<'_>, select: Select<'_>) -> Result<Vec<Entry>, Error> {
        let workspace = at.workspace;
        let is_key = matches!(select, Select::Key(_));
        let batch = self.batch.load(Ordering::Relaxed);
        let start = Instant::now();
        let (filter, order, limit) = match select {
            Select::Last => (doc! {"workspace": workspace}, doc! {"seq": -1}, 1),
            Select::After(seq) => (doc! {"workspace": workspace, "seq": {"$gt": seq}}, doc! {"seq": 1}, batch),
            Select::Key(key) => (doc! {"workspace": workspace, "key": key}, doc! {}, 1),
        };
        let documents = self.run(at, move |database| async move {
            let entries = entries_of(&database).clone_with_type::<Value>();
            let query = entries.find(filter).sort(order).projection(doc! {"_id": 0}).limit(limit as i64);
            let mut cursor = query.await?;
            let mut documents = Vec::new();
            while cursor.advance().await? {
                documents.push(cursor.deserialize_current()?);
            }
            Ok(documents)
        })?;
        if matches!(select, Select::After(_)) {
            self.pace(documents.len(), start.elapsed());
        }
        match documents.into_iter().map(decode).collect::<Result<Vec<_>, _>>()? {
            found if is_key && !found.is_empty() && !self.settle(at, found[0].seq, &found[0].hash)? => Ok(Vec::new()),
            entries => Ok(entries),
        }
    }

    fn append(&self, at: At<'_>, entries: &[Entry]) -> Result<Appended, Error> {
        // A first entry may mean that the collection was dropped under a running process.
        if !self.indexed.load(Ordering::Relaxed) || entries.iter().any(|entry| entry.seq == 1) {
            self.hello(at)?;
            self.create_indexes(at)?;
        }
        if let Some(first) = entries.first().filter(|first| first.seq > 1)
            && !self.settle(at, first.seq - 1, &first.prev)?
        {
            return Ok(Appended::Taken);
        }
        let documents = entries
            .iter()
            .map(|entry| bson::serialize_to_raw_document_buf(&Document { workspace: at.workspace, entry }));
        let documents: Vec<_> = documents.collect::<Result<_, _>>().map_err(|cause| self.unavailable(cause))?;
        let bytes: usize = documents.iter().map(|document| document.as_bytes().len()).sum();
        let sending = Duration::from_secs((bytes.min(MAX_BUFFERED_BYTES) / LEAST_BYTES_A_SECOND) as u64);
        let inserted = self.run(At { patience: at.patience + sending, ..at }, |database| async move {
            match entries_of(&database).clone_with_type::<bson::RawDocumentBuf>().insert_many(documents).await {
                Err(error) if is_duplicate(&error.kind) => Ok(Appended::Taken),
                inserted => inserted.map(|_| Appended::All),
            }
        });
        inserted.map_err(|error| match error {
            Error::Unavailable { .. } => Error::Unconfirmed(Box::new(error)),
            refused => refused,
        })
    }

    fn workspaces(&self, at: At<'_>) -> Result<Vec<String>, Error> {
        self.workspaces_with(at, doc! {})
    }

    fn holders(&self, at: At<'_>, record: &str) -> Result<Vec<String>, Error> {
        self.workspaces_with(at, doc! {"events.records": record, "events": {"$elemMatch": {"records.0": record}}})
    }

    fn scrub(&self, at: At<'_>, record: &str) -> Result<(), Error> {
        let filter = doc! {"workspace": at.workspace, "events.records": record};
        let update = doc! {"$set": {"events.$[own].salt": null, "events.$[own].content": null}};
        let own = vec![doc! {"own.records.0": record, "own.type": {"$ne": "erased"}}];
        self.run(
            at,
            |database| async move { entries_of(&database).update_many(filter, update).array_filters(own).await },
        )
        .map(drop)
    }

    fn now(&self, at: At<'_>) -> Result<Time, Error> {
        Ok(self.hello(at)?.get_datetime("localTime").map_err(|cause| self.unavailable(cause))?.timestamp_millis())
    }

    fn location(&self) -> &str {
        &self.location
    }

    fn database(&self) -> Option<&str> {
        Some(&self.connection.name)
    }
}

fn entries_of(database: &Database) -> Collection<bson::Document> {
    database.collection(COLLECTION)
}

fn is_duplicate(error: &ErrorKind) -> bool {
    let ErrorKind::InsertMany(error) = error else { return false };
    error.write_errors.iter().flatten().any(|error| error.code == DUPLICATE_KEY)
}
