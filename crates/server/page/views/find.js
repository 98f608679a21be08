// `find`: what a selector matches and why, or the symbols of a name.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { phrase } from "../markdown.js";
import { doubt } from "../marks.js";
import { badge, button, count, empty, heading, limits, listCard, siteRow, split, symbolRow } from "../parts.js";
import { link } from "../route.js";
import { routeRow } from "./routes.js";

const LISTED = 100;

/** @type {import("../app.js").View} */
export async function findView({ where, query }) {
  if (where) return matches(where);
  if (!query) return empty("Find symbols", h("p", {}, "Press / and give a selector, such as kind:route."));
  /** @type {Envelope & {symbols: Brief[]}} */
  const found = await ask("find", { query, limit: LISTED });
  const row = (/** @type {Brief} */ symbol) => [
    symbolRow(symbol, h("span", "muted", symbol.kind)),
    symbol.summary && h("p", "muted", phrase(symbol.summary)),
  ];
  return [
    heading(h("span", "name", query)),
    h("div", "tall", listCard("Symbols", found.symbols, row, found) ?? empty("No symbol has such a name")),
    limits(found),
  ];
}

/** @param {string} where */
async function matches(where) {
  /** @type {Matches} */
  const found = await ask("find", { where, limit: LISTED });
  const { total, possible } = found;
  const certain = total - possible;
  const tally = [
    `${certain.toLocaleString("en")} certain`,
    possible > 0 && badge(count(possible, "possible one"), "warn"),
  ];
  return [
    h(
      "div",
      "masthead",
      heading(h("span", "name", found.selector), total > 0 && tally),
      total > 0 && button("Impact", "i", link("impact", { where })),
    ),
    h("div", "tall", listCard("Matches", found.symbols, match, found) ?? empty("Nothing matches")),
    limits(found),
  ];
}

/** @param {Matches["symbols"][number]} symbol */
function match(symbol) {
  const { route, why } = symbol;
  const guards = route?.guards.length ? [`is behind ${route.guards.join(", ")}`] : [];
  // What `kind:` and `in:` ask for is plain from the row.
  const telling = why.filter(({ term }) => !/^(not-)?(kind|name|in)\b/.test(term));
  const reasons = [...telling.map(({ text }) => text), ...guards];
  const steps = why.flatMap(({ chain }) => chain);
  const step = (/** @type {typeof steps[number]} */ { from, to, path, line, confidence }) =>
    siteRow({ id: from, path, line }, h("span", "name muted", `→ ${split(to)[1]}`), doubt({ confidence }));
  const said = h("span", "muted", reasons.join("; "));
  return [
    route ? routeRow(route, doubt(symbol)) : symbolRow(symbol, doubt(symbol), h("span", "muted", symbol.kind)),
    steps.length > 0 ? h("details", "chain", h("summary", {}, said), steps.map(step)) : reasons.length > 0 && said,
  ];
}
