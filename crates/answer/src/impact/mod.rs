//! The answer of `impact`.

mod affected;
mod breaks;
mod digest;
mod markdown;
mod pick;
mod tests;
mod write;

use std::collections::HashSet;

use either::Either;
use lodemap_analysis::change;
use lodemap_analysis::change::{Change, Changed, OtherChange, Site, Stranded};
use lodemap_analysis::check::Defect;
use lodemap_analysis::impact::{Assessment, Level, Module, Partner, Risk, modules};
use lodemap_analysis::routes::Route;
use lodemap_analysis::selection::Recorded;
use lodemap_analysis::unseen::{Mention, Origin};
use lodemap_analysis::{Brief, Naming, Source};
use lodemap_graph::{CodeGraph, Reached};
use lodemap_model::Confidence;
use lodemap_records::audit::Undermined;
use lodemap_records::contracts::Provision;
use lodemap_records::notes::Served;
use lodemap_records::work::overlap::Touching;
use lodemap_relevance::docs::Section;
use lodemap_secrets::without_keys;
use serde::Serialize;

use affected::Affected;
use breaks::Break;
use pick::{FEW, Lists, MANY, SOME, first};
use tests::Testing;

use crate::notes::{unasked, write_notes};
use crate::quotes::snippet;
use crate::survey::DocSection;
use crate::{Answer, Page, Quotable, Quotes, Result, Sheet, Step, Text, Window, contract};

const ITEMS: usize = 20;
const FEW_ITEMS: usize = 10;
const DOC_SECTIONS: usize = 5;
const MENTIONS: usize = 3;
const REMOTE: &str = "remote dependents";

#[derive(Serialize)]
pub struct Report {
    risk: Risk,
    /// In both of these, the certain come first.
    broken: Page<Defect>,
    dangling: Page<Use>,
    /// For the page, both as one list, with their lines of the diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Page<Break>>,
    targets: Page<String>,
    changed: Page<Changed>,
    unchanged_calls: Page<Use>,
    /// Text that the map does not resolve, and that spells the name of what is changed.
    mentions: Page<Use>,
    /// What may mirror a changed field of a model.
    counterparts: Page<Use>,
    beyond_graph: Page<OtherFile>,
    affected: Page<Affected>,
    /// Those that a digest counts apart.
    #[serde(skip)]
    remote: Window,
    /// The routes and pages that run what is changed.
    routes: Page<ReachedRoute>,
    /// Those with the most affected symbols that are neither remote nor test code.
    modules: Vec<Module>,
    #[serde(flatten)]
    testing: Testing,
    untested: Page<Brief>,
    changed_together: Page<Partner>,
    docs: Page<DocSection>,
    /// Unclaimed work on the changed code, or on what depends on it directly.
    work: Page<Touching>,
    /// The audits' findings that rest on the changed code.
    findings: Page<Undermined>,
    /// What contracts say of the same code.
    clauses: Page<Provision>,
    notes: Page<Served>,
    totals: Totals,
    #[serde(skip)]
    certain: Certain,
    #[serde(skip)]
    is_digest: bool,
    #[serde(skip)]
    pub verbatim: Option<String>,
    #[serde(skip)]
    pub failed: bool,
}

/// How much of its lists an answer has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// What the reader must act on, and counts of the rest.
    Digest,
    Lists,
}

/// How many items of each whole list are certain.
struct Certain {
    broken: usize,
    dangling: usize,
}

/// A line that uses `target`, in the symbol `id`.
#[derive(Serialize)]
struct Use {
    id: String,
    path: String,
    line: u32,
    target: String,
    confidence: Confidence,
    source: String,
}

#[derive(Serialize)]
struct ReachedRoute {
    #[serde(flatten)]
    route: Route,
    confidence: Confidence,
}

#[derive(Serialize)]
struct OtherFile {
    path: String,
    change: OtherChange,
    /// The first few of `mentions`.
    named_by: Vec<Use>,
    mentions: usize,
    #[serde(skip)]
    bears_on_build: bool,
}

#[derive(Serialize)]
struct Totals {
    /// Affected symbols that are neither remote nor test code.
    near: usize,
    remote: usize,
    tests: usize,
    /// All tests in the map.
    suite: usize,
}

/// What the history, the docs and the ledger have on the changed code.
pub struct Background {
    pub changed_together: Vec<Partner>,
    pub docs: Vec<Section>,
    pub work: Vec<Touching>,
    pub findings: Vec<Undermined>,
    pub clauses: Vec<Provision>,
    pub notes: Vec<Served>,
}

