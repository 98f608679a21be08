//! Routes as targets, and in the answers of `explore`, `impact` and `north`.

use expect_test::expect;
use serde_json::json;

use super::{SHOP, replace};
use crate::harness::Workspace;

#[test]
fn routes_are_listed_with_their_handlers() {
    let workspace = Workspace::new(SHOP);
    workspace.check("explore --view routes", expect![[""]]);
    let route = &workspace.json("explore --view routes")["routes"][1];
    assert_eq!(
        [&route["method"], &route["pattern"], &route["handler"]["id"]],
        [&json!("GET"), &json!("/api/orders/{id}"), &json!("api/orders.py::show")]
    );
}

#[test]
fn a_flow_is_the_same_from_either_end() {
    let workspace = Workspace::new(SHOP);
    let flow = workspace.transcript(&workspace.run("explore 'GET /api/orders/{id}'"));
    expect![[""]].assert_eq(&flow);
    for target in ["getOrder", "load", "'GET /api/orders/7'", "'get http://localhost:8000/api/orders/7?all=1'"] {
        assert_eq!(workspace.transcript(&workspace.run(&format!("explore {target} --view flow"))), flow, "{target}");
    }
}

#[test]
fn a_url_that_is_not_one_route_says_so() {
    Workspace::new(SHOP).check_each(
        "explore /api/orders/7
        explore 'PUT /api/orders/7'
        explore /api/carts/7",
        expect![[""]],
    );
}

#[test]
fn impact_goes_through_a_route_to_its_clients_and_tests() {
    Workspace::new(SHOP).check("impact load", expect![[""]]);
}

#[test]
fn north_follows_a_url_and_describes_the_application() {
    let workspace = Workspace::new(SHOP);
    let answer = workspace.json("north 'DELETE /api/orders/7 gives 500'");
    assert_eq!(answer["symbols"][0]["id"], "api/orders.py::cancel");
    workspace.check("north", expect![[""]]);
}

#[test]
fn a_field_of_a_model_has_counterparts_and_needs_a_migration() {
    let workspace = Workspace::new(SHOP).committed();
    let summary = |arguments: &str| {
        let answer = workspace.json(arguments);
        let reasons = answer["risk"]["reasons"].as_array().unwrap();
        let twins = answer["counterparts"].as_array().unwrap();
        assert!(twins.iter().all(|twin| twin["confidence"] == "possible"));
        let twins: Vec<_> = twins.iter().map(|twin| twin["id"].as_str().unwrap()).collect();
        (twins.join(" "), reasons.iter().any(|reason| reason.as_str().unwrap().contains("no migration")))
    };
    let fields = "api/models.py::OrderOut.unit_price web/client.ts::OrderView.unitPrice";
    assert_eq!(summary("impact Order.unit_price"), (fields.to_owned(), false));

    replace(&workspace, "api/models.py", "unit_price = Column()", "price = Column()");
    assert_eq!(summary("impact"), (fields.to_owned(), true));

    workspace.git("reset -q --hard");
    replace(&workspace, "api/models.py", "id = Column()", "id = Column()\n    note = Column()");
    assert_eq!(summary("impact"), ("api/models.py::OrderOut web/client.ts::OrderView".to_owned(), true));

    replace(&workspace, "api/models.py", "id: int", "id: int\n    note: str");
    workspace.write("api/migrations/second.py", "");
    assert_eq!(summary("impact"), ("web/client.ts::OrderView".to_owned(), false));
}
