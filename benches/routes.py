#!/usr/bin/env python3
"""The route map against the table that a framework builds when it runs (making gold: routes/README.md).

A gold row is {"method", "pattern", "handler"}. A route is right if all three agree.

  method   Upper case, or null for any, as for a plain Django function view.
  pattern  Whole. The names and converters of parameters are ignored, so {id}, {id:int} and {*rest} agree. A slash at
           the end counts, unless the row has "is_slash_optional": the framework then serves both spellings.
  handler  PATH::Qualified.name. A bare PATH stands for an inline closure, and accepts any symbol of that file.
           A class-based view has one route for each HTTP method. Its handler is the method if the class or a base in
           the workspace defines it (get, list, an @action), and otherwise the class.

What a library both registers and handles is not gold: documentation pages, the admin site, static files, automatic
HEAD and OPTIONS, and the format suffixes and API root of Django's REST framework. Routes with a null handler are
ignored on both sides, and so are found routes that are declared in test code. A route that is not `is_whole` is
scored like any other.

A row {"client": "PATH::symbol", "method", "pattern"} is a request to the route with that method and pattern. It is
found if an edge `via` request that is not `possible` leads there from the client, or from one of the row's optional
"callers", which were on the stack above it. Edges from symbols that no row names are not judged, as that code may not
have run.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from driver import LODEMAP, Json

PARAMETER = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")
NAMESAKE_SUFFIX = re.compile(r"[@#(].*")
TEST_CODE = re.compile(
    r"(^|/)(tests?|__tests__|e2e|testdata)/|(^|/)(test_[^/]*|tests|conftest)\.py$|_test\.(go|py)$|[.-](test|spec)\.\w+$"
)


class Fact(NamedTuple):
    """A route with its handler, or a request with its client."""

    method: str
    pattern: str
    symbol: str

    def __str__(self) -> str:
        return f"{self.method} {self.pattern}  {self.symbol}"


@dataclass
class Score:
    gold: int
    found: int
    missed: list[str]
    false: list[str]

    @property
    def precision(self) -> float:
        return 1 - len(self.false) / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return 1 - len(self.missed) / self.gold if self.gold else 0.0


def fact(method: str | None, pattern: str, symbol: str) -> Fact:
    path, separator, name = symbol.partition("::")
    return Fact(method or "ANY", PARAMETER.sub("{}", pattern), path + separator + NAMESAKE_SUFFIX.sub("", name))


def spellings(row: Json, symbol: str) -> set[Fact]:
    patterns = {row["pattern"]}
    if row.get("is_slash_optional"):
        stem = row["pattern"].rstrip("/")
        patterns |= {stem, f"{stem}/"}
    return {fact(row["method"], pattern, symbol) for pattern in patterns}


def compare(gold: dict[Fact, set[Fact]], found: dict[Fact, str]) -> Score:
    """`gold` has the answers that find each fact, and `found` a description of each answer."""
    true = {answer for answers in gold.values() for answer in answers}
    missed = [str(wanted) for wanted, answers in gold.items() if answers.isdisjoint(found)]
    false = [description for answer, description in found.items() if answer not in true]
    return Score(len(gold), len(found), sorted(missed), sorted(false))


def score_routes(rows: list[Json], routes: list[Json]) -> Score:
    gold = {
        fact(row["method"], row["pattern"], row["handler"]): spellings(row, row["handler"])
        for row in rows
        if row["handler"]
    }
    true = {answer for answers in gold.values() for answer in answers}
    found = {}
    for route in routes:
        handler = route.get("handler")
        if not handler or TEST_CODE.search(route["path"]):
            continue
        answer = fact(route.get("method"), route["pattern"], handler["id"])
        closure = answer._replace(symbol=handler["path"])
        remark = "" if route.get("is_whole", True) else ", not whole"
        found[closure if closure in true else answer] = f"{answer}  ({route['path']}:{route['line']}{remark})"
    return compare(gold, found)


def score_requests(rows: list[Json], export: list[Json]) -> Score:
    gold: dict[Fact, set[Fact]] = {}
    for row in rows:
        stack = [row["client"], *row.get("callers", [])]
        # Tests that share a helper count apart, since each of them names its own URL.
        answers = gold.setdefault(fact(row["method"], row["pattern"], stack[-1]), set())
        for client in stack:
            answers |= spellings(row, client)
    judged = {answer.symbol for answers in gold.values() for answer in answers}
    found = {}
    for edge in export:
        if edge.get("via") != "request" or edge["confidence"] == "possible":
            continue
        method, _, pattern = edge["to"].partition("::")[2].partition(" ")
        answer = fact(method, re.sub(r"#\d+$", "", pattern), edge["from"])
        if answer.symbol in judged:
            found[answer] = f"{answer}  ({edge['confidence']})"
    return compare(gold, found)


def measure(application: Path, gold: Path) -> Iterator[tuple[str, Score]]:
    rows = [json.loads(line) for line in gold.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"LODEMAP_CACHE_DIR": f"{scratch}/cache", "LODEMAP_DATA_DIR": f"{scratch}/data"}

        def output(*arguments: str) -> bytes:
            command = [LODEMAP, "-C", str(application), *arguments]
            return subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout

        output("index", "--json")
        if routes := [row for row in rows if "client" not in row]:
            answer = json.loads(output("explore", "--view", "routes", "--json", "--limit", "0"))
            yield "routes", score_routes(routes, answer.get("routes", []))
        if requests := [row for row in rows if "client" in row]:
            export = [json.loads(line) for line in output("export", "--format", "jsonl").splitlines()]
            yield "requests", score_requests(requests, export)


def print_line(name: str, unit: str, score: Score) -> None:
    print(f"{name:24}{unit:9}{score.gold:6}{score.found:6}{score.precision:7.3f}{score.recall:7.3f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path, nargs="+", metavar="APP_DIR GOLD")
    parser.add_argument("--show", action="store_true", help="list what is missed and what is false")
    args = parser.parse_args()
    if len(args.pairs) % 2:
        parser.error("give a gold file after each application")

    print(f"{'':33}{'gold':>6}{'found':>6}{'P':>7}{'R':>7}")
    totals: dict[str, Score] = {}
    for application, gold in zip(args.pairs[::2], args.pairs[1::2], strict=True):
        for unit, score in measure(application, gold):
            print_line(application.resolve().name, unit, score)
            if args.show:
                sys.stdout.writelines(f"  missed {line}\n" for line in score.missed)
                sys.stdout.writelines(f"  false  {line}\n" for line in score.false)
            total = totals.setdefault(unit, Score(0, 0, [], []))
            total.gold += score.gold
            total.found += score.found
            total.missed += score.missed
            total.false += score.false
    for unit, total in totals.items():
        print_line("all, pooled", unit, total)
    return 0


if __name__ == "__main__":
    sys.exit(main())
