// What the views of records share. In their list beside the chosen one, `j` and `k` move.

import { refusalOf } from "./decide.js";
import { h } from "./dom.js";
import { phrase } from "./markdown.js";
import { badge, byline, card, failure } from "./parts.js";
import { amended, current } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {(Listed & {marks?: Child, standing?: Standing})[]} listed
 * @param {(id: string) => Promise<Child>} detail
 * @param {Child} ifNone
 */
export async function records(listed, detail, ifNone) {
  const id = current().given.id ?? listed[0]?.id;
  if (!id) return ifNone;
  const at = listed.findIndex((record) => record.id === id);
  const items = listed.map((record, index) =>
    h(
      "a",
      {
        href: amended({ id: record.id }),
        "aria-current": index === at && "true",
        "aria-keyshortcuts": (index === at + 1 && "j") || (index === at - 1 && "k"),
      },
      h("span", "title", phrase(record.title)),
      h("span", "details", badge(record.state), record.marks, byline(record), standing(record.standing)),
    ),
  );
  const hint = listed.length > 1 && h("p", "muted", h("kbd", {}, "j"), " ", h("kbd", {}, "k"), " next and previous");
  const list =
    listed.length > 0 && h("nav", { class: "records", "aria-label": "Records" }, h("div", "card", items), hint);
  const content = await detail(id).catch(failure);
  return h("div", "split", list, h("article", "stack", refusalOf(id), content));
}

/** How an actor's claims and notes have fared. A newcomer has nothing to show. @param {Standing | undefined} record */
export function standing(record) {
  const met = Object.entries(record ?? {}).filter(([, count]) => count > 0);
  const title = "How this actor's claims and notes have fared. It orders the queue, and grants nothing.";
  return met.length > 0 && h("span", { class: "standing", title }, met.map(([fate, n]) => `${n} ${fate}`).join(", "));
}

/**
 * A card for the first of `total` items, which says how many there are.
 * @template T
 * @param {string} title @param {T[]} items @param {number} total @param {(item: T) => Child} show
 */
export function countedCard(title, items, total, show) {
  const all = total.toLocaleString("en");
  const rows = items.map((item) => h("li", {}, show(item)));
  const tally = h("span", "tally", items.length < total ? `${items.length} of ${all}` : all);
  return total > 0 && card([title, tally], h("ul", "rows", rows));
}
