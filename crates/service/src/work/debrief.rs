//! `work debrief`: a sub-agent's result, beside what it really edited.

use lodemap_answer::{Answer, Page, Reply, Rest, Result, Sheet, Text, Window};
use lodemap_briefs::{Delegated, refused, step, step_for};
use lodemap_ledger::work::{Action, Change, Debrief, Grade, Refusal, Work};
use lodemap_ledger::{Stamp, lies_in};
use lodemap_records::work::grades::{Finding, graded_edits};
use lodemap_records::{Checkout, Spot, new_id};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::receipt::Receipt;
use super::record::{found, load, take};
use crate::Context;
use crate::input::secrets::MAX_NOTE_BYTES;
use crate::input::{Input, few, record_id, secrets};

const SHOWN: usize = 50;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Request {
    /// The work
    id: String,
    /// The sub-agent's result
    text: String,
    /// The hash of the packet that a result answers
    #[arg(long, value_name = "HASH")]
    packet: String,
    /// Something that it learnt, to be staged as a note on the packet's scope
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    finding: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    receipt: Receipt,
}

#[derive(Serialize)]
struct Graded {
    id: String,
    #[serde(flatten)]
    delegation: Delegated,
    /// The unpredicted first.
    changes: Page<Changed>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    spot: Spot,
    grade: Grade,
    /// Another packet whose scope has it, and whose sub-agent may share the checkout.
    other_packet: Option<String>,
}

impl Request {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let hash = record_id(&self.packet)?;
        let text = cx.input.free_text("result", &self.text)?;
        let findings = self.findings(cx.input)?;
        let receipt = self.receipt.checked()?;
        let checkout = cx.checkout()?;
        checkout.graph()?;

        let decide = |view: &View<'_>, _: &Stamp| {
            let work = load(view, &id)?;
            let packet = work.awaiting(&hash).map_err(|refusal| refused(&work, refusal))?;
            let debrief = Debrief {
                packet: hash.clone(),
                text: text.clone(),
                edits: graded_edits(&checkout, packet)?,
                outdated: work.outdated(packet),
                notes: findings.iter().map(|finding| finding.id.clone()).collect(),
                receipt: receipt.clone(),
            };
            let mut events = vec![take(&work, Change::Debriefed(debrief))?];
            events.extend(findings.iter().map(|finding| finding.staged(&checkout, packet)));
            Ok(Decision { record: id.clone(), events })
        };
        cx.write(&(self, &text), decide, |record, _| reply(cx.sheet, &checkout, &found(record, &id)?, &hash))
    }

    fn findings(&self, input: Input) -> Result<Vec<Finding>> {
        let finding = |given: &String| {
            Ok(Finding { id: new_id('n'), text: secrets::checked(input, "finding", given, MAX_NOTE_BYTES)? })
        };
        few("finding", &self.finding)?.iter().map(finding).collect()
    }
}

fn reply(sheet: &Sheet, checkout: &Checkout<'_>, work: &Work, hash: &str) -> Result<Reply> {
    let delegation = work.delegation(hash).ok_or_else(|| refused(work, Refusal::UnknownPacket(hash.into())))?;
    let changed = |(symbol, grade): &(String, Grade)| {
        let other_packet = if *grade == Grade::Unpredicted { latest_packet_on(work, symbol) } else { None };
        Ok(Changed { spot: checkout.spot(symbol), grade: *grade, other_packet })
    };
    let edits = delegation.debrief.iter().flat_map(|debrief| &debrief.edits).collect();

    sheet.suggest(step_for(Action::Evidence, &work.id).why("a result is no evidence"));
    sheet.reply(&Graded {
        id: work.id.clone(),
        delegation: Delegated::new(sheet, checkout, work, delegation),
        changes: sheet.preview("changes", edits, SHOWN, Rest::Among(step("brief", &work.id)), changed)?,
        notes: delegation.debrief.iter().flat_map(|debrief| debrief.notes.clone()).collect(),
    })
}

/// The hash of the last packet whose scope has a symbol.
fn latest_packet_on(work: &Work, symbol: &str) -> Option<String> {
    let mut packets = work.delegations.iter().map(|delegation| &delegation.packet);
    let packet = packets.rfind(|packet| packet.scope.iter().any(|target| lies_in(symbol, target)))?;
    Some(packet.hash.clone())
}

impl Answer for Graded {
    fn write(&self, out: &mut Text) {
        out.line(self.delegation.head());
        out.line(self.delegation.grades());
        for Changed { spot, grade, other_packet } in self.changes.iter() {
            let other =
                other_packet.as_ref().map(|hash| format!(", but in the scope of packet {hash}")).unwrap_or_default();
            out.line(format_args!("{spot}: {grade}{other}"));
        }
        out.section("staged notes", &self.notes);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.changes.window]
    }
}
