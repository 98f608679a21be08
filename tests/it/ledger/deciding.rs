//! A person decides on what that person was shown.

#[cfg(unix)]
use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(acceptance_is_bound_to_the_brief, a_review_is_bound_to_the_note, of_two_like_decisions_one_is_taken);

const VERIFY: &str = "work verify W1 --actor vera/cli --role verifier --observed Ran. --result pass";
const ADDED: &str = "def discount():\n    return 5\n";

fn claimed(backend: Backend) -> Team {
    let team = Team::new(backend, SHOP);
    team.given("work enter 'Add the Dutch tax rate'");
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.given("work done W1 --command pytest --exit-code 0 --covers tests");
    team
}

fn shown(team: &Team, view: &str) -> String {
    team.json(view)["shown"].as_str().unwrap().to_owned()
}

fn acceptance_is_bound_to_the_brief(backend: Backend) {
    let team = claimed(backend);
    let changes: [&dyn Fn(); 6] = [
        &|| team.workspace.write("shop/offers.py", ADDED),
        &|| team.edit("shop/offers.py", "5", "5  # per cent"),
        &|| team.workspace.write("logo.png", b"\0first"),
        &|| team.workspace.write("logo.png", b"\0other"),
        &|| team.given("work evidence W1 --text 'It looks right.'"),
        &|| team.given("audit start rate\naudit record A1 rate --finding issue --impact none --text Wrong."),
    ];
    for (number, change) in changes.iter().enumerate() {
        let then = shown(&team, "work brief W1");
        change();
        for decision in ["", "--reject --reason No."] {
            let refusal = team.json(&format!("accept W1 --role person --shown {then} {decision}"));
            assert_eq!(refusal["error"]["code"], "CHANGED_SINCE_SHOWN", "change {number}");
        }
    }

    let now = shown(&team, "work brief W1 --budget 1500 --limit 1");
    team.given("work enter 'Other work'\nmemory remember Unrelated.\nreview N1 --promote --role person");
    assert_eq!(team.json(&format!("accept W1 --role person --shown {now}"))["assurance"], "accepted");
}

#[test]
fn work_that_changed_after_its_verification_is_accepted_as_unverified() {
    type Edit = fn(&Team);
    let changes: [(&str, Edit); 4] = [
        ("shop/tax.py::discount", |team| team.edit("shop/tax.py", "0)\n", &format!("0)\n\n{ADDED}"))),
        ("shop/tax.py::rate", |team| team.edit("shop/tax.py", "21", "12")),
        ("shop/cart.py::total", |team| team.edit("shop/cart.py", "/ 100", "// 100")),
        ("docs/flag.png", |team| team.workspace.write("docs/flag.png", b"\0other")),
    ];
    for (changed, change) in changes {
        let team = claimed(Backend::Embedded);
        team.workspace.write("docs/flag.png", b"\0first");
        team.given(&format!("work resume W1\nwork done W1\n{VERIFY}"));
        assert_eq!(team.json("work brief W1")["caveats"], json!([]));
        change(&team);
        for view in ["work brief W1", "work status W1"] {
            assert_eq!(team.json(view)["changed_since"], json!([changed]));
        }
        let accepted = team.json("accept W1 --role person");
        assert_eq!(accepted["warnings"], json!(["it was accepted after its verified code had changed"]));
        assert_eq!(team.json("work status W1")["acceptance"]["unverified"], true);
        assert_eq!(team.json("work stats")["all"]["verified"], 1);
    }
}

#[test]
fn edits_beside_the_claim_are_told_apart_and_leave_it_verified() {
    let team = claimed(Backend::Embedded);
    team.given(VERIFY);
    team.workspace.git("rm -q shop/web.py");
    team.workspace.write("docs/flag.png", b"\0");
    let brief = team.json("work brief W1");
    assert_eq!(brief["caveats"], json!(["Edited beside what was claimed: 2 files."]));
    assert_eq!(team.run("work brief W1").matches("\\ not among the claimed files").count(), 2);

    (0..30).for_each(|number| team.workspace.write(&format!("tools/step{number}.py"), ADDED));
    let brief = team.run("work brief W1");
    assert!(brief.contains("\"nl\": 21") && brief.contains("32 other files") && !brief.contains("discount"), "{brief}");
    assert_eq!(team.json("accept W1 --role person")["warnings"], json!([]));
}

