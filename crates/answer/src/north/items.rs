//! The items of a working set, in each of their forms.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use lodemap_analysis::Brief;
use lodemap_graph::{Edge, SymbolRef};
use lodemap_model::{EdgeKind, Via};
use lodemap_records::notes::Provenance;
use lodemap_relevance::{Candidate, Claim, Feature, Form, Heat, Ranking, Standing};
use serde::{Serialize, Serializer};

use super::Record;
use super::precedent::Precedent;
use crate::folds::folds;
use crate::quotes::MAX_SOURCE_LINE_CHARS;
use crate::{Quotes, Result, Text, clip};

/// The share of the budget that a definition's extract may take.
const EXTRACT_SHARE: usize = 7;
/// A smaller effect would be written as 0.0.
const LEAST_EFFECT: f32 = 0.05;

/// Something that competes for the budget.
pub(super) struct Item {
    pub(super) subject: Subject,
    pub(super) heat: Heat,
    /// The shortest and the longest form that it may take.
    pub(super) least: Form,
    pub(super) most: Form,
    /// The form that the packing has chosen so far.
    pub(super) form: Cell<Form>,
    /// With `--explain`, the measurements behind `heat.matching`.
    pub(super) features: Option<Vec<Feature>>,
}

pub(super) enum Subject {
    File(String),
    Focus(Focus),
    Related(Related),
    Test(Brief),
    Precedent(Precedent),
    Record(Record),
}

#[derive(Serialize)]
pub(super) struct Focus {
    #[serde(flatten)]
    pub(super) symbol: Brief,
    signature: String,
    why: Vec<&'static str>,
    #[serde(skip)]
    extract: Lines,
    #[serde(skip)]
    whole: Lines,
}

/// A symbol that depends on one in focus.
#[derive(Serialize)]
pub(super) struct Related {
    #[serde(flatten)]
    symbol: Brief,
    edge: &'static str,
    confidence: &'static str,
    to: String,
    /// Where the edge is made.
    site_line: u32,
    #[serde(skip)]
    phrase: String,
}

/// What is shown of a definition's source.
#[derive(Default)]
struct Lines {
    stretches: Vec<Stretch>,
}

/// Consecutive lines.
struct Stretch {
    first: u32,
    lines: Vec<String>,
}

impl Item {
    pub(super) fn new(subject: Subject, heat: Heat) -> Item {
        Item { subject, heat, least: Form::Count, most: Form::Line, form: Cell::new(Form::Count), features: None }
    }

    pub(super) fn of_code(subject: Subject, matching: f32, nearness: f32) -> Item {
        Item::new(subject, Heat { matching, nearness, standing: Standing::OF_CODE })
    }

    pub(super) fn claim(&self) -> Claim {
        Claim { temperature: self.heat.temperature(), least: self.least, most: self.most }
    }

    pub(super) fn focus(&self) -> Option<&Focus> {
        if let Subject::Focus(focus) = &self.subject { Some(focus) } else { None }
    }

    pub(super) fn record(&self) -> Option<&Record> {
        if let Subject::Record(record) = &self.subject { Some(record) } else { None }
    }

    pub(super) fn is_shown(&self) -> bool {
        self.form.get() > Form::Count
    }

    pub(super) fn write(&self, out: &mut Text) {
        let form = self.form.get();
        match &self.subject {
            Subject::File(path) => out.line(path),
            Subject::Focus(focus) => focus.write_head(form, out),
            Subject::Related(related) => out.row(&related.symbol.path, &related.phrase),
            Subject::Test(test) => out.row(&test.path, test),
            Subject::Precedent(precedent) => precedent.write(out),
            Subject::Record(Record { id, kind, state, line, .. }) => {
                out.line(format_args!("{kind} {id} ({state}): {line}"))
            }
        }
        if let Some(features) = &self.features {
            let parts: Vec<_> = self.parts().iter().map(|(name, part)| format!("{name} {part}")).collect();
            out.line(format_args!("  temperature {}: {}", rounded(self.heat.temperature()), parts.join(", ")));
            write_effects(features, out);
        }
        if let Some(focus) = self.focus()
            && let Some(lines) = focus.lines(form)
        {
            lines.write(&focus.symbol, out);
        }
        if let Some(text) = self.record().and_then(|record| record.text_in(form)) {
            out.quote(&text);
        }
    }

