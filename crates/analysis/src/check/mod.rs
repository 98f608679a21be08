//! What a diff breaks, as one flat list in a compiler's manner. It needs no dependents, tests or history.

mod blind_spots;
mod loss;

use std::collections::HashMap;

use lodemap_graph::{CodeGraph, OpenSite};
use lodemap_languages::column_of;
use lodemap_model::{BreakKind, Confidence, OpenKind};
use lodemap_secrets::without_keys;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

pub use blind_spots::blind_spots;
use loss::Loss;

use crate::change::{Broken, Change, Site, Stranded};
use crate::symbols::is_container;
use crate::unseen::{Absent, Origin};
use crate::{Gaps, Result, Snapshot, Source};

/// The `problem` of a use that leads nowhere.
const DANGLING: &str = "dangling";

/// A place that is broken or left dangling.
#[derive(Clone, Debug, Serialize)]
pub struct Defect {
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
    /// `None` for a use that dangles.
    #[serde(skip)]
    pub kind: Option<BreakKind>,
    /// It is an import that dangles.
    #[serde(skip)]
    is_import: bool,
}

/// The certain first, and then in the order of the text.
pub fn defects(snapshot: &Snapshot, change: &Change, gaps: &Gaps) -> Result<Vec<Defect>> {
    let mut defects = Vec::new();
    for broken in &change.broken {
        defects.push(Defect::broken(snapshot, broken)?);
    }
    for site in &change.dangling {
        defects.push(Defect::dangling(snapshot, change, site)?);
    }
    for stranded in change.stranded(snapshot.map(), &Absent::new(snapshot.map(), gaps))? {
        defects.push(Defect::stranded(snapshot, change, stranded)?);
    }
    defects.sort_by_cached_key(|defect| (!defect.is_certain(), defect.path.clone(), defect.line, defect.column));

    // Lines that read the same are told apart by their order.
    let mut seen = HashMap::<u64, u64>::new();
    for defect in &mut defects {
        let earlier = seen.entry(defect.fingerprint).or_default();
        defect.fingerprint = defect.fingerprint.wrapping_add(*earlier);
        *earlier += 1;
    }
    Ok(defects)
}

/// Leaves out the uses of what a listed import brings into their file, since to mend the import may mend them.
pub fn without_uses_of_imports(mut defects: Vec<Defect>) -> Vec<Defect> {
    let mut imports = HashMap::<String, Vec<Defect>>::new();
    for import in defects.iter().filter(|defect| defect.is_import) {
        imports.entry(import.path.clone()).or_default().push(import.clone());
    }
    defects.retain(|defect| !imports.get(&defect.path).into_iter().flatten().any(|import| defect.follows(import)));
    defects
}

/// Whether a file's defects may be missing from the list, because it was half read or its check was stopped.
pub fn is_partial(change: &Change) -> bool {
    !change.half_read.is_empty()
}

impl Defect {
    pub fn broken(snapshot: &Snapshot, Broken { site, column, problem, message }: &Broken) -> Result<Defect> {
        let source = snapshot.source(site.file)?;
        Ok(Defect {
            path: source.path().to_owned(),
            line: site.line,
            column: *column,
            id: snapshot.graph().symbol(site.id).to_string(),
            target: site.target.clone(),
            confidence: site.confidence,
            problem: problem.as_str(),
            message: message.clone(),
            fingerprint: fingerprint(&source, site.line, problem.as_str(), &site.target),
            kind: Some(*problem),
            is_import: false,
        })
    }

    pub fn is_certain(&self) -> bool {
        self.confidence.is_asserted()
    }

    pub fn is_of_rule(&self) -> bool {
        self.kind == Some(BreakKind::Rule)
    }

    /// Whether it dangles on what an import above it names, or on a member of that.
    fn follows(&self, import: &Defect) -> bool {
        self.problem == DANGLING && self.line > import.line && loss::holds(&import.target, &self.target)
    }

    fn dangling(snapshot: &Snapshot, change: &Change, site: &Site) -> Result<Defect> {
        let loss = Loss::of(snapshot.graph(), change, &site.target);
        let id = snapshot.graph().symbol(site.id).to_string();
        let defect = Defect::lost(&*snapshot.source(site.file)?, site.line, id, loss);
        Ok(Defect { confidence: site.confidence, is_import: is_import(snapshot.graph(), change, site), ..defect })
    }

    fn stranded(snapshot: &Snapshot, change: &Change, stranded: Stranded) -> Result<Defect> {
        let Stranded { path, line, origin, target } = stranded;
        let loss = Loss::of(snapshot.graph(), change, &target);
        let source = match origin {
            Origin::Mapped(file) => snapshot.source(file)?,
            Origin::Stored(text) => Source::new(path.as_str().into(), text.to_string()).into(),
        };
        Ok(Defect::lost(&source, line, path, loss))
    }

    fn lost(source: &Source, line: u32, id: String, Loss { target, name, message }: Loss<'_>) -> Defect {
        Defect {
            path: source.path().to_owned(),
            line,
            column: column_of(name, source.unmasked_line(line)),
            id,
            // The path of an import may hold a credential.
            target: without_keys(target).into_owned(),
            confidence: Confidence::Exact,
            problem: DANGLING,
            message: without_keys(&message).into_owned(),
            fingerprint: fingerprint(source, line, DANGLING, target),
            kind: None,
            is_import: false,
        }
    }
}

/// The map does not mark imports. One stands outside any definition, and names a module, or a name without calling it.
fn is_import(graph: &CodeGraph, change: &Change, site: &Site) -> bool {
    let is_named_here = |open: OpenSite| open.line == site.line && open.kind == OpenKind::MissingUse;
    is_container(graph.symbol(site.id))
        && (change.paths.contains(&site.target) || graph.open_sites_in(site.file).any(is_named_here))
}

fn fingerprint(source: &Source, line: u32, problem: &str, target: &str) -> u64 {
    let code: String = source.unmasked_line(line).split_whitespace().collect();
    xxh3_64([source.path(), problem, target, &code].join("\0").as_bytes())
}
