//! What both stores must do, tested through the library, where writers can be made to collide.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use lodemap_ledger::audit::{self, Follow, Item, Kind, Terms};
use lodemap_ledger::{Author, Baseline, Change, Draft, Event, Record, Role, Stamp};
use lodemap_store::{Decision, Error, Ledger, Merged, Store, View};
use mongodb::bson::{self, doc};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::mongod::{fresh_database, run_command};
use super::{Backend, on_both_stores};

on_both_stores!(
    reading_creates_nothing,
    writers_that_collide_lose_nothing,
    a_retried_write_happens_once,
    the_cache_can_be_lost_or_damaged,
    a_replaced_history_replaces_the_projection,
    a_write_does_not_build_on_an_entry_that_was_lost,
    logs_merge_in_any_order,
    a_link_loses_no_writer,
    a_former_key_is_adopted,
    tampering_is_found,
    a_newer_ledger_is_not_written_to,
);

/// Where a store keeps its logs.
struct Place {
    folder: TempDir,
    uri: Option<String>,
}

impl Place {
    fn new(backend: Backend) -> Place {
        Place { folder: TempDir::new().unwrap(), uri: (backend == Backend::MongoDb).then(fresh_database) }
    }

    /// The store as a machine with the cache of that name sees it.
    fn open(&self, cache: &str) -> Store {
        let (data, cache) = (self.folder.path().join("data"), self.folder.path().join(cache));
        self.uri.as_ref().map_or_else(|| Store::embedded(&data, &cache), |uri| Store::mongodb(uri, &cache).unwrap())
    }

    /// Replaces all logs by the lines of an export, with none of the product's checks.
    fn overwrite(&self, documents: &[Value]) {
        if let Some(uri) = &self.uri {
            let documents = bson::serialize_to_bson(documents).unwrap();
            run_command(uri, doc! {"delete": "lodemap_entries", "deletes": [{"q": {}, "limit": 0}]});
            run_command(uri, doc! {"insert": "lodemap_entries", "documents": documents});
            return;
        }
        let database = rusqlite::Connection::open(self.folder.path().join("data/ledger.sqlite")).unwrap();
        database.execute("DELETE FROM entries", []).unwrap();
        for document in documents {
            let sql = "INSERT INTO entries VALUES (?1 ->> 'workspace', ?1 ->> 'seq', ?1 ->> 'key', ?1)";
            database.execute(sql, [document.to_string()]).unwrap();
        }
    }
}

fn ledger<'a>(store: &'a Store, key: &str) -> Ledger<'a> {
    store.ledger(key.into(), Vec::new())
}

fn author() -> Author {
    Author { actor: "ada/cli".into(), role: Role::Worker, channel: "cli".into() }
}

/// Adds `word` to a list, under the number that comes next. A decision on a stale list would overwrite a word.
fn push(ledger: &Ledger<'_>, list: &str, word: &str, key: Option<&str>) -> Result<Vec<Event>, Error> {
    push_after(ledger, list, word, key, || ())
}

/// `meanwhile` runs between each decision and its insertion.
fn push_after(
    ledger: &Ledger<'_>,
    list: &str,
    word: &str,
    key: Option<&str>,
    meanwhile: impl Fn(),
) -> Result<Vec<Event>, Error> {
    let draft = Draft { author: author(), key: key.map(Into::into), request: word.into() };
    let decide = |view: &View<'_>, _: &Stamp| {
        let length = words_of(view.record(list)?).len();
        let (kind, follow, baseline) = (Kind::General, Follow::Callers, Baseline::default());
        let (scope, repair) = (Vec::new(), Vec::new());
        let (goal, selector, from) = (None, None, None);
        let terms = Terms { goal, selector, kind, scope, depth: 1, max_objects: 1, follow, repair, from, baseline };
        let item =
            Item { symbol: format!("{length:04}"), depth: 0, why: word.into(), from: None, risk: 0, group: None };
        let changes = (length == 0).then_some(audit::Change::Started(terms)).into_iter();
        let changes = changes.chain([audit::Change::Admitted { items: vec![item] }]);
        let events = changes.map(|change| Event { record: list.into(), change: Change::Audit(change) }).collect();
        Ok(Decision { record: list.into(), events })
    };
    ledger.write(&draft, decide, |written| {
        meanwhile();
        Ok(written.events)
    })
}

