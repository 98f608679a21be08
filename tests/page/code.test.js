// The views of code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, open, sees } from "./harness.js";

/** @param {import("playwright-core").Page} page */
function boxes(page) {
  return page.locator(".box").evaluateAll((all) => all.map((box) => box.ariaLabel).sort());
}

test("the map leads to a symbol's neighbourhood and on to its impact", async (t) => {
  const { page } = await open(t);
  assert.deepEqual(await boxes(page), ["cart/", "tax/", "web/"]);
  await page.locator(".box[aria-label='cart/']").hover();
  await sees(page, "aside .card:has-text('Is used by')", "web/");
  await page.locator(".box[aria-label='cart/']").click();
  await page.locator(".box[aria-label='cart/total.py']").click();
  await page.locator("aside").getByText("total", { exact: true }).click();
  await sees(page, ".caption", "What uses it");
  const near = ["cart/total.py::total", "tax/rates.py::rate", "tests/test_total.py::test_total"];
  assert.deepEqual(await boxes(page), [...near, "web/views.py::checkout"]);
  await page.locator(".source a", { hasText: "rate" }).click();
  await sees(page, "h1", "rate");
  await page.keyboard.press("i");
  await sees(page, ".card:has-text('Nearest affected')", "checkout");
});

test("north shows coloured source and the notes on it, and the search field offers symbols", async (t) => {
  const { page, run } = await open(t);
  run("memory", "remember", `Not \`${MARKUP}\`, but per cent.`, "--about=rate");
  await page.keyboard.press("/");
  await page.keyboard.type("the tax rate of a country is wrong\n");
  await sees(page, ".source .t-function", "rate");
  await sees(page, ".card:has-text('Already known') a code", MARKUP);
  await page.keyboard.press("/");
  await page.keyboard.type("checkou");
  await sees(page, "[role=option]", "checkout");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await sees(page, "h1", "checkout");
});

test("a diff's impact names its tests", async (t) => {
  const { page, append } = await open(t);
  await page.keyboard.press("2");
  await sees(page, ".state", "Nothing has changed");
  append("tax/rates.py", "    print(country)\n");
  await page.reload();
  await sees(page, ".command", "test_total.py");
  assert.equal(await page.locator(".box.target").getAttribute("aria-label"), "tax/rates.py::rate");
});

test("markup and control characters in names and source stay text", async (t) => {
  const { page } = await open(t);
  await page.locator("aside .chips a", { hasText: MARKUP }).click();
  await page.locator(".box[aria-label$='.py']").click();
  await sees(page, ".source", `${MARKUP} \\u{1b}[2J \\u{202e}`);
  await page.locator("aside").getByText("constructor").click();
  await sees(page, ".box", "__proto__");
  assert.equal(await page.locator("body script, img[src=x]").count(), 0);
  const markup = "try { document.createElement('p').innerHTML = '<b>'; 'allowed' } catch { 'refused' }";
  page.context().removeAllListeners("console");
  assert.equal(await page.evaluate(markup), "refused");
});
