// The Action's script, run as GitHub's runner would, on clones of a local repository.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { BREAK, LODEMAP, Scratch, SHOP, SOURCE } from "./harness.js";

const ANNOTATION =
  /^::error file=cart\.py,line=4,col=\d+,title=\w+::rate takes \(country, year\); this call passes 1\n$/;

/**
 * A pull request whose base has moved on, with a break of its own. `merge` is what GitHub checks out for it.
 * @param {Scratch} scratch @param {Record<string, string>} files @param {number} length How many commits it has.
 */
function pullRequest(scratch, files, length = 1) {
  const start = scratch.commit("origin", { ...SHOP, "a.py": "def a(): ...\n", "b.py": "from a import a\n" });
  scratch.git("origin", "config", "uploadpack.allowAnySHA1InWant", "true");
  scratch.git("origin", "switch", "--create", "topic");
  let head = scratch.commit("origin", files);
  for (let count = 1; count < length; count++) head = scratch.commit("origin", {});
  scratch.git("origin", "switch", "main");
  const base = scratch.commit("origin", { "a.py": "" });
  scratch.git("origin", "switch", "--detach");
  scratch.git("origin", "merge", "--no-ff", "--no-edit", head);
  const merge = scratch.git("origin", "rev-parse", "HEAD");
  return { start, base, head, merge, event: { pull_request: { base: { sha: start }, head: { sha: head } } } };
}

/** As actions/checkout does. @param {Scratch} scratch @param {string} commit */
function checkOut(scratch, commit, depth = ["--depth=1"]) {
  scratch.git("clone", "init");
  scratch.git("clone", "remote", "add", "origin", `file://${scratch.folder}/origin`);
  scratch.git("clone", "fetch", "--no-tags", ...depth, "origin", commit);
  scratch.git("clone", "checkout", "--detach", commit);
}

/** @param {Scratch} scratch @param {object} event @param {Record<string, string>} variables */
async function act(scratch, event, variables = {}) {
  scratch.write("runner", { event: JSON.stringify(event), output: "", summary: "" });
  const file = (/** @type {string} */ name) => join(scratch.folder, "runner", name);
  const runner = {
    GITHUB_EVENT_PATH: file("event"),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary"),
  };
  const env = { ...scratch.env, ...runner, RUNNER_TEMP: file(""), INPUT_PROGRAM: LODEMAP, ...variables };
  const main = readFileSync(join(SOURCE, "action.yml"), "utf8").split("main: ")[1].trim();
  const step = spawn(process.execPath, [join(SOURCE, main)], { cwd: join(scratch.folder, "clone"), env });
  const [log, errors, [status]] = await Promise.all([text(step.stdout), text(step.stderr), once(step, "exit")]);
  assert.equal(errors, "");
  const written = readFileSync(file("output"), "utf8").matchAll(/^([\w-]+)<<(.+)\n([\s\S]*?)\n\2$/gm);
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  return { status, log, outputs, summary: readFileSync(file("summary"), "utf8") };
}

