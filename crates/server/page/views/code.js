// A symbol with its neighbourhood, or a file with its outline.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { box, figure, graph } from "../graph.js";
import { markdown, phrase } from "../markdown.js";
import { arrowStyle, marks } from "../marks.js";
import {
  badge,
  button,
  card,
  crumbs,
  heading,
  limits,
  listCard,
  named,
  siteRow,
  split,
  symbolRow,
  tabs,
} from "../parts.js";
import { link, place } from "../route.js";
import { source } from "../source.js";
import { flowView } from "./flow.js";
import { findingRow, noteRow } from "./known.js";
import { mapView } from "./map.js";

const [LISTED, DRAWN] = [60, 7];
/** Of one user's further lines, so many are linked. */
const FURTHER_SITES = 12;

/** @type {import("../app.js").View} */
export async function codeView(given, session) {
  /** @type {Explored} */
  const found = await ask("explore", { target: given.target, limit: LISTED });
  if (found.folder !== undefined) return mapView(given, session);
  if ("flows" in found) return flowView(given, session);
  const { symbol } = found;
  /** @type {Explored} */
  const whole = await ask("explore", { target: symbol.id, view: "source" });
  const related = (/** @type {Neighbour} */ neighbour) => symbolRow(neighbour, marks(neighbour));
  const side = [
    listCard("Findings", found.findings, findingRow, found),
    listCard("Notes", found.notes, noteRow, found),
    listCard(found.callers ? "Overrides" : "Bases", found.bases, (base) => symbolRow(base)),
    listCard(
      "Members",
      found.members,
      ({ id, kind }) => h("div", "row", named(id), h("span", "where"), h("span", "muted", kind)),
      found,
    ),
    users("Callers", found.callers, found),
    users("References", found.references, found),
    listCard("Implementations", found.implementations, related, found),
    listCard("Callees", found.callees, related, found),
    listCard("Nearest tests", found.tests, (test) => symbolRow(test, testMarks(test, found)), found, "tests"),
  ];
  const actions = [
    found.callers && button("Requests", "r", link("flow", { target: symbol.id })),
    button("Impact", "i", link("impact", { target: symbol.id })),
  ];
  return [
    crumbs(symbol.path),
    h(
      "div",
      "masthead",
      heading(
        h("span", "name", split(symbol.id)[1]),
        badge(symbol.kind, ""),
        found.summary && h("p", {}, phrase(found.summary)),
      ),
      h("div", "actions", actions),
    ),
    neighbourhood(found),
    h("div", "columns", text(whole, given.line), h("aside", "stack", side)),
    limits(found, { ...whole, omitted: [] }),
  ];
}

/** @param {Explored} whole @param {string | undefined} line Markdown is shown as source where a line is asked for. */
function text({ symbol, source: text, source_line, jumps }, line) {
  const title = named(symbol.path);
  if (!text) return card(title, h("p", "text muted", "The file is empty."));
  const lines = () => source(symbol.path, text, source_line, { jumps, sought: Number(line) });
  if (!/\.(md|markdown)$/i.test(symbol.id)) return card(title, lines());
  const forms = tabs(["Text", place(symbol.id), !line], ["Source", place(symbol.id, 1), Boolean(line)]);
  return card(h("div", "titled", title, forms), line ? lines() : h("div", "text", markdown(text)));
}

/**
 * That nothing uses it is news too.
 * @param {string} title
 * @param {Neighbour[] | undefined} all
 * @param {Explored} found
 */
function users(title, all, found) {
  if (all?.length !== 0) return listCard(title, all, user, found);
  const isDoubted = found.gaps.some((gap) => gap.startsWith(`${title.toLowerCase()} may be missing`));
  return card(title, h("p", "text muted", isDoubted ? "Unknown: the gap below says why." : "None in this repository."));
}

/** @param {Neighbour} neighbour */
function user(neighbour) {
  const { id, path, site_path, sites } = neighbour;
  const [first, ...further] = sites;
  const also = further
    .slice(0, FURTHER_SITES)
    .map(({ line }) => [" ", h("a", { href: place(path === site_path ? id : site_path, line) }, line)]);
  const rest = further.length - also.length;
  return [
    siteRow({ id, path: site_path, line: first.line }, marks(neighbour)),
    first.text && h("code", "site", first.text),
    also.length > 0 && h("p", "muted also", "also on", also, rest > 0 && ` and ${rest} more`),
  ];
}

/**
 * A test that does not call a function itself reaches it through others.
 * @param {Brief} test
 * @param {Explored} found
 */
function testMarks(test, { callers, omitted }) {
  const own = callers?.find(({ id, confidence }) => id === test.id && confidence !== "possible");
  return own ? marks(own) : callers && !omitted.some(({ what }) => what === "callers") && badge("indirect");
}

/** @param {Explored} found */
function neighbourhood({ symbol, callers = [], references = [], implementations = [], callees = [], bases = [] }) {
  /** @typedef {Brief & Partial<Neighbour>} Near */
  const boxes = new Map([[symbol.id, { ...box(symbol.id), style: "target" }]]);
  // One that is listed in several ways is drawn in the surest, which is the first.
  const distinct = (/** @type {Near[]} */ all) =>
    all.filter((near, at) => all.findIndex(({ id }) => id === near.id) === at);
  // The layout stacks them from the bottom.
  const side = (/** @type {Near[]} */ all, /** @type {"from" | "to"} */ end) =>
    all
      .slice(0, DRAWN)
      .reverse()
      .map((near) => {
        if (!boxes.has(near.id)) boxes.set(near.id, { ...box(near.id), style: "" });
        const isIndirect = ["indirect", "implicit", "value"].includes(near.relation ?? "");
        return { from: symbol.id, to: symbol.id, [end]: near.id, style: arrowStyle(near, isIndirect) };
      });
  const users = distinct([...callers, ...implementations, ...references]);
  const used = distinct([...bases, ...callees]);
  const arrows = [...side(users, "from"), ...side(used, "to")];
  const cut = Math.max(users.length, used.length) > DRAWN ? `: the first ${DRAWN} of each` : "";
  if (boxes.size === 1) return null;
  const picture = figure(graph([...boxes.values()], arrows, "LR"), `What uses it, and what it uses${cut}.`);
  return h("div", "neighbourhood", picture);
}
