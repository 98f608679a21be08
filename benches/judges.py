"""The compilers and type checkers that judge the edits of edits.py."""

import json
import os
import re
import shlex
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from http.client import parse_headers
from pathlib import Path
from typing import Any

from driver import Json
from history import SUFFIXES, Clone


@dataclass
class Tool:
    command: str
    error: str = ""  # matches a line of output that reports one
    takes_files: bool = False
    stops_early: bool = False  # one error hides others, so an edit can only be judged on a tree that has none


TOOLS = {
    "python": Tool("pyright-langserver --stdio"),
    "typescript": Tool("tsc --noEmit --pretty false", r"\berror TS\d+", takes_files=True),
    "rust": Tool(
        "cargo check --all-targets --offline --quiet --message-format short",
        r"(^|: )error(\[\w+\])?: (?!could not compile)",
        stops_early=True,
    ),
    "go": Tool("go vet ./...", r"\.go:\d+|^package ", stops_early=True),
    "java": Tool("javac -proc:none -nowarn -encoding UTF-8", r"\berror: ", takes_files=True, stops_early=True),
}
ERROR_SEVERITY = 1
POSITION = re.compile(r":\d+(:\d+)?|\(\d+,\d+\)")


@dataclass
class Report:
    errors: list[str]
    seconds: float
    processor_seconds: float

    def errors_since(self, before: "Report") -> list[str]:
        """An error that has only moved within its file is not new."""
        known = Counter(POSITION.sub("", error) for error in before.errors)
        new = []
        for error in self.errors:
            key = POSITION.sub("", error)
            known[key] -= 1
            if known[key] < 0:
                new.append(error)
        return new


class Judge:
    """Runs a language's tool on the files of `clone` as they are now. What the tool caches is kept between runs."""

    def __init__(self, clone: Clone, language: str, within: list[str], options: str) -> None:
        self.clone = clone
        self.language = language
        self.within = within
        self.tool = TOOLS[language]
        self.command = shlex.split(f"{self.tool.command} {options}")
        if language == "java":
            self.command += ["-d", str(clone.root.parent / "classes")]
        # A lint that a crate denies is not a break.
        self.env = clone.env | {"RUSTFLAGS": "--cap-lints=warn", "GOPROXY": "off"}
        self.env.setdefault("CARGO_TARGET_DIR", str(clone.root.parent / "target"))

    def report(self) -> Report:
        start = time.perf_counter()
        processor_start = self.processor_seconds()
        errors = [error.replace(f"{self.clone.root}/", "").strip() for error in self.errors()]
        return Report(errors, time.perf_counter() - start, self.processor_seconds() - processor_start)

    def errors(self) -> list[str]:
        command = self.command + (self.sources() if self.tool.takes_files else [])
        result = subprocess.run(command, cwd=self.clone.root, env=self.env, capture_output=True, text=True)
        output = result.stdout + result.stderr
        errors = [line for line in output.splitlines() if re.search(self.tool.error, line)]
        if result.returncode and not errors:
            raise SystemExit(f"{self.command[0]} failed without naming an error:\n{output[-2000:]}")
        return errors

    def sources(self) -> list[str]:
        return [path for path in self.clone.files(*self.within) if path.endswith(SUFFIXES[self.language])]

    def processor_seconds(self) -> float:
        times = os.times()
        return times.children_user + times.children_system

    def close(self) -> None:
        """Ends what the judge keeps running."""


class Pyright(Judge):
    """Pyright's language server, since most of a single run goes into reading the standard library.

    It is handed the texts and asked for each file's errors. `--watch` would not do: it reports on half-written trees.
    The server is started again when a file comes or goes, so that it remembers no import that has ceased to resolve.
    """

    def __init__(self, clone: Clone, language: str, within: list[str], options: str) -> None:
        super().__init__(clone, language, within, options)
        self.server: LanguageServer | None = None
        self.texts: dict[str, str] = {}
        self.version = 0

    def errors(self) -> list[str]:
        files = {path: self.clone.root / path for path in self.sources()}
        texts = {path: file.read_text(encoding="utf-8", errors="replace") for path, file in files.items()}
        if not self.server or texts.keys() != self.texts.keys():
            self.close()
            self.server = LanguageServer(self.command, self.clone.root, self.env)
            self.texts = {}
        self.version += 1
        for path, text in texts.items():
            document = {"uri": files[path].as_uri(), "version": self.version}
            if path not in self.texts:
                self.server.notify(
                    "textDocument/didOpen", textDocument=document | {"languageId": "python", "text": text}
                )
            elif text != self.texts[path]:
                self.server.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        self.texts = texts
        return [
            f"{path}:{item['range']['start']['line'] + 1}: error: {item['message'].splitlines()[0]}"
            for path, file in files.items()
            for item in self.server.request("textDocument/diagnostic", textDocument={"uri": file.as_uri()})["items"]
            if item["severity"] == ERROR_SEVERITY
        ]

    def processor_seconds(self) -> float:
        return super().processor_seconds() + (self.server.processor_seconds() if self.server else 0)

    def close(self) -> None:
        if self.server:
            self.server.kill()


class LanguageServer:
    def __init__(self, command: list[str], root: Path, env: dict[str, str]) -> None:
        self.process = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request(
            "initialize",
            processId=os.getpid(),
            workspaceFolders=[{"uri": root.as_uri(), "name": root.name}],
            capabilities={"textDocument": {"diagnostic": {"dynamicRegistration": True}}},
        )
        self.notify("initialized")
        self.notify("workspace/didChangeConfiguration", settings={})

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, **params: Any) -> Json:
        self.send(id=0, method=method, params=params)
        while "method" in (message := self.receive()):
            if "id" in message:
                self.send(id=message["id"], result=None)
        if "error" in message:
            raise SystemExit(f"the language server refused {method}: {message['error']}")
        result: Json = message["result"]
        return result

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Json:
        assert self.process.stdout
        length = parse_headers(self.process.stdout)["Content-Length"]
        if not length:
            raise SystemExit("the language server has stopped")
        message: Json = json.loads(self.process.stdout.read(int(length)))
        return message

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
