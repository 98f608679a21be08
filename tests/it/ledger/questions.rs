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
    team.check(&format!("{UNGUARDED}\naudit record A1 --batch '{batch}' --close"), expect![[r#"
        $ audit start --where 'kind:route not-reaches:can_*' --goal 'Which routes never check the user?'
        audit A1 open: 0 inspected, 0 on the boundary, 4 on the frontier (4 new)

        g1: 4 items with no guard
        site/web/views.py:18-26 GET /pages/{name}/pdf
        18 @app.get("/pages/<name>/pdf")
        19 def as_pdf(name):
          28-30 GET /health
        28 @app.get("/health")
        29 def health():
        30 return redirect(url_for("show", name="health"))
          32-34 GET /version, POST /version
        32 @app.route("/version", methods=["GET", "POST"])
        33 def version():
        34 return "1"

        next: lodemap audit record A1 g1 --finding FINDING --impact IMPACT --close  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope. Give several groups or items at once; batch takes a finding for each

        $ audit record A1 --batch '[{"target": "g1", "finding": "no_issue", "impact": "none"}, {"target": "as_pdf", "finding": "issue", "impact": "local", "text": "Anyone can read a draft."}]' --close
        audit A1 fixpoint_reached: Which routes never check the user?
        general audit of kind:route not-reaches:can_*; follows callees to depth 3, at most 204 objects; read-only
        4 inspected, 0 on the boundary, 0 on the frontier; 4 of 4 findings hold here
        All that the findings led to was inspected. This says what was looked at, not that the code is correct.
        3 with no issue

        findings:
        site/web/views.py:18 GET /pages/{name}/pdf: issue, local: Anyone can read a draft. (ada/cli)

        A person can have later edits checked for new matches: lodemap rule add 'kind:route not-reaches:can_*' --text WHY
    "#]]);
    assert_eq!(team.json("audit status A1")["findings"].as_array().unwrap().len(), 4);
}

#[test]
fn only_the_lines_that_bear_on_it_are_handed_out_and_a_shared_helper_once() {
    Team::new(Backend::Embedded, SITE).check(
        "audit start --where 'kind:route reaches:subprocess.*' --goal 'Can a request choose the command?'",
        expect![[r#"
            $ audit start --where 'kind:route reaches:subprocess.*' --goal 'Can a request choose the command?'
            audit A1 open: 0 inspected, 0 on the boundary, 2 on the frontier (2 new)

            g1: 2 items through _shell to subprocess.run
            site/web/views.py:13-16 POST /pages/{name}
            13 @app.post("/pages/<name>")
            14 @can_edit
            15 def edit(name):
            16 return tools.spellcheck(pages.load(name))
            site/domain/tools.py:9-10 helper spellcheck
            9 def spellcheck(page):
            10 return _shell("aspell")
              3-4 helper _shell
            3 def _shell(command):
            4 return sp.run(command, shell=True)
            site/web/views.py:18-26 GET /pages/{name}/pdf
            18 @app.get("/pages/<name>/pdf")
            19 def as_pdf(name):
            20 page = pages.load(name)
            21 width = request.args["width"]
            22 height = 297
            23 margin = 10
            24 title = page.text.splitlines()[0]
            25 print(title, height, margin)
            26 return tools.render(page, width)
            site/domain/tools.py:6-7 helper render
            6 def render(page, width):
            7 return _shell(f"pdf --width {width}")

            next: lodemap audit record A1 g1 --finding FINDING --impact IMPACT --close  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope. Give several groups or items at once; batch takes a finding for each
        "#]],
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
        expect![[r#"
            $ audit start --where 'kind:route not-reaches:can_*' --goal 'Which routes never check the user?' --limit 2
            audit A1 open: 0 inspected, 0 on the boundary, 4 on the frontier (4 new)

            g1: 2 of 4 items with no guard
            site/web/views.py:18-26 GET /pages/{name}/pdf
            18 @app.get("/pages/<name>/pdf")
            19 def as_pdf(name):
              28-30 GET /health
            28 @app.get("/health")
            29 def health():
            30 return redirect(url_for("show", name="health"))

            next: lodemap audit record A1 g1 --finding FINDING --impact IMPACT  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope. Give several groups or items at once; batch takes a finding for each

            $ audit record A1 g1 --finding info --impact none --text 'Public by design.' --close
            audit A1 open: 2 inspected, 0 on the boundary, 2 on the frontier

            g1: 2 items with no guard
            site/web/views.py:32-34 GET /version, POST /version
            32 @app.route("/version", methods=["GET", "POST"])
            33 def version():
            34 return "1"

            next: lodemap audit record A1 g1 --finding FINDING --impact IMPACT --close

            $ audit record A1 version --finding info --impact none --text 'Public by design.'
            audit A1 open: 4 inspected, 0 on the boundary, 0 on the frontier

            next: lodemap audit close A1

            $ audit record A1 g1 --finding no_issue --impact none
            error[NOT_ON_FRONTIER]: no item of g1 has been handed out and still waits
            next: get the next items: lodemap audit next A1
            exit 1

            $ audit close A1
            audit A1 fixpoint_reached: Which routes never check the user?
            general audit of kind:route not-reaches:can_*; follows callees to depth 3, at most 204 objects; read-only
            4 inspected, 0 on the boundary, 0 on the frontier; 4 of 4 findings hold here
            All that the findings led to was inspected. This says what was looked at, not that the code is correct.

            findings:
            site/web/views.py:28 GET /health: info, none: Public by design. (ada/cli)
            site/web/views.py:18 GET /pages/{name}/pdf: the same
            site/web/views.py:32 GET /version: the same
            site/web/views.py:32 POST /version: the same

            A person can have later edits checked for new matches: lodemap rule add 'kind:route not-reaches:can_*' --text WHY
        "#]],
    );
}

#[test]
fn what_comes_to_match_meanwhile_keeps_the_audit_open() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given(&format!("{UNGUARDED}\naudit record A1 g1 --finding no_issue --impact none"));
    team.edit("site/web/views.py", "@can_edit\n", "");
    team.check("audit close A1\naudit next A1", expect![[r#"
        $ audit close A1
        error[FRONTIER_NOT_EMPTY]: the audit still has 1 on its frontier, first site/web/views.py::POST /pages/{name} (1 symbol that came to match after an edit)
        next: go on, or give up: lodemap audit next A1 or lodemap audit abandon A1
        exit 1

        $ audit next A1
        audit A1 open: 4 inspected, 0 on the boundary, 1 on the frontier
        lease L1 until TIME

        1 item with no guard
        site/web/views.py:13-15 POST /pages/{name}
        13 @app.post("/pages/<name>")
        14 def edit(name):
        15 return tools.spellcheck(pages.load(name))

        next: lodemap audit record A1 'site/web/views.py::POST /pages/{name}' --finding FINDING --impact IMPACT --lease L1 --close  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope. Give several groups or items at once; batch takes a finding for each
    "#]]);
}

#[test]
fn a_name_that_is_lost_meanwhile_is_a_gap() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given("audit start --where calls:_shell");
    team.edit("site/domain/tools.py", "_shell", "_run");
    assert!(
        team.run("audit next A1").contains("gap: the selector is out of date: nothing here defines or uses `_shell`")
    );
}

#[test]
fn a_handler_is_named_on_the_frontier_though_it_has_a_namesake() {
    let team = Team::new(Backend::Embedded, SITE);
    team.workspace.write("site/domain/checks.py", "def health(): ...\n");
    team.given(&format!("{UNGUARDED}\naudit record A1 health --finding no_issue --impact none"));
    assert_eq!(team.json("audit status A1")["findings"][0]["name"], "GET /health");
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
        expect![[r#"
            $ audit start --where 'kind:route in:/pages not-reaches:load'
            error[NOTHING_TO_AUDIT]: no symbol matches the selector
            next: widen it, if you expected some
            exit 1

            $ audit start --where calls:subproces.*
            error[UNKNOWN_NAME]: nothing here defines or uses `subproces.*`
              subprocess
            next: correct it, perhaps to one of these
            exit 1

            $ audit start render --where calls:_shell
            error[INVALID_ARGUMENT]: the argument '[TARGET]...' cannot be used with '--where <SELECTOR>'
            next: see `lodemap audit start --help`
            exit 2

            $ audit start --goal 'Zebra quantum marmalade?'
            error[NOTHING_TO_AUDIT]: there is no uncommitted change, and no code fits the goal
            next: name the symbols, files or folders to audit, or give a selector
            exit 1
        "#]],
    );
}

#[test]
fn a_goal_alone_starts_from_what_is_likely_unless_there_is_a_diff() {
    let team = Team::new(Backend::Embedded, SITE);
    team.check("audit start --goal 'What does spellcheck run?' --limit 1", expect![[r#"
        $ audit start --goal 'What does spellcheck run?' --limit 1
        audit A1 open: 0 inspected, 0 on the boundary, 2 on the frontier (2 new)

        site/domain/tools.py:9 spellcheck: depth 0, likely for the goal; expanding adds 0
         9 def spellcheck(page):
        10     return _shell("aspell")

        gap: the audit starts from the likeliest code for its goal, and other code may bear on it
        next: lodemap audit record A1 site/domain/tools.py::spellcheck --finding FINDING --impact IMPACT  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope
    "#]]);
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
        expect![[r#"
            $ audit start render --goal 'Does it write to the disk?'
            audit A2 open: Does it write to the disk?
            general audit of site/domain/tools.py::render; follows callers to depth 3, at most 200 objects; read-only
            0 inspected, 0 on the boundary, 1 on the frontier

            frontier:
            site/domain/tools.py:6 render: depth 0, in scope

            next: lodemap audit next A2
            next: lodemap audit record A2 site/domain/tools.py::render --finding FINDING --impact expand --follow callees  # goes on to what it calls, as the goal is about what it does

            $ audit record A2 render --finding unknown --impact expand --follow callees
            audit A2 open: 1 inspected, 0 on the boundary, 1 on the frontier (1 new)

            site/domain/tools.py:3 _shell: depth 1, called by site/domain/tools.py::render; expanding adds 1
            3 def _shell(command):
            4     return sp.run(command, shell=True)

            next: lodemap audit record A2 site/domain/tools.py::_shell --finding FINDING --impact IMPACT
        "#]],
    );
}
