//! The requests that an edit leaves without a route.

use expect_test::expect;

use super::{SHOP, replace};
use crate::harness::Workspace;

/// What may be broken as well as what is, after some replacements.
fn check_after(edits: &[[&str; 3]]) -> String {
    let workspace = Workspace::new(SHOP).committed();
    edits.iter().for_each(|[path, old, new]| replace(&workspace, path, old, new));
    workspace.transcript(&workspace.run("impact --format github --check"))
}

#[test]
fn a_moved_route_breaks_its_client_and_may_break_its_test() {
    expect![[r#"
        ::error file=web/client.ts,line=10,col=3,title=unknown_route::no route answers GET /api/orders/{id} any more; show now answers GET /v2/orders/{id}
        ::warning file=tests/test_orders.py,line=5,col=5,title=unknown_route::possibly: no route answers GET /api/orders/{id} any more; show now answers GET /v2/orders/{id}
        exit 1
    "#]].assert_eq(&check_after(&[["api/main.py", "\"/api\"", "\"/v2\""]]));
    expect![[r#"
        ::error file=web/client.ts,line=10,col=3,title=unknown_route::no route answers GET /api/orders/{id} any more; show now answers PUT /api/orders/{id}
        ::warning file=tests/test_orders.py,line=5,col=5,title=unknown_route::possibly: no route answers GET /api/orders/{id} any more; show now answers PUT /api/orders/{id}
        exit 1
    "#]].assert_eq(&check_after(&[["api/orders.py", "router.get", "router.put"]]));
}

#[test]
fn a_url_whose_start_is_unknown_may_be_that_of_another_server() {
    let workspace = Workspace::new(SHOP);
    replace(&workspace, "web/client.ts", "\"/api\"", "process.env.SERVER");
    let workspace = workspace.committed();
    replace(&workspace, "api/orders.py", "router.get", "router.put");
    let answer = workspace.succeed("impact --format github --check");
    assert!(answer.contains("::warning file=web/client.ts"), "{answer}");
}

#[test]
fn a_route_that_something_else_may_now_serve_is_no_certain_break() {
    const ABOUT: &str = r#"app.get("/about", () => {});"#;
    let fixture = format!(
        "//- app.js\nconst app = require('express')();\n{ABOUT}\n//- page.js\nconst load = () => fetch('/about');"
    );
    let instead = [
        ("", 1),
        (r#"app.get("/:page", () => {});"#, 0),
        (r#"app.get("/about/:part?", () => {});"#, 0),
        ("app.get(process.env.ABOUT, () => {});", 0),
        (r#"app.use(require("serve-static")("public"));"#, 0),
    ];
    let workspace = Workspace::new(&fixture).committed();
    for (code, status) in instead {
        workspace.git("reset -q --hard");
        replace(&workspace, "app.js", ABOUT, code);
        assert_eq!(workspace.run("impact --format breaks --check").status, Some(status), "{code}");
    }
}

#[test]
fn a_name_is_broken_unless_a_library_may_now_have_it() {
    let workspace = Workspace::new(
        r#"
        //- settings.py
        ROOT_URLCONF = "urls"
        //- urls.py
        from django.urls import include, path

        def login(request): ...

        urlpatterns = [path("login/", login, name="login")]
        //- templates/home.html
        <a href="{% url 'login' %}">
        "#,
    )
    .committed();
    replace(&workspace, "urls.py", "name=\"login\"", "name=\"sign-in\"");
    workspace.check(
        "impact --format breaks --check",
        expect![[r#"
        templates/home.html:1:1: error: no route has this name any more; it was that of /login/
        exit 1
    "#]],
    );
    replace(&workspace, "urls.py", "[path(", "[path(\"\", include(\"django.contrib.auth.urls\")), path(");
    workspace.succeed("impact --format breaks --check");
}

#[test]
fn a_client_that_moves_along_is_not_broken() {
    let edits = ["api/main.py", "web/client.ts", "tests/test_orders.py"].map(|path| [path, "\"/api", "\"/v2"]);
    assert_eq!(check_after(&edits).trim(), "");
}

#[test]
fn another_name_for_a_parameter_breaks_nothing() {
    assert_eq!(check_after(&[["api/orders.py", "id", "number"]]).trim(), "");
}

#[test]
fn a_prefix_that_can_no_longer_be_worked_out_is_no_certain_break() {
    let answer = check_after(&[["api/main.py", "\"/api\"", "input()"]]);
    assert!(!answer.contains("::error") && !answer.contains("exit"), "{answer}");
}
