"""What replay.py and edits.py share: a scratch clone that moves between commits, and the check's verdict on it."""

import json
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from driver import Checkout, Json

SUFFIXES = {
    "python": (".py",),
    "typescript": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    "rust": (".rs",),
    "go": (".go",),
    "java": (".java",),
    "kotlin": (".kt",),
    "c": (".c", ".h"),
    "cpp": (".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"),
    "csharp": (".cs",),
    "php": (".php",),
}


@dataclass
class Commit:
    id: str
    parent: str
    subject: str
    paths: list[str]


@dataclass
class Verdict:
    items: list[Json]  # the certain ones
    seconds: float


class CheckError(Exception):
    """The check gave no verdict, or one that its exit status contradicts."""


class Clone(Checkout):
    """A clone of `repository` that borrows its objects. It has no files until `reset` is called."""

    def __init__(self, repository: Path, scratch: Path) -> None:
        super().__init__(None, scratch)
        shutil.rmtree(self.root / ".git")
        self.git("clone", "--quiet", "--shared", "--no-checkout", str(repository.resolve()), ".")

    def commits(self, last: str, *pathspecs: str, depth: int) -> list[Commit]:
        """The first-parent history of `last`, newest first. A merge counts as one commit."""
        options = ["--first-parent", "--diff-merges=first-parent", "--no-renames", "--name-only", f"-{depth}"]
        log = self.git("-c", "core.quotePath=false", "log", *options, "--format=%x00%H %P%n%s", last, "--", *pathspecs)
        commits = []
        for entry in log.split("\0")[1:]:
            ids, subject, *paths = entry.split("\n")
            commit, *parents = ids.split()
            if parents:
                commits.append(Commit(commit, parents[0], subject, [path for path in paths if path]))
        return commits

    def files(self, *pathspecs: str) -> list[str]:
        return self.git("ls-files", "-z", "--", *pathspecs).split("\0")[:-1]

    def reset(self, commit: str) -> None:
        self.git("reset", "--quiet", "--hard", commit)

    def apply(self, patch: str) -> None:
        """The patch is staged as well, so that `reset` removes the files that it adds."""
        command = ["git", "apply", "--index", "--whitespace=nowarn"]
        subprocess.run(command, cwd=self.root, env=self.env, input=patch.encode(errors="surrogateescape"), check=True)

    def take_patch(self) -> str:
        """Undoes the staged changes, and returns them with their line ends as they are."""
        command = ["git", "diff", "--cached", "--binary", "--no-ext-diff", "--no-color"]
        patch = subprocess.check_output(command, cwd=self.root, env=self.env)
        self.reset("HEAD")
        return patch.decode(errors="surrogateescape")

    def check(self) -> Verdict:
        start = time.perf_counter()
        result = self.run("impact", "--check", "--json", "--limit", "0")
        seconds = time.perf_counter() - start
        if result.returncode not in (0, 1) or not result.stdout:
            raise CheckError(f"impact exited with {result.returncode}: {(result.stdout + result.stderr)[-300:]}")
        answer = json.loads(result.stdout)
        items = answer.get("broken", []) + answer.get("dangling", [])
        certain = [item for item in items if item["confidence"] != "possible"]
        if bool(certain) != bool(result.returncode):
            raise CheckError(f"impact exited with {result.returncode} and lists {len(certain)} certain items")
        return Verdict(certain, seconds)


def describe(item: Json) -> str:
    problem = item.get("problem", "dangling")
    return f"{item['path']}:{item['line']}: {problem}: {item.get('message') or item.get('target', '')}"
