//! What has a say when a value is called: its own code, the wrappers around it, and the library's.

use lodemap_model::{Name, OutsideUses};
use lodemap_wiring::wire::Guarding;

use super::value::Passage;
use super::{Folder, Foreign, Kind, Made, Value};

/// Wrappers may share their arguments, so that to look at each way would take for ever.
const MAX_LAYERS: usize = 200;

impl<'a> Folder<'_, 'a> {
    /// For each of these values, or the items of such a list.
    pub(crate) fn guards_in(&self, values: impl IntoIterator<Item = Value<'a>>) -> Vec<Guarding> {
        values.into_iter().flat_map(|value| self.layers(value)).collect()
    }

    /// What a handler is wrapped in, which may include its own code.
    pub(crate) fn wrappers_of(&self, handler: Value<'a>) -> Vec<Guarding> {
        if handler.passage.is_some() { self.layers(handler) } else { Vec::new() }
    }

    fn layers(&self, value: Value<'a>) -> Vec<Guarding> {
        let mut layers = Vec::new();
        let mut pending = vec![(value, true)];
        for _ in 0..MAX_LAYERS + value.list().map_or(0, <[_]>::len) {
            let Some((value, is_called)) = pending.pop() else { break };
            layers.extend(value.code.map(Guarding::Own));
            pending.extend(value.list().into_iter().flatten().rev().map(|&item| (item, is_called)));
            match (value.passage, value.kind) {
                // A variable's own uses tell the rest. One that is only passed to a wrapper is most often its setting.
                (Some(&Passage::Variable(variable)), _) if is_called && !is_plain(value) && !self.is_hub(value) => {
                    layers.push(Guarding::Own(variable));
                }
                // What makes a router does not run for its requests.
                (Some(&Passage::Call { args, .. }), _)
                    if self.is_hub(value) && !args.values().any(|arg| self.is_hub(arg)) => {}
                (Some(&Passage::Call { callee, args }), _) => {
                    let may_run =
                        |arg: &Value<'a>| arg.code.is_some() && arg.class().is_none() || arg.foreign().is_some();
                    pending.extend(args.values().rev().filter(may_run).map(|arg| (arg, false)));
                    pending.push((callee, is_called));
                }
                (_, Kind::Foreign(library)) => layers.extend(self.spelt(library).map(Guarding::Library)),
                _ => {}
            }
        }
        layers
    }

    /// As the resolver spells what lies outside.
    fn spelt(&self, library: &'a Foreign<'a>) -> Option<String> {
        let spelling = |name: Name| self.frames.values().find_map(|frame| frame.facts.spellings.of(name));
        let mut parts = Vec::new();
        for link in library.chain().filter(|link| link.name != Foreign::CALL) {
            let Some(part) = spelling(if link.name == Foreign::PACKAGE { link.package } else { link.name }) else {
                break;
            };
            let is_result = link.made == Made::ByCall && !parts.is_empty();
            parts.push(format!("{part}{}", if is_result { OutsideUses::RESULT } else { "" }));
        }
        parts.reverse();
        (!parts.is_empty()).then(|| parts.join("."))
    }
}

/// Whether all that a variable holds is code of the workspace, as it is written.
fn is_plain(held: Value<'_>) -> bool {
    let is_code = |item: &Value<'_>| item.code.is_some() && item.passage.is_none();
    held.list().map_or(held.code.is_some(), |items| items.iter().all(is_code))
}
