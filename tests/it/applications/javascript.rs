//! The routes and the clients of JavaScript's frameworks.

use expect_test::expect;

use super::check_routes;

#[test]
fn express_follows_mounts_and_the_order_of_middleware() {
    check_routes(
        r#"
        //- app.js
        const express = require("express");
        const users = require("./users");

        function log(request, response, next) {}
        const app = express();
        app.get("/health", (request, response) => response.end());
        app.use(log);
        app.use("/api/users", users);
        module.exports = app;
        //- users.js
        const router = require("express").Router();

        function admin(request, response, next) {}
        function show(request, response) {}
        function remove(request, response) {}
        router.route("/:id").get(show).delete(admin, remove);
        module.exports = router;
        //- app.test.js
        const request = require("supertest");
        const app = require("./app");

        test("removes", () => request(app).delete("/api/users/3"));
        "#,
        expect![[r#"
            DELETE /api/users/{id} -> remove [admin log] <- removes
            GET /api/users/{id} -> show [log]
            GET /health -> in app.js
        "#]],
    );
}

#[test]
fn fastify_follows_plug_ins() {
    check_routes(
        r#"
        //- server.ts
        import Fastify from "fastify";
        import { orders } from "./orders";

        Fastify().register(orders, { prefix: "/orders" });
        //- orders.ts
        function check() {}
        function list() {}
        function add() {}

        export async function orders(app) {
          app.get("/all", list);
          app.route({ method: "POST", url: "/new", preHandler: check, handler: add });
        }
        "#,
        expect![[r#"
            GET /orders/all -> list
            POST /orders/new -> add [check]
        "#]],
    );
}

#[test]
fn hono_follows_base_paths_and_mounts() {
    check_routes(
        r#"
        //- app.ts
        import { Hono } from "hono";

        function auth() {}
        function show() {}
        const books = new Hono();
        books.get("/:id", show);
        const app = new Hono().basePath("/api");
        app.use("/books/*", auth);
        app.route("/books", books);
        "#,
        expect![[r#"
            GET /api/books/{id} -> show [auth]
        "#]],
    );
}

#[test]
fn nest_has_a_global_prefix_and_guards() {
    check_routes(
        r#"
        //- main.ts
        import { NestFactory } from "@nestjs/core";

        async function start() {
          const app = await NestFactory.create(Object);
          app.setGlobalPrefix("api");
        }
        //- cats.ts
        import { Controller, Get, Post, UseGuards } from "@nestjs/common";

        class Admin {
          canActivate() {}
        }

        @Controller("cats")
        export class Cats {
          @Get(":id")
          one() {}

          @Post()
          @UseGuards(Admin)
          add() {}
        }
        "#,
        expect![[r#"
            POST /api/cats -> Cats.add [Admin.canActivate]
            GET /api/cats/{id} -> Cats.one
        "#]],
    );
}

#[test]
fn files_are_routes_only_in_a_package_of_their_framework() {
    check_routes(
        r#"
        //- next/package.json
        {"dependencies": {"next": "15"}}
        //- next/app/(shop)/orders/[id]/page.tsx
        export default function Order() {}
        //- next/app/api/orders/route.ts
        export function POST() {}
        //- nuxt/package.json
        {"dependencies": {"nuxt": "3"}}
        //- nuxt/pages/about.vue
        <template><p /></template>
        //- nuxt/server/api/cats/[id].delete.ts
        export default function remove() {}
        //- kit/package.json
        {"devDependencies": {"@sveltejs/kit": "2"}}
        //- kit/src/routes/files/[...path]/+server.ts
        export function GET() {}
        //- plain/package.json
        {}
        //- plain/pages/index.tsx
        export default function Home() {}
        "#,
        expect![[r#"
            GET /about -> about
            DELETE /api/cats/{id} -> remove
            POST /api/orders -> POST
            GET /files/{*path} -> GET
            GET /orders/{id} -> Order
        "#]],
    );
}

#[test]
fn clients_are_followed_through_wrappers_and_tables_of_paths() {
    check_routes(
        r#"
        //- server.js
        import express from "express";

        function handle() {}
        const app = express();
        app.get("/api/tags", handle);
        app.put("/api/tags/:id", handle);
        app.post("/api/login", handle);
        //- client.ts
        import axios from "axios";
        import { HttpClient } from "@angular/common/http";

        const PATHS = { tags: "/tags", tag: (id: number) => `/tags/${id}` };

        class Api {
          http = axios.create({ baseURL: "/api" });
          save(path: string) {
            return this.http.put(path);
          }
        }

        export const saveTag = (id: number) => new Api().save(PATHS.tag(id));
        export const listTags = () => fetch("/api" + PATHS.tags + "?all");
        export const elsewhere = () => fetch("https://example.org/api/tags");

        export class Session {
          constructor(private http: HttpClient) {}
          logIn() {
            return this.http.post("/api/login", {});
          }
        }
        "#,
        expect![[r#"
            POST /api/login -> handle <- Session.logIn
            GET /api/tags -> handle <- elsewhere? listTags
            PUT /api/tags/{id} -> handle <- saveTag
        "#]],
    );
}
