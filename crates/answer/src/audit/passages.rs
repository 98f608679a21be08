//! A match of an audit's selector as it is handed out: only the lines that bear on the question.

use std::collections::HashSet;

use lodemap_graph::SymbolRef;
use lodemap_selectors::bearing::{Passage, Reader};
use serde::Serialize;

use crate::{Quotes, Result, Text, clip};

const MAX_LINE_CHARS: usize = 160;
/// What a passage's heading takes beside its path and its name, and a line beside its text.
const HEADING_BYTES: usize = 14;
const NUMBER_BYTES: usize = 6;

#[derive(Serialize)]
pub(super) struct Matched {
    /// Why it is only possible.
    doubts: Vec<String>,
    /// Its own code or its handler's, and then the helpers on the way to what is asked about.
    passages: Vec<Quoted>,
    #[serde(skip)]
    name: String,
}

#[derive(Serialize)]
struct Quoted {
    symbol: String,
    path: String,
    start_line: u32,
    end_line: u32,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    line: u32,
    text: String,
}

/// The passages that an answer has already.
#[derive(Default)]
pub(super) struct Shown {
    passages: HashSet<(String, u32)>,
    last_path: String,
}

impl Matched {
    /// `None` if the symbol is no match.
    pub(super) fn of(quotes: Quotes<'_>, reader: &Reader<'_, '_>, symbol: SymbolRef<'_>) -> Result<Option<Matched>> {
        if !reader.selection.matches.iter().any(|found| found.id == symbol.id) {
            return Ok(None);
        }
        let graph = quotes.snapshot.graph();
        let quoted = |Passage { symbol, file, extent, lines }| {
            let source = quotes.file(file)?;
            let line = |line| Line { line, text: clip(source.line(line).trim(), MAX_LINE_CHARS).into_owned() };
            let (symbol, (start_line, end_line)) = (graph.symbol(symbol), std::ops::RangeInclusive::into_inner(extent));
            let lines = Vec::into_iter(lines).map(line).collect();
            Ok(Quoted { symbol: symbol.to_string(), path: symbol.path().to_owned(), start_line, end_line, lines })
        };
        let reasons = reader.selection.reasons(symbol.id);
        Ok(Some(Matched {
            doubts: reasons.iter().filter(|reason| !reason.is_certain()).map(|reason| reason.phrase(graph)).collect(),
            passages: reader.passages(symbol.id)?.into_iter().map(quoted).collect::<Result<_>>()?,
            name: symbol.qualified().to_owned(),
        }))
    }

    /// At most what its text takes after what is shown.
    pub(super) fn bytes(&self, shown: &mut Shown) -> usize {
        let mut bytes =
            self.name.len() + ", ".len() + self.doubts.iter().map(|doubt| doubt.len() + NUMBER_BYTES).sum::<usize>();
        for (place, passage) in self.passages.iter().enumerate() {
            if let Some(path) = shown.add(passage) {
                let name = if place == 0 { 0 } else { passage.symbol.len() };
                let lines = passage.lines.iter().map(|line| NUMBER_BYTES + line.text.len());
                bytes += HEADING_BYTES + path.len() + name + lines.sum::<usize>();
            }
        }
        bytes
    }

    /// Whether the two have the same code, as the routes of one handler do.
    pub(super) fn is_twin(&self, other: &Matched) -> bool {
        self.passages[0].key() == other.passages[0].key() && self.doubts == other.doubts
    }

    pub(super) fn write(twins: &[&Matched], shown: &mut Shown, out: &mut Text) {
        let Matched { doubts, passages, .. } = twins[0];
        let names: Vec<_> = twins.iter().map(|twin| twin.name.as_str()).collect();
        let title = [names.join(", ")].into_iter().chain(doubts.iter().cloned()).collect::<Vec<_>>().join("; ");
        if !passages[0].write(&title, shown, out) {
            out.line(format_args!("{}:{} {title}: as above", passages[0].path, passages[0].start_line));
        }
        for helper in twins.iter().flat_map(|twin| &twin.passages[1..]) {
            helper.write(
                &format!(
                    "helper {}",
                    helper.symbol.strip_prefix(&helper.path).unwrap_or_default().trim_start_matches(':')
                ),
                shown,
                out,
            );
        }
    }
}

impl Quoted {
    fn key(&self) -> (String, u32) {
        (self.symbol.clone(), self.start_line)
    }

    /// False if it has been written before.
    fn write(&self, title: &str, shown: &mut Shown, out: &mut Text) -> bool {
        let Some(path) = shown.add(self) else { return false };
        let start = if path.is_empty() { "  ".to_owned() } else { format!("{path}:") };
        out.line(format_args!("{start}{}-{} {title}", self.start_line, self.end_line));
        self.lines.iter().for_each(|Line { line, text }| out.line(format_args!("{line} {text}")));
        true
    }
}

impl Shown {
    /// `None` if it is there. Otherwise its path, or nothing if that is the last one's.
    fn add<'p>(&mut self, passage: &'p Quoted) -> Option<&'p str> {
        self.passages.insert(passage.key()).then_some(())?;
        let last = std::mem::replace(&mut self.last_path, passage.path.clone());
        Some(if last == passage.path { "" } else { &passage.path })
    }

    /// After other text, the next passage needs its path again.
    pub(super) fn forget_path(&mut self) {
        self.last_path.clear();
    }
}