fn push_all(ledger: &Ledger<'_>, list: &str, words: &[&str]) {
    words.iter().for_each(|word| drop(push(ledger, list, word, None).unwrap()));
}

fn words_of(record: Option<Record>) -> Vec<String> {
    let Some(Record::Audit(audit)) = record else { return Vec::new() };
    audit.objects.into_values().map(|object| object.item.why).collect()
}

fn words(ledger: &Ledger<'_>, list: &str) -> Vec<String> {
    words_of(ledger.read(|view| view.record(list)).unwrap())
}

fn export(ledger: &Ledger<'_>) -> String {
    let mut bytes = Vec::new();
    ledger.export(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn documents(ledger: &Ledger<'_>) -> Vec<Value> {
    export(ledger).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn reading_creates_nothing(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    assert_eq!((words(&ledger(&store, "w"), "a").len(), ledger(&store, "w").verify().unwrap().seq), (0, 0));
    assert_eq!(fs::read_dir(place.folder.path()).unwrap().count(), 0);
    if let Some(uri) = &place.uri {
        assert_eq!(json!(run_command(uri, doc! {"listCollections": 1}))["cursor"]["firstBatch"], json!([]));
    }
}

fn writers_that_collide_lose_nothing(backend: Backend) {
    let place = &Place::new(backend);
    let word = |writer, turn| format!("{writer}:{turn}");
    thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                // Half of them share a cache, as on one machine.
                let store = place.open(&format!("cache{}", writer.min(4)));
                (0..10).for_each(|turn| push_all(&ledger(&store, "w"), "a", &[&word(writer, turn)]));
            });
        }
    });
    let store = place.open("reader");
    let mut all = words(&ledger(&store, "w"), "a");
    all.sort_by_key(|word| word.as_bytes()[0]);
    assert_eq!(all, (0..8).flat_map(|writer| (0..10).map(move |turn| word(writer, turn))).collect::<Vec<_>>());
    assert_eq!(ledger(&store, "w").verify().unwrap().seq, 80);
}

fn a_retried_write_happens_once(backend: Backend) {
    let place = &Place::new(backend);
    let answers: Vec<_> = thread::scope(|scope| {
        let retry = |cache| scope.spawn(move || push(&ledger(&place.open(cache), "w"), "a", "x", Some("key")).unwrap());
        ["a", "b", "c", "d"].map(retry).map(|retry| retry.join().unwrap()).into()
    });
    assert!(answers.iter().all(|events| *events == answers[0]));
    let store = place.open("a");
    let reused = push(&ledger(&store, "w"), "a", "y", Some("key")).unwrap_err();
    assert_eq!(reused.to_string(), "the idempotency key was used for another request, in entry 1");
    assert_eq!(words(&ledger(&store, "w"), "a"), ["x"]);
}

#[test]
fn a_write_whose_acknowledgement_is_lost_happens_once() {
    let uri = fresh_database();
    let server = uri.split('/').nth(2).unwrap().to_owned();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = uri.replace(&server, &proxy.local_addr().unwrap().to_string());
    let was_lost = Arc::new(AtomicBool::new(false));
    let lose = Arc::clone(&was_lost);
    thread::spawn(move || {
        for client in proxy.incoming().flatten() {
            relay(client, TcpStream::connect(&server).unwrap(), Arc::clone(&lose));
        }
    });
    let store = Place { folder: TempDir::new().unwrap(), uri: Some(uri) };
    let store = store.open("cache");
    push_all(&ledger(&store, "w"), "a", &["x", "y"]);
    assert!(was_lost.load(Ordering::SeqCst));
    assert_eq!(words(&ledger(&store, "w"), "a"), ["x", "y"]);
}

