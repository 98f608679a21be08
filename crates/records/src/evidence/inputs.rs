//! The data and the build files of a piece of evidence, as they are stored and compared.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use lodemap_git::Modes;
use lodemap_ledger::work::{Evidence, Inputs};
use lodemap_model::SymbolKey;
use rayon::prelude::*;
use regex::Regex;

use crate::{Checkout, Result};

/// Evidence that has more files than this keeps one hash for each folder.
const MAX_FILES: usize = 2000;
/// It stands for the hash of a file that is there and cannot be read.
const UNREADABLE: &str = "unreadable";

/// A file that a command redirects to, or gives to a runner's option for its report.
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    let options =
        "html|junit-?xml|output(?:-?[fF]ile)?|out|log-file|(?:json-)?report-(?:file|log)|cov-report|coverprofile";
    let before = format!(r"(?:>|\btee\s+(?:-a\s+)?|\s--?(?:{options})[= ](?:[a-z]+:)?)");
    Regex::new(&format!(r#"{before}\s*["']?(?:\./)?([^\s"';|&<>]+)"#)).expect("it is valid")
});

/// `evidence` has its anchors already.
pub(super) fn of(checkout: &Checkout<'_>, evidence: &Evidence, files: &BTreeSet<Arc<str>>) -> Result<Inputs> {
    let hashes = hashes(checkout, evidence, files)?;
    let deepest = hashes.keys().map(|path| path.matches('/').count() as u32).max().unwrap_or(0);
    let top = checkout.stored("").matches('/').count() as u32;
    let mut depths = [None].into_iter().chain((top..=deepest).rev().map(Some));
    let depth = depths.find(|&depth| folded(&hashes, depth).len() <= MAX_FILES).unwrap_or(Some(top));
    Ok(Inputs { hashes: folded(&hashes, depth), depth })
}

/// The stored paths that differ from the evidence's, or that only one side has.
pub(super) fn changed(checkout: &Checkout<'_>, evidence: &Evidence, files: &BTreeSet<Arc<str>>) -> Result<Vec<String>> {
    let Some(then) = &evidence.inputs else { return Ok(Vec::new()) };
    let now = folded(&hashes(checkout, evidence, files)?, then.depth);
    let paths: BTreeSet<_> = then.hashes.keys().chain(now.keys()).collect();
    Ok(paths.into_iter().filter(|&path| then.hashes.get(path) != now.get(path)).cloned().collect())
}

/// Without the manifests, which are among the anchors, and without what the command itself wrote.
fn hashes(
    checkout: &Checkout<'_>,
    evidence: &Evidence,
    files: &BTreeSet<Arc<str>>,
) -> Result<BTreeMap<String, String>> {
    let map = checkout.map()?;
    let prefix = checkout.stored("");
    let anchored: BTreeSet<_> = evidence.anchors.iter().filter_map(|(id, _)| id.strip_prefix(&prefix)).collect();
    let outputs = evidence.command.iter().flat_map(|command| OUTPUT.captures_iter(command));
    let written: BTreeSet<_> = outputs.map(|output| output.extract()).map(|(_, [path])| path).collect();
    let read = files.par_iter().filter(|path| !anchored.contains(&***path) && !written.contains(&***path));
    let hash = |path: &str| map.digest(path).map_or_else(|_| UNREADABLE.into(), |hash| format!("{hash:016x}"));
    let modes = Modes::under(map.root());
    let mode = |path: &str| if modes.is_executable(path) { "x" } else { "" };
    Ok(read.map(|path| (format!("{prefix}{path}"), hash(path) + mode(path))).collect())
}

/// With one hash for all that lies in a folder `depth` levels down.
fn folded(hashes: &BTreeMap<String, String>, depth: Option<u32>) -> BTreeMap<String, String> {
    let Some(depth) = depth else { return hashes.clone() };
    let mut listings = BTreeMap::<&str, String>::new();
    for (path, hash) in hashes {
        let folder_end = path.match_indices('/').take(depth as usize).last().map_or(0, |(at, _)| at + 1);
        listings.entry(&path[..folder_end]).or_default().extend([path, "\n", hash, "\n"]);
    }
    listings
        .into_iter()
        .map(|(folder, listing)| (folder.into(), format!("{:016x}", SymbolKey::of(&listing).0)))
        .collect()
}