impl Report {
    /// `background` is read last, so that its gaps follow those that bear on the change itself.
    pub fn new(
        quotes: Quotes<'_>,
        detail: Detail,
        change: &Change,
        assessment: &Assessment,
        recorded: &Recorded,
        background: impl FnOnce() -> Result<Background>,
    ) -> Result<Report> {
        let Quotes { sheet, snapshot } = quotes;
        let graph = snapshot.graph();
        let Assessment { affected, near, tests, doubts, .. } = assessment;
        suggest(sheet, graph, change, assessment.product());
        // Once there are dependents, no all-clear is at stake, and a doubt names each unread file that may add one.
        if *near > 0 {
            sheet.waive_map_gaps();
        }
        let is_digest = detail == Detail::Digest;
        let lists = Lists { sheet, is_digest };
        let testing = Testing::new(lists, snapshot, tests, recorded)?;
        let Background { changed_together: partners, docs, work, findings, clauses, notes } = background()?;

        // As text, the tests have their own list.
        let (what, listed) = match detail {
            Detail::Lists if sheet.form.json => ("affected", &affected[..]),
            Detail::Lists => ("affected", assessment.product()),
            Detail::Digest if *near == 0 => (REMOTE, assessment.product()),
            Detail::Digest => ("dependents", &affected[..*near]),
        };
        let mut modules = modules(affected[..*near].iter().map(|reached| graph.symbol(reached.id)));
        // A folder of hundreds of packages cannot be merged any further.
        modules.truncate(if sheet.budget_bounds_lists() { ITEMS } else { usize::MAX });
        let stranded_uses = doubts.dangling.iter().map(Either::Right);
        let dangling = stranded_uses.chain(change.dangling.iter().map(Either::Left)).collect();
        let certain = Certain {
            broken: change.broken.iter().filter(|broken| broken.site.confidence.is_asserted()).count(),
            dangling: doubts.dangling.len()
                + change.dangling.iter().filter(|site| site.confidence.is_asserted()).count(),
        };
        // As text, a line that is shown as broken is not listed again.
        let line_of = |site: &Site| (&*graph.file(site.file).path, site.line);
        let broken_lines: HashSet<_> = change.broken.iter().map(|broken| line_of(&broken.site)).collect();
        let is_listed = |line| sheet.form.json || !broken_lines.contains(&line);
        let unchanged_calls = change.unchanged_calls.iter().filter(|site| is_listed(line_of(site))).collect();
        let mentions = doubts.mentions.iter().filter(|mention| is_listed((&mention.path, mention.line))).collect();

        let other_files = change.other_files.iter().zip(&assessment.named_by).collect();
        let targets = change.targets.iter().map(|target| target.name.clone()).collect();
        let counterparts = assessment.models.counterparts.iter().collect();
        let subject = change.targets.first().map(|target| &target.name).or(change.paths.first());

        let defect = |broken| Ok(Defect::broken(snapshot, broken)?);
        let site = |site: &Site| usage(quotes, site);
        let stranded = |Stranded { path, line, origin, target }: &Stranded| {
            unmapped_use(quotes, path, *line, origin, target, Confidence::Exact)
        };
        let mention = |Mention { path, line, origin, sought }: &Mention| {
            unmapped_use(quotes, path, *line, origin, &doubts.sought[*sought].target, Confidence::Possible)
        };
        let beyond_graph = |(file, namings): (_, &Vec<Naming>)| other_file(quotes, file, namings);
        let dependent = |reached| Ok(Affected::new(graph, reached));
        let brief = |id| Ok(graph.symbol(id).into());
        let route = |reached: Reached| {
            Ok(ReachedRoute { route: Route::of(graph, graph.symbol(reached.id)), confidence: reached.confidence })
        };
        let dependents = if change.targets.is_empty() { pick::dependents_of_diff } else { pick::dependents_of_targets };
        let doc_section = |section| Ok(DocSection::new(graph, section));
        Ok(Report {
            risk: assessment.risk.clone(),
            broken: sheet.page("broken places", change.broken.iter().collect(), ITEMS, defect)?.urgent(certain.broken),
            dangling: sheet
                .page("dangling references", dangling, ITEMS, |use_| use_.either(site, stranded))?
                .urgent(certain.dangling),
            breaks: sheet.form.is_for_page.then(|| breaks::of(quotes, change)).transpose()?,
            targets: lists.page("targets", targets, ITEMS, first(SOME), Ok)?,
            changed: lists.page("changes", change.symbols.clone(), ITEMS, pick::changes, Ok)?,
            unchanged_calls: lists.page("unchanged calls", unchanged_calls, ITEMS, first(MANY), site)?,
            mentions: lists.page(
                "mentions",
                mentions,
                FEW_ITEMS,
                |all| pick::mentions(graph, change, assessment, all),
                mention,
            )?,
            counterparts: lists.page("counterparts", counterparts, FEW_ITEMS, first(SOME), site)?,
            beyond_graph: lists.page("other files", other_files, FEW_ITEMS, pick::other_files, beyond_graph)?,
            affected: lists.page(what, listed.to_vec(), ITEMS, dependents, dependent)?,
            remote: pick::counted(REMOTE, assessment.in_product.saturating_sub(listed.len()), 0),
            routes: lists.page("routes", assessment.routes.clone(), FEW_ITEMS, first(SOME), route)?,
            modules,
            testing,
            untested: lists.page("untested", assessment.untested.clone(), FEW_ITEMS, first(SOME), brief)?,
            changed_together: lists.page("files changed together", partners, FEW_ITEMS, first(FEW), Ok)?,
            docs: lists.page("doc sections", docs, DOC_SECTIONS, first(FEW), doc_section)?,
            work: sheet.page("pieces of work", work, FEW_ITEMS, Ok)?,
            findings: sheet.page("findings", findings, FEW_ITEMS, Ok)?,
            clauses: sheet.page("clauses", clauses, FEW_ITEMS, Ok)?,
            notes: unasked(sheet, notes, subject)?,
            totals: Totals {
                near: *near,
                remote: assessment.in_product - near,
                tests: tests.selected.len(),
                suite: tests.suite,
            },
            certain,
            is_digest,
            verbatim: None,
            failed: false,
        })
    }

