//! The routes and the clients of Java's frameworks.

use expect_test::expect;

use super::check_routes;

#[test]
fn spring_joins_the_mappings_of_a_class_and_its_methods() {
    check_routes(
        r#"
        //- src/main/java/shop/Orders.java
        package shop;

        import org.springframework.web.bind.annotation.*;

        @RestController
        @RequestMapping(Orders.BASE + "/orders")
        class Orders {
            static final String BASE = "/api";

            @ModelAttribute
            void load() {}

            @GetMapping("/{id}")
            void show() {}

            @RequestMapping(path = "/new", method = RequestMethod.POST)
            void add() {}
        }
        //- src/main/java/shop/Mirror.java
        package shop;

        import org.springframework.web.client.RestTemplate;

        class Mirror {
            void copy(RestTemplate http) {
                http.getForObject("/api/orders/{id}", String.class, 7);
            }
        }
        "#,
        expect![[r#"
            POST /api/orders/new -> Orders.add [Orders.load]
            GET /api/orders/{id} -> Orders.show [Orders.load] <- Mirror.copy
        "#]],
    );
}

#[test]
fn a_jax_rs_resource_serves_what_it_inherits() {
    check_routes(
        r#"
        //- src/main/java/shop/Resource.java
        package shop;

        import jakarta.ws.rs.*;

        abstract class Resource {
            @GET void list() {}
            @POST void add(String name) {}
            @PUT void replace(String name) {}
        }
        //- src/main/java/shop/Orders.java
        package shop;

        import jakarta.ws.rs.*;

        @Path("orders")
        class Orders extends Resource {
            @GET @Path("some") void list(int count) {}
            @Override void add(String name) {}
            @Override @PATCH void replace(String name) {}
        }
        "#,
        expect![[r#"
            GET /orders -> Resource.list
            PATCH /orders -> Orders.replace
            POST /orders -> Orders.add
            GET /orders/some -> Orders.list
        "#]],
    );
}

#[test]
fn jax_rs_has_the_path_of_its_application() {
    check_routes(
        r#"
        //- src/main/java/shop/Shop.java
        package shop;

        @jakarta.ws.rs.ApplicationPath("api")
        class Shop {}
        //- src/main/java/shop/Orders.java
        package shop;

        import jakarta.ws.rs.DELETE;
        import jakarta.ws.rs.Path;

        @Path("orders")
        class Orders {
            @DELETE
            @Path("{id}")
            void cancel() {}
        }
        "#,
        expect![[r#"
            DELETE /api/orders/{id} -> Orders.cancel
        "#]],
    );
}
