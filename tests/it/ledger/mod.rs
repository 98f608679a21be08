//! The ledger, on both stores.

mod anchors;
mod audits;
mod breaks;
mod clocks;
mod contract;
mod delegation;
mod effects;
mod encodings;
mod evidence;
mod faults;
mod footings;
mod format;
mod inputs;
mod keys;
mod memory;
pub(crate) mod mongod;
mod note_files;
mod questions;
mod reports;
mod rules;
mod screening;
mod secrecy;
mod servers;
mod slow_links;
mod specifications;
mod stores;
mod team;
mod work;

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
