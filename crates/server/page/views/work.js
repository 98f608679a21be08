// Work: its criteria, its evidence and its diff.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { markdown, phrase } from "../markdown.js";
import {
  badge,
  byline,
  card,
  command,
  defectRow,
  empty,
  failure,
  heading,
  limits,
  listCard,
  named,
  symbolRow,
  withCode,
} from "../parts.js";
import { diff } from "../patch.js";
import { records, standing } from "../records.js";
import { link } from "../route.js";
import { decisions } from "./accept.js";

const LISTED = 100;
/** The heading has three lines, which on a phone hold about this much. */
const HEADING_CHARS = 60;

/** @type {import("../app.js").View} */
export async function workView(_, session) {
  /** @type {WorkListing} */
  const listing = await ask("work", { op: "status", limit: LISTED });
  const listed = listing.records.map(({ assurance, claimant, waits, ...work }) => ({
    ...work,
    // Closed work is told apart by who closed it.
    state: work.state === "closed" && assurance ? assurance : work.state,
    marks: waits ? badge("to decide", "warn") : assurance === "rejected" && badge(assurance),
    ...(waits && claimant),
  }));
  const none = empty(
    "No work yet",
    h("p", {}, "Work appears here once an agent enters it."),
    command('lodemap work enter "REQUEST"'),
  );
  return [
    listCard("Open effects", listing.effects, effect),
    await records(listed, (id) => detail(id, session), none),
    limits(listing),
  ];
}

/** Claimed work is shown by one answer, to which a decision is then bound. @param {string} id @param {Session} session */
async function detail(id, session) {
  /** @type {Work} */
  const work = await ask("work", { op: "status", id });
  if (!work.claimant) return show(work, null, null);

  /** @type {Briefing} */
  const brief = await ask("work", { op: "brief", id, limit: 0 });
  const root = brief.worktree;
  if (!root) return show(brief, decisions(brief, session), brief);

  const there = await ask("work", { op: "brief", id, limit: 0, root }).catch((error) => error);
  if (there instanceof Error) return show(brief, [failure(there), decisions(brief, session)], brief);
  const place = h("p", "warning", "Its edits are in ", h("code", {}, root), ", whose code this is.");
  return inRoot(root, h("div", "stack", show(there, [place, decisions(there, session)], there)));
}

/** Has the links to code in `element` lead into another root. @param {string} root @param {HTMLElement} element */
function inRoot(root, element) {
  for (const anchor of element.querySelectorAll("a")) {
    const [view, query] = anchor.hash.slice(2).split("?");
    if (view === "code") anchor.href = link(view, { ...Object.fromEntries(new URLSearchParams(query)), root });
  }
  return element;
}

/** @param {Work} work @param {import("../dom.js").Child} decisions @param {Briefing | null} brief */
function show(work, decisions, brief) {
  const numbered = (/** @type {Numbered} */ { text, state }) =>
    h("div", "row", h("p", "prose", phrase(text)), badge(state, state === "open" ? "" : undefined));
  const { claimant, handoff } = work;
  return [
    heading(
      phrase(work.request),
      badge(work.state),
      badge(work.assurance),
      h("code", {}, work.id),
      byline(work.entered),
    ),
    claimant && h("div", "details", `Claimed by ${claimant.actor}`, standing(claimant.standing)),
    work.warnings.map((warning) => h("p", "warning", withCode(warning))),
    decisions,
    isLong(work.request) && card("Request", h("div", "text", markdown(work.request))),
    work.contract && binding(work.contract),
    listCard("Broken since the work began", brief?.breaks, defectRow),
    listCard("Changed since it was verified", work.changed_since, (id) => symbolRow({ id })),
    listCard("Changed since it was claimed", brief?.changed_since_claimed, (id) => symbolRow({ id })),
    listCard("Open findings in the changed code", brief?.findings, finding),
    handoff && card("Handoff", h("div", "text stack", parting(handoff))),
    listCard("Criteria", work.criteria, numbered),
    listCard("Evidence", work.evidence, evidence),
    listCard("Changed, and covered by no evidence", [...work.uncovered, ...work.uncovered_others], uncovered),
    listCard("Effects", work.effects, effect),
    listCard("Delegations", work.delegations, delegation),
    brief?.whereabouts === "here" && changes(brief),
    work.plan && card("Scope", h("div", "chips", work.plan.scope.map(named))),
    listCard("Plan", work.plan?.steps, numbered),
    listCard("Journal", work.journal, (line) => [
      h("div", "details", badge(line.action, ""), byline(line)),
      line.text && markdown(line.text),
    ]),
    limits({ ...work, omitted: work.omitted.filter(({ what }) => what !== "tests"), revision: null }),
  ];
}

