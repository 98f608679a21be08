//! The ledger's part of `status`.

use std::collections::BTreeMap;

use lodemap_answer::contract::Standing;
use lodemap_answer::{Channel, Result, Step, Text};
use lodemap_ledger::RecordKind;
use lodemap_records::contracts::in_force;
use lodemap_records::work::effects::unsettled;
use lodemap_records::{Access, Listed, WorkTree};
use lodemap_store::Store;
use serde::Serialize;

/// How many open records of each kind are named.
const NAMED: usize = 3;

#[derive(Default, Serialize)]
pub(super) struct Health {
    /// `ok`, `degraded` if there are warnings, or `store_unavailable`.
    health: &'static str,
    store: Option<Place>,
    workspace: Option<String>,
    entries: Option<i64>,
    /// How many records of each kind are open.
    open: BTreeMap<RecordKind, usize>,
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

impl Place {
    fn of(store: &Store) -> Place {
        let kind = if store.database().is_some() { "mongodb" } else { "embedded" };
        Place { kind, location: store.location().into() }
    }
}

impl Health {
    pub(super) fn read(ledger: &Access, tree: &WorkTree, channel: Channel) -> Health {
        let mut health = Health { store: ledger.store().ok().map(Place::of), ..Health::default() };
        health.health = match health.fill(ledger, tree, channel) {
            Ok(()) if health.warnings.is_empty() => "ok",
            Ok(()) => "degraded",
            Err(error) => {
                health.warnings.push(format!("{error}; {}", error.next(channel)));
                "store_unavailable"
            }
        };
        health
    }

    /// What was learnt before a failure stays.
    fn fill(&mut self, ledger: &Access, tree: &WorkTree, channel: Channel) -> Result<()> {
        if tree.require_one_root().is_err() {
            // The glance says that the records are left out, if there can be any.
            ledger.glance(|_| Ok(()));
            return Ok(ledger.store().map(drop)?);
        }
        let own_log = ledger.own()?;
        self.warnings.extend(ledger.doubt()?);
        let (newer, contracts, effects) = own_log.read(|view| {
            self.workspace = Some(view.workspace.into());
            self.entries = Some(view.head.seq);
            self.records.clear();
            self.open.insert(RecordKind::Note, view.count_open(RecordKind::Note)?);
            for kind in [RecordKind::Audit, RecordKind::Work] {
                self.open.insert(kind, view.count_open(kind)?);
                self.records.extend(view.list_open(kind, NAMED)?.into_iter().map(Listed::from));
            }
            self.open
                .extend(Some((RecordKind::Rule, view.count_open(RecordKind::Rule)?)).filter(|&(_, rules)| rules > 0));
            Ok((view.newer, in_force(view)?, unsettled(view)?))
        })?;
        self.contracts = contracts.iter().map(|contract| Standing::new(tree, contract)).collect();

        self.warnings.extend(effects.iter().filter(|effect| effect.is_unknown()).take(NAMED).map(ToString::to_string));
        if let Some(seq) = newer {
            self.warnings.push(format!("a newer lodemap wrote entry {seq}, so this one cannot write: upgrade"));
        }
        for key in own_log.strays()? {
            let link = Step::new("store").arg("op", "link").arg("key", &key).spell(channel);
            self.warnings.push(format!("records under an earlier key are not shown until a write; {link}"));
        }

        ledger.point_to_kin();
        if self.entries.is_some_and(|entries| entries > 0) {
            ledger.point_to_left_behind()?;
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut Text) {
        out.line(format_args!("health: {}", self.health));
        for warning in &self.warnings {
            out.line(format_args!("warning: {warning}"));
        }
        if let Some(Place { kind, location }) = &self.store {
            out.line(format_args!("store: {location} ({kind})"));
        }
        if let (Some(workspace), Some(entries)) = (&self.workspace, self.entries) {
            let noun = if entries == 1 { "entry" } else { "entries" };
            out.line(format_args!("workspace: {workspace}, {entries} {noun}"));
            let open: Vec<String> = self.open.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
            out.line(format_args!("open: {}", open.join(", ")));
        }
        for record in &self.records {
            out.line(format_args!("  {record}"));
        }
        for contract in &self.contracts {
            out.line(contract);
        }
    }
}
