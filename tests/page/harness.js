// The page in a real Chromium, served by the binary that $LODEMAP names. Set $LODEMAP_TEST_CHROMIUM to the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<&amp;";
const FILES = {
  "tax/rates.py": 'def rate(country):\n    """The tax rate of a country."""\n    return 19\n',
  "cart/total.py":
    "from tax.rates import rate\n\ndef total(prices, country):\n    return sum(prices) * rate(country)\n",
  "web/views.py": "from cart.total import total\n\ndef checkout(cart):\n    return total(cart, 'de')\n",
  "tests/test_total.py": "from cart.total import total\n\ndef test_total():\n    assert total([1], 'de')\n",
  [`${MARKUP}/${MARKUP}.py`]: `def constructor():\n    """${MARKUP} \u001b[2J \u202e"""\n\ndef __proto__(): constructor()\n`,
};

export const browser = await chromium.launch({ executablePath: process.env.LODEMAP_TEST_CHROMIUM });
after(() => browser.close());

/** A committed repository with a server on it, and a page that has followed the server's link. */
export async function open(/** @type {import("node:test").TestContext} */ t, role = "person") {
  const scratch = mkdtempSync(join(tmpdir(), "lodemap-page-"));
  const options = { cwd: join(scratch, "shop"), env: { PATH: process.env.PATH, HOME: scratch } };
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(options.cwd, path)), { recursive: true });
    writeFileSync(join(options.cwd, path), text);
  }
  for (const step of ["init -q", "add .", "-c user.name=Test -c user.email=test@example.invalid commit -qm first"]) {
    execFileSync("git", step.split(" "), options);
  }
  const binary = process.env.LODEMAP ?? "lodemap";
  const server = spawn(binary, ["serve", "--listen=127.0.0.1:0", "--json", "--log=off", `--role=${role}`], options);
  const { link, url } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
  const page = await browser.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(`a script ran: ${dialog.message()}`));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`it fetched ${request.url()}`));
  page.on("console", (said) => /Content Security|Trusted/.test(said.text()) && faults.push(said.text()));
  t.after(async () => {
    await page.close();
    server.kill("SIGKILL");
    rmSync(scratch, { recursive: true, maxRetries: 3 });
    assert.deepEqual(faults, []);
  });
  await page.goto(link);
  await sees(page, "h1", "shop");
  return {
    page,
    url,
    server,
    run: (/** @type {string[]} */ ...words) => JSON.parse(String(execFileSync(binary, ["--json", ...words], options))),
    append: (/** @type {string} */ path, /** @type {string} */ text) => appendFileSync(join(options.cwd, path), text),
  };
}

/** Waits until the view has settled, and shows `text` in an element. @param {Page} page @param {string} selector @param {string} text */
export function sees(page, selector, text) {
  return page.locator("body:not(:has([aria-busy]))").locator(selector).filter({ hasText: text }).first().waitFor();
}
