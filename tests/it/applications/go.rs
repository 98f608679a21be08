//! The routes and the client of Go's frameworks.

use expect_test::expect;

use super::check_routes;

#[test]
fn net_http_follows_stripped_prefixes() {
    check_routes(
        r#"
        //- go.mod
        module shop
        //- main.go
        package main

        import "net/http"

        func show(w http.ResponseWriter, r *http.Request) {}

        func main() {
            api := http.NewServeMux()
            api.HandleFunc("GET /orders/{id}", show)
            root := http.NewServeMux()
            root.Handle("/v1/", http.StripPrefix("/v1", api))
        }

        func ask(id string) {
            http.Get("http://localhost/v1/orders/" + id)
        }
        "#,
        expect![[r#"
            GET /v1/orders/{id} -> show <- ask
        "#]],
    );
}

#[test]
fn gin_follows_groups_into_functions() {
    check_routes(
        r#"
        //- go.mod
        module shop
        //- main.go
        package main

        import "github.com/gin-gonic/gin"

        func auth(c *gin.Context) {}
        func show(c *gin.Context) {}

        func orders(group *gin.RouterGroup) {
            group.GET("/:id", show)
        }

        func main() {
            engine := gin.Default()
            orders(engine.Group("/api", auth).Group("/orders"))
        }
        "#,
        expect![[r#"
            GET /api/orders/{id} -> show [auth]
        "#]],
    );
}

#[test]
fn echo_has_middleware_after_the_handler() {
    check_routes(
        r#"
        //- go.mod
        module shop
        //- main.go
        package main

        import "github.com/labstack/echo/v4"

        func admin(next echo.HandlerFunc) echo.HandlerFunc { return next }
        func remove(c echo.Context) error { return nil }

        func main() {
            echo.New().Group("/users").DELETE("/:id", remove, admin)
        }
        "#,
        expect![[r#"
            DELETE /users/{id} -> remove [admin]
        "#]],
    );
}

#[test]
fn chi_lists_a_mounted_router_only_where_it_is_mounted() {
    check_routes(
        r#"
        //- go.mod
        module shop
        //- main.go
        package main

        import (
            "net/http"

            "github.com/go-chi/chi/v5"
        )

        type accounts struct{}

        func (a *accounts) load(next http.Handler) http.Handler { return next }
        func (a *accounts) show(w http.ResponseWriter, r *http.Request) {}

        func (a *accounts) router() *chi.Mux {
            r := chi.NewRouter()
            r.Route("/{id}", func(r chi.Router) {
                r.Use(a.load)
                r.Get("/name", a.show)
            })
            return r
        }

        func main() {
            r := chi.NewRouter()
            r.Group(func(r chi.Router) {
                r.Mount("/accounts", new(accounts).router())
            })
        }
        "#,
        expect![[r#"
            GET /accounts/{id}/name -> accounts.show [accounts.load]
        "#]],
    );
}

#[test]
fn a_caller_that_passes_some_other_path_declares_no_route() {
    check_routes(
        r#"
        //- go.mod
        module shop
        //- main.go
        package main

        func main() { serve("/var/images") }
        //- router.go
        package main

        import "net/http"

        func show(w http.ResponseWriter, r *http.Request) {}

        func serve(images string) { http.HandleFunc("GET /orders", show) }
        "#,
        expect![[r#"
            GET /orders -> show
        "#]],
    );
}
