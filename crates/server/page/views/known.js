// The records that a view of code mentions, each as a row that leads to it.

import { h } from "../dom.js";
import { phrase } from "../markdown.js";
import { badge } from "../parts.js";
import { link } from "../route.js";

/** By the first letters of a record's id, its view. */
const VIEWS = new Map(Object.entries({ "a-": "audits", "w-": "work", "n-": "notes", "c-": "contracts" }));

/** @param {string} id @param {string} text @param {import("../dom.js").Child[]} details */
export function recordRow(id, text, ...details) {
  const view = VIEWS.get(id.slice(0, 2));
  const said = phrase(text);
  return [h("p", "clamped", view ? h("a", { href: link(view, { id }) }, said) : said), h("div", "details", details)];
}

/** @param {ServedNote} note */
export function noteRow({ id, text, state, freshness }) {
  return recordRow(id, text ?? "Withheld until it is reviewed", badge(state), badge(freshness));
}

/** @param {Explored["findings"][number]} finding */
export function findingRow({ id, state, finding, text }) {
  return recordRow(id, text || id, badge(finding), badge(state));
}
