// Accepting and rejecting work, as it is on the screen.

import { ask } from "../api.js";
import { announce, confirm, decide } from "../decide.js";
import { h } from "../dom.js";
import { action } from "../keys.js";
import { count } from "../parts.js";
import { amended, go } from "../route.js";

/** @param {Briefing} brief @param {Session} session */
export function decisions(brief, { role }) {
  const canAccept = brief.allowed.includes("accept");
  if (role !== "person") {
    return canAccept && h("div", "actions", h("span", "muted", "Accepting it takes a person's token."));
  }
  return h(
    "div",
    "actions",
    canAccept && brief.whereabouts === "here" && action("Accept", "a", () => accept(brief), "primary"),
    brief.allowed.includes("accept --reject") && action("Reject", "r", () => reject(brief)),
  );
}

/** @param {Briefing} brief */
function accept(brief) {
  const waivers = brief.criteria
    .filter((criterion) => criterion.state !== "passed")
    .map(({ number, text }) =>
      h("label", "check", h("input", { type: "checkbox", name: "waive", value: number }), `Waive: ${text}`),
    );
  confirm({
    verb: "Accept",
    subject: [h("p", "prose", brief.request), waivers],
    caveats: caveats(brief).map((caveat) => h("p", "warning", caveat)),
    send: (reason, form) => send(brief, "Accepted", { reason, waive: form.getAll("waive") }),
  });
}

/** @param {Briefing} brief */
function reject(brief) {
  confirm({
    verb: "Reject",
    subject: h("p", "prose", brief.request),
    caveats: brief.assurance === "accepted" && h("p", "warning", "It has been accepted, and this reopens it."),
    needsReason: true,
    send: (reason) => send(brief, "Rejected", { reason, reject: true }),
  });
}

/** What a person should know before accepting. @param {Briefing} brief */
function caveats({ assurance, changed_since, changed_since_claimed, breaks = [], findings }) {
  const caveats = [
    assurance !== "verified" && "Nobody has verified it, and the record will say so.",
    changed_since.length > 0 && "Its code has changed since it was verified, and the record will say so.",
    changed_since_claimed.length > 0 && `Changed since it was claimed: ${count(changed_since_claimed.length, "file")}.`,
    breaks.length > 0 && `It breaks ${count(breaks.length, "place")}.`,
    findings.length > 0 && `The changed code has ${count(findings.length, "open finding")}.`,
  ];
  return caveats.filter(Boolean);
}

/** @param {Briefing} brief @param {string} done @param {Record<string, unknown>} decision */
async function send({ id, shown, root }, done, decision) {
  if (!(await decide(id, () => ask("accept", { id, shown, root, ...decision })))) return;
  announce(`${done} ${id}`);
  go(amended({ id }));
}
