//! Contracts, and the contexts that are compiled from them.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::peer::Peer;

on_both_stores!(
    a_file_is_only_a_working_copy,
    of_two_promotions_at_once_one_fails,
    a_new_generation_is_a_drift,
    what_binds_is_whole_at_every_budget,
    a_generation_that_does_not_match_its_hash_is_refused,
    refusals_store_nothing,
);

pub(super) const SPEC: &str = "# Tax

The shop began in Germany, and has since come to sell in France as well.

## Totals

`total` MUST NOT round.

A price must be given in cents.

`label` should name the country.

`refund` has to use the rate of the sale.

## Acceptance criteria

- A Dutch cart of 100 comes to 121.
";

pub(super) const PROMOTE: &str = "contract promote spec.md --role person";

pub(super) fn with_contract(backend: Backend) -> Team {
    let team = Team::new(backend, SHOP);
    team.workspace.write("spec.md", SPEC);
    team.given(PROMOTE);
    team
}

fn a_file_is_only_a_working_copy(backend: Backend) {
    let team = with_contract(backend);
    let file = || team.json("status")["contracts"][0]["file"].clone();
    team.workspace.write("spec.md", format!("\u{feff}{}", SPEC.replace('\n', "\r\n")));
    assert_eq!(file(), "current");
    team.check_refused(
        PROMOTE,
        expect![[r#"
        $ contract promote spec.md --role person
        contract C1 in_force, generation 1: Tax (spec.md is current)
        it was that generation already; clauses 2 c0, 2 c1, 1 c2, 1 c3

        next: lodemap contract status C1  # how each clause was read
        next: lodemap work enter REQUEST --contract C1
    "#]],
    );
    team.edit("spec.md", "MUST NOT", "may");
    assert_eq!(file(), "drifted");
    fs::remove_file(team.workspace.root().join("spec.md")).unwrap();
    team.check(
        "contract status\ncontract status C1",
        expect![[r#"
        $ contract status
        contract C1 in_force, generation 1: Tax (spec.md is missing)

        next: lodemap contract status C1

        $ contract status C1
        contract C1 in_force, generation 1: Tax (spec.md is missing)
        clauses 2 c0, 2 c1, 1 c2, 1 c3

        generations:
        1 f8e0151af995 (ada/cli TIME)

        clauses:
        # Tax (contract C1)
        278cfe1 c3
          | The shop began in Germany, and has since come to sell in France as well.
        # Totals
        741e7bf c0
          | `total` MUST NOT round.
        9939668 c1
          | A price must be given in cents.
        d4aa587 c2
          | `label` should name the country.
        c8bd7cc c1
          | `refund` has to use the rate of the sale.
        # Acceptance criteria
        f8baf41 c0
          | - A Dutch cart of 100 comes to 121.
    "#]],
    );
    team.workspace.write("docs/tax.md", SPEC);
    team.given("contract promote docs/tax.md --id C1 --builds-on 1 --role person");
    assert_eq!(file(), "current");
}

#[test]
fn clauses_come_with_their_code_wherever_it_goes() {
    let team = with_contract(Backend::Embedded);
    let clauses = |line: &str| {
        let answer = team.json(line);
        let clauses = answer["clauses"].as_array().or(answer["memory"].as_array()).unwrap();
        clauses.iter().map(|clause| clause["text"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(clauses("impact rate"), ["`total` MUST NOT round.", "`label` should name the country."]);
    assert_eq!(clauses("north 'total is a cent short'")[0], "`total` MUST NOT round.");
    assert_eq!(clauses("impact checkout"), [""; 0]);
    team.edit("shop/cart.py", "def total", "def gross");
    team.workspace.write("shop/returns.py", "def refund(sale):\n    return -sale\n");
    assert_eq!(clauses("impact gross"), ["`total` MUST NOT round."]);
    team.check("impact refund", expect![[r#"
        $ impact refund
        risk unknown: refund may have other users: no code imports its file, so it may be loaded by its path; 1 function that no test reaches; 1 target in the public API
        of shop/returns.py::refund

        no test reaches (1)
        shop/returns.py:1 refund

        clauses on this code:
        # Totals (contract C1)
        c8bd7cc c1
          | `refund` has to use the rate of the sale.
    "#]]);
}

fn of_two_promotions_at_once_one_fails(backend: Backend) {
    let team = with_contract(backend);
    let promotion = |number| {
        team.workspace.write(&format!("{number}.md"), format!("{SPEC}- It takes {number} seconds.\n"));
        format!("contract promote {number}.md --id C1 --builds-on 1 --role person")
    };
    let answers = team.race((0..4).map(promotion).collect::<Vec<_>>());
    let failed = answers.iter().filter(|answer| answer["error"]["code"] == "GENERATION_CONFLICT").count();
    assert_eq!((failed, &team.json("contract status C1")["generation"]), (3, &json!(2)), "{answers:?}");
}

fn a_new_generation_is_a_drift(backend: Backend) {
    let team = with_contract(backend);
    team.given("work enter 'Add the Dutch rate' --contract C1\nwork plan W1 --scope rate --step 'Add it'");
    team.check(
        "work context W1",
        expect![[r#"
        $ work context W1
        work W1 active:
          | Add the Dutch rate

        steps left:
          | - Add it

        scope:
        shop/tax.py::rate

        clauses of generation 1 (c0 and c1 bind):
        # Tax (contract C1)
        278cfe1 c3
          | The shop began in Germany, and has since come to sell in France as well.
        # Totals
        741e7bf c0
          | `total` MUST NOT round.
        9939668 c1
          | A price must be given in cents.
        d4aa587 c2
          | `label` should name the country.
        c8bd7cc c1
          | `refund` has to use the rate of the sale.
        # Acceptance criteria
        f8baf41 c0
          | - A Dutch cart of 100 comes to 121.
    "#]],
    );
    team.edit("spec.md", "MUST NOT round", "must round down");
    team.given(&format!("work progress W1 'Only the file has changed'\n{PROMOTE} --builds-on 1"));
    team.check_refused("work done W1", expect![[r#"
        $ work done W1
        error[BASELINE_DRIFT]: the work is bound to a generation of its contract that is no longer in force
          dropped 741e7bf c0: `total` MUST NOT round.
          added 512677a c1: `total` must round down.
        next: read what has changed, and bind the work to the one in force: lodemap work plan W1  # keeps what it is not given
        exit 1
    "#]]);
    for line in ["work progress W1 More", "work context W1", "work delegate W1 rate", "work effect W1 k intend Send"] {
        assert_eq!(team.json(line)["error"]["code"], "BASELINE_DRIFT", "{line}");
    }
    team.workspace.write("new.md", "Rates must be fractions.");
    team.given(
        "work plan W1
         work evidence W1 --command pytest --exit-code 0 --covers test_total
         work done W1
         contract promote new.md --supersedes C1 --role person",
    );
    team.check_refused(
        "work verify W1 --result pass --observed Fine --actor bob/cli --role verifier",
        expect![[r#"
        $ work verify W1 --result pass --observed Fine --actor bob/cli --role verifier
        error[BASELINE_DRIFT]: the work is bound to a generation of its contract that is no longer in force
          contract C2 has superseded C1
        next: withdraw the claim, and make the plan again: lodemap work resume W1
        exit 1
    "#]],
    );
    team.given("work resume W1\nwork plan W1");
    assert_eq!(team.json("work context W1")["clauses"][0]["text"], "Rates must be fractions.");
    team.given("erase C2 --role person");
    assert!(team.run("work context W1").contains("gap: contract C2, or its successor, has been erased"));
}

fn what_binds_is_whole_at_every_budget(backend: Backend) {
    let (team, mut rng) = (Team::new(backend, SHOP), fastrand::Rng::with_seed(11));
    let verbs = ["must not", "must", "should", "did"];
    let clause = |number: usize| format!("Part {number} {} go{}.", verbs[number % 4], " über".repeat(rng.usize(..5)));
    let clauses: Vec<_> = (0..16).map(clause).collect();
    team.workspace.write("spec.md", clauses.join("\n\n"));
    team.given(&format!("{PROMOTE}\nwork enter 'Fix the rate' --criterion 'It is 21' --contract C1\nmemory remember 'Fix the rate first'"));
    let (id, whole) = (team.json("work status W1")["id"].clone(), team.json("work context W1"));
    let mut server = Peer::server(&mut team.command("mcp"));
    for format in ["text", "json"] {
        let mut ask =
            |budget| server.call("work", json!({"op": "context", "id": id, "budget": budget, "format": format}));
        let refusal = ask(1);
        let least: usize = refusal.split_once(" takes ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
        assert!([least / 2, least - 1].iter().all(|&budget| ask(budget).contains("SPLIT_OR_ROUTE_LARGER_CONTEXT")));
        let mut partial = 0;
        // The packing is the same in both forms, and JSON is several times as long.
        for budget in (least..).step_by(if format == "text" { 1 } else { 23 }) {
            let answer = ask(budget);
            assert!(answer.len() <= budget && answer.contains("It is 21"), "{budget}: {answer}");
            let is_whole = |number: usize| answer.contains(&clauses[number]);
            assert!(
                (0..16).all(|it| is_whole(it) || it % 4 > 1 && !answer.contains(&format!("Part {it} "))),
                "{answer}"
            );
            assert!((0..16).all(|it| it % 4 != 2 || is_whole(it)) || !answer.contains(" did "), "{answer}");
            let is_named = |clause: &Value| answer.contains(clause["handle"].as_str().unwrap());
            assert!(
                whole["clauses"].as_array().unwrap().iter().all(is_named) || !answer.contains(" should "),
                "{answer}"
            );
            if (0..16).all(is_whole) {
                break;
            }
            partial += 1;
        }
        assert!(partial > 40, "{partial}");
    }
    let handle = whole["clauses"][3]["handle"].as_str().unwrap();
    assert_eq!(team.json(&format!("work context W1 --clause {handle}"))["clauses"], json!([whole["clauses"][3]]));
}

fn a_generation_that_does_not_match_its_hash_is_refused(backend: Backend) {
    let team = with_contract(backend);
    team.given("work enter Task --contract C1\nwork status W1");
    let cache = fs::read_dir(team.workspace.root().with_file_name("cache").join("ledger")).unwrap();
    let projection = cache.map(|file| file.unwrap().path()).find(|path| path.extension().unwrap() == "sqlite").unwrap();
    let sql = "UPDATE records SET record = replace(record, 'MUST NOT', 'may also')";
    rusqlite::Connection::open(projection).unwrap().execute(sql, []).unwrap();
    team.check(
        "work context W1\ncontract status",
        expect![[r#"
        $ work context W1
        error[CONTRACT_DAMAGED]: generation 1 of contract C1 does not match its hash
        next: delete the cache and run `lodemap store verify`; then restore the store, or have a person promote it again
        exit 1

        $ contract status
        contract C1 damaged, generation 1: Tax (spec.md is current)

        next: lodemap contract status C1
    "#]],
    );
    assert!(team.run("impact total").contains("does not match its hash, so it is left out"));
}

fn refusals_store_nothing(backend: Backend) {
    let team = with_contract(backend);
    team.edit("spec.md", "cents", "euros");
    team.workspace.write("empty.md", "# Title\n");
    team.workspace.write("../outside.md", SPEC);
    team.check_refused(
        "contract promote spec.md --builds-on 1
         contract promote spec.md --role person
         contract promote spec.md --builds-on 1 --supersedes C1 --id C1 --role person
         contract promote pyproject.toml --builds-on 1 --role person
         contract promote empty.md --role person
         contract promote ../outside.md --role person
         work enter Task --contract c-none
         work context C1 --clause none
         work context C1 --budget 100",
        expect![[r#"
            $ contract promote spec.md --builds-on 1
            error[WRONG_ROLE]: `contract promote` is a person's command, and there is no terminal to ask on
            next: leave it to a person, who confirms it on a terminal or gives --role person
            exit 1

            $ contract promote spec.md --role person
            error[GENERATION_CONFLICT]: contract C1 is at generation 1, and this promotion does not build on that
            next: see that the file has all of it, and name it: lodemap contract status C1 or the same with --builds-on 1
            exit 1

            $ contract promote spec.md --builds-on 1 --supersedes C1 --id C1 --role person
            error[INVALID_ARGUMENT]: a contract cannot supersede itself
            next: leave out --supersedes
            exit 2

            $ contract promote pyproject.toml --builds-on 1 --role person
            error[GENERATION_CONFLICT]: pyproject.toml is no contract yet
            next: leave out --builds-on, or give --id if the file has moved
            exit 1

            $ contract promote empty.md --role person
            error[INVALID_CONTRACT]: empty.md: it has no clause
            next: name a Markdown file in the root
            exit 1

            $ contract promote ../outside.md --role person
            error[INVALID_CONTRACT]: ../outside.md: there is no such file in the root
            next: name a Markdown file in the root
            exit 1

            $ work enter Task --contract c-none
            error[UNKNOWN_CONTRACT]: this workspace has no contract `c-none`
            next: the command `lodemap contract status` lists them
            exit 1

            $ work context C1 --clause none
            error[UNKNOWN_CONTRACT]: the generation in force has no clause `none`
            next: take a handle from: lodemap work context C1
            exit 1

            $ work context C1 --budget 100
            error[SPLIT_OR_ROUTE_LARGER_CONTEXT]: what may not be left out takes 382 bytes, and the budget is 100
            next: split the work or its contract, or give it to a model with more room: the same with --budget 382
            exit 1
        "#]],
    );
}
