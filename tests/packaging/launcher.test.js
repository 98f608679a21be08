// npm's launcher, laid out as a global installation has it. `tests/install` has npm install the real packages.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { LODEMAP, Scratch, SHOP, SOURCE } from "./harness.js";

/** Gives the options with which `lodemap` starts it. @param {Scratch} scratch */
function install(scratch, { withBinary = true } = {}) {
  const launcher = join(scratch.folder, "lib/node_modules/lodemap/bin/lodemap.js");
  scratch.write("lib/node_modules/lodemap", { "package.json": '{"type": "module"}', "bin/lodemap.js": "" });
  copyFileSync(join(SOURCE, "packaging/npm/lodemap.js"), launcher);
  chmodSync(launcher, 0o755);
  mkdirSync(join(scratch.folder, "bin"));
  symlinkSync(launcher, join(scratch.folder, "bin/lodemap"));
  if (withBinary) {
    const folder = join(launcher, `../../node_modules/lodemap-${process.platform}-${process.arch}/bin`);
    mkdirSync(folder, { recursive: true });
    copyFileSync(LODEMAP, join(folder, "lodemap"));
  }
  scratch.commit("shop", SHOP);
  const env = { ...scratch.env, PATH: `${scratch.folder}/bin:${process.env.PATH}` };
  return { cwd: join(scratch.folder, "shop"), env, encoding: /** @type {const} */ ("utf8") };
}

test("input, output and the exit status pass through, and setup names the launcher", (t) => {
  const options = install(new Scratch(t));
  assert.match(spawnSync("lodemap", ["north", "-"], { ...options, input: "the tax rate" }).stdout, /def rate/);
  assert.equal(spawnSync("lodemap", ["--no-such-flag"], options).status, 2);
  spawnSync("lodemap", ["setup", "claude", "--yes"], options);
  assert.equal(JSON.parse(readFileSync(join(options.cwd, ".mcp.json"), "utf8")).mcpServers.lodemap.command, "lodemap");
  assert.match(spawnSync("lodemap", ["doctor"], options).stdout, /it starts and answers/);
});

test("a host ends the server by closing its input, or by a signal", async (t) => {
  const options = install(new Scratch(t));
  for (const signal of /** @type {const} */ ([null, "SIGTERM", "SIGINT", "SIGHUP"])) {
    const server = spawn("lodemap", ["mcp"], options);
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
    assert.match((await once(createInterface(server.stdout), "line"))[0], /"lodemap"/);
    if (signal) server.kill(signal);
    else server.stdin.end();
    assert.deepEqual(await once(server, "close"), [signal ? null : 0, signal]);
  }
});

test("a server that stops in its own time on a signal gives its own status", async (t) => {
  const server = spawn("lodemap", ["serve", "--listen", "127.0.0.1:0", "--no-link"], install(new Scratch(t)));
  const [said] = await once(createInterface(server.stdout), "line");
  assert((await fetch(`${said.split(" ")[1]}/health`)).ok);
  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
});

test("without its platform's package it says so", (t) => {
  const { status, stdout, stderr } = spawnSync("lodemap", ["mcp"], install(new Scratch(t), { withBinary: false }));
  assert.deepEqual([status, stdout], [3, ""]);
  assert.match(stderr, /^lodemap: lodemap-\w+-\w+ is not installed.*\nnext: /);
});
