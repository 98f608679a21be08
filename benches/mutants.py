#!/usr/bin/env python3
"""Break functions of real code one at a time: do the commands that `impact` prints catch what the suite catches?

A seeded sample of the functions in impact.py's gold files is made to raise or panic at its first line. `impact` is
asked about the uncommitted diff, and its commands are run by a shell, as is the whole suite if they pass.

  caught   the mutants on which the whole suite fails
  first    those of them on which `commands.first` fails
  safe     those on which `commands.first` or `commands.safe` fails

Tests that fail under pytest without any mutant are deselected. The binary is $LODEMAP. Python code needs its
dependencies and `pytest` on the PATH. Everything runs in a copy of the folder, with the files that git ignores.
"""

import argparse
import ast
import random
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from corpus import fetch
from driver import Checkout, Json
from impact import GOLD, read_gold

SUITES = {"python": "pytest", "rust": "cargo test --lib --tests"}
TIMEOUT_SECONDS = 1800


def break_python(source: str, line: int) -> str | None:
    functions = (
        node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    function = max((it for it in functions if it.lineno <= line <= (it.end_lineno or 0)), key=lambda it: it.lineno)
    first, lines = function.body[0], source.split("\n")
    at = min([first.lineno, *(it.lineno for it in getattr(first, "decorator_list", []))]) - 1
    if lines[at][: first.col_offset].strip():
        return None
    return "\n".join([*lines[:at], " " * first.col_offset + "raise RuntimeError('mutant')", *lines[at:]])


def break_rust(source: str, line: int) -> str | None:
    lines = source.split("\n")
    header = next(index for index in range(line - 1, -1, -1) if re.search(r"\bfn \w", lines[index]))
    opening = next(index for index in range(header, len(lines)) if "{" in lines[index])
    if "const fn" in lines[header]:
        return None
    lines[opening] = lines[opening].replace("{", '{ if core::hint::black_box(true) { panic!("mutant") }', 1)
    return "\n".join(lines)


def run(checkout: Checkout, command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        shell=True,
        cwd=checkout.root,
        env=checkout.env,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


def copy(folder: Path, scratch: Path) -> Checkout:
    checkout = Checkout(None, scratch)
    # The `.git` of a worktree would lead the copy's commits into the original repository.
    shutil.copytree(folder, checkout.root, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    checkout.env |= {
        "CARGO_TARGET_DIR": str(scratch / "target"),
        "PYTHONPATH": f"{checkout.root}/src:{checkout.root}",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": f"{checkout.env.get('PYTEST_ADDOPTS', '')} -p no:cacheprovider",
    }
    return checkout


def prepare(checkout: Checkout, suite_command: str) -> None:
    baseline = run(checkout, suite_command)
    failed = re.findall(r"^(?:FAILED|ERROR) (\S+::[^\s\[]+)", baseline.stdout, re.MULTILINE)
    checkout.env["PYTEST_ADDOPTS"] += " -x " + shlex.join(f"--deselect={test}" for test in dict.fromkeys(failed))
    if failed:
        baseline = run(checkout, suite_command)
    if baseline.returncode:
        raise SystemExit(f"the suite fails without a mutant:\n{baseline.stdout[-2000:]}{baseline.stderr[-2000:]}")
    checkout.git("add", "--all")
    checkout.git("commit", "--allow-empty", "--message=built")


def catches(checkout: Checkout, command: str) -> bool:
    done = run(checkout, command)
    if done.returncode == 0:
        return False
    if not re.search(r"RuntimeError\W+mutant|panicked at.*\s+mutant", done.stdout + done.stderr):
        # A command that the runner refuses, or whose tests fail anyway, has caught nothing.
        checkout.git("stash")
        if run(checkout, command).returncode:
            raise SystemExit(f"`{command}` fails without the mutant too:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return True


def caught_by(checkout: Checkout, suite_command: str) -> str:
    tiers: dict[str, list[str]] = checkout.ask("impact")["commands"] | {"suite": [suite_command]}
    for tier, commands in tiers.items():
        if any(catches(checkout, command) for command in commands):
            return tier
    return "nothing"


def measure(gold: Json, folder: Path, suite_command: str, count: int) -> list[str]:
    mutate = break_python if gold["language"] == "python" else break_rust
    outcomes: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        checkout = copy(folder, Path(scratch))
        prepare(checkout, suite_command)
        for function in random.Random(0).sample(gold["functions"], len(gold["functions"])):
            file = checkout.root / function["path"]
            if len(outcomes) < count and (mutant := mutate(file.read_text(), function["line"])):
                file.write_text(mutant)
                outcomes.append(caught_by(checkout, suite_command))
                # What the tests wrote would be part of the next mutant's diff.
                checkout.git("reset", "--hard")
                checkout.git("clean", "--force", "-d")
                if outcomes[-1] == "suite":
                    print(f"missed: {function['path']} {function['name']}", flush=True)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("corpus", nargs="?", help="a part of a gold file's name, such as click")
    source.add_argument(
        "--suite", type=Path, nargs=2, metavar=("GOLD", "DIR"), help="a gold file, and the folder that was traced"
    )
    parser.add_argument("--command", help=f"what runs the whole suite (default: {' or '.join(SUITES.values())})")
    parser.add_argument("--mutants", type=int, default=30, metavar="N")
    args = parser.parse_args()
    files = args.suite[:1] if args.suite else sorted(GOLD.glob(f"*{args.corpus}*.json.gz"))
    if not files:
        parser.error(f"no gold file in {GOLD} has {args.corpus} in its name")
    for gold in map(read_gold, files):
        if gold["language"] not in SUITES:
            parser.error(f"{gold['corpus']} is in {gold['language']}; mutants are made in {' and '.join(SUITES)}")
        folder = args.suite[1] if args.suite else fetch(gold["corpus"])
        outcomes = measure(gold, folder, args.command or SUITES[gold["language"]], args.mutants)
        first, safe, suite = (outcomes.count(tier) for tier in ("first", "safe", "suite"))
        counts = f"caught {first + safe + suite}, first {first}, safe {first + safe}"
        print(f"{gold['corpus']}: {len(outcomes)} mutants, {counts}")


if __name__ == "__main__":
    main()
