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
            GET /about -> About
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

#[test]
fn a_router_that_may_be_mounted_out_of_sight_is_not_whole() {
    check_routes(
        r#"
        //- app.ts
        import { Hono } from "hono";

        function list() {}
        function health() {}
        export const users = new Hono().get("/users", list);
        const app = new Hono().get("/health", health);
        for (const [prefix, child] of Object.entries({ "/v1": users })) app.route(prefix, child);
        "#,
        expect![[r#"
            GET /health -> health
            GET …/users -> list
        "#]],
    );
}

#[test]
fn a_url_that_many_branches_rewrite_is_followed() {
    check_routes(
        r#"
        //- server.js
        import express from "express";

        function handle() {}
        express().get("/api/tags", handle);
        //- client.js
        function send(path, parts) {
          let url = "/api" + path;
          if (parts.a) url = url.replace(parts.a.pattern, parts.a.value);
          if (parts.b) url = url.replace(parts.b.pattern, parts.b.value);
          if (parts.c) url = url.replace(parts.c.pattern, parts.c.value);
          if (parts.d) url = url.replace(parts.d.pattern, parts.d.value);
          if (parts.e) url = url.replace(parts.e.pattern, parts.e.value);
          if (parts.f) url = url.replace(parts.f.pattern, parts.f.value);
          if (parts.g) url = url.replace(parts.g.pattern, parts.g.value);
          if (parts.h) url = url.replace(parts.h.pattern, parts.h.value);
          if (parts.i) url = url.replace(parts.i.pattern, parts.i.value);
          if (parts.j) url = url.replace(parts.j.pattern, parts.j.value);
          if (parts.k) url = url.replace(parts.k.pattern, parts.k.value);
          if (parts.l) url = url.replace(parts.l.pattern, parts.l.value);
          if (parts.m) url = url.replace(parts.m.pattern, parts.m.value);
          if (parts.n) url = url.replace(parts.n.pattern, parts.n.value);
          if (parts.o) url = url.replace(parts.o.pattern, parts.o.value);
          if (parts.p) url = url.replace(parts.p.pattern, parts.p.value);
          if (parts.q) url = url.replace(parts.q.pattern, parts.q.value);
          if (parts.r) url = url.replace(parts.r.pattern, parts.r.value);
          if (parts.s) url = url.replace(parts.s.pattern, parts.s.value);
          if (parts.t) url = url.replace(parts.t.pattern, parts.t.value);
          return fetch(url);
        }

        export const listTags = (parts) => send("/tags", parts);
        "#,
        expect![[r#"
            GET /api/tags -> handle <- listTags
        "#]],
    );
}

#[test]
fn a_service_names_its_resource_for_a_helper_of_its_base() {
    check_routes(
        r#"
        //- server.js
        import express from "express";

        function handle() {}
        express().get("/api/tags", handle).get("/api/tags/:id", handle).get("/api/tags/:id/uses", handle);
        //- client.ts
        class Service {
          protected resource: string;

          protected url(id: number = null, action: string = null) {
            let url = `/api/${this.resource}`;
            if (id) url += `/${id}`;
            if (action) url += `/${action}`;
            return url;
          }
        }

        export class Tags extends Service {
          constructor() {
            super();
            this.resource = "tags";
          }

          uses(id: number) {
            return fetch(this.url(id, "uses"));
          }
        }
        "#,
        expect![[r#"
            GET /api/tags -> handle
            GET /api/tags/{id} -> handle
            GET /api/tags/{id}/uses -> handle <- Tags.uses
        "#]],
    );
}

#[test]
fn fastify_loads_a_folder_of_routes() {
    check_routes(
        r#"
        //- server.ts
        import Fastify from "fastify";
        import app from "./app";

        Fastify().register(app);
        //- app.ts
        import path from "node:path";
        import autoload from "@fastify/autoload";
        import { FastifyInstance, FastifyPluginOptions } from "fastify";

        export default function app(fastify: FastifyInstance, options: FastifyPluginOptions) {
          fastify.register(autoload, { dir: path.join(import.meta.dirname, "routes"), options: { ...options } });
        }
        //- routes/users/index.ts
        import { FastifyInstance } from "fastify";

        function me() {}

        export default function users(fastify: FastifyInstance) {
          fastify.get("/me", me);
        }
        "#,
        expect![[r#"
            GET /users/me -> me
        "#]],
    );
}
