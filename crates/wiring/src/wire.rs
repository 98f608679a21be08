//! What a file's code provides and consumes.

use std::hash::{Hash, Hasher};

use bitcode::{Decode, Encode};
use lodemap_model::{EdgeKind, Flags, Name, SymbolKey};
use rustc_hash::FxHasher;

/// In a text, what could not be worked out.
pub const HOLE: char = '\u{1}';
/// Starts a URL that is given by its route's name.
pub const BY_NAME: char = '\u{2}';

/// On both sides of the key of a setting, in the place of its value.
pub const SETTING: char = '\u{3}';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wiring {
    /// In the order in which the code runs.
    pub wires: Vec<Wire>,
    /// The work limit was reached somewhere in the file.
    pub limited: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Wire {
    /// The code that a reader would say does it, which may be the call of a wrapper.
    pub at: Spot,
    /// The call that does it. A function gives wires by itself, and again for each caller that tells it more.
    pub origin: Node,
    /// Whether a caller did.
    pub is_told: bool,
    pub link: Wired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Spot {
    pub file: SymbolKey,
    pub owner: SymbolKey,
    pub line: u32,
}

/// An object, such as a router, by the code that makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Node(u64);

/// Something that can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Code {
    pub file: SymbolKey,
    pub symbol: SymbolKey,
    /// The first and the last line of a closure inside the symbol.
    pub lines: Option<(u32, u32)>,
}

/// What runs before or around a handler.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Guarding {
    Own(Code),
    /// By its dotted name.
    Library(String),
    /// No guard: the library's guard of this name lets every request for the route pass, wherever it is put.
    Waived(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Wired {
    Endpoint(Endpoint),
    Mount(Mount),
    Guard(Guard),
    /// Routes are mounted that are not known: a library's, or those of a router that could not be worked out.
    BlindMount {
        parent: Node,
        has_prefix: bool,
        /// The package, if the child may be any of its routers.
        kin: Option<Name>,
    },
    /// Unless it is mounted somewhere, the router's paths are whole. That is assumed of one that is known by type alone.
    Root {
        router: Node,
        is_assumed: bool,
        package: Option<Name>,
    },
    Request(Request),
    /// The code builds the URL of the route with this name.
    Reverse(String),
    /// The file or symbol answers to a key.
    Provides {
        key: Name,
        symbol: SymbolKey,
    },
    Consumes {
        key: Name,
        kind: EdgeKind,
    },
    /// The value that a setting has unless a deployment says otherwise.
    Setting {
        key: Name,
        text: String,
    },
    /// The code reads a setting that a symbol defines. It fails without one that is required.
    Reads {
        symbol: SymbolKey,
        is_required: bool,
    },
    /// The symbol is a table, a command or a job.
    Is(Flags),
    /// The code loads the file whose path ends so.
    Loads(String),
    Template(crate::template::Templating),
    Procedure(crate::procedure::Procedure),
    /// The framework has the one symbol use the other.
    Joins {
        from: SymbolKey,
        to: SymbolKey,
        kind: EdgeKind,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Endpoint {
    pub router: Node,
    /// In capitals. `None` for any.
    pub method: Option<String>,
    pub path: String,
    /// `None` for a library's.
    pub handler: Option<Code>,
    /// The class that the handler is a method of, whose fields and hooks the library uses around it.
    pub view: Option<Code>,
    pub guards: Vec<Guarding>,
    pub name: Option<String>,
    /// The handler has decorators above the route's own, which wrap it only after it has been registered.
    pub skips_decorators: bool,
    /// It answers its path in capitals and small letters alike.
    pub ignores_case: bool,
    /// It is listed even if nothing of its path is known, since its handler and its guards are.
    pub is_always_listed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Mount {
    pub parent: Node,
    pub child: Node,
    pub prefix: String,
    pub guards: Vec<Guarding>,
    /// What the names of the child's routes start with.
    pub namespace: Option<String>,
    /// The child's own paths that do not get the prefix.
    pub except: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Guard {
    pub router: Node,
    /// It runs only for the paths that start so.
    pub prefix: String,
    pub guarding: Guarding,
    pub covers: Covers,
}

/// Which of a router's routes a guard runs for, by the order of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Covers {
    All,
    Later,
    Earlier,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Request {
    /// In capitals. `None` if it is not known.
    pub method: Option<String>,
    /// The client's base URL, if it has one.
    pub base: Option<String>,
    pub url: String,
    /// It is one of several URLs that a helper may build for the call, of which only one is meant.
    pub is_candidate: bool,
    /// A test passes a path to the `get` or `post` of something that is not known to be a client, or code redirects to it.
    pub is_guess: bool,
}

impl Node {
    pub fn of(parts: impl Hash) -> Node {
        let mut hasher = FxHasher::default();
        parts.hash(&mut hasher);
        Node(hasher.finish())
    }

    /// The key of what listens to it.
    pub fn key(self) -> Name {
        Name(self.0)
    }
}

impl Guarding {
    pub fn own(&self) -> Option<Code> {
        if let Guarding::Own(code) = self { Some(*code) } else { None }
    }

    pub fn library(&self) -> Option<&str> {
        if let Guarding::Library(name) = self { Some(name) } else { None }
    }
}
