//! What a diff breaks, as one flat list in a compiler's manner. It needs no dependents, tests or history.

mod blind_spots;
mod loss;

use std::collections::HashMap;

use lodemap_model::Confidence;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

pub use blind_spots::blind_spots;
use loss::Loss;

use crate::change::{Broken, Change, Site, Stranded};
use crate::unseen::{Absent, Origin};
use crate::words::word_offsets;
use crate::{Gaps, Result, Snapshot, Source};

/// The `problem` of a use that leads nowhere.
const DANGLING: &str = "dangling";

/// A place that is broken or left dangling.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub path: String,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The symbol that holds the line.
    pub id: String,
    pub target: String,
    pub confidence: Confidence,
    pub problem: &'static str,
    pub message: String,
    /// Tells it from the others of its list, and stays the same while its line only moves or is indented.
    #[serde(skip)]
    pub fingerprint: u64,
}

/// The certain first, and then in the order of the text.
pub fn faults(snapshot: &Snapshot, change: &Change, gaps: &Gaps) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    for broken in &change.broken {
        faults.push(Fault::broken(snapshot, broken)?);
    }
    for site in &change.dangling {
        faults.push(Fault::dangling(snapshot, change, site)?);
    }
    for stranded in change.stranded(snapshot.map(), &Absent::new(snapshot.map(), gaps))? {
        faults.push(Fault::stranded(snapshot, change, stranded)?);
    }
    faults.sort_by_cached_key(|fault| (!fault.is_certain(), fault.path.clone(), fault.line, fault.column));

    // Lines that read the same are told apart by their order.
    let mut seen = HashMap::<u64, u64>::new();
    for fault in &mut faults {
        let earlier = seen.entry(fault.fingerprint).or_default();
        fault.fingerprint = fault.fingerprint.wrapping_add(*earlier);
        *earlier += 1;
    }
    Ok(faults)
}

impl Fault {
    pub fn broken(snapshot: &Snapshot, Broken { site, column, problem, message }: &Broken) -> Result<Fault> {
        let source = snapshot.source(site.file)?;
        Ok(Fault {
            path: source.path().to_owned(),
            line: site.line,
            column: *column,
            id: snapshot.graph().symbol(site.id).to_string(),
            target: site.target.clone(),
            confidence: site.confidence,
            problem: problem.as_str(),
            message: message.clone(),
            fingerprint: fingerprint(&source, site.line, problem.as_str(), &site.target),
        })
    }

    pub fn is_certain(&self) -> bool {
        self.confidence.is_asserted()
    }

    fn dangling(snapshot: &Snapshot, change: &Change, site: &Site) -> Result<Fault> {
        let loss = Loss::of(snapshot.graph(), change, &site.target);
        let id = snapshot.graph().symbol(site.id).to_string();
        Ok(Fault { confidence: site.confidence, ..Fault::lost(&*snapshot.source(site.file)?, site.line, id, loss) })
    }

    fn stranded(snapshot: &Snapshot, change: &Change, stranded: Stranded) -> Result<Fault> {
        let Stranded { path, line, origin, target } = stranded;
        let loss = Loss::of(snapshot.graph(), change, &target);
        let source = match origin {
            Origin::Mapped(file) => snapshot.source(file)?,
            Origin::Stored(text) => Source::new(path.as_str().into(), text.to_string()).into(),
        };
        Ok(Fault::lost(&source, line, path, loss))
    }

    fn lost(source: &Source, line: u32, id: String, Loss { target, name, message }: Loss<'_>) -> Fault {
        Fault {
            path: source.path().to_owned(),
            line,
            column: column_of(name, source.unmasked_line(line)),
            id,
            target: target.to_owned(),
            confidence: Confidence::Exact,
            problem: DANGLING,
            message,
            fingerprint: fingerprint(source, line, DANGLING, target),
        }
    }
}

fn fingerprint(source: &Source, line: u32, problem: &str, target: &str) -> u64 {
    let code: String = source.unmasked_line(line).split_whitespace().collect();
    xxh3_64([source.path(), problem, target, &code].join("\0").as_bytes())
}

/// Where a line calls the name, else where it spells it, else where its code starts, as it does for an alias.
fn column_of(name: &str, line: &str) -> u32 {
    let call = word_offsets(name, line).find(|at| line[at + name.len()..].starts_with('('));
    let start = call.or_else(|| word_offsets(name, line).next()).unwrap_or(line.len() - line.trim_start().len());
    line[..start].chars().count() as u32 + 1
}
