"""Lets the Rust tests drive a server through the official MCP client: `mcp_client.py MODE COMMAND...`.

In place of a command it takes a URL, with the token in LODEMAP_TOKEN.
LODEMAP_TEST_ROOT is the URI of a folder that it is to have open.
It prints one JSON line about the server, then answers each line `[tool, arguments]` of its input with one line.
"""

import json
import os
import sys
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ListRootsResult, Root, TextContent


def say(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


async def call(client: Client, tool: str, arguments: dict[str, Any]) -> None:
    reports: list[float] = []

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        reports.append(progress)

    result = await client.call_tool(tool, arguments, progress_callback=on_progress)
    texts = [block.text for block in result.content if isinstance(block, TextContent)]
    say(texts=texts, structured=result.structured_content, is_error=result.is_error, progress=reports)


async def list_roots(_: object) -> ListRootsResult:
    return ListRootsResult(roots=[Root(uri=os.environ["LODEMAP_TEST_ROOT"])])


async def main(mode: str, command: str, *arguments: str) -> None:
    if command.startswith("http://"):
        headers = {"Authorization": f"Bearer {os.environ['LODEMAP_TOKEN']}"}
        http = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
        server = streamable_http_client(command, http_client=http)
    else:
        server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    roots = list_roots if "LODEMAP_TEST_ROOT" in os.environ else None
    async with Client(server, mode=mode, read_timeout_seconds=120, list_roots_callback=roots) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        name = client.server_info and client.server_info.name
        say(protocol=client.protocol_version, name=name, instructions=client.instructions, tools=tools)
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            await call(client, *json.loads(line))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
