//! The routes of Ktor, and those of Spring in Kotlin.

use expect_test::expect;

use super::check_routes;

#[test]
fn ktor_nests_routes_in_closures_and_extensions() {
    check_routes(
        r#"
        //- src/main/kotlin/App.kt
        package shop
        import io.ktor.http.HttpMethod
        import io.ktor.server.application.Application
        import io.ktor.server.routing.*
        import io.ktor.server.websocket.webSocket
        const val API = "/api"
        fun Application.module() {
            routing {
                route(API) {
                    orders("orders")
                    admin { delete("cache") { } }
                    route("files/{path...}", HttpMethod.Put) { handle { } }
                }
                webSocket("/live") { }
                get("$API/ping/{times?}") { }
            }
        }
        fun Route.admin(build: Route.() -> Unit) = route("admin") {
            intercept(Plugins) { }
            build()
        }
        //- src/main/kotlin/Orders.kt
        package shop
        import io.ktor.resources.Resource
        import io.ktor.server.resources.get
        import io.ktor.server.routing.Route
        import io.ktor.server.routing.post
        import io.ktor.server.routing.route
        class Order
        @Resource("/items") class Items { @Resource("{id}") class One(val parent: Items, val id: Int) }
        fun Route.orders(name: String) {
            route(name) {
                post<Order> { order -> }
                get<Items.One> { }
            }
        }
        //- src/test/kotlin/AppTest.kt
        package shop
        class AppTest { @Test fun pings() = testApplication { client.get("/api/ping/3") } }
        "#,
        expect![[r#"
            DELETE /api/admin/cache -> in module
            PUT /api/files/{*path} -> in module
            POST /api/orders -> in orders
            GET /api/orders/items/{id} -> in orders
            GET /api/ping/{times?} -> in module <- AppTest.pings?
            GET /live -> in module
        "#]],
    );
}

#[test]
fn spring_reads_annotations_as_kotlin_writes_them() {
    check_routes(
        r#"
        //- src/main/kotlin/Orders.kt
        package shop
        import org.springframework.web.bind.annotation.*
        private const val ROOT = "api"
        @RestController
        @RequestMapping("$ROOT/orders", produces = ["application/json"])
        class Orders {
            @GetMapping(value = ["{id}", "by-id/{id}"]) fun show(@PathVariable id: Int) = id
            @RequestMapping(method = [RequestMethod.POST]) fun add() {}
        }
        "#,
        expect![[r#"
            POST /api/orders -> Orders.add
            GET /api/orders/by-id/{id} -> Orders.show
            GET /api/orders/{id} -> Orders.show
        "#]],
    );
}
