#!/usr/bin/env python3
"""Score the tests that `lodemap impact` selects against the tests that really execute a function.

Every figure is a mean over the sampled functions of a corpus; a language is the mean of its corpora.

  recall   share of the executing tests that were selected
  share    share of the suite that was selected (lower is better)
  ideal    share of the suite that executes the function: the least that full recall can cost
  x ideal  the mean share divided by the mean ideal
  hit@10   1 if any of the first ten selected tests executes the function
  prec@10  share of the first ten selected tests (of all, if fewer) that execute it

A selected test stands for every gold test whose line lies in its span in the same file; failing that, for
the tests of its name in that file. A bare path stands for the whole file. What matches no gold test
(a skipped test, a helper) is ignored. The method is in impact/README.md.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from corpus import fetch

Json = dict[str, Any]
METRICS = ("recall", "share", "ideal", "hit@10", "prec@10")
COLUMNS = ("recall", "share", "ideal", "x ideal", "hit@10", "prec@10")
GOLD = Path(__file__).parent / "impact"


@dataclass
class Report:
    """Recorded coverage: the checkout that it was recorded in, and the arguments for `lodemap coverage add`."""

    folder: Path
    arguments: list[str]


@dataclass
class Suite:
    gold: Json
    folder: Path | None = None
    reports: list[Report] = field(default_factory=list)

    def root(self) -> Path:
        """The code that was traced. A package is downloaded only when this is asked for."""
        return self.folder or fetch(self.gold["corpus"])


Selector = Callable[[Suite], Iterator[list[Json]]]  # the ranked tests for each function of the gold file


def read_gold(file: Path) -> Json:
    gold: Json = json.loads(gzip.decompress(file.read_bytes()))
    return gold


def target(function: Json) -> str:
    return f"{function['path']}:{function['line']}"


def select_lodemap(suite: Suite) -> Iterator[list[Json]]:
    root, name = suite.root(), suite.gold["corpus"]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"LODEMAP_CACHE_DIR": f"{scratch}/cache", "LODEMAP_DATA_DIR": f"{scratch}/data"}

        def lodemap(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
            command = [os.environ.get("LODEMAP", "lodemap"), "-C", str(folder), *arguments]
            result = subprocess.run(command, env=env, capture_output=True, text=True)
            if result.returncode:
                print(f"{name}: `{' '.join(arguments)}` failed: {result.stderr.strip()[-300:]}", file=sys.stderr)
            return result

        for report in suite.reports:
            if lodemap(report.folder, "coverage", "add", *report.arguments).returncode:
                raise SystemExit(f"{name} cannot be scored with its coverage")
        lodemap(root, "index")
        for function in suite.gold["functions"]:
            result = lodemap(root, "impact", "--json", "--limit", "0", target(function))
            yield [] if result.returncode else json.loads(result.stdout).get("tests", [])


def select_from(file: Path) -> Selector:
    rows = {(row["corpus"], row["target"]): row["tests"] for row in map(json.loads, file.read_text().splitlines())}
    return lambda suite: (
        rows.get((suite.gold["corpus"], target(function)), []) for function in suite.gold["functions"]
    )


def as_selected(test: Json) -> Json:
    return {"path": test["path"], "start_line": test["line"], "end_line": test["line"]}


def select_all(suite: Suite) -> Iterator[list[Json]]:
    gold = suite.gold
    return ([as_selected(test) for test in gold["tests"]] for _ in gold["functions"])


def select_truth(suite: Suite) -> Iterator[list[Json]]:
    gold = suite.gold
    return ([as_selected(gold["tests"][index]) for index in function["tests"]] for function in gold["functions"])


def select_grep(suite: Suite) -> Iterator[list[Json]]:
    gold = suite.gold
    root = suite.root()
    words = [set(re.findall(r"\w+", body(root / test["path"], test["line"]))) for test in gold["tests"]]
    for function in gold["functions"]:
        *owners, name = re.split(r"\.|::", function["name"])
        name = owners[-1] if name == "__init__" else name
        yield [as_selected(test) for test, mentioned in zip(gold["tests"], words, strict=True) if name in mentioned]


def body(file: Path, line: int) -> str:
    """The text from `line` up to the next line that starts something no deeper than it."""
    first, *rest = file.read_text(encoding="utf-8").split("\n")[line - 1 :]
    sibling = re.compile(rf" {{0,{len(first) - len(first.lstrip())}}}(@|#\[|(async )?def |class |fn |mod |\w+!|}}$)")
    end = next((number for number, text in enumerate(rest) if sibling.match(text)), len(rest))
    return "\n".join([first, *rest[:end]])


BASELINES: dict[str, Selector] = {"all": select_all, "grep": select_grep, "truth": select_truth}


def match(selected: list[Json], tests: list[Json]) -> list[int]:
    """The indexes of the gold tests that `selected` stands for, in rank order, each once."""
    by_path = defaultdict(list)
    for index, test in enumerate(tests):
        by_path[test["path"]].append(index)
    ranked = []
    for entry in selected:
        in_file = by_path[entry["path"]]
        if "start_line" not in entry and "name" not in entry:
            ranked += in_file
            continue
        in_span = [i for i in in_file if entry.get("start_line", 0) <= tests[i]["line"] <= entry.get("end_line", 0)]
        ranked += in_span or [i for i in in_file if tests[i]["name"] == entry.get("name")]
    return list(dict.fromkeys(ranked))


def score(ranked: list[int], truth: set[int], suite: int) -> dict[str, float]:
    top = [index in truth for index in ranked[:10]]
    figures = (
        len(truth.intersection(ranked)) / len(truth),
        len(ranked) / suite,
        len(truth) / suite,
        any(top),
        fmean(top or [0]),
    )
    return dict(zip(METRICS, figures, strict=True))


def mean(rows: list[dict[str, float]]) -> dict[str, float]:
    means = {metric: fmean(row[metric] for row in rows) for metric in METRICS}
    return means | {"x ideal": means["share"] / means["ideal"]}


def by_language(golds: list[Json], corpora: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    return {
        language: mean([corpora[gold["corpus"]] for gold in golds if gold["language"] == language])
        for language in sorted({gold["language"] for gold in golds})
    }


def print_figures(title: str, rows: dict[str, dict[str, float]]) -> None:
    print(f"{title:28}" + "".join(f"{metric:>9}" for metric in COLUMNS))
    for name, row in rows.items():
        print(f"{name:28}" + "".join(f"{row[metric]:9.3f}" for metric in COLUMNS))


def evaluate(suite: Suite, select: Selector, show_misses: int) -> dict[str, float]:
    gold = suite.gold
    tests, rows, misses = gold["tests"], [], []
    for function, selected in zip(gold["functions"], select(suite), strict=True):
        ranked = match(selected, tests)
        rows.append(score(ranked, set(function["tests"]), len(tests)))
        if missed := sorted(set(function["tests"]).difference(ranked)):
            examples = ", ".join(f"{target(tests[index])} {tests[index]['name']}" for index in missed[:2])
            counts = f"missed {len(missed)} of {len(function['tests'])}"
            misses.append(
                (
                    rows[-1]["recall"],
                    f"{gold['corpus']} {target(function)} {function['name']}: {counts}, e.g. {examples}",
                )
            )
    for _, text in sorted(misses)[:show_misses]:
        print(text, file=sys.stderr)
    return mean(rows)


def add_suite_argument(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--suite", type=Path, nargs=2, action="append", default=[], metavar=("GOLD", "DIR"), help=meaning
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--predictions", type=Path, metavar="FILE", help='JSON lines: {"corpus", "target": "PATH:LINE", "tests": [...]}'
    )
    source.add_argument(
        "--baseline",
        choices=BASELINES,
        help="all: every test in file order; grep: tests whose body names the function "
        "(the class, for __init__); truth: the gold itself",
    )
    parser.add_argument("--gold", type=Path, metavar="DIR", default=GOLD, help="folder of gold files")
    add_suite_argument(
        parser, "score this gold file, traced in this folder, instead of those in --gold; may be repeated"
    )
    source.add_argument(
        "--coverage",
        nargs="+",
        action="append",
        default=[],
        metavar=("CORPUS DIR FILE", "FILE"),
        help="first run `lodemap -C DIR coverage add FILE...` for the corpus of this name, where DIR is the checkout "
        "that the reports were recorded in. FILE=TARGET adds that file with `--test TARGET`. May be repeated",
    )
    parser.add_argument("--language", help="score only the corpora of this language")
    parser.add_argument(
        "--show-misses", type=int, metavar="N", default=0, help="list each corpus's N functions of lowest recall"
    )
    parser.add_argument(
        "--min-recall", type=float, metavar="X", default=0, help="exit 1 if any language's recall is lower"
    )
    parser.add_argument(
        "--min-hit10", type=float, metavar="X", default=0, help="exit 1 if any language's hit@10 is lower"
    )
    parser.add_argument(
        "--max-share", type=float, metavar="X", default=1, help="exit 1 if any language's share is higher"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument("--download", action="store_true", help="only download the corpora")
    return parser.parse_args()


def reports(folder: Path, files: list[str]) -> Iterator[Report]:
    """One report for the files that name their own tests, and one for each FILE=TARGET."""
    if plain := [os.path.abspath(file) for file in files if "=" not in file]:
        yield Report(folder, plain)
    for file, test in (file.split("=", 1) for file in files if "=" in file):
        yield Report(folder, [os.path.abspath(file), "--test", test])


def chosen_suites(args: argparse.Namespace) -> list[Suite]:
    given = [Suite(read_gold(file), folder) for file, folder in args.suite]
    suites = given or [Suite(read_gold(file)) for file in sorted(args.gold.glob("*.json.gz"))]
    by_name = {suite.gold["corpus"]: suite for suite in suites}
    if len(by_name) < len(suites):
        raise SystemExit("two gold files name the same corpus")
    for name, *paths in args.coverage:
        if name not in by_name or len(paths) < 2:
            raise SystemExit(f"--coverage takes a corpus ({', '.join(by_name)}), a folder and one or more files")
        by_name[name].reports += reports(Path(paths[0]), paths[1:])
    return [suite for suite in suites if args.language in (None, suite.gold["language"])]


def main() -> int:
    args = parse_arguments()
    suites = chosen_suites(args)
    if not suites:
        raise SystemExit(
            f"no gold files for {args.language or 'any language'} in {'--suite' if args.suite else args.gold}"
        )
    if args.download:
        for suite in suites:
            suite.root()
        return 0
    select = select_from(args.predictions) if args.predictions else BASELINES.get(args.baseline, select_lodemap)
    corpora = {suite.gold["corpus"]: evaluate(suite, select, args.show_misses) for suite in suites}
    languages = by_language([suite.gold for suite in suites], corpora)
    overall = mean(list(languages.values()))
    if args.json:
        print(json.dumps({"corpora": corpora, "languages": languages, "overall": overall}))
    else:
        print_figures("", corpora | languages)
        print("impact: " + " ".join(f"{metric} {overall[metric]:.3f}" for metric in METRICS))
    return any(
        row["recall"] < args.min_recall or row["hit@10"] < args.min_hit10 or row["share"] > args.max_share
        for row in languages.values()
    )


if __name__ == "__main__":
    sys.exit(int(main()))
