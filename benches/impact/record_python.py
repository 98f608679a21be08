#!/usr/bin/env python3
"""Record which functions each test of a Python package or application executes, and write its gold file.

Run it in the root of a copy of the code, with a Python that has pytest and the dependencies, and that imports
this copy. After collection every test function runs in a forked process of its own, so it pays for all of its
fixtures and finds no cache warmed by another test. Arguments after `--` go to pytest (default: tests).
"""

import argparse
import ast
import gc
import inspect
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from types import CodeType, FrameType

import pytest
from _pytest.runner import runtestprotocol

from goldfile import Place, write_gold

Function = ast.FunctionDef | ast.AsyncFunctionDef
ROOT = Path.cwd().resolve()
NOT_SAMPLED = ("*/tests/*", "*/tests.py", "*/test_*.py", "*/conftest.py", "*/migrations/*", "*/alembic/*")
TIMEOUT_SECONDS = 300


@cache
def definitions(file: str) -> dict[tuple[int, str], Function]:
    """The functions of `file`, keyed as code objects describe them: (first line with decorators, name)."""
    nodes = [node for node in ast.walk(ast.parse(Path(file).read_bytes())) if isinstance(node, Function)]
    return {(min(part.lineno for part in [node, *node.decorator_list]), node.name): node for node in nodes}


def definition(code: CodeType) -> Function | None:
    if not Path(code.co_filename).is_relative_to(ROOT):
        return None
    return definitions(code.co_filename).get((code.co_firstlineno, code.co_name))


def function_place(code: CodeType) -> Place | None:
    """Where `code` is: the first statement of its own. None for lambdas, comprehensions and class bodies."""
    if not (node := definition(code)):
        return None
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    own = [statement for statement in body if not isinstance(statement, Function | ast.ClassDef)] or node.body
    return Place(os.path.relpath(code.co_filename, ROOT), own[0].lineno, code.co_qualname.replace("<locals>.", ""))


def test_place(item: pytest.Item) -> Place | None:
    """Where the test is written. None if no `def` bears its name (doctests, tests made at run time)."""
    if not isinstance(item, pytest.Function):
        return None
    code = getattr(inspect.unwrap(item.function), "__code__", None)
    if code is None or code.co_name != item.originalname or not (node := definition(code)):
        return None
    return Place(os.path.relpath(code.co_filename, ROOT), node.lineno, node.name)


@contextmanager
def watching(is_settled: Callable[[FrameType], bool]) -> Iterator[None]:
    """Show each call, in any thread, to `is_settled`, which says whether later calls of that code may go unseen."""
    if sys.version_info >= (3, 12):
        # Unlike a profile function, this costs nothing in code that is settled, such as the framework's.
        monitoring = sys.monitoring
        tool, start = monitoring.PROFILER_ID, monitoring.events.PY_START
        monitoring.use_tool_id(tool, "record_python")
        monitoring.register_callback(tool, start, lambda *_: is_settled(sys._getframe(1)) and monitoring.DISABLE)
        monitoring.restart_events()
        monitoring.set_events(tool, start)
        yield
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)
    else:

        def profile(frame: FrameType, event: str, _: object) -> None:
            if event == "call":
                is_settled(frame)

        threading.setprofile(profile)
        sys.setprofile(profile)
        yield
        sys.setprofile(None)


@contextmanager
def set_up_once(session: pytest.Session, fixtures: list[str]) -> Iterator[None]:
    """Hold fixtures of session scope, so that a forked process neither repeats them nor tears them down."""
    item = next(item for item in session.items if isinstance(item, pytest.Function))
    state = session._setupstate
    state.stack[session] = ([], None)
    for name in fixtures:
        item._request.getfixturevalue(name)
    teardown = state.stack.pop(session)
    yield
    state.stack[session] = teardown
    state.teardown_exact(None)


