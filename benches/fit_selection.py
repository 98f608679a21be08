#!/usr/bin/env python3
"""Fit the weights by which `lodemap impact` selects tests to the traced suites that impact.py scores it on.

The objective is RECALL_WEIGHT * recall - share + hit@10, with each figure as impact.py defines it, averaged over the
suites. By default, a point of recall is worth ten of share. The applications, and each language's libraries, pay
more for a share above their limit.

The search is coordinate descent from the table. It multiplies or divides one number at a time for as long as that
gains, by a factor that shrinks with each round. "Held out" scores each suite with the numbers of a search that left it
out. That search starts from the table too, so the figures flatter a suite on which the table was already tuned.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import impact
from corpus import fetch
from impact import Json

Figures = dict[str, float]
WEIGHTS = Path(__file__).parent.parent / "crates/analysis/src/selection/weights.txt"
ENTRY = re.compile(r"^([\w.]+)( +)([\d.]+)", re.MULTILINE)
FIRST_FACTOR = 2.0
# A smaller gain is one or two functions' luck, and no reason to move a number.
LEAST_GAIN = 0.002
SHARE_LIMITS = {"applications": 0.38, "python": 0.595, "rust": 0.475}
EXCESS_WEIGHT = 3


@dataclass(frozen=True)
class Table:
    """The text of a table of weights. A change keeps its comments, its columns and each number's decimal places."""

    text: str

    def numbers(self) -> dict[str, str]:
        return {name: number for name, _, number in ENTRY.findall(self.text)}

    def scaled(self, name: str, factor: float) -> "Table":
        """With one number scaled. It moves by at least its last digit, but never down to 0: one is a divisor."""
        written = self.numbers()[name]
        places = len(written.partition(".")[2])
        old = int(written.replace(".", ""))
        rounded = round(old * factor)
        new = max(rounded, old + 1) if factor > 1 else max(min(rounded, old - 1), 1)

        def rewritten(entry: re.Match[str]) -> str:
            width = len(entry[2] + entry[3]) - 1
            return f"{name} {new / 10**places:{width}.{places}f}" if entry[1] == name else entry[0]

        return Table(ENTRY.sub(rewritten, self.text))


class Suite:
    """A gold file, and a running select_tests.rs that holds the map of its folder."""

    def __init__(self, gold: Json, folder: Path, driver: str) -> None:
        self.gold = gold
        self.name: str = gold["corpus"]
        self.group: str = "applications" if gold.get("is_application") else gold["language"]
        self.scores: dict[Table, Figures] = {}
        command = [driver, str(folder.resolve()), *map(impact.target, gold["functions"])]
        self.driver = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        # For each test in the map, the gold tests that it stands for.
        self.matches = [impact.match([test], gold["tests"]) for test in json.loads(self.answer())]

    def figures(self, table: Table) -> Figures:
        if table not in self.scores:
            print(json.dumps(table.text), file=self.driver.stdin, flush=True)
            rankings = zip(self.gold["functions"], json.loads(self.answer()), strict=True)
            self.scores[table] = impact.mean([self.score(function, selected) for function, selected in rankings])
        return self.scores[table]

    def score(self, function: Json, selected: list[int]) -> Figures:
        ranked = list(dict.fromkeys(index for test in selected for index in self.matches[test]))
        return impact.score(ranked, set(function["tests"]), len(self.gold["tests"]))

    def answer(self) -> str:
        assert self.driver.stdout
        line: str = self.driver.stdout.readline()
        if not line:
            raise SystemExit(f"the driver for {self.name} stopped")
        return line

    def close(self) -> None:
        self.driver.communicate()


def summary(suites: list[Suite], table_for: Callable[[Suite], Table]) -> dict[str, Figures]:
    """The figures of each suite, of each group, and overall."""
    with ThreadPoolExecutor() as pool:
        corpora = dict(pool.map(lambda suite: (suite.name, suite.figures(table_for(suite))), suites))
    groups = {
        group: impact.mean([corpora[suite.name] for suite in suites if suite.group == group])
        for group in sorted({suite.group for suite in suites})
    }
    return corpora | groups | {"overall": impact.mean([corpora[suite.name] for suite in suites])}