/// Passes bytes both ways, but hangs up in place of the first reply to an insertion.
fn relay(mut client: TcpStream, mut server: TcpStream, was_lost: Arc<AtomicBool>) {
    let (mut from_client, mut to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
    thread::spawn(move || std::io::copy(&mut from_client, &mut to_server));
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = server.read(&mut buffer) {
            let inserted_one = buffer[..length].windows(7).any(|bytes| bytes == b"\x10n\0\x01\0\0\0");
            if inserted_one && !was_lost.swap(true, Ordering::SeqCst) || client.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        _ = client.shutdown(Shutdown::Both);
    });
}

fn the_cache_can_be_lost_or_damaged(backend: Backend) {
    let place = Place::new(backend);
    let cache = place.folder.path().join("cache");
    let files = || fs::read_dir(cache.join("ledger")).unwrap().map(|file| file.unwrap().path());
    let keep = |length| {
        files().for_each(|file| fs::write(&file, fs::read(&file).unwrap().get(..length).unwrap_or(b"?")).unwrap())
    };
    let faults: [&dyn Fn(); 4] =
        [&|| fs::remove_dir_all(&cache).unwrap(), &|| keep(usize::MAX), &|| keep(5000), &|| {
            fs::remove_dir_all(&cache).and_then(|()| fs::write(&cache, "no folder")).unwrap()
        }];
    for (index, fault) in faults.iter().enumerate() {
        push_all(&ledger(&place.open("cache"), "w"), "a", &["x"]);
        assert_eq!(words(&ledger(&place.open("cache"), "w"), "a").len(), index + 1);
        fault();
    }
    assert_eq!(words(&ledger(&place.open("cache"), "w"), "a").len(), faults.len());
}

fn a_replaced_history_replaces_the_projection(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    for history in [&["a", "b"][..], &["c", "d"], &["e"], &["f", "g"], &["h", "i", "j", "k"]] {
        let other = Place::new(Backend::Embedded);
        push_all(&ledger(&other.open("cache"), "w"), "a", history);
        push_all(&ledger(&store, "other"), "a", &["x"]);
        place.overwrite(&documents(&ledger(&other.open("cache"), "w")));
        assert_eq!(words(&ledger(&store, "w"), "a"), history);
    }
}

/// A crash or a restore takes back the tail between a writer's decision and its insertion.
fn a_write_does_not_build_on_an_entry_that_was_lost(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    let ledger = ledger(&store, "w");
    push_all(&ledger, "a", &["x", "lost"]);
    let kept = &documents(&ledger)[..1];
    push_after(&ledger, "a", "y", None, || place.overwrite(kept)).unwrap();
    assert_eq!((words(&ledger, "a").concat(), ledger.verify().unwrap().seq), ("xy".into(), 2));
}

fn logs_merge_in_any_order(backend: Backend) {
    let places = [Backend::Embedded, Backend::Embedded, backend].map(Place::new);
    let stores = places.each_ref().map(|place| place.open("cache"));
    let [ada, bob, team] = stores.each_ref().map(|store| ledger(store, "w"));
    for (ledger, list) in [(&ada, "ada"), (&bob, "bob")] {
        push(ledger, list, "x", Some("the same key")).unwrap();
        push_all(ledger, list, &["y"]);
    }
    assert_eq!(ada.copy_to(&team).unwrap(), Merged { added: 2, present: 0 });
    assert_eq!(export(&team), export(&ada));
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| bob.copy_to(&team).unwrap()))));
    push_all(&ada, "ada", &["z"]);
    assert_eq!(ada.copy_to(&team).unwrap(), Merged { added: 1, present: 2 });
    assert_eq!(bob.import(&export(&team), &author()).unwrap(), Merged { added: 3, present: 2 });
    assert_eq!(bob.copy_to(&ada).unwrap(), Merged { added: 2, present: 3 });
    for ledger in [&ada, &bob, &team] {
        assert_eq!([words(ledger, "ada").concat(), words(ledger, "bob").concat()], ["xyz", "xy"]);
        assert_eq!(ledger.verify().unwrap().seq, 5);
    }
}

