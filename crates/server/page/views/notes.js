// Notes: those that wait for a person, those that are served, and those that have gone stale.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, byline, empty, heading, limits, listCard, symbolRow, tabs } from "../parts.js";
import { records, standing } from "../records.js";
import { link } from "../route.js";
import { source } from "../source.js";
import { decisions } from "./review.js";

/** @typedef {Envelope & {notes: Note[]}} Shelved */

const LISTED = 100;
const SHELVES = [
  { name: "queue", title: "To review", read: waiting, none: "Nothing waits for review" },
  { name: "served", title: "Served", read: served, none: "No notes are served yet" },
  { name: "stale", title: "Stale", read: stale, none: "No note has gone stale" },
];

/** @type {import("../app.js").View} */
export async function notesView(given, { role }) {
  const isPerson = role === "person";
  const shelves = SHELVES.slice(isPerson ? 0 : 1);
  const shelf = shelves.find(({ name }) => name === given.shelf) ?? shelves[0];
  const listing = await shelf.read(isPerson);
  const listed = listing.notes.map((note) => ({
    id: note.id,
    state: stateOf(note),
    title: note.text ?? "Withheld until it is reviewed",
    actor: note.author,
    standing: note.standing,
    time: note.date,
    marks: warnings(note),
  }));
  const detail = async (/** @type {string} */ id) => {
    /** @type {Note} */
    const note = await (isPerson ? ask("review", { id }) : ask("memory", { op: "show", id }));
    const code = await firstSource(note);
    const next = listed[listed.findIndex((other) => other.id === id) + 1]?.id;
    const offered = isPerson ? decisions(note, next) : h("span", "muted", "Reviewing it takes a person's token.");
    return show(note, code, offered);
  };
  const none = empty(
    shelf.none,
    h("p", {}, "Agents leave notes with ", h("code", {}, "memory remember"), ", and a person reviews them here."),
  );
  const choices = tabs(
    ...shelves.map(
      (it) => /** @type {[string, string, boolean]} */ ([it.title, link("notes", { shelf: it.name }), it === shelf]),
    ),
  );
  return [choices, await records(listed, detail, none), limits(listing)];
}

/** @returns {Promise<Shelved>} */
function waiting() {
  return ask("review", { limit: LISTED });
}

/** @returns {Promise<Shelved>} */
function served() {
  return ask("memory", { op: "recall", limit: LISTED });
}

/** A person is also shown those that wait for review, and are served to nobody or to another owner. @param {boolean} isPerson */
async function stale(isPerson) {
  /** @type {Envelope & {stale: Note[]}} */
  const checked = await ask("memory", { op: "check", limit: LISTED });
  /** @type {Note[]} */
  const queue = isPerson ? (await ask("review", { limit: 0 })).notes : [];
  const isStale = (/** @type {Note} */ note) =>
    ["changed", "gone"].includes(note.freshness) || note.support !== "holds";
  const notes = new Map([...queue.filter(isStale), ...checked.stale].map((note) => [note.id, note]));
  return {
    ...checked,
    omitted: checked.omitted.filter(({ what }) => what === "stale notes"),
    notes: [...notes.values()],
  };
}

/** @param {Note} note */
function stateOf({ state, shared }) {
  return shared ? "shared" : state;
}

/** @param {Note} note */
function warnings({ flagged, untrusted, freshness, support, superseded_by, expired, contradicted_by }) {
  const words = [
    superseded_by && "superseded",
    expired && "expired",
    flagged && "flagged",
    untrusted && "untrusted",
    !["fresh", "unanchored"].includes(freshness) && freshness,
    support !== "holds" && support,
    contradicted_by && "contradicted",
  ];
  return words.map((word) => word && badge(word));
}

/** That of the first symbol that it is about. @param {Note} note @returns {Promise<Explored | undefined>} */
async function firstSource({ about }) {
  const first = about.find(
    ({ id, freshness }) => id.includes("::") && ["fresh", "changed", "moved"].includes(freshness),
  );
  return first && ask("explore", { target: first.id, view: "source", budget: 6000 }).catch(() => undefined);
}

/** @param {Note} note @param {Explored | undefined} code @param {import("../dom.js").Child} decisions */
function show(note, code, decisions) {
  const stakes = note.stakes !== "normal" && badge(`${note.stakes} stakes`, "");
  const facts = [
    note.source && `Source: ${note.source}`,
    note.valid_from && `True from ${note.valid_from.slice(0, 10)}`,
    note.valid_until && `True until ${note.valid_until.slice(0, 10)}`,
    note.helpful > 0 && `${note.helpful}× helpful`,
    note.misleading > 0 && `${note.misleading}× misleading`,
  ].filter(Boolean);
  return [
    heading(
      h("span", "kind", note.kind),
      badge(stateOf(note)),
      warnings(note),
      stakes,
      h("code", {}, note.id),
      byline({ actor: note.author, time: note.date }),
      standing(note.standing),
    ),
    note.superseded_by && h("p", "warning", "Superseded by ", other(note.superseded_by), ", and so no longer served."),
    note.expired && h("p", "warning", "It has expired, and so is no longer served."),
    h("blockquote", "card", markdown(note.text ?? ""), facts.length > 0 && h("p", "muted", facts.join(" · "))),
    h("div", "actions", decisions),
    listCard("About", note.about, (subject) => [
      symbolRow(subject, badge(subject.freshness)),
      subject.id === code?.symbol.id && code.source && source(code.symbol.path, code.source, code.source_line),
    ]),
    listCard("Contradicted by", note.contradicted_by, other),
    listCard("Contradicts", note.contradicts, other),
    listCard("Supersedes", note.supersedes, other),
    listCard("Depends on", note.depends_on, other),
    listCard("Grounds that have given way", note.doubts, ({ id, reason }) => h("div", "row", other(id), badge(reason))),
    listCard("History", note.history, (line) => [
      h("div", "details", badge(line.action, ""), byline(line)),
      line.reason && h("p", "prose", line.reason),
    ]),
  ];
}

/** Evidence has no view of its own. @param {string} id */
function other(id) {
  return id.startsWith("n-") ? h("a", { class: "name", href: link("notes", { id }) }, id) : h("code", {}, id);
}
