// Source with line numbers and colours. Prism only splits the text into tokens: it never touches the page.

import { h } from "./dom.js";
import { symbolRow } from "./parts.js";
import { place } from "./route.js";

/** @typedef {{text: string, kind: string}} Piece */

/** Longer texts are shown plain, since colouring them would hold up the page. */
const MAX_COLOURED = 300_000;
const ENDINGS = Object.entries({
  rust: "rs",
  python: "pyi",
  javascript: "jsx mjs cjs",
  typescript: "tsx mts cts",
  cpp: "h cc cxx hh hpp",
}).flatMap(([language, endings]) => endings.split(" ").map((ending) => [ending, language]));

const SIGNS = new Map(Object.entries({ "+": "plus", "-": "minus", "…": "minus muted" }));

/**
 * @param {string} path
 * @param {string} text
 * @param {number} first The number of its first line.
 * @param {object} [options]
 * @param {Jump[]} [options.jumps] The words that are links.
 * @param {number} [options.sought] The line that the address names.
 */
export function source(path, text, first, { jumps = [], sought } = {}) {
  /** @type {Map<number, Jump[]>} */
  const byLine = new Map();
  for (const jump of jumps) byLine.set(jump.line, [...(byLine.get(jump.line) ?? []), jump]);
  const rows = lines(path, text).map((pieces, index) => {
    const line = first + index;
    return h("div", { "data-line": line, class: line === sought && "sought" }, spans(pieces, byLine.get(line)));
  });
  return h("pre", { class: "source", tabindex: 0 }, rows);
}

/**
 * Some lines of a diff.
 * @param {string} path
 * @param {DiffLine[]} diff
 * @param {{line: number, message: HTMLElement}} [remark] It stands below that line of the new side.
 */
export function excerpt(path, diff, remark) {
  // An excerpt may start inside a string, so each line is coloured by itself.
  const rows = diff.map(({ sign, line, text }) => {
    const attributes = { class: SIGNS.get(sign), "data-line": sign === "…" ? "" : line, "data-sign": sign };
    return h("div", attributes, sign === "…" ? text : spans(lines(path, text)[0]));
  });
  const at = diff.findIndex(({ sign, line }) => line === remark?.line && "+ ".includes(sign));
  rows[at]?.classList.add("faulty");
  const cut = at < 0 ? rows.length : at + 1;
  const block = (/** @type {HTMLElement[]} */ rows) =>
    rows.length > 0 && h("pre", { class: "source excerpt", tabindex: 0 }, rows);
  return [block(rows.slice(0, cut)), remark?.message, block(rows.slice(cut))];
}

/** @param {Piece[]} pieces Those of one line. @param {Jump[]} jumps From the left. */
function spans(pieces, jumps = []) {
  const between = (/** @type {number} */ start, end = Number.POSITIVE_INFINITY) => {
    let next = 0;
    return pieces.map(({ text, kind }) => {
      const part = text.slice(Math.max(0, start - next), Math.max(0, end - next));
      next += text.length;
      return part && h("span", kind, part);
    });
  };
  const linked = jumps.map((jump, at) => [
    between(jumps[at - 1]?.end ?? 0, jump.start),
    word(jump, between(jump.start, jump.end)),
  ]);
  return [linked, between(jumps.at(-1)?.end ?? 0)];
}

/** @param {Jump} jump @param {import("./dom.js").Child} text */
function word({ targets, confidence }, text) {
  const isPossible = confidence === "possible";
  const attributes = {
    class: isPossible && "possible",
    title: `${isPossible ? "Possibly " : ""}${targets.join(" or ")}`,
  };
  if (targets.length === 1) return h("a", { ...attributes, href: place(targets[0]) }, text);
  const click = () => {
    const rows = targets.map((id) => h("li", {}, symbolRow({ id })));
    const choices = h(
      "div",
      { class: "card choices", popover: true },
      h("h2", {}, "It is one of"),
      h("ul", "rows", rows),
    );
    choices.addEventListener("toggle", () => choices.matches(":popover-open") || choices.remove());
    document.querySelector("main")?.append(choices);
    choices.showPopover();
    choices.querySelector("a")?.focus();
  };
  return h("button", { ...attributes, type: "button", click }, text);
}

/** @param {string} path @param {string} text */
function lines(path, text) {
  const ending = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const grammar = Prism.languages[ENDINGS.find(([known]) => known === ending)?.[1] ?? ending];
  /** @type {Piece[][]} */
  const lines = [[]];
  const add = (/** @type {import("prismjs").TokenStream} */ token, /** @type {string} */ kind) => {
    if (Array.isArray(token)) for (const inner of token) add(inner, kind);
    else if (typeof token !== "string")
      add(
        token.content,
        [token.type, token.alias ?? []]
          .flat()
          .map((it) => `t-${it}`)
          .join(" "),
      );
    else {
      for (const [index, text] of token.split("\n").entries()) {
        if (index > 0) lines.push([]);
        if (text) lines[lines.length - 1].push({ text, kind });
      }
    }
  };
  add(typeof grammar === "object" && text.length <= MAX_COLOURED ? Prism.tokenize(text, grammar) : text, "");
  return lines;
}
