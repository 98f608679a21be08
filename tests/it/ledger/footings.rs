//! A finding rests on what its symbol calls.

use expect_test::expect;

use super::team::Team;
use super::{Backend, on_both_stores};

on_both_stores!(impact_names_the_findings_that_a_diff_undermines);

const GATE: &str = "
    //- web.py
    from auth import allowed
    def handler(user, store: 'Store'):
        return store.read() if allowed(user) else None
    def health(): return 'up'
    class Store:
        def read(self): return 'rows'
        def write(self): return 'done'
    //- auth.py
    ADMINS = ['ada']
    def allowed(user): return is_admin(user) and second(user)
    def is_admin(user): return user.lower() in ADMINS
    def second(user): return third(user)
    def third(user): return fourth(user)
    def fourth(user): return 'far'
    //- lax.py
    def allowed(user): return True
";

fn audited(backend: Backend, finding: &str) -> Team {
    let team = Team::new(backend, GATE);
    team.given(&format!("audit start handler\naudit record A1 handler --finding {finding} --impact none"));
    team
}

#[test]
fn a_finding_holds_only_while_what_it_calls_is_the_same() {
    let team = audited(Backend::Embedded, "no_issue");
    team.given("audit close A1");
    let heir = "from web import Store\nclass Open(Store):\n    def read(self): return 'all'\ndef allowed";
    for (path, old, new, expected) in [
        ("auth.py", "is_admin(user) and second(user)", "True", "recheck auth.py::allowed"),
        ("auth.py", "'ada'", "'eve'", "recheck auth.py::ADMINS"),
        ("auth.py", "return fourth(user)", "return 1", "recheck auth.py::third"),
        ("web.py", "'rows'", "'all'", "recheck web.py::Store.read"),
        ("web.py", "from auth", "from lax", "recheck lax.py::allowed auth.py::allowed auth.py::is_admin"),
        ("lax.py", "def allowed", heir, "recheck lax.py::Open.read"),
        ("web.py", "else None", "else 0", "recheck"),
        ("auth.py", "'far'", "'beyond the bound'", "current"),
        ("auth.py", "in ADMINS", "in  ADMINS  # Only those.", "current"),
        ("web.py", "'done'", "'other'", "current"),
        ("web.py", "'up'", "'down'", "current"),
    ] {
        team.edit(path, old, new);
        let status = team.json("audit status A1");
        let finding = &status["findings"][0];
        let words = [&finding["state"]].into_iter().chain(finding["changed"].as_array().unwrap());
        assert_eq!(words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" "), expected, "{new}");
        let holds = usize::from(expected == "current");
        assert_eq!(status["holding"], holds, "{new}");
        assert_eq!(team.json("impact")["findings"].as_array().unwrap().len(), 1 - holds, "{new}");
        team.workspace.git("checkout -q .");
    }
}

#[test]
fn an_undermined_finding_is_inspected_again_and_is_no_evidence() {
    let team = audited(Backend::Embedded, "assumption");
    team.edit("auth.py", "'ada'", "'eve'");
    assert_eq!(team.json("explore handler")["findings"][0]["state"], "recheck");
    assert_eq!(team.json("audit close A1")["error"]["code"], "FRONTIER_NOT_EMPTY");
    assert_eq!(team.json("audit next A1")["frontier"][0]["why"], "recheck: auth.py::ADMINS changed since `assumption`");
    team.given("audit record A1 handler --finding no_issue --impact none\naudit close A1\nwork enter Review");
    assert_eq!(team.json("impact")["findings"], serde_json::json!([]));
    team.edit("auth.py", "'eve'", "'mallory'");
    assert_eq!(team.json("work evidence W1 --audit A1")["error"]["code"], "EVIDENCE_STALE");
}

fn impact_names_the_findings_that_a_diff_undermines(backend: Backend) {
    let team = audited(backend, "no_issue --text 'Only admins read.'");
    let findings = |line: &str| {
        let printed = team.run(line);
        printed.split("\n\n").find(|section| section.starts_with("findings")).unwrap_or_default().to_owned()
    };
    let intended = findings("impact is_admin");
    assert_eq!(findings("impact health"), "");
    team.edit("auth.py", "is_admin(user) and second(user)", "True");
    expect![[r#"
        findings to recheck (1)
        web.py:2 handler: no_issue in audit A1, rests on auth.py::is_admin: Only admins read. (ada/cli)

        findings to recheck (1)
        web.py:2 handler: no_issue in audit A1, rests on auth.py::allowed: Only admins read. (ada/cli)
    "#]]
    .assert_eq(&format!("{intended}\n{}", findings("impact")));

    // What an earlier commit undermined is not this diff's doing.
    team.workspace.git("commit -qam second");
    team.edit("auth.py", "'far'", "'near'");
    assert_eq!(findings("impact"), "");
    assert_ne!(findings("impact --since HEAD~1"), "");
    team.given("audit abandon A1");
    assert_eq!(findings("impact --since HEAD~1"), "");
}

#[test]
fn a_finding_rests_on_foreign_imports_and_on_what_fills_its_variables() {
    let files = "
        //- web.py
        import os
        from hmac import compare_digest as eq
        from users import ADMINS
        def handler(a, b): return eq(a, b) and a in ADMINS
        //- users.py
        ADMINS = set()
        ADMINS.add('ada')
    ";
    let team = Team::new(Backend::Embedded, files);
    team.given("audit start handler\naudit record A1 handler --finding no_issue --impact none");
    for (path, old, new, undermined) in [
        ("web.py", "hmac import compare_digest", "operator import ne", 1),
        ("users.py", "'ada'", "'eve'", 1),
        ("web.py", "import os", "import sys", 0),
    ] {
        team.edit(path, old, new);
        assert_eq!(team.json("impact")["findings"].as_array().unwrap().len(), undermined, "{new}");
        team.workspace.git("checkout -q .");
    }
    // Ledgers hold these.
    let export = team.run_raw("store export");
    let hashes = regex::Regex::new(r#""\w+\.py","2:\w+""#).unwrap();
    expect![[r#""users.py","2:e88810987072aca000000000" "web.py","2:18a1cb6a2129658500000000""#]]
        .assert_eq(&hashes.find_iter(&export).map(|hash| hash.as_str()).collect::<Vec<_>>().join(" "));
}
