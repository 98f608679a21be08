"""What the benchmarks share: the binary on a scratch copy of a tree, an MCP server, and a `mongod`."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LODEMAP = os.environ.get("LODEMAP", "lodemap")


class Checkout:
    """A committed copy of `tree`, or an empty repository, with a cache and an embedded store of its own."""

    def __init__(self, tree: Path | None, scratch: Path) -> None:
        self.root = scratch / "root"
        self.root.mkdir()
        if tree:
            shutil.copytree(tree, self.root, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("LODEMAP_", "GIT_"))}
        self.env |= {"LODEMAP_CACHE_DIR": str(scratch / "cache"), "LODEMAP_DATA_DIR": str(scratch / "data")}
        for arguments in (["init"], ["add", "--all"], ["commit", "--allow-empty", "--message=first"]):
            self.git(*arguments)

    def git(self, *arguments: str) -> str:
        command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *arguments]
        return subprocess.run(command, cwd=self.root, env=self.env, check=True, capture_output=True, text=True).stdout

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [LODEMAP, *arguments]
        return subprocess.run(command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)

    def output(self, *arguments: str, stdin: str = "") -> str:
        result = self.run(*arguments, stdin=stdin)
        if result.returncode:
            raise SystemExit(f"`lodemap {' '.join(arguments)[:200]}` failed: {result.stdout[-2000:]}{result.stderr}")
        return result.stdout

    def ask(self, *arguments: str, stdin: str = "") -> Json:
        answer: Json = json.loads(self.output("--json", *arguments, stdin=stdin))
        return answer

    def entries(self) -> list[Json]:
        return [json.loads(line) for line in self.output("store", "export").splitlines()]


class Server:
    """An MCP server on stdio, spoken to line by line, so that the client costs next to nothing."""

    def __init__(self, checkout: Checkout, command: Sequence[str] = (LODEMAP, "mcp"), /, **variables: str) -> None:
        self.process = subprocess.Popen(
            command,
            cwd=checkout.root,
            env=checkout.env | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, os.fdopen(os.dup(self.process.stdout.fileno()))
        client = {"name": "bench", "version": "1"}
        self.send(
            id=0,
            method="initialize",
            params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )
        self.replies.readline()
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def result(self, tool: str, arguments: Json) -> Json:
        self.send(id=1, method="tools/call", params={"name": tool, "arguments": arguments})
        result: Json = json.loads(self.replies.readline())["result"]
        return result

    def call(self, tool: str, **arguments: Any) -> Json:
        """The answer, which has an `error` if it was refused or the server is gone."""
        try:
            answer: Json = json.loads(self.result(tool, arguments | {"format": "json"})["content"][0]["text"])
        except (BrokenPipeError, json.JSONDecodeError):
            return {"error": {"code": "KILLED"}}
        return answer

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Mongod:
    """A server on a free loopback port. `$LODEMAP_TEST_MONGOD` names the program. Without a folder it is a `mongos`."""

    def __init__(self, folder: Path | None, *options: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        program = os.environ.get("LODEMAP_TEST_MONGOD", "mongod")
        if folder:
            folder.mkdir()
            self.command = [program, f"--dbpath={folder}", "--wiredTigerCacheSizeGB=1"]
        else:
            self.command = [str(Path(program).with_name("mongos"))]
        self.command += [f"--port={self.port}", "--bind_ip=127.0.0.1", "--nounixsocket", *options]
        self.uri = f"mongodb://127.0.0.1:{self.port}/bench"
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        raise SystemExit("mongod did not start")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
