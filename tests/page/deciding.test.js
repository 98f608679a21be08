// A person decides on what the page showed, and on nothing else.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MARKUP, open, STORES, sees } from "./harness.js";

/** @typedef {Awaited<ReturnType<typeof open>>} Scene */

const FRENCH = "def rate(country):\n    return 20 if country == 'fr' else 19\n";
const OFFER = "\ndef discount():\n    return 5\n";
const REFUSED = "Nothing was decided";

/** @param {Scene} scene @param {string} [root] */
function claim({ run, write }, root = ".") {
  const { id } = run("-C", root, "work", "enter", "Add the French rate");
  write(join(root, "tax/rates.py"), FRENCH);
  run("-C", root, "work", "done", id, "--command=pytest", "--exit-code=0", "--covers=tests");
  return id;
}

/** @param {Scene} scene @param {string} id */
function verify({ run }, id) {
  run("work", "verify", id, "--actor=vera/cli", "--role=verifier", "--result=pass", "--observed=Ran it.");
}

/** @param {Scene} scene @param {string} name */
function button({ page }, name) {
  return page.locator("article").getByRole("button", { name });
}

/** @param {Scene} scene */
function offered({ page }) {
  return page.locator("article .actions button").evaluateAll((all) => all.map((it) => it.firstChild?.textContent));
}

for (const store of STORES) {
  test(`verified work shows its diff, and is accepted only as it was shown (${store})`, async (t) => {
    const scene = await open(t, { store });
    const { page, run, append } = scene;
    const id = claim(scene);
    verify(scene, id);
    await page.keyboard.press("3");
    await sees(page, ".patch .added", "return 20 if country");

    await button(scene, "Accept").click();
    assert.equal(await page.locator("dialog .warning").count(), 0);
    append("tax/rates.py", OFFER);
    await page.keyboard.press("Enter");
    await sees(page, "[role=alert]", REFUSED);
    await sees(page, ".patch .added", "def discount");
    await sees(page, ".card:has-text('Changed since it was verified')", "discount");
    assert.equal(run("work", "status", id).assurance, "verified");

    await button(scene, "Accept").click();
    await sees(page, "dialog .warning", "has changed since it was verified");
    await page.keyboard.press("Enter");
    await sees(page, ".heading .badge", "accepted");
    assert.equal(run("work", "status", id).acceptance.unverified, true);

    assert.deepEqual(await offered(scene), ["Reject"]);
    await button(scene, "Reject").click();
    await page.keyboard.type("   \n");
    await sees(page, "dialog [role=alert]", "Give a reason");
    assert.equal(run("work", "status", id).assurance, "accepted");
    await page.keyboard.type("The offer is no part of it.\n");
    await sees(page, ".heading .badge", "rejected");
  });

  test(`work that was claimed in a worktree shows that worktree's diff (${store})`, async (t) => {
    const scene = await open(t, { store });
    const { page, run, git, append, folder } = scene;
    git("worktree", "add", "-q", "../french");
    const id = claim(scene, "../french");
    append("tax/rates.py", "    print('main')\n");
    await page.keyboard.press("3");
    await sees(page, ".warning", join(folder, "../french"));
    assert.deepEqual(await page.locator(".patch .added").allTextContents(), [
      "+    return 20 if country == 'fr' else 19",
    ]);

    await button(scene, "Accept").click();
    append("../french/tax/rates.py", OFFER);
    await page.keyboard.press("Enter");
    await sees(page, "[role=alert]", REFUSED);
    const discount = page.locator(".card:has-text('covered by no evidence') a", { hasText: "discount" });
    assert.match(String(await discount.getAttribute("href")), /root=[^&]*french/);
    await button(scene, "Accept").click();
    await sees(page, "dialog .warning", "Changed since it was claimed");
    await page.keyboard.press("Enter");
    await sees(page, ".heading .badge", "accepted");
    assert.equal(run("work", "status", id).assurance, "accepted");
  });

  test(`a note that was rejected in another tab is not promoted (${store})`, async (t) => {
    const scene = await open(t, { store });
    const { page, context, run } = scene;
    const { id } = run("memory", "remember", "Prices are in cents.");
    await page.keyboard.press("5");
    await sees(page, "blockquote", "Prices are in cents.");
    const other = await context.newPage();
    await other.goto(page.url());
    await other.getByRole("button", { name: "Reject" }).click();
    await other.keyboard.type("They are not.\n");
    await sees(other, ".state", "Nothing waits for review");

    await button(scene, "Promote").click();
    await sees(page, "[role=alert]", REFUSED);
    await sees(page, ".card:has-text('History')", "They are not.");
    assert.deepEqual(await offered(scene), ["Overturn", "Flag"]);
    assert.equal(run("review", id, "--role=person").state, "rejected");
  });

  test(`what waits for a person heads a long list, by its claimant's standing (${store})`, async (t) => {
    const scene = await open(t, { store });
    const { page, run } = scene;
    const verified = claim(scene);
    verify(scene, verified);
    const claimed = (/** @type {string} */ request, /** @type {string[]} */ ...actor) => {
      const { id } = run("work", "enter", request, ...actor);
      return run("work", "done", id, ...actor).id;
    };
    const accepted = claimed("Accepted", "--actor=ada/new");
    run("accept", accepted, "--role=person");
    const sound = claimed("By the worker of the verified work");
    const poor = claimed("Sent back once", "--actor=ada/poor");
    run("accept", poor, "--reject", "--role=person");
    run("work", "done", poor, "--actor=ada/poor");
    for (let number = 0; number < 100; number++) run("work", "enter", `Task ${number}`);

    await page.keyboard.press("3");
    await sees(page, ".heading", sound);
    const rows = page.locator(".records a");
    const ids = await rows.evaluateAll((all) => all.map((row) => row.getAttribute("href")?.match(/id=([\w-]+)/)?.[1]));
    assert.deepEqual(ids.slice(0, 3), [sound, poor, verified]);
    assert.deepEqual(await rows.locator(".standing").allTextContents(), ["1 verified", "1 rejected", "1 verified"]);
    await page.getByRole("link", { name: "Show all" }).last().click();
    await sees(page, ".records a", "Accepted");
    const states = await page.locator(".records a .badge:first-child").allTextContents();
    assert.deepEqual([states[2], states.at(-1)], ["verified", "accepted"]);
  });
}

