//! Selects tests in one folder with one table of weights after another, from a map that it builds once.
//! `fit_selection.py` runs it, as `select_tests ROOT TARGET...`.
//!
//! Every line that it reads or writes is JSON. It first writes the folder's tests. Then, for each string that it reads,
//! which is a table in the form of `weights.txt`, it writes each target's ranked tests as indexes into that first line.

use std::error::Error;
use std::io::{self, Write};
use std::{env, process};

use lodemap_analysis::change::Change;
use lodemap_analysis::selection::{Recorded, Tests, Weights};
use lodemap_analysis::target::Targets;
use lodemap_analysis::{Brief, Snapshot};
use lodemap_graph::{Seed, SymbolId};
use lodemap_index::{Control, Index};
use lodemap_model::Flags;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The binary's allocator, which is faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    // `cargo bench` and `cargo test --benches` start it with no folder, and must not be kept waiting.
    let Some((root, targets)) = arguments.split_first().filter(|_| !arguments.iter().any(|word| word.starts_with('-')))
    else {
        return;
    };
    if let Err(error) = serve(root, targets) {
        eprintln!("{root}: {error}");
        process::exit(1);
    }
}

fn serve(root: &str, targets: &[String]) -> Result<()> {
    let cache = tempfile::tempdir()?;
    let snapshot = Snapshot::new(Index::new(root, cache.path()).refresh(&Control::default())?);
    let graph = snapshot.graph();
    let suite: Vec<_> = graph.flagged(Flags::TEST).map(|test| test.id).collect();
    let changes: Vec<_> = targets.iter().map(|target| seeds_of(&snapshot, target)).collect();

    let mut output = io::stdout().lock();
    let briefs: Vec<_> = suite.iter().map(|&test| Brief::from(graph.symbol(test))).collect();
    writeln!(output, "{}", serde_json::to_string(&briefs)?)?;
    for line in io::stdin().lines() {
        let weights: Weights = serde_json::from_str::<String>(&line?)?.parse()?;
        let rankings = changes.iter().map(|seeds| ranking(&snapshot, &suite, seeds, &weights));
        writeln!(output, "{}", serde_json::to_string(&rankings.collect::<Result<Vec<_>>>()?)?)?;
    }
    Ok(())
}

/// A target that the map lacks selects nothing, as it does in `impact.py`.
fn seeds_of(snapshot: &Snapshot, target: &str) -> Vec<Seed> {
    let targets = Targets { map: snapshot.map(), current_folder: None };
    match targets.resolve(target) {
        Ok(resolved) => Change::intended(snapshot.graph(), &[resolved.target]).seeds,
        Err(miss) => {
            eprintln!("{target}: {miss:?}");
            Vec::new()
        }
    }
}

fn ranking(snapshot: &Snapshot, suite: &[SymbolId], seeds: &[Seed], weights: &Weights) -> Result<Vec<usize>> {
    let tests = Tests::reaching_with(snapshot, seeds, &Recorded::default(), weights)?;
    Ok(tests.ranked().iter().map(|test| suite.partition_point(|other| other < test)).collect())
}
