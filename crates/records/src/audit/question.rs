//! An audit's selector, which gives its frontier.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lodemap_analysis::routes::handler;
use lodemap_ledger::audit::{Item, Terms};
use lodemap_selectors::bearing::Reader;
use lodemap_selectors::{Error as Failure, Selector};

use super::Survey;
use crate::{Checkout, Error, Result};

/// Above that of any neighbour, so that a group stays together.
const RISK_OF_MATCHES: u32 = 10_000;

/// Hands `work` a reader of the audit's matches as they are now, if it has a selector and the map can answer that.
pub fn with_reader<T, E: From<Error>>(
    checkout: &Checkout<'_>,
    terms: &Terms,
    work: impl FnOnce(Option<&Reader<'_, '_>>) -> Result<T, E>,
) -> Result<T, E> {
    let selector = terms.selector.as_deref().and_then(|selector| Selector::parse(selector).ok());
    let Some(selector) = selector.filter(|_| checkout.snapshot().is_ok()) else { return work(None) };
    let scene = checkout.scene([&selector])?;
    match selector.select_leniently(&scene) {
        Ok(selection) => {
            let lost = selection.unknown.iter().map(|name| format!("the selector is out of date: {}", name.cause));
            lost.chain(selection.gaps.iter().cloned()).for_each(|gap| checkout.gaps.add(gap));
            work(Some(&Reader::new(&scene, &selection, terms.goal.as_deref().unwrap_or_default())))
        }
        Err(Failure::Analysis(error)) => Err(Error::from(error).into()),
        Err(error) => {
            checkout.gaps.add(format!("the audit's selector cannot be answered any more: {error}"));
            work(None)
        }
    }
}

impl Survey<'_, '_> {
    /// The matches of a selector. Like ones are a group, and the group with the riskiest comes first.
    pub fn items_matching(&self, reader: &Reader<'_, '_>) -> Result<Vec<Item>> {
        let graph = self.checkout.graph()?;
        let mut alike = BTreeMap::<String, Vec<_>>::new();
        for found in &reader.selection.matches {
            let (symbol, likeness) = (graph.symbol(found.id), reader.likeness(found.id)?);
            // The routes of one handler are read together.
            let place = handler(graph, symbol).map_or(symbol.id, |edge| edge.to);
            let item = self.item(symbol, 0, &likeness, None);
            alike.entry(likeness).or_default().push((place, item));
        }
        let mut groups = Vec::from_iter(alike.into_values());
        groups.sort_by_key(|group| Reverse(group.iter().map(|(_, item)| item.risk).max()));

        let mut items = Vec::new();
        let mut labels = (1..).map(|number| format!("g{number}"));
        for mut group in groups {
            group.sort_by_key(|(place, _)| *place);
            let label = if group.len() > 1 { labels.next() } else { None };
            items.extend(group.into_iter().map(|(_, item)| Item { group: label.clone(), ..item }));
        }
        items.iter_mut().rev().zip(RISK_OF_MATCHES..).for_each(|(item, risk)| item.risk = risk);
        Ok(items)
    }
}
