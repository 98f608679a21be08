// The list of routes, and the flow of a request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, MARKUP, open, rows, sees, visit } from "./harness.js";
import { APPLICATION, repeated } from "./shops.js";

const ROUTE = "api/app.py::POST /api/invoices/";

test("all routes are listed as on the command line, and a filter outlasts a visit to one", async (t) => {
  const { page, run, write } = await open(t);
  await page.keyboard.press("7");
  await sees(page, ".state", "No routes are in the map");
  const more = repeated(150, (n) => `\n@app.get("/more/${n}")\ndef more${n}():\n    pass\n`);
  write(`api/${MARKUP}.py`, APPLICATION["api/app.py"] + more);
  await page.keyboard.press("7");
  await sees(page, ".route", MARKUP);
  const said = (/** @type {Route} */ { method, pattern, handler }) =>
    `${method} ${pattern} ${handler?.name} ${handler?.path}:${handler?.line}`;
  const listed = await rows(page, "Routes");
  assert.equal(listed.length, 152);
  assert.deepEqual(listed, run("explore", "--view=routes", "--limit=0").routes.map(said));

  await page.getByRole("searchbox").fill("post INVOICE");
  await page.getByRole("link", { name: "/api/invoices/" }).click();
  await sees(page, "h1", "POST /api/invoices/");
  await page.goBack();
  await sees(page, "h2", "1 of 152");
});

test("a flow is drawn from the client to the table, with all that the command line names", async (t) => {
  const { page, says } = await open(t, { files: APPLICATION });
  await visit(page, `code?target=${ROUTE}`);
  assert.deepEqual(await drawn(page, ".arrow"), [
    `${ROUTE} → api/app.py::create`,
    `${ROUTE} → api/app.py::current_user`,
    "api/app.py::create → api/app.py::record",
    "api/app.py::create → cart/total.py::total",
    "api/app.py::record → api/app.py::Invoice",
    "cart/total.py::total → tax/rates.py::rate",
    `ui/pay.js::pay → ${ROUTE}`,
  ]);
  const lines = says("explore", ROUTE).matchAll(/^(?:client|guard|handler|calls|table) +(\S+) (\S+)$/gm);
  const lists = await Promise.all(
    ["Clients", "Guards", "Handler", "Calls", "Tables"].map((title) => rows(page, title)),
  );
  assert.deepEqual(
    lists.flat(),
    [...lines].map(([, place, name]) => `${name} ${place}`),
  );

  await page.locator(".box[aria-label$='rate']").click();
  await sees(page, "h1", /^rate/);
  await page.keyboard.press("r");
  await sees(page, ".requests", "Requests through rate");
  await sees(page, ".box.target", "POST /api/invoices/");
  await visit(page, "impact?target=rate");
  await page.locator(".card:has-text('Routes') .route a").first().click();
  await sees(page, "h1", "POST /api/invoices/");
});
