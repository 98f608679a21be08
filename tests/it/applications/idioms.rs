//! Idioms of real applications that once gave a false route, or hid one.

use expect_test::expect;

use super::check_routes;
use crate::harness::Workspace;

#[test]
fn a_handler_may_be_called_as_its_attribute_is() {
    let fixture = r#"
        //- Cargo.toml
        [package]
        name = "paste"
        edition = "2021"
        [dependencies]
        actix-web = "4"
        //- src/main.rs
        use actix_web::{App, delete};
        #[delete("/{file}")]
        async fn delete() {}
        fn main() { App::new().service(delete); }
    "#;
    check_routes(
        fixture,
        expect![[r#"
        DELETE /{file} -> delete
    "#]],
    );
}

#[test]
fn what_a_test_registers_on_a_router_of_its_own_is_no_route() {
    let fixture = r#"
        //- go.mod
        module shop
        //- main.go
        package main
        import "github.com/go-chi/chi/v5"
        func list() {}
        func register(router chi.Router) { router.Get("/items", list) }
        func main() {
            root, api := chi.NewRouter(), chi.NewRouter()
            root.Mount("/api", api)
            register(api)
        }
        //- main_test.go
        package main
        import "github.com/go-chi/chi/v5"
        func TestList(t *testing.T) { register(chi.NewRouter()) }
    "#;
    check_routes(
        fixture,
        expect![[r#"
        GET /api/items -> list
    "#]],
    );
}

#[test]
fn a_page_of_nuxt_may_have_an_at_sign_and_children() {
    let fixture = r#"
        //- package.json
        {"dependencies": {"nuxt": "3"}}
        //- pages/@[account]/index/followers.vue
        <template><p /></template>
    "#;
    check_routes(
        fixture,
        expect![[r#"
        GET /@{account}/followers -> Followers
    "#]],
    );
}

#[test]
fn no_routes_may_mean_an_unknown_framework() {
    let workspace = Workspace::new("//- app.py\nfrom falcon import App\nApp().add_route('/items', object())");
    let answer = workspace.succeed("explore --view routes");
    assert!(answer.starts_with("0 routes") && answer.contains("its framework is not known"), "{answer}");
}
