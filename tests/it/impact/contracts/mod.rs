//! The contract of a printed command, held against each real runner: it runs the selected tests, and fails with them.
//!
//! Each test of a fixture has a shape that a command could miss, and calls `rate` with a name for it. That function adds
//! the name to the file `$RAN`, and fails if `$PLANTED` is set.

mod c;
mod cargo;
mod dotnet;
mod go;
mod java;
mod node;
mod php;
mod python;

use std::collections::BTreeSet;
use std::fs;

use expect_test::Expect;
use lodemap_analysis::Snapshot;
use lodemap_analysis::selection::{self, Recorded, Tests};
use lodemap_graph::Seed;
use lodemap_index::{Control, Index};
use regex::Regex;

use crate::harness::{Outcome, Workspace};

/// Holds the commands for a change to `rate` to the contract, at each length that a budget can give them.
#[track_caller]
fn check(workspace: &Workspace, prelude: &str, expect: Expect) {
    let snapshot = snapshot(workspace);
    let shapes = shapes(&snapshot);
    let mut passed: Vec<(String, BTreeSet<String>)> = Vec::new();
    let ladder = ladder(&snapshot);
    for commands in &ladder {
        for command in commands {
            if passed.iter().all(|(known, _)| known != command) {
                passed.push((command.clone(), shapes_run_by(workspace, prelude, command)));
            }
        }
        let ran = passed.iter().filter(|(command, _)| commands.contains(command)).flat_map(|(_, ran)| ran.clone());
        let missed = &shapes - &ran.collect();
        assert!(missed.is_empty(), "{commands:#?} did not run {missed:?}");
    }
    let steps: Vec<_> = ladder.iter().map(|commands| commands.join("\n") + "\n").collect();
    expect.assert_eq(&steps.join("\n"));
}

fn snapshot(workspace: &Workspace) -> Snapshot {
    let map = Index::new(workspace.root(), workspace.home().join("map")).refresh(&Control::default()).unwrap();
    Snapshot::new(map)
}

fn shapes(snapshot: &Snapshot) -> BTreeSet<String> {
    let call = Regex::new(r#"(?i)rate\("([^"]+)"\)"#).unwrap();
    let mut shapes = BTreeSet::new();
    for (file, _) in snapshot.graph().files() {
        let text = snapshot.map().source(file).unwrap();
        shapes.extend(call.captures_iter(&text).map(|found| found[1].to_owned()));
    }
    shapes
}

/// The commands with room for all, then each time with too little room for the last, and with none.
fn ladder(snapshot: &Snapshot) -> Vec<Vec<String>> {
    let changed = snapshot.graph().symbols().filter(|symbol| symbol.name().eq_ignore_ascii_case("rate"));
    let seeds: Vec<_> =
        changed.filter(|symbol| symbol.kind.is_function()).map(|symbol| Seed::body(symbol.id)).collect();
    let mut tests = Tests::reaching(snapshot, &seeds, &Recorded::default()).unwrap().ranked();
    // The commands are not to change with the ranking.
    tests.sort();
    let mut ladder = Vec::new();
    let mut room = usize::MAX;
    loop {
        let commands = selection::commands(snapshot, &tests, room).unwrap();
        if ladder.last() == Some(&commands) {
            return ladder;
        }
        room = room.min(commands.iter().map(String::len).sum()).saturating_sub(1);
        ladder.push(commands);
    }
}

/// The command must pass as the code is, and fail once the failure is planted.
#[track_caller]
fn shapes_run_by(workspace: &Workspace, prelude: &str, command: &str) -> BTreeSet<String> {
    let log = workspace.root().with_file_name("ran");
    let run = |planting: &str| {
        fs::write(&log, "").unwrap();
        let mut shell = workspace.program("sh");
        let script = format!("{prelude}\n{planting}\n{command}");
        let outcome = Outcome::of(shell.env("RAN", &log).args(["-c", &script]), "");
        (outcome, fs::read_to_string(&log).unwrap())
    };
    let (sound, ran) = run("");
    assert_eq!(sound.status, Some(0), "{command}\n{}", workspace.transcript(&sound));
    let (planted, reached) = run("export PLANTED=1");
    assert!(planted.status != Some(0) && !reached.is_empty(), "{command}\n{}", workspace.transcript(&planted));
    ran.lines().map(str::to_owned).collect()
}
