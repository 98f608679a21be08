// `north`: where to work on a task, with the source there.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { doubt } from "../marks.js";
import { badge, card, empty, heading, limits, listCard, named, siteRow, split, symbolRow } from "../parts.js";
import { source } from "../source.js";
import { recordRow } from "./known.js";

/** Enough for the source of several symbols, and little enough that it is still a choice. */
const BUDGET = 32_000;

/** @type {import("../app.js").View} */
export async function askView({ task, all }) {
  if (!task)
    return empty("Ask where to look", h("p", {}, "Press / and describe a task, or paste an issue or an error."));
  /** @type {North} */
  const north = await ask("north", { task, budget: all ? 8 * BUDGET : BUDGET });
  const verdict = badge(
    `${north.verdict} · ${Math.round(north.confidence * 100)}%`,
    north.confidence < 0.5 ? "warn" : "good",
  );
  const read = north.focus.filter((symbol) => symbol.source);
  const others = north.focus.filter((symbol) => !symbol.source);
  const side = [
    listCard("Work and audits", north.work, known),
    listCard("Already known", north.memory, known),
    listCard("Other candidates", others, (symbol) => symbolRow(symbol)),
    listCard("Depends on it", north.related, (symbol) => [
      siteRow({ ...symbol, line: symbol.site_line }, doubt(symbol)),
      h("p", "muted", `${symbol.edge} ${split(symbol.to)[1]}`),
    ]),
    listCard("Tests", north.tests, (test) => symbolRow(test)),
    north.precedent && precedent(north.precedent),
  ];
  const none = empty("Nothing here seems to be about that", h("p", {}, "Try a name, a path, or the text of an error."));
  return [
    heading(task, verdict, north.advice),
    h("div", "columns", h("div", "stack", read.length ? read.map(extract) : none), h("aside", "stack", side)),
    limits(north),
  ];
}

/** @param {North["focus"][number]} symbol */
function extract(symbol) {
  const lines = (symbol.source ?? "").split("\n");
  // A line of its own stands between two stretches.
  const stretches = symbol.source_ranges.map(([first, last]) =>
    source(
      symbol.path,
      lines
        .splice(0, last - first + 2)
        .slice(0, last - first + 1)
        .join("\n"),
      first,
    ),
  );
  return h(
    "section",
    "card",
    h(
      "h2",
      {},
      symbolRow(
        symbol,
        symbol.why.map((why) => badge(why, "")),
      ),
    ),
    stretches,
  );
}

/** @param {Known} record */
function known({ id, kind, state, summary, text }) {
  return recordRow(id, text || summary, badge(kind, ""), badge(state), text && h("span", "muted", summary));
}

/** @param {NonNullable<North["precedent"]>} precedent */
function precedent({ commit, subject, files }) {
  return card(
    "A commit like it",
    h("p", "text", h("code", {}, commit), " ", subject),
    h("div", "chips", files.map(named)),
  );
}
