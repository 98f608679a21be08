//! What a remote procedure is known by. A key is the name of a generated type together with that of its method.

use bitcode::{Decode, Encode};
use lodemap_model::{Name, SymbolKey};

/// What generators put before and after a service's name.
const CLIENTS: [(&str, &str); 8] = [
    ("", "Stub"),
    ("", "Client"),
    ("New", "Client"),
    ("I", "Client"),
    ("", "BlockingStub"),
    ("", "BlockingV2Stub"),
    ("", "FutureStub"),
    ("", "Grpc"),
];
const SERVERS: [(&str, &str); 7] = [
    ("", "Servicer"),
    ("", "ImplBase"),
    ("", "Base"),
    ("", "Server"),
    ("I", "Server"),
    ("Unimplemented", "Server"),
    ("", "Controller"),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Procedure {
    /// The keys that generated code has for one procedure.
    Declared {
        clients: Vec<Name>,
        servers: Vec<Name>,
    },
    Calls {
        key: Name,
        line: u32,
    },
    Serves {
        key: Name,
        symbol: SymbolKey,
    },
}

impl Procedure {
    /// Starts the key of a handler that is added to a server with its service's definition.
    pub const ADDED: Name = Name::of("<added>");

    pub fn declared(service: &str, methods: [Name; 2]) -> Procedure {
        let spelt = |(before, after): (&str, &str)| Name::of(&format!("{before}{service}{after}"));
        let keys = |owner: Name| methods.map(|method| owner.and(method));
        let added = [("", ""), ("", "Service")].map(|affixes| Procedure::ADDED.and(spelt(affixes)));
        Procedure::Declared {
            clients: CLIENTS.into_iter().map(spelt).flat_map(keys).collect(),
            servers: SERVERS.into_iter().map(spelt).chain(added).flat_map(keys).collect(),
        }
    }
}
