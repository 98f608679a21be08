#!/usr/bin/env python3
"""Time lodemap on any tree, beside the bare parse, ripgrep and a peer, in one run.

It works on a copy of the tree, committed to a new git repository. Every figure is a median, and the jobs that a ratio
compares take turns. Unless --target names one, the questions are about the function at the 99th percentile by callers,
which is also the one that is edited. A diff, and a nearby branch, edit a function in each of 20 files. The binary is
$LODEMAP.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from corpus import fetch
from driver import LODEMAP, Checkout, Json, Server

PARTS = ("cold", "commands", "server", "check", "branches")
DIFF_FILES = 20
# For each language, a line before which a statement can stand, and such a statement.
EDITS = {
    ".py": (rb"\s+return\b", "edited = {}"),
    ".rs": (rb"\s+let\b", "let _edited = {};"),
    ".go": (rb"\s+return\b", "_ = {}"),
    ".java": (rb"\s+return\b", "assert {} >= 0;"),
    ".ts": (rb"\s+return\b", "void {};"),
}
# Long enough for a change to be told by its time alone, as it is when a person or an agent edits and then asks.
SETTLE_SECONDS = 0.05


class Cost(NamedTuple):
    wall: float
    cpu: float | None = None
    megabytes: float | None = None


Job = Callable[[], Cost]


class Bench(Checkout):
    def __init__(self, tree: Path, scratch: Path) -> None:
        super().__init__(tree, scratch)
        self.scratch, self.serial = scratch, count()
        (scratch / "home").mkdir()
        self.env = {name: value for name, value in self.env.items() if not name.startswith("XDG_")}
        self.env["HOME"] = str(scratch / "home")
        self.measure(["chmod", "-R", "u+w", "."])
        self.git("update-index", "--refresh")
        time.sleep(SETTLE_SECONDS)

    def measure(self, command: Sequence[str | Path], stdin: Path = Path(os.devnull)) -> Cost:
        with stdin.open() as source, tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.root, env=self.env, stdin=source, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                output.seek(0)
                raise SystemExit(f"{shlex.join(map(str, command))} failed: {output.read()[-2000:].decode()}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def cold(self) -> Cost:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        return self.measure([LODEMAP, "index"])

    def peer(self, command: str) -> Cost:
        """A peer may write into the tree, so each of its runs gets a new copy."""
        shutil.rmtree(self.scratch / "peer", ignore_errors=True)
        shutil.copytree(self.root, self.scratch / "peer", symlinks=True)
        return self.measure(self.peer_words(command))

    def peer_words(self, command: str) -> list[str]:
        return [str(self.scratch / "peer") if word == "{}" else word for word in shlex.split(command)]

    def bare_parse(self, program: str, files: Path) -> Cost:
        parsing, reading = self.measure([program, "parse"], files), self.measure([program], files)
        assert parsing.cpu is not None and reading.cpu is not None
        return Cost(parsing.wall - reading.wall, parsing.cpu - reading.cpu)

    def export(self) -> Path:
        file = self.scratch / "export.jsonl"
        with file.open("w") as output:
            command = [LODEMAP, "export", "--format", "jsonl"]
            subprocess.run(command, cwd=self.root, env=self.env, stdout=output, check=True)
        return file

    def edit_place(self, function: Json) -> int | None:
        """The index of a line in the function before which a statement can be added."""
        file = self.root / function["path"]
        if file.suffix not in EDITS:
            return None
        lines = file.read_bytes().split(b"\n")
        body = range(function["line"], function["end_line"])
        return next((index for index in body if re.match(EDITS[file.suffix][0], lines[index])), None)

    def edit(self, function: Json) -> None:
        file, index = self.root / function["path"], self.edit_place(function)
        assert index is not None
        lines = file.read_bytes().split(b"\n")
        indent = lines[index].removesuffix(lines[index].lstrip())
        lines.insert(index, indent + EDITS[file.suffix][1].format(next(self.serial)).encode())
        file.write_bytes(b"\n".join(lines))
        function["end_line"] += 1
        time.sleep(SETTLE_SECONDS)


class Questions:
    """The function that is asked about, and the jobs that ask."""

    def __init__(self, bench: Bench, args: argparse.Namespace, export: Path) -> None:
        callers: Counter[str] = Counter()
        functions = []
        with export.open() as rows:
            for row in map(json.loads, rows):
                if row["kind"] in ("function", "method"):
                    functions.append(row)
                elif row["kind"] == "calls" and row["confidence"] != "possible":
                    callers[row["to"]] += 1
        called = sorted((it for it in functions if it["id"] in callers), key=lambda it: (callers[it["id"]], it["id"]))
        choices = [it for it in called if it["id"] == args.target] if args.target else called[len(called) * 99 // 100 :]
        target = next((it for it in choices if bench.edit_place(it) is not None), None)
        if not target:
            raise SystemExit("found no such function that is called and has a `return` or `let` line to edit")
        self.bench, self.target, self.called = bench, target, called
        task = args.task or f"{target['name']} gives the wrong result for empty input, and the error message is unclear"
        print(f"target: {target['id']}, with {callers[target['id']]} calls\ntask: {task}\n")
        self.words = {"north": task, "find": target["name"], "explore": target["id"], "impact": target["id"]}

    def rg(self) -> Cost:
        return self.bench.measure(["rg", "--line-number", self.target["name"], "."])._replace(megabytes=None)

    def command(self, *words: str) -> Job:
        return lambda: self.bench.measure([LODEMAP, *words])._replace(megabytes=None)

    def after_edit(self, job: Job) -> Job:
        def edit_and_ask() -> Cost:
            self.bench.edit(self.target)
            return job()

        return edit_and_ask

    def edit_many(self) -> None:
        by_path = {it["path"]: it for it in self.called if it["path"] != self.target["path"]}
        editable = [by_path[path] for path in sorted(by_path) if self.bench.edit_place(by_path[path]) is not None]
        for function in editable[:: max(1, len(editable) // DIFF_FILES)][:DIFF_FILES]:
            self.bench.edit(function)


def request(server: Server, tool: str, arguments: Json) -> Job:
    def job() -> Cost:
        start = time.perf_counter()
        result = server.result(tool, arguments)
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {result}")
        return Cost(time.perf_counter() - start)

    return job


def in_turns(runs: int, jobs: dict[str, Job]) -> dict[str, Cost]:
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(runs)]
    figures = {name: zip(*(each[name] for each in rounds), strict=True) for name in jobs}
    return {name: Cost._make(None if None in it else median(it) for it in each) for name, each in figures.items()}


def show(title: str, costs: dict[str, Cost], base: Cost, base_name: str) -> None:
    print(f"{title:32}{'wall ms':>10}{'CPU ms':>10}{'peak MB':>9}   wall / {base_name}")
    for name, cost in costs.items():
        cpu = "" if cost.cpu is None else f"{cost.cpu * 1000:.1f}"
        peak = "" if cost.megabytes is None else f"{cost.megabytes:.0f}"
        print(f"  {name:30}{cost.wall * 1000:10.1f}{cpu:>10}{peak:>9}   {cost.wall / base.wall:.3f}", flush=True)


def bare_parse_program() -> str:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", "--bench", "bare_parse"]
    messages = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True).stdout
    built = (row for row in map(json.loads, messages.splitlines()) if row.get("executable"))
    return next(str(row["executable"]) for row in built if row["target"]["name"] == "bare_parse")


def measure_cold(bench: Bench, args: argparse.Namespace, export: Path) -> None:
    """Runs first and reads the export as a stream, because a child's peak memory starts at this process's."""
    files = bench.scratch / "files"
    with export.open() as rows:
        files.write_text("".join(f"{row['path']}\n" for row in map(json.loads, rows) if row["kind"] == "file"))
    program = args.bare_parse or bare_parse_program()
    jobs = {"bare parse": lambda: bench.bare_parse(program, files), "index": bench.cold}
    costs = in_turns(args.cold_runs, jobs | ({"peer": lambda: bench.peer(args.peer)} if args.peer else {}))
    show("cold", costs, costs["index"], "index")
    own, bare = costs["index"].cpu, costs["bare parse"].cpu
    assert own and bare
    print(f"  index takes {own / bare:.2f}x the CPU of the bare parse, on {own / costs['index'].wall:.2f} cores")


def measure_commands(questions: Questions, args: argparse.Namespace) -> None:
    jobs = {tool: questions.command(tool, words) for tool, words in questions.words.items()}
    reaching = {
        f"find --where {selector}": questions.command("find", "--where", selector)
        for selector in [f"reaches:{questions.target['id']}", f"kind:method not-reaches:{questions.target['id']}"]
    }
    costs = in_turns(args.runs, {"rg": questions.rg} | jobs | reaching)
    costs |= in_turns(args.runs, {f"{tool}, after an edit": questions.after_edit(job) for tool, job in jobs.items()})
    show("whole commands", costs, costs["rg"], "rg")


def measure_server(questions: Questions, args: argparse.Namespace) -> None:
    bench, words = questions.bench, questions.words
    servers = [Server(bench)]
    jobs = {
        "north": request(servers[0], "north", {"task": words["north"]}),
        "find": request(servers[0], "find", {"query": words["find"]}),
        "explore": request(servers[0], "explore", {"target": words["explore"]}),
        "callers": request(servers[0], "explore", {"target": words["explore"], "view": "callers"}),
        "impact": request(servers[0], "impact", {"target": words["impact"]}),
    }
    edited = {f"{name}, after an edit": questions.after_edit(job) for name, job in jobs.items()}
    if args.peer_server:
        servers.append(Server(bench, bench.peer_words(args.peer_server)))
        for tool, key in (call.split(":") for call in args.peer_call):
            jobs[f"peer's {tool}"] = request(servers[1], tool, {key: questions.target["name"]})
    in_turns(3, jobs)
    costs = in_turns(args.runs, {"rg": questions.rg} | jobs)
    for server in servers[1:]:
        server.kill()
    show("a running server", costs | in_turns(args.runs, edited), costs["rg"], "rg")
    servers[0].kill()


def measure_check(questions: Questions, args: argparse.Namespace) -> None:
    """Each edit is checked once, by a new process or by a server that saw the tree before it."""
    bench, target = questions.bench, questions.target
    bench.git("commit", "--all", "--allow-empty", "--message=edited")
    file, name = bench.root / target["path"], target["name"].encode()
    original = file.read_bytes().split(b"\n")

    def edit_header(new: bytes) -> None:
        lines = original.copy()
        lines[target["line"] - 1] = lines[target["line"] - 1].replace(name + b"(", new % next(bench.serial), 1)
        file.write_bytes(b"\n".join(lines))
        time.sleep(SETTLE_SECONDS)

    def after(edit: Callable[[], None], job: Job) -> Job:
        def edit_and_ask() -> Cost:
            edit()
            return job()

        return edit_and_ask

    edits = {"a body": lambda: bench.edit(target), "a name": lambda: edit_header(name + b"%d(")}
    if file.suffix == ".py":
        edits["a signature"] = lambda: edit_header(name + b"(added%d, ")
    server = Server(bench)
    askers = {
        "command": questions.command("impact", "--format", "breaks"),
        "server": request(server, "impact", {"format": "breaks"}),
    }
    for title, ask in askers.items():
        for what, edit in edits.items():
            costs = in_turns(args.runs, {"rg": questions.rg, title: after(edit, ask)})
            show(f"the check of {what}", costs, costs["rg"], "rg")
        # Else the next edit of the body would be checked together with this change of the header.
        file.write_bytes(b"\n".join(original))
        target["end_line"] -= args.runs
    server.kill()


def measure_branches(questions: Questions, args: argparse.Namespace) -> None:
    bench = questions.bench
    north = questions.command("north", questions.words["north"])
    bench.git("commit", "--all", "--allow-empty", "--message=edited")
    questions.edit_many()
    north()
    costs = in_turns(args.runs, {"rg": questions.rg, "impact": questions.command("impact")})
    show("a diff", costs, costs["rg"], "rg")
    bench.git("switch", "--create", "nearby")
    bench.git("commit", "--all", "--message=nearby")

    def after_switch() -> Cost:
        bench.git("switch", "-")
        time.sleep(SETTLE_SECONDS)
        return north()

    def in_new_worktree() -> Cost:
        worktree = str(bench.scratch / f"worktree-{next(bench.serial)}")
        bench.git("worktree", "add", "--detach", worktree, "@{-1}")
        time.sleep(SETTLE_SECONDS)
        cost = questions.command("-C", worktree, "north", questions.words["north"])()
        bench.git("worktree", "remove", "--force", worktree)
        return cost

    jobs = {"cold index": lambda: bench.cold()._replace(megabytes=None), "after a switch": after_switch}
    costs = in_turns(args.cold_runs, jobs | {"in a new worktree": in_new_worktree})
    show("north on a nearby branch", costs, costs["cold index"], "cold")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", help="a folder, or a corpus as corpus.py names it")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to measure")
    parser.add_argument("--peer", metavar="COMMAND", help="another tool's cold index, with {} for the tree")
    parser.add_argument("--peer-server", metavar="COMMAND", help="its MCP server on stdio; needs --peer and `cold`")
    parser.add_argument("--peer-call", action="append", default=[], metavar="TOOL:KEY", help="asked for the target")
    parser.add_argument("--target", metavar="ID", help="the function to ask about and edit")
    parser.add_argument("--task", help="what to ask `north` (default: a sentence about the target)")
    parser.add_argument("--runs", type=int, default=21, metavar="N", help="of each warm question")
    parser.add_argument("--cold-runs", type=int, default=3, metavar="N")
    parser.add_argument("--bare-parse", metavar="PROGRAM", help="a build of bare_parse.rs (default: cargo's)")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="lodemap-speed-") as scratch:
        bench = Bench(Path(args.tree) if Path(args.tree).is_dir() else fetch(args.tree), Path(scratch))
        export = bench.export()
        if "cold" in args.only:
            measure_cold(bench, args, export)
        warm = {
            "commands": measure_commands,
            "server": measure_server,
            "check": measure_check,
            "branches": measure_branches,
        }
        if chosen := [measure for name, measure in warm.items() if name in args.only]:
            questions = Questions(bench, args, export)
            for measure in chosen:
                measure(questions, args)


if __name__ == "__main__":
    main()
