//! `status` and `index`: the map's figures, and what it lacks.

mod health;

use std::collections::BTreeMap;

use jiff::Timestamp;
use lodemap_analysis::lacks::is_asset;
use lodemap_analysis::{ago, count};
use lodemap_answer::{Answer, Page, Reply, Result, Step, Text, Window};
use lodemap_graph::CallTotals;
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
    built_at: Timestamp,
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
    let Context { sheet, gaps, .. } = *cx;
    let ledger = Health::read(cx.ledger, cx.tree, cx.channel);
    sheet.name_root();
    let stats = cx.workspace.index.last_built();
    match &stats {
        Some(stats) => {
            sheet.set_revision(&stats.revision);
            gaps.add_minor("nothing was scanned, so files may have changed since");
        }
        None => sheet.suggest_obvious(Step::new("index").why("or ask any question")),
    }
    let cache_dir = cx.workspace.cache_dir().display().to_string();
    sheet.reply(&Status { ledger, map: stats.map(Figures::new), cache_dir })
}

/// Brings the map up to date, and lists what it lacks.
pub fn index(cx: &Context) -> Result<Reply> {
    let Context { sheet, gaps, .. } = *cx;
    let (map, work) = cx.workspace.index.refresh_counting(cx.control)?;
    sheet.name_root();
    sheet.set_revision(map.revision());
    if let Some(why) = work.unsaved {
        let cache_dir = cx.workspace.cache_dir().display();
        gaps.add(format!("the map was not saved in {cache_dir} (LODEMAP_CACHE_DIR): {why}"));
    }

    let mut skipped: Vec<&Skipped> = map.skipped().iter().collect();
    skipped.sort_by_key(|file| (is_asset(file), file.reason == SkipReason::Binary));
    let worth_listing = skipped.iter().filter(|file| !is_asset(file)).count() + LISTED_ASSETS;
    let problem = |(path, message)| Ok(Lack { path, reason: "incomplete", message });
    let skip = |Skipped { path, reason }: &Skipped| {
        Ok(Lack { path: path.to_string(), reason: reason.as_str(), message: reason.to_string() })
    };
    sheet.reply(&Indexed {
        map: Figures::new(map.stats()),
        parsed: work.parsed,
        problems: sheet.page("problems", map.problems().to_vec(), DEFAULT_LIMIT, problem)?,
        skipped: sheet.page("skipped files", skipped, worth_listing.min(DEFAULT_LIMIT), skip)?,
    })
}

impl Calls {
    fn new(CallTotals { internal, foreign, indirect, unresolved }: CallTotals) -> Calls {
        let resolved = internal + foreign;
        let thousandths = (1000 * resolved).checked_div(resolved + unresolved);
        let resolved_share = thousandths.map(|thousandths| thousandths as f64 / 1000.0);
        Calls { internal, foreign, indirect, unresolved, resolved_share }
    }
}

impl Figures {
    fn new(stats: Stats) -> Figures {
        let mut languages = BTreeMap::new();
        for (language, files) in &stats.languages {
            *languages.entry(language.name()).or_default() += files;
        }
        Figures {
            built_at: Timestamp::from_second(stats.built_at as i64).unwrap_or_default(),
            files: stats.files,
            languages,
            depths: stats.languages.keys().map(|language| (language.name(), language.depth().as_str())).collect(),
            unparsed: stats.unparsed,
            symbols: stats.symbols,
            edges: stats.edges,
            calls: Calls::new(stats.calls()),
            skipped: stats.skipped,
            problems: stats.problems,
        }
    }

    fn write(&self, out: &mut Text) {
        let files = count(self.files, "file");
        let symbols = count(self.symbols, "symbol");
        let edges = count(self.edges, "edge");
        out.line(format_args!("map: {files} ({}), {symbols}, {edges}", self.files_by_language()));
        if let Calls { internal, foreign, indirect, unresolved, resolved_share: Some(share) } = self.calls {
            out.line(format_args!(
                "calls: {:.1}% resolved ({internal} internal, {foreign} foreign, {unresolved} unresolved), \
                 and {indirect} of a variable",
                share * 100.0
            ));
        }
    }

    fn files_by_language(&self) -> String {
        let depth = |name| if self.depths[name] == Depth::Outline.as_str() { " in outline" } else { "" };
        let mut parts: Vec<_> =
            self.languages.iter().map(|(name, files)| format!("{files} {name}{}", depth(name))).collect();
        if self.unparsed > 0 {
            parts.push(format!("{} in languages that are not parsed", self.unparsed));
        }
        if parts.is_empty() { "no source code".to_owned() } else { parts.join(", ") }
    }

    fn age(&self) -> String {
        ago(self.built_at.duration_until(Timestamp::now()).as_secs())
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
                for Lack { path, message, .. } in lacks.iter() {
                    out.line(format_args!("{path}: {message}"));
                }
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.problems.window, &self.skipped.window]
    }
}