#[test]
fn what_the_diff_leaves_out_is_said_and_bound() {
    let is_bound = |team: &Team, change: &dyn Fn()| {
        let then = shown(team, "work brief W1");
        change();
        then != shown(team, "work brief W1")
    };

    let team = Team::new(Backend::Embedded, SHOP);
    team.edit("shop/cart.py", "/ 100", "// 100");
    team.given("work enter 'Round totals'\nwork done W1");
    let brief = team.run("work brief W1");
    assert!(brief.contains("\\ already so when the work was entered") && brief.contains("// 100"), "{brief}");
    team.edit("shop/tax.py", "19", "16");
    assert!(team.run("work brief W1").contains("already dirty with no code edited since: shop/cart.py"));
    assert!(is_bound(&team, &|| team.edit("shop/cart.py", "// 100", "// 100  # noqa")));

    let team = Team::without_git(Backend::Embedded, SHOP);
    team.given("work enter 'Round totals'\nwork done W1");
    assert_eq!(
        team.json("work brief W1")["caveats"][0],
        "There is no diff to show, so you have not seen what it changes."
    );
    assert!(is_bound(&team, &|| team.edit("shop/cart.py", "/ 100", "// 100")));

    let team = Team::new(Backend::Embedded, SHOP);
    ["init -q lib", "-C lib commit -q --allow-empty -m one", "add lib", "commit -qm second"]
        .iter()
        .for_each(|arguments| team.workspace.git(arguments));
    team.given("work enter 'Update the library'");
    team.workspace.git("-C lib commit -q --allow-empty -m two");
    assert!(team.run("work brief W1").contains("a submodule at commit HASH"));
    assert!(is_bound(&team, &|| team.workspace.git("-C lib commit -q --allow-empty -m three")));
}

