#!/usr/bin/env python3
"""Plant edits in real packages: does `lodemap impact` name the calls that they break, and no others?

A sampled function gets one more required parameter. The calls that now break are those that the language's compiler
or type checker bound to it (the gold of edges.py). Only functions with a fixed number of parameters are sampled, and
calls that spread their arguments are not judged. Nor is a function with overloads sampled, or a method that the
class `Object` or a base in C# or Kotlin has too: their calls still compile, against the other declaration.

  recall     share of the broken calls that are certain items of `broken[]` or `dangling[]`
  precision  share of those items that are broken calls, of all that lie on a line with a call that the oracle
             resolved; 1 if there are none
  stopped    share of the breaking edits for which `--check` exits with 1
  alarms     harmless edits for which it does: an optional parameter in Python and TypeScript, a comment elsewhere

A language's figures are the mean over its corpora. The thresholds apply to each language, and any alarm fails.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

from driver import Checkout
from edges import GOLD, Gold, Row

Place = tuple[str, int]
Figures = dict[str, float]


@dataclass
class Syntax:
    required: str
    optional: str | None
    flexible: str  # matches a list of parameters that has defaults, a rest or a comment


SYNTAX = {
    "python": Syntax(required="planted", optional="planted=None", flexible=r"[=*#]"),
    "typescript": Syntax(required="planted: number", optional="planted?: number", flexible=r"[=?/]|\.\.\."),
    "rust": Syntax(required="planted: u8", optional=None, flexible=r"/"),
    "go": Syntax(required="planted int", optional=None, flexible=r"/|\.\.\."),
    "java": Syntax(required="int planted", optional=None, flexible=r"/|\.\.\."),
    "kotlin": Syntax(required="planted: Int", optional=None, flexible=r"[=/]|\bvararg\b"),
    "c": Syntax(required="int planted", optional=None, flexible=r"[/#]|\.\.\.|^\s*(void)?\s*$"),
    "cpp": Syntax(required="int planted", optional=None, flexible=r"[=/#]|\.\.\.|^\s*void\s*$"),
    "csharp": Syntax(required="int planted", optional=None, flexible=r"[=/]|\bparams\b"),
    "php": Syntax(required="$planted", optional=None, flexible=r"[=/#]|\.\.\."),
}
WITH_OVERLOADS = ("cpp", "csharp", "java", "kotlin", "typescript")
SPREAD = re.compile(r"[(,]\s*(\*\*?\w|\.\.\.[\w$])|\w\.\.\.\)")
SHARES = ("recall", "precision", "stopped")


@dataclass
class Signature:
    """A file's text, cut at the parentheses around one function's parameters."""

    before: str
    parameters: str
    after: str

    def with_parameter(self, parameter: str) -> str:
        """The text with `parameter` after the last one. No line moves."""
        written = self.parameters.rstrip()
        addition = f" {parameter}," if written.endswith(",") else f", {parameter}" if written else parameter
        return self.before + written + addition + self.parameters[len(written) :] + self.after

    def with_comment(self) -> str:
        return f"{self.before}/* planted */{self.parameters}{self.after}"


class Calls:
    """The lines on which the oracle saw calls."""

    def __init__(self, gold: Gold) -> None:
        self.of: dict[str, set[Place]] = defaultdict(set)
        self.fixed: dict[str, set[Place]] = defaultdict(set)  # those with one target and no spread arguments
        root = gold.root()
        lines = {path: (root / path).read_text(encoding="utf-8", errors="replace").split("\n") for path in gold.files}
        sites = [site for site in gold.sites if site["form"] in ("free", "method")]
        unresolved = {(site["path"], site["line"]) for site in sites if site["verdict"] in ("unknown", "variable")}
        self.judged = {(site["path"], site["line"]) for site in sites} - unresolved
        for site in sites:
            path, line = site["path"], site["line"]
            for target in site.get("targets", []):
                self.of[target].add((path, line))
                if len(site["targets"]) == 1 and not SPREAD.search(lines[path][line - 1]):
                    self.fixed[target].add((path, line))


def signature_of(function: Row, text: str) -> Signature | None:
    start = sum(len(line) + 1 for line in text.split("\n")[: function["line"] - 1])
    head = re.compile(rf"[^\n]*?\b{re.escape(function['name'])}\s*(<[^()]*>)?\(").match(text, start)
    if not head:
        return None
    depth = 1
    for end in range(head.end(), len(text)):
        depth += {"(": 1, ")": -1}.get(text[end], 0)
        if depth == 0:
            return Signature(text[: head.end()], text[head.end() : end], text[end:])
    return None


def language_of(gold: Gold, function: Row) -> str:
    """A Kotlin project may have files in Java."""
    return "java" if function["path"].endswith(".java") else str(gold.header["language"])


def candidates(gold: Gold, calls: Calls) -> Iterator[tuple[Row, Signature]]:
    """The functions whose calls a new parameter is sure to break, in a seeded order."""
    functions = [row for row in gold.defs.values() if row["kind"] in ("function", "method")]
    namesakes = Counter((row["path"], row["name"]) for row in functions)
    random.Random(gold.header["spec"]).shuffle(functions)
    for function in functions:
        language = language_of(gold, function)
        is_decorated = language == "python" and function["start_line"] != function["line"]
        is_overloaded = language in WITH_OVERLOADS and namesakes[function["path"], function["name"]] > 1
        if is_decorated or is_overloaded or not calls.fixed[function["id"]]:
            continue
        signature = signature_of(function, (gold.root() / function["path"]).read_text(encoding="utf-8"))
        if not signature or re.search(SYNTAX[language].flexible, signature.parameters):
            continue
        if not leaves_declaration(language, function["name"], signature.before):
            yield function, signature


def leaves_declaration(language: str, name: str, before: str) -> bool:
    """Whether the calls would go on to fit an inherited method or an overload. `before` ends at the parameters."""
    if language == "java":
        return name in ("clone", "equals", "hashCode", "toString")
    if language in ("csharp", "kotlin"):
        return name in ("Equals", "GetHashCode", "ToString") or "override " in before.rpartition("\n")[2]
    return language == "typescript" and len(re.findall(rf"\bfunction {re.escape(name)}\b", before)) > 1


def check(checkout: Checkout, path: str, edited: str) -> tuple[set[Place], bool]:
    """The certain breaks, and whether `--check` fails, while the file holds `edited`."""
    file = checkout.root / path
    original = file.read_bytes()
    file.write_text(edited, encoding="utf-8")
    result = checkout.run("impact", "--check", "--json", "--limit", "0")
    file.write_bytes(original)
    if result.returncode not in (0, 1):
        raise SystemExit(f"impact exited with {result.returncode}: {result.stderr[-300:]}")
    answer = json.loads(result.stdout)
    items = answer.get("broken", []) + answer.get("dangling", [])
    return {(item["path"], item["line"]) for item in items if item["confidence"] != "possible"}, result.returncode == 1


def measure(gold: Gold, checkout: Checkout, sample: int, show: bool) -> Counter[str]:
    calls = Calls(gold)
    counts: Counter[str] = Counter()
    for function, signature in islice(candidates(gold, calls), sample):
        syntax = SYNTAX[language_of(gold, function)]
        broken = calls.fixed[function["id"]]
        found, stopped = check(checkout, function["path"], signature.with_parameter(syntax.required))
        false = (found & calls.judged) - calls.of[function["id"]]
        harmless = signature.with_parameter(syntax.optional) if syntax.optional else signature.with_comment()
        _, alarm = check(checkout, function["path"], harmless)
        counts.update(edits=1, broken=len(broken), found=len(found & broken), false=len(false))
        counts.update(stopped=stopped, alarms=alarm)
        if show and (false or alarm or broken - found):
            print(f"  {function['id']}: missed {sorted(broken - found)[:3]}, false {sorted(false)[:3]}, alarm {alarm}")
    if not counts["edits"]:
        raise SystemExit(f"no function of {gold.name} was sampled")
    return counts


def shares(counts: Counter[str]) -> Figures:
    judged = counts["found"] + counts["false"]
    return {
        "recall": counts["found"] / counts["broken"],
        "precision": counts["found"] / judged if judged else 1,
        "stopped": counts["stopped"] / counts["edits"],
    }


def describe(figures: Figures) -> str:
    return " ".join(f"{name} {figures[name]:.3f}" for name in SHARES)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gold", type=Path, default=GOLD, metavar="DIR", help="the gold files of edges.py")
    parser.add_argument("--corpus", default="", help="only the gold files whose name contains this")
    parser.add_argument("--sample", type=int, default=30, metavar="N", help="edits in each corpus (default: 30)")
    parser.add_argument("--show", action="store_true", help="list the misses and the false reports")
    parser.add_argument("--min-recall", type=float, default=0)
    parser.add_argument("--min-precision", type=float, default=0)
    parser.add_argument("--download", action="store_true", help="only download the corpora")
    args = parser.parse_args()

    files = [file for file in sorted(args.gold.glob("*.jsonl.gz")) if args.corpus in file.name]
    if not files:
        parser.error(f"no gold file in {args.gold} matches")
    if args.download:
        for gold in map(Gold, files):
            gold.root()
        return 0

    by_language: dict[str, list[Figures]] = defaultdict(list)
    alarms = 0
    for gold in map(Gold, files):
        with tempfile.TemporaryDirectory(prefix="lodemap-breaks-") as scratch:
            counts = measure(gold, Checkout(gold.root(), Path(scratch)), args.sample, args.show)
        by_language[gold.header["language"]].append(shares(counts))
        alarms += counts["alarms"]
        size = f"{counts['edits']} edits, {counts['broken']} broken calls"
        print(f"{gold.name:24} {size}: {describe(shares(counts))} alarms {counts['alarms']}", flush=True)
    worst = {name: min(fmean(each[name] for each in corpora) for corpora in by_language.values()) for name in SHARES}
    print(f"breaks, the worst language: {describe(worst)}; {alarms} false alarms")
    return int(worst["recall"] < args.min_recall or worst["precision"] < args.min_precision or alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
