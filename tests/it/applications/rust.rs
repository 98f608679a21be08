//! The routes and the clients of Rust's frameworks.

use expect_test::expect;

use super::check_routes;

#[test]
fn axum_follows_nested_routers_and_their_layers() {
    check_routes(
        r#"
        //- Cargo.toml
        [package]
        name = "shop"
        edition = "2024"
        //- src/main.rs
        use axum::routing::get;
        use axum::{Router, middleware};

        async fn auth() {}
        async fn show() {}
        async fn remove() {}
        async fn health() {}

        fn orders() -> Router {
            Router::new().route("/{id}", get(show).delete(remove)).layer(middleware::from_fn(auth))
        }

        fn main() {
            Router::new().route("/health", get(health)).nest("/orders", orders());
        }

        async fn ask(id: u32) {
            reqwest::Client::new().delete(format!("http://localhost/orders/{id}"));
        }
        "#,
        expect![[r#"
            GET /health -> health
            DELETE /orders/{id} -> remove [auth] <- ask
            GET /orders/{id} -> show [auth]
        "#]],
    );
}

#[test]
fn actix_follows_scopes_and_configuration() {
    check_routes(
        r#"
        //- Cargo.toml
        [package]
        name = "shop"
        edition = "2024"
        //- src/main.rs
        use actix_web::{App, get, web};

        #[get("/{id}")]
        async fn show() {}
        async fn add() {}

        fn orders(config: &mut web::ServiceConfig) {
            config.service(web::scope("/orders").service(show).route("/new", web::post().to(add)));
        }

        fn main() {
            App::new().service(web::scope("/api").configure(orders));
        }
        "#,
        expect![[r#"
            POST /api/orders/new -> add
            GET /api/orders/{id} -> show
        "#]],
    );
}
