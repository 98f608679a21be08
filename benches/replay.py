#!/usr/bin/env python3
"""Replay the commits that real projects merged: on how many does `impact --check` raise an alarm?

Each DIR is a git repository, and is only read. The last N commits of its first-parent history that change a source
file of a resolved language are taken, a merge as one commit. Each is checked as an uncommitted diff on its parent,
oldest first, in one scratch clone with one cache.

Every alarm is printed with its items. Projects do merge broken code now and then, so read them before calling them
false. A commit on which the check gives no verdict is an error, and fails the run. The binary is $LODEMAP.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from history import SUFFIXES, CheckError, Clone, describe

SOURCES = [f"*{suffix}" for suffixes in SUFFIXES.values() for suffix in suffixes]


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    alarms: int = 0
    errors: int = 0

    def add(self, other: "Tally") -> None:
        self.seconds += other.seconds
        self.alarms += other.alarms
        self.errors += other.errors

    def __str__(self) -> str:
        counts = f"{len(self.seconds) + self.errors} commits, {self.alarms} alarms, {self.errors} errors"
        return f"{counts}, median {median(self.seconds or [0]) * 1000:.0f} ms"


def replay(clone: Clone, name: str, count: int, only: str) -> Tally:
    tally = Tally()
    for commit in reversed(clone.commits("HEAD", *SOURCES, depth=count)):
        if not commit.id.startswith(only):
            continue
        clone.reset(commit.id)
        clone.git("reset", "--quiet", "--soft", commit.parent)
        title = f"{name} {commit.id[:10]} {commit.subject[:80]}"
        try:
            verdict = clone.check()
        except CheckError as error:
            tally.errors += 1
            print(f"error: {title}\n  {error}")
            continue
        tally.seconds.append(verdict.seconds)
        if verdict.items:
            tally.alarms += 1
            print(f"alarm: {title}", *map(describe, verdict.items), sep="\n  ")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--commits", type=int, default=50, metavar="N", help="of each repository (default: 50)")
    parser.add_argument("--only", default="", metavar="HASH", help="of those commits, only this one")
    parser.add_argument("--max-alarms", type=int, metavar="N", help="fail if there are more")
    args = parser.parse_args()

    total = Tally()
    for repository in args.repositories:
        name = repository.resolve().name
        with tempfile.TemporaryDirectory(prefix="lodemap-replay-") as scratch:
            tally = replay(Clone(repository, Path(scratch)), name, args.commits, args.only)
        print(f"{name:24} {tally}", flush=True)
        total.add(tally)
    print(f"replay, {len(args.repositories)} projects: {total}")
    return int(total.errors > 0 or (args.max_alarms is not None and total.alarms > args.max_alarms))


if __name__ == "__main__":
    sys.exit(main())
