//! Boxes and arrows, and their spelling in DOT and Mermaid. Every name stays a label, whatever it holds.

mod folding;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::io::Write;

use lodemap_analysis::neighbourhood::Neighbourhood;
use lodemap_graph::CodeGraph;
use lodemap_model::{EdgeKind, SymbolKind};
use lodemap_surveys::modules::Part;

use crate::text::is_hidden;

pub struct Drawing {
    /// The boxes under the name of their frame. Those under the empty name have none.
    frames: BTreeMap<String, Vec<Node>>,
    arrows: Vec<Arrow>,
    /// What was done to make it fit.
    pub folded: Option<String>,
}

struct Node {
    number: usize,
    label: String,
    /// The outermost definition around it, or its own label.
    outermost: String,
    is_target: bool,
}

struct Arrow {
    from: usize,
    to: usize,
    label: String,
    is_dashed: bool,
    /// How many uses it stands for.
    weight: usize,
}

impl Drawing {
    /// One frame a file, and one arrow for each kind of use. A call has no label, and a possible use is dashed.
    pub fn of_symbols(graph: &CodeGraph, part: &Neighbourhood, has_target: bool) -> Drawing {
        // Each use by its ends and its label, with whether all of its edges are only possible.
        let mut uses = BTreeMap::new();
        for edge in part.edges.iter().filter(|edge| edge.kind != EdgeKind::Contains) {
            let label =
                if edge.kind == EdgeKind::Calls { String::new() } else { format!("{:?}", edge.kind).to_lowercase() };
            *uses.entry((edge.from, edge.to, label)).or_insert(true) &= !edge.confidence.is_asserted();
        }

        let joined: BTreeSet<_> = uses.keys().flat_map(|&(from, to, _)| [from, to]).collect();
        let mut frames: BTreeMap<String, Vec<Node>> = BTreeMap::new();
        let mut numbers = BTreeMap::new();
        for symbol in graph.symbols() {
            let is_inside = part.distance(symbol.id) == Some(0);
            let is_file = symbol.kind == SymbolKind::File;
            let is_definition = !is_file && symbol.language().is_some();
            if joined.contains(&symbol.id) || (is_inside && is_definition) {
                let number = numbers.len();
                let label = if is_file { symbol.name() } else { symbol.qualified() };
                numbers.insert(symbol.id, number);
                let outermost = symbol.ancestors().filter(|around| around.kind != SymbolKind::File).last();
                let outermost = outermost.map_or(label, |around| around.qualified()).into();
                let node = Node { number, label: label.into(), outermost, is_target: has_target && is_inside };
                frames.entry(symbol.path().into()).or_default().push(node);
            }
        }

        let arrow = |((from, to, label), is_dashed)| Arrow {
            from: numbers[&from],
            to: numbers[&to],
            label,
            is_dashed,
            weight: 1,
        };
        Drawing { frames, arrows: uses.into_iter().map(arrow).collect(), folded: None }
    }

    /// An arrow has the number of uses, and is dashed if it goes against the layers.
    pub fn of_modules(modules: &[Part]) -> Drawing {
        let numbers: BTreeMap<&str, usize> = modules.iter().map(|module| &*module.path).zip(0..).collect();
        let mut nodes = Vec::new();
        let mut arrows = Vec::new();
        for (number, module) in modules.iter().enumerate() {
            nodes.push(Node { number, label: module.path.clone(), outermost: module.path.clone(), is_target: false });
            for used in &module.uses {
                let to = numbers[&*used.path];
                arrows.push(Arrow {
                    from: number,
                    to,
                    label: used.count.to_string(),
                    is_dashed: used.upward,
                    weight: used.count,
                });
            }
        }
        Drawing { frames: BTreeMap::from([(String::new(), nodes)]), arrows, folded: None }
    }

    pub fn dot(&self, out: &mut impl Write) -> io::Result<()> {
        // Without `newrank`, Graphviz fails on some graphs with many clusters.
        writeln!(out, "digraph lodemap {{\n  newrank=true;\n  rankdir=LR;\n  node [shape=box, style=rounded];")?;
        for (index, (title, nodes)) in self.frames.iter().enumerate() {
            let indent = if title.is_empty() { "  " } else { "    " };
            if !title.is_empty() {
                writeln!(out, "  subgraph cluster_{index} {{\n    label={};", dot_label(title))?;
            }
            for Node { number, label, is_target, .. } in nodes {
                let emphasis = if *is_target { ", penwidth=3" } else { "" };
                writeln!(out, "{indent}n{number} [label={}{emphasis}];", dot_label(label))?;
            }
            if !title.is_empty() {
                writeln!(out, "  }}")?;
            }
        }
        for Arrow { from, to, label, is_dashed, .. } in &self.arrows {
            let style = match (label.as_str(), is_dashed) {
                ("", false) => String::new(),
                ("", true) => " [style=dashed]".to_owned(),
                (label, false) => format!(" [label=\"{label}\"]"),
                (label, true) => format!(" [label=\"{label}\", style=dashed]"),
            };
            writeln!(out, "  n{from} -> n{to}{style};")?;
        }
        writeln!(out, "}}")
    }

    pub fn mermaid(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "flowchart LR")?;
        if let Some(folded) = &self.folded {
            writeln!(out, "  %% {folded}")?;
        }
        for (index, (title, nodes)) in self.frames.iter().enumerate() {
            let indent = if title.is_empty() { "  " } else { "    " };
            if !title.is_empty() {
                writeln!(out, "  subgraph f{index}[{}]", mermaid_label(title))?;
            }
            for Node { number, label, is_target, .. } in nodes {
                let class = if *is_target { ":::target" } else { "" };
                writeln!(out, "{indent}n{number}({}){class}", mermaid_label(label))?;
            }
            if !title.is_empty() {
                writeln!(out, "  end")?;
            }
        }
        for Arrow { from, to, label, is_dashed, .. } in &self.arrows {
            let label = if label.is_empty() { String::new() } else { format!("|{label}|") };
            writeln!(out, "  n{from} {}{label} n{to}", if *is_dashed { "-.->" } else { "-->" })?;
        }
        writeln!(out, "  classDef target stroke-width:3px")
    }
}

/// Graphviz reads both backslashes and HTML entities in a label.
fn dot_label(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace(is_hidden, "\u{fffd}"))
}

/// Mermaid reads HTML, Markdown and directives in a label, so all but plain characters become entities.
fn mermaid_label(text: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_alphanumeric() || " ./-".contains(c) => c.to_string(),
        _ if is_hidden(c) => '\u{fffd}'.to_string(),
        _ => format!("#{};", u32::from(c)),
    };
    // An underscore is only Markdown at the edge of a word.
    let characters: Vec<char> = text.chars().collect();
    let is_inner = |at: usize| {
        at > 0 && characters[at - 1].is_alphanumeric() && characters.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let escaped =
        characters.iter().enumerate().map(|(at, &c)| if c == '_' && is_inner(at) { c.to_string() } else { escape(c) });
    format!("\"{}\"", escaped.collect::<String>())
}
