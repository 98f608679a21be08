#!/usr/bin/env python3
"""Inflict faults on the cache and the embedded store. It fails on a wrong answer, or a lost or doubled write.

An answer is right if it equals the one from an empty cache: the whole graph, and the ranking of a task.

kills      Signal 9 at a random moment of a first build, of an update, and of a write to the ledger
full       The cache and the store on a small file system that is filled but for a random rest
read-only  The same file system, mounted read-only after the map has gone out of date
damage     One file of the cache, the ledger's projection included, is cut short, emptied or removed
crowd      Eight processes ask at once, after some edits
versions   Two binaries take turns on one cache, and ask at once
changing   Files are rewritten while a build runs, each only once, so that no later write mends what it missed
host       An MCP server is left idle, and then its host is killed: when it is idle, or in the middle of a build

It needs Linux. `full` and `read-only` mount their file system in a user namespace, which only this script sees.
"""

import argparse
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from corpus import fetch
from driver import LODEMAP, Checkout, Server

QUESTIONS = (["export"], ["north", "parse the version and report an error"])
MOUNTING = {"full", "read-only"}
IN_NAMESPACE = "LODEMAP_FAULTS_IN_NAMESPACE"
OTHER_LETTERS = bytes.maketrans(b"qvz", b"vzq")
IDLE_SECONDS = 2
PATIENCE_SECONDS = 30


