//! The ledger, on both stores.

mod anchors;
mod audits;
mod breaks;
mod claims;
mod clocks;
mod contract;
mod deciding;
mod delegation;
mod discovery;
mod effects;
mod encodings;
mod evidence;
mod faults;
mod footings;
mod format;
mod handoffs;
mod inputs;
mod keys;
mod memory;
pub(crate) mod mongod;
mod note_files;
mod outlines;
mod playbooks;
mod questions;
mod reports;
mod rules;
mod screening;
mod secrecy;
mod servers;
mod slow_links;
mod specifications;
mod standing;
mod stores;
mod team;
mod work;
mod worktrees;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backend {
    Embedded,
    MongoDb,
}

/// Makes two tests of each function of a [`Backend`].
macro_rules! on_both_stores {
    ($($name:ident),+ $(,)?) => {
        mod embedded {
            $(#[test] fn $name() { super::$name(super::Backend::Embedded) })+
        }
        mod on_mongodb {
            $(#[test] fn $name() { super::$name(super::Backend::MongoDb) })+
        }
    };
}

use on_both_stores;
