// `impact`: what a diff or a symbol reaches, and the tests to run.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { graph, legend } from "../graph.js";
import {
  badge,
  card,
  command,
  defectRow,
  empty,
  failure,
  figures,
  heading,
  limits,
  listCard,
  named,
  split,
  symbolRow,
  tabs,
} from "../parts.js";
import { go, link } from "../route.js";
import { box } from "./code.js";

const LISTED = 60;
const [SEEDS, DIRECT, DEPENDENTS, DEPTH, TESTS] = [5, 5, 10, 2, 3];

/** @type {import("../app.js").View} */
export async function impactView({ target, since, staged }) {
  const ref = h("input", {
    value: since,
    placeholder: "Since a ref…",
    "aria-label": "Since a branch or commit",
  });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(link("impact", { since: ref.value.trim() }));
  };
  const choices = tabs(
    ["Uncommitted", link("impact"), !target && !since && !staged],
    ["Staged", link("impact", { staged: "true" }), Boolean(staged)],
    ["Since the commit before", link("impact", { since: "HEAD~1" }), since === "HEAD~1"],
  );
  const title = target ? ["Impact of ", named(target)] : "Impact";
  return [
    h("div", "masthead", heading(title), h("form", { class: "actions", submit }, choices, ref)),
    await ask("impact", { target, since, staged, limit: LISTED }).then(report, failure),
  ];
}

/** @param {Impact} impact */
function report(impact) {
  const { risk, totals, commands } = impact;
  if (!impact.targets.length && !impact.changed.length && !impact.beyond_graph.length) {
    return empty(
      "Nothing has changed",
      h("p", {}, "Edit a file, compare with another commit, or open a symbol and press i."),
    );
  }
  const use = (/** @type {Use} */ use) => [symbolRow(use), h("code", "site", use.source)];
  const affected = impact.affected.filter((symbol) => !symbol.test_code);
  const reasons = h(
    "ul",
    "reasons",
    risk.reasons.map((reason) => h("li", {}, reason)),
  );
  const counts = figures(
    [totals.near, "near"],
    [totals.remote, "remote"],
    [totals.tests, `of ${totals.suite.toLocaleString("en")} tests`],
  );
  const code = [
    listCard("Broken places", impact.broken, defectRow, impact),
    listCard("Left dangling", impact.dangling, use),
    listCard("Calls that the new signature may break", impact.unchanged_calls, use),
    listCard("Mentions that the map does not resolve", impact.mentions, use),
    listCard("Changed", impact.changed, (symbol) => symbolRow(symbol, badge(symbol.change))),
    listCard("Changed, and not code", impact.beyond_graph, ({ path }) => symbolRow({ id: path })),
    listCard("Nearest affected", affected, (it) =>
      symbolRow(
        it,
        it.confidence === "possible" && badge("possible"),
        badge(it.remote ? "remote" : `depth ${it.depth}`),
      ),
    ),
  ];
  const tests = [
    commands.first.length > 0 && card("Run first", commands.first.map(command)),
    listCard("Reached by no test", impact.untested, (symbol) => symbolRow(symbol)),
    listCard("Tests", impact.tests, (test) => symbolRow(test, badge(test.tier)), impact),
    commands.safe.length > 0 && card(impact.run_all ? "To be safe, run all" : "To be safe", commands.safe.map(command)),
  ];
  return [
    h("section", "card verdict", h("div", {}, h("h2", {}, "Risk ", badge(risk.level)), reasons), counts),
    picture(impact),
    h("div", "columns even", h("div", "stack", code), h("div", "stack", tests)),
    limits(impact),
  ];
}

/** The change, its nearest dependents, and the first tests that reach it. @param {Impact} impact */
function picture({ targets, changed, affected, tests }) {
  const near = affected.filter((symbol) => symbol.edge && !symbol.test_code && symbol.depth <= DEPTH);
  const direct = near.filter((symbol) => symbol.depth === 1).map((symbol) => symbol.edge?.to ?? "");
  const seeds = [...changed.filter((symbol) => !symbol.test_code).map((symbol) => symbol.id), ...direct, ...targets];
  const boxes = new Map([...new Set(seeds)].slice(0, SEEDS).map((id) => [id, { ...box(id), style: "target" }]));
  /** @type {import("../graph.js").Arrow[]} */
  const arrows = [];
  const drawn = [...near.filter((it) => it.depth === 1).slice(0, DIRECT), ...near.filter((it) => it.depth > 1)];
  for (const { id, edge } of drawn) {
    if (!edge || !boxes.has(edge.to) || boxes.has(id) || arrows.length === DEPENDENTS) continue;
    boxes.set(id, { ...box(id), style: "" });
    arrows.push({ from: id, to: edge.to, isDashed: edge.confidence === "possible" });
  }
  for (const { id, chain } of tests.slice(0, TESTS)) {
    const to = chain.find((step) => boxes.has(step));
    if (!to || boxes.has(id)) continue;
    boxes.set(id, { ...box(id), label: split(id)[1].replace(/.*\./, ""), style: "test" });
    arrows.push({ from: id, to, isDashed: to !== chain[0] });
  }
  const key = legend(["target", "changed"], ["test", "test"], ["dashed", "indirect, or by name only"]);
  const caption = h("div", "caption", h("span", {}, "The nearest of what depends on the change."), key);
  return arrows.length > 0 && h("section", "card", graph([...boxes.values()], arrows, "RL"), caption);
}
