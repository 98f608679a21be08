// The map of a folder.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, open, rows, sees } from "./harness.js";
import { repeated, WIDE } from "./shops.js";

const PHONE = { width: 390, height: 800 };

test("a module's lists stay while the pointer goes to them, also across another module", async (t) => {
  const { page } = await open(t);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.locator(".box[aria-label='cart/']").hover();
  await page.clock.runFor(1000);
  await page.locator(".box[aria-label='web/']").hover();
  await page.locator("aside").hover();
  await page.clock.runFor(1000);
  assert.deepEqual(await rows(page, "Uses"), ["tax/ 3"]);
  await page.locator("aside .rows a", { hasText: "tax/" }).click();
  await sees(page, "h1", "tax/");
});

test("the keyboard reaches a module's lists, and closes them", async (t) => {
  const { page } = await open(t);
  await page.locator(".box[aria-label='cart/']").focus();
  await page.keyboard.press("Escape");
  await sees(page, "aside", "In this folder");
  await page.locator(".box[aria-label='web/']").focus();
  await page.keyboard.press("u");
  await page.keyboard.press("Enter");
  await sees(page, "h1", "cart/");
});

test("a first tap shows a module's lists, and a second goes inside", async (t) => {
  const { page } = await open(t, { viewport: PHONE, hasTouch: true });
  await page.locator(".box[aria-label='web/']").tap();
  await sees(page, "aside.chosen", "Uses");
  assert.equal(await page.locator("h1").innerText(), "shop");
  await page.locator(".box[aria-label='web/']").tap();
  await sees(page, "h1", "web/");
});

test("modules of one name are told apart", async (t) => {
  // A folder that holds most of the code is shown by its parts.
  const files = {
    "web/views.py": "import util\nimport app.util\n\nutil.f()\napp.util.f()\n",
    "util.py": "def f(): pass\n",
    "app/util.py": "def f(): pass\n",
    "app/rest.py": repeated(200, (n) => `x${n} = 1\n`),
  };
  const { page } = await open(t, { files });
  await page.locator(".box[aria-label^='web/']").focus();
  assert.deepEqual((await rows(page, "Uses")).sort(), ["app/util.py 2", "util.py 2"]);
});

for (const viewport of [{ width: 1280, height: 720 }, PHONE]) {
  test(`a wide map is whole and legible at a width of ${viewport.width}`, async (t) => {
    const { page } = await open(t, { files: WIDE, viewport });
    assert.equal((await drawn(page, ".box")).length, 23);
    const [frame, ...boxes] = await page
      .locator(".graph, .box")
      .evaluateAll((all) => all.map((shape) => shape.getBoundingClientRect().toJSON()));
    assert.ok(frame.right <= viewport.width);
    for (const box of boxes) {
      assert.ok(box.left >= frame.left && box.right <= frame.right, "a box is cut off");
      assert.ok(box.height >= 30, `a box is only ${box.height} high`);
    }
  });
}
