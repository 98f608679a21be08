// The one search field. Enter asks `north`, or finds what a selector matches. Meanwhile some symbols are offered.

import { ask } from "./api.js";
import { h, replace } from "./dom.js";
import { doubt } from "./marks.js";
import { split } from "./parts.js";
import { go, link, place } from "./route.js";

const PAUSE_MS = 120;
const OFFERS = 7;

/** It starts with a term, which `error: …`, `app::run`, `app:12` and a URL do not. @param {string} text */
function isSelector(text) {
  return /^[a-z-]{2,}:(?![\s:\d]|\/\/|$)/.test(text);
}

export function search() {
  /** @type {(Brief & {confidence?: string})[]} */
  let offered = [];
  let chosen = -1;
  let round = 0;
  /** The root and the question of the address, as the field last saw them. */
  let followed = { root: "", question: "" };

  const offer = (/** @type {typeof offered} */ symbols, /** @type {number} */ at) => {
    [offered, chosen] = [symbols, at];
    const option = (/** @type {typeof offered[number]} */ symbol, /** @type {number} */ index) =>
      h(
        "a",
        {
          id: `offer-${index}`,
          class: "row",
          role: "option",
          href: place(symbol.id),
          "aria-selected": String(index === at),
          click: close,
        },
        h("span", "name", split(symbol.id)[1]),
        h("span", "where", h("bdi", {}, symbol.path)),
        doubt(symbol),
        h("span", "muted", symbol.kind),
      );
    replace(list, symbols.map(option));
    input.setAttribute("aria-expanded", String(symbols.length > 0));
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `offer-${at}`);
  };
  const withdraw = () => {
    round++;
    offer([], -1);
  };
  const close = () => {
    input.blur();
    withdraw();
  };
  const look = async () => {
    const [text, mine] = [input.value.trim(), ++round];
    offer(offered, -1);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (mine !== round) return;
    const keys = isSelector(text) ? { where: text } : /^\S{2,}$/.test(text) && { query: text };
    // A failure here is told by the question that follows.
    const found = keys ? await ask("find", { ...keys, limit: OFFERS }).catch(() => null) : null;
    if (mine === round) offer(found?.symbols.slice(0, OFFERS) ?? [], -1);
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    offer(offered, Math.max(-1, Math.min(offered.length - 1, chosen + step)));
  };
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const text = input.value.trim();
    const question = isSelector(text) ? link("find", { where: text }) : link("ask", { task: text });
    go(chosen < 0 ? question : place(offered[chosen].id));
    close();
  };

  // The field would join the lines of a traceback, so that is asked as it is.
  const paste = (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text").trim();
    if (!text?.includes("\n")) return;
    event.preventDefault();
    const before = input.value.slice(0, input.selectionStart ?? 0);
    const after = input.value.slice(input.selectionEnd ?? 0);
    go(link("ask", { task: [before.trim(), text, after.trim()].filter(Boolean).join(" ") }));
    input.value = "";
    close();
  };

  /** Shows the question of an address, and drops what was offered in another root. */
  const follow = (/** @type {{given: import("./route.js").Parameters}} */ { given }) => {
    const { root = "", where, query, task } = given;
    const question = where ?? query ?? task ?? "";
    const isOtherRoot = root !== followed.root;
    if (isOtherRoot) withdraw();
    if ((isOtherRoot || question !== followed.question) && document.activeElement !== input) {
      input.value = question.includes("\n") ? "" : question;
    }
    followed = { root, question };
  };

  const placeholder = "A task, an error, a name, or a selector such as kind:route";
  const input = h("input", {
    placeholder,
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-label": placeholder,
    "aria-controls": "offers",
    "aria-keyshortcuts": "/",
    input: look,
    // What was offered may be gone by the time that the field is used again.
    blur: withdraw,
    keydown,
    paste,
  });
  const list = h("div", { id: "offers", role: "listbox", mousedown: (event) => event.preventDefault() });
  return { form: h("form", { class: "search", role: "search", submit }, input, h("kbd", {}, "/"), list), follow };
}
