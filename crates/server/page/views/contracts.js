// Contracts: the clauses in force, from the most binding, and whether their files still say the same.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, byline, command, count, empty, heading, limits, listCard, named } from "../parts.js";
import { records } from "../records.js";
import { link } from "../route.js";

const LEVELS = Object.entries({
  c0: "C0: prohibitions and acceptance criteria",
  c1: "C1: obligations",
  c2: "C2: recommendations and interfaces",
  c3: "C3: background",
});

/** @type {import("../app.js").View} */
export async function contractsView() {
  /** @type {Envelope & {contracts: Contract[]}} */
  const listing = await ask("contracts", { limit: 100 });
  const listed = listing.contracts.map((it) => ({ ...it, marks: it.file !== "current" && badge(it.file) }));
  const none = empty(
    "No contracts yet",
    h("p", {}, "A contract is a specification whose clauses agents are given whole. A person promotes one:"),
    command("lodemap contract promote FILE"),
  );
  return [await records(listed, detail, none), limits(listing)];
}

/** @param {string} id */
async function detail(id) {
  /** @type {Envelope & Contract & Clauses} */
  const contract = await ask("contracts", { id, limit: 500 });
  const { state, file, generation, superseded_by } = contract;
  const clause = (/** @type {Clauses["clauses"][number]} */ it) => [
    markdown(it.text),
    h("div", "details", h("code", {}, it.handle), h("span", "muted", it.heading), it.about.map(named)),
  ];
  const level = (/** @type {[string, string]} */ [criticality, title]) =>
    listCard(
      title,
      contract.clauses.filter((it) => it.criticality === criticality),
      clause,
    );
  return [
    heading(contract.title, badge(state), `generation ${generation}`, named(contract.path), byline(contract)),
    superseded_by &&
      h("p", "warning", "Superseded by ", h("a", { href: link("contracts", { id: superseded_by }) }, superseded_by)),
    file !== "current" && h("p", "warning", `Its file is ${file}. What binds is the generation below.`),
    LEVELS.map(level),
    listCard("Generations", contract.generations, (it) =>
      h(
        "div",
        "details",
        badge(`${it.generation}`),
        it.generation > 1 && `${count(it.added, "clause")} added, ${it.removed} dropped`,
        byline(it),
      ),
    ),
    limits({ ...contract, revision: null }),
  ];
}
