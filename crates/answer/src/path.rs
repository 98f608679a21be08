//! `explore --view path`: why one symbol depends on another.

use crate::chains::ChainStep;
use crate::{Answer, Page, Quotes, Reply, Result, Step, Text, Window};
use lodemap_analysis::count;
use lodemap_analysis::target::{Target, covered};
use lodemap_graph::Dependence;
use lodemap_selectors::Hop;
use serde::Serialize;

const DEFAULT_CHAINS: usize = 3;
/// The number of shortest chains can grow with the power of their length.
const MAX_CHAINS: usize = 100;

#[derive(Serialize)]
struct Paths {
    from: String,
    to: String,
    chains: Page<Chain>,
}

#[derive(Serialize)]
struct Chain {
    /// It rests on at least one `possible` step.
    possible: bool,
    steps: Vec<ChainStep>,
}

pub fn reply(quotes: Quotes, from: &Target, to: &Target) -> Result<Reply> {
    let Quotes { sheet, snapshot } = quotes;
    let graph = snapshot.graph();
    let starts = covered(graph, from);
    let ends = covered(graph, to);
    let chains = graph.shortest_chains(&starts, &ends, MAX_CHAINS);

    if chains.len() == MAX_CHAINS {
        sheet.gaps.add(format!("no more than {MAX_CHAINS} chains were looked for"));
    } else if chains.is_empty() && !graph.shortest_chains(&ends, &starts, 1).is_empty() {
        let reverse = Step::new("explore").arg("target", to).option("view", "path").option("to", from);
        sheet.suggest(reverse.why("there is a chain the other way"));
    } else if chains.is_empty() {
        sheet.gaps.add("calls made by reflection, or from code outside the root, are not in the map");
    }

    let chains = sheet.page("chains", chains, DEFAULT_CHAINS, |steps| Chain::new(quotes, &steps))?;
    sheet.reply(&Paths { from: from.to_string(), to: to.to_string(), chains })
}

impl Chain {
    fn new(quotes: Quotes, steps: &[Dependence]) -> Result<Chain> {
        Ok(Chain {
            possible: steps.iter().any(|step| !step.confidence().is_asserted()),
            steps: steps.iter().map(|&step| ChainStep::new(quotes, &Hop::Inside(step))).collect::<Result<_>>()?,
        })
    }
}

impl Answer for Paths {
    fn write(&self, out: &mut Text) {
        match self.chains.total() {
            0 => out.line(format_args!("no chain from {} to {}", self.from, self.to)),
            total => out.line(format_args!("{} from {} to {}", count(total, "shortest chain"), self.from, self.to)),
        }
        for chain in self.chains.iter() {
            let doubt = if chain.possible { ", resting on a possible edge" } else { "" };
            out.heading(format_args!("{}{doubt}", count(chain.steps.len(), "step")));
            chain.steps.iter().for_each(|step| out.line(step));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.chains.window]
    }
}
