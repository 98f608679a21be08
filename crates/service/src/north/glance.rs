//! The page that a maintainer would write for a newcomer.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use lodemap_analysis::history::Activity;
use lodemap_analysis::target::Target;
use lodemap_analysis::{Brief, Snapshot, clip, count};
use lodemap_answer::north::Record;
use lodemap_answer::notes::{shortened, write_notes};
use lodemap_answer::survey::Module;
use lodemap_answer::{
    Answer, MAX_SUMMARY_CHARS, Page, Quotes, Reply, Rest, Result, Sheet, Step, Text, Window, commands,
};
use lodemap_graph::SymbolRef;
use lodemap_model::Flags;
use lodemap_records::notes::Served;
use lodemap_secrets::masked;
use lodemap_surveys::application::Application;
use lodemap_surveys::central::{central, entry_points};
use lodemap_surveys::modules::main_parts;
use lodemap_surveys::project;
use lodemap_surveys::project::TestCommands;
use serde::Serialize;

use super::known;
use crate::Context;
use crate::memory::Boot;

const LANGUAGES: usize = 5;
const MODULES: usize = 16;
const ENTRY_POINTS: usize = 5;
const CENTRAL: usize = 12;
const RECORDS: usize = 5;
const UNCOMMITTED: usize = 8;
const TEST_COMMANDS: usize = 5;
const MAX_ABOUT_CHARS: usize = 300;

/// It has the keys of any answer of `north`, and more.
#[derive(Serialize)]
struct Glance {
    verdict: (),
    about: String,
    /// The number of source files in each language, or with each ending if it is not parsed.
    languages: BTreeMap<String, usize>,
    modules: Page<Module>,
    entry_points: Page<Brief>,
    application: Application,
    test_count: usize,
    test_commands: Vec<String>,
    uncommitted: Page<String>,
    /// The documents to read first.
    files: Vec<Document>,
    /// The most central symbols.
    focus: Page<Central>,
    related: [(); 0],
    tests: [(); 0],
    #[serde(flatten)]
    boot: Boot,
    /// The top notes.
    memory: Page<Served>,
    /// The open findings on the central symbols.
    findings: Vec<RecordLine>,
    work: Vec<RecordLine>,
}

#[derive(Serialize)]
struct Document {
    path: String,
}

#[derive(Serialize)]
struct Central {
    #[serde(flatten)]
    symbol: Brief,
    summary: String,
}

#[derive(Serialize)]
struct RecordLine {
    id: String,
    kind: &'static str,
    state: String,
    summary: String,
}

pub(super) fn reply(cx: &Context, activity: &Activity) -> Result<Reply> {
    let quotes = cx.quotes()?;
    let Quotes { sheet, snapshot } = quotes;
    let graph = snapshot.graph();
    let mut modules = Module::all(quotes, main_parts(graph, &Target::ROOT))?;
    modules.sort_by_key(|module| Reverse(module.lines));
    let entries = entry_points(graph);
    let central = central(graph, CENTRAL);

    let central_ids: Vec<_> = central.iter().map(|symbol| symbol.id).collect();
    let mut records = known::newest(cx.ledger, &cx.checkout()?, &central_ids)?;
    records.retain(|record| !record.standing.superseded);
    let (work, findings) = records.into_iter().partition(|record| record.is_work);
    let (boot, top_notes) = Boot::read(sheet, cx.ledger, &cx.checkout()?)?;

    let all_modules = Rest::Among(Step::new("explore").option("view", "modules"));
    let all_edits = Rest::Among(Step::new("impact"));
    let all_notes = Rest::Among(Step::new("memory").arg("op", "recall"));
    let unlimited = || Rest::Among(Step::again().option("limit", 0));
    let central_row = |symbol: SymbolRef| Ok(Central { symbol: symbol.into(), summary: quotes.summary(symbol)? });
    // A first look claims to be complete in nothing.
    sheet.waive_map_gaps();
    sheet.suggest_obvious(Step::new("north").arg("task", "TASK").why("where to work on a task"));
    let application = Application::of(graph);
    if application.route_count > 0 {
        sheet.suggest_obvious(Step::new("explore").option("view", "routes"));
    }
    sheet.reply(&Glance {
        verdict: (),
        about: about(snapshot)?,
        languages: project::languages(graph),
        modules: sheet.preview("modules", modules, MODULES, all_modules, Ok)?,
        entry_points: sheet.preview("entry points", entries, ENTRY_POINTS, unlimited(), |entry| Ok(entry.into()))?,
        application,
        test_count: graph.flagged(Flags::TEST).count(),
        test_commands: test_commands(sheet, snapshot)?,
        uncommitted: sheet.preview("uncommitted files", activity.edited.clone(), UNCOMMITTED, all_edits, Ok)?,
        files: project::first_reading(graph).into_iter().map(|path| Document { path }).collect(),
        focus: sheet.preview("central symbols", central, CENTRAL, unlimited(), central_row)?,
        related: [],
        tests: [],
        boot,
        memory: sheet.preview("notes", top_notes, RECORDS, all_notes, |note| Ok(shortened(sheet, note)))?,
        findings: first_records(findings),
        work: first_records(work),
    })
}

