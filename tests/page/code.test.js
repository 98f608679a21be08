// The views of code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, MARKUP, open, rows, sees, visit } from "./harness.js";
import { repeated, SAVING } from "./shops.js";

test("the map leads to a symbol's neighbourhood and on to its impact", async (t) => {
  const { page } = await open(t);
  assert.deepEqual(await drawn(page, ".box"), ["cart/", "tax/", "web/"]);
  await page.locator(".box[aria-label='cart/']").hover();
  await sees(page, "aside .card:has-text('Is used by')", "web/");
  await page.locator(".box[aria-label='cart/']").click();
  await page.locator(".box[aria-label='cart/total.py']").click();
  await page.locator("aside").getByText("total", { exact: true }).click();
  await sees(page, ".caption", "What uses it");
  const near = ["cart/total.py::total", "tax/rates.py::rate", "tests/test_total.py::test_total"];
  assert.deepEqual(await drawn(page, ".box"), [...near, "web/views.py::checkout"]);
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

/** Each link of the source, as its line, its word and where it leads. @param {import("playwright-core").Page} page */
function links(page) {
  return page
    .locator(".source :is(a, button)")
    .evaluateAll((all) =>
      all.map((word) => `${word.parentElement?.dataset.line} ${word.textContent} ${word.getAttribute("title")}`),
    );
}

test("each word of the source leads where its own site does, also in a class and in a file", async (t) => {
  const { page, run } = await open(t, { files: SAVING });
  assert.equal(run("explore", "both", "--view=source").jumps, undefined, "only the page's answer has them");
  await visit(page, "code?target=both");
  const ofBoth = [
    "3 Cart store/models.py::Cart",
    "3 Bill store/models.py::Order",
    "5 save store/models.py::Cart.save",
    "5 save store/models.py::Order.save",
  ];
  assert.deepEqual(await links(page), ofBoth);
  await page.locator(".source a", { hasText: "save" }).last().click();
  await sees(page, "h1", "Order.save");

  await visit(page, "code?target=Till");
  const ofTill = [
    "21 Base store/models.py::Base",
    "23 both store/use.py::both",
    "23 Cart store/models.py::Cart",
    "23 Bill store/models.py::Order",
  ];
  assert.deepEqual(await links(page), ofTill);

  await visit(page, "code?target=store/use.py");
  const ofFile = await links(page);
  for (const link of ["1 Order store/models.py::Order", ...ofBoth, ...ofTill]) assert.ok(ofFile.includes(link), link);
  await page.locator(".source [data-line='19'] button").click();
  assert.deepEqual(await page.locator(".choices a").allTextContents(), ["Cart.save", "Order.save"]);
  await page.locator(".choices a").last().click();
  await sees(page, "h1", "Order.save");
});

test("namesakes on one line are told apart in each resolved language", async (t) => {
  const files = {
    "a.ts": "class A { go() {} }\nclass B { go() {} }\nfunction run(a: A, b: B) {\r\n\ta.go(); b.go();\r\n}\n",
    "go.mod": "module example.com/shop\n",
    "a.go":
      "package shop\ntype A struct{}\ntype B struct{}\nfunc (A) Go() {}\nfunc (B) Go() {}\n" +
      "func run(a A, b B) {\n\ta.Go(); b.Go()\n}\n",
    "A.java":
      "class A { void go() {} }\nclass B { void go() {} }\nclass C { void run(A a, B b) {\n  a.go(); b.go();\n} }\n",
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs":
      "struct A;\nstruct B;\nimpl A { fn go() {} }\nimpl B { fn go() {} }\nfn run() {\n    A::go(); B::go();\n}\n",
  };
  const { page } = await open(t, { files });
  for (const path of ["a.ts", "a.go", "A.java", "src/lib.rs"]) {
    await visit(page, `code?target=${path}`);
    const calls = (await links(page)).filter((link) => / go /i.test(link));
    assert.deepEqual(
      calls.map((link) => link.replace(/.*::/, "").toLowerCase()),
      ["a.go", "b.go"],
      path,
    );
  }
});

test("what is possible or indirect has the command line's mark, in its row and on its arrow", async (t) => {
  const { page, says } = await open(t, { files: SAVING });
  await visit(page, "code?target=store/use.py::unknown");
  assert.match(says("explore", "store/use.py::unknown"), /Order\.archive\(self\) \[possible\]/);
  assert.deepEqual(await rows(page, "Callees"), ["Order.archive store/models.py:13 possible"]);
  assert.match(says("explore", "store/use.py::unknown"), /passes_on \[value\]/);
  assert.equal((await rows(page, "Callers"))[1], "passes_on store/use.py:16 value return map(unknown, items)");
  assert.deepEqual(await drawn(page, ".arrow"), [
    "store/use.py::passes_on → store/use.py::unknown, indirect",
    "store/use.py::unknown → store/models.py::Order.archive, possible",
    "tests/test_use.py::test_unknown → store/use.py::unknown",
  ]);
  const dashes = await page.locator(".arrow").evaluateAll((all) => all.map((a) => getComputedStyle(a).strokeDasharray));
  assert.equal(new Set(dashes).size, 3);
  assert.deepEqual(await page.locator(".legend span").allTextContents(), ["possible", "indirect"]);

  await visit(page, "code?target=Cart.save");
  assert.match(says("explore", "Cart.save"), /any_base \[through Base\.save\]/);
  await sees(page, "li:has-text('any_base') .badge", "through Base.save");
  assert.deepEqual(await rows(page, "Nearest tests"), ["test_both tests/test_use.py:3 indirect"]);
});

test("a caller's row has the line of the call that it quotes, and leads there", async (t) => {
  const filler = repeated(200, () => "    pass\n");
  const long = `from store.models import Base\n\ndef far(base: Base):\n${filler}    base.save()\n`;
  const { page, says } = await open(t, { files: { ...SAVING, "store/far.py": long } });
  await visit(page, "code?target=Base.save");
  assert.match(says("explore", "Base.save"), /store\/use\.py:9 any_base: base\.save\(\) {2}\(also 10\)/);
  assert.deepEqual(await rows(page, "Callers"), [
    "far store/far.py:204 base.save()",
    "any_base store/use.py:9 base.save() also on 10",
  ]);
  await page.locator("aside a", { hasText: "far" }).click();
  await sees(page, ".sought[data-line='204']", "base.save()");
  const top = (await page.locator(".sought").boundingBox())?.y ?? -1;
  assert.ok(top > 60 && top < 700, `the line is at ${top}`);
  await sees(page, ".card:has-text('Callers')", "None in this repository");
});

test("Markdown is shown as such, with every word of it, and neither runs nor fetches anything", async (t) => {
  const readme = `# Shop

A **small** shop that sells \`things\` to all who ask for them.

- [docs](https://example.invalid/docs), [run](javascript:alert(1)) and ![logo](https://example.invalid/logo.png)
- __init__ in src/**/*.py and 2*3*4

${MARKUP}

<!-- unseen -->

[hidden]: https://example.invalid/defined

| a | b |
|---|---|
| 1 | 2 | surplus |

| c |
|---|
| 3 |

\`\`\`sh info
make
\`\`\`
`;
  const { page } = await open(t, { files: { ...SAVING, "README.md": readme } });
  await sees(page, ".heading", "A small shop that sells things to all who ask for them.");
  await visit(page, "code?target=README.md");
  const texts = (/** @type {string} */ selector) => page.locator(`.markdown ${selector}`).allTextContents();
  assert.deepEqual(await texts(":is(h3, strong, em, td, code)"), ["Shop", "small", "things", "3", "make"]);
  const shown = await page.locator(".markdown").innerText();
  for (const word of [MARKUP, "__init__ in src/**/*.py and 2*3*4", ...(readme.match(/\w+/g) ?? [])]) {
    assert.ok(shown.includes(word), word);
  }
  const addresses = await page.locator(".markdown a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));
  assert.deepEqual(
    addresses,
    ["docs", "logo.png", "defined"].map((path) => `https://example.invalid/${path}`),
  );
  assert.equal(await page.locator(".markdown :is(img, script)").count(), 0);
  await page.getByRole("link", { name: "Source" }).click();
  await sees(page, ".source", "# Shop");
});
