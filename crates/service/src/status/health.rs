//! The ledger's part of `status`.

use lodemap_answer::contract::Standing;
use lodemap_answer::{Result, Step, Text};
use lodemap_ledger::RecordKind;
use lodemap_records::Listed;
use lodemap_records::contracts::in_force;
use lodemap_records::work::effects::unsettled;
use lodemap_store::Store;
use serde::Serialize;

use crate::Context;

/// How many open records of each kind are named.
const NAMED: usize = 3;

#[derive(Default, Serialize)]
pub(crate) struct Health {
    /// `ok`, `degraded` if there are warnings, or `store_unavailable`.
    health: &'static str,
    store: Option<Place>,
    workspace: Option<String>,
    entries: Option<i64>,
    /// How many records of each kind are open.
    open: std::collections::BTreeMap<RecordKind, usize>,
    /// The newest of them.
    records: Vec<Listed>,
    /// Those in force.
    contracts: Vec<Standing>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Place {
    kind: &'static str,
    location: String,
}

impl Health {
    pub(crate) fn read(cx: &Context) -> Health {
        let place = |store: &Store| Place {
            kind: if store.database().is_some() { "mongodb" } else { "embedded" },
            location: store.location().into(),
        };
        let mut health = Health { store: cx.ledger.store().ok().map(place), ..Health::default() };
        health.health = match health.ask(cx) {
            Ok(()) if health.warnings.is_empty() => "ok",
            Ok(()) => "degraded",
            Err(error) => {
                health.warnings.push(format!("{error}; {}", error.next(cx.channel)));
                "store_unavailable"
            }
        };
        health
    }

    fn ask(&mut self, cx: &Context) -> Result<()> {
        let ledger = cx.ledger.own()?;
        self.warnings.extend(cx.ledger.doubt()?);
        let (newer, contracts, effects) = ledger.read(|view| {
            (self.workspace, self.entries) = (Some(view.workspace.into()), Some(view.head.seq));
            self.records.clear();
            self.open.insert(RecordKind::Note, view.count_open(RecordKind::Note)?);
            for kind in [RecordKind::Audit, RecordKind::Work] {
                self.open.insert(kind, view.count_open(kind)?);
                self.records.extend(view.list_open(kind, NAMED)?.into_iter().map(Listed::from));
            }
            Ok((view.newer, in_force(view)?, unsettled(view)?))
        })?;
        self.contracts = contracts.iter().map(|contract| Standing::new(cx.tree, contract)).collect();
        self.warnings.extend(effects.iter().filter(|effect| effect.is_unknown()).take(NAMED).map(ToString::to_string));
        self.warnings
            .extend(newer.map(|seq| format!("a newer lodemap wrote entry {seq}, so this one cannot write: upgrade")));
        for key in ledger.strays()? {
            let link = Step::new("store").arg("op", "link").arg("key", &key).spell(cx.channel);
            self.warnings.push(format!("records under an earlier key are not shown until a write; {link}"));
        }
        cx.ledger.point_to_kin();
        if self.entries > Some(0) {
            cx.ledger.point_to_left_behind()?;
        }
        Ok(())
    }

    pub(crate) fn write(&self, out: &mut Text) {
        out.line(format_args!("health: {}", self.health));
        self.warnings.iter().for_each(|warning| out.line(format_args!("warning: {warning}")));
        self.store.iter().for_each(|store| out.line(format_args!("store: {} ({})", store.location, store.kind)));
        if let (Some(workspace), Some(entries)) = (&self.workspace, self.entries) {
            out.line(format_args!(
                "workspace: {workspace}, {entries} {}",
                if entries == 1 { "entry" } else { "entries" }
            ));
            let open: Vec<String> = self.open.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
            out.line(format_args!("open: {}", open.join(", ")));
        }
        self.records.iter().for_each(|record| out.line(format_args!("  {record}")));
        self.contracts.iter().for_each(|contract| out.line(contract));
    }
}
