//! What a route reaches: its middleware, dependencies and guards, and no other route's.

use expect_test::expect;

use super::check_matches;
use crate::harness::Workspace;

#[test]
fn in_flask_and_fastapi() {
    check_matches(
        r#"
        //- site.py
        from flask import Flask
        from flask.views import MethodView
        from flask_login import login_required

        app = Flask(__name__)

        @app.get("/below")
        @login_required
        def below(): ...

        @login_required
        @app.get("/above")
        def above(): ...

        @app.get("/on-error")
        def on_error(): return below()

        def plain(): ...
        app.add_url_rule("/wrapped", view_func=login_required(plain))
        app.add_url_rule("/bare", view_func=plain)

        class Item(MethodView):
            def get(self): ...
            @login_required
            def post(self): ...
        app.add_url_rule("/item", view_func=Item.as_view("item"))
        //- api.py
        from fastapi import APIRouter, Depends, FastAPI
        from fastapi.security import HTTPBearer

        bearer = HTTPBearer()
        def user(token=Depends(bearer)): ...

        app = FastAPI()
        admin = APIRouter(dependencies=[Depends(bearer)])
        lost = APIRouter()

        @app.get("/me")
        def me(who=Depends(user)): ...
        @app.get("/open")
        def public(): ...
        @admin.get("/users")
        def users(): ...
        @lost.get("/lost")
        def unmounted(): ...

        app.include_router(admin)
        "#,
        "
        kind:route in:site.py not-reaches:login_required
        kind:route in:site.py not-decorator:login_required
        kind:route in:api.py not-reaches:bearer
        kind:route in:api.py not-reaches:HTTPBearer
        kind:route in:api.py not-reaches:user
        ",
        expect![[r#"
            kind:route in:site.py not-reaches:login_required => GET /above, GET /bare, GET /item, GET /on-error?
            kind:route in:site.py not-decorator:login_required => GET /above, GET /on-error, GET /wrapped, GET /bare, GET /item
            kind:route in:api.py not-reaches:bearer => GET /open, GET …/lost
            kind:route in:api.py not-reaches:HTTPBearer => GET /open, GET …/lost
            kind:route in:api.py not-reaches:user => GET /open, GET /users, GET …/lost
        "#]],
    );
}

#[test]
fn in_django() {
    check_matches(
        r#"
        //- manage.py
        import os
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        //- settings.py
        ROOT_URLCONF = "urls"
        MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
        //- urls.py
        from django.contrib.auth.decorators import login_required
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.urls import include, path
        from django.utils.decorators import method_decorator
        from django.views import View
        from rest_framework import routers, viewsets
        from rest_framework.decorators import action, api_view
        from rest_framework.permissions import AllowAny, BasePermission, IsAuthenticated

        def plain(request): ...

        class Signed(LoginRequiredMixin, View): ...
        class Mixed(Signed):
            def get(self, request): ...

        @method_decorator(login_required, name="post")
        class Half(View):
            def get(self, request): ...
            def post(self, request): ...

        class IsOwner(BasePermission):
            def has_permission(self, request, view): ...

        class Notes(viewsets.ViewSet):
            def list(self, request): ...
            @action(detail=False, permission_classes=[AllowAny])
            def shared(self, request): ...

        class Files(viewsets.ViewSet):
            permission_classes = [IsOwner & IsAuthenticated]
            def list(self, request): ...

        @api_view(["GET"])
        def stats(request): ...

        class Router(routers.DefaultRouter):
            def extend(self, other): ...
        router = Router()
        router.register("notes", Notes)
        router.register("files", Files)
        router.extend(None)

        urlpatterns = [
            path("wrapped", login_required(plain)),
            path("bare", plain),
            path("mixed", Mixed.as_view()),
            path("half", Half.as_view()),
            path("stats", stats),
            path("api/", include(router.urls)),
        ]
        "#,
        "
        kind:route not-reaches:login_required,LoginRequiredMixin,IsAuthenticated
        kind:route reaches:IsOwner
        kind:route not-reaches:CsrfViewMiddleware
        ",
        expect![[r#"
            kind:route not-reaches:login_required,LoginRequiredMixin,IsAuthenticated => GET /api/notes/shared/, ANY /bare, GET /half
            kind:route reaches:IsOwner => GET /api/files/
            kind:route not-reaches:CsrfViewMiddleware =>
        "#]],
    );
}

#[test]
fn in_express_go_and_java() {
    check_matches(
        r#"
        //- app.js
        const express = require("express");
        const passport = require("passport");
        const cp = require("child_process");
        const signedIn = passport.authenticate("jwt");
        const withUser = (handler) => (req, res) => handler(req, res);
        function list(req, res, next) { next(); }

        const app = express();
        app.get("/js/open", (req, res) => res.send(cp.execSync("date")));
        app.get("/js/named", list);
        app.get("/js/own", passport.authenticate("jwt"), (req, res) => res.end());
        app.get("/js/wrapped", withUser(list));
        app.use(signedIn);
        app.get("/js/later", (req, res) => res.end());
        //- go.mod
        module example.com/shop
        //- main.go
        package main

        import "net/http"

        func permit(next http.HandlerFunc, right string) http.HandlerFunc {
            return func(w http.ResponseWriter, r *http.Request) { next(w, r) }
        }
        func show(w http.ResponseWriter, r *http.Request) {}

        func main() {
            mux := http.NewServeMux()
            mux.HandleFunc("GET /go/open", show)
            mux.HandleFunc("GET /go/permitted", permit(show, "read"))
        }
        //- src/main/java/shop/Orders.java
        package shop;

        import jakarta.annotation.security.PermitAll;
        import jakarta.annotation.security.RolesAllowed;
        import jakarta.ws.rs.GET;
        import jakarta.ws.rs.Path;

        @Path("/java")
        @RolesAllowed("user")
        class Orders {
            @GET @Path("/own") String own() { return ""; }
            @GET @Path("/open") @PermitAll String open() { return ""; }
        }
        "#,
        "
        kind:route in:/js not-reaches:passport.authenticate
        kind:route in:/js reaches:signedIn
        kind:route reaches:withUser
        kind:route reaches:child_process.*
        kind:route in:/go not-reaches:permit
        kind:route name:show
        kind:route in:/java not-reaches:RolesAllowed
        ",
        expect![[r#"
            kind:route in:/js not-reaches:passport.authenticate => GET /js/open, GET /js/named, GET /js/wrapped
            kind:route in:/js reaches:signedIn => GET /js/later
            kind:route reaches:withUser => GET /js/wrapped
            kind:route reaches:child_process.* => GET /js/open
            kind:route in:/go not-reaches:permit => GET /go/open
            kind:route name:show => GET /go/open, GET /go/permitted
            kind:route in:/java not-reaches:RolesAllowed => GET /java/open
        "#]],
    );
}

#[test]
fn a_request_to_a_guarded_route_is_no_guard() {
    check_matches(
        r#"
        //- app.js
        const app = require("express")();
        function auth(request, response, next) { next(); }
        app.get("/api/me", auth, (request, response) => response.json({}));
        function page() { return fetch("/api/me"); }
        app.get("/page", page);
        "#,
        "
        kind:route reaches:auth
        kind:route not-reaches:auth
        ",
        expect![[r#"
            kind:route reaches:auth => GET /api/me, GET /page
            kind:route not-reaches:auth => GET /page?
        "#]],
    );
}

#[test]
fn a_handler_that_is_not_in_the_map_may_have_any_guard() {
    check_matches(
        r#"
        //- urls.py
        from django.contrib.auth.decorators import login_required
        from django.urls import path
        import plugin

        @login_required
        def guarded(request): ...
        def bare(request): ...

        urlpatterns = [path("guarded", guarded), path("bare", bare), path("other", plugin.view)]
        "#,
        "
        kind:route not-reaches:login_required
        kind:route not-decorator:login_required
        ",
        expect![[r#"
            kind:route not-reaches:login_required => ANY …/bare, ANY …/other?
            kind:route not-decorator:login_required => ANY …/bare, ANY …/other?
        "#]],
    );
}

#[test]
fn an_overload_has_the_check_of_the_one_that_it_calls() {
    check_matches(
        r#"
        //- src/main/java/Orders.java
        @jakarta.ws.rs.Path("orders")
        class Orders {
            void check() {}
            @jakarta.ws.rs.GET void list(int count) { check(); }
            @jakarta.ws.rs.HEAD void list() { list(0); }
            @jakarta.ws.rs.POST void add() {}
        }
        "#,
        "kind:route not-reaches:check",
        expect![[r#"
            kind:route not-reaches:check => POST /orders
        "#]],
    );
}

#[test]
fn a_chain_that_starts_at_a_hook_is_a_gap() {
    let fixture = r#"
        //- app.py
        import os, flask, pluggy
        app = flask.Flask(__name__)
        @app.get("/")
        def index(): ...
        @pluggy.HookimplMarker("app")
        def on_upload(): os.system("ls")
    "#;
    Workspace::new(fixture).check(
        "find --where 'kind:route reaches:os.system'",
        expect![[r#"
        no matches

        gap: chains start at 1 function that a decorator may register for unseen callers, such as app.py::on_upload
    "#]],
    );
}

#[test]
fn middleware_that_clears_all_routes_is_named() {
    let fixture = r#"
        //- site.py
        from flask import Flask
        app = Flask(__name__)

        def is_signed_in(): ...

        @app.before_request
        def note_user(): print(is_signed_in())

        @app.get("/a")
        def a(): ...
        @app.get("/b")
        def b(): ...
    "#;
    Workspace::new(fixture).check(
        "find --where 'kind:route not-reaches:is_signed_in'",
        expect![[r#"
            no matches

            gap: one middleware clears nearly all routes, though it may let requests pass: note_user → is_signed_in; `not-decorator:` and `not-calls:` ask for a route's own
        "#]],
    );
}
