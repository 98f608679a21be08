//! `explore --view path` with a selector: the chains of calls from sources to sinks, grouped by their common ends.

use std::fmt;

use lodemap_analysis::{Brief, count};
use lodemap_selectors::chains::{self, Chains, MAX_SINKS};
use lodemap_selectors::{Hop, REMOTE_GAP};
use serde::Serialize;

use crate::link::Link;
use crate::{Answer, Page, Quotes, Reply, Result, Text, Window};

const DEFAULT_CHAINS: usize = 30;
const MEANING: &str = "They are chains of calls, not of data: none shows that a value gets from one end to the other.";

#[derive(Serialize)]
struct Grouped<'a> {
    from: &'a str,
    to: &'a str,
    meaning: &'static str,
    total: usize,
    groups: usize,
    chains: Page<Chain>,
}

#[derive(Serialize)]
struct Chain {
    /// From 1. The chains of a group end alike.
    group: usize,
    /// How many of its last steps all of its group has.
    shared: usize,
    possible: bool,
    steps: Vec<ChainStep>,
    #[serde(skip)]
    group_size: usize,
}

/// It displays as a line with its place and its source.
#[derive(Serialize)]
pub(crate) struct ChainStep {
    from: Brief,
    #[serde(flatten)]
    link: Link,
    source: String,
}

pub fn reply(quotes: Quotes, from: &str, to: &str, Chains { groups, unsearched, has_remote }: Chains) -> Result<Reply> {
    let sheet = quotes.sheet;
    if unsearched > 0 {
        sheet
            .gaps
            .add(format!("only the nearest {MAX_SINKS} ends were searched for, and {unsearched} more are reached"));
    }
    if has_remote {
        sheet.gaps.add(REMOTE_GAP);
    } else if groups.is_empty() {
        sheet.gaps.add("calls made by reflection, or from code outside the root, are not in the map");
    }
    let all =
        (1..).zip(&groups).flat_map(|(number, group)| group.chains.iter().map(move |chain| (number, group, chain)));
    let chains = sheet.page(
        "chains",
        all.collect(),
        DEFAULT_CHAINS,
        |(number, group, chains::Chain { hops, is_certain })| {
            let steps = hops.iter().map(|hop| ChainStep::new(quotes, hop)).collect::<Result<_>>()?;
            Ok(Chain {
                group: number,
                shared: group.shared,
                possible: !is_certain,
                steps,
                group_size: group.chains.len(),
            })
        },
    )?;
    sheet.reply(&Grouped { from, to, meaning: MEANING, total: chains.total(), groups: groups.len(), chains })
}

impl ChainStep {
    pub(crate) fn new(quotes: Quotes, hop: &Hop) -> Result<ChainStep> {
        let graph = quotes.snapshot.graph();
        let (file, line) = hop.site();
        Ok(ChainStep {
            from: graph.symbol(hop.from()).into(),
            link: Link::of_hop(graph, hop),
            source: quotes.snippet(file, line)?,
        })
    }

    fn name(&self) -> &str {
        Some(self.from.qualified()).filter(|name| !name.is_empty()).unwrap_or(&self.from.path)
    }
}

impl fmt::Display for ChainStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ChainStep { from, link, source } = self;
        let mark = if link.confidence.is_asserted() { "" } else { " [possible]" };
        let place = format!("{}:{} {}", link.path, link.line, from.qualified());
        write!(f, "{} {link}{mark}: {source}", place.trim_end())
    }
}

impl Answer for Grouped<'_> {
    fn write(&self, out: &mut Text) {
        if self.total == 0 {
            return out.line(format_args!("no chain of calls from {} to {}", self.from, self.to));
        }
        out.line(format_args!("{} to {}. {MEANING}", count(self.total, "chain"), count(self.groups, "end")));
        for group in self.chains.chunk_by(|a, b| a.group == b.group) {
            let Chain { steps, shared, group_size, possible, .. } = &group[0];
            let common = &steps[steps.len() - shared..];
            match group_size {
                1 => out.heading(format_args!("1 chain{}:", if *possible { " [possible]" } else { "" })),
                _ => out.heading(format_args!(
                    "{group_size} chains that end {}:",
                    if common.is_empty() { "alike" } else { "so" }
                )),
            }
            common.iter().for_each(|step| out.line(step));
            for chain in group.iter().filter(|_| *group_size > 1) {
                chain.write_start(out);
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.chains.window]
    }
}

impl Chain {
    /// One line, up to where its group's common steps begin.
    fn write_start(&self, out: &mut Text) {
        let own = self.steps.len() - self.shared;
        let mut names: Vec<_> = self.steps.iter().take(own + 1).map(ChainStep::name).collect();
        names.extend(self.steps.last().filter(|_| self.shared == 0).map(|last| last.link.end()));
        let Link { path, line, .. } = &self.steps[0].link;
        let mark = if self.possible { " [possible]" } else { "" };
        out.line(format_args!("  from {path}:{line} {}{mark}", names.join(" → ")));
    }
}