fn a_link_loses_no_writer(backend: Backend) {
    let place = Place::new(backend);
    let (store, elsewhere) = (place.open("cache"), place.open("elsewhere"));
    push_all(&ledger(&store, "new"), "a", &["x"]);
    push_all(&ledger(&store, "old"), "b", &["y"]);
    thread::scope(|scope| {
        scope.spawn(|| push_all(&ledger(&elsewhere, "old"), "b", &["y"; 19]));
        scope.spawn(|| ledger(&elsewhere, "old").link("new", &author()).unwrap());
        ledger(&store, "new").link("old", &author()).unwrap();
    });
    for ledger in ["old", "new"].map(|key| ledger(&store, key)) {
        assert_eq!([words(&ledger, "a").len(), words(&ledger, "b").len()], [1, 20]);
        ledger.verify().unwrap();
    }
}

fn a_former_key_is_adopted(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    push_all(&ledger(&store, "/folder"), "a", &["x"]);
    let with_remote = store.ledger("host/project".into(), vec!["/folder".into()]);
    assert_eq!(words(&with_remote, "a"), ["x"]);
    push_all(&with_remote, "a", &["y"]);
    assert_eq!(words(&ledger(&store, "host/project"), "a"), ["x", "y"]);
    assert_eq!(words(&ledger(&store, "/folder"), "a"), ["x", "y"]);
    assert_eq!(words(&store.ledger("host/another".into(), vec!["/folder".into()]), "a"), [""; 0]);
}

fn tampering_is_found(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    let ledger = ledger(&store, "w");
    push_all(&ledger, "a", &["x", "y", "z"]);
    let whole = documents(&ledger);
    let check = |tamper: fn(&mut Vec<Value>), expected: &str| {
        let mut documents = whole.clone();
        tamper(&mut documents);
        place.overwrite(&documents);
        assert_eq!(ledger.verify().unwrap_err().to_string(), format!("the ledger is damaged: entry 2 {expected}"));
    };
    check(|log| drop(log.remove(1)), "is missing");
    check(|log| log[1]["actor"] = json!("eve/cli"), "does not match its hash");
    check(|log| log[1]["events"] = json!(7), "is not in the form of an entry");
    check(|log| log[1]["events"][0]["content"]["items"] = json!([]), "has content that does not match its digest");
    check(
        |log| ["salt", "content"].iter().for_each(|key| log[1]["events"][0][key] = Value::Null),
        "has lost its content",
    );
}

fn a_newer_ledger_is_not_written_to(backend: Backend) {
    let place = Place::new(backend);
    let store = place.open("cache");
    let ledger = ledger(&store, "w");
    push_all(&ledger, "a", &["x", "y"]);
    let mut log = documents(&ledger);
    let entry = |document: &Value| -> lodemap_ledger::Entry {
        let mut document = document.clone();
        document.as_object_mut().unwrap().remove("workspace");
        serde_json::from_value(document).unwrap()
    };
    log[1]["events"][0]["type"] = json!("note_remembered");
    log[1] = json!(entry(&log[1]).copied(&entry(&log[0]).head(), "rechained".into()));
    log[1]["workspace"] = json!("w");
    place.overwrite(&log);
    assert_eq!((words(&ledger, "a"), ledger.read(|view| Ok(view.newer)).unwrap()), (vec!["x".into()], Some(2)));
    assert!(matches!(push(&ledger, "a", "z", None), Err(Error::Newer { seq: 2 })));
    log[1]["format"] = json!(2);
    place.overwrite(&log);
    assert!(matches!(ledger.read(|view| view.record("a")), Err(Error::Newer { seq: 2 })));
}
