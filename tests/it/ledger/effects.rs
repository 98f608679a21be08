//! External effects, which must not be sent twice.

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::peer::Peer;

on_both_stores!(
    sixteen_race_to_dispatch_and_one_wins,
    the_successor_of_a_killed_agent_is_told,
    work_stays_open_until_its_effect_has_happened,
    refusals_store_nothing,
);

fn authorised(backend: Backend) -> Team {
    let team = Team::new(backend, SHOP);
    team.given(
        "work enter Release\nwork effect W1 v2 intend 'Deploy version 2'\nwork effect W1 v2 authorise 'Ada said so'",
    );
    team
}

/// They have a cache each, as on 16 machines, and one idempotency key, as copies of one agent would.
fn sixteen_race_to_dispatch_and_one_wins(backend: Backend) {
    let team = authorised(backend);
    let answers = team.race(
        (0..16).map(|it| format!("LODEMAP_CACHE_DIR=../cache{it} work effect W1 v2 dispatch --idempotency-key go")),
    );
    let count =
        |pointer, value: &str| answers.iter().filter(|it| it.pointer(pointer).is_some_and(|it| it == value)).count();
    assert_eq!([count("/state", "dispatched"), count("/error/code", "ILLEGAL_STEP")], [1, 15], "{answers:?}");
    assert_eq!(team.json("work status W1")["effects"][0]["attempts"], 1);
}