#[test]
#[cfg(unix)]
fn a_terminal_shows_the_diff_and_refuses_with_a_fresh_one() {
    let team = claimed(Backend::Embedded);
    team.given(VERIFY);
    let printed = team.at_terminal("accept W1", || {
        team.workspace.write("shop/offers.py", ADDED);
        "y"
    });
    expect![[r#"
        work W1 closed, verified: Add the Dutch tax rate
        kind: change; entered by ada/cli TIME; baseline: commit HASH
        claimed by ada/cli [standing: 1 verified]

        journal, from the latest:
        vera/cli TIME verify: pass: Ran.
        ada/cli TIME done

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        changes since the baseline:
        shop/tax.py:1 rate: body

        diff:
        --- a/shop/tax.py
        +++ b/shop/tax.py
        @@ -1,2 +1,2 @@
         def rate(country):
        -    return {"de": 19, "fr": 20}.get(country, 0)
        +    return {"de": 19, "fr": 20, "nl": 21}.get(country, 0)

        allowed: accept, accept --reject

        Accept it? [y/N] y
        work W1 closed, verified: Add the Dutch tax rate
        kind: change; entered by ada/cli TIME; baseline: commit HASH
        claimed by ada/cli [standing: 1 verified]

        journal, from the latest:
        vera/cli TIME verify: pass: Ran.
        ada/cli TIME done

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        changed, and covered by no evidence:
        shop/offers.py
        shop/offers.py:1 discount

        changes since the baseline:
        shop/offers.py: added
        shop/offers.py:1 discount: added
        shop/tax.py:1 rate: body

        diff:
        --- a/shop/offers.py
        +++ b/shop/offers.py
        \ added
        \ not among the claimed files
        @@ -0,0 +1,2 @@
        +def discount():
        +    return 5
        --- a/shop/tax.py
        +++ b/shop/tax.py
        @@ -1,2 +1,2 @@
         def rate(country):
        -    return {"de": 19, "fr": 20}.get(country, 0)
        +    return {"de": 19, "fr": 20, "nl": 21}.get(country, 0)

        allowed: accept, accept --reject

        error[CHANGED_SINCE_SHOWN]: W1 or its code has changed since it was shown, so nothing was decided
        next: look at it again: lodemap work brief W1
    "#]]
    .assert_eq(&printed);
    assert_eq!(team.json("work status W1")["assurance"], "verified");

    assert!(team.at_terminal("accept W1 --role person", || "n").contains("it was not confirmed"));
    let printed = team.at_terminal("accept W1 --role person", || "y");
    assert!(printed.contains("Edited beside what was claimed: 1 file.\nAccept it?"), "{printed}");
    assert_eq!(team.json("work status W1")["assurance"], "accepted");
}

fn a_review_is_bound_to_the_note(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given("memory remember 'Rates are whole percents.' --about rate");
    let changes: [&dyn Fn(); 5] = [
        &|| team.edit("shop/tax.py", "19", "20"),
        &|| team.edit("shop/tax.py", "20", "21"),
        &|| team.given("memory remember 'They are fractions.' --contradicts N1"),
        &|| team.given("memory feedback N1 misleading --actor ada/agent"),
        &|| team.given("review N1 --reject --reason Wrong. --role person"),
    ];
    for (number, change) in changes.iter().enumerate() {
        let then = shown(&team, "review N1 --role person");
        change();
        let refusal = team.json(&format!("review N1 --promote --role person --shown {then}"));
        assert_eq!(refusal["error"]["code"], "CHANGED_SINCE_SHOWN", "change {number}");
    }

    let now = shown(&team, "review N1 --role person");
    team.given("memory remember Unrelated.\nreview N3 --promote --role person");
    assert_eq!(team.json(&format!("review N1 --promote --role person --shown {now}"))["state"], "promoted");
}

fn of_two_like_decisions_one_is_taken(backend: Backend) {
    let team = claimed(backend);
    team.given("memory remember 'Rates are whole percents.'");
    for (view, decision) in [("review N1", "review N1 --flag"), ("work brief W1", "accept W1")] {
        let line = format!("{decision} --role person --shown {}", shown(&team, &format!("{view} --role person")));
        let answers = team.race(std::iter::repeat_n(line, 4));
        let refused = answers.iter().filter(|answer| answer["error"]["code"] == "CHANGED_SINCE_SHOWN");
        assert_eq!(refused.count(), 3, "{answers:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_terminal_does_not_overturn_what_was_decided_meanwhile() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("memory remember First --stakes high\nmemory remember Second\nmemory remember Third --stakes low");
    let printed = team.at_terminal("review N1 --promote", || {
        team.given("review N1 --reject --reason Wrong. --role person");
        "y"
    });
    expect![[r#"
        fact N1: unreviewed, high stakes, unanchored, by ada/cli DATE
          | First
        Decide: promote? [y/N] y
        fact N1: rejected, high stakes, unanchored, by ada/cli DATE [standing: 1 rejected]
          | First

        error[CHANGED_SINCE_SHOWN]: N1 or its code has changed since it was shown, so nothing was decided
        next: look at it again: lodemap review N1
    "#]]
    .assert_eq(&printed);

    let mut answers = ["p", "s"].into_iter();
    let printed = team.at_terminal("review", || {
        if answers.len() == 2 {
            team.given("review N2 --reject --reason Wrong. --role person\nreview N3 --promote --role person");
        }
        answers.next().unwrap()
    });
    expect![[r#"

        [1/2]
        fact N2: unreviewed, unanchored, by ada/cli DATE [standing: 1 rejected]
          | Second
          salience 0.48: stakes 0.5, novelty 1, source 0.4, standing 0.33, centrality 0
        [p]romote, [r]eject, [f]lag, s[h]are, [c]harter, [s]kip, [q]uit: p

        It has changed since it was shown, so nothing was decided. Now it is:
        [1/2]
        fact N2: rejected, unanchored, by ada/cli DATE [standing: 1 promoted, 2 rejected]
          | Second
          salience 0.48: stakes 0.5, novelty 1, source 0.4, standing 0.33, centrality 0
        [p]romote, [r]eject, [f]lag, s[h]are, [c]harter, [s]kip, [q]uit: s
        waiting for review: 0 notes
    "#]]
    .assert_eq(&printed);
    assert_eq!(team.json("memory show N2")["state"], "rejected");
}
