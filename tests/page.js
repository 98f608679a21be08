// The page in a real Chromium, served by the binary that $LODEMAP names. Set $LODEMAP_TEST_CHROMIUM to the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<&amp;";
const FILES = {
  "tax/rates.py": 'def rate(country):\n    """The tax rate of a country."""\n    return 19\n',
  "cart/total.py":
    "from tax.rates import rate\n\ndef total(prices, country):\n    return sum(prices) * rate(country)\n",
  "web/views.py": "from cart.total import total\n\ndef checkout(cart):\n    return total(cart, 'de')\n",
  "tests/test_total.py": "from cart.total import total\n\ndef test_total():\n    assert total([1], 'de')\n",
  [`${MARKUP}/${MARKUP}.py`]: `def constructor():\n    """${MARKUP} \u001b[2J \u202e"""\n\ndef __proto__(): constructor()\n`,
};

const browser = await chromium.launch({ executablePath: process.env.LODEMAP_TEST_CHROMIUM });
after(() => browser.close());

/** A committed repository with a server on it, and a page that has followed the server's link. */
async function open(/** @type {import("node:test").TestContext} */ t, role = "person") {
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
function sees(page, selector, text) {
  return page.locator("body:not(:has([aria-busy]))").locator(selector).filter({ hasText: text }).first().waitFor();
}

/** @param {Page} page */
function boxes(page) {
  return page.locator(".box").evaluateAll((all) => all.map((box) => box.ariaLabel).sort());
}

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
  const { page, run, append } = await open(t, "worker");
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
  const { page, run } = await open(t, "worker");
  run("work", "done", run("work", "enter", "Add the French rate").id);
  await page.keyboard.press("3");
  await sees(page, "article .actions", "takes a person's token");
  assert.equal(await page.locator("article button").count(), 0);
  run("memory", "remember", "Prices are in cents.");
  await page.keyboard.press("5");
  await sees(page, "article .actions", "Reviewing it takes a person's token");
  assert.equal(await page.locator("article button").count(), 0);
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
  page.removeAllListeners("console");
  assert.equal(await page.evaluate(markup), "refused");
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
