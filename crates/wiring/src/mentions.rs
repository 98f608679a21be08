//! From what a template or a `.proto` file mentions to wires.

use lodemap_model::{Mention, MentionKind, Name, SymbolKey};

use crate::procedure::Procedure;
use crate::template::{Templating, beside, key};
use crate::wire::{Node, Spot, Wire, Wired};

/// The wires of a file that is no source. They depend on no other file.
pub fn mention_wires(path: &str, mentions: &[Mention]) -> Vec<Wire> {
    let file = SymbolKey::of(path);
    let wire = |mention: &Mention| {
        let &Mention { kind, ref name, line } = mention;
        let link = match kind {
            MentionKind::Template if name.starts_with('.') => Wired::Loads(beside(path, name)),
            MentionKind::Template => {
                let root = path.rsplit('/').find(|folder| matches!(*folder, "templates" | "jinja2"));
                Wired::Loads(root.map_or_else(|| name.clone(), |root| format!("{root}/{name}")))
            }
            MentionKind::Library => Wired::Loads(format!("templatetags/{name}.py")),
            MentionKind::Route => Wired::Reverse(name.clone()),
            MentionKind::Endpoint => Wired::Reverse(name.replace('.', ":")),
            MentionKind::Tag | MentionKind::Filter | MentionKind::Function => {
                Wired::Template(Templating::Asks(key(kind, Name::of(name))))
            }
            // The key of an entry in a Go literal is known with its quotes.
            MentionKind::Command => Wired::Template(Templating::Asks(key(kind, Name::of(&format!("\"{name}\""))))),
            MentionKind::Definition => Wired::Template(Templating::Defines(Name::of(name))),
            MentionKind::Invocation => Wired::Template(Templating::Invokes(Name::of(name))),
            MentionKind::Procedure => {
                let (service, methods) = mention.procedure()?;
                Wired::Procedure(Procedure::declared(service, methods))
            }
        };
        Some(Wire { at: Spot { file, owner: file, line }, origin: Node::default(), is_told: false, link })
    };
    mentions.iter().filter_map(wire).collect()
}
