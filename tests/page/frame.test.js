// The frame of the page: signing in, errors and the theme.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { browser, open, sees } from "./harness.js";

test("the link signs its owner in, and an address can be shared without the token", async (t) => {
  const { page, url, run } = await open(t);
  assert.equal(page.url(), `${url}/#/map`);
  const other = await browser.newPage();
  await other.goto(`${url}/#/code?target=tax/rates.py::rate`);
  for (const [token, selector, text] of [
    ["lodemap_wrong", "[role=alert]", "unknown or revoked"],
    [run("token", "create", "eve/page", "--role=person").token, "h1", "rate"],
  ]) {
    await other.getByLabel("Token").fill(token);
    await other.keyboard.press("Enter");
    await sees(other, selector, text);
  }
  await other.getByText("Sign out").click();
  await sees(other, "h2", "Sign in to lodemap");
  await other.reload();
  await sees(other, "h2", "Sign in to lodemap");
  await other.close();
});

test("loading, a refusal and a server that has gone are each explained", async (t) => {
  const { page, url, server } = await open(t);
  let saidLoading = false;
  await page.route("**/api/explore", async (route) => {
    await page.getByText("Loading").waitFor();
    saidLoading = true;
    await route.continue();
  });
  await page.goto(`${url}/#/code?target=totl`);
  await sees(page, ".failure li", "cart/total.py::total");
  assert.ok(saidLoading);
  server.kill();
  await once(server, "exit");
  await page.keyboard.press("3");
  await sees(page, ".failure", "the server did not answer");
});

test("the theme follows the system until it is switched, and then stays", async (t) => {
  const { page } = await open(t);
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await paper(), light);
  await page.keyboard.press("t");
  await page.reload();
  await sees(page, "h1", "shop");
  assert.equal(await paper(), light);
});
