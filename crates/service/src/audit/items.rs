//! Which items of an audit the targets of some findings mean.

use std::collections::HashSet;

use lodemap_analysis::routes::handler;
use lodemap_answer::{Code, Error, Result, Step};
use lodemap_ledger::audit::{Audit, Finding, Object};
use lodemap_model::{EdgeKind, SymbolKind};
use lodemap_records::Checkout;

use crate::Context;

/// Each stored id with its finding. An item that is named by itself is left out of its group.
pub(super) fn items_named<'r>(
    cx: &Context,
    checkout: &Checkout<'_>,
    audit: &Audit,
    rows: &'r [(String, Finding)],
) -> Result<Vec<(String, &'r Finding)>> {
    let labels: HashSet<_> = audit.objects.values().filter_map(|object| object.item.group.as_deref()).collect();
    let is_group = |typed: &str| labels.contains(&*typed.to_ascii_lowercase());
    let (groups, singles): (Vec<_>, Vec<_>) = rows.iter().partition(|(typed, _)| is_group(typed));
    let mut items = Vec::new();
    for (typed, finding) in singles {
        items.extend(meant_by(cx, checkout, audit, typed)?.into_iter().map(|symbol| (symbol, finding)));
    }
    let named: HashSet<_> = items.iter().map(|(symbol, _)| symbol.clone()).collect();
    for (label, finding) in groups {
        let members = handed_out(audit, label)?.into_iter().filter(|symbol| !named.contains(symbol));
        items.extend(members.map(|symbol| (symbol, finding)));
    }
    Ok(items)
}

fn is_in(object: &Object, label: &str) -> bool {
    object.item.group.as_ref().is_some_and(|group| group.eq_ignore_ascii_case(label))
}

/// A finding on a group settles only what somebody has been shown of it.
fn handed_out(audit: &Audit, label: &str) -> Result<Vec<String>> {
    let shown =
        audit.objects.values().filter(|object| object.pending && object.lease.is_some() && is_in(object, label));
    let shown: Vec<_> = shown.map(|object| object.item.symbol.clone()).collect();
    if shown.is_empty() {
        let error = Error::new(
            Code::NotOnFrontier,
            format!("no item of {label} has been handed out and still waits"),
            "get the next items",
        );
        return Err(error.with_step(Step::new("audit").arg("op", "next").arg("id", &audit.id)));
    }
    Ok(shown)
}

/// An item may have left the map, and its name need only be unique on the frontier. A handler means its routes there.
fn meant_by(cx: &Context, checkout: &Checkout<'_>, audit: &Audit, typed: &str) -> Result<Vec<String>> {
    let id = checkout.stored(typed);
    if audit.objects.contains_key(&id) {
        return Ok(vec![id]);
    }
    let is_named = |id: &str| {
        id.strip_suffix(typed).is_some_and(|rest| rest.ends_with("::") || rest.contains("::") && rest.ends_with('.'))
    };
    let pending = || audit.objects.values().filter(|object| object.pending).map(|object| &object.item.symbol);
    if let [only] = pending().filter(|id| is_named(id)).collect::<Vec<_>>()[..] {
        return Ok(vec![only.clone()]);
    }

    let graph = checkout.graph()?;
    let handlers = pending().filter_map(|id| handler(graph, checkout.find(id)?)).map(|edge| edge.to);
    let handlers: HashSet<_> = handlers.filter(|&id| is_named(&graph.symbol(id).to_string())).collect();
    let symbol = match Vec::from_iter(handlers)[..] {
        [only] => graph.symbol(only),
        _ => cx.symbol(typed)?,
    };
    let is_answered = |id: &&String| {
        let route = checkout.find(id).filter(|route| route.kind == SymbolKind::Route);
        route.and_then(|route| Some((route, handler(graph, route)?))).is_some_and(|(route, edge)| {
            let is_closure_there =
                typed.strip_suffix(&format!(":{}", route.line)).is_some_and(|_| route.file == symbol.file);
            edge.to == symbol.id && (edge.kind == EdgeKind::Calls || is_closure_there)
        })
    };
    let id = checkout.stored(symbol);
    let routes: Vec<_> = pending().filter(is_answered).cloned().collect();
    Ok(if routes.is_empty() || audit.objects.contains_key(&id) { vec![id] } else { routes })
}
