//! Writers and servers that are killed at random moments. `benches/ledger.py` does the same at length.

use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use mongodb::bson::doc;

use super::mongod::{Mongod, run_command};
use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::harness::finished_before_kill;

on_both_stores!(killed_writers_lose_nothing_acknowledged);

fn start(number: usize) -> String {
    format!("audit start rate --goal goal{number} --idempotency-key {number}")
}

/// All that was acknowledged is there, and after a retry of every write, each is there once.
fn check(team: &Team, acknowledged: &[bool]) {
    let count = |number| team.run_raw("store export").matches(&format!("\"goal{number}\"")).count();
    for (number, &is_acknowledged) in acknowledged.iter().enumerate() {
        assert!(count(number) == 1 || !is_acknowledged);
        team.given(&start(number));
        assert_eq!(count(number), 1);
    }
    assert_eq!(team.json("store verify")["entries"], acknowledged.len());
}

fn killed_writers_lose_nothing_acknowledged(backend: Backend) {
    let (team, mut rng) = (Team::new(backend, SHOP), fastrand::Rng::with_seed(1));
    let began = Instant::now();
    team.given(&start(0));
    let mut span = began.elapsed();
    let write = |number| {
        let writer = team.command(&start(number)).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(span.mul_f64(rng.f64()));
        let finished = finished_before_kill(writer);
        // However slow the first run was, the kills close in on the end of a run, which is when it writes.
        span = span.mul_f64(if finished { 0.5 } else { 1.2 });
        finished
    };
    let acknowledged: Vec<bool> = [true].into_iter().chain((1..12).map(write)).collect();
    assert!(acknowledged.contains(&false), "no writer was killed");
    check(&team, &acknowledged);
}

#[test]
fn a_killed_mongod_loses_nothing_acknowledged() {
    let mut server = Mongod::start(&[]);
    let uri = format!("{}?serverSelectionTimeoutMS=1000", server.uri("team"));
    let team = Team { uri: Some(uri), ..Team::new(Backend::Embedded, SHOP) };
    team.given(&start(0));
    let spawn = |number| team.command(&start(number)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut writers: Vec<_> = (1..8).map(spawn).collect();
    while writers.iter_mut().all(|writer| writer.try_wait().unwrap().is_none()) {
        thread::sleep(Duration::from_millis(1));
    }
    server.kill();
    // All the others may have got through, so one comes too late for certain.
    writers.push(spawn(8));
    let statuses: Vec<_> = writers.iter_mut().map(|writer| writer.wait().unwrap().code()).collect();
    assert!(statuses.iter().all(|status| matches!(status, Some(0 | 3))), "{statuses:?}");
    assert_eq!(statuses.last(), Some(&Some(3)));
    server.restart();
    check(&team, &[true].into_iter().chain(statuses.iter().map(|&status| status == Some(0))).collect::<Vec<_>>());
}

/// A kill only finds this in the few milliseconds before the journal is written.
#[test]
fn a_standalone_mongod_has_journalled_what_is_acknowledged() {
    let server = Mongod::start(&["--setParameter=enableTestCommands=1"]);
    let team = Team { uri: Some(server.uri("team")), ..Team::new(Backend::Embedded, SHOP) };
    team.given(&start(0));
    run_command(
        &server.uri("admin"),
        doc! {"configureFailPoint": "pauseJournalFlusherBeforeFlush", "mode": "alwaysOn"},
    );
    assert_eq!(team.json(&start(1))["error"]["code"], "STORE_UNAVAILABLE");
}