    fn parts(&self) -> [(&'static str, f32); 5] {
        let Heat { matching, nearness, standing: Standing { authority, freshness, support, .. } } = self.heat;
        [
            ("match", matching),
            ("nearness", nearness),
            ("authority", authority),
            ("freshness", freshness),
            ("support", support),
        ]
        .map(|(name, part)| (name, rounded(part)))
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Body<'a> {
            File {
                path: &'a str,
            },
            Focus {
                #[serde(flatten)]
                focus: &'a Focus,
                source: Option<String>,
                source_ranges: Vec<[u32; 2]>,
            },
            Related(&'a Related),
            Test(&'a Brief),
            Precedent(&'a Precedent),
            Record {
                id: &'a str,
                kind: &'a str,
                state: &'a str,
                summary: &'a str,
                text: Option<String>,
                #[serde(flatten)]
                provenance: &'a Option<Provenance>,
            },
        }
        #[derive(Serialize)]
        struct Wire<'a> {
            #[serde(flatten)]
            body: Body<'a>,
            temperature: f32,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            pinned: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            parts: Option<BTreeMap<&'a str, f32>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            features: Option<BTreeMap<&'a str, f32>>,
        }
        let form = self.form.get();
        let body = match &self.subject {
            Subject::File(path) => Body::File { path },
            Subject::Focus(focus) => {
                let lines = focus.lines(form);
                Body::Focus {
                    focus,
                    source: lines.map(Lines::joined),
                    source_ranges: lines.map(Lines::ranges).unwrap_or_default(),
                }
            }
            Subject::Related(related) => Body::Related(related),
            Subject::Test(test) => Body::Test(test),
            Subject::Precedent(precedent) => Body::Precedent(precedent),
            Subject::Record(record @ Record { id, kind, state, line, provenance, .. }) => {
                Body::Record { id, kind, state, summary: line, text: record.text_in(form), provenance }
            }
        };
        let wire = Wire {
            body,
            temperature: rounded(self.heat.temperature()),
            pinned: self.least > Form::Count,
            parts: self.features.as_ref().map(|_| self.parts().into()),
            features: self.features.as_deref().filter(|features| !features.is_empty()).map(by_name),
        };
        wire.serialize(serializer)
    }
}

impl Focus {
    pub(super) fn new(quotes: Quotes<'_>, candidate: &Candidate) -> Result<Focus> {
        let symbol = quotes.snapshot.graph().symbol(candidate.symbol);
        let signature = quotes.signature(symbol)?;
        let why = candidate.reasons();
        Ok(Focus { symbol: symbol.into(), signature, why, extract: Lines::default(), whole: Lines::default() })
    }

    /// Reads what the forms above a line show, the longest in about `bytes`. The text leaves out the lines that are
    /// shown `elsewhere`, and the middle of long documentation.
    pub(super) fn read(
        &mut self,
        quotes: Quotes<'_>,
        ranking: &Ranking,
        symbol: SymbolRef,
        bytes: usize,
        elsewhere: &[RangeInclusive<u32>],
    ) -> Result<()> {
        let source = quotes.file(symbol.file)?;
        let mut passage = ranking.passage(symbol, source.source(), MAX_SOURCE_LINE_CHARS);
        if !quotes.sheet.form.json {
            passage.leave_out(elsewhere);
            passage.leave_out(&folds(quotes.snapshot, symbol.file, &(symbol.start_line..=symbol.end_line))?);
        }
        let stretch = |numbers: RangeInclusive<u32>| Stretch {
            first: *numbers.start(),
            lines: numbers.map(|number| clip(source.line(number), MAX_SOURCE_LINE_CHARS).into_owned()).collect(),
        };
        let within = |bytes| Lines { stretches: passage.within(bytes).into_iter().map(stretch).collect() };
        self.extract = within(bytes.min(quotes.sheet.budget() / EXTRACT_SHARE));
        self.whole = within(bytes);
        Ok(())
    }

    pub(super) fn has_source(&self, form: Form) -> bool {
        self.lines(form).is_some()
    }

    fn lines(&self, form: Form) -> Option<&Lines> {
        let lines = if form == Form::Whole { &self.whole } else { &self.extract };
        (form > Form::Line && !lines.stretches.is_empty()).then_some(lines)
    }

    fn write_head(&self, form: Form, out: &mut Text) {
        let why = if self.why.is_empty() { String::new() } else { format!(" [{}]", self.why.join(", ")) };
        // The line has said the name already, so of a function's header it gives only the rest.
        let parameters = self.signature.split_once(&self.symbol.name).map_or("", |(_, rest)| rest);
        let parameters = if self.has_source(form) || !parameters.starts_with(['(', '<']) { "" } else { parameters };
        out.row(&self.symbol.path, format_args!("{}{parameters}{why}", self.symbol));
    }
}

impl Related {
    pub(super) fn new(from: SymbolRef, to: SymbolRef, edge: Edge) -> Related {
        let verb =
            if edge.kind == EdgeKind::References && edge.via != Via::Property { "uses" } else { edge.kind.as_str() };
        let name = if from.qualified().is_empty() { String::new() } else { format!(" {}", from.qualified()) };
        let line = if edge.file == from.file { edge.line } else { from.line };
        let used = if to.qualified().is_empty() { to.name() } else { to.qualified() };
        Related {
            phrase: format!("{}:{line}{name} {verb} {used}", from.path()),
            symbol: from.into(),
            edge: edge.kind.as_str(),
            confidence: edge.confidence.as_str(),
            to: to.to_string(),
            site_line: line,
        }
    }
}

impl Lines {
    fn ranges(&self) -> Vec<[u32; 2]> {
        self.stretches.iter().map(|stretch| [stretch.first, stretch.end() - 1]).collect()
    }

    fn joined(&self) -> String {
        self.stretches.iter().map(|stretch| stretch.lines.join("\n")).collect::<Vec<_>>().join("\n…\n")
    }

    fn write(&self, symbol: &Brief, out: &mut Text) {
        let width = symbol.end_line.to_string().len();
        let mut next = symbol.start_line;
        for stretch in &self.stretches {
            if stretch.first > next {
                out.line("…");
            }
            for (number, line) in (stretch.first..).zip(&stretch.lines) {
                out.line(format_args!("{number:>width$} {line}"));
            }
            next = stretch.end();
        }
        if next <= symbol.end_line {
            out.line(format_args!("… to line {}", symbol.end_line));
        }
    }
}

impl Stretch {
    /// The number of the line after it.
    fn end(&self) -> u32 {
        self.first + self.lines.len() as u32
    }
}

/// What each measurement adds to the log of the odds, the greatest first.
pub(super) fn write_effects(features: &[Feature], out: &mut Text) {
    let mut effects: Vec<_> = features.iter().filter(|feature| feature.effect.abs() >= LEAST_EFFECT).collect();
    effects.sort_by(|a, b| b.effect.total_cmp(&a.effect));
    let effects: Vec<_> = effects.iter().map(|feature| format!("{} {:+.1}", feature.name, feature.effect)).collect();
    if !effects.is_empty() {
        out.line(format_args!("  from {}", effects.join(", ")));
    }
}

pub(super) fn by_name(features: &[Feature]) -> BTreeMap<&'static str, f32> {
    features.iter().map(|feature| (feature.name, feature.value)).collect()
}

/// To two decimal places.
pub(super) fn rounded(number: f32) -> f32 {
    (number * 100.0).round() / 100.0
}
