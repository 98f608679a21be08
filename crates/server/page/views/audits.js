// Audits: how far each has come, what it found, and which findings have gone stale.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, byline, command, empty, figures, heading, limits, listCard, symbolRow } from "../parts.js";
import { countedCard, records } from "../records.js";

const LISTED = 500;

/** @type {import("../app.js").View} */
export async function auditsView() {
  /** @type {Listing} */
  const listing = await ask("audit", { op: "status", limit: 100 });
  const none = empty(
    "No audits yet",
    h("p", {}, "An audit inspects code step by step, and records what it covered."),
    command("lodemap audit start TARGET"),
  );
  return [await records(listing.records, detail, none), limits(listing)];
}

/** @param {string} id */
async function detail(id) {
  /** @type {Audit} */
  const audit = await ask("audit", { op: "status", id, limit: LISTED });
  const stale = audit.findings.filter((found) => found.state === "recheck");
  const finding = (/** @type {Audit["findings"][number]} */ found) => [
    symbolRow(
      found,
      badge(found.finding),
      found.freshness !== "fresh" && badge(found.freshness),
      found.state === "superseded" && badge(found.state),
    ),
    found.text && markdown(found.text),
    byline(found),
  ];
  const progress = h("progress", {
    class: "wide",
    max: audit.inspected + audit.pending,
    value: audit.inspected,
    "aria-label": "Inspected",
  });
  const counts = figures(
    [audit.inspected, "inspected"],
    [audit.pending, "on the frontier"],
    [audit.kept_out, "on the boundary"],
    [audit.stale, "stale"],
  );
  return [
    heading(
      audit.goal ?? `Audit of ${audit.scope.join(", ")}`,
      badge(audit.state),
      badge(audit.kind, ""),
      h("code", {}, audit.id),
      byline(audit.started),
    ),
    h("section", "card text", counts, progress, h("p", "muted", audit.meaning)),
    listCard("Edited outside what may be repaired", audit.edits_outside_repair, (spot) => symbolRow(spot)),
    countedCard("Stale: the code has changed since", stale, audit.stale, finding),
    countedCard(
      "Findings",
      audit.findings.filter((found) => found.state !== "recheck"),
      audit.inspected - audit.stale,
      finding,
    ),
    countedCard("Frontier", audit.frontier, audit.pending, (item) => [
      symbolRow(item, item.leased && badge(`with ${item.leased.actor}`, "live")),
      h("p", "muted", item.why),
    ]),
    countedCard("Boundary: not inspected", audit.boundary, audit.kept_out, (item) => [
      symbolRow(item, badge(item.reason)),
      h("p", "muted", item.why),
    ]),
    limits({ ...audit, revision: null }),
  ];
}
