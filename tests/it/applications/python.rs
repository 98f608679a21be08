//! The routes and the clients of Python's frameworks.

use expect_test::expect;

use super::check_routes;

#[test]
fn fastapi_follows_nested_routers_and_a_prefix_in_settings() {
    check_routes(
        r#"
        //- app/config.py
        class Settings:
            API: str = "/api/v1"
        settings = Settings()
        //- app/main.py
        import fastapi as web
        from app.config import settings
        from app.users import router as users

        api = web.APIRouter()
        api.include_router(users, prefix="/users")
        app = web.FastAPI()
        app.include_router(api, prefix=settings.API)

        @app.middleware("http")
        def timing(request, call_next): ...
        //- app/users.py
        from typing import Annotated
        from fastapi import APIRouter, Depends

        def current_user(): ...
        User = Annotated[str, Depends(current_user)]
        router = APIRouter()

        @router.get("/me")
        def me(user: User): ...

        @router.api_route("/{id}", methods=["GET", "PUT"])
        def one(id: int): ...
        //- tool.py
        import httpx
        import requests

        def whoami():
            return requests.get("http://localhost:8000/api/v1/users/me")

        def rename(id):
            return httpx.Client(base_url="/api/v1").put(f"/users/{id}")
        "#,
        expect![[r#"
            GET /api/v1/users/me -> me [current_user timing] <- whoami
            GET /api/v1/users/{id} -> one [timing]
            PUT /api/v1/users/{id} -> one [timing] <- rename
        "#]],
    );
}

#[test]
fn an_unknown_prefix_is_said_and_not_guessed() {
    check_routes(
        r#"
        //- main.py
        import os
        from fastapi import APIRouter, FastAPI

        app, mounted, loose = FastAPI(), APIRouter(), APIRouter()
        app.include_router(mounted, prefix=os.environ["PREFIX"])

        @mounted.get("/mounted")
        def first(): ...

        @loose.get("/loose")
        def second(): ...
        "#,
        expect![[r#"
            GET …/loose -> second
            GET …/mounted -> first
        "#]],
    );
}

#[test]
fn a_namesake_of_a_framework_has_no_routes() {
    check_routes(
        r#"
        //- main.py
        class FastAPI:
            def get(self, path): ...

        app = FastAPI()

        @app.get("/orders")
        def orders(): ...
        "#,
        expect![""],
    );
}

#[test]
fn flask_follows_blueprints_views_and_their_names() {
    check_routes(
        r#"
        //- blog/__init__.py
        from flask import Flask
        from blog.posts import posts

        def create_app():
            app = Flask(__name__)
            app.register_blueprint(posts, url_prefix="/posts")
            return app
        //- blog/posts.py
        from flask import Blueprint, url_for
        from flask.views import MethodView

        posts = Blueprint("posts", __name__)

        @posts.before_request
        def sign_in(): ...

        @posts.route("/")
        @posts.route("/page/<int:page>")
        def index(page=1): ...

        class Post(MethodView):
            def get(self, id): ...
            def post(self, id):
                return url_for("posts.index")

        posts.add_url_rule("/<int:id>", view_func=Post.as_view("post"))
        //- tests/test_posts.py
        from blog import create_app

        def test_post():
            create_app().test_client().post("/posts/3")
        "#,
        expect![[r#"
            GET /posts/ -> index [sign_in] <- Post.post
            GET /posts/page/{page} -> index [sign_in] <- Post.post
            GET /posts/{id} -> Post.get [sign_in]
            POST /posts/{id} -> Post.post [sign_in] <- test_post
        "#]],
    );
}

#[test]
fn django_follows_includes_namespaces_and_view_sets() {
    check_routes(
        r#"
        //- site_/settings.py
        ROOT_URLCONF = "site_.urls"
        MIDDLEWARE = ["site_.audit.audit"]
        //- site_/audit.py
        def audit(get_response): ...
        //- site_/urls.py
        from django.urls import include, path

        urlpatterns = [path("shop/", include("shop.urls"))]
        //- shop/urls.py
        from django.urls import include, path, re_path
        from rest_framework.routers import DefaultRouter
        from shop import views

        router = DefaultRouter()
        router.register("orders", views.Orders, basename="order")
        app_name = "shop"
        urlpatterns = [
            path("cart/<int:id>/", views.Cart.as_view(), name="cart"),
            re_path(r"^year/(?P<year>[0-9]{4})/$", views.year),
            path("api/", include(router.urls)),
        ]
        //- shop/views.py
        from django.views import View
        from rest_framework import viewsets
        from rest_framework.decorators import action

        def year(request, year): ...

        class Cart(View):
            def get(self, request, id): ...

        class Orders(viewsets.ReadOnlyModelViewSet):
            def list(self, request): ...

            @action(detail=True, methods=["post"])
            def pay(self, request, pk): ...
        //- shop/tests.py
        from django.test import TestCase
        from django.urls import reverse

        class Visits(TestCase):
            def test_cart(self):
                self.client.get(reverse("shop:cart", args=[1]))

            def test_pay(self):
                self.client.post("/shop/api/orders/1/pay/")
        "#,
        expect![[r#"
            GET /shop/api/orders/ -> Orders.list [audit]
            GET /shop/api/orders/{pk}/ -> Orders [audit]
            POST /shop/api/orders/{pk}/pay/ -> Orders.pay [audit] <- Visits.test_pay
            GET /shop/cart/{id}/ -> Cart.get [audit] <- Visits.test_cart
            ANY /shop/year/{year}/ -> year [audit]
        "#]],
    );
}

#[test]
fn a_router_that_adds_to_its_urls_is_still_mounted() {
    check_routes(
        r#"
        //- settings.py
        ROOT_URLCONF = "urls"
        //- urls.py
        from django.urls import include, path
        from rest_framework import mixins, routers, viewsets

        class Router(routers.SimpleRouter):
            @property
            def urls(self):
                return super().urls + [path("status", status)]

        class Notes(mixins.ListModelMixin, viewsets.GenericViewSet): ...

        def status(request): ...

        router = Router()
        router.register("notes", Notes)
        urlpatterns = [path("api/", include(router.urls))]
        "#,
        expect![[r#"
            GET /api/notes/ -> Notes
            ANY /api/status -> status
        "#]],
    );
}

#[test]
fn what_only_a_test_mounts_is_not_listed() {
    check_routes(
        r#"
        //- main.py
        from fastapi import APIRouter, FastAPI

        router = APIRouter()

        @router.get("/{1}/{0}".format("users", "v1"))
        def users(): ...

        FastAPI().include_router(router, prefix="/api")
        //- test_main.py
        from fastapi import FastAPI
        from fastapi.testclient import TestClient
        from main import router

        def test_users():
            TestClient(FastAPI().include_router(router)).get(f"{BASE}/v1/users")
        "#,
        expect![[r#"
            GET /api/v1/users -> users <- test_users
        "#]],
    );
}

#[test]
fn a_view_is_guarded_by_the_default_policies_and_by_its_own_hooks() {
    check_routes(
        r#"
        //- manage.py
        import os
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        //- settings.py
        ROOT_URLCONF = "urls"
        REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["urls.Token"]}
        //- urls.py
        from django.urls import path
        from other_package import LoginView
        from rest_framework.generics import ListAPIView

        class Token:
            def authenticate(self, request): ...

        class Notes(ListAPIView):
            def get_queryset(self): ...

        class Login(LoginView):
            def post(self, request): ...

        urlpatterns = [path("notes", Notes.as_view()), path("login", Login.as_view())]
        "#,
        expect![[r#"
            GET /login -> Login
            POST /login -> Login.post
            PUT /login -> Login
            GET /notes -> Notes [Notes.get_queryset Token.authenticate]
        "#]],
    );
}