test("work whose worktree has gone cannot be accepted", async (t) => {
  const scene = await open(t);
  scene.git("worktree", "add", "-q", "../french");
  claim(scene, "../french");
  scene.git("worktree", "remove", "--force", "../french");
  await scene.page.keyboard.press("3");
  await sees(scene.page, ".warning", "none of the claimed edits is in this checkout");
  assert.deepEqual(await offered(scene), ["Reject"]);
});

test("a second press of Promote or Flag does not decide the next note", async (t) => {
  const { page, run } = await open(t);
  const stakes = ["high", "normal", "low"];
  const ids = stakes.map((it) => run("memory", "remember", `A note of ${it} stakes.`, `--stakes=${it}`).id);
  const decisions = () => ids.map((id) => run("review", id, "--role=person").history.length);
  // The clock stands still, so each second press comes at once, however slow the machine.
  await page.clock.install();
  await page.keyboard.press("5");
  await sees(page, "blockquote", "high stakes");
  await page.clock.pauseAt(Date.now() + 60_000);

  const promote = await page.getByRole("button", { name: "Promote" }).boundingBox();
  assert.ok(promote);
  await page.mouse.dblclick(promote.x + 9, promote.y + 9);
  await sees(page, "blockquote", "normal stakes");
  await page.mouse.click(promote.x + 9, promote.y + 9);
  await page.keyboard.press("p");
  assert.deepEqual(decisions(), [1, 0, 0]);

  await page.clock.runFor(1000);
  await page.keyboard.press("f");
  await page.keyboard.press("f");
  await sees(page, "blockquote", "low stakes");
  await page.keyboard.press("f");
  assert.deepEqual(decisions(), [1, 1, 0]);
});

