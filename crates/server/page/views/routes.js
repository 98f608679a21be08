// An application's routes, each with its handler.

import { ask } from "../api.js";
import { h, replace } from "../dom.js";
import { badge, card, count, empty, heading, limits, named } from "../parts.js";
import { link, place } from "../route.js";

/** @type {import("../app.js").View} */
export async function routesView({ target, filter = "" }) {
  /** @type {Envelope & {routes: Route[]}} */
  const found = await ask("explore", { target, view: "routes", limit: 0 });
  const { routes } = found;
  if (!routes.length) {
    const why = "Routes are read from the code of a known web framework, and not from a running program.";
    return [empty("No routes are in the map", h("p", {}, why)), limits(found)];
  }

  const listed = routes.map((route) => ({
    text: `${route.method ?? "ANY"} ${route.pattern} ${route.handler?.id ?? route.path}`.toLowerCase(),
    item: h("li", {}, routeRow(route)),
  }));
  const list = h("ul", "rows");
  const tally = h("span", "tally");
  const narrow = () => {
    const words = field.value.toLowerCase().split(/\s+/);
    const kept = listed.filter(({ text }) => words.every((word) => text.includes(word))).map(({ item }) => item);
    replace(list, kept);
    replace(tally, kept.length < routes.length && `${kept.length} of `, routes.length);
  };
  const input = () => {
    narrow();
    // So that Back finds the list as it was left.
    history.replaceState(history.state, "", link("routes", { target, filter: field.value }));
  };
  const label = "Filter by method, URL or handler";
  const field = h("input", {
    type: "search",
    class: "filter",
    value: filter,
    placeholder: label,
    "aria-label": label,
    input,
  });
  narrow();

  const partial = routes.filter((route) => !route.is_whole).length;
  const hint = partial > 0 && `In ${count(partial, "route")}, … stands for what could not be worked out.`;
  return [
    h("div", "masthead", heading(target ? ["Routes in ", named(target)] : "Routes", hint), field),
    h("div", "tall", card(["Routes", tally], list)),
    limits(found),
  ];
}

/** @param {Route} route @param {import("../dom.js").Child[]} marks */
export function routeRow({ id, method, pattern, handler, is_inline, path, line }, ...marks) {
  const own = is_inline ? null : handler;
  const at = own ?? { path, line };
  return h(
    "div",
    "row route",
    h("span", "method", method ?? "ANY"),
    h("a", { class: "name", href: link("flow", { target: id }), title: id }, h("span", {}, pattern)),
    own && named(own.id),
    h("a", { class: "where", href: own ? place(own.id) : place(path, line) }, h("bdi", {}, `${at.path}:${at.line}`)),
    !handler && badge("handler not in the map", ""),
    marks,
  );
}
