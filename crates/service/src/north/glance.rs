//! The page that a maintainer would write for a newcomer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lodemap_analysis::history::Activity;
use lodemap_analysis::survey::central::{central, entry_points};
use lodemap_analysis::survey::modules::main_parts;
use lodemap_analysis::survey::project;
use lodemap_analysis::survey::project::TestCommands;
use lodemap_analysis::target::Target;
use lodemap_analysis::{Brief, Snapshot, clip, count};
use lodemap_answer::north::Record;
use lodemap_answer::notes::{shortened, write_notes};
use lodemap_answer::survey::Module;
use lodemap_answer::{Answer, Page, Reply, Rest, Result, Sheet, Step, Text, Window, commands};
use lodemap_graph::SymbolRef;
use lodemap_model::Flags;
use lodemap_records::notes::Served;
use serde::Serialize;

use super::known;
use crate::Context;
use crate::memory::Boot;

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
    findings: Vec<Note>,
    work: Vec<Note>,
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
struct Note {
    id: String,
    kind: &'static str,
    state: String,
    summary: String,
}

pub(super) fn reply(cx: &Context, activity: &Activity) -> Result<Reply> {
    let graph = cx.graph()?;
    let view = |view| Rest::Among(Step::new("explore").option("view", view));
    let raise = || Rest::Among(Step::again().option("limit", 0));
    let mut modules = Module::all(cx.quotes()?, main_parts(graph, &Target::ROOT))?;
    modules.sort_by_key(|module| Reverse(module.lines));
    let entry_points = entry_points(graph);
    let central = central(graph, CENTRAL);
    let records = known::newest(cx, &central.iter().map(|symbol| symbol.id).collect::<Vec<_>>())?;
    let (boot, top) = Boot::read(cx)?;
    let (work, findings) =
        records.into_iter().filter(|record| !record.standing.superseded).partition(|record| record.is_work);
    let notes = |records: Vec<Record>| {
        let note = |Record { id, kind, state, line, .. }| Note { id, kind, state, summary: line };
        records.into_iter().take(RECORDS).map(note).collect()
    };
    let central_row = |symbol: SymbolRef| Ok(Central { symbol: symbol.into(), summary: cx.quotes()?.summary(symbol)? });
    cx.sheet.suggest(Step::new("north").arg("task", "TASK").why("where to work on a task"));
    cx.sheet.reply(&Glance {
        verdict: (),
        about: about(cx.snapshot()?)?,
        languages: project::languages(graph),
        modules: cx.sheet.preview("modules", modules, MODULES, view("modules"), Ok)?,
        entry_points: cx.sheet.preview(
            "entry points",
            entry_points,
            ENTRY_POINTS,
            raise(),
            |entry| Ok(entry.into()),
        )?,
        test_count: graph.flagged(Flags::TEST).count(),
        test_commands: test_commands(cx.sheet, cx.snapshot()?)?,
        uncommitted: cx.sheet.preview(
            "uncommitted files",
            activity.edited.clone(),
            UNCOMMITTED,
            Rest::Among(Step::new("impact")),
            Ok,
        )?,
        files: project::first_reading(graph).into_iter().map(|path| Document { path }).collect(),
        focus: cx.sheet.preview("central symbols", central, CENTRAL, raise(), central_row)?,
        related: [],
        tests: [],
        boot,
        memory: cx.sheet.preview(
            "notes",
            top,
            RECORDS,
            Rest::Among(Step::new("memory").arg("op", "recall")),
            |note| Ok(shortened(cx.sheet, note)),
        )?,
        findings: notes(findings),
        work: notes(work),
    })
}

/// The whole sentences of the README's start.
fn about(snapshot: &Snapshot) -> Result<String> {
    let paragraph = project::about(snapshot)?;
    let paragraph = lodemap_secrets::masked(&paragraph);
    let text = clip(&paragraph, MAX_ABOUT_CHARS);
    Ok(text.rfind(". ").filter(|_| !text.ends_with('.')).map_or(&*text, |stop| &text[..=stop]).to_owned())
}

fn test_commands(sheet: &Sheet, snapshot: &Snapshot) -> Result<Vec<String>> {
    let TestCommands { conventional, by_suite } = project::test_commands(snapshot)?;
    Ok(conventional.into_iter().chain(commands::within_budget(sheet, by_suite)).take(TEST_COMMANDS).collect())
}

impl Answer for Glance {
    fn write(&self, out: &mut Text) {
        self.boot.write(out);
        out.blank();
        out.prose(&self.about);
        let mut languages: Vec<_> = self.languages.iter().collect();
        languages.sort_by_key(|&(_, files)| Reverse(files));
        let languages: Vec<_> =
            languages.iter().take(5).map(|(language, files)| format!("{files} {language}")).collect();
        out.line(format_args!(
            "source files: {}",
            if languages.is_empty() { "none".to_owned() } else { languages.join(", ") }
        ));
        match &self.test_commands[..] {
            [] => out.line(count(self.test_count, "test")),
            commands => out.line(format_args!("{}, run by: {}", count(self.test_count, "test"), commands.join(" or "))),
        }
        let documents: Vec<_> = self.files.iter().map(|document| document.path.as_str()).collect();
        let uncommitted: Vec<_> = self.uncommitted.iter().map(String::as_str).collect();
        for (label, paths) in
            [("read first", documents), ("uncommitted", uncommitted)].iter().filter(|(_, paths)| !paths.is_empty())
        {
            out.line(format_args!("{label}: {}", paths.join(" ")));
        }
        let central = |Central { symbol, summary }: &Central| {
            if summary.is_empty() { symbol.to_string() } else { format!("{symbol}: {summary}") }
        };
        let note = |Note { id, kind, state, summary }: &Note| format!("{kind} {id} ({state}): {summary}");
        let sections: [(_, Vec<String>); 5] = [
            ("modules:", self.modules.iter().map(Module::title).collect()),
            ("entry points:", self.entry_points.iter().map(Brief::to_string).collect()),
            ("central:", self.focus.iter().map(central).collect()),
            ("work:", self.work.iter().map(note).collect()),
            ("known:", self.findings.iter().map(note).collect()),
        ];
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            out.heading(heading);
            lines.iter().for_each(|line| out.line(line));
        }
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
