"""A pytest plugin that records the requests of Django's or Starlette's test client.

`PYTHONPATH=benches/routes TRACE_ROOT=ROOT TRACE_OUTPUT=FILE pytest -p trace_requests`
"""

import importlib
import importlib.util
import inspect
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from python_routes import Route, Workspace, django_pattern

# The test's code does not name the URL that these request.
REDIRECTORS = {"_handle_redirects", "_follow_redirect", "assertRedirects"}
workspace = Workspace(Path(os.environ["TRACE_ROOT"]))
rows: set[str] = set()


def pytest_sessionstart() -> None:
    if importlib.util.find_spec("django"):
        watch(importlib.import_module("django.test").Client, django_route)
    elif importlib.util.find_spec("fastapi"):
        watch(importlib.import_module("starlette.testclient").TestClient, fastapi_route)


def pytest_sessionfinish() -> None:
    Path(os.environ["TRACE_OUTPUT"]).write_text("".join(f"{row}\n" for row in sorted(rows)))


def watch(client_class: Any, route_of: Callable[[Any, Any], Route | None]) -> None:
    send = client_class.request

    def request(client: Any, *arguments: Any, **options: Any) -> Any:
        response = send(client, *arguments, **options)
        route = route_of(client, response)
        if route and workspace.symbol(route.handler) and (stack := workspace_stack()):
            row = {"client": stack[0], "method": route.method, "pattern": route.pattern, "callers": stack[1:]}
            rows.add(json.dumps(row))
        return response

    client_class.request = request


def workspace_stack() -> list[str]:
    """The workspace's functions that are running, innermost first."""
    stack = []
    frame = inspect.currentframe()
    while frame:
        code = frame.f_code
        if code.co_name in REDIRECTORS:
            return []
        if Path(code.co_filename).is_relative_to(workspace.root):
            path = Path(code.co_filename).relative_to(workspace.root)
            stack.append(f"{path}::{code.co_qualname.replace('.<locals>', '')}")
        frame = frame.f_back
    return stack


def django_route(client: Any, response: Any) -> Route | None:
    request = response.wsgi_request
    if not (match := request.resolver_match):
        return None
    pattern = "/" + "".join(django_pattern(entry.pattern) for entry in match.tried[-1])
    for method, handler in workspace.django_handlers(match.func):
        if method in (None, request.method):
            return Route(method, pattern.removesuffix("?"), handler)
    return None


def fastapi_route(client: Any, response: Any) -> Route | None:
    request = response.request
    for route in workspace.fastapi(client.app.routes):
        regex = re.sub(r"\{.*?\}", "[^/]+", re.sub(r"\{\*.*?\}", ".*", route.pattern))
        if route.method == request.method and re.fullmatch(regex, request.url.path):
            return route
    return None