class Trial:
    """One fault's checkout. Each method that is a fault does one round of it, and says what came of that."""

    def __init__(self, tree: Path, scratch: Path, seed: int, other: str | None) -> None:
        self.checkout, self.scratch, self.coin = Checkout(tree, scratch), scratch, random.Random(seed)
        self.disk = scratch / "disk"
        self.cache = self.disk / "cache"
        self.checkout.env |= {"LODEMAP_CACHE_DIR": str(self.cache), "LODEMAP_DATA_DIR": str(self.disk / "data")}
        self.sources = sorted(path for path in self.checkout.root.rglob("*") if path.suffix in (".py", ".rs"))
        self.originals = {path: path.read_bytes() for path in self.sources}
        self.other = other
        self.written: list[str] = []
        self.turns = cycle([False, True])  # Two rounds are then enough to try both ways.

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        root, env = self.checkout.root, self.checkout.env
        return subprocess.Popen([LODEMAP, *words], cwd=root, env=env, stdout=subprocess.DEVNULL)

    def seconds(self, *words: str) -> float:
        start = time.monotonic()
        self.checkout.ask(*words)
        return time.monotonic() - start

    def answers(self, binary: str = LODEMAP, **variables: str) -> str:
        """A digest of the answers to the questions, from no ledger."""
        env = self.checkout.env | {"LODEMAP_DATA_DIR": str(self.scratch / "no-data")} | variables
        printed = (subprocess.check_output([binary, *words], cwd=self.checkout.root, env=env) for words in QUESTIONS)
        return hashlib.sha256(b"".join(printed)).hexdigest()

    def clean_answers(self, binary: str = LODEMAP) -> str:
        with tempfile.TemporaryDirectory(dir=self.scratch) as cache:
            return self.answers(binary, LODEMAP_CACHE_DIR=cache)

    def check_map(self) -> None:
        assert self.answers() == self.clean_answers(), "the answers differ from those of an empty cache"

    def clear_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def edit(self, count: int | None = None) -> None:
        """One file goes to the overlay, and many make a new base. Each keeps a random part of its lines."""
        for path in self.coin.choices(self.sources, k=count or self.coin.choice([1, len(self.sources) // 2])):
            lines = self.originals[path].splitlines(keepends=True)
            path.write_bytes(b"".join(lines[: self.coin.randint(len(lines) // 2, len(lines))]))

    def next_write(self) -> list[str]:
        self.written.append(text := f"task number {len(self.written)}.")
        return ["work", "enter", text, "--new", f"--idempotency-key={text}"]

    def check_ledger(self, write: list[str], *, acknowledged: bool) -> None:
        """A write that was not acknowledged is sent again. Then each is there once."""
        if not acknowledged:
            self.checkout.ask(*write)
        listed = [record["title"] for record in self.checkout.ask("work", "status", "--limit=0")["records"]]
        assert sorted(listed) == sorted(self.written), f"the ledger has {listed}"
        assert self.checkout.ask("store", "verify")["entries"] == len(self.written)

    def write(self) -> None:
        self.checkout.ask(*(write := self.next_write()))
        self.check_ledger(write, acknowledged=True)

    def try_to_write(self) -> tuple[list[str], str]:
        """The write, and `stored` or the code with which it was refused."""
        result = self.checkout.run("--json", *(write := self.next_write()))
        code = json.loads(result.stdout)["error"]["code"] if result.returncode else "stored"
        assert code in ("stored", "STORE_UNAVAILABLE"), result.stdout
        return write, code

    def kill_during(self, words: list[str], usual: float) -> bool:
        """Whether the kill came before the end. Half of them aim at the last part, which is when files are written."""
        process = self.start(*words)
        time.sleep(usual * self.coin.uniform(self.coin.choice([0, 0.7]), 1))
        process.kill()
        assert process.wait() in (0, -signal.SIGKILL), f"`lodemap {words[0]}` failed before it was killed"
        return process.returncode != 0

    def kills(self) -> Iterator[str]:
        for name, prepare in (("build", self.clear_cache), ("update", self.edit)):
            prepare()
            usual = self.seconds("index")
            prepare()
            yield f"{name} {'killed' if self.kill_during(['index'], usual) else 'finished'}"
            self.check_map()
        usual = self.seconds(*self.next_write())
        is_killed = self.kill_during(write := self.next_write(), usual)
        self.check_ledger(write, acknowledged=not is_killed)
        yield f"write {'killed' if is_killed else 'finished'}"

    @contextmanager
    def small_disk(self) -> Iterator[None]:
        """A new file system for the cache and the store, with a map and a write on it."""
        self.disk.mkdir(exist_ok=True)
        self.written.clear()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "none", self.disk], check=True)
        try:
            self.checkout.ask("index")
            self.write()
            self.edit()
            yield
        finally:
            subprocess.run(["umount", self.disk], check=True)

    def full(self) -> Iterator[str]:
        with self.small_disk():
            rest = self.coin.choice([0, 4096 * self.coin.randrange(64)])
            with (self.disk / "ballast").open("wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(self.disk).free - rest)
            self.check_map()
            write, outcome = self.try_to_write()
            (self.disk / "ballast").unlink()
            self.check_map()
            self.check_ledger(write, acknowledged=outcome == "stored")
        yield f"write {outcome}"

    def read_only(self) -> Iterator[str]:
        with self.small_disk():
            subprocess.run(["mount", "-o", "remount,bind,ro", self.disk], check=True)
            self.check_map()
            write, outcome = self.try_to_write()
            assert outcome != "stored", "a write to a read-only store was acknowledged"
            subprocess.run(["mount", "-o", "remount,bind,rw", self.disk], check=True)
            self.check_ledger(write, acknowledged=False)
        yield f"write {outcome}"

    def damage(self) -> Iterator[str]:
        self.checkout.ask("index")
        self.write()
        files = [path for path in self.cache.rglob("*") if path.is_file() and path.stat().st_size]
        victim = self.coin.choice(sorted(files, key=lambda path: (path.suffix, path.name)))
        match self.coin.randrange(4):
            case 0:
                victim.unlink()
            case 1:
                victim.write_bytes(bytes(victim.stat().st_size))
            case _:
                os.truncate(victim, self.coin.randrange(victim.stat().st_size))
        self.edit(1)
        self.check_map()
        self.write()
        yield victim.suffix or victim.name

    def crowd(self) -> Iterator[str]:
        self.edit()
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(self.answers, [LODEMAP] * 8)) == {self.clean_answers()}
        yield from ["right"] * 8

    def versions(self) -> Iterator[str]:
        if not self.other:
            self.other = shutil.copy(shutil.which(LODEMAP) or LODEMAP, str(self.scratch / "other-lodemap"))
        binaries = [LODEMAP, self.other]
        self.edit()
        expected = [self.clean_answers(binary) for binary in binaries]
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(self.answers, binaries * 2)) == expected * 2
        assert [self.answers(binary) for binary in binaries] == expected
        yield from ["right"] * 6

    def changing(self) -> Iterator[str]:
        prepare = self.coin.choice([self.clear_cache, self.edit])
        prepare()
        pause = self.seconds("index") / len(self.sources)
        prepare()
        build = self.start("index")
        for path in self.coin.sample(self.sources, len(self.sources)):
            if build.poll() is not None:
                break
            # The size stays, so that only the file's times tell of the write.
            path.write_bytes(path.read_bytes().translate(OTHER_LETTERS))
            yield "written during a build"
            time.sleep(pause)
        assert build.wait() == 0
        self.check_map()

    def host(self) -> Iterator[str]:
        server = Server(self.checkout)
        assert "error" not in server.call("north", task="parse") | server.call("work", op="enter", request="idle")
        threads = Path(f"/proc/{server.process.pid}/task")

        def wakings() -> list[str]:
            lines = (line for status in threads.glob("*/status") for line in status.read_text().splitlines())
            return [line for line in lines if "ctxt_switches" in line]

        def sleeps() -> bool:
            before = wakings()
            assert before, "the server has gone, or /proc does not count its wakings"
            time.sleep(IDLE_SECONDS)
            return wakings() == before

        assert any(sleeps() for _ in range(PATIENCE_SECONDS // IDLE_SECONDS)), "the idle server keeps waking"
        assert str(server.process.pid) in self.processes(), "/proc does not show what works in the checkout"
        if is_building := next(self.turns):
            self.edit(len(self.sources))
            server.send(id=2, method="tools/call", params={"name": "north", "arguments": {}})
        # All that a server sees of its host's death is that the pipes close.
        assert server.process.stdout
        for pipe in (server.requests, server.replies, server.process.stdout):
            pipe.close()
        server.process.wait(PATIENCE_SECONDS)
        assert not self.processes(), f"processes are left: {self.processes()}"
        with self.sources[0].open("ab") as source:
            source.write(b"\n")  # `edit` may leave a file as it was, and then there is nothing to save.
        self.checkout.ask("index")
        saved = self.checkout.ask("status")["revision"]
        assert saved == self.checkout.ask("north")["revision"], "the next process could not write the cache"
        yield "left while building" if is_building else "left while idle"

    def processes(self) -> list[str]:
        """Those that work in the checkout."""
        folders = Path("/proc").glob("[0-9]*")
        return [folder.name for folder in folders if is_in(folder / "cwd", self.checkout.root)]


def is_in(link: Path, folder: Path) -> bool:
    try:
        return link.readlink() == folder
    except OSError:
        return False


FAULTS: dict[str, Callable[[Trial], Iterator[str]]] = {
    "kills": Trial.kills,
    "full": Trial.full,
    "read-only": Trial.read_only,
    "damage": Trial.damage,
    "crowd": Trial.crowd,
    "versions": Trial.versions,
    "changing": Trial.changing,
    "host": Trial.host,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="FAULT")
    parser.add_argument("--rounds", type=int, default=20, help="of each fault (default: 20)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--corpus", default="crate:semver@1.0.23", help="of Python or Rust, as corpus.py names it")
    parser.add_argument("--other", metavar="BINARY", help="another version (default: a copy, which is another build)")
    parser.add_argument("--download", action="store_true", help="only download the corpus")
    arguments = parser.parse_args()
    tree = fetch(arguments.corpus)
    if arguments.download:
        return
    if MOUNTING & set(arguments.only) and IN_NAMESPACE not in os.environ:
        command = ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv]
        os.execvpe(command[0], command, os.environ | {IN_NAMESPACE: "1"})
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(tree, Path(scratch).resolve(), arguments.seed, arguments.other)
            outcomes = Counter(outcome for _ in range(arguments.rounds) for outcome in FAULTS[name](trial))
        counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
        print(f"{name}: {arguments.rounds} rounds passed ({counts})", flush=True)


if __name__ == "__main__":
    main()
