//! Ties the clients of each remote procedure to its implementations, and both to the file that declares it.

use lodemap_model::{Confidence, EdgeKind, Name, Via};
use rustc_hash::FxHashMap;

use super::{Join, MAX_PROVIDERS};
use crate::procedure::Procedure;
use crate::wire::{Spot, Wired};

#[derive(Default)]
struct Remote {
    /// The indexes of the files that declare it. A client often has its own copy.
    files: Vec<usize>,
    servers: Vec<Server>,
}

#[derive(Clone, Copy)]
struct Server {
    at: Spot,
    is_test_code: bool,
}

pub(super) fn link(join: &mut Join<'_>) {
    let files = join.files;
    let wires = files.iter().enumerate().flat_map(|(file, mapped)| mapped.wires.iter().map(move |wire| (file, wire)));
    let wires: Vec<_> = wires
        .filter_map(
            |(file, wire)| if let Wired::Procedure(link) = &wire.link { Some((file, wire.at, link)) } else { None },
        )
        .collect();
    // Each procedure goes by its first key.
    let mut remotes = FxHashMap::<Name, Remote>::default();
    let mut first_keys = FxHashMap::<Name, Name>::default();
    let mut first_keys_served = FxHashMap::<Name, Name>::default();
    for &(file, _, link) in &wires {
        if let Procedure::Declared { clients, servers } = link
            && let Some(&first) = clients.first()
        {
            let remote = remotes.entry(first).or_default();
            remote.files.extend((remote.files.len() < MAX_PROVIDERS).then_some(file));
            first_keys.extend(clients.iter().map(|&key| (key, first)));
            first_keys_served.extend(servers.iter().map(|&key| (key, first)));
        }
    }
    for &(_, at, link) in &wires {
        if let Procedure::Serves { key, symbol } = *link
            && let Some(remote) = first_keys_served.get(&key).and_then(|first| remotes.get_mut(first))
            && remote.servers.len() < MAX_PROVIDERS
            && remote.servers.iter().all(|server| server.at.owner != symbol)
        {
            remote.servers.push(Server { at: Spot { owner: symbol, ..at }, is_test_code: join.is_test_code(at) });
            join.link_declaration(at, remote);
        }
    }
    for &(_, at, link) in &wires {
        if let Procedure::Calls { key, line } = *link
            && let Some(remote) = first_keys.get(&key).and_then(|first| remotes.get(first))
        {
            let at = Spot { line, ..at };
            join.link_declaration(at, remote);
            let is_test = join.is_test_code(at);
            let servers: Vec<_> = remote.servers.iter().filter(|server| is_test || !server.is_test_code).collect();
            let confidence = if servers.len() == 1 { Confidence::Inferred } else { Confidence::Possible };
            servers
                .into_iter()
                .for_each(|server| join.link(at, server.at.owner, EdgeKind::Calls, Via::Key, confidence));
        }
    }
}

impl Join<'_> {
    fn link_declaration(&mut self, at: Spot, remote: &Remote) {
        let nearest = self.nearest(at, remote.files.clone(), |&file| file);
        let confidence = if nearest.len() == 1 { Confidence::Inferred } else { Confidence::Possible };
        for file in nearest {
            self.link(at, self.files[file].outline.symbols[0].key, EdgeKind::References, Via::Key, confidence);
        }
    }
}
