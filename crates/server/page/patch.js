// The diff of a piece of work.

import { h } from "./dom.js";

/** @param {string[]} lines A unified diff. */
export function diff(lines) {
  const kind = (/** @type {string} */ line) =>
    /^(\+\+\+ |--- |@@)/.test(line) ? "hunk" : line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "";
  const rows = lines.map((line) => h("div", kind(line), line));
  return h("pre", { class: "source diff", tabindex: 0 }, rows);
}
