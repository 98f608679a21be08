// The views of records.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, open, sees } from "./harness.js";

test("an audit shows its frontier, and a finding that has gone stale", async (t) => {
  const { page, run, append } = await open(t);
  await page.keyboard.press("4");
  await sees(page, ".state", "No audits yet");
  const { id } = run("audit", "start", "rate", `--goal=${MARKUP}`);
  run("audit", "record", id, "rate", "--finding=issue", "--impact=expand", `--text=${MARKUP}`);
  await page.reload();
  await sees(page, ".card:has-text('Frontier')", "total");
  append("tax/rates.py", "    print(country)\n");
  await page.reload();
  await sees(page, ".card:has-text('Stale: the code')", MARKUP);
});

test("a person rejects and accepts work from the keyboard", async (t) => {
  const { page, run } = await open(t);
  const { id } = run("work", "enter", MARKUP);
  for (const [key, state] of [
    ["r", "active"],
    ["a", "closed"],
  ]) {
    run("work", "done", id);
    await page.keyboard.press("3");
    await page.reload();
    await sees(page, "h1", MARKUP);
    await page.keyboard.press(key);
    await page.keyboard.type(`${MARKUP}\n`);
    await sees(page, ".heading .badge", state);
    assert.equal(run("work", "status", id).state, state);
  }
});

test("a person reviews notes from the keyboard, and sees which have gone stale", async (t) => {
  const { page, run, append } = await open(t);
  const first = run("memory", "remember", MARKUP, "--about=rate", "--stakes=high").id;
  const second = run("memory", "remember", "Prices are in cents.", "--stakes=low", "--untrusted").id;
  await page.keyboard.press("5");
  await sees(page, "blockquote", MARKUP);
  await page.keyboard.press("j");
  await sees(page, "blockquote", "Prices are in cents.");
  await page.keyboard.press("k");
  await sees(page, ".source", "def rate");
  await page.keyboard.press("p");
  await sees(page, "blockquote", "Prices are in cents.");
  await page.keyboard.press("r");
  await page.keyboard.type("They are not.\n");
  await sees(page, ".state", "Nothing waits for review");
  const states = [first, second].map((id) => run("review", id, "--role=person").state);
  assert.deepEqual(states, ["promoted", "rejected"]);
  append("tax/rates.py", "    print(country)\n");
  await page.getByRole("link", { name: "Stale" }).click();
  await sees(page, ".heading .badge", "changed");
});

test("a contract shows its clauses, and work its delegations and open effects", async (t) => {
  const { page, run, append } = await open(t, { role: "worker" });
  await page.keyboard.press("6");
  await sees(page, ".state", "No contracts yet");
  append("spec.md", `# Tax\n\nThe \`rate\` MUST NOT be negative, nor \`${MARKUP}\`.\n`);
  const contract = run("contract", "promote", "spec.md", "--role=person").id;
  const { id } = run("work", "enter", "Add the French rate", `--contract=${contract}`);
  run("work", "delegate", id, `Return 20 for France ${MARKUP}`, "--scope=rate");
  for (const step of [["intend", `Deploy ${MARKUP}`], ["authorise"], ["dispatch"]]) {
    run("work", "effect", id, "deploy-1", ...step);
  }
  append("spec.md", "\nIt SHOULD be cached.\n");
  await page.keyboard.press("3");
  await sees(page, ".card:has-text('Open effects') .row:has-text('unknown')", `Deploy ${MARKUP}`);
  await sees(page, ".card:has-text('Delegations')", `Return 20 for France ${MARKUP}`);
  await page.getByRole("link", { name: contract }).click();
  await sees(page, ".card:has-text('C0')", MARKUP);
  await sees(page, ".warning", "Its file is drifted");
  await page.locator(".card:has-text('C0') a", { hasText: "rate" }).click();
  await sees(page, "h1", "rate");
});

test("a worker is offered no decision", async (t) => {
  const { page, run } = await open(t, { role: "worker" });
  run("work", "done", run("work", "enter", "Add the French rate").id);
  await page.keyboard.press("3");
  await sees(page, "article .actions", "takes a person's token");
  assert.equal(await page.locator("article button").count(), 0);
  run("memory", "remember", "Prices are in cents.");
  await page.keyboard.press("5");
  await sees(page, "article .actions", "Reviewing it takes a person's token");
  assert.equal(await page.locator("article button").count(), 0);
});
