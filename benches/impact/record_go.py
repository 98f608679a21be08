#!/usr/bin/env python3
"""Record which functions each test of a Go module executes, and write its gold file.

Run it in the root of the module, whose sources are formatted by gofmt. Each package's tests are built once with
`-coverpkg`, and every top-level test runs in a process of its own. $GOFLAGS can give build tags.
"""

import argparse
import os
import re
import subprocess
import tempfile
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from goldfile import Place, write_gold

HEADER = re.compile(r"func (?:\((?:\w+ )?\*?(?P<receiver>\w+)[^)]*\) )?(?P<name>\w+)")
TIMEOUT = "120s"


class Package(NamedTuple):
    name: str
    folder: str
    test_files: list[str]


class Block(NamedTuple):
    """Where a run of statements starts. `file` is an import path and a file name."""

    file: str
    line: int
    column: int


def list_packages(patterns: list[str]) -> list[Package]:
    template = '{{.ImportPath}}\t{{.Dir}}\t{{join .TestGoFiles " "}} {{join .XTestGoFiles " "}}'
    listing = subprocess.run(["go", "list", "-f", template, *patterns], check=True, stdout=subprocess.PIPE, text=True)
    rows = (row.split("\t") for row in listing.stdout.splitlines())
    return [Package(name, os.path.relpath(folder), files.split()) for name, folder, files in rows]


@cache
def lines_of(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").split("\n")


def headers(path: str) -> Iterator[Place]:
    for number, line in enumerate(lines_of(path), 1):
        if header := HEADER.match(line):
            yield Place(path, number, ".".join(filter(None, header.groups())))


def first_statement(path: str, opening: int) -> int:
    """The first line of code in the body that opens on line `opening`, unless that line is a local type's."""
    lines = lines_of(path)
    if not lines[opening - 1].partition("//")[0].rstrip().endswith("{"):
        return opening
    first = next(index for index in range(opening, len(lines)) if lines[index].partition("//")[0].strip())
    return opening if lines[first].lstrip().startswith("type ") else first + 1


def entry_blocks(blocks: list[Block], packages: list[Package]) -> dict[Block, Place]:
    """The functions, by the block that every call of them runs."""
    folders = {package.name: package.folder for package in packages}
    by_file = defaultdict(list)
    for block in sorted(blocks):
        by_file[block.file].append(block)
    entries = {}
    for file, in_file in by_file.items():
        package, _, name = file.rpartition("/")
        for header in headers(Path(folders[package], name).as_posix()):
            if (index := bisect_left(in_file, Block(file, header.line, 0))) < len(in_file):
                entries[in_file[index]] = header._replace(line=first_statement(header.path, in_file[index].line))
    return entries


def run(binary: Path, package: Package, test: str) -> tuple[bool, Counter[Block]]:
    """Whether `test` passed, and how often each block ran."""
    profile = binary.with_name("profile")
    profile.write_text("")
    options = ["-test.v", f"-test.run=^{test}$", f"-test.timeout={TIMEOUT}", f"-test.coverprofile={profile}"]
    done = subprocess.run([binary, *options], cwd=package.folder, capture_output=True)
    counts: Counter[Block] = Counter()
    for file, line, column, count in re.findall(r"^(.+):(\d+)\.(\d+),\S+ \d+ (\d+)$", profile.read_text(), re.M):
        counts[Block(file, int(line), int(column))] += int(count)
    return done.returncode == 0 and f"--- PASS: {test} ".encode() in done.stdout, counts


def record(package: Package, packages: list[Package], binary: Path) -> Iterator[tuple[Place, set[Place] | None]]:
    """Each test of `package` with the functions that it executes, or None if it did not pass."""
    covered = ",".join(other.name for other in packages)
    build = ["go", "test", "-c", "-vet=off", "-covermode=atomic", f"-coverpkg={covered}", "-o", str(binary)]
    subprocess.run([*build, package.name], check=True)
    # What also runs when no test is chosen, such as `init` and `TestMain`, counts for none.
    _, at_start = run(binary, package, "")
    entries = entry_blocks(list(at_start), packages)
    for file in package.test_files:
        for test in headers(Path(package.folder, file).as_posix()):
            if re.match(r"Test(?![a-z]|Main$)\w*$", test.name):
                passed, counts = run(binary, package, test.name)
                yield test, {entries[block] for block in counts - at_start if block in entries} if passed else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the name of the gold file")
    parser.add_argument("packages", nargs="*", default=["./..."], help="default: ./...")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="folder for the gold file")
    args = parser.parse_args()
    packages = list_packages(args.packages)
    with tempfile.TemporaryDirectory() as scratch:
        tested = (package for package in packages if package.test_files)
        outcomes = dict(row for package in tested for row in record(package, packages, Path(scratch, "tests")))
    ran = {test: functions for test, functions in outcomes.items() if functions is not None}
    if not ran:
        raise SystemExit("no test passed")
    write_gold(args.out, args.corpus, "go", ran, {"failed or skipped": len(outcomes) - len(ran)})


if __name__ == "__main__":
    main()
