// The frame of the page: showing the view that the address names, to whoever is signed in.

import { isDeadToken } from "./api.js";
import { bar } from "./bar.js";
import { h, replace } from "./dom.js";
import { action, onKey } from "./keys.js";
import { command, empty, failure } from "./parts.js";
import { current, link } from "./route.js";
import { rememberScroll, restoreScroll } from "./scroll.js";
import { identify, offer, onOtherTab } from "./session.js";
import { applyTheme } from "./theme.js";
import { askView } from "./views/ask.js";
import { auditsView } from "./views/audits.js";
import { codeView } from "./views/code.js";
import { contractsView } from "./views/contracts.js";
import { findView } from "./views/find.js";
import { flowView } from "./views/flow.js";
import { impactView } from "./views/impact.js";
import { mapView } from "./views/map.js";
import { notesView } from "./views/notes.js";
import { routesView } from "./views/routes.js";
import { rulesView } from "./views/rules.js";
import { workView } from "./views/work.js";

/** @typedef {(given: import("./route.js").Parameters, session: Session) => Promise<import("./dom.js").Child>} View */

/** @type {Map<string, View>} */
const VIEWS = new Map(
  Object.entries({
    map: mapView,
    ask: askView,
    find: findView,
    code: codeView,
    impact: impactView,
    routes: routesView,
    flow: flowView,
    rules: rulesView,
    work: workView,
    audits: auditsView,
    notes: notesView,
    contracts: contractsView,
  }),
);

const main = h("main");
const notice = h("p", { class: "notice warning", role: "alert" });
let round = 0;
/** What was last on the screen. */
let shown = { address: "", view: "", root: /** @type {string | undefined} */ (undefined) };

async function show() {
  const mine = ++round;
  rememberScroll();
  takeToken();
  if (current().view !== shown.view) replace(main, loading());
  if (location.hash !== shown.address) replace(notice);
  main.setAttribute("aria-busy", "true");
  document.querySelector("dialog")?.close();
  const isStale = location.hash === shown.address || current().given.root !== shown.root;
  const content = await render(isStale)
    // The token was revoked under the open page, which asking for its session again shows.
    .catch((error) => (isDeadToken(error) ? render(true) : Promise.reject(error)))
    .catch((error) => [failure(error), action("Try again", ".", show)]);
  if (mine !== round) return;

  const scrolled = main.querySelector(".records .card")?.scrollTop ?? 0;
  replace(main, content);
  main.removeAttribute("aria-busy");
  if (!restoreScroll()) {
    main.querySelector(".records .card")?.scrollTo(0, scrolled);
    main.querySelector(".records [aria-current]")?.scrollIntoView({ block: "nearest" });
    scrollTo(0, 0);
    main.querySelector(".source .sought")?.scrollIntoView({ block: "center", inline: "start" });
  }
  const { view, given } = current();
  shown = { address: location.hash, view, root: given.root };
  const subject = given.target ?? given.task ?? given.where ?? given.query ?? given.id;
  document.title = [subject, view, "lodemap"].filter(Boolean).join(" · ");
}

/** @param {boolean} isStale Whether to ask for the roots again. @returns {Promise<import("./dom.js").Child>} */
async function render(isStale) {
  const { session, news } = await identify({ isStale });
  if (!session) {
    replace(notice);
    return welcome(news === "dead");
  }
  const who = `${session.actor}, a ${session.role}`;
  if (news === "dead") replace(notice, `That sign-in link no longer works. You are still signed in as ${who}.`);
  if (news === "changed") replace(notice, `Another tab signed in. You are now ${who}.`);

  const { view, given } = current();
  // An address names its root wherever there is a choice, so that it means the same to everyone.
  if (!given.root && session.roots.length > 1) {
    history.replaceState(history.state, "", link(view, { ...given, root: session.roots[0] }));
    return render(false);
  }
  return (
    VIEWS.get(view)?.(given, session) ?? empty("There is no such page", h("a", { href: link("map") }, "Go to the map"))
  );
}

/** The link that `serve` prints has a token, which must not stay in the address. */
function takeToken() {
  const token = location.hash.match(/^#token=(.*)$/s)?.[1];
  if (token === undefined) return;
  offer(token);
  history.replaceState(null, "", shown.address || "#/map");
}

/** @param {boolean} wasRefused */
function welcome(wasRefused) {
  const token = h("input", { type: "password", required: true, placeholder: "lodemap_…", "aria-label": "Token" });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    offer(token.value);
    show();
  };
  return empty(
    "Sign in to lodemap",
    wasRefused &&
      h("p", { class: "bad", role: "alert" }, "That token is unknown or revoked, or its server has stopped."),
    h("p", {}, "Open the link that the server printed when it started, or paste a token. This makes one:"),
    command("lodemap token create NAME --grant person"),
    h("form", { class: "actions", submit }, token, h("button", "primary", "Sign in")),
  );
}

function loading() {
  return h(
    "div",
    "state loading",
    h("img", { src: "icon.svg", alt: "" }),
    h("p", {}, "Loading. The first question builds the map."),
  );
}

/** A browser does nothing for a link to the address that it shows. @param {MouseEvent} event */
function askAgain({ target, ctrlKey, metaKey, shiftKey, defaultPrevented }) {
  if (ctrlKey || metaKey || shiftKey || defaultPrevented || !(target instanceof Element)) return;
  if (target.closest("a")?.getAttribute("href") === location.hash) show();
}

applyTheme();
replace(document.body, bar, notice, main, h("div", { role: "status" }));
addEventListener("hashchange", show);
addEventListener("click", askAgain);
addEventListener("keydown", onKey);
addEventListener("pagehide", rememberScroll);
onOtherTab(show);
show();
