//! `export`: the graph or a part of it, for other programs.

use std::io;
use std::io::Write;

use lodemap_analysis::Brief;
use lodemap_analysis::neighbourhood::Neighbourhood;
use lodemap_analysis::target::Target;
use lodemap_answer::drawing::Drawing;
use lodemap_answer::{Code, Error, Result, json_line};
use lodemap_graph::CodeGraph;
use lodemap_model::{Confidence, EdgeKind, Via};
use lodemap_surveys::modules::main_parts;
use serde::Serialize;

use crate::Context;

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("part").multiple(true)))]
pub struct Export {
    /// Only this symbol, file or folder and its neighbours
    #[arg(group = "part")]
    target: Option<String>,
    /// Only the matches of this selector, as in `find`, and their neighbours
    #[arg(long = "where", value_name = "SELECTOR", group = "part", conflicts_with = "modules")]
    selector: Option<String>,
    /// The form to write
    #[arg(long, ignore_case = true, default_value = "jsonl")]
    format: Format,
    /// How many edges away a neighbour may be [default: 1]
    #[arg(long, value_name = "N", requires = "part")]
    depth: Option<u32>,
    /// Draw the main parts and their dependencies, in place of symbols
    #[arg(long, conflicts_with = "depth")]
    modules: bool,
    /// Do not fold a Mermaid drawing to its default limits of 500 edges and 50,000 characters
    #[arg(long)]
    unfolded: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// One JSON object a line: the symbols, then the edges
    Jsonl,
    /// For Graphviz
    Dot,
    /// A Mermaid flowchart
    Mermaid,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Record<'a> {
    Symbol(Brief),
    Edge { kind: EdgeKind, from: &'a str, to: &'a str, path: &'a str, line: u32, confidence: Confidence, via: Via },
}

impl Export {
    /// Streams the graph, whatever the budget. The inner result is what was folded, or the error of `out`.
    pub fn run(&self, cx: &Context, out: &mut impl Write) -> Result<io::Result<Option<String>>> {
        let graph = cx.graph()?;
        let targets = cx.targets_where(self.target.as_slice(), self.selector.as_ref())?;
        let part = || Neighbourhood::new(graph, &targets, self.depth.unwrap_or(1));
        let drawing = || {
            if self.modules {
                Drawing::of_modules(&main_parts(graph, targets.first().unwrap_or(&Target::ROOT)))
            } else {
                Drawing::of_symbols(graph, &part(), !targets.is_empty())
            }
        };
        Ok(match self.format {
            Format::Jsonl if self.modules => {
                let mend = "give --format dot or mermaid, or ask `lodemap explore --view modules --json`";
                return Err(Error::new(Code::InvalidArgument, "--modules is for drawings", mend));
            }
            Format::Jsonl | Format::Dot if self.unfolded => {
                return Err(Error::new(Code::InvalidArgument, "--unfolded is for Mermaid", "give --format mermaid"));
            }
            Format::Jsonl => jsonl(graph, &part(), out).map(|()| None),
            Format::Dot => drawing().dot(out).map(|()| None),
            Format::Mermaid => {
                let drawing = if self.unfolded { drawing() } else { drawing().fitted() };
                drawing.mermaid(out).map(|()| drawing.folded)
            }
        })
    }
}

fn jsonl(graph: &CodeGraph, part: &Neighbourhood, out: &mut impl Write) -> io::Result<()> {
    let mut write = |record: Record| out.write_all(json_line(&record).as_bytes());
    for symbol in graph.symbols().filter(|symbol| part.distance(symbol.id).is_some()) {
        write(Record::Symbol(symbol.into()))?;
    }

    let ids: Vec<String> = graph.symbols().map(|symbol| symbol.to_string()).collect();
    for edge in &part.edges {
        write(Record::Edge {
            kind: edge.kind,
            from: &ids[edge.from.index()],
            to: &ids[edge.to.index()],
            path: &graph.file(edge.file).path,
            line: edge.line,
            confidence: edge.confidence,
            via: edge.via,
        })?;
    }
    Ok(())
}
