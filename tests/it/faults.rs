//! Processes that are killed, or that share a cache, still give whole and current answers.

use std::process::Stdio;
use std::thread;
use std::time::Instant;

use tempfile::TempDir;

use crate::harness::{Outcome, Workspace, finished_before_kill};

const MODULES: usize = 24;
const EXPORT: &str = "export --format jsonl";

fn workspace() -> Workspace {
    let workspace = Workspace::new("");
    (0..MODULES).for_each(|module| write_module(&workspace, module, 0));
    workspace
}

/// Each module calls the next. The `version` decides which of its functions exist, and so which calls resolve.
fn write_module(workspace: &Workspace, module: usize, version: usize) {
    let next = (module + 1) % MODULES;
    let functions = (version % 5..version % 5 + 8).map(|it| format!("def f{it}():\n    return m{next}.f{it}()\n"));
    workspace.write(&format!("m{module}.py"), format!("import m{next}\n{}", functions.collect::<String>()));
}

#[track_caller]
fn answer(outcome: Outcome) -> String {
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout
}

fn clean_export(workspace: &Workspace) -> String {
    let cache = TempDir::new().unwrap();
    answer(Outcome::of(workspace.command(EXPORT).env("LODEMAP_CACHE_DIR", cache.path()), ""))
}

#[test]
fn a_kill_at_any_moment_leaves_the_next_answer_whole() {
    let (workspace, mut random) = (workspace(), fastrand::Rng::with_seed(7));
    let start = Instant::now();
    answer(workspace.run("index"));
    let (mut span, mut killed) = (start.elapsed(), 0);
    for round in 1..=24 {
        // One edit goes to the overlay, and many make a new base.
        let edits = if random.bool() { 1 } else { MODULES };
        (0..edits).for_each(|_| write_module(&workspace, random.usize(..MODULES), round));
        let child = workspace.command("index").stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(span.mul_f64(random.f64()));
        let finished = finished_before_kill(child);
        // The kills close in on the end of a run, which is when it writes.
        span = span.mul_f64(if finished { 0.6 } else { 1.2 });
        killed += usize::from(!finished);
        assert_eq!(answer(workspace.run(EXPORT)), clean_export(&workspace), "round {round}");
    }
    assert!(killed > 0);
}

#[test]
fn eight_processes_share_one_cache() {
    let workspace = workspace();
    for round in 0..5 {
        (0..MODULES).step_by(1 + round * round).for_each(|module| write_module(&workspace, module, round));
        let expected = clean_export(&workspace);
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(answer(workspace.run(EXPORT)), expected, "round {round}"));
            }
        });
    }
}

/// The last writes are too recent for their stamps to be trusted, so this cannot see a stale stamp. The index's test
/// `a_file_that_changes_after_it_was_read_is_current_in_the_next_map` does.
#[test]
fn a_build_survives_files_that_keep_changing() {
    let workspace = workspace();
    for round in 1..=5 {
        let mut child = workspace.command("index").stdout(Stdio::null()).spawn().unwrap();
        for version in round.. {
            write_module(&workspace, version % MODULES, version);
            if let Some(status) = child.try_wait().unwrap() {
                assert!(status.success());
                break;
            }
        }
        assert_eq!(answer(workspace.run(EXPORT)), clean_export(&workspace), "round {round}");
    }
}