test("the diff says what it has no lines for, and cuts no line", async (t) => {
  const scene = await open(t, { files: { "logo.png": "\0first", "run.sh": "echo run\n", "notes.sql": "-- a/x\n" } });
  const { page, run, write, folder } = scene;
  const { id } = run("work", "enter", "Tidy up");
  const long = `${"x".repeat(500)} ${MARKUP}`;
  write("logo.png", "\0second");
  write("notes.sql", `++ b/x\n${long}`);
  chmodSync(join(folder, "run.sh"), 0o755);
  run("work", "evidence", id, "--text=It looks right.");
  run("work", "done", id);
  await page.keyboard.press("3");
  await sees(page, ".edited:has-text('logo.png')", "changed, and not shown: binary");
  await sees(page, ".edited:has-text('run.sh')", "made executable");
  assert.deepEqual(await page.locator(".edited h3 code").allTextContents(), ["logo.png", "notes.sql", "run.sh"]);
  const lines = await page.locator(".patch .removed, .patch .added").allTextContents();
  assert.deepEqual(lines, ["--- a/x", "+++ b/x", `+${long}`]);
  assert.ok(await page.locator(".patch").evaluate((patch) => patch.scrollWidth <= patch.clientWidth));

  const evidence = page.locator(".card:has-text('It looks right.') .badge");
  assert.deepEqual(await evidence.allTextContents(), ["inadmissible"]);
});

test("a note shows its state and its links, and offers what would change it", async (t) => {
  const scene = await open(t);
  const { page, url, run } = scene;
  const note = (/** @type {string[]} */ ...words) => run("memory", "remember", ...words).id;
  const old = note("Rates are fractions.");
  const successor = note("Rates are percents.", `--supersedes=${old}`);
  const disputing = note("Rates are per mille.", `--contradicts=${successor}`);
  const expired = note("The rate is 16.", "--valid-until=2021-01-01");
  const shared = note("Write dates in ISO.");
  const flagged = note("Prices are in cents.");
  run("review", shared, "--share", "--role=person");
  run("review", flagged, "--flag", "--role=person");

  const usual = ["Promote", "Reject", "Flag", "Share", "Charter"];
  for (const [id, badges, links, buttons] of [
    [old, ["staged", "superseded"], [successor], ["Reject"]],
    [successor, ["staged", "contradicted"], [disputing, old], usual],
    [disputing, ["staged"], [successor], usual],
    [expired, ["staged", "expired"], [], ["Reject"]],
    [shared, ["shared"], [], ["Reject", "Flag", "Charter"]],
    [flagged, ["staged", "flagged"], [], ["Promote", "Reject", "Share", "Charter"]],
  ]) {
    await page.goto(`${url}/#/notes?id=${id}`);
    await sees(page, ".heading code", id);
    assert.deepEqual(await page.locator(".heading .badge").allTextContents(), badges);
    assert.deepEqual(await page.locator("article a.name").allTextContents(), links);
    assert.deepEqual(await offered(scene), buttons);
  }
});

test("the buttons stay in view below a long note, on a phone too", async (t) => {
  const { page, run } = await open(t);
  run("memory", "remember", "A long note.\n\n".repeat(110));
  await page.keyboard.press("5");
  await sees(page, "blockquote", "A long note.");
  for (const viewport of [
    { width: 1280, height: 600 },
    { width: 375, height: 560 },
  ]) {
    await page.setViewportSize(viewport);
    await page.keyboard.press("r");
    await page.keyboard.press("Enter");
    await sees(page, "dialog [role=alert]", "Give a reason");
    const isOnTop = (/** @type {Element} */ element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height - 2));
    };
    assert.ok(await page.locator("dialog button.primary").evaluate(isOnTop));
    await page.keyboard.press("Escape");
  }
});
