//! `status` and `index`: the map's figures, and what it lacks.

mod health;

use std::collections::BTreeMap;

use lodemap_analysis::count;
use lodemap_analysis::lacks::is_asset;
use lodemap_answer::{Answer, Page, Reply, Result, Step, Text, Window};
use lodemap_index::{SkipReason, Skipped, Stats};
use lodemap_model::Depth;
use serde::Serialize;

use health::Health;

use crate::Context;

const DEFAULT_LIMIT: usize = 50;
const LISTED_ASSETS: usize = 10;

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    ledger: Health,
    /// Null if none has been built.
    map: Option<Figures>,
    cache_dir: String,
}

#[derive(Serialize)]
struct Indexed {
    map: Figures,
    /// The files whose content was new to the cache.
    parsed: usize,
    problems: Page<Lack>,
    skipped: Page<Lack>,
}

#[derive(Serialize)]
struct Lack {
    path: String,
    reason: &'static str,
    message: String,
}

#[derive(Serialize)]
struct Figures {
    built_at: jiff::Timestamp,
    files: usize,
    languages: BTreeMap<&'static str, usize>,
    /// Each of those languages' depth.
    depths: BTreeMap<&'static str, &'static str>,
    /// Programs in other languages, which are only searched as text.
    unparsed: usize,
    symbols: usize,
    edges: usize,
    calls: Calls,
    skipped: usize,
    problems: usize,
}

#[derive(Serialize)]
struct Calls {
    internal: usize,
    foreign: usize,
    indirect: usize,
    unresolved: usize,
    /// The share of calls by name whose end is known. Null if there are none.
    resolved_share: Option<f64>,
}

/// Describes the ledger and the last map that was built, and scans nothing.
pub fn status(cx: &Context) -> Result<Reply> {
    let (ledger, stats) = (Health::read(cx), cx.workspace.index.last_built());
    match &stats {
        Some(stats) => {
            cx.sheet.set_revision(&stats.revision);
            cx.gaps.add("nothing was scanned, so files may have changed since");
        }
        None => cx.sheet.suggest(Step::new("index").why("or ask any question")),
    }
    cx.sheet.reply(&Status {
        ledger,
        map: stats.map(Figures::new),
        cache_dir: cx.workspace.cache_dir().display().to_string(),
    })
}

/// Brings the map up to date, and lists what it lacks.
pub fn index(cx: &Context) -> Result<Reply> {
    let (map, work) = cx.workspace.index.refresh_counting(cx.control)?;
    cx.sheet.set_revision(map.revision());
    if let Some(why) = work.unsaved {
        cx.gaps
            .add(format!("the map was not saved in {} (LODEMAP_CACHE_DIR): {why}", cx.workspace.cache_dir().display()));
    }
    let mut skipped: Vec<&Skipped> = map.skipped().iter().collect();
    skipped.sort_by_key(|skipped| (is_asset(skipped), skipped.reason == SkipReason::Binary));
    let worth_listing = skipped.iter().filter(|skipped| !is_asset(skipped)).count() + LISTED_ASSETS;
    cx.sheet.reply(&Indexed {
        map: Figures::new(map.stats()),
        parsed: work.parsed,
        problems: cx.sheet.page("problems", map.problems(), DEFAULT_LIMIT, |(path, message)| {
            Ok(Lack { path, reason: "incomplete", message })
        })?,
        skipped: cx.sheet.page(
            "skipped files",
            skipped,
            worth_listing.min(DEFAULT_LIMIT),
            |Skipped { path, reason }| {
                Ok(Lack { path: path.to_string(), reason: reason.as_str(), message: reason.to_string() })
            },
        )?,
    })
}

impl Figures {
    fn new(stats: Stats) -> Figures {
        let lodemap_graph::CallTotals { internal, foreign, indirect, unresolved } = stats.calls();
        let named = internal + foreign + unresolved;
        let resolved_share = (named > 0).then(|| (1000 * (internal + foreign) / named) as f64 / 1000.0);
        let mut languages = BTreeMap::new();
        stats.languages.iter().for_each(|(language, files)| *languages.entry(language.name()).or_default() += files);
        Figures {
            built_at: jiff::Timestamp::from_second(stats.built_at as i64).unwrap_or_default(),
            files: stats.files,
            languages,
            depths: stats.languages.keys().map(|language| (language.name(), language.depth().as_str())).collect(),
            unparsed: stats.unparsed,
            symbols: stats.symbols,
            edges: stats.edges,
            calls: Calls { internal, foreign, indirect, unresolved, resolved_share },
            skipped: stats.skipped,
            problems: stats.problems,
        }
    }

    fn write(&self, out: &mut Text) {
        let depth = |name| if self.depths[name] == Depth::Outline.as_str() { " in outline" } else { "" };
        let parsed = self.languages.iter().map(|(name, files)| format!("{files} {name}{}", depth(name)));
        let unparsed = (self.unparsed > 0).then(|| format!("{} in languages that are not parsed", self.unparsed));
        let languages: Vec<String> = parsed.chain(unparsed).collect();
        let languages = if languages.is_empty() { "no source code".to_owned() } else { languages.join(", ") };
        let (files, symbols, edges) =
            (count(self.files, "file"), count(self.symbols, "symbol"), count(self.edges, "edge"));
        out.line(format_args!("map: {files} ({languages}), {symbols}, {edges}"));
        if let Calls { internal, foreign, indirect, unresolved, resolved_share: Some(share) } = self.calls {
            out.line(format_args!(
                "calls: {:.1}% resolved ({internal} internal, {foreign} foreign, {unresolved} unresolved), \
                 and {indirect} of a variable",
                share * 100.0
            ));
        }
    }

    fn age(&self) -> String {
        let seconds = self.built_at.duration_until(jiff::Timestamp::now()).as_secs().max(0) as usize;
        let unit = [(86_400, "day"), (3600, "hour"), (60, "minute")].into_iter().find(|&(unit, _)| seconds >= unit);
        unit.map_or("just now".to_owned(), |(unit, name)| format!("{} ago", count(seconds / unit, name)))
    }
}

impl Answer for Status {
    fn write(&self, out: &mut Text) {
        self.ledger.write(out);
        let Some(map) = &self.map else { return out.line("map: none built yet") };
        map.write(out);
        if map.skipped + map.problems > 0 {
            out.line(format_args!("files: {} skipped, {} partly read", map.skipped, map.problems));
        }
        out.line(format_args!("built: {}", map.age()));
    }
}

impl Answer for Indexed {
    fn write(&self, out: &mut Text) {
        self.map.write(out);
        out.line(format_args!("read anew: {}", count(self.parsed, "file")));
        for (heading, lacks) in [("partly read:", &self.problems), ("skipped:", &self.skipped)] {
            if !lacks.is_empty() {
                out.heading(heading);
                lacks.iter().for_each(|lack| out.line(format_args!("{}: {}", lack.path, lack.message)));
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.problems.window, &self.skipped.window]
    }
}
