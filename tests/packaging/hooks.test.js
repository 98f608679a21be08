// `.pre-commit-hooks.yaml` with the real pre-commit. `tests/install` tries the hook that builds lodemap.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BREAK, LODEMAP, Scratch, SHOP, SOURCE } from "./harness.js";

const PYTHON = process.env.LODEMAP_TEST_PYTHON ?? "python3";

test("pre-commit refuses a commit that breaks a call or deletes a module, and takes a sound one", (t) => {
  const scratch = new Scratch(t);
  const hooks = readFileSync(join(SOURCE, ".pre-commit-hooks.yaml"), "utf8");
  const rev = scratch.commit("lodemap", { ".pre-commit-hooks.yaml": hooks });
  const repos = [{ repo: join(scratch.folder, "lodemap"), rev, hooks: [{ id: "lodemap-system" }] }];
  scratch.commit("shop", { ...SHOP, ".pre-commit-config.yaml": JSON.stringify({ repos }) });
  const env = { ...scratch.env, PATH: `${dirname(LODEMAP)}:${process.env.PATH}` };
  const options = { cwd: join(scratch.folder, "shop"), env, encoding: /** @type {const} */ ("utf8") };
  execFileSync(PYTHON, ["-m", "pre_commit", "install"], options);
  const commit = (/** @type {string[]} */ ...flags) => spawnSync("git", ["commit", "-m", "work", ...flags], options);

  scratch.write("shop", BREAK);
  const broken = commit("--all");
  assert.equal(broken.status, 1);
  assert.match(broken.stderr, /\ncart\.py:4:\d+: error: rate takes \(country, year\)/);

  scratch.git("shop", "rm", "--force", "tax.py");
  assert.match(commit().stderr, /\ncart\.py:1:\d+: error: /);

  scratch.git("shop", "reset", "--hard");
  scratch.write("shop", { ...BREAK, "new.py": "" });
  scratch.git("shop", "add", "new.py");
  assert.equal(commit().status, 0, "a break that is not staged is not in the commit");

  commit("--all", "--no-verify");
  const range = ["-m", "pre_commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"];
  assert.match(spawnSync(PYTHON, range, options).stdout, /\ncart\.py:4:\d+: error: /);
});
