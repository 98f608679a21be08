// The page in a real Chromium, served by the binary that $LODEMAP names. Set $LODEMAP_TEST_CHROMIUM to the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { newDatabase, stopMongod } from "./mongod.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {"embedded" | "mongodb"} Store */

export const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<&amp;";
const FILES = {
  "tax/rates.py": 'def rate(country):\n    """The tax rate of a country."""\n    return 19\n',
  "cart/total.py":
    "from tax.rates import rate\n\ndef total(prices, country):\n    return sum(prices) * rate(country)\n",
  "web/views.py": "from cart.total import total\n\ndef checkout(cart):\n    return total(cart, 'de')\n",
  "tests/test_total.py": "from cart.total import total\n\ndef test_total():\n    assert total([1], 'de')\n",
  [`${MARKUP}/${MARKUP}.py`]: `def constructor():\n    """${MARKUP} \u001b[2J \u202e"""

def __proto__(): constructor()
`,
};

/** The stores to run a test on. `tests/run` leaves MongoDB out only where it has none, and then says so. */
export const STORES = /** @type {Store[]} */ (
  process.env.LODEMAP_TEST_WITHOUT_MONGODB ? ["embedded"] : ["embedded", "mongodb"]
);

export const browser = await chromium.launch({ executablePath: process.env.LODEMAP_TEST_CHROMIUM });
after(() => browser.close());
after(stopMongod);

/**
 * A committed repository with a server on it, and a page that has followed the server's link.
 * @param {import("node:test").TestContext} t
 * @param {object} [options]
 * @param {string} [options.role] That of the link.
 * @param {Store} [options.store]
 * @param {Record<string, string>} [options.files] They are committed beside the usual ones, or in their place.
 * @param {{width: number, height: number}} [options.viewport]
 * @param {boolean} [options.hasTouch]
 */
export async function open(t, { role = "person", store = "embedded", files = {}, viewport, hasTouch } = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "lodemap-page-")));
  const folder = join(scratch, "shop");
  const LODEMAP_STORE = store === "mongodb" ? await newDatabase() : undefined;
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: scratch, LODEMAP_STORE } };
  /** A relative path starts at the repository. @param {string} path @param {string | Uint8Array} content */
  const write = (path, content) => {
    mkdirSync(dirname(resolve(folder, path)), { recursive: true });
    writeFileSync(resolve(folder, path), content);
  };
  const git = (/** @type {string[]} */ ...words) =>
    String(execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...words], options));
  for (const [path, text] of Object.entries({ ...FILES, ...files })) write(path, text);
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "first");

  const binary = process.env.LODEMAP ?? "lodemap";
  const server = spawn(binary, ["serve", "--listen=127.0.0.1:0", "--json", "--log=off", `--role=${role}`], options);
  const { link, url } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
  const context = await browser.newContext({ viewport, hasTouch });
  /** @type {string[]} */
  const faults = [];
  context.on("weberror", (fault) => faults.push(String(fault.error())));
  context.on("dialog", (dialog) => faults.push(`a script ran: ${dialog.message()}`));
  context.on("request", (request) => request.url().startsWith(url) || faults.push(`it fetched ${request.url()}`));
  context.on("console", (said) => /Content Security|Trusted/.test(said.text()) && faults.push(said.text()));
  t.after(async () => {
    await context.close();
    server.kill("SIGKILL");
    rmSync(scratch, { recursive: true, maxRetries: 3 });
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(link);
  await sees(page, "h1", "shop");
  return {
    page,
    /** Its other pages are tabs of the same browser. */
    context,
    url,
    server,
    folder,
    write,
    git,
    /** The command line's answer as JSON. It throws if the command fails. */
    run: (/** @type {string[]} */ ...words) => JSON.parse(String(execFileSync(binary, ["--json", ...words], options))),
    /** The command line's answer as text, whatever its exit status. */
    says: (/** @type {string[]} */ ...words) => String(spawnSync(binary, words, options).stdout),
    append: (/** @type {string} */ path, /** @type {string} */ text) => appendFileSync(resolve(folder, path), text),
  };
}

/**
 * Waits until the view has settled, and shows `text` in an element.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
export function sees(page, selector, text) {
  return page.locator("body:not(:has([aria-busy]))").locator(selector).filter({ hasText: text }).first().waitFor();
}

/**
 * Opens a view by its address, such as `code?target=rate`, and waits for it.
 * @param {Page} page
 * @param {string} view
 */
export async function visit(page, view) {
  await page.evaluate(async (address) => {
    const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    if (location.hash === address) dispatchEvent(new Event("hashchange"));
    else location.hash = address;
    await changed;
  }, `#/${view}`);
  await page.locator("main:not([aria-busy])").waitFor();
}

/** The rows of the card of that title, each as its words. @param {Page} page @param {string} title */
export async function rows(page, title) {
  const card = page.locator(".card").filter({ has: page.locator("> h2", { hasText: new RegExp(`^${title}\\d`) }) });
  return card.locator("li").evaluateAll((items) =>
    items.map((item) => {
      const parts = item.querySelectorAll(".row > *, li > :not(.row, details)");
      return [...parts]
        .map((part) => part.textContent)
        .filter(Boolean)
        .join(" ");
    }),
  );
}

/** What the graph's boxes, or its arrows, say of themselves. @param {Page} page @param {".box" | ".arrow"} selector */
export function drawn(page, selector) {
  return page.locator(selector).evaluateAll((all) => all.map((shape) => shape.ariaLabel).sort());
}