    fn write_risk(&self, out: &mut Text) {
        let reasons: Vec<_> = self.risk.reasons.iter().map(|reason| reason.text.as_str()).collect();
        out.line(format_args!("risk {}: {}", self.risk.level.as_str(), reasons.join("; ")));
    }

    fn write_records(&self, out: &mut Text) {
        out.section("work under way here", &self.work);
        contract::write_clauses(out, "clauses on this code", self.clauses.iter());
        write_notes(out, "notes", &self.notes);
    }

    fn is_diff(&self) -> bool {
        self.targets.total() == 0
    }

    fn changes_code(&self) -> bool {
        self.risk.level != Level::None
    }
}

impl Answer for Report {
    fn write(&self, out: &mut Text) {
        self.write_risk(out);
        if self.is_digest {
            self.write_digest(out);
        } else {
            self.write_lists(out);
        }
        self.write_records(out);
    }

    fn windows(&self) -> Vec<&Window> {
        let defects = [&self.broken.window, &self.dangling.window];
        let changes = [&self.targets.window, &self.changed.window, &self.unchanged_calls.window];
        let effects = [
            &self.beyond_graph.window,
            &self.affected.window,
            &self.remote,
            &self.testing.tests.window,
            &self.untested.window,
        ];
        defects
            .into_iter()
            .chain(self.breaks.iter().map(|breaks| &breaks.window))
            .chain(changes)
            .chain(effects)
            .chain([
                &self.routes.window,
                &self.counterparts.window,
                &self.mentions.window,
                &self.changed_together.window,
                &self.docs.window,
                &self.work.window,
                &self.findings.window,
                &self.clauses.window,
                &self.notes.window,
            ])
            .collect()
    }

    fn verbatim(&self) -> Option<String> {
        self.verbatim.clone()
    }

    fn failed(&self) -> bool {
        self.failed
    }
}

fn suggest(sheet: &Sheet, graph: &CodeGraph, change: &Change, affected: &[Reached]) {
    let faulty = change.broken.iter().map(|broken| &broken.site).chain(&change.dangling);
    if let Some(site) = faulty.min_by_key(|site| !site.confidence.is_asserted()).or(change.unchanged_calls.first()) {
        let place = format!("{}:{}", graph.file(site.file).path, site.line);
        sheet.suggest_obvious(Step::new("explore").arg("target", place).why("the first use to mend"));
    } else if change.paths.is_empty() && change.targets.is_empty() {
        sheet.suggest(Step::new("impact").option("since", "HEAD~1").why("the last commit"));
    } else if let Some(nearest) = affected.first()
        && !change.targets.is_empty()
    {
        sheet
            .suggest_obvious(Step::new("explore").arg("target", graph.symbol(nearest.id)).why("the nearest dependent"));
    }
}

fn usage(quotes: Quotes<'_>, site: &Site) -> Result<Use> {
    let graph = quotes.snapshot.graph();
    Ok(Use {
        id: graph.symbol(site.id).to_string(),
        path: graph.file(site.file).path.to_string(),
        line: site.line,
        target: without_keys(&site.target).into_owned(),
        confidence: site.confidence,
        source: quotes.snippet(site.file, site.line)?,
    })
}

/// A use that no edge of the graph stands for.
fn unmapped_use(
    quotes: Quotes<'_>,
    path: &str,
    line: u32,
    origin: &Origin,
    target: &str,
    confidence: Confidence,
) -> Result<Use> {
    let target = without_keys(target).into_owned();
    match origin {
        &Origin::Mapped(file) => {
            let id = quotes.snapshot.graph().symbol_at(file, line).id;
            usage(quotes, &Site { confidence, id, file, line, target })
        }
        Origin::Stored(text) => {
            let source = snippet(&Quotable::new(Source::new(path.into(), text.to_string()).into()), line);
            Ok(Use { id: path.to_owned(), path: path.to_owned(), line, target, confidence, source })
        }
    }
}

fn other_file(quotes: Quotes<'_>, file: &change::OtherFile, mentions: &[Naming]) -> Result<OtherFile> {
    let graph = quotes.snapshot.graph();
    let path = &file.path;
    let mention = |&Naming { symbol: id, line }: &Naming| {
        let file = graph.symbol(id).file;
        usage(quotes, &Site { confidence: Confidence::Possible, id, file, line, target: path.to_owned() })
    };
    let named_by = mentions.iter().take(MENTIONS).map(mention).collect::<Result<_>>()?;
    Ok(OtherFile {
        path: path.to_owned(),
        change: file.change,
        named_by,
        mentions: mentions.len(),
        bears_on_build: file.bears_on_build(),
    })
}
