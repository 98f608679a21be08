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
use crate::quotes::MAX_SOURCE_LINE_CHARS;
use crate::{Quotes, Result, Text, clip};

/// The share of the budget that a definition's extract may take.
const EXTRACT_SHARE: usize = 7;

/// Something that competes for the budget.
pub(crate) struct Item {
    pub subject: Subject,
    pub(crate) heat: Heat,
    pub least: Form,
    pub most: Form,
    pub form: Cell<Form>,
    /// With `--explain`, the measurements behind `heat.matching`.
    pub(crate) features: Option<Vec<Feature>>,
}

pub(crate) enum Subject {
    File(String),
    Focus(Focus),
    Related(Related),
    Test(Brief),
    Record(Record),
}

#[derive(Serialize)]
pub(crate) struct Focus {
    #[serde(flatten)]
    pub symbol: Brief,
    signature: String,
    why: Vec<&'static str>,
    #[serde(skip)]
    extract: Lines,
    #[serde(skip)]
    whole: Lines,
}

/// A symbol that depends on one in focus.
#[derive(Serialize)]
pub(crate) struct Related {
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

/// Stretches of source, each with the number of its first line.
#[derive(Default)]
struct Lines(Vec<(u32, Vec<String>)>);

impl Item {
    pub(crate) fn new(subject: Subject, heat: Heat) -> Item {
        Item { subject, heat, least: Form::Count, most: Form::Line, form: Cell::new(Form::Count), features: None }
    }

    pub(crate) fn of_code(subject: Subject, matching: f32, nearness: f32) -> Item {
        Item::new(subject, Heat { matching, nearness, standing: Standing::OF_CODE })
    }

    pub(crate) fn claim(&self) -> Claim {
        Claim { temperature: self.heat.temperature(), least: self.least, most: self.most }
    }

    pub(crate) fn focus(&self) -> Option<&Focus> {
        if let Subject::Focus(focus) = &self.subject { Some(focus) } else { None }
    }

    pub(crate) fn record(&self) -> Option<&Record> {
        if let Subject::Record(record) = &self.subject { Some(record) } else { None }
    }

    pub(crate) fn is_shown(&self) -> bool {
        self.form.get() > Form::Count
    }

    pub(crate) fn write(&self, out: &mut Text) {
        let form = self.form.get();
        match &self.subject {
            Subject::File(path) => out.line(path),
            Subject::Focus(focus) => focus.write_head(form, out),
            Subject::Related(related) => out.line(&related.phrase),
            Subject::Test(test) => out.line(test),
            Subject::Record(Record { id, kind, state, line, .. }) => {
                out.line(format_args!("{kind} {id} ({state}): {line}"))
            }
        }
        if let Some(features) = &self.features {
            let parts: Vec<_> = self.parts().iter().map(|(name, part)| format!("{name} {part}")).collect();
            out.line(format_args!("  temperature {}: {}", rounded(self.heat.temperature()), parts.join(", ")));
            write_effects(features, out);
        }
        match &self.subject {
            Subject::Focus(focus) => focus.lines(form).into_iter().for_each(|lines| lines.write(&focus.symbol, out)),
            Subject::Record(record) => record.text_in(form).iter().for_each(|text| out.quote(text)),
            _ => {}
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
    pub(crate) fn new(quotes: Quotes<'_>, candidate: &Candidate) -> Result<Focus> {
        let symbol = quotes.snapshot.graph().symbol(candidate.symbol);
        let (signature, why) = (quotes.signature(symbol)?, candidate.reasons());
        Ok(Focus { symbol: symbol.into(), signature, why, extract: Lines::default(), whole: Lines::default() })
    }

    /// Reads what the forms above a line show. The longest may take a `share` of the budget.
    pub(crate) fn read(
        &mut self,
        quotes: Quotes<'_>,
        ranking: &Ranking,
        symbol: SymbolRef,
        share: usize,
    ) -> Result<()> {
        let source = quotes.file(symbol.file)?;
        let passage = ranking.passage(symbol, source.source(), MAX_SOURCE_LINE_CHARS);
        let stretch = |numbers: RangeInclusive<u32>| {
            (
                *numbers.start(),
                numbers.map(|number| clip(source.line(number), MAX_SOURCE_LINE_CHARS).into_owned()).collect(),
            )
        };
        let lines = |share| Lines(passage.within(quotes.sheet.budget() / share).into_iter().map(stretch).collect());
        (self.extract, self.whole) = (lines(EXTRACT_SHARE), lines(share));
        Ok(())
    }

    pub(crate) fn has_source(&self, form: Form) -> bool {
        self.lines(form).is_some()
    }

    fn lines(&self, form: Form) -> Option<&Lines> {
        let lines = if form == Form::Whole { &self.whole } else { &self.extract };
        (form > Form::Line && !lines.0.is_empty()).then_some(lines)
    }

    fn write_head(&self, form: Form, out: &mut Text) {
        let why = if self.why.is_empty() { String::new() } else { format!(" [{}]", self.why.join(", ")) };
        // The line has said the name already, so of a function's header it gives only the rest.
        let parameters = self.signature.split_once(&self.symbol.name).map_or("", |(_, rest)| rest);
        let parameters = if self.has_source(form) || !parameters.starts_with(['(', '<']) { "" } else { parameters };
        out.line(format_args!("{}{parameters}{why}", self.symbol));
    }
}

impl Related {
    pub(crate) fn new(from: SymbolRef, to: SymbolRef, edge: Edge) -> Related {
        let verb =
            if edge.kind == EdgeKind::References && edge.via != Via::Property { "uses" } else { edge.kind.as_str() };
        let name = if from.qualified().is_empty() { String::new() } else { format!(" {}", from.qualified()) };
        let line = if edge.file == from.file { edge.line } else { from.line };
        Related {
            phrase: format!("{}:{line}{name} {verb} {}", from.path(), to.qualified()),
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
        self.0.iter().map(|(first, lines)| [*first, first + lines.len() as u32 - 1]).collect()
    }

    fn joined(&self) -> String {
        self.0.iter().map(|(_, lines)| lines.join("\n")).collect::<Vec<_>>().join("\n…\n")
    }

    fn write(&self, symbol: &Brief, out: &mut Text) {
        let width = symbol.end_line.to_string().len();
        let mut next = symbol.start_line;
        for (first, lines) in &self.0 {
            if *first > next {
                out.line("…");
            }
            (*first..).zip(lines).for_each(|(number, line)| out.line(format_args!("{number:>width$} {line}")));
            next = first + lines.len() as u32;
        }
        if next <= symbol.end_line {
            out.line(format_args!("… to line {}", symbol.end_line));
        }
    }
}

/// What each measurement adds to the log of the odds, the greatest first.
pub(crate) fn write_effects(features: &[Feature], out: &mut Text) {
    let mut effects: Vec<_> = features.iter().filter(|feature| feature.effect().abs() >= 0.05).collect();
    effects.sort_by(|a, b| b.effect().total_cmp(&a.effect()));
    let effects: Vec<_> = effects.iter().map(|feature| format!("{} {:+.1}", feature.name, feature.effect())).collect();
    if !effects.is_empty() {
        out.line(format_args!("  from {}", effects.join(", ")));
    }
}

pub(crate) fn by_name(features: &[Feature]) -> BTreeMap<&'static str, f32> {
    features.iter().map(|feature| (feature.name, feature.value)).collect()
}

pub(crate) fn rounded(number: f32) -> f32 {
    (number * 100.0).round() / 100.0
}
