//! The files that change often and that much depends on.

use crate::{Reply, Result, Sheet, Text};
use lodemap_analysis::count;
use lodemap_analysis::history::Activity;
use lodemap_analysis::target::Target;
use lodemap_graph::CodeGraph;
use lodemap_surveys::hotspots::{Churn, dependent_files, hottest};
use serde::Serialize;

use super::Row;

#[derive(Serialize)]
struct Hotspot {
    path: String,
    /// Among the latest. Null without a history.
    commits: Option<usize>,
    /// The other files of the product that use it.
    dependents: usize,
    lines: u32,
}

pub fn reply(sheet: &Sheet, graph: &CodeGraph, activity: &Activity, scope: &Target) -> Result<Reply> {
    let churn = Churn::of(&activity.history);
    let heading = match &churn {
        Some(churn) => format!("files by centrality and by churn in the last {}", count(churn.commits, "commit")),
        None => {
            sheet.gaps.add("there is no git history to measure churn by");
            "files by centrality".to_owned()
        }
    };
    super::reply(sheet, scope, "hotspots", heading, hottest(graph, scope, churn.as_ref()), |file| {
        Ok(Hotspot {
            path: file.path().to_owned(),
            commits: churn.as_ref().map(|churn| churn.commits_to(file.path())),
            dependents: dependent_files(graph, file),
            lines: file.end_line,
        })
    })
}

impl Row for Hotspot {
    fn write(&self, out: &mut Text) {
        let commits = self.commits.map(|commits| format!("{}, ", count(commits, "commit"))).unwrap_or_default();
        let dependents = count(self.dependents, "dependent");
        let lines = count(self.lines as usize, "line");
        out.line(format_args!("{}: {commits}{dependents}, {lines}", self.path));
    }
}
