#!/usr/bin/env python3
"""Checks the shape of the crates that docs/architecture.md describes, with the map that $LODEMAP makes of them.

- No crate's top-level modules use each other in a cycle. The crate's root file, which holds them all, is no module
  here, and neither is a test.
- No crate but `languages` is longer than MAX_LINES.
- `analysis` depends on neither flags, nor the ledger, nor the store.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
MAX_LINES = 9000
UNLIMITED = "languages"
NOT_FOR_ANALYSIS = {"clap", "lodemap-ledger", "lodemap-store"}

Row = dict[str, Any]


class Module(NamedTuple):
    crate: str
    name: str


def export(root: Path) -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"LODEMAP_CACHE_DIR": scratch, "LODEMAP_DATA_DIR": scratch}
        command = [os.environ.get("LODEMAP", "lodemap"), "-C", str(root), "export", "--format", "jsonl"]
        lines = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


def module_of(symbol: str) -> Module | None:
    """The top-level module that holds a symbol, by its id."""
    found = re.match(r"crates/([\w-]+)/src/(\w+)(?:\.rs|/.*\.rs)(::|$)", symbol)
    if not found or found[2] == "lib" or re.search(r"(/|::)tests\b", symbol):
        return None
    return Module(found[1], found[2])


def uses_between_modules(rows: list[Row]) -> dict[Module, dict[Module, Row]]:
    """For each module, the others of its crate that it uses, each with the first edge that does."""
    uses: dict[Module, dict[Module, Row]] = defaultdict(dict)
    for edge in rows:
        if edge["type"] != "edge" or edge["kind"] == "contains" or edge["confidence"] == "possible":
            continue
        # A type implements a trait where the `impl` stands, which need not be in the type's module.
        user, used = module_of(edge["path"]), module_of(edge["to"])
        if user and used and user.crate == used.crate and user != used and module_of(edge["from"]):
            uses[user].setdefault(used, edge)
    return uses


def cycles(rows: list[Row]) -> Iterator[str]:
    """One cycle for each crate that has any."""
    uses = uses_between_modules(rows)
    for crate in sorted({module.crate for module in uses}):
        try:
            TopologicalSorter({user: used for user, used in uses.items() if user.crate == crate}).prepare()
        except CycleError as error:
            ring: list[Module] = error.args[1][::-1]
            edges = [uses[user][used] for user, used in pairwise(ring)]
            steps = "".join(f"\n  {edge['path']}:{edge['line']} uses {edge['to']}" for edge in edges)
            yield f"modules of {crate} form a cycle: {' -> '.join(module.name for module in ring)}{steps}"


def long_crates(rows: list[Row]) -> Iterator[str]:
    lines = Counter[str]()
    for file in rows:
        found = re.fullmatch(r"crates/([\w-]+)/src/.*\.rs", file["path"])
        if found and file["kind"] == "file":
            lines[found[1]] += file["end_line"]
    for crate, total in lines.items():
        if total > MAX_LINES and crate != UNLIMITED:
            yield f"{crate} has {total} lines, and may have {MAX_LINES}"


def needs_of(package: str, lock: Row) -> set[str]:
    """The packages that one depends on at any remove, for its tests too."""
    direct: dict[str, set[str]] = defaultdict(set)
    for entry in lock["package"]:
        direct[entry["name"]] |= {needed.split()[0] for needed in entry.get("dependencies", [])}
    found: set[str] = set()
    pending = [package]
    while pending:
        new = direct[pending.pop()] - found
        found |= new
        pending.extend(new)
    return found


def unseen_by_the_map(rows: list[Row]) -> Iterator[str]:
    """Without this, a map that had lost its edges would pass."""
    with_uses = {module.crate for module in uses_between_modules(rows)}
    for crate in sorted(path.name for path in (ROOT / "crates").iterdir()):
        if crate not in with_uses:
            yield f"the map has no use of one module of {crate} by another, so it cannot be checked"


def main() -> int:
    rows = export(ROOT)
    needs = needs_of("lodemap-analysis", tomllib.loads((ROOT / "Cargo.lock").read_text()))
    faults = [*unseen_by_the_map(rows), *cycles(rows), *long_crates(rows)]
    faults += [f"analysis depends on {package}" for package in sorted(needs & NOT_FOR_ANALYSIS)]
    print("\n".join(faults) or "the crates have their shape")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
