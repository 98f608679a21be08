//! The earlier commit that did a like thing, as an answer gives it.

use lodemap_graph::CodeGraph;
use lodemap_secrets::masked;
use serde::Serialize;

use crate::{Text, clip};

const SHORT_ID: usize = 10;
const MAX_SUBJECT_CHARS: usize = 120;
/// `git show` has the rest.
const MAX_FILES: usize = 20;

#[derive(Serialize)]
pub(super) struct Precedent {
    commit: String,
    subject: String,
    /// Those that are still there, by their present names.
    files: Vec<String>,
    /// It shows how to do the task, so it comes before any source.
    #[serde(skip)]
    pub(super) leads: bool,
}

impl Precedent {
    pub(super) fn new(graph: &CodeGraph, precedent: &lodemap_relevance::Precedent) -> Precedent {
        Precedent {
            commit: precedent.commit.clone(),
            subject: clip(&masked(&precedent.subject), MAX_SUBJECT_CHARS).into_owned(),
            files: precedent.files.iter().map(|&file| graph.file(file).path.to_string()).collect(),
            leads: precedent.is_pattern,
        }
    }

    /// Neighbours share their folder, as in a shell's `folder/{a,b}`.
    pub(super) fn write(&self, out: &mut Text) {
        out.heading(format_args!("precedent: commit {:.SHORT_ID$}", self.commit));
        out.quote(&self.subject);

        let mut paths: Vec<_> = self.files.iter().take(MAX_FILES).map(|path| split(path)).collect();
        paths.sort_unstable();
        for neighbours in paths.chunk_by(|(folder, _), (other, _)| folder == other) {
            let (folder, _) = neighbours[0];
            let names: Vec<_> = neighbours.iter().map(|&(_, name)| name).collect();
            if names.len() == 1 || names.iter().any(|name| name.contains([',', '{', '}'])) {
                names.iter().for_each(|name| out.line(format_args!("  {folder}{name}")));
            } else {
                out.line(format_args!("  {folder}{{{}}}", names.join(",")));
            }
        }
        if self.files.len() > MAX_FILES {
            out.line(format_args!("  and {} more, which git show --stat lists", self.files.len() - MAX_FILES));
        }
    }
}

/// A path's folder, with its slash, and its name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
