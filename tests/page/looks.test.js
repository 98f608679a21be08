// What holds for the looks of every view: contrast, and the fit on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, visit } from "./harness.js";
import { APPLICATION, SAVING } from "./shops.js";

const VIEWS = [
  "map",
  "ask?task=the tax rate of a country is wrong",
  "code?target=store/use.py&line=5",
  "code?target=Cart.save",
  "code?target=totl",
  "impact",
  "find?where=kind:route reaches:rate",
  "routes",
  "flow?target=create",
  "rules",
  "work",
  "audits",
  "notes",
  "contracts",
];

/** A repository that has something to show in each view. @param {Parameters<typeof open>} parameters */
async function furnished(...[t, options]) {
  const { page, run, write } = await open(t, { files: { ...APPLICATION, ...SAVING }, ...options });
  run("rule", "add", "calls:rate", "--text=Go through `total`.", "--role=person");
  run("memory", "remember", "Rates are in per cent.", "--about=rate", "--stakes=high");
  run("work", "enter", "Add the French rate");
  run("audit", "start", "rate", "--goal=Is it rounded?");
  write("tax/rates.py", 'def rate(country, year):\n    """The tax rate of a country."""\n    return 19  # per cent\n');
  return page;
}

/** In the page: each text whose contrast with all that is painted behind it is below the 4.5 of WCAG AA. */
function faintTexts() {
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** Paints a colour over what is there, and gives the luminance of the result. @param {string} colour */
  const paint = (colour, opacity = 1) => {
    Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  /** @param {Element} element @param {string} [pseudo] */
  const contrast = (element, pseudo) => {
    const around = [];
    for (let /** @type {Element | null} */ at = element; at; at = at.parentElement)
      around.unshift(getComputedStyle(at));
    let behind = 0;
    for (const { backgroundColor } of around) behind = paint(backgroundColor);
    for (const shape of element.parentElement?.querySelectorAll(":scope > rect") ?? []) {
      const { fill, fillOpacity } = getComputedStyle(shape);
      behind = paint(fill, Number(fillOpacity));
    }
    const { color, fill } = getComputedStyle(element, pseudo);
    const opacity = around.reduce((product, style) => product * Number(style.opacity), 1);
    const text = paint(element instanceof SVGElement ? fill : color, opacity);
    return (Math.max(text, behind) + 0.05) / (Math.min(text, behind) + 0.05);
  };
  const ratios = [...document.querySelectorAll("body *")].flatMap((element) => {
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const parts = [
      hasText && "",
      element.matches("[data-line]") && "::before",
      element.matches("[placeholder]") && "::placeholder",
    ];
    const name = `${element.localName}.${element.getAttribute("class") ?? ""}`;
    return parts.flatMap((part) =>
      part === false || !element.checkVisibility() ? [] : [{ name: name + part, ratio: contrast(element, part) }],
    );
  });
  const faint = ratios.filter(({ ratio }) => ratio < 4.5).map(({ name, ratio }) => `${name} ${ratio.toFixed(2)}`);
  return { measured: ratios.length, faint: [...new Set(faint)] };
}

/**
 * In the page: adds a badge of each tone and a hint, on each surface that one can stand on.
 * @param {string[]} modules
 */
async function addSpecimens(modules) {
  const [{ h }, { badge }] = await Promise.all(modules.map((module) => import(module)));
  for (const surface of ["page", "card", "raised"]) {
    const badges = ["", "good", "warn", "bad", "live"].map((tone) => badge("word", tone));
    const specimen = h("div", {}, badges, h("span", "muted", "hint"), h("kbd", {}, "k"));
    specimen.style.background = `var(--${surface})`;
    document.querySelector("main")?.append(specimen);
  }
}

test("every text has the contrast of WCAG AA, in both themes", async (t) => {
  const page = await furnished(t);
  const faint = [];
  for (const view of VIEWS) {
    await visit(page, view);
    if (view === "map") await page.evaluate(addSpecimens, ["/dom.js", "/parts.js"]);
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      const found = await page.evaluate(faintTexts);
      assert.ok(found.measured > 15, view);
      faint.push(...found.faint.map((text) => `${view}, ${colorScheme}: ${text}`));
    }
  }
  assert.deepEqual(faint, []);
});

test("a state that is no failure does not have the colour of one", async (t) => {
  const { page } = await open(t);
  const tones = {
    accepted: "good",
    reusable: "good",
    inadmissible: "warn",
    unverified: "warn",
    superseded: "",
    expired: "",
    shared: "live",
    charter: "live",
  };
  const shown = await page.evaluate(
    async ([module, ...words]) => {
      const { badge } = await import(module);
      return words.map((word) => badge(word).classList[1] ?? "");
    },
    ["/parts.js", ...Object.keys(tones)],
  );
  assert.deepEqual(shown, Object.values(tones));
});

test("on a phone the bar has two rows that name the actor, and no view is wider than the screen", async (t) => {
  const page = await furnished(t, { viewport: { width: 360, height: 740 } });
  for (const view of VIEWS) {
    await visit(page, view);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
    const height = (await page.locator(".bar").boundingBox())?.height ?? 0;
    assert.ok(height > 60 && height < 100, `the bar is ${height} high in ${view}`);
  }
  assert.ok(await page.locator(".who").isVisible());
  await page.getByRole("link", { name: "Rules" }).click();
  await page.getByRole("link", { name: "calls:rate" }).waitFor();
});
