//! Audits that start from a selector, or from a goal alone.

use expect_test::expect;

use super::team::Team;
use super::{Backend, on_both_stores};
use crate::selectors::SITE;

on_both_stores!(a_question_is_audited_in_two_calls_and_offered_as_a_rule);

const UNGUARDED: &str =
    "audit start --where 'kind:route not-reaches:can_*' --goal 'Which routes never check the user?'";

fn a_question_is_audited_in_two_calls_and_offered_as_a_rule(backend: Backend) {
    let team = Team::new(backend, SITE);
    let batch = r#"[{"target": "g1", "finding": "no_issue", "impact": "none"}, {"target": "as_pdf", "finding": "issue", "impact": "local", "text": "Anyone can read a draft."}]"#;
    team.check(&format!("{UNGUARDED}\naudit record A1 --batch '{batch}' --close"), expect![[""]]);
    assert_eq!(team.json("audit status A1")["findings"].as_array().unwrap().len(), 4);
}

#[test]
fn only_the_lines_that_bear_on_it_are_handed_out_and_a_shared_helper_once() {
    Team::new(Backend::Embedded, SITE).check(
        "audit start --where 'kind:route reaches:subprocess.*' --goal 'Can a request choose the command?'",
        expect![[""]],
    );
}

#[test]
fn a_finding_on_a_group_settles_only_what_was_handed_out() {
    let team = Team::new(Backend::Embedded, SITE);
    team.check(
        &format!(
            "{UNGUARDED} --limit 2
            audit record A1 g1 --finding info --impact none --text 'Public by design.' --close
            audit record A1 version --finding info --impact none --text 'Public by design.'
            audit record A1 g1 --finding no_issue --impact none
            audit close A1"
        ),
        expect![[""]],
    );
}

#[test]
fn what_comes_to_match_meanwhile_keeps_the_audit_open() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given(&format!("{UNGUARDED}\naudit record A1 g1 --finding no_issue --impact none"));
    team.edit("site/web/views.py", "@can_edit\n", "");
    team.check("audit close A1\naudit next A1", expect![[""]]);
}

#[test]
fn a_selector_without_matches_starts_nothing() {
    Team::new(Backend::Embedded, SITE).check_refused(
        "
        audit start --where 'kind:route in:/pages not-reaches:load'
        audit start --where calls:subproces.*
        audit start render --where calls:_shell
        audit start --goal 'Zebra quantum marmalade?'
        ",
        expect![[""]],
    );
}

#[test]
fn a_goal_alone_starts_from_what_is_likely_unless_there_is_a_diff() {
    let team = Team::new(Backend::Embedded, SITE);
    team.check("audit start --goal 'What does spellcheck run?' --limit 1", expect![[""]]);
    assert_eq!(team.json("audit status A1")["follow"], "callees");
    team.edit("site/web/views.py", "\"1\"", "\"2\"");
    let started = team.json("audit start --goal 'What does spellcheck run?'");
    assert_eq!([&started["scope"][0], &started["frontier"][0]["name"]], ["the uncommitted diff", "version"]);
}

#[test]
fn a_named_target_follows_callers_and_offers_callees_for_what_it_does() {
    let team = Team::new(Backend::Embedded, SITE);
    assert!(!team.run("audit start render --goal 'Who passes a bad width?'").contains("callees"));
    team.check(
        "
        audit start render --goal 'Does it write to the disk?'
        audit record A2 render --finding unknown --impact expand --follow callees
        ",
        expect![[""]],
    );
}
