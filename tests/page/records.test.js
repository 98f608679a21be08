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

test("an audit counts all its stale findings and its whole frontier", async (t) => {
  const functions = (/** @type {number} */ result) =>
    Array.from({ length: 133 }, (_, number) => `def step${number}():\n    return ${result}\n`).join("\n");
  const { page, run, write } = await open(t, { files: { "steps.py": functions(1) } });
  const names = Array.from({ length: 133 }, (_, number) => `step${number}`);
  const { id } = run("audit", "start", ...names, "--max-objects=200");
  run("audit", "record", id, ...names.slice(0, 68), "--finding=no_issue", "--impact=none");
  write("steps.py", functions(2));
  await page.keyboard.press("4");
  await sees(page, ".figures", "68stale");
  const tally = (/** @type {string} */ title) => page.locator("h2", { hasText: title }).locator(".tally").textContent();
  assert.deepEqual([await tally("Stale"), await tally("Frontier")], ["68", "65"]);
});

test("the Stale tab has the notes that wait for review too", async (t) => {
  const { page, run, append } = await open(t);
  run("memory", "remember", "Another owner's.", "--about=rate", "--actor=bob/cli");
  run("memory", "remember", "From an issue.", "--about=rate", "--untrusted");
  run("memory", "remember", "My own.", "--about=rate");
  run("memory", "remember", "Still true.", "--about=checkout", "--actor=bob/cli");
  append("tax/rates.py", "    print(country)\n");
  await page.keyboard.press("5");
  await page.getByRole("link", { name: "Stale" }).click();
  await sees(page, ".tabs [aria-current]", "Stale");
  const titles = await page.locator(".records .title").allTextContents();
  assert.deepEqual(titles.sort(), ["Another owner's.", "From an issue.", "My own."]);
});

test("work shows its handoff, and the open findings in its changed code", async (t) => {
  const { page, run, append } = await open(t);
  const audit = run("audit", "start", "rate").id;
  run("audit", "record", audit, "rate", "--finding=issue", "--impact=none", `--text=${MARKUP}`);
  const { id } = run("work", "enter", "Add the French rate");
  run("memory", "handoff", "Half done.", `--left=${MARKUP}`);
  append("tax/rates.py", "    print(country)\n");
  run("work", "done", id);
  await page.keyboard.press("3");
  await sees(page, ".card:has-text('Handoff')", `Left: ${MARKUP}`);
  await sees(page, ".card:has-text('Open findings')", MARKUP);
  await page.keyboard.press("a");
  await sees(page, "dialog .warning", "1 open finding");
});

test("a note's Markdown is set, and its markup stays text", async (t) => {
  const { page, run } = await open(t);
  run("memory", "remember", `Mind **these**:\n\n- \`rate\`\n- ${MARKUP}`);
  await page.keyboard.press("5");
  await sees(page, "blockquote strong", "these");
  assert.deepEqual(await page.locator("blockquote li").allTextContents(), ["rate", MARKUP]);
});
