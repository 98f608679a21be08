//! The last phase of an update: joining what frameworks provide and consume, and adding the result to the files.

use std::sync::Arc;

use lodemap_model::{Flags, Hashes, Links, Outline, Span, Symbol, SymbolKind};
use lodemap_wiring::{Additions, Mapped, Route, Wire, join};
use rayon::prelude::*;

use crate::blob::Damaged;
use crate::contents::{Contents, Record};

pub(super) fn wire(contents: &mut Contents) -> Result<(), Damaged> {
    let decode = |record: &Record| record.wires.as_ref().map_or(Ok(Vec::new()), |wires| contents.decode(wires));
    let mut added = Default::default();
    if contents.records.iter().any(|record| record.wires.is_some()) {
        let wires: Vec<Vec<Wire>> = contents.records.par_iter().map(decode).collect::<Result<_, _>>()?;
        let files = contents.records.iter().zip(&wires).map(|(record, wires)| Mapped {
            path: &record.path,
            outline: &record.outline,
            links: record.own_links(),
            wires,
        });
        added = join(&files.collect::<Vec<_>>());
    }
    for (index, record) in contents.records.iter_mut().enumerate() {
        let Additions { routes, links, routing, flags, blind, has_requests } = added.remove(&index).unwrap_or_default();
        let own = record.own_links();
        if record.links.links[own.len()..] != links || record.links.routing != routing {
            record.links = Arc::new(Links { links: [own, &links].concat(), routing, ..(*record.links).clone() });
            record.wired_links = links.len() as u32;
            record.slot = None;
        }
        if (record.blind_routes, record.has_requests) != (blind, has_requests) {
            (record.blind_routes, record.has_requests) = (blind, has_requests);
            record.slot = None;
        }
        let is_wired = !routes.is_empty() || !flags.is_empty();
        if is_wired || record.has_wired_symbols {
            record.has_wired_symbols = is_wired;
            let mut outline = with_routes(&record.outline, &routes);
            for symbol in &mut outline.symbols {
                symbol.flags = symbol.flags.as_written() | flags.get(&symbol.key).copied().unwrap_or_default();
            }
            if outline != *record.outline {
                record.outline = Arc::new(outline);
                record.slot = None;
            }
        }
    }
    Ok(())
}

/// The outline with these in place of the routes that it has.
fn with_routes(old: &Outline, routes: &[Route]) -> Outline {
    let mut outline = old.clone();
    if let Some(first) = old.symbols.get(old.written().len()) {
        outline.symbols.truncate(old.written().len());
        outline.names.truncate(first.qualified.start as usize);
    }
    let end = old.symbols[0].extent.end;
    for Route { key, name, distinction, line, is_test_code, hash } in routes {
        let start = outline.names.len();
        outline.names.extend([name.as_str(), distinction]);
        outline.symbols.push(Symbol {
            key: *key,
            kind: SymbolKind::Route,
            flags: Flags::TEST_CODE.when(*is_test_code),
            parent: 0,
            qualified: Span::from(start..outline.names.len()),
            name: Span::from(start..start + name.len()),
            start_line: *line,
            line: *line,
            end_line: *line,
            extent: Span { start: end, end },
            signature: Span::default(),
            doc: Span::default(),
            hashes: Hashes { signature: 0, own: *hash, whole: *hash },
        });
    }
    outline
}
