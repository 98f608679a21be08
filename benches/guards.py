#!/usr/bin/env python3
"""Put a rule on an application's routes, take their guards away one at a time, and replay its history under the rule.

A guard is what `--guard` matches in the files that `--files` names. Its replacement may keep a group, as `\\1`. Give
only guards that are a route's one way to what the selector names: no rule can miss what a route has twice.

  removed   guards that were taken away, a seeded sample if there are more than `--most`
  caught    removals at which `impact --check` failed on the rule
  possible  removals at which it only listed a possible match
  commits   the latest commits of the first-parent history, each checked as a diff on its parent
  stopped   those at which it failed on the rule. Each is printed, to be judged by reading it
  calls     from the question to a closed audit of the selector, for an auditor that settles all that it is handed
  bytes     the text of those answers, and its share of the files that declare or answer routes
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from driver import Json
from history import Clone, describe

GOAL = "Which routes lack the check, and should have it?"


def breaks(clone: Clone) -> list[Json]:
    answer = clone.ask("impact", "--limit", "0")
    return [item for item in answer["broken"] if item["problem"] == "rule"]


def is_certain(item: Json) -> bool:
    return bool(item["confidence"] != "possible")


def remove_guards(clone: Clone, options: argparse.Namespace, counts: Counter[str]) -> None:
    guard = re.compile(options.guard, re.MULTILINE)
    texts = {path: (clone.root / path).read_text() for path in clone.files(*options.files)}
    sites = [(path, found) for path, text in texts.items() for found in guard.finditer(text)]
    for path, found in random.Random(1).sample(sites, min(options.most, len(sites))):
        text = texts[path]
        (clone.root / path).write_text(text[: found.start()] + found.expand(options.replacement) + text[found.end() :])
        items = breaks(clone)
        (clone.root / path).write_text(text)
        outcome = "caught" if any(map(is_certain, items)) else "possible" if items else "missed"
        counts.update(["removed", outcome])
        if outcome != "caught":
            line = text.count("\n", 0, found.start()) + 1
            print(f"{outcome}: {path}:{line}", *map(describe, items[:1]))


def replay(clone: Clone, head: str, depth: int, counts: Counter[str]) -> None:
    for commit in clone.commits(head, depth=depth):
        clone.reset(commit.id)
        clone.git("reset", "--quiet", "--soft", commit.parent)
        items = list(filter(is_certain, breaks(clone)))
        counts.update(["commits"] + ["stopped"] * bool(items))
        if items:
            print(f"stopped: {commit.id:.10} {commit.subject}", *map(describe, items[:5]), sep="\n  ")
    clone.reset(head)


def audit(clone: Clone, selector: str, counts: Counter[str]) -> float:
    """Returns the answers' share of the route files."""
    answers = [clone.output("audit", "start", "--where", selector, "--goal", GOAL)]
    audit_id = answers[0].split()[1]
    while answers[-1].split()[2] == "open:":
        waiting = clone.ask("audit", "status", audit_id, "--limit", "0")["frontier"]
        targets = sorted({item.get("group", item["id"]) for item in waiting if "leased" in item})
        finding = ["--finding=no_issue", "--impact=none", "--close"]
        answers.append(clone.output("audit", "record", audit_id, *targets, *finding))
    counts.update(calls=len(answers), bytes=sum(len(answer.encode()) for answer in answers))

    routes = clone.ask("explore", "--view", "routes", "--limit", "0")["routes"]
    paths = {place["path"] for route in routes for place in (route, route["handler"]) if place}
    return counts["bytes"] / sum((clone.root / path).stat().st_size for path in paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("selector")
    parser.add_argument("--guard", required=True, metavar="REGEX")
    parser.add_argument("--replacement", default="")
    parser.add_argument("--files", nargs="+", default=["."], metavar="PATHSPEC")
    parser.add_argument("--most", type=int, default=100)
    parser.add_argument("--commits", type=int, default=200)
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(options.repository, Path(scratch))
        head = clone.git("rev-parse", "HEAD").strip()
        clone.reset(head)
        share = audit(clone, options.selector, counts)
        clone.output("rule", "add", options.selector, "--text=Each route is guarded.", "--role=person")
        remove_guards(clone, options, counts)
        replay(clone, head, options.commits, counts)
    names = ["removed", "caught", "possible", "commits", "stopped", "calls", "bytes"]
    print(options.repository.name, *(f"{name} {counts[name]}" for name in names), f"({share:.0%})", sep="  ")


if __name__ == "__main__":
    main()