fn the_successor_of_a_killed_agent_is_told(backend: Backend) {
    let team = authorised(backend);
    let mut agent = Peer::server(&mut team.command("mcp --actor ada/first"));
    let id = team.json("work status W1")["id"].clone();
    let answer = agent.call("work", json!({"op": "effect", "id": id, "args": {"key": "v2", "action": "dispatch"}}));
    assert!(answer.contains("you alone may send it now"), "{answer}");
    agent.kill();
    let heads = ["north", "work status", "work status W1", "work context W1"]
        .map(|it| team.run(it).lines().next().unwrap().to_owned());
    assert!(heads.iter().all(|head| *head == heads[0]), "{heads:?}");
    expect!["effect v2 of W1 dispatched, outcome unknown: Deploy version 2 (ada/first TIME). It may have happened: look before anything is sent again"].assert_eq(&heads[0]);
    assert_eq!(team.json("status")["health"], "degraded");
    team.given("work enter 'Release again'");
    team.check_refused("work effect W1 v2 dispatch\nwork effect W2 v2 intend 'Deploy version 2'", expect![[r#"
        $ work effect W1 v2 dispatch
        error[ILLEGAL_STEP]: `dispatch` is no step for effect `v2`, which is dispatched and unknown
        next: it may have happened, so look, and say what you find: lodemap work effect W1 v2 observe --outcome OUTCOME
        exit 1

        $ work effect W2 v2 intend 'Deploy version 2'
        error[IDEMPOTENCY_KEY_REUSED]: effect v2 of W1 dispatched, outcome unknown: Deploy version 2 (ada/first TIME). It may have happened: look before anything is sent again
        next: go on with it there: lodemap work status W1
        exit 1
    "#]]);
    team.given("work effect W1 v2 observe --outcome unknown");
    assert_eq!(team.json("work effect W1 v2 dispatch")["error"]["code"], "ILLEGAL_STEP");
    team.given("work effect W1 v2 observe 'Still version 1' --outcome not_executed\nwork effect W1 v2 dispatch\nwork cancel W1");
    assert_eq!(team.json("north")["effects"][0]["attempts"], 2);
    team.given("work effect W1 v2 observe --outcome confirmed");
    assert_eq!(team.json("work status")["effects"], json!([]));
}

fn work_stays_open_until_its_effect_has_happened(backend: Backend) {
    let (team, verify) =
        (authorised(backend), "work verify W1 --result pass --observed Fine --actor bob/cli --role verifier");
    team.given(
        "work effect W1 tweet intend Announce --optional
         work evidence W1 --command pytest --exit-code 0 --covers test_total
         work done W1
         work effect W1 v2 dispatch
         work effect W1 v2 observe 'Two of three hosts' --outcome partial",
    );
    team.check_refused(
        &format!("{verify}\naccept W1 --role person\nwork effect W1 v2 dispatch\nwork effect W1 v2 reconcile"),
        expect![[r#"
            $ work verify W1 --result pass --observed Fine --actor bob/cli --role verifier
            error[EFFECT_OUTSTANDING]: effect `v2` is required, and not known to have happened
            next: see it through first: lodemap work effect W1 v2 observe --outcome OUTCOME or lodemap work effect W1 v2 reconcile --outcome OUTCOME
            exit 1

            $ accept W1 --role person
            error[EFFECT_OUTSTANDING]: effect `v2` is required, and not known to have happened
            next: see it through first: lodemap work effect W1 v2 observe --outcome OUTCOME or lodemap work effect W1 v2 reconcile --outcome OUTCOME
            exit 1

            $ work effect W1 v2 dispatch
            error[ILLEGAL_STEP]: `dispatch` is no step for effect `v2`, which is observed and partial
            next: the legal steps are: lodemap work effect W1 v2 observe --outcome OUTCOME or lodemap work effect W1 v2 reconcile --outcome OUTCOME
            exit 1

            $ work effect W1 v2 reconcile
            error[ILLEGAL_STEP]: a partial effect is not settled as it is
            next: complete it and give the outcome confirmed, or undo it and give not_executed
            exit 1
        "#]],
    );
    team.given("work effect W1 v2 reconcile 'The third by hand' --outcome confirmed");
    assert_eq!(team.json(verify)["state"], "closed");
    team.check(
        "work status W1",
        expect![[r#"
            $ work status W1
            work W1 closed, verified: Release
            kind: change; entered by ada/cli TIME; baseline: commit HASH
            claimed by ada/cli [standing: 1 verified]

            effects:
            effect v2 of W1 reconciled, outcome confirmed: Deploy version 2; seen: The third by hand (ada/cli TIME)
            optional effect tweet of W1 intended: Announce (ada/cli TIME)

            journal, from the latest:
            bob/cli TIME verify: pass: Fine
            ada/cli TIME effect: reconcile v2: confirmed: The third by hand
            ada/cli TIME effect: observe v2: partial: Two of three hosts
            ada/cli TIME effect: dispatch v2
            ada/cli TIME done
            ada/cli TIME effect: authorise v2: Ada said so

            evidence:
            E1 reusable: `pytest` exited with 0; covers tests/test_cart.py::test_total (ada/cli TIME)

            allowed: accept, accept --reject
        "#]],
    );
}

fn refusals_store_nothing(backend: Backend) {
    let team = authorised(backend);
    team.given("work effect W1 mail intend 'Tell the customers'\nwork block W1");
    team.check_refused(
        "work effect W1 v2 intend 'Deploy version 2'
         work effect W1 v2 intend 'Deploy version 3'
         work effect W1 v2 dispatch
         work effect W1 v3 dispatch
         work effect W1 v2 observe
         work effect W1 v3 intend",
        expect![[r#"
            $ work effect W1 v2 intend 'Deploy version 2'
            effect v2 of W1 authorised: Deploy version 2 (ada/cli TIME)

            $ work effect W1 v2 intend 'Deploy version 3'
            error[IDEMPOTENCY_KEY_REUSED]: `v2` is the key of another effect: Deploy version 2
            next: give each effect a key of its own
            exit 1

            $ work effect W1 v2 dispatch
            error[ILLEGAL_STEP]: `effect` is no step for work that is blocked
            next: the legal steps are amend, pause, resume, cancel
            exit 1

            $ work effect W1 v3 dispatch
            error[UNKNOWN_EFFECT]: the work has no effect `v3`
              mail
              v2
            next: record the intent first: lodemap work effect W1 v3 intend TEXT
            exit 1

            $ work effect W1 v2 observe
            error[INVALID_ARGUMENT]: an observation needs an outcome
            next: give `outcome`
            exit 2

            $ work effect W1 v3 intend
            error[INVALID_ARGUMENT]: an intent needs a text
            next: say what is to happen
            exit 2
        "#]],
    );
    team.given("work resume W1");
    team.check_refused(
        "work effect W1 mail dispatch\nwork effect W1 v2 observe --outcome confirmed",
        expect![[r#"
        $ work effect W1 mail dispatch
        error[ILLEGAL_STEP]: `dispatch` is no step for effect `mail`, which is intended
        next: the legal steps are: lodemap work effect W1 mail authorise
        exit 1

        $ work effect W1 v2 observe --outcome confirmed
        error[ILLEGAL_STEP]: `observe` is no step for effect `v2`, which is authorised
        next: the legal steps are: lodemap work effect W1 v2 dispatch
        exit 1
    "#]],
    );
}
