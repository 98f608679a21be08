#!/usr/bin/env python3
"""Run the examples in README.md and docs/ with the binary $LODEMAP, and check the pages' links and flags.

Each page starts in a fresh git repository of fixtures/manual/shop.txt, with a home folder of its own, and its blocks
are run in order. The words after a block's opening fence say what it is. Any other block is a failure.

console           Each `$ ` line is run by bash, and all that it prints must equal the lines below it. A status other
                  than 0 is a last line `[exit N]`. A command that ends in `&` is a server, and runs until the page ends
LANG file=PATH    It is written to PATH in the project, for the commands that follow
sh run-by=SCRIPT  Each line must be a line of SCRIPT, which runs it. A line `cargo run --release -- …` is run here, by
                  $LODEMAP on this repository, and must succeed
LANG not-lodemap  A diagram, or input for another program. It may hold no lodemap command

Ids, tokens, times, ports, the user, the home folder and git's version vary, so the pages show stand-ins for them. An id
has one stand-in for the whole page, which later commands can use. UPDATE_EXPECT=1 rewrites the outputs in the pages.
"""

import argparse
import difflib
import hashlib
import os
import pwd
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
SAMPLE = REPOSITORY / "fixtures/manual/shop.txt"
# `cargo test -p lodemap-cli` keeps this page's list of flags equal to the commands.
REFERENCE = REPOSITORY / "docs/commands.md"

SHOWN_HOME = "/home/me"
SHOWN_SERVER = "127.0.0.1:7419"
SHOWN_MONGOD = "127.0.0.1:27017"
CARGO_RUN = "cargo run --release -- "
TIMEOUT_SECONDS = 120

FENCED = re.compile(r"^(?P<fence> *(?:```+|~~~+))(?P<info>.*)\n(?P<body>(?:.*\n)*?)(?P=fence)$", re.MULTILINE)
# Random hexadecimal digits, each after the text that tells their kind: an id, a token, a packet, a hash chain's head
# or a fingerprint.
RANDOM = re.compile(r"(?<!\w)(?P<kind>[acehlnrtw]-|lodemap_|packet |hash |--shown )(?P<digits>[0-9a-f]{10,64})\b")
USER = pwd.getpwuid(os.getuid()).pw_name.lower()
VARYING = [
    (re.compile(rf"\b{re.escape(USER)}/(?=(cli|checker)\b)"), "me/"),
    (re.compile(r"git version .*"), "git version 2.47.3"),
    (re.compile(r"\b\d{4}-\d\d-\d\d(?=\b|T)"), "2026-03-02"),
    (re.compile(r"T\d\d:\d\d:\d\dZ"), "T09:30:00Z"),
]


class Failure(Exception):
    """A block that cannot be run as it is written."""


