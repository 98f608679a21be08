// The bar at the top: the root, the sections, the search field, and who is signed in.

import { h, replace } from "./dom.js";
import { current, go, link } from "./route.js";
import { search } from "./search.js";
import { switchTheme } from "./theme.js";

const SECTIONS = ["Map", "Impact", "Work", "Audits", "Notes", "Contracts", "Routes", "Rules"];
/** The views that are part of another's section. */
const HOMES = new Map([["flow", "routes"]]);

export const bar = h("header", "bar");
const places = h("div", "places");
const account = h("div", "account");
const field = search();
const brand = h(
  "a",
  { class: "brand", "aria-label": "lodemap" },
  h("img", { src: "icon.svg", alt: "" }),
  h("span", {}, "lodemap"),
);

/** @param {Session | undefined} session @param {() => void} signOut */
export function drawBar(session, signOut) {
  if (!session) return replace(bar);
  // The field stays in place, since someone may be typing in it.
  if (!bar.firstChild) replace(bar, brand, places, field.form, account);
  field.follow(current());
  brand.href = link("map");

  const sections = h("nav", { "aria-label": "Sections" }, SECTIONS.map(section));
  replace(places, switcher(session), sections);
  const chosen = sections.querySelector("[aria-current]");
  if (chosen instanceof HTMLElement) sections.scrollLeft = chosen.offsetLeft - sections.clientWidth / 2;

  const leave = () => {
    signOut();
    go(location.hash);
  };
  const theme = { "aria-label": "Switch theme", title: "Switch theme (t)", "aria-keyshortcuts": "t" };
  replace(
    account,
    h("span", { class: "who", title: session.actor }, h("span", {}, session.actor), h("small", {}, session.role)),
    h("button", { type: "button", ...theme, click: switchTheme }, "◐"),
    h("button", { type: "button", click: leave }, "Sign out"),
  );
}

/** @param {string} title @param {number} index */
function section(title, index) {
  const { view } = current();
  const name = title.toLowerCase();
  const key = String(index + 1);
  const isCurrent = name === (HOMES.get(view) ?? view);
  return h(
    "a",
    { href: link(name), title: `Key: ${key}`, "aria-keyshortcuts": key, "aria-current": isCurrent && "page" },
    title,
  );
}

/** The address may name a root that is gone, and there must be a way from it to the others. @param {Session} session */
function switcher({ roots, worktrees }) {
  const chosen = current().given.root ?? roots[0];
  const all = [...new Set([...roots, chosen])];
  if (all.length < 2) return null;
  const folder = (/** @type {string} */ root) => root.replace(/.*[/\\]/s, "");
  const home = (/** @type {string} */ root) => worktrees[root];
  const name = (/** @type {string} */ root) =>
    all.some((other) => other !== root && folder(other) === folder(root) && home(other) === home(root))
      ? root
      : folder(root);
  const label = (/** @type {string} */ root) => {
    if (!roots.includes(root)) return `${name(root)} (not listed)`;
    return home(root) ? `${name(root)} (worktree of ${name(home(root))})` : name(root);
  };
  const change = (/** @type {{target: HTMLSelectElement}} */ event) => go(link("map", { root: event.target.value }));
  const options = all.map((root) => h("option", { value: root, selected: root === chosen }, label(root)));
  return h("select", { "aria-label": "Repository", title: chosen, change }, options);
}
