//! Sorting tests that are compiled on conditions into builds, in each of which all its tests exist.

use std::collections::BTreeSet;

/// Of the switches that one condition mentions, every choice among this many is tried.
const MAX_SWITCHES: usize = 10;

/// When some tests are compiled.
pub(crate) trait Condition {
    /// What a command can turn on, such as a feature or a tag.
    type Switch: Clone + Ord;

    /// Those that bear on it. Of two that serve alike, the earlier is chosen.
    fn switches(&self) -> Vec<Self::Switch>;

    fn holds(&self, on: &BTreeSet<Self::Switch>) -> bool;

    /// Whether tests that do not need the switch may be built with it.
    fn is_harmless(switch: &Self::Switch) -> bool;
}

pub(crate) struct Build<C: Condition, T> {
    pub(crate) on: BTreeSet<C::Switch>,
    pub(crate) tests: Vec<T>,
    conditions: Vec<C>,
}

/// The builds, in the order of their first tests. Tests whose condition no switch meets are left out.
pub(crate) fn builds<C: Condition, T>(groups: impl IntoIterator<Item = (C, Vec<T>)>) -> Vec<Build<C, T>> {
    let mut builds: Vec<Build<C, T>> = Vec::new();
    for (condition, tests) in groups {
        let Some(on) = fewest_switches(&condition) else { continue };
        match builds.iter_mut().find(|build| build.can_take(&condition, &on)) {
            Some(build) => {
                build.on.extend(on);
                build.tests.extend(tests);
                build.conditions.push(condition);
            }
            None => builds.push(Build { on, tests, conditions: vec![condition] }),
        }
    }
    builds
}

impl<C: Condition, T> Build<C, T> {
    fn can_take(&self, condition: &C, needed: &BTreeSet<C::Switch>) -> bool {
        let on = &self.on | needed;
        self.on.symmetric_difference(needed).all(C::is_harmless)
            && self.conditions.iter().chain([condition]).all(|condition| condition.holds(&on))
    }
}

fn fewest_switches<C: Condition>(condition: &C) -> Option<BTreeSet<C::Switch>> {
    let mut seen = BTreeSet::new();
    let mut switches = condition.switches();
    switches.retain(|switch| seen.insert(switch.clone()));
    let mut choices: Vec<u32> = (0..1 << switches.len().min(MAX_SWITCHES)).collect();
    choices.sort_by_key(|choice| choice.count_ones());
    let chosen = |choice: u32| {
        let tried = switches.iter().take(MAX_SWITCHES).enumerate();
        tried.filter(|(place, _)| choice >> place & 1 == 1).map(|(_, switch)| switch.clone()).collect()
    };
    let all_harmless = seen.into_iter().filter(C::is_harmless).collect();
    choices.into_iter().map(chosen).chain([all_harmless]).find(|on| condition.holds(on))
}