@dataclass
class Block:
    """A fenced block, with the offsets of its body in the page."""

    line: int
    info: list[str]
    body: str
    start: int
    end: int


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path, help="only these pages")
    parser.add_argument("--without-mongodb", action="store_true", help="leave out the blocks that need a mongod")
    options = parser.parse_args()
    binary = shutil.which(os.environ.get("LODEMAP", ""))
    if not binary:
        sys.exit("set LODEMAP to the binary that is to be tested")
    mongod = None if options.without_mongodb else shutil.which(os.environ.get("LODEMAP_TEST_MONGOD", ""))
    if not mongod and not options.without_mongodb:
        sys.exit("some examples need MongoDB: set LODEMAP_TEST_MONGOD to a mongod, or give --without-mongodb")

    pages = options.pages or [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    problems: list[str] = []
    commands_run = 0
    for page in (page.resolve() for page in pages):
        found = [*broken_links(page), *unknown_flags(page)]
        with ExitStack() as cleanup:
            shell = Shell(Path(binary).resolve(), mongod, cleanup)
            found += run_page(page, shell)
            commands_run += shell.commands_run
        problems += [f"{os.path.relpath(page)}: {problem}" for problem in found]
    for problem in problems:
        print(problem)
    print(f"{len(pages)} pages, {commands_run} commands run, {len(problems)} problems")
    return 1 if problems else 0


class Shell:
    """The sample project as a reader of one page has it, with the variables and servers of the commands so far."""

    def __init__(self, binary: Path, mongod: str | None, cleanup: ExitStack) -> None:
        self.mongod = mongod
        self.cleanup = cleanup
        self.commands_run = 0
        self.scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()
        home = self.scratch / "home"
        self.root = home / "shop"
        self.stand_ins = {str(home): SHOWN_HOME}
        self.seen: Counter[str] = Counter()
        programs = self.scratch / "bin"
        programs.mkdir()
        (programs / "lodemap").symlink_to(binary)
        self.env = {
            "HOME": str(home),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        # With these fixed, the commit has the same hash in every run.
        for who in ("AUTHOR", "COMMITTER"):
            self.env[f"GIT_{who}_NAME"] = "me"
            self.env[f"GIT_{who}_EMAIL"] = "me@example.com"
            self.env[f"GIT_{who}_DATE"] = "2026-03-01T09:00:00Z"
        for section in re.split(r"^//- ", SAMPLE.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            path, _, text = section.partition("\n")
            self.write(path, text)
        for git in ("init -b main", "add .", "commit -m Start", "remote add origin https://example.com/team/shop"):
            subprocess.run(["git", *git.split()], cwd=self.root, env=self.env, check=True, capture_output=True)

    def write(self, path: str, text: str) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def run(self, shown: str) -> str:
        """What the command prints, as the page is to show it."""
        self.commands_run += 1
        self.provide_addresses(shown)
        command = shown
        for real, stand_in in self.stand_ins.items():
            command = command.replace(stand_in, real)
        output = self.start_server(command) if command.endswith("&") else self.run_to_end(command)
        return self.mask(output)

    def run_on_own_source(self, arguments: str) -> None:
        self.commands_run += 1
        output = self.run_to_end(f"lodemap -C {shlex.quote(str(REPOSITORY))} {arguments} >/dev/null")
        if output:
            raise Failure(output)

    def provide_addresses(self, command: str) -> None:
        """Gives each of the two addresses that a page may show a free port, so that nothing else is ever contacted."""
        for address in re.findall(r"(?:(?:https?|mongodb|srv)://|--listen[ =])([^/\s]+)", command):
            if address not in (SHOWN_SERVER, SHOWN_MONGOD):
                raise Failure(f"an example may use only {SHOWN_SERVER} and {SHOWN_MONGOD}, not {address}")
        if command.startswith("lodemap serve") and f"--listen {SHOWN_SERVER}" not in command:
            raise Failure(f"give the server `--listen {SHOWN_SERVER}`")
        for address in (SHOWN_SERVER, SHOWN_MONGOD):
            if address in command and address not in self.stand_ins.values():
                port = free_port()
                self.stand_ins[f"127.0.0.1:{port}"] = address
                if address == SHOWN_MONGOD:
                    self.start_mongod(port)

    def run_to_end(self, command: str) -> str:
        variables = self.scratch / "variables"
        script = f"{command}\nstatus=$?; env -0 >{shlex.quote(str(variables))}; exit $status"
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        if command.startswith("export "):
            self.env = dict(pair.split("=", 1) for pair in variables.read_text().split("\0") if pair)
        output = result.stdout
        if output and not output.endswith("\n"):
            output += "\n"
        return output + (f"[exit {result.returncode}]\n" if result.returncode else "")

    def start_server(self, command: str) -> str:
        address = re.search(r"--listen 127\.0\.0\.1:(\d+)", command)
        if not address:
            raise Failure("only `lodemap serve` can run in the background")
        port = int(address[1])
        log = self.start(["bash", "-c", f"exec {command.removesuffix('&')}"], port)
        # The port is open before the server has said so. Once it answers, it has.
        with socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as connection:
            connection.sendall(b"GET /health HTTP/1.0\r\nHost: localhost\r\n\r\n")
            connection.recv(1)
        return log.read_text(encoding="utf-8")

    def start_mongod(self, port: int) -> None:
        assert self.mongod
        data = self.scratch / "mongodb"
        data.mkdir()
        options = ["--bind_ip=127.0.0.1", "--nounixsocket", "--wiredTigerCacheSizeGB=0.25"]
        self.start([self.mongod, *options, f"--port={port}", f"--dbpath={data}"], port)

    def start(self, command: list[str], port: int) -> Path:
        """Starts a process that ends with the page, waits until it listens, and returns the file with its output."""
        log = self.scratch / f"{port}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"`{shlex.join(command)}` did not start:\n{log.read_text(encoding='utf-8')}")
            time.sleep(0.05)
        return log

    def mask(self, output: str) -> str:
        for kind, digits in RANDOM.findall(output):
            if digits not in self.stand_ins:
                # Each kind is counted apart, so that a new example seldom changes the ids of later ones.
                self.seen[kind] += 1
                numbered = hashlib.sha256(f"{kind}{self.seen[kind]}".encode()).hexdigest()
                self.stand_ins[digits] = numbered[: len(digits)]
        for real, stand_in in self.stand_ins.items():
            output = output.replace(real, stand_in)
        for pattern, stand_in in VARYING:
            output = pattern.sub(stand_in, output)
        return output


def run_page(page: Path, shell: Shell) -> list[str]:
    text = page.read_text(encoding="utf-8")
    problems = []
    if re.search(r"```|~~~|\n\n {4}\S", prose(text)):
        problems.append("a block of code is indented or not closed, so it would not be run")
    rewritten: list[tuple[Block, str]] = []
    for block in blocks(text):
        try:
            body = run_block(block, shell)
        except Failure as failure:
            problems.append(f"line {block.line}: {failure}")
            continue
        if body != block.body:
            rewritten.append((block, body))
    if not os.environ.get("UPDATE_EXPECT"):
        return problems + [difference(block, body) for block, body in rewritten]
    for block, body in reversed(rewritten):
        text = text[: block.start] + body + text[block.end :]
    if rewritten:
        page.write_text(text, encoding="utf-8")
    return problems


def run_block(block: Block, shell: Shell) -> str:
    """The body that the block should have."""
    match block.info:
        case ["console"]:
            if SHOWN_MONGOD in block.body and not shell.mongod:
                print(f"NOT RUN, for want of MongoDB: {block.body.splitlines()[0]}")
                return block.body
            if not block.body.startswith("$ "):
                raise Failure("a console block starts with `$ `")
            commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", block.body, re.MULTILINE)
            return "".join(f"$ {command}\n{shell.run(command)}" for command in commands)
        case [_, mark] if mark.startswith("file="):
            shell.write(mark.removeprefix("file="), block.body)
        case ["sh", mark] if mark.startswith("run-by="):
            script = mark.removeprefix("run-by=")
            script_lines = [line.strip() for line in (REPOSITORY / script).read_text(encoding="utf-8").splitlines()]
            for line in block.body.splitlines():
                if line.startswith(CARGO_RUN):
                    shell.run_on_own_source(line.removeprefix(CARGO_RUN))
                elif line not in script_lines:
                    raise Failure(f"{script} does not run `{line}`")
        case [_, "not-lodemap"]:
            if re.search(r"\blodemap +[a-z-]", block.body):
                raise Failure("this block has a lodemap command, so make it a `console` block")
        case _:
            raise Failure("this block does not say how it is tested: see `tests/examples.py --help`")
    return block.body


def difference(block: Block, body: str) -> str:
    lines = difflib.unified_diff(block.body.splitlines(), body.splitlines(), "the page", "lodemap", lineterm="")
    return f"line {block.line}: the output differs. UPDATE_EXPECT=1 rewrites it.\n" + "\n".join(lines)


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page.read_text(encoding="utf-8"))):
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"the link {link} leads to no file"
        elif anchor and anchor not in anchors(target):
            yield f"the link {link} leads to no heading"


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def unknown_flags(page: Path) -> Iterator[str]:
    """Checks the flags in a sentence's code, if that starts with a flag or a command. So name any other program."""
    reference = REFERENCE.read_text(encoding="utf-8")
    commands = {"lodemap", *re.findall(r"^### `lodemap (\w+)", reference, re.MULTILINE)}
    flags = {"--help", *re.findall(r"^\| `(--[a-z-]+)", reference, re.MULTILINE)}
    for code in re.findall(r"`([^`]+)`", prose(page.read_text(encoding="utf-8"))):
        if code.startswith("--") or code.split(" ")[0] in commands:
            for flag in re.findall(r"--[a-z][a-z-]*", code):
                if flag not in flags:
                    yield f"`{code}`: lodemap has no flag {flag}"


def blocks(text: str) -> Iterator[Block]:
    for found in FENCED.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        yield Block(line, found["info"].split(), found["body"], found.start("body"), found.end("body"))


def prose(text: str) -> str:
    return FENCED.sub("", text)


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    sys.exit(main())
