//! Routes as targets, and in the answers of `explore`, `impact` and `north`.

use expect_test::expect;
use serde_json::json;

use super::{SHOP, replace};
use crate::harness::Workspace;

#[test]
fn routes_are_listed_with_their_handlers() {
    let workspace = Workspace::new(SHOP);
    workspace.check(
        "explore --view routes",
        expect![[r#"
        2 routes
        DELETE /api/orders/{id}  api/orders.py:13 cancel
        GET /api/orders/{id}  api/orders.py:9 show
    "#]],
    );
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
    expect![[r#"
        GET /api/orders/{id}  api/orders.py:8
        client   web/client.ts:10 getOrder
        guard    api/orders.py:4 current_user
        handler  api/orders.py:9 show
        calls    api/store.py:3 load
        table    api/models.py:3 Order
        requested by 1 test
    "#]]
    .assert_eq(&flow);
    for target in ["getOrder", "load", "'GET /api/orders/7'", "'get http://localhost:8000/api/orders/7?all=1'"] {
        assert_eq!(workspace.transcript(&workspace.run(&format!("explore {target} --view flow"))), flow, "{target}");
    }
}

#[test]
fn a_bare_url_is_a_get_and_an_unknown_one_has_its_nearest() {
    Workspace::new(SHOP).check_each(
        "explore /api/orders/7 --view callers
        explore 'PUT /api/orders/7'
        explore /api/carts/7",
        expect![[r#"
            $ explore /api/orders/7 --view callers
            api/orders.py:8 GET /api/orders/{id}
            callers: 2 direct
            web/client.ts:10 getOrder: return call(`/orders/${id}`);
            tests/test_orders.py:5 test_show: TestClient(app).get("/api/orders/7")

            gap: took the URL for a GET; it also leads to DELETE /api/orders/{id}

            $ explore 'PUT /api/orders/7'
            error[UNKNOWN_TARGET]: nothing matches `PUT /api/orders/7`; the nearest are
              api/orders.py::GET /api/orders/{id}
              api/orders.py::DELETE /api/orders/{id}
            next: give one of these ids
            exit 1

            $ explore /api/carts/7
            error[UNKNOWN_TARGET]: nothing matches `/api/carts/7`; the nearest are
              api/orders.py::GET /api/orders/{id}
              api/orders.py::DELETE /api/orders/{id}
            next: give one of these ids
            exit 1
        "#]],
    );
}

#[test]
fn impact_goes_through_a_route_to_its_clients_and_tests() {
    Workspace::new(SHOP).check(
        "impact load",
        expect![[r#"
            risk low: 1 target in the public API; 2 dependents, 1 direct; reaches 1 route
            of api/store.py::load

            nearest dependents
            api/orders.py:10 show calls load
            web/client.ts:10 getOrder requests GET /api/orders/{id}

            run (1 of 1 test)
            pytest tests/test_orders.py::test_show

            routes (1): GET /api/orders/{id}
        "#]],
    );
}

#[test]
fn north_follows_a_url_and_describes_the_application() {
    let workspace = Workspace::new(SHOP);
    let answer = workspace.json("north 'DELETE /api/orders/7 gives 500'");
    assert_eq!(answer["focus"][0]["id"], "api/orders.py::cancel");
    workspace.check(
        "north",
        expect![[r#"
            source files: 7 python, 1 typescript
            1 test, run by: pytest
            2 routes: /api/orders 2

            modules:
            api/orders.py (13 lines)
            api/models.py (12 lines)
            web/ (1 file, 11 lines)
            api/main.py (6 lines)
            api/store.py (4 lines)
            api/__init__.py (1 line)
            api/migrations/ (1 file, 1 line)

            central:
            api/models.py:3 Order
            api/store.py:3 load
        "#]],
    );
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

#[test]
fn a_note_on_a_route_goes_stale_with_its_handler() {
    let workspace = Workspace::new(SHOP).committed();
    workspace.succeed("memory remember 'Anyone may read any order.' --about 'GET /api/orders/{id}'");
    let is_changed = || workspace.succeed("memory recall order").contains("changed");
    replace(&workspace, "api/orders.py", "def cancel(id: int): ...", "def cancel(id: int): return 1");
    assert!(!is_changed());
    replace(&workspace, "api/orders.py", "return store.load(id)", "return None");
    assert!(is_changed());
}

#[test]
fn a_secret_in_a_path_is_not_printed() {
    let secret = ["7301942861", "AAFq8xK2mPz9RtY4wLb6NcV1dHs3JgE5uXo"].join(":");
    let workspace = Workspace::new(&format!(
        "//- bot.py\nfrom flask import Flask\nBOT_TOKEN = \"{secret}\"\napp = Flask(__name__)\n\
         @app.post('/hook/' + BOT_TOKEN)\ndef hook(): ..."
    ));
    assert_eq!(super::routes(&workspace), "POST /hook/… -> hook\n");
}

#[test]
fn lists_and_wrappers_that_double_end_at_a_limit() {
    let doubling = |line: fn(usize) -> String| (0..60).map(line).collect::<String>();
    let lists = doubling(|n| format!("a{} = [a{n}, a{n}]\n", n + 1));
    let spreads = doubling(|n| format!("a{} = [*a{n}, *a{n}]\n", n + 1));
    let wrappers = doubling(|n| format!("a{} = i18n_patterns(a{n}, a{n})\n", n + 1));
    let workspace = Workspace::new("");
    for (name, lines) in [("lists", lists), ("spreads", spreads), ("wrappers", wrappers)] {
        let start = "from django.conf.urls.i18n import i18n_patterns\na0 = ['x']";
        workspace.write(&format!("{name}.py"), format!("{start}\n{lines}urlpatterns = a60\n"));
    }
    workspace.check(
        "index",
        expect![[r#"
        map: 3 files (3 python), 189 symbols, 369 edges
        calls: 100.0% resolved (0 internal, 60 foreign, 0 unresolved), and 0 of a variable
        read anew: 3 files

        partly read:
        lists.py: type inference reached its work limit
        spreads.py: type inference reached its work limit
        wrappers.py: type inference reached its work limit
    "#]],
    );
}

#[test]
fn an_action_reaches_only_its_own_route_and_its_tests_come_first() {
    let workspace = Workspace::new(
        r#"
        //- settings.py
        ROOT_URLCONF = "urls"
        //- urls.py
        from rest_framework import routers, viewsets
        from rest_framework.decorators import action

        class Notes(viewsets.ReadOnlyModelViewSet):
            @action(detail=True, methods=["post"])
            def pin(self, request, pk): ...

        router = routers.SimpleRouter()
        router.register("notes", Notes)
        urlpatterns = router.urls
        //- test_notes.py
        def test_first(client):
            client.get("/notes/")

        def test_second(client):
            client.post("/notes/1/pin/")
        "#,
    );
    let answer = workspace.json("impact Notes.pin");
    assert_eq!(answer["risk"]["level"], "low");
    assert_eq!(answer["routes"].as_array().unwrap().len(), 1);
    assert_eq!(answer["routes"][0]["pattern"], "/notes/{pk}/pin/");
    assert_eq!(answer["tests"][0]["name"], "test_second");
}
