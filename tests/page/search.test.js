// The search field, selectors and rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, open, rows, STORES, sees } from "./harness.js";
import { APPLICATION, SAVING } from "./shops.js";

/** @param {import("playwright-core").Page} page @param {string} text */
async function enter(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.type(`${text}\n`);
}

test("two pasted lines take the place of what is selected, and of nothing else", async (t) => {
  const { page, context } = await open(t);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("KeyError: country\n  in rate"));
  const field = page.getByRole("combobox");
  for (const [start, end, task] of /** @type {const} */ ([
    [0, 16, "KeyError: country\n  in rate"],
    [4, 7, "the KeyError: country\n  in rate question"],
  ])) {
    await field.fill("the old question");
    await field.evaluate(
      (/** @type {HTMLInputElement} */ input, [from, to]) => input.setSelectionRange(from, to),
      [start, end],
    );
    await page.keyboard.press("ControlOrMeta+v");
    await sees(page, "h1", new RegExp(`^${task.slice(0, 8)}`));
    assert.equal(await page.locator("h1").textContent(), task);
  }
});

test("a selector in the field gives the command line's matches, with why each matches", async (t) => {
  const { page, run } = await open(t, { files: { ...APPLICATION, ...SAVING } });
  await page.keyboard.press("/");
  await page.keyboard.type("kind:route reaches:rate");
  await sees(page, "[role=option]", "POST /api/invoices/");
  await page.keyboard.press("Enter");
  await sees(page, ".heading", "1 certain");
  const [{ why }] = run("find", "--where=kind:route reaches:rate").symbols;
  await page.locator("summary", { hasText: why[1].text }).click();
  await page.locator(".chain a", { hasText: "total" }).click();
  await sees(page, ".sought", "rate(country)");

  await enter(page, "calls:Order.archive");
  await sees(page, ".heading", "1 possible");
  assert.equal(run("find", "--where=calls:Order.archive").possible, 1);
  assert.match((await rows(page, "Matches")).join("\n"), /^unknown store\/use\.py:12 possible function .*$/);

  await enter(page, "kind:function in:tax/");
  await sees(page, "h1", "in:tax/");
  await page.keyboard.press("i");
  await sees(page, ".card:has-text('Nearest affected')", "checkout");
});

test("a mistyped selector is refused and never empty, and prose with a colon is a task", async (t) => {
  const { page } = await open(t);
  await enter(page, "calls:raet");
  await sees(page, ".failure", "UNKNOWN NAME");
  await sees(page, ".failure li", "rate");
  await enter(page, "todo:tax rate");
  await page.getByText("Ask it as a task").click();
  await sees(page, ".source", "def rate");
  await enter(page, "error: the total is wrong");
  await sees(page, ".source", "def total");
});

for (const store of STORES) {
  test(`rules are listed with their matches, and a new match heads the impact (${store})`, async (t) => {
    const { page, run, append } = await open(t, { store, role: "worker" });
    await page.keyboard.press("8");
    await sees(page, ".state", "No rules yet");
    const { id } = run("rule", "add", "calls:rate", `--text=Go through \`total\`. ${MARKUP}`, "--role=person");
    await page.keyboard.press("8");
    await sees(page, ".rule", MARKUP);
    await sees(page, ".rule .markdown code", "total");
    await sees(page, ".rule .badge", `${run("rule", "list").rules[0].matches} match now`);
    await page.getByRole("link", { name: "calls:rate" }).click();
    await sees(page, ".card:has-text('Matches')", "cart/total.py");

    append("web/views.py", "\nfrom tax.rates import rate\n\ndef quote():\n    return rate('de')\n");
    await page.keyboard.press("2");
    await sees(page, ".break .message", id);
    await sees(page, ".break .faulty.plus", "return rate('de')");
  });
}
