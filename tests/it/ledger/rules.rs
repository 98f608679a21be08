//! A person's rules, and the check that holds each diff to them.

use expect_test::expect;
use serde_json::{Value, json};

use super::team::Team;
use super::{Backend, on_both_stores};
use crate::harness::Outcome;
use crate::selectors::SITE;

on_both_stores!(a_rule_fails_the_edit_that_adds_a_match_until_it_is_removed, the_kept_rules_are_read);

const GUARDED: &str = "rule add 'kind:route not-reaches:can_*' --text 'Each route checks the user.' --role person";
const CHECK: &str = "impact --check --format breaks";
const VIEWS: &str = "site/web/views.py";
const DOWN: &str = "LODEMAP_STORE=mongodb://127.0.0.1:1/down";

fn guarded() -> Team {
    let team = Team::new(Backend::Embedded, SITE);
    team.given(GUARDED);
    team
}

/// The places that a check lists under a rule, each possible one with `?` after it.
fn listed(team: &Team) -> Vec<String> {
    let answer = team.json("impact --check");
    let of_rules = answer["broken"].as_array().unwrap().iter().filter(|item| item["problem"] == "rule");
    let name = |item: &Value| {
        let doubt = if item["confidence"] == "possible" { "?" } else { "" };
        format!("{}{doubt}", item["id"].as_str().unwrap().rsplit("::").next().unwrap())
    };
    of_rules.map(name).collect()
}

fn told(team: &Team, variables: &str) -> String {
    let mut hook = team.command(format!("{variables} hook claude --after-edit --wait 600").trim());
    let output = Outcome::of(&mut hook, json!({"session_id": "one"}).to_string()).stdout;
    let output: Value = serde_json::from_str(&output).unwrap();
    team.stable(output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default())
}

