//! Noting what is read of other files, so that an edit wires again only the files that it can change.
//!
//! Most files are noted in parts, which leave out lines and indexes. Routers and closures are known by those, so a
//! file whose wires have any rests on all the text of the files that it has entered.

use lodemap_model::facts::{DefId, Facts};
use lodemap_model::{Dependency, Name};
use lodemap_wiring::wire::{Node, Wire, Wired};

use super::{Folder, Frame};
use crate::Def;

impl<'a> Folder<'_, 'a> {
    /// The frame of a file's own code, of which anything may be read from here on.
    pub(crate) fn frame_of(&mut self, facts: &'a Facts) -> &'a Frame<'a> {
        self.names.read(facts.file);
        self.top_frame(facts)
    }

    /// The same, to read a definition and its members but for their bodies.
    pub(crate) fn frame_for(&mut self, def: Def<'a>) -> &'a Frame<'a> {
        self.read_header(def);
        self.top_frame(def.facts)
    }

    pub(super) fn read_header(&mut self, def: Def<'a>) {
        if def.id != DefId::FILE {
            self.read_part(def.facts, |facts| Some(facts.header_part(def.id)));
        }
    }

    pub(super) fn read_part(&mut self, facts: &'a Facts, part: impl FnOnce(&Facts) -> Option<Dependency>) {
        if facts.file != self.file.file
            && let Some(part) = part(facts)
        {
            self.names.read_part(facts.file, part);
        }
    }

    /// The same without noting what is read.
    pub(super) fn top_frame(&mut self, facts: &'a Facts) -> &'a Frame<'a> {
        self.entered.insert(facts.file);
        self.frames.entry(facts.file).or_insert_with(|| self.arena.alloc(Frame::of(facts)))
    }

    /// The key of what listens to an object.
    pub(crate) fn key_of(&mut self, object: Node) -> Name {
        self.has_places = true;
        object.key()
    }

    pub(super) fn note_places_in(&mut self, wire: &Wire) {
        self.names.read(wire.at.file);
        self.names.read(self.site.frame.facts.file);
        self.has_places |= match wire.link {
            Wired::Endpoint(_) | Wired::Mount(_) | Wired::Guard(_) => true,
            Wired::BlindMount { .. } | Wired::Root { .. } | Wired::Procedure(_) => true,
            Wired::Request(_) | Wired::Reverse(_) | Wired::Provides { .. } | Wired::Consumes { .. } => false,
            Wired::Setting { .. } | Wired::Reads { .. } | Wired::Is(_) | Wired::Loads(_) => false,
            Wired::Template(_) | Wired::Joins { .. } => false,
        };
    }

    pub(super) fn finish_reading(&mut self) {
        if self.has_places {
            self.entered.iter().for_each(|&file| self.names.read(file));
        }
    }
}
