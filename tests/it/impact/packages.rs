//! The tests that rest on files which are no code, and answers that say to run all.

use expect_test::expect;

use super::{committed, selected};

const PACKAGES: &str = r#"
    //- backend/pyproject.toml
    [project]
    name = "shop"
    //- backend/uv.lock
    //- backend/requirements/dev.txt
    //- backend/pytest.ini
    //- backend/shop/__init__.py
    //- backend/shop/migrations/0001_first.py
    steps = []
    //- backend/shop/migrations/helpers.py
    def name(): ...
    //- backend/shop/tools.py
    from .migrations.helpers import name
    //- backend/db/migration/V1__first.sql
    //- backend/tests/test_shop.py
    def test_python(): ...
    //- docs/requirements.txt
    //- docs/conf.py
    //- Dockerfile
    //- pnpm-lock.yaml
    //- web/package.json
    { "name": "web", "devDependencies": { "vitest": "*" } }
    //- web/vitest.config.ts
    export default {};
    //- web/page.test.ts
    import { trim } from "../kit/trim";
    test("page", () => trim());
    //- kit/package.json
    { "name": "kit" }
    //- kit/trim.ts
    export function trim() {}
    //- admin/package.json
    { "name": "admin", "devDependencies": { "jest": "*" } }
    //- admin/admin.test.ts
    test("admin", () => {});
"#;

#[test]
fn a_file_that_configures_a_package_selects_its_tests_with_a_command() {
    let workspace = committed(PACKAGES);
    for (path, line, expected) in [
        ("backend/pyproject.toml", "version = '2'", "test_python"),
        ("backend/uv.lock", "version = 2", "test_python"),
        ("backend/requirements/dev.txt", "django", "test_python"),
        ("backend/pytest.ini", "[pytest]", "test_python"),
        ("backend/shop/migrations/0001_first.py", "more = 1", "test_python"),
        ("backend/shop/migrations/0001_first.py", "# a remark", ""),
        ("backend/shop/migrations/helpers.py", "def more(): ...", ""),
        ("backend/db/migration/V1__first.sql", "DROP TABLE a;", "test_python"),
        ("docs/requirements.txt", "sphinx", ""),
        ("Dockerfile", "FROM scratch", ""),
        ("pnpm-lock.yaml", "a: 1", "admin page"),
        ("web/vitest.config.ts", "export const more = 1;", "page"),
        ("kit/package.json", " ", "page"),
    ] {
        workspace.write(path, format!("{}{line}\n", workspace.read(path)));
        assert_eq!(selected(&workspace, "impact"), expected, "{path}");
        let commands = &workspace.json("impact")["commands"]["first"];
        assert_eq!(commands.as_array().unwrap().is_empty(), expected.is_empty(), "{path}");
        workspace.git("checkout -q .");
    }
    workspace.git("rm -q backend/uv.lock");
    assert_eq!(selected(&workspace, "impact"), "test_python");
}

#[test]
fn where_most_of_a_suite_is_selected_the_answer_says_to_run_all_and_why() {
    let workspace = committed(
        "
        //- poetry.lock
        //- store.py
        def connect(): ...
        //- conftest.py
        import pytest, store
        @pytest.fixture
        def database(): return store.connect()
        ",
    );
    let tests: String = (0..12).map(|number| format!("def test_{number}(database): ...\n")).collect();
    workspace.write("test_store.py", tests + "def test_other(): ...\n");
    workspace.check("impact connect", expect![[r#"
        risk low: 1 target in the public API; nothing here depends on it outside the tests
        of store.py::connect

        run first
        pytest test_store.py::test_0 test_store.py::test_1 test_store.py::test_2 test_store.py::test_3 test_store.py::test_4 test_store.py::test_5 test_store.py::test_6 test_store.py::test_7 test_store.py::test_8 test_store.py::test_9

        to be safe (12 of 13 tests)
        # most tests reach the change through conftest.py::database
        pytest
    "#]]);
    assert_eq!(workspace.json("impact poetry.lock")["run_all"], "the whole package rests on poetry.lock");
}

#[test]
fn an_edit_to_a_template_selects_the_tests_of_the_pages_that_extend_it() {
    let workspace = committed(
        r#"
        //- templates/layout.html
        {% block main %}{% endblock %}
        //- templates/home.html
        {% extends "layout.html" %}
        //- views.py
        from django.shortcuts import render
        def home(request): return render(request, "home.html")
        //- test_views.py
        from views import home
        def test_home(): home(None)
        def test_other(): ...
        "#,
    );
    workspace.write("templates/layout.html", "<main>{% block main %}{% endblock %}</main>");
    assert_eq!(selected(&workspace, "impact"), "test_home");
}
