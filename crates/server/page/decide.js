// A person's decision: asking for it, sending it, and saying how it went.

import { Refusal } from "./api.js";
import { h, replace } from "./dom.js";
import { failure } from "./parts.js";
import { amended, go } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

const TOAST_MS = 6000;

/** The record on which a decision was just refused, since it was no longer as shown. */
let outdated = "";

/** @param {Child} message */
export function announce(message) {
  const toast = h("div", "toast", message);
  document.querySelector("[role=status]")?.replaceChildren(toast);
  setTimeout(() => toast.remove(), TOAST_MS);
}

/**
 * Sends a decision that is bound to what was shown. If that has changed, the record is shown afresh.
 * @param {string} id @param {() => Promise<unknown>} send @returns {Promise<boolean>} Whether it was decided.
 */
export async function decide(id, send) {
  try {
    await send();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "CHANGED_SINCE_SHOWN")) throw error;
    outdated = id;
    go(amended({ id }));
    return false;
  }
}

/** Says once why a record is being shown afresh. @param {string} id */
export function refusalOf(id) {
  const isRefused = outdated === id;
  outdated = "";
  const text = "Nothing was decided: it had changed since it was shown. This is how it stands now.";
  return isRefused && h("p", { class: "failure", role: "alert" }, text);
}

/**
 * Opens a dialog in which Enter decides and Escape does not. A refusal is shown in it, and keeps what was typed.
 * @param {object} decision
 * @param {string} decision.verb
 * @param {Child} decision.subject It scrolls if it is long.
 * @param {Child} [decision.caveats] They stay in view, as the buttons do.
 * @param {boolean} [decision.needsReason]
 * @param {(reason: string, form: FormData) => Promise<unknown>} decision.send
 */
export function confirm({ verb, subject, caveats, needsReason = false, send }) {
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (button.disabled) return;
    if (needsReason && !reason.value.trim()) {
      replace(outcome, h("p", { class: "failure", role: "alert" }, "Give a reason, so that its author can mend it."));
      return reason.focus();
    }
    button.disabled = true;
    try {
      await send(reason.value.trim(), new FormData(form));
      dialog.close();
    } catch (error) {
      replace(outcome, failure(error));
      button.disabled = false;
    }
  };
  const reason = h("input", { "aria-required": needsReason && "true", autofocus: true, autocomplete: "off" });
  const button = h("button", "primary", verb, h("kbd", {}, "↵"));
  const cancel = h("button", { type: "button", click: () => dialog.close() }, "Cancel", h("kbd", {}, "esc"));
  const outcome = h("div");
  const form = h(
    "form",
    { submit },
    h("h2", {}, `${verb}?`),
    h("div", { class: "subject", tabindex: 0 }, subject),
    caveats,
    h("label", {}, needsReason ? "Reason" : "Reason (optional)", reason),
    outcome,
    h("div", "actions", cancel, button),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { close: () => dialog.remove(), "aria-label": verb }, form);
  document.body.append(dialog);
  dialog.showModal();
}