fn first_records(records: Vec<Record>) -> Vec<RecordLine> {
    let line = |Record { id, kind, state, line, .. }| RecordLine { id, kind, state, summary: line };
    records.into_iter().take(RECORDS).map(line).collect()
}

/// The whole sentences of the README's start.
fn about(snapshot: &Snapshot) -> Result<String> {
    let paragraph = project::about(snapshot)?;
    let paragraph = masked(&paragraph);
    let text = clip(&paragraph, MAX_ABOUT_CHARS);
    Ok(match text.rfind(". ") {
        Some(last_stop) if !text.ends_with('.') => text[..=last_stop].to_owned(),
        _ => text.into_owned(),
    })
}

fn test_commands(sheet: &Sheet, snapshot: &Snapshot) -> Result<Vec<String>> {
    let TestCommands { conventional, by_suite } = project::test_commands(snapshot)?;
    Ok(conventional.into_iter().chain(commands::within_budget(sheet, by_suite)).take(TEST_COMMANDS).collect())
}

impl Glance {
    /// The commonest, each with its number of files.
    fn main_languages(&self) -> String {
        if self.languages.is_empty() {
            return "none".to_owned();
        }
        let mut languages: Vec<_> = self.languages.iter().collect();
        languages.sort_by_key(|&(_, files)| Reverse(files));
        let commonest = languages.iter().take(LANGUAGES).map(|(language, files)| format!("{files} {language}"));
        commonest.collect::<Vec<_>>().join(", ")
    }
}

impl Answer for Glance {
    fn write(&self, out: &mut Text) {
        self.boot.write(out);
        out.blank();
        out.prose(&self.about);
        out.line(format_args!("source files: {}", self.main_languages()));
        match &self.test_commands[..] {
            [] => out.line(count(self.test_count, "test")),
            commands => out.line(format_args!("{}, run by: {}", count(self.test_count, "test"), commands.join("; "))),
        }
        self.application.to_string().lines().for_each(|line| out.line(line));
        if !self.files.is_empty() {
            let paths: Vec<_> = self.files.iter().map(|document| document.path.as_str()).collect();
            out.line(format_args!("read first: {}", paths.join(" ")));
        }
        if !self.uncommitted.is_empty() {
            out.line(format_args!("uncommitted: {}", self.uncommitted.join(" ")));
        }
        self.boot.write_discovered(out);

        let modules: Vec<_> = self.modules.iter().map(Module::title).collect();
        out.section("modules", &modules);
        // A script is an entry point, and so is the function that it starts.
        let has_function =
            |file: &Brief| self.entry_points.iter().any(|entry| entry != file && entry.path == file.path);
        out.symbols(
            "entry points:",
            self.entry_points.iter().filter(|entry| entry.kind != "file" || !has_function(entry)),
        );
        out.section("central", &self.focus);
        out.section("work", &self.work);
        out.section("known", &self.findings);
        write_notes(out, "notes", &self.memory);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![
            &self.modules.window,
            &self.entry_points.window,
            &self.uncommitted.window,
            &self.focus.window,
            &self.memory.window,
        ]
    }
}

impl fmt::Display for Central {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Central { symbol, summary } = self;
        let summary = clip(summary, MAX_SUMMARY_CHARS);
        if summary.is_empty() { write!(f, "{symbol}") } else { write!(f, "{symbol}: {summary}") }
    }
}

impl fmt::Display for RecordLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RecordLine { id, kind, state, summary } = self;
        write!(f, "{kind} {id} ({state}): {summary}")
    }
}