/** @param {string} request */
function isLong(request) {
  return request.length > HEADING_CHARS || request.includes("\n");
}

/** Words alone neither pass nor fail. @param {Evidence} it */
function evidence(it) {
  const what = it.command ? h("code", "prose", it.command) : h("p", "prose", it.audit ? `audit ${it.audit}` : it.text);
  const tests = it.junit && `${it.junit.passed} passed, ${it.junit.failed} failed, ${it.junit.skipped} skipped`;
  const result = it.passed ? badge("passed", it.freshness === "stale" ? "" : "good") : badge("failed");
  const outcome = it.freshness !== "inadmissible" && result;
  const facts = [
    tests,
    it.covers.length > 0 && `covers ${it.covers.join(", ")}`,
    it.changed.length > 0 && `edited since: ${it.changed.join(", ")}`,
  ];
  return [
    h("div", "row", what, outcome, badge(it.freshness)),
    (it.command || it.audit) && it.text && h("p", "prose", it.text),
    h("div", "details", byline(it), h("span", "byline", facts.filter(Boolean).join("; "))),
  ];
}

/** @param {Spot & {change?: string}} edit */
function uncovered(edit) {
  return symbolRow(edit, edit.change && badge(edit.change));
}

/** @param {Finding} it */
function finding(it) {
  const audit = h("a", { class: "name", href: link("audits", { id: it.id }) }, it.id);
  return [
    symbolRow({ id: it.about }, badge(it.finding), it.state === "recheck" && badge(it.state)),
    it.text && markdown(it.text),
    h("div", "details", audit, byline(it)),
  ];
}

/** @param {Handoff} handoff */
function parting({ text, reason, left, ...by }) {
  const lines = [text, reason && `Why: ${reason}`, ...left.map((task) => `Left: ${task}`)];
  return [markdown(lines.filter(Boolean).join("\n\n")), h("div", "details", byline(by))];
}

/** @param {NonNullable<Work["contract"]>} contract */
function binding({ id, generation, drifted }) {
  const contract = h("a", { class: "name", href: link("contracts", { id }) }, id);
  return h("div", "details", `Bound to generation ${generation} of`, contract, drifted && badge("drifted"));
}

/** @param {Effect} it */
function effect(it) {
  const text = h("a", { class: "prose", href: link("work", { id: it.work }) }, it.text);
  const outcome = it.outcome && badge(it.outcome, it.outcome === "unknown" ? "bad" : undefined);
  return [
    h("div", "row", text, it.required && badge("required"), badge(it.state), outcome),
    it.observed && h("p", "prose", it.observed),
    h("div", "details", h("code", {}, it.key), byline(it)),
  ];
}

/** @param {Delegation} it */
function delegation(it) {
  const grades = `changed: ${it.in_scope} in scope, ${it.expected_dependent} expected, ${it.unpredicted.length} not`;
  return [
    h("div", "row", h("p", "prose", it.task), badge(it.state)),
    h("div", "details", it.scope.map(named)),
    it.result && markdown(it.result),
    it.outdated.map((reason) => h("p", "warning", `Outdated: ${reason}`)),
    it.unpredicted.map((id) => symbolRow({ id }, badge("unpredicted"))),
    h("div", "details", h("code", {}, it.packet), byline(it), it.state !== "open" && h("span", "muted", grades)),
  ];
}

/** @param {Briefing} brief */
function changes(brief) {
  const flagged = brief.changes.filter((change) => change.flags.length);
  const flags = (/** @type {string[]} */ flags) => flags.map((flag) => badge(flag, "warn"));
  const nothing = h(
    "p",
    "text muted",
    brief.has_diff ? "No file differs from the baseline's commit." : "There is no diff to show.",
  );
  return [
    listCard("Changes to look at", flagged, (change) => symbolRow(change, flags(change.flags))),
    card("Diff since the work began", brief.diff.length > 0 ? diff(brief.diff) : nothing),
  ];
}
