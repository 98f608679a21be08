//! Each actor's record, and the order of what waits for a person.

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(standing_is_shown_and_orders_the_queues);

fn standing_is_shown_and_orders_the_queues(backend: Backend) {
    let team = Team::new(backend, SHOP);
    let verify = "--actor vera/cli --role verifier --observed Ran. --result";
    team.given(&format!(
        "work enter One --actor ada/good
         work done W1 --command pytest --exit-code 0 --covers tests --actor ada/good
         work verify W1 {verify} pass
         work enter Two --actor ada/poor
         work done W2 --actor ada/poor
         work verify W2 {verify} fail
         memory remember 'Rates are fractions.' --actor ada/poor
         memory feedback N1 misleading --actor ada/good
         review N1 --reject --reason Wrong. --role person
         memory remember 'Labels are English.' --actor ada/poor
         memory remember 'Prices come in cents.' --actor ada/new
         memory remember 'Totals include tax.' --actor ada/good
         memory feedback N4 misleading --actor ada/good
         work enter Three --actor ada/good
         work done W3 --actor ada/good
         work done W2 --actor ada/poor
         work enter Four"
    ));
    team.check(
        "work status\nwork status --role person\nreview --role person",
        expect![[r#"
            $ work status
            work: 3 open of 4; 3 for a person to decide
            W3 done_claimed: Three (ada/good TIME), claimed by ada/good [standing: 1 verified]
            W2 done_claimed: Two (ada/poor TIME), claimed by ada/poor [standing: 2 rejected, 1 misleading]
            W4 planned: Four (ada/cli TIME)
            W1 closed, verified: One (vera/cli TIME), claimed by ada/good [standing: 1 verified]

            $ work status --role person
            work: 3 open of 4; 3 for a person to decide
            W3 done_claimed: Three (ada/good TIME), claimed by ada/good [standing: 1 verified]
            W2 done_claimed: Two (ada/poor TIME), claimed by ada/poor [standing: 2 rejected, 1 misleading]
            W1 closed, verified: One (vera/cli TIME), claimed by ada/good [standing: 1 verified]
            W4 planned: Four (ada/cli TIME)

            $ review --role person
            waiting for review: 3 notes
            fact N4: unreviewed, unanchored, 1× misleading, by ada/good DATE [standing: 1 verified]
              | Totals include tax.
              salience 0.55: stakes 0.5, novelty 1, source 0.4, standing 0.67, centrality 0
            fact N3: unreviewed, unanchored, by ada/new DATE
              | Prices come in cents.
              salience 0.52: stakes 0.5, novelty 1, source 0.4, standing 0.5, centrality 0
            fact N2: unreviewed, unanchored, by ada/poor DATE [standing: 2 rejected, 1 misleading]
              | Labels are English.
              salience 0.46: stakes 0.5, novelty 1, source 0.4, standing 0.2, centrality 0

            next: lodemap review N4 --promote  # or --reject --reason TEXT
        "#]],
    );
    assert_eq!(
        team.json("work brief W2")["claimant"],
        json!({"actor": "ada/poor", "standing": {"verified": 0, "accepted": 0, "promoted": 0, "rejected": 2, "misleading": 1}})
    );

    // It grants nothing.
    assert_eq!(team.json("accept W3 --actor ada/good --role worker")["error"]["code"], "WRONG_ROLE");
    assert_eq!(team.json("memory show N4 --actor bob/cli")["error"]["code"], "NOTE_WITHHELD");

    team.given("erase N1 --role person\naccept W2 --role person");
    assert_eq!(
        team.json("memory show N2")["standing"],
        json!({"verified": 0, "accepted": 1, "promoted": 0, "rejected": 1, "misleading": 0})
    );
}