fn a_rule_fails_the_edit_that_adds_a_match_until_it_is_removed(backend: Backend) {
    let team = Team::new(backend, SITE);
    team.check(
        &format!("rule list\n{GUARDED}\n{GUARDED}\n{CHECK}"),
        expect![[r#"
            $ rule list
            no rules

            next: lodemap rule add SELECTOR --text WHY

            $ rule add 'kind:route not-reaches:can_*' --text 'Each route checks the user.' --role person
            rule R1 active: kind:route not-reaches:can_*; 4 matches now, and only a new one fails
              | Each route checks the user.

            $ rule add 'kind:route not-reaches:can_*' --text 'Each route checks the user.' --role person
            rule R1 active: kind:route not-reaches:can_*; 4 matches now, and only a new one fails
              | Each route checks the user.

            $ impact --check --format breaks

        "#]],
    );
    team.edit(VIEWS, "@can_edit\n", "");
    team.check(
        &format!("{CHECK}\nimpact --check\nrule list\nrule remove R1 --role person\nrule list\n{CHECK}"),
        expect![[r#"
            $ impact --check --format breaks
            site/web/views.py:14:1: error: POST /pages/{name} does not reach can_*; before, it had can_edit. Rule R1: Each route checks the user.
            exit 1

            $ impact --check
            risk high: 1 broken place; 1 function that no test reaches; it may have dependents, on weak evidence; reaches 1 route

            broken (1)
            site/web/views.py:14: POST /pages/{name} does not reach can_*; before, it had can_edit. Rule R1: Each route checks the user.

            routes (1): POST /pages/{name}

            no test reaches (1)
            site/web/views.py:14 edit

            changed (1)
            site/web/views.py:14 edit: body changed

            more remote dependents (2): the same with --limit 0
            exit 1

            $ rule list
            rule R1 active: kind:route not-reaches:can_*; 5 matches now, and only a new one fails
              | Each route checks the user.

            $ rule remove R1 --role person
            rule R1 removed: kind:route not-reaches:can_*
              | Each route checks the user.

            $ rule list
            no rules

            next: lodemap rule add SELECTOR --text WHY

            $ impact --check --format breaks

        "#]],
    );
}

#[test]
fn only_a_person_changes_them_and_only_to_a_sound_question() {
    guarded().check_refused(
        "
        rule add calls:_shell --text Why
        rule remove R1 --role verifier
        rule remove r-none --role person
        rule add 'kind:route not-reaches:can_edti' --text Why --role person --allow-unused
        rule add calls:pickle.loads --text Why --role person
        rule add 'is:changed kind:route' --text Why --role person
        rule add kind:route --text ' ' --role person
        ",
        expect![[r#"
            $ rule add calls:_shell --text Why
            error[WRONG_ROLE]: `rule add` is a person's command, and there is no terminal to ask on
            next: leave it to a person, who confirms it on a terminal or gives --role person
            exit 1

            $ rule remove R1 --role verifier
            error[WRONG_ROLE]: `rule remove` is a person's command, and this actor is a verifier
            next: leave it to a person, who confirms it on a terminal or gives --role person
            exit 1

            $ rule remove r-none --role person
            error[UNKNOWN_RULE]: this workspace has no rule `r-none`
            next: list the rules: lodemap rule list
            exit 1

            $ rule add 'kind:route not-reaches:can_edti' --text Why --role person --allow-unused
            error[UNKNOWN_NAME]: nothing here defines or uses `can_edti`
              can_edit
            next: correct it, perhaps to one of these
            exit 1

            $ rule add calls:pickle.loads --text Why --role person
            error[UNKNOWN_NAME]: nothing here defines or uses `pickle.loads`
              load
            next: correct it or, if it is to stay unused: the same with --allow-unused
            exit 1

            $ rule add 'is:changed kind:route' --text Why --role person
            error[INVALID_SELECTOR]: `is:changed` has no meaning in a rule
            next: leave it out: a rule fails only on what a diff adds
            exit 2

            $ rule add kind:route --text ' ' --role person
            error[INVALID_ARGUMENT]: the text is empty
            next: give a text
            exit 2
        "#]],
    );
}

#[test]
fn what_matched_before_does_not_fail_however_it_is_moved_or_renamed() {
    let team = guarded();
    team.edit(VIEWS, "/health", "/up");
    team.edit(VIEWS, "def as_pdf", "def printable");
    team.edit(VIEWS, "297", "300");
    let version = "@app.route(\"/version\", methods=[\"GET\", \"POST\"])\ndef version():\n    return \"1\"\n";
    team.edit(VIEWS, version, "");
    team.workspace.write("site/web/about.py", format!("from site.web.views import app\n\n{version}"));
    assert_eq!(listed(&team), [""; 0]);

    team.workspace.write("site/web/more.py", "from site.web.views import app\n\n@app.get('/new')\ndef new(): ...\n");
    assert_eq!(listed(&team), ["GET /new"]);
}

#[test]
fn a_renamed_guard_still_guards_and_then_the_rule_says_that_it_is_out_of_date() {
    let team = guarded();
    for path in [VIEWS, "site/web/guards.py"] {
        team.edit(path, "can_", "may_");
    }
    assert_eq!(listed(&team), [""; 0]);
    team.workspace.git("commit -qam rename");
    team.edit(VIEWS, "@may_edit\n", "");
    team.check(
        &format!("{CHECK}\nrule list"),
        expect![[r#"
            $ impact --check --format breaks
            gap: rule R1 was not checked: nothing here defines or uses `can_*` any more

            $ rule list
            rule R1 active: kind:route not-reaches:can_*; 6 matches now, and only a new one fails
              | Each route checks the user.

            gap: rule R1 may be out of date: nothing here defines or uses `can_*`
        "#]],
    );
}

#[test]
fn what_is_renamed_and_edited_at_once_is_only_possible() {
    let team = guarded();
    team.edit(VIEWS, "/pdf\")\ndef as_pdf", "/print\")\ndef printable");
    team.edit(VIEWS, "297", "300");
    assert_eq!(listed(&team), ["GET /pages/{name}/print?"]);

    team.workspace.git("restore .");
    team.edit(VIEWS, "can_edit", "may_edit");
    team.edit("site/web/guards.py", "can_edit(view):", "may_edit(view):\n    assert view");
    assert_eq!(listed(&team), ["POST /pages/{name}?"]);
}

#[test]
fn a_closure_that_is_gone_excuses_no_other() {
    let fixture = r#"
        //- app.js
        const app = require("express")();
        function auth(request, response, next) { next(); }
        app.get("/health", (q, r) => { r.send("ok"); });
        app.get("/me", auth, (q, r) => { r.json(q.user.profile); });
    "#;
    let team = Team::new(Backend::Embedded, fixture);
    team.given("rule add 'kind:route not-reaches:auth' --text Why --role person");
    team.edit("app.js", "/health", "/up");
    assert_eq!(listed(&team), ["GET /up?"]);
    team.edit("app.js", r#""/up", (q, r) => { r.send("ok")"#, r#""/admin/dump", (q, r) => { r.send(process.env)"#);
    team.edit("app.js", "\"/me\", auth,", "\"/profile\",");
    assert_eq!(listed(&team), ["GET /admin/dump", "GET /profile"]);
}

#[test]
fn a_possible_match_excuses_only_the_same_chain() {
    let fixture = "
        //- a.py
        import subprocess
        class Job:
            def launch(self): subprocess.run('ls')
        def start(job):
            job.launch()
    ";
    let team = Team::new(Backend::Embedded, fixture);
    team.given("rule add 'name:start reaches:subprocess.run' --text Why --role person");
    team.edit("a.py", "start(job)", "start(job: Job)");
    assert_eq!(listed(&team), [""; 0]);
    team.edit("a.py", "job.launch()", "subprocess.run(job)");
    assert_eq!(listed(&team), ["start"]);
}

#[test]
fn neither_a_cycle_nor_a_syntax_error_elsewhere_hides_a_match() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given("rule add 'reaches:_shell reaches:load in:domain/' --text Why --role person");
    let both = "from .pages import load\nfrom .tools import _shell\ndef a(): _shell(b())\ndef b(): load(a())\n";
    team.workspace.write("site/domain/both.py", both);
    team.edit(VIEWS, "def version():", "def version(:");
    assert!(listed(&team).contains(&"a".to_owned()));
}

#[test]
fn a_moved_file_that_is_not_parsed_stops_nobody() {
    let team = Team::new(Backend::Embedded, "//- notes.txt\nTODO\n");
    team.given("rule add text:TODO --text Why --role person");
    team.workspace.write("more.txt", "TODO\n");
    assert_eq!(listed(&team), ["more.txt"]);
    team.workspace.git("rm -q notes.txt");
    assert_eq!(listed(&team), ["more.txt?"]);
}

#[test]
fn a_rule_keeps_its_folders_and_says_when_one_is_gone() {
    let team = Team::new(Backend::Embedded, SITE);
    team.check(
        "rule add 'in:site/domain/ reaches:\"web/\"' --text Why --role person",
        expect![[r#"
        $ rule add 'in:site/domain/ reaches:"web/"' --text Why --role person
        rule R1 active: in:site/domain/ reaches:"**/web/"; nothing matches now
          | Why
    "#]],
    );
    team.workspace.write("web/index.js", "export const a = 1;\n");
    team.workspace.write("site/domain/more.py", "from site.web import guards\n");
    assert_eq!(listed(&team), ["site/domain/more.py"]);

    team.workspace.git("clean -qfd");
    team.workspace.git("mv site/domain site/core");
    team.workspace.git("commit -qm rename");
    team.edit(VIEWS, "297", "300");
    team.check(
        &format!("{CHECK}\nrule list"),
        expect![[r#"
        $ impact --check --format breaks
        gap: rule R1 may be out of date: no folder, file or symbol matches `site/domain/`

        $ rule list
        rule R1 active: in:site/domain/ reaches:"**/web/"; nothing matches now
          | Why

        gap: rule R1 may be out of date: no folder, file or symbol matches `site/domain/`
    "#]],
    );
}

#[test]
fn a_match_that_is_only_possible_stops_nobody() {
    let team = guarded();
    team.edit(VIEWS, "can_view(page)", "getattr(page, name)()");
    assert_eq!(listed(&team), ["GET /pages/{name}?"]);
    team.succeed(CHECK);
    team.workspace.git("restore .");
    team.edit(VIEWS, "@can_edit\ndef edit(name):", "def edit(name:");
    assert!(listed(&team).iter().all(|name| name.ends_with('?')));
}

#[test]
fn layers_are_kept_apart_and_a_bug_does_not_come_back() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given(
        "
        rule add 'in:domain/ reaches:web/' --text 'The domain knows nothing of the web.' --role person
        rule add calls:pickle.loads --text 'It ran code from cookies.' --allow-unused --role person
        ",
    );
    team.edit(
        "site/domain/tools.py",
        "import subprocess as sp\n",
        "import subprocess as sp\nfrom pickle import loads\nfrom site.web import guards\n",
    );
    team.edit("site/domain/tools.py", "    return sp.run(", "    guards.can_view(loads(command))\n    return sp.run(");
    team.check(CHECK, expect![[r#"
        $ impact --check --format breaks
        site/domain/tools.py:3:1: error: site/domain/tools.py reaches site/web/__init__.py. Rule R1: The domain knows nothing of the web.
        site/domain/tools.py:6:5: error: _shell reaches can_view. Rule R1: The domain knows nothing of the web.
        site/domain/tools.py:6:5: error: _shell calls pickle.loads. Rule R2: It ran code from cookies.
        exit 1
    "#]]);
    team.workspace.git("add .");
    team.workspace.git("restore --worktree --source=HEAD .");
    assert_eq!(team.json("impact --staged --check")["broken"].as_array().unwrap().len(), 3);
    let log: Value = serde_json::from_str(&team.run_raw("impact --staged --format sarif")).unwrap();
    expect![[r#""rule/R1""#]].assert_eq(&team.stable(&log["runs"][0]["results"][0]["ruleId"].to_string()));
}

#[test]
fn a_rule_holds_for_the_root_in_which_it_was_added() {
    let team = Team::new(Backend::Embedded, SITE);
    team.given("rule add 'calls:print in:./views.py' --text 'Log it.' --role person -C site/web");
    team.edit("site/domain/pages.py", "return Page()", "print(name)");
    team.edit(VIEWS, "return \"1\"", "print(1)");
    assert_eq!(listed(&team), ["version"]);
    team.succeed(&format!("{CHECK} -C site/domain"));
}

#[test]
fn the_hook_tells_a_broken_rule_and_a_store_that_is_down_once_each() {
    let team = guarded();
    team.edit(VIEWS, "@can_edit\n", "");
    let said = [told(&team, ""), told(&team, ""), told(&team, DOWN), told(&team, DOWN), told(&team, "")];
    expect![[r#"
        [
            "lodemap: after the recent changes, 1 place to update:\nsite/web/views.py:14: POST /pages/{name} does not reach can_*; before, it had can_edit. Rule R1: Each route checks the user.\n",
            "",
            "lodemap: rules were not checked, since the store is unavailable\n",
            "",
            "",
        ]
    "#]].assert_debug_eq(&said);
    team.workspace.git("restore .");
    assert_eq!(told(&team, ""), "lodemap: the places named before are no longer broken\n");
}

#[test]
fn with_the_store_down_the_check_says_that_rules_were_not_checked() {
    let team = guarded();
    team.edit(VIEWS, "@can_edit\n", "");
    team.check(
        &format!("{DOWN} {CHECK}"),
        expect![[r#"
        $ LODEMAP_STORE=mongodb://127.0.0.1:1/down impact --check --format breaks
        gap: rules were not checked, since the store is unavailable
    "#]],
    );
    assert!(team.succeed(&format!("{DOWN} impact --check")).contains("gap: rules were not checked"));
}

/// `fixtures/ledger/rules.jsonl` has a rule, a removed one and the audit of a selector, as they were first stored.
fn the_kept_rules_are_read(backend: Backend) {
    let team = Team::new(backend, SITE);
    team.given(concat!("store import ", env!("CARGO_MANIFEST_DIR"), "/fixtures/ledger/rules.jsonl"));
    team.stable(&team.run_raw("store export"));
    team.check(
        "rule list",
        expect![[r#"
        $ rule list
        rule R1 active: kind:route not-reaches:can_*; 4 matches now, and only a new one fails
          | Each route checks the user.
    "#]],
    );
    let audit = team.json("audit status A1");
    assert_eq!([&audit["scope"][0], &audit["frontier"][3]["group"]], ["kind:route not-reaches:can_*", "g1"]);
}
