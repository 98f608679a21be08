"""Prints the routes of a Django, FastAPI or Flask application: `python python_routes.py ROOT FRAMEWORK TARGET`.

TARGET is Django's settings module, or else MODULE:EXPRESSION, such as `shop.main:app` or `shop:create_app()`.
Run it with the application's interpreter, which must keep its libraries outside ROOT.
"""

import contextlib
import importlib
import inspect
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

AUTOMATIC = {"HEAD", "OPTIONS"}
FORMAT_SUFFIX = re.compile(r"\.\(\?P<format>|<drf_format_suffix")
REGEX_GROUP = re.compile(r"\((?:[^()]|\([^()]*\))*\)")


class Route(NamedTuple):
    method: str | None
    pattern: str
    handler: Any
    is_slash_optional: bool = False


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def symbol(self, definition: Any) -> str | None:
        """The id of a function, a class or an instance's class, or None if a library defines it."""
        definition = inspect.unwrap(definition)
        if not inspect.isroutine(definition) and not inspect.isclass(definition):
            definition = type(definition)
        try:
            path = Path(inspect.getfile(definition)).resolve().relative_to(self.root)
        except (TypeError, ValueError):
            return None
        name = definition.__qualname__.replace(".<locals>", "")
        return str(path) if name.endswith("<lambda>") else f"{path}::{name}"

    def member(self, view: type, name: str) -> Any:
        """The method if the workspace defines it, and otherwise the class."""
        method = getattr(view, name, None)
        # Django's method_decorator copies a library's method into the class, and unwrapping sees through that.
        return method if method and self.symbol(method) else view

    def django(self, entries: Iterable[Any], prefix: str = "/") -> Iterator[Route]:
        for entry in entries:
            pattern = prefix + django_pattern(entry.pattern)
            if hasattr(entry, "url_patterns"):
                yield from self.django(entry.url_patterns, pattern)
            elif not FORMAT_SUFFIX.search(str(entry.pattern)):
                for method, handler in self.django_handlers(entry.callback):
                    yield Route(method, pattern.removesuffix("?"), handler, pattern.endswith("/?"))

    def django_handlers(self, callback: Any) -> Iterator[tuple[str | None, Any]]:
        view = getattr(callback, "cls", None) or getattr(callback, "view_class", None)
        if view is None:
            yield None, callback
            return
        actions = getattr(callback, "actions", None) or {name: name for name in view.http_method_names}
        for verb, name in actions.items():
            if verb not in view.http_method_names or not hasattr(view, name):
                continue
            handler = self.member(view, name)
            if verb.upper() in AUTOMATIC and (handler is view or name == actions.get("get")):
                continue
            if view.__qualname__ == "WrappedAPIView":  # @api_view keeps the function only in a closure.
                handler = inspect.getclosurevars(getattr(view, name)).nonlocals["func"]
            yield verb.upper(), handler

    def fastapi(self, entries: Iterable[Any], prefix: str = "") -> Iterator[Route]:
        # Newer releases keep included routers as a tree, and have this function to flatten it.
        flatten = getattr(importlib.import_module("fastapi.routing"), "iter_route_contexts", iter)
        for entry in flatten(entries):
            pattern = prefix + re.sub(r"\{(\w+):path\}", r"{*\1}", entry.path)
            if endpoint := getattr(entry, "endpoint", None):
                for method in sorted(getattr(entry, "methods", None) or ["GET"]):
                    yield Route(method, pattern, endpoint)
            else:
                yield from self.fastapi(getattr(entry, "routes", []), pattern)

    def flask(self, application: Any) -> Iterator[Route]:
        for rule in application.url_map.iter_rules():
            function = application.view_functions[rule.endpoint]
            view = getattr(function, "view_class", None)
            for method in sorted(rule.methods):
                if method == "HEAD" and "GET" in rule.methods:
                    continue
                if method == "OPTIONS" and rule.provide_automatic_options:
                    continue
                handler = self.member(view, method.lower()) if view else function
                yield Route(method, braces(rule.rule), handler, not rule.strict_slashes)


def braces(pattern: str) -> str:
    return re.sub(r"<(?:[^<>]*:)?(\w+)>", r"{\1}", re.sub(r"<path:(\w+)>", r"{*\1}", pattern))


def django_pattern(pattern: Any) -> str:
    if type(pattern).__name__ != "RegexPattern":
        return braces(str(pattern))

    def parameter(group: re.Match[str]) -> str:
        name = re.match(r"\(\?P<(\w+)>", group[0])
        return f"{{{name[1] if name else '_'}}}"

    text = REGEX_GROUP.sub(parameter, str(pattern))
    return text.removeprefix("^").removesuffix("$").removesuffix(r"\Z").replace("\\", "")


def load(workspace: Workspace, framework: str, target: str) -> Iterator[Route]:
    if framework == "django":
        os.environ["DJANGO_SETTINGS_MODULE"] = target
        importlib.import_module("django").setup()
        return workspace.django(importlib.import_module("django.urls").get_resolver().url_patterns)
    module, _, expression = target.partition(":")
    application = eval(expression, vars(importlib.import_module(module)))
    return workspace.flask(application) if framework == "flask" else workspace.fastapi(application.routes)


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[2] not in ("django", "fastapi", "flask"):
        raise SystemExit(__doc__)
    workspace = Workspace(Path(sys.argv[1]))
    sys.path.insert(0, os.getcwd())
    with contextlib.redirect_stdout(sys.stderr):
        routes = list(load(workspace, sys.argv[2], sys.argv[3]))
    for route in routes:
        if handler := workspace.symbol(route.handler):
            print(json.dumps(route._replace(handler=handler)._asdict()))


if __name__ == "__main__":
    main()
