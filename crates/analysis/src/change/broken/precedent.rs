//! What was wrong before a diff, or only seemed so, and is therefore not its fault.

use std::collections::{HashMap, HashSet};

use lodemap_index::Faults;
use lodemap_model::{BreakKind, Fault, Name, Proof, SymbolKey};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precedent {
    None,
    /// Code that presumably worked had a fault of this sort, so something there escapes the map.
    Like,
    /// The same code had this fault, here or where it was moved from.
    Same,
}

/// A fault without its place, which an edit shifts.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    kind: BreakKind,
    name: Name,
    /// What is lacking, where there may be more of that now.
    lacking: Vec<Name>,
}

#[derive(Default)]
pub(super) struct Precedents {
    /// How often each fault is in a symbol on both sides, and how often in symbols that no longer have it.
    kept: HashMap<(Identity, SymbolKey), usize>,
    moved: HashMap<Identity, usize>,
    named: HashSet<(BreakKind, Name, Option<Name>)>,
    /// The files that used names from nowhere, and the types and modules of which unknown members were used.
    baffling_files: HashSet<String>,
    baffling_targets: HashSet<SymbolKey>,
}

impl Identity {
    fn of(fault: &Fault) -> Identity {
        let lists_lacking =
            matches!(fault.kind, BreakKind::MissingMember | BreakKind::MissingField | BreakKind::MissingVariant);
        let lacking = fault.wanted.terms.iter().filter(|_| lists_lacking).map(|term| term.name).collect();
        Identity { kind: fault.kind, name: fault.name, lacking }
    }
}

impl Precedents {
    /// `is_meant` tells the old faults that a test expected or the code handled, which say nothing of any other.
    pub(super) fn of<'f>(
        before: &Faults,
        now: impl Iterator<Item = &'f Fault>,
        mut is_meant: impl FnMut(&str, &Fault) -> bool,
    ) -> Precedents {
        let mut unmatched: HashMap<_, usize> = HashMap::new();
        now.for_each(|fault| *unmatched.entry((Identity::of(fault), fault.from)).or_default() += 1);
        let mut precedents = Precedents::default();
        let mut old_faults = Vec::new();
        for (path, fault) in
            before.iter().flat_map(|(path, faults)| faults.iter().flatten().map(move |fault| (path, fault)))
        {
            // To hand a future on is no fault, and must not excuse a use of it that is one.
            if fault.kind == BreakKind::NotAwaited && fault.proof == Proof::Lacking {
                continue;
            }
            let place = (Identity::of(fault), fault.from);
            let count = unmatched.get_mut(&place).filter(|count| **count > 0);
            old_faults.push((path, fault, count.is_some()));
            if let Some(count) = count {
                *count -= 1;
                *precedents.kept.entry(place).or_default() += 1;
            }
        }

        let new_kinds: HashSet<_> =
            unmatched.into_iter().filter(|(_, count)| *count > 0).map(|((identity, _), _)| identity.kind).collect();
        for (path, fault, is_kept) in old_faults {
            if !new_kinds.contains(&fault.kind) || is_meant(path, fault) {
                continue;
            }
            if !is_kept {
                *precedents.moved.entry(Identity::of(fault)).or_default() += 1;
            }
            precedents.named.insert(sort_of(fault));
            match (fault.kind, fault.target) {
                _ if fault.proof == Proof::NotForeign => {}
                (BreakKind::UnknownName, _) => _ = precedents.baffling_files.insert(path.clone()),
                (kind, Some(target)) if kind.is_of_a_name() => _ = precedents.baffling_targets.insert(target.key),
                _ => {}
            }
        }
        precedents
    }

    /// Each old fault stands for one new one.
    pub(super) fn take(&mut self, path: &str, fault: &Fault) -> Precedent {
        let identity = Identity::of(fault);
        let kept = self.kept.get_mut(&(identity.clone(), fault.from)).filter(|count| **count > 0);
        if let Some(count) = kept.or(self.moved.get_mut(&identity).filter(|count| **count > 0)) {
            *count -= 1;
            return Precedent::Same;
        }
        let is_baffling = match fault.target {
            Some(target) => fault.kind.is_of_a_name() && self.baffling_targets.contains(&target.key),
            None => fault.kind == BreakKind::UnknownName && self.baffling_files.contains(path),
        };
        if is_baffling || self.named.contains(&sort_of(fault)) { Precedent::Like } else { Precedent::None }
    }
}

fn sort_of(fault: &Fault) -> (BreakKind, Name, Option<Name>) {
    (fault.kind, fault.name, fault.target.map(|target| target.name))
}
