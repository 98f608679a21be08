// What several files must say alike for a release to be taken. `tests/install` holds `server.json` to its schema.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LODEMAP, SOURCE } from "./harness.js";

const read = (/** @type {string} */ path) => readFileSync(join(SOURCE, path), "utf8");

test("server.json has the binary's version, and the README proves its name to the registry", () => {
  const server = JSON.parse(read("server.json"));
  const version = execFileSync(LODEMAP, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
  assert.deepEqual(new Set([server, ...server.packages].map((part) => part.version)), new Set([version]));
  assert(read("README.md").includes(`mcp-name: ${server.name} `));
});

test("the release workflow builds each platform", () => {
  const built = [...read(".github/workflows/release.yml").matchAll(/target: (\w+-[\w-]+)/g)].map(
    ([, target]) => target,
  );
  const platforms = JSON.parse(read("packaging/platforms.json"));
  assert.deepEqual(
    built,
    platforms.map((/** @type {{ target: string }} */ { target }) => target),
  );
});
