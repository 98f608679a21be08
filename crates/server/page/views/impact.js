// `impact`: what a diff or a symbol reaches, and the tests to run.

import { ask, isDeadToken } from "../api.js";
import { h } from "../dom.js";
import { box, figure, graph } from "../graph.js";
import { arrowStyle, doubt } from "../marks.js";
import {
  badge,
  card,
  command,
  empty,
  failure,
  figures,
  heading,
  limits,
  listCard,
  named,
  siteRow,
  split,
  symbolRow,
  tabs,
} from "../parts.js";
import { go, link } from "../route.js";
import { breaks } from "./breaks.js";
import { noteRow, recordRow } from "./known.js";
import { routeRow } from "./routes.js";

const LISTED = 60;
const [SEEDS, DIRECT, DEPENDENTS, DEPTH, TESTS] = [5, 5, 10, 2, 3];

/** @type {import("../app.js").View} */
export async function impactView({ target, where, since, staged }) {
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
    ["Uncommitted", link("impact"), !target && !where && !since && !staged],
    ["Staged", link("impact", { staged: "true" }), Boolean(staged)],
    ["Since HEAD~1", link("impact", { since: "HEAD~1" }), since === "HEAD~1"],
  );
  const subject = target ? named(target) : where && h("a", { class: "name", href: link("find", { where }) }, where);
  // The choice of another diff stays at hand after a refusal.
  const refused = (/** @type {unknown} */ error) => (isDeadToken(error) ? Promise.reject(error) : failure(error));
  return [
    h(
      "div",
      "masthead",
      heading(subject ? ["Impact of ", subject] : "Impact"),
      h("form", { class: "actions", submit }, choices, ref),
    ),
    await ask("impact", { target, where, since, staged, limit: LISTED }).then(
      (impact) => report(asText(impact)),
      refused,
    ),
  ];
}

/**
 * The answer with the lists and counts of the command line's text. There the affected are without test code, since the
 * tests have a list of their own.
 * @param {Impact} impact @returns {Impact}
 */
function asText(impact) {
  const affected = impact.affected.filter((symbol) => !symbol.test_code);
  const more = impact.totals.near + impact.totals.remote - affected.length;
  const omitted = impact.omitted
    // `breaks` has both of these.
    .filter(({ what }) => !["broken places", "dangling references"].includes(what))
    .map((omitted) => (omitted.what === "affected" ? { ...omitted, count: more } : omitted))
    .filter(({ count }) => count > 0);
  const isUntold = (/** @type {Use} */ use) =>
    !impact.breaks.some(({ path, line }) => path === use.path && line === use.line);
  const [unchanged_calls, mentions] = [impact.unchanged_calls, impact.mentions].map((uses) => uses.filter(isUntold));
  return { ...impact, affected, omitted, unchanged_calls, mentions };
}

/** @param {Impact} impact */
function report(impact) {
  const { risk, totals, commands } = impact;
  if (!impact.targets.length && !impact.changed.length && !impact.beyond_graph.length && risk.level === "none") {
    const hint = h("p", {}, "Edit a file, compare with another commit, or open a symbol and press i.");
    return [empty("Nothing has changed", hint), limits(impact)];
  }
  const reasons = h(
    "ul",
    "reasons",
    risk.reasons.map((reason) => h("li", {}, reason)),
  );
  const counts = figures(
    [totals.near, "affected"],
    [totals.remote, "remote"],
    [totals.tests, `of ${totals.suite.toLocaleString("en")} tests`],
  );
  const use = (/** @type {Use} */ use) => [siteRow(use, doubt(use)), h("code", "site", use.source)];
  const code = [
    listCard("Calls that the new signature may break", impact.unchanged_calls, use, impact, "unchanged calls"),
    listCard("Mentions that the map does not resolve", impact.mentions, use, impact, "mentions"),
    listCard("Possible counterparts of a model's field", impact.counterparts, use, impact, "counterparts"),
    listCard("Changed", impact.changed, (symbol) => symbolRow(symbol, badge(symbol.change)), impact, "changes"),
    listCard(
      "Changed, and not code",
      impact.beyond_graph,
      ({ path, change }) => symbolRow({ id: path }, badge(change)),
      impact,
      "other files",
    ),
    listCard("Nearest affected", impact.affected, dependent, impact, "affected"),
    listCard("Routes", impact.routes, (route) => routeRow(route, doubt(route)), impact),
    ...background(impact),
  ];
  const all = impact.run_all && h("p", "text muted", `Since ${impact.run_all}.`);
  const tests = [
    commands.first.length > 0 && card("Run first", commands.first.map(command)),
    listCard("Reached by no test", impact.untested, (symbol) => symbolRow(symbol), impact, "untested"),
    listCard("Tests", impact.tests, test, impact),
    commands.safe.length > 0 && card(all ? "To be safe, run all" : "To be safe", all, commands.safe.map(command)),
  ];
  return [
    breaks(impact),
    h("section", "card verdict", h("div", {}, h("h2", {}, "Risk ", badge(risk.level)), reasons), counts),
    picture(impact),
    h("div", "columns even", h("div", "stack", code), h("div", "stack", tests)),
    limits(impact),
  ];
}

