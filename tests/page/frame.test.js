// The frame of the page: signing in, roots, errors, the history and the theme.

import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { browser, open, STORES, sees, visit } from "./harness.js";
import { CROWD } from "./shops.js";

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

for (const store of STORES) {
  test(`the bar names whoever the next request is from, when another tab signs in (${store})`, async (t) => {
    const { page, context, url, run } = await open(t, { store });
    const first = await page.locator(".who span").innerText();
    const { token } = run("token", "create", "eve/page", "--grant=person", "--role=person");
    /** Sends a request as any view does, and gives the actor in the bar with the actor that the server saw. */
    const actors = () =>
      page.evaluate(async (module) => {
        const { ask } = await import(module);
        return [document.querySelector(".who span")?.textContent, (await ask("session")).actor];
      }, "/api.js");

    // The first tab is kept from learning who the new token is.
    /** @type {(route: import("playwright-core").Route) => void} */
    let hold = () => {};
    /** @type {Promise<import("playwright-core").Route>} */
    const held = new Promise((resolve) => {
      hold = resolve;
    });
    await page.route("**/api/session", (route) => hold(route), { times: 1 });
    const second = await context.newPage();
    await second.goto(`${url}/#token=${token}`);
    await sees(second, ".who", "eve/page");
    const route = await held;
    assert.deepEqual(await actors(), [first, first]);
    await route.continue();
    await sees(page, ".notice", "You are now eve/page");
    assert.deepEqual(await actors(), ["eve/page", "eve/page"]);

    await second.getByText("Sign out").click();
    await sees(page, "h2", "Sign in to lodemap");
    assert.equal(await page.locator(".who").count(), 0);
  });

  test(`a dead sign-in link leaves its reader signed in, and a revoked token does not (${store})`, async (t) => {
    const { page, context, url, run } = await open(t, { store });
    const [live, dead] = ["ada/page", "eve/page"].map((name) => run("token", "create", name, "--role=person"));
    run("token", "revoke", dead.id, "--role=person");
    await page.goto(`${url}/#token=${live.token}`);
    await sees(page, ".who", "ada/page");
    await visit(page, "code?target=rate");
    for (const tab of [page, await context.newPage()]) {
      await tab.goto(`${url}/#token=${dead.token}`);
      await sees(tab, ".notice", "no longer works. You are still signed in as ada/page");
      await sees(tab, "h1", tab === page ? "rate" : "shop");
      assert.doesNotMatch(tab.url(), /token/);
    }
    await page.reload();
    await sees(page, ".who", "ada/page");

    run("token", "revoke", live.id, "--role=person");
    await page.keyboard.press("2");
    await sees(page, "[role=alert]", "unknown or revoked");
    assert.equal(await page.locator(".who").count(), 0);
  });
}

test("the switcher tells a worktree from its repository, and leads back from one that is removed", async (t) => {
  const { page, folder, git, write } = await open(t);
  const worktree = join(folder, "../trees/shop");
  git("worktree", "add", "-q", worktree);
  write(join(worktree, "tax/only.py"), "def only_there():\n    pass\n");
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await sees(page, "select", "worktree");
  assert.deepEqual(await page.locator("option").allTextContents(), ["shop", "shop (worktree of shop)"]);
  const choose = async (/** @type {string} */ root) => {
    await page.getByLabel("Repository").selectOption(root);
    await page.locator(`select[title="${root}"]`).waitFor();
    await sees(page, "h1", "shop");
  };

  await choose(worktree);
  await page.getByRole("combobox", { name: "A task" }).fill("only_there");
  await sees(page, "[role=option]", "only_there");
  await choose(folder);
  assert.equal(await page.locator("[role=option]").count(), 0);

  await choose(worktree);
  git("worktree", "remove", "--force", worktree);
  await page.reload();
  await sees(page, ".failure", "a worktree that was removed");
  assert.deepEqual(await page.locator("option").allTextContents(), [folder, `${worktree} (not listed)`]);
  await page.getByText("Go to a repository that is served").click();
  await sees(page, ".figures", "modules");
});

test("a candidate whose path has a space is a link that works, in the view that was asked for", async (t) => {
  const { page } = await open(t, { files: { "old code/tax rates.py": "def rate():\n    pass\n" } });
  for (const [view, title] of [
    ["code", "rate"],
    ["impact", "Impact of rate"],
  ]) {
    await visit(page, `${view}?target=rate`);
    await sees(page, ".failure", "choose one of these");
    await page.getByRole("link", { name: "old code/tax rates.py::rate" }).click();
    // The page that failed may have the same title, so that does not show that the link was followed.
    await page.locator(".failure").waitFor({ state: "detached" });
    await page.locator("a[title^='old code/tax rates.py']").first().waitFor();
    await sees(page, "h1", title);
    assert.equal(await page.locator(".failure").count(), 0);
  }
});

test("advice is a link or a command, and never a tool call", async (t) => {
  const files = { "tests/test_rate.py": "def rate():\n    pass\n", ".gitignore": "notes.txt\n" };
  const { page, write } = await open(t, { files });
  await visit(page, "code?target=zzzqqq");
  assert.doesNotMatch(await page.locator(".failure").innerText(), /\w=/);
  await page.getByRole("link", { name: "Search for zzzqqq" }).click();
  await sees(page, ".state", "No symbol has such a name");

  write("notes.txt", "ignored\n");
  await visit(page, "code?target=notes.txt");
  await page.getByRole("link", { name: "Go to the map" }).click();
  await sees(page, "h1", "shop");
  await visit(page, "work?id=w-0123456789");
  await sees(page, ".failure a", "Go to the work");
  await visit(page, "code?target=rate");
  await sees(page, ".limits", "lodemap find rate");
});

test("Back finds the page and its lists scrolled as they were, and a new view starts at the top", async (t) => {
  const { page } = await open(t, { files: CROWD });
  const offsets = () => page.evaluate(() => [scrollY, document.querySelector("aside .rows")?.scrollTop]);
  await visit(page, "code?target=web/many.py");
  await page.evaluate(() => {
    scrollTo(0, 300);
    document.querySelector("aside .rows")?.scrollTo(0, 700);
  });
  for (const view of ["impact", "code?target=tests/test_many.py"]) {
    await visit(page, view);
    assert.equal((await offsets())[0], 0);
    await page.goBack();
    await sees(page, "h1", /^many\.py/);
    assert.deepEqual(await offsets(), [300, 700]);
  }
  await page.reload();
  await sees(page, "h1", "many.py");
  assert.deepEqual(await offsets(), [300, 700]);
});
