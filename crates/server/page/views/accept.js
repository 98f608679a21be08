// Accepting and rejecting work, as it is on the screen.

import { ask } from "../api.js";
import { announce, confirm, decide } from "../decide.js";
import { h } from "../dom.js";
import { action } from "../keys.js";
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
    caveats: brief.caveats.map((caveat) => h("p", "warning", caveat)),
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

/** @param {Briefing} brief @param {string} done @param {Record<string, unknown>} decision */
async function send({ id, shown, root }, done, decision) {
  if (!(await decide(id, () => ask("accept", { id, shown, root, ...decision })))) return;
  announce(`${done} ${id}`);
  go(amended({ id }));
}
