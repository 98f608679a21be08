//! Random programs, in which plain search says what the terms must.

use std::collections::BTreeSet;

use super::matches;
use crate::harness::Workspace;

const FUNCTIONS: usize = 14;

/// By function, those that it calls. The one after the last is the library's.
fn random_calls(random: &mut fastrand::Rng) -> Vec<Vec<usize>> {
    let callees =
        |own| (0..random.usize(..3)).map(|_| random.usize(..=FUNCTIONS)).filter(|&other| other != own).collect();
    (0..FUNCTIONS).map(callees).collect()
}

fn write(workspace: &Workspace, calls: &[Vec<usize>]) {
    for (own, callees) in calls.iter().enumerate() {
        let call = |&other: &usize| {
            if other == FUNCTIONS { "    shell('')\n".to_owned() } else { format!("    m{other}.f{other}()\n") }
        };
        let imports: String =
            callees.iter().filter(|&&other| other < FUNCTIONS).map(|other| format!("import m{other}\n")).collect();
        let body: String = callees.iter().map(call).collect();
        workspace.write(
            &format!("m{own}.py"),
            format!("from os import system as shell\n{imports}def f{own}():\n{body}    pass\n"),
        );
    }
}

fn reached_from(calls: &[Vec<usize>], start: usize) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::new(), calls[start].clone());
    while let Some(next) = pending.pop() {
        if reached.insert(next) {
            pending.extend(calls.get(next).into_iter().flatten());
        }
    }
    reached
}

/// The workspace is edited from one program to the next, so an updated map is held to it too.
#[test]
fn a_term_and_its_negation_part_the_functions_as_a_plain_search_does() {
    let workspace = Workspace::new("");
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..6 {
        let calls = random_calls(&mut random);
        write(&workspace, &calls);
        let check = |term: &str, holds: &dyn Fn(usize) -> bool| {
            let found: BTreeSet<_> = matches(&workspace, &format!("kind:function {term}")).into_iter().collect();
            let expected: BTreeSet<_> = (0..FUNCTIONS).filter(|&own| holds(own)).map(|own| format!("f{own}")).collect();
            assert_eq!(found, expected, "{term} in {calls:?}");
        };
        check("calls:os.system", &|own| calls[own].contains(&FUNCTIONS));
        check("reaches:os.system", &|own| reached_from(&calls, own).contains(&FUNCTIONS));
        check("not-reaches:os.system", &|own| !reached_from(&calls, own).contains(&FUNCTIONS));
        check("reaches:f3", &|own| reached_from(&calls, own).contains(&3));
        check("not-reaches:f3", &|own| own != 3 && !reached_from(&calls, own).contains(&3));
        check("reached-by:f0", &|own| reached_from(&calls, 0).contains(&own));
    }
}
