// A person's decisions on a note, as it is on the screen.

import { ask } from "../api.js";
import { announce, confirm, decide } from "../decide.js";
import { h } from "../dom.js";
import { action } from "../keys.js";
import { markdown } from "../markdown.js";
import { failure } from "../parts.js";
import { amended, go } from "../route.js";

/** A note that comes up by itself takes no decision this soon, since a second press was meant for the one before. */
const UNREAD_MS = 700;

/** Whether the next note to be shown comes up because of a decision. */
let comesByItself = false;

/** Only those that would change something are offered. @param {Note} note @param {string | undefined} next */
export function decisions(note, next) {
  const { id, shown, state, flagged } = note;
  const send = async (/** @type {string} */ decision, /** @type {string} */ done, reason = "") => {
    const isDecided = await decide(id, () => ask("review", { id, shown, [decision]: true, reason }));
    comesByItself = true;
    if (!isDecided) return;
    announce([`${done} `, h("a", { href: amended({ id }) }, id)]);
    go(amended({ id: next }));
  };
  const atOnce = (/** @type {string} */ decision, /** @type {string} */ done) => async () => {
    enable(instant, false);
    await send(decision, done).catch((error) => {
      announce(failure(error));
      enable(instant, true);
    });
  };
  const asking = (/** @type {string} */ verb, /** @type {string} */ decision, /** @type {string} */ done) => () =>
    confirm({
      verb,
      subject: markdown(note.text ?? ""),
      needsReason: decision === "reject",
      send: (reason) => send(decision, done, reason),
    });

  // A note that is superseded or has expired is served to nobody, whatever is decided.
  const canServe = !note.superseded_by && !note.expired;
  const isRejected = state === "rejected";
  const canSpread = canServe && !isRejected;
  const promote =
    canSpread && (state === "staged" || flagged) && action("Promote", "p", atOnce("promote", "Promoted"), "primary");
  const flag = canServe && !flagged && action("Flag", "f", atOnce("flag", "Flagged"));
  const instant = [promote, flag].filter((button) => button !== false);
  if (comesByItself) {
    enable(instant, false);
    setTimeout(() => enable(instant, true), UNREAD_MS);
  }
  comesByItself = false;
  return [
    promote,
    canServe && isRejected && action("Overturn", "o", asking("Promote it after all", "promote", "Promoted")),
    (!isRejected || flagged) && action("Reject", "r", asking("Reject", "reject", "Rejected")),
    flag,
    canSpread && !note.shared && action("Share", "h", asking("Serve it to every workspace", "share", "Shared")),
    canSpread && action("Charter", "c", asking("Make it the charter", "charter", "The charter is now")),
  ];
}

/** @param {HTMLButtonElement[]} buttons @param {boolean} isEnabled */
function enable(buttons, isEnabled) {
  for (const button of buttons) button.disabled = !isEnabled;
}
