// Source with line numbers and colours. Prism only splits the text into tokens: it never touches the page.

import { h } from "./dom.js";

/** @typedef {{text: string, kind: string}} Piece */
/** @typedef {(line: number, word: string) => string | undefined} Links The address that a word leads to. */

/** Longer texts are shown plain, since colouring them would hold up the page. */
const MAX_COLOURED = 300_000;
const ENDINGS = Object.entries({
  rust: "rs",
  python: "pyi",
  javascript: "jsx mjs cjs",
  typescript: "tsx mts cts",
  cpp: "h cc cxx hh hpp",
}).flatMap(([language, endings]) => endings.split(" ").map((ending) => [ending, language]));

/** @param {string} path @param {string} text @param {number} first The number of its first line. @param {Links} [links] */
export function source(path, text, first, links) {
  const row = (/** @type {Piece[]} */ pieces, /** @type {number} */ index) => {
    const word = (/** @type {string} */ part) => {
      const href = links?.(first + index, part);
      return href ? h("a", { href }, part) : part;
    };
    const spans = pieces.map(({ text, kind }) =>
      h("span", kind, links && !/comment|string/.test(kind) ? text.split(/\b/).map(word) : text),
    );
    return h("div", { "data-line": first + index }, spans);
  };
  return h("pre", { class: "source", tabindex: 0 }, lines(path, text).map(row));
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
