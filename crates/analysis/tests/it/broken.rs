//! What the check says of a diff. `fixtures/cases/check` has each kind of break, and the code that only looks broken.

use std::collections::BTreeSet;
use std::process::Command;

use expect_test::{Expect, expect};
use lodemap_analysis::change::Broken;

use crate::harness::{Project, files, patch};

/// The breaks of the diff that replaces each first text with the second, in every file.
fn broken(before: &str, edits: &[(&str, &str)]) -> Vec<(String, Broken)> {
    let after = edits.iter().fold(before.to_owned(), |text, (old, new)| text.replace(old, new));
    let (before, after) = (files(before), files(&after));
    let mut project = Project::of(&after);
    let change = project.change(&patch(&before, &after)).unwrap();
    change.broken.into_iter().map(|broken| (project.graph().file(broken.site.file).path.to_string(), broken)).collect()
}

fn check(before: &str, edits: &[(&str, &str)], expected: Expect) {
    let line = |(path, Broken { site, column, problem, message }): (String, Broken)| {
        format!("{path}:{}:{column} {} {}: {message}\n", site.line, site.confidence.as_str(), problem.as_str())
    };
    expected.assert_eq(&broken(before, edits).into_iter().map(line).collect::<String>());
}

#[test]
fn a_message_gives_both_sides() {
    let before = "
//- tax.py
def rate(country, *, net=False): return 1
//- cart.py
from tax import rate
größe = rate('de')
rate('de', 2020, net=True)
rate('de', country='fr')
rate(*['de', 2020])";
    check(
        before,
        &[("country, *, net", "country, year, *, gross")],
        expect![[r#"
        cart.py:2:9 exact too_few_arguments: rate takes (country, year, gross?); this call passes 1
        cart.py:3:1 exact unknown_keyword: rate takes (country, year, gross?), and no keyword net
    "#]],
    );
}

#[test]
fn a_fault_that_a_test_expects_excuses_no_other() {
    let before = "
//- test_tax.py
import pytest
def rate(country): return 1
def test_needs_a_country():
    with pytest.raises(TypeError):
        rate()
def test_rate():
    rate('de')";
    check(
        before,
        &[("rate('de')", "rate()")],
        expect![[r#"
        test_tax.py:7:5 exact too_few_arguments: rate takes (country); this call passes 0
    "#]],
    );
}

#[test]
fn what_was_wrong_before_is_not_told_even_if_it_moves() {
    let before = "
//- tax.py
def rate(country): return 1
def total(): return rate()";
    assert_eq!(broken(before, &[("def total():", "\n\ndef price():")]), []);
}

#[test]
fn a_decorator_leaves_a_call_only_possibly_broken() {
    let before = "
//- tax.py
from vendor import inject
@inject
def rate(country): return 1
def total(): return rate('de')";
    check(
        before,
        &[("rate(country)", "rate(session, country)")],
        expect![[r#"
        tax.py:4:21 possible too_few_arguments: rate takes (session, country); this call passes 1
    "#]],
    );
}

#[test]
fn a_dropped_dependency_breaks_the_files_that_use_it() {
    let before = "
//- Cargo.toml
[package]
name = \"shop\"
edition = \"2021\"
[dependencies]
serde_json = \"1\"
//- src/lib.rs
pub fn parse(text: &str) { serde_json::from_str::<u8>(text); }";
    check(
        before,
        &[("serde_json = \"1\"\n", "")],
        expect![[r#"
        src/lib.rs:1:28 exact unknown_package: serde_json is no module here, and no declared dependency
    "#]],
    );
}

#[test]
fn a_credential_in_an_import_is_masked() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let import = format!("import './{token}';\nexport");
    let found = broken("//- a.ts\nexport const a = 1;", &[("export", &import)]);
    assert_eq!(found.len(), 1);
    assert!(!format!("{found:?}").contains(&token), "{found:?}");
}

#[test]
fn a_python_call_is_broken_just_where_python_refuses_it() {
    let mut random = fastrand::Rng::with_seed(17);
    let pairs = (0..300).map(|number| {
        format!(
            "def f{number}({}): pass\nf{number}({})\n",
            random_parameters(&mut random),
            random_arguments(&mut random)
        )
    });
    let code: String = pairs.collect();
    let judge = "import sys\nfor number, line in enumerate(sys.argv[1].splitlines(), 1):\n try: exec(line)\n except TypeError: print(number)";
    let judged = Command::new("python3").args(["-c", judge, &code]).output().unwrap();
    assert!(judged.status.success(), "{}", String::from_utf8_lossy(&judged.stderr));
    let refused: BTreeSet<u32> =
        String::from_utf8(judged.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();

    let found = broken("//- calls.py\npass", &[("pass", &code)]).into_iter().map(|(_, broken)| broken.site);
    let certain: BTreeSet<u32> = found.filter(|site| site.confidence.is_asserted()).map(|site| site.line).collect();

    assert!((50..250).contains(&refused.len()), "{}", refused.len());
    assert_eq!(certain, refused);
}

fn random_parameters(random: &mut fastrand::Rng) -> String {
    let count = random.usize(..=3);
    let required = random.usize(..=count);
    let default = |is_required| if is_required { "" } else { "=0" };
    let positional = ["a", "b", "c"].into_iter().take(count).enumerate();
    let mut parameters: Vec<_> =
        positional.map(|(index, name)| format!("{name}{}", default(index < required))).collect();
    if count > 0 && random.u8(..4) == 0 {
        parameters.insert(random.usize(1..=count), "/".to_owned());
    }
    match random.u8(..4) {
        0 => parameters.push("*rest".to_owned()),
        1 => parameters.push(format!("*, d{}", default(random.bool()))),
        _ => {}
    }
    parameters.extend((random.u8(..3) == 0).then(|| "**more".to_owned()));
    parameters.join(", ")
}

fn random_arguments(random: &mut fastrand::Rng) -> String {
    let positional = vec!["1".to_owned(); random.usize(..=2)];
    let keywords = ["a", "b", "c", "d"].into_iter().filter(|_| random.u8(..5) == 0).map(|name| format!("{name}=1"));
    positional.into_iter().chain(keywords).collect::<Vec<_>>().join(", ")
}