/** It stands at the line of its use, if that is in its file. @param {Impact["affected"][number]} symbol */
function dependent(symbol) {
  const { edge, remote, depth } = symbol;
  const line = edge?.path === symbol.path ? edge.line : symbol.line;
  const marks = [
    doubt(symbol),
    edge?.via === "dispatch" && badge("indirect"),
    badge(remote ? "remote" : `depth ${depth}`),
  ];
  return siteRow({ ...symbol, line }, marks);
}

/** @param {Impact["tests"][number]} test */
function test(test) {
  const steps = stepsOf(test);
  const way = test.why ?? (steps.length > 1 && steps.map((id) => `→ ${split(id)[1]}`).join(" "));
  return [
    symbolRow(
      test,
      test.recorded ? badge("recorded", "good") : doubt(test),
      steps.length > 1 && badge("indirect"),
      badge(test.tier),
    ),
    way && h("code", { class: "site", title: way }, way),
  ];
}

/** The chain from a test to the change, without what is inside the test. @param {Impact["tests"][number]} test */
function stepsOf({ id, chain }) {
  return chain.filter((step) => !step.startsWith(`${id}.`));
}

/** What the history, the docs and the ledger have on the changed code. @param {Impact} impact */
function background(impact) {
  const partner = (/** @type {Impact["changed_together"][number]} */ { path, together, commits }) =>
    symbolRow({ id: path }, h("span", "muted", `in ${together} of ${commits} commits`));
  return [
    listCard("Usually changed with this", impact.changed_together, partner, impact, "files changed together"),
    listCard(
      "Docs that name it",
      impact.docs,
      ({ path, line, title }) => [siteRow({ id: path, path, line }), h("p", "muted", title)],
      impact,
      "doc sections",
    ),
    listCard(
      "Work under way here",
      impact.work,
      ({ id, title, state }) => recordRow(id, title, badge(state)),
      impact,
      "pieces of work",
    ),
    listCard(
      "Findings to recheck",
      impact.findings,
      ({ audit, id, text, finding }) => recordRow(audit, text || id, badge(finding)),
      impact,
      "findings",
    ),
    listCard(
      "Clauses on this code",
      impact.clauses,
      ({ contract, text, handle }) => recordRow(contract, text, h("code", {}, handle)),
      impact,
      "clauses",
    ),
    listCard("Notes", impact.notes, noteRow, impact),
  ];
}

/** The change, its nearest dependents, and the first tests that reach it. @param {Impact} impact */
function picture({ targets, changed, affected, tests }) {
  const near = affected.filter((symbol) => symbol.edge && symbol.depth <= DEPTH);
  const direct = near.filter((symbol) => symbol.depth === 1).map((symbol) => symbol.edge?.to ?? "");
  const seeds = [...changed.filter((symbol) => !symbol.test_code).map((symbol) => symbol.id), ...direct, ...targets];
  const boxes = new Map([...new Set(seeds)].slice(0, SEEDS).map((id) => [id, { ...box(id), style: "target" }]));
  /** @type {import("../graph.js").Arrow[]} */
  const arrows = [];
  const drawn = [...near.filter((it) => it.depth === 1).slice(0, DIRECT), ...near.filter((it) => it.depth > 1)];
  for (const { id, edge } of drawn) {
    if (!edge || !boxes.has(edge.to) || boxes.has(id) || arrows.length === DEPENDENTS) continue;
    boxes.set(id, { ...box(id), style: "" });
    arrows.push({ from: id, to: edge.to, style: arrowStyle(edge, edge.via === "dispatch") });
  }
  for (const test of tests.slice(0, TESTS)) {
    const { id } = test;
    const chain = stepsOf(test);
    const to = chain.find((step) => boxes.has(step));
    if (!to || boxes.has(id)) continue;
    boxes.set(id, { ...box(id), label: split(id)[1].replace(/.*\./, ""), style: "test" });
    arrows.push({ from: id, to, style: arrowStyle(test, to !== chain[0]) });
  }
  if (!arrows.length) return null;
  const hint = "The nearest of what depends on the change.";
  return figure(graph([...boxes.values()], arrows, "RL"), hint, ["target", "changed"], ["test", "test"]);
}
