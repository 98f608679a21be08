#!/usr/bin/env python3
"""Record which functions each Jest test of a JavaScript or TypeScript project executes, and write its gold file.

Run it in the root of a copy of the project, with its dependencies installed, after `npm ci` in this repository.
The sources are instrumented in place for the length of the run. Arguments after `--` go to Jest. Before Jest 27,
install jest-circus and pass `--testRunner=jest-circus/runner`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from goldfile import Place, write_gold

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent
JEST = "node_modules/.bin/jest"
SOURCE = re.compile(r"\.[cm]?[jt]sx?$")
NOT_SAMPLED = re.compile(r"\.(test|spec|e2e-spec|d)\.\w+$|(^|/)(tests?|__\w+__|migrations|node_modules)/")


def output(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def instrumented(folders: list[Path]) -> Iterator[list[Place]]:
    """Yields the functions, each at the index that it reports."""
    paths = sorted(os.path.relpath(file) for folder in folders for file in folder.rglob("*") if file.is_file())
    originals = {
        path: Path(path).read_bytes() for path in paths if SOURCE.search(path) and not NOT_SAMPLED.search(path)
    }
    try:
        yield [Place(**function) for function in output("node", HERE / "instrument.js", *originals)]
    finally:
        for path, original in originals.items():
            Path(path).write_bytes(original)


def run_jest(arguments: list[str]) -> tuple[Json, dict[tuple[str, ...], set[int]]]:
    """Jest's report, and the functions that ran, by the file and the titles of a test."""
    base = output(JEST, "--showConfig", *arguments)["configs"][0]["testEnvironment"]
    with tempfile.TemporaryDirectory() as scratch:
        report, log = Path(scratch, "report.json"), Path(scratch, "calls.jsonl")
        log.touch()
        options = ["--runInBand", "--ci", "--forceExit", "--json", f"--outputFile={report}", "--testLocationInResults"]
        subprocess.run(
            [JEST, *options, f"--env={HERE / 'jest_environment.cjs'}", *arguments],
            env=os.environ | {"RECORD_BASE_ENVIRONMENT": base, "RECORD_LOG": str(log)},
        )
        calls = defaultdict(set)
        for row in map(json.loads, log.read_bytes().splitlines()):
            calls[row["file"], *row["titles"]].update(row["functions"])
        return json.loads(report.read_bytes()), calls


def record(folders: list[Path], jest_arguments: list[str]) -> tuple[dict[Place, set[Place]], Counter[str]]:
    with instrumented(folders) as functions:
        report, calls = run_jest(jest_arguments)
    left_out: Counter[str] = Counter()
    cases = defaultdict(list)
    for file in report["testResults"]:
        for case in file["assertionResults"]:
            if case.get("location"):
                cases[file["name"], case["location"]["line"]].append(case)
            else:
                left_out["no definition"] += 1
    ran = {}
    for (file, line), results in cases.items():
        passed = [(file, *case["ancestorTitles"], case["title"]) for case in results if case["status"] == "passed"]
        if any(case["status"] == "failed" for case in results):
            left_out["failed"] += 1
        elif not passed:
            left_out["skipped"] += 1
        elif any(case not in calls for case in passed):
            left_out["another environment"] += 1
        else:
            test = Place(os.path.relpath(file), line, results[0]["title"])
            ran[test] = {functions[index] for case in passed for index in calls[case]}
    return ran, left_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the name of the gold file")
    parser.add_argument("folders", type=Path, nargs="+", help="the code under test, for example src")
    parser.add_argument("--language", choices=["javascript", "typescript"], default="typescript")
    parser.add_argument("--out", type=Path, default=HERE, help="folder for the gold file")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    ran, left_out = record(args.folders, sys.argv[split + 1 :])
    if not ran:
        raise SystemExit(f"no test was recorded: left out {dict(left_out)}")
    write_gold(args.out, args.corpus, args.language, ran, dict(left_out))


if __name__ == "__main__":
    main()
