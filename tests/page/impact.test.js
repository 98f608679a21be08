// The view of impact.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, MARKUP, open, rows, sees, visit } from "./harness.js";
import { CROWD, SAVING } from "./shops.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * The lines of the excerpts in some part of the page, with the messages among them.
 * @param {Page} page
 * @param {string} part
 */
function excerpts(page, part) {
  const said = (/** @type {HTMLElement[]} */ all) =>
    all.map(({ dataset, textContent }) => `${dataset.sign ?? "!"}${dataset.line ?? ""} ${textContent}`.trimEnd());
  return page.locator(part).locator(".excerpt > div, .message").evaluateAll(said);
}

test("the section that is open asks again when it is clicked, or its key is pressed", async (t) => {
  const { page, append } = await open(t);
  await page.keyboard.press("2");
  await sees(page, ".state", "Nothing has changed");
  append("tax/rates.py", "    print(country)\n");
  await page.getByRole("link", { name: "Impact" }).click();
  await sees(page, ".command", "test_total.py");
  assert.equal(await page.locator(".box.target").getAttribute("aria-label"), "tax/rates.py::rate");
  append("web/views.py", "\ndef refund():\n    pass\n");
  await page.keyboard.press("2");
  await sees(page, ".card:has-text('Changed')", "refund");
});

test("the affected are counted as on the command line, without test code", async (t) => {
  const { page, says } = await open(t, { files: CROWD });
  await visit(page, "impact?target=rate");
  const text = says("impact", "rate", "--limit=60", "--budget=0");
  assert.match(text, /^affected \(72\)$/m);
  assert.match(text, /^more affected \(12\)/m);
  await sees(page, "h2", "Nearest affected60 of 72");
  await sees(page, ".limits", /(^|, )12 more affected/);
  await page.getByText("Show all").click();
  await sees(page, "h2", "Nearest affected72");
  assert.doesNotMatch(await page.locator(".limits").innerText(), /more/);
});

test("tests and dependents that are possible or indirect are marked, and so are their arrows", async (t) => {
  const { page, says } = await open(t, { files: SAVING });
  await visit(page, "impact?target=Order.archive");
  const text = says("impact", "Order.archive", "--limit=60");
  assert.match(text, /test_unknown → unknown → Order\.archive \[possible\]/);
  assert.match(text, /store\/use\.py:13 unknown .*\[possible/);
  assert.match((await rows(page, "Tests"))[0], /^test_unknown \S+ possible indirect \w+ → unknown → Order\.archive$/);
  assert.match((await rows(page, "Nearest affected"))[0], /^unknown store\/use\.py:13 possible/);
  const arrows = await drawn(page, ".arrow");
  assert.ok(arrows.includes("store/use.py::unknown → store/models.py::Order.archive, possible"), String(arrows));
  assert.ok(arrows.includes("tests/test_use.py::test_unknown → store/use.py::unknown, possible"), String(arrows));

  await visit(page, "impact?target=Cart.save");
  assert.match(says("impact", "Cart.save"), /any_base calls Cart\.save through Base\.save \[possible\]/);
  await sees(page, "li:has-text('any_base')", "possibleindirect");
  assert.ok((await drawn(page, ".arrow")).includes("store/use.py::either → store/models.py::Cart.save"));
});

test("breaks head the view, each at its line of the diff and beside the edit that caused it", async (t) => {
  const { page, write, git, says } = await open(t);
  write("tax/rates.py", 'def rate(country, year):\n    """The tax rate of a country."""\n    return 19\n');
  write("web/views.py", `from cart.total import total\n\ndef checkout(cart):\n    return total(cart)  # ${MARKUP}\n`);
  await visit(page, "impact");
  const told = says("impact", "--format=breaks").trim().split("\n");
  const [ofRate, ofTotal] = told.map((line) => line.replace(/.*?: error: /, "").replaceAll("`", ""));
  assert.deepEqual(
    told.map((line) => line.split(":", 2).join(":")),
    ["cart/total.py:4", "web/views.py:4"],
  );
  assert.equal(await page.locator("main > .card").first().locator("> h2").textContent(), "Broken2 certain");
  assert.deepEqual(await excerpts(page, ".cause"), [
    "-1 def rate(country):",
    "+1 def rate(country, year):",
    ' 2     """The tax rate of a country."""',
  ]);
  const places = [
    " 2",
    " 3 def total(prices, country):",
    " 4     return sum(prices) * rate(country)",
    `! ${ofRate}`,
    " 2",
    " 3 def checkout(cart):",
    "-4     return total(cart, 'de')",
    `+4     return total(cart)  # ${MARKUP}`,
    `! ${ofTotal}`,
  ];
  assert.deepEqual(await excerpts(page, ".break"), places);

  // The staged lines are shown, whatever the files hold by now.
  git("add", ".");
  write("web/views.py", "# Emptied.\n");
  await visit(page, "impact?staged=true");
  assert.deepEqual(await excerpts(page, ".break"), places);
});

test("the uses of what is removed are breaks, however many, and a removed credential stays masked", async (t) => {
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const files = { ...CROWD, "tax/rates.py": `def rate(country):\n    token = "${secret}"\n    return 19\n` };
  const { page, write, run } = await open(t, { files });
  write("tax/rates.py", "");
  await visit(page, "impact");
  const { breaks } = run("impact", "--format=breaks");
  await sees(page, ".breaks h2", `60 certain, ${breaks.length - 60} more not shown`);
  await sees(page, ".cause .minus", /token = "\*+"/);
  assert.ok(!(await page.content()).includes(secret));
  await page.getByText("Show all").click();
  await sees(page, ".breaks h2", `${breaks.length} certain`);
  const places = breaks.map((/** @type {Defect} */ { path, line }) => `${path}:${line}`);
  assert.deepEqual(await page.locator(".break .where").allTextContents(), places);
  assert.equal(await page.locator(".break:visible").count(), 3);
});