test("the default checkout is checked for the pull request's breaks alone", async (t) => {
  const scratch = new Scratch(t);
  const { merge, event } = pullRequest(scratch, BREAK);
  checkOut(scratch, merge);
  const { status, log, outputs, summary } = await act(scratch, event);
  assert.match(log, ANNOTATION);
  assert.deepEqual(
    [status, outputs.risk, outputs["test-command"]],
    [1, "high", "pytest tests/test_cart.py::test_total"],
  );
  assert.match(summary, /^### Impact: risk high\n\n- \*\*Broken \(1\)/);
  assert.equal(readFileSync(outputs["comment-file"], "utf8"), summary);
  assert.equal((await act(scratch, event, { INPUT_FAIL: "false" })).status, 0);
});

test("a shallow checkout of a long branch is deepened to its merge base", async (t) => {
  const scratch = new Scratch(t);
  const { base, head } = pullRequest(scratch, BREAK, 40);
  checkOut(scratch, head);
  assert.match((await act(scratch, { pull_request: { base: { sha: base }, head: { sha: head } } })).log, ANNOTATION);
});

test("a base that counts back from HEAD is fetched", async (t) => {
  const scratch = new Scratch(t);
  checkOut(scratch, pullRequest(scratch, BREAK, 3).head);
  assert.match((await act(scratch, {}, { INPUT_BASE: "HEAD~3" })).log, ANNOTATION);
});

test("a push, a new branch, a merge queue and a named base are compared, and a whole clone stays whole", async (t) => {
  const scratch = new Scratch(t);
  const { start, head } = pullRequest(scratch, BREAK);
  checkOut(scratch, head, []);
  const newBranch = { before: "0".repeat(40), repository: { default_branch: "main" } };
  for (const event of [{ before: start }, newBranch, { merge_group: { base_sha: start } }]) {
    assert.match((await act(scratch, event)).log, ANNOTATION);
  }
  assert.match((await act(scratch, {}, { INPUT_BASE: "origin/main" })).log, ANNOTATION);
  assert.equal(scratch.git("clone", "rev-parse", "--is-shallow-repository"), "false");
});

test("what cannot be compared fails, with its mend", async (t) => {
  const scratch = new Scratch(t);
  const { base, event } = pullRequest(scratch, BREAK);
  checkOut(scratch, base);
  /** @type {[object, string, RegExp][]} */
  const cases = [
    [event, "", /lacks the pull request's head/],
    [event, "main", /lacks the pull request's head/],
    [{}, "", /give the input `base`/],
    [{}, "gone", /%0Anext: check the input `base`/],
    [{}, "--upload-pack=touch ran", /is no branch, tag or commit/],
  ];
  for (const [event, base, mend] of cases) {
    const { status, log, outputs } = await act(scratch, event, { INPUT_BASE: base, INPUT_FAIL: "false" });
    assert.deepEqual([status, outputs], [1, {}]);
    assert.match(log, /^::error title=lodemap::.*\n$/);
    assert.match(log, mend);
  }
});

test("odd names stay arguments of the test command, which runs every runner and fails with any", async (t) => {
  const scratch = new Scratch(t);
  const odd = "tests/test_$(touch ran) `touch ran` 'a';.py";
  const go = { "go.mod": "module a\n", "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n' };
  const { merge, event } = pullRequest(scratch, { [odd]: "def test_odd(): ...\n", ...go });
  checkOut(scratch, merge);
  const { status, outputs } = await act(scratch, event);
  assert.equal(status, 0);

  const runners = 'pytest() { echo "pytest $*"; return 1; }; go() { echo "go $1"; return 1; }';
  const cwd = join(scratch.folder, "clone");
  const ran = spawnSync("bash", ["-ec", `${runners}; ${outputs["test-command"]}`], { cwd, encoding: "utf8" });
  assert.deepEqual([ran.status, ran.stdout.trim().split("\n").sort()], [1, ["go test", `pytest ${odd}::test_odd`]]);
  assert(!existsSync(join(cwd, "ran")));
});

test("a selected test that no command runs is not passed over in silence", async (t) => {
  const scratch = new Scratch(t);
  const swift = "import XCTest\nclass ATests: XCTestCase {\n  func testA() {}\n}\n";
  const { merge, event } = pullRequest(scratch, {
    "Tests/ATests.swift": swift,
    "tests/test_b.py": "def test_b(): ...\n",
  });
  checkOut(scratch, merge);
  const { log, summary } = await act(scratch, event);
  assert.match(log, /^::warning title=lodemap::no command is known/m);
  assert.match(summary, /ATests\.swift/);
});

test("at a release's tag it fetches that release", async (t) => {
  const scratch = new Scratch(t);
  const { merge, event } = pullRequest(scratch, BREAK);
  checkOut(scratch, merge);
  const server = createServer((request, response) => {
    const [, name] = request.url?.match(/^\/a\/b\/releases\/download\/v1\.2\.3\/(lodemap-v1\.2\.3-.+)\.tar\.gz$/) ?? [];
    scratch.write(name, { lodemap: `#!/bin/sh\nexec '${LODEMAP}' "$@"\n` });
    chmodSync(join(scratch.folder, name, "lodemap"), 0o755);
    response.end(execFileSync("tar", ["cz", name], { cwd: scratch.folder }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const github = { GITHUB_SERVER_URL: `http://127.0.0.1:${port}`, GITHUB_ACTION_REPOSITORY: "a/b" };
  const { log } = await act(scratch, event, { ...github, GITHUB_ACTION_REF: "v1.2.3", INPUT_PROGRAM: "" });
  assert.match(log, ANNOTATION);
});
