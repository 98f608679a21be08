// Work: its criteria, its evidence and its diff, and a person's acceptance.

import { ask, Refusal } from "../api.js";
import { announce, confirm } from "../decide.js";
import { h } from "../dom.js";
import { action } from "../keys.js";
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
} from "../parts.js";
import { diff } from "../patch.js";
import { records } from "../records.js";
import { amended, go, link } from "../route.js";

/** @type {import("../app.js").View} */
export async function workView(_, session) {
  /** @type {Listing & {effects?: Effect[]}} */
  const listing = await ask("work", { op: "status", limit: 100 });
  const claimedFirst = listing.records.toSorted(
    (a, b) => Number(b.state === "done_claimed") - Number(a.state === "done_claimed"),
  );
  const none = empty(
    "No work yet",
    h("p", {}, "Work appears here once an agent enters it."),
    command('lodemap work enter "REQUEST"'),
  );
  return [
    listCard("Open effects", listing.effects, effect),
    await records(claimedFirst, (id) => detail(id, session), none),
    limits(listing),
  ];
}

/** @param {string} id @param {Session} session */
async function detail(id, session) {
  /** @type {Work} */
  const work = await ask("work", { op: "status", id });
  const isClaimed = work.state === "done_claimed";
  const awaitsPerson = isClaimed || (work.state === "closed" && work.assurance !== "accepted");
  const numbered = (/** @type {Numbered} */ { text, state }) =>
    h("div", "row", h("p", "prose", text), badge(state, state === "open" ? "" : undefined));
  const decisions =
    session.role === "person"
      ? [
          action("Accept", "a", () => decide(work, "Accept"), "primary"),
          action("Reject", "r", () => decide(work, "Reject")),
        ]
      : h("span", "muted", "Accepting it takes a person's token.");
  return [
    heading(work.request, badge(work.state), badge(work.assurance), h("code", {}, work.id), byline(work.entered)),
    awaitsPerson && h("div", "actions", decisions),
    work.warnings.map((warning) => h("p", "warning", warning)),
    work.contract && binding(work.contract),
    listCard("Changed since it was verified", work.changed_since, (change) => change),
    listCard("Criteria", work.criteria, numbered),
    listCard("Evidence", work.evidence, evidence),
    listCard("Changed, and covered by no evidence", work.uncovered, (symbol) => symbolRow(symbol)),
    listCard("Effects", work.effects, effect),
    listCard("Delegations", work.delegations, delegation),
    isClaimed && (await ask("work", { op: "brief", id }).then(changes, failure)),
    work.plan && card("Scope", h("div", "chips", work.plan.scope.map(named))),
    listCard("Plan", work.plan?.steps, numbered),
    listCard("Journal", work.journal, (line) => [
      h("div", "details", badge(line.action, ""), byline(line)),
      line.text && h("p", "prose", line.text),
    ]),
    limits({ ...work, revision: null }),
  ];
}

/** @param {Evidence} it */
function evidence(it) {
  const what = it.command ? h("code", "prose", it.command) : h("p", "prose", it.audit ? `audit ${it.audit}` : it.text);
  const tests = it.junit && `${it.junit.passed} passed, ${it.junit.failed} failed, ${it.junit.skipped} skipped`;
  return [
    h("div", "row", what, badge(it.passed ? "passed" : "failed"), badge(it.freshness)),
    (it.command || it.audit) && it.text && h("p", "prose", it.text),
    h("div", "details", byline(it), tests, it.changed.length > 0 && `edited since: ${it.changed.join(", ")}`),
  ];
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
    it.result && h("p", "prose", it.result),
    it.outdated.map((reason) => h("p", "warning", `Outdated: ${reason}`)),
    it.unpredicted.map((id) => symbolRow({ id }, badge("unpredicted"))),
    h("div", "details", h("code", {}, it.packet), byline(it), it.state !== "open" && h("span", "muted", grades)),
  ];
}

/** @param {Briefing} brief */
function changes(brief) {
  const flagged = brief.changes.filter((change) => change.flags.length);
  return [
    listCard("Broken since the work began", brief.breaks, defectRow),
    listCard("Changes to look at", flagged, (change) =>
      symbolRow(
        change,
        change.flags.map((flag) => badge(flag, "warn")),
      ),
    ),
    brief.diff.length > 0 && card("Diff since the work began", diff(brief.diff)),
    limits({ ...brief, omitted: brief.omitted.filter(({ what }) => what !== "tests"), gaps: [], revision: null }),
  ];
}

/** @param {Work} work @param {"Accept" | "Reject"} verb */
function decide(work, verb) {
  const reject = verb === "Reject";
  const waivers = work.criteria
    .filter((criterion) => !reject && criterion.state !== "passed")
    .map(({ number, text }) =>
      h("label", "check", h("input", { type: "checkbox", name: "waive", value: number }), `Waive: ${text}`),
    );
  const unverified =
    !reject &&
    work.assurance !== "verified" &&
    h("p", "warning", "Nobody has verified it, and the record will say so.");
  confirm({
    verb,
    subject: [h("p", "prose", work.request), unverified, waivers],
    needsReason: reject,
    send: async (reason, form) => {
      const substance = (/** @type {Work} */ it) => JSON.stringify([it.state, it.criteria, it.evidence, it.journal]);
      if (substance(await ask("work", { op: "status", id: work.id })) !== substance(work)) {
        throw new Refusal({
          code: "ILLEGAL_STEP",
          message: "the work has changed since it was shown",
          next: "reload, and look at it again",
        });
      }
      await ask("accept", { id: work.id, reject, reason, waive: form.getAll("waive") });
      announce(`${verb}ed ${work.id}`);
      go(amended({ id: work.id }));
    },
  });
}
