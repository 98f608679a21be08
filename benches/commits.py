#!/usr/bin/env python3
"""Makes tasks for locate.py from the history of git repositories, and prints them as JSON lines.

A task is one of the latest commits whose subject calls it a fix, and that changed one to four source files that were
there before. Templates, styles, SQL, scripts and configuration are source. Tests, docs, translations, lock files and
CI are not. The task's text is the commit's message, and it is asked of the parent, with the history up to there.

With --issues, the text is an issue's instead, and it is asked without any history. FILE has JSON lines with
`instance_id`, `problem_statement` and, as SWE-bench has them, `base_commit` and `patch`. Without those two, the fix is
the pull request whose number ends the id.

The gold functions are the outermost that hold a changed line, as $LODEMAP outlines the parent's files.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from driver import Checkout, Json

LANGUAGES = {
    "python": "py",
    "rust": "rs",
    "go": "go",
    "java": "java",
    "typescript": "ts js mjs cjs mts",
    "component": "tsx jsx vue svelte astro",
    "template": "html htm j2 jinja jinja2 hbs ejs tmpl tpl gohtml vm ftl twig erb mjml pug",
    "style": "css scss sass less styl",
    "sql": "sql prisma",
    "shell": "sh bash zsh fish ps1 nu",
    "configuration": "toml yaml yml ini conf cfg xml properties kdl Dockerfile",
    "other": "c cc cpp h hpp cs rb php kt lua proto graphql",
}
LANGUAGE_OF = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}
NOT_PRODUCT = re.compile(
    r"(^|[/_.-])(tests?|testing|spec|e2e|bench\w*|examples?|docs?|vendor|fixtures?|locales?|i18n|lock|min)[/_.]"
    r"|Tests?[/.]|IT\.java$|^\.|(^|/)(Cargo\.toml|pyproject\.toml|pom\.xml|conftest\.py)$"
)
INLINE_TEST = re.compile(r"\.rs::(.*\.)?tests?[._]")
FIX = re.compile(r"\b(fix(e[sd]|ing)?|bug(fix)?|hotfix)\b", re.IGNORECASE)
HOUSEKEEPING = re.compile(
    r"\b(typos?|spelling|docs?|formatting|fmt|lint\w*|eslint|pylint|clippy|chore|bump|release|revert|merge|deps?|ci"
    r"|warnings?|tests?|review|comments)\b",
    re.IGNORECASE,
)
TRAILER = re.compile(r"^([\w-]+-by|Change-Id): .*|^-{3,}$", re.MULTILINE | re.IGNORECASE)
MIN_WORDS = 4
MAX_FILES = 4


@dataclass
class Fix:
    id: str
    parent: str
    text: str
    lines: dict[str, list[float]]  # of each changed source file, as the parent numbers them


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, text=True, errors="replace")


def language(path: str) -> str | None:
    return None if NOT_PRODUCT.search(path) else LANGUAGE_OF.get(re.split(r"[/.]", path)[-1])


def changed_lines(patch: str) -> dict[str, list[float]]:
    """The changed lines of the source files that were there before. What is added after line 7 is at 7.5."""
    lines: dict[str, list[float]] = defaultdict(list)
    for of_file in re.split(r"(?m)^diff --git ", patch):
        header, *hunks = re.split(r"(?m)^@@ -(\d+).*\n", of_file)
        old = re.search(r"(?m)^--- a/([^\t\n]+)", header)
        if not old or not language(old[1]):
            continue
        for start, hunk in zip(hunks[::2], hunks[1::2], strict=True):
            number = int(start) - 1
            for line in hunk.split("\n"):
                number += line.startswith((" ", "-"))
                if line.startswith(("+", "-")) and line[1:].strip():
                    lines[old[1]].append(number + line.startswith("+") / 2)
    return dict(lines)


def diff(repository: Path, commit: str) -> str:
    return git(repository, "diff", "--no-renames", "--no-ext-diff", f"{commit}^", commit)


def described_fixes(repository: Path) -> Iterator[Fix]:
    seen = set()
    for entry in git(repository, "log", "--no-merges", "--min-parents=1", "--format=%x00%H %P%n%B").split("\0")[1:]:
        ids, subject, *body = entry.split("\n")
        commit, parent = ids.split()
        is_described = len(re.findall(r"[^\W\d]{2,}", subject)) >= MIN_WORDS and subject not in seen
        seen.add(subject)
        if is_described and FIX.search(subject) and not HOUSEKEEPING.search(subject):
            text = TRAILER.sub("", "\n".join([subject, *body])).strip()
            yield Fix(commit[:10], parent, text, changed_lines(diff(repository, commit)))


def reported_fixes(repository: Path, issues: Path) -> Iterator[Fix]:
    log = git(repository, "log", "--format=%H %s")
    for issue in map(json.loads, issues.read_text().splitlines()):
        number = issue["instance_id"].rpartition("-")[2]
        if "patch" in issue:
            parent, patch = issue["base_commit"], issue["patch"]
        elif merged := re.search(rf"(?m)^(\w+) (Merge (pull request )?#{number}\b|.*\(#{number}\)$)", log):
            parent, patch = git(repository, "rev-parse", f"{merged[1]}^").strip(), diff(repository, merged[1])
        elif pull := git(repository, "for-each-ref", "--format=%(refname)", f"refs/pull/{number}/head").strip():
            parent = git(repository, "merge-base", "HEAD", pull).strip()
            patch = git(repository, "diff", "--no-renames", "--no-ext-diff", parent, pull)
        else:
            print(f"{issue['instance_id']}: its fix is not in {repository}", file=sys.stderr)
            continue
        yield Fix(number, parent, issue["problem_statement"], changed_lines(patch))


def functions(repository: Path, fixes: list[Fix]) -> dict[str, list[Json]]:
    """The outermost functions of the changed files, tests aside, by `FIX/PATH`."""
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(None, Path(scratch))
        for fix in fixes:
            for path in fix.lines:
                copy = checkout.root / fix.id / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(subprocess.check_output(["git", "-C", repository, "show", f"{fix.parent}:{path}"]))
        symbols = [json.loads(line) for line in checkout.output("export", "--format=jsonl").splitlines()]
    found: dict[str, list[Json]] = defaultdict(list)
    for symbol in symbols:
        if symbol.get("kind") in ("function", "method", "constructor") and not INLINE_TEST.search(symbol["id"]):
            before = found[symbol["path"]]
            if not any(outer["start_line"] <= symbol["line"] <= outer["end_line"] for outer in before):
                before.append({key: symbol[key] for key in ("name", "start_line", "line", "end_line")})
    return found


def tasks(repository: Path, fixes: list[Fix], has_history: bool) -> Iterator[Json]:
    outlines = functions(repository, fixes)
    for fix in fixes:
        changed = [
            function | {"path": path}
            for path, lines in fix.lines.items()
            for function in outlines[f"{fix.id}/{path}"]
            if any(function["start_line"] <= line <= function["end_line"] for line in lines)
        ]
        yield {
            "id": f"{repository.name}-{fix.id}",
            "repo": repository.name,
            "language": Counter(map(language, fix.lines)).most_common(1)[0][0],
            "corpus": f"git:{repository}",
            "corpus_files": git(repository, "ls-tree", "-r", "--name-only", fix.parent).count("\n"),
            "commit": fix.parent,
            "has_history": has_history,
            "text": fix.text,
            "files": list(fix.lines),
            "functions": changed,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--most", type=int, default=80, metavar="N", help="tasks from each repository (default 80)")
    parser.add_argument("--issues", type=Path, metavar="FILE", help="the issues of the one repository")
    args = parser.parse_args()
    for repository in map(Path.absolute, args.repositories):
        fixes = reported_fixes(repository, args.issues) if args.issues else described_fixes(repository)
        focused = list(islice((fix for fix in fixes if 1 <= len(fix.lines) <= MAX_FILES), args.most))
        for task in tasks(repository, focused, has_history=not args.issues):
            print(json.dumps(task))


if __name__ == "__main__":
    main()
