//! The playbooks that newly entered work is offered.

use lodemap_answer::{Answer, Page, Rest, Result, Sheet, Text, Window, notes, status_of};
use lodemap_ledger::RecordKind;
use lodemap_records::headline;
use lodemap_records::work::playbooks::{Currency, Playbook};
use serde::Serialize;

/// How many of each of its lists a playbook has. Its own record has them all.
const STEPS: usize = 12;
const NAMED: usize = 8;
const COMMANDS: usize = 3;

#[derive(Serialize)]
pub struct Playbooks {
    playbooks: Page<Playbook>,
}

impl Playbooks {
    pub fn new(sheet: &Sheet, playbooks: Vec<Playbook>) -> Result<Playbooks> {
        let rest = match playbooks.last() {
            Some(Playbook { kind: RecordKind::Work, id, .. }) => status_of(RecordKind::Work, id),
            _ => notes::step("recall"),
        };
        let shortened = |playbook: Playbook| {
            Ok(Playbook {
                request: playbook.request.as_deref().map(headline),
                steps: first(sheet, playbook.steps, STEPS),
                files: first(sheet, playbook.files, NAMED),
                commands: first(sheet, playbook.commands, COMMANDS),
                changed: first(sheet, playbook.changed, NAMED),
                ..playbook
            })
        };
        Ok(Playbooks { playbooks: sheet.preview("playbooks", playbooks, 0, Rest::Among(rest), shortened)? })
    }

    pub fn has(&self, id: &str) -> bool {
        self.playbooks.iter().any(|playbook| playbook.id == id)
    }
}

/// The text says how many more there are, and JSON on the command line has them all.
fn first(sheet: &Sheet, all: Vec<String>, most: usize) -> Vec<String> {
    if !sheet.budget_bounds_lists() {
        return all;
    }
    let mut shown: Vec<_> = all.iter().take(most).map(|text| sheet.shortened(text)).collect();
    if all.len() > most {
        shown.push(format!("and {} more", all.len() - most));
    }
    shown
}

impl Answer for Playbooks {
    fn write(&self, out: &mut Text) {
        for Playbook { id, request, steps, files, commands, freshness, changed, .. } in self.playbooks.iter() {
            let origin =
                request.as_ref().map_or("a promoted procedure".into(), |asked| format!("verified work: {asked}"));
            out.heading(format_args!("playbook {id}, from {origin}"));
            for step in steps {
                out.quote(&if request.is_some() { format!("- {step}") } else { step.clone() });
            }
            if !files.is_empty() {
                out.line(format_args!("files: {}", files.join(" ")));
            }
            for command in commands {
                out.line(format_args!("proved by: `{command}`"));
            }
            match freshness {
                Currency::Changed => out.line(format_args!("changed since: {}", changed.join(", "))),
                Currency::Fresh => out.line("that code has not changed since"),
                Currency::Unknown => out.line("whether that code has changed cannot be told here"),
                Currency::Unanchored => {}
            }
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.playbooks.window]
    }
}