class Recorder:
    """A pytest plugin that replaces the test loop."""

    def __init__(self, files: set[str], shared_fixtures: list[str]) -> None:
        self.files = files
        self.shared_fixtures = shared_fixtures
        self.codes: dict[int, CodeType] = {}
        self.ran: dict[Place, set[Place]] = {}
        self.left_out: Counter[str] = Counter()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for file in self.files:
            definitions(file)  # parsed once here instead of once in every child
        cases = defaultdict(list)
        for item in session.items:
            if place := test_place(item):
                cases[place].append(item)
            else:
                self.left_out["no definition"] += 1
        if not cases:
            return True
        with set_up_once(session, self.shared_fixtures):
            gc.freeze()  # or each child's first collection copies the whole heap
            for place, items in cases.items():
                outcome, functions = self.in_child(items)
                print(f"{outcome} {place.path}:{place.line} {place.name}", file=sys.stderr)
                if outcome == "passed":
                    self.ran[place] = functions
                else:
                    self.left_out[outcome] += 1
        return True

    def in_child(self, items: list[pytest.Item]) -> tuple[str, set[Place]]:
        # A file, since a pipe would stay open for as long as any process that the test leaves behind.
        with tempfile.TemporaryFile() as file:
            if (child := os.fork()) == 0:
                try:
                    signal.alarm(TIMEOUT_SECONDS)
                    file.write(pickle.dumps(self.run(items)))
                    file.flush()
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            file.seek(0)
            answer = file.read()
        return pickle.loads(answer) if answer else ("failed", set())

    def run(self, items: list[pytest.Item]) -> tuple[str, set[Place]]:
        passed = []
        for item in items:
            self.codes.clear()
            with watching(self.note):
                outcomes = {report.outcome for report in runtestprotocol(item, log=False, nextitem=None)}
            if "failed" in outcomes:
                return "failed", set()
            if outcomes == {"passed"}:
                passed.append(list(self.codes.values()))
        places = {function_place(code) for codes in passed for code in codes}
        return "passed" if passed else "skipped", {place for place in places if place}

    def note(self, frame: FrameType) -> bool:
        """Record a call. False if it did not count, though a later call of the same code may."""
        code = frame.f_code
        if code.co_filename not in self.files or id(code) in self.codes:
            return True
        if self.is_importing(frame):
            return False
        self.codes[id(code)] = code
        return True

    def is_importing(self, frame: FrameType | None) -> bool:
        while frame and not (frame.f_code.co_name == "<module>" and frame.f_code.co_filename in self.files):
            frame = frame.f_back
        return frame is not None


def source_files(packages: list[Path], excluded: list[str]) -> set[str]:
    """The files whose functions are recorded."""
    files = (file for package in packages for file in ([package] if package.is_file() else package.rglob("*.py")))
    patterns = [*NOT_SAMPLED, *(f"/{pattern}" for pattern in excluded)]
    return {
        str(file.resolve())
        for file in files
        if not any(fnmatch(f"/{os.path.relpath(file, ROOT)}", pattern) for pattern in patterns)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="for example pypi:flask@3.0.3")
    parser.add_argument("packages", type=Path, nargs="+", help="the code under test, for example src/flask")
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="GLOB",
        help="paths that are not sampled, besides tests and migrations; may be repeated",
    )
    parser.add_argument(
        "--once",
        action="append",
        default=[],
        metavar="FIXTURE",
        help="a fixture of session scope that is set up before the forks and counts for no test, "
        "for example django_db_setup; may be repeated",
    )
    parser.add_argument("--chdir", type=Path, default=ROOT, metavar="DIR", help="where pytest runs (default: here)")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="folder for the gold file")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    pytest_arguments = sys.argv[split + 1 :] or ["tests"]
    recorder = Recorder(source_files(args.packages, args.exclude), args.once)
    with chdir(args.chdir):
        pytest.main(["-q", "-p", "no:cacheprovider", *pytest_arguments], plugins=[recorder])
    if not recorder.ran:
        raise SystemExit("no test passed")
    write_gold(args.out, args.corpus, "python", recorder.ran, dict(recorder.left_out))


if __name__ == "__main__":
    main()