@dataclass(frozen=True)
class Search:
    suites: list[Suite]
    names: list[str]
    rounds: int
    recall_weight: float

    def objective(self, rows: dict[str, Figures]) -> float:
        overall = rows["overall"]
        excess = sum(max(rows[group]["share"] - limit, 0) for group, limit in SHARE_LIMITS.items() if group in rows)
        return self.recall_weight * overall["recall"] - overall["share"] + overall["hit@10"] - EXCESS_WEIGHT * excess

    def fit(self, table: Table) -> Table:
        factor = FIRST_FACTOR
        for number in range(1, self.rounds + 1):
            for name in self.names:
                raised = self.follow(table, name, factor)
                table = raised if raised != table else self.follow(table, name, 1 / factor)
            print(f"  round {number}: objective {self.value(table):.3f}", file=sys.stderr)
            factor **= 0.5
        return table

    def follow(self, table: Table, name: str, factor: float) -> Table:
        """Scale one number again and again, while that gains."""
        while self.value(moved := table.scaled(name, factor)) >= self.value(table) + LEAST_GAIN:
            table = moved
        return table

    def value(self, table: Table) -> float:
        return self.objective(summary(self.suites, lambda _: table))

    def fit_without(self, left_out: Suite, table: Table) -> Table:
        print(f"without {left_out.name}", file=sys.stderr)
        return replace(self, suites=[suite for suite in self.suites if suite is not left_out]).fit(table)

    def report(self, title: str, table_for: Callable[[Suite], Table]) -> None:
        rows = summary(self.suites, table_for)
        impact.print_figures(title, rows)
        print(f"objective {self.objective(rows):.3f}\n", flush=True)


def build_driver() -> str:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", "--bench", "select_tests"]
    messages = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True).stdout
    built = (row for row in map(json.loads, messages.splitlines()) if row.get("executable"))
    return next(str(row["executable"]) for row in built if row["target"]["name"] == "select_tests")


def sampled(gold: Json, size: int | None) -> Json:
    if size is None or size >= len(gold["functions"]):
        return gold
    return gold | {"functions": random.Random(0).sample(gold["functions"], size)}


def chosen_golds(args: argparse.Namespace) -> list[tuple[Json, Path]]:
    """Each gold file, with the folder of its source."""
    own = [impact.read_gold(file) for file in sorted(impact.GOLD.glob("*.json.gz"))]
    golds = [(gold, fetch(gold["corpus"])) for gold in own if re.search(args.corpora, gold["corpus"])]
    golds += [(impact.read_gold(file) | {"is_application": True}, folder) for file, folder in args.suite]
    names = [gold["corpus"] for gold, _ in golds]
    if not names:
        raise SystemExit(f"no corpus in {impact.GOLD} matches {args.corpora}, and no --suite is given")
    if len(set(names)) < len(names):
        raise SystemExit(f"two gold files name the same corpus: {', '.join(names)}")
    return [(sampled(gold, args.sample), folder) for gold, folder in golds]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    impact.add_suite_argument(parser, "an application's gold file, and the folder that was traced; may be repeated")
    parser.add_argument("--corpora", metavar="REGEX", default="", help="use only these of the suites in impact/")
    parser.add_argument("--sample", type=int, metavar="N", help="use only N functions of each suite")
    parser.add_argument("--names", metavar="REGEX", default="", help="fit only these weights")
    parser.add_argument("--rounds", type=int, metavar="N", default=3, help="default: 3; with 0, only score the table")
    parser.add_argument("--recall-weight", type=float, default=10, help="default: 10")
    parser.add_argument("--held-out", action="store_true", help="also fit without each suite in turn, and score it")
    parser.add_argument("--table", type=Path, metavar="FILE", default=WEIGHTS, help="default: the product's")
    parser.add_argument("--driver", metavar="PROGRAM", help="a build of select_tests.rs (default: cargo's)")
    parser.add_argument("--write", action="store_true", help="rewrite the table with the fitted numbers")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    start = Table(args.table.read_text())
    names = [name for name in start.numbers() if re.search(args.names, name)]
    if not names:
        raise SystemExit(f"no weight in {args.table} matches {args.names}")
    golds = chosen_golds(args)
    driver = args.driver or build_driver()
    with ExitStack() as running:
        suites = [running.enter_context(closing(Suite(gold, folder, driver))) for gold, folder in golds]
        search = Search(suites, names, args.rounds, args.recall_weight)
        search.report("at the start", lambda _: start)
        if args.rounds == 0:
            return
        fitted = search.fit(start)
        search.report("fitted", lambda _: fitted)
        if args.held_out and len(suites) > 1:
            folds = {suite: search.fit_without(suite, start) for suite in suites}
            search.report("held out", lambda suite: folds[suite])

    before = start.numbers()
    for name, number in fitted.numbers().items():
        if number != before[name]:
            print(f"{name:28}{before[name]:>9} -> {number}")
    if args.write:
        args.table.write_text(fitted.text)


if __name__ == "__main__":
    main()
