// A request's way from its clients, through the route and its handler, to the tables.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { box, figure, graph } from "../graph.js";
import { arrowStyle, doubt } from "../marks.js";
import {
  badge,
  button,
  card,
  count,
  empty,
  heading,
  limits,
  listCard,
  named,
  siteRow,
  split,
  symbolRow,
  tabs,
} from "../parts.js";
import { amended, link, place } from "../route.js";

const STORIES = 12;
/** As many as the command line lists. */
const [CLIENTS, CALLS] = [6, 14];

/** @type {import("../app.js").View} */
export async function flowView({ target = "", route }) {
  /** @type {Flows} */
  const found = await ask("explore", { target, view: "flow", limit: STORIES });
  const chosen = found.flows.find((flow) => flow.route.id === route) ?? found.flows[0];
  if (!chosen) {
    const why = h("p", {}, "No route is seen to run ", named(found.target), ", or to be requested by it.");
    return [empty("No requests", why, h("a", { href: link("routes") }, "Go to the routes")), limits(found)];
  }
  /** @type {[string, string, boolean][]} */
  const choices = found.flows.map((flow) => [
    split(flow.route.id)[1],
    amended({ route: flow.route.id }),
    flow === chosen,
  ]);
  const isRoute = chosen.route.id === found.target;
  return [
    !isRoute && h("div", "details requests", h("span", {}, "Requests through ", named(found.target)), tabs(...choices)),
    story(chosen),
    limits(found),
  ];
}

/** @param {Story} story */
function story(story) {
  const { route, clients, tests, guards, calls, tables } = story;
  const handler = route.is_inline ? null : route.handler;
  const declared = h("a", { class: "name", href: place(route.path, route.line) }, `${route.path}:${route.line}`);
  const side = [
    listCard("Clients", clients, (client) => siteRow({ ...client, line: client.site_line }, doubt(client))),
    listCard("Guards", guards, (guard) => symbolRow(guard)),
    handler
      ? listCard("Handler", [handler], (handler) => symbolRow(handler))
      : card(
          "Handler",
          h("p", "text muted", route.handler ? "It is written where the route is." : "It is not in the map."),
        ),
    listCard("Calls", calls, (call) => {
      const row = symbolRow(call, call.indirect && badge("indirect"));
      row.style.paddingLeft = `${call.depth - 1}em`;
      return row;
    }),
    listCard("Tables", tables, (table) => symbolRow(table)),
  ];
  return [
    h(
      "div",
      "masthead",
      heading(
        h("span", "name", split(route.id)[1]),
        declared,
        tests > 0 && badge(`requested by ${count(tests, "test")}`, ""),
      ),
      handler && button("Impact", "i", link("impact", { target: handler.id })),
    ),
    h("div", "columns", picture(story, handler), h("aside", "stack", side)),
  ];
}

/** @param {Story} story @param {Brief | null} handler */
function picture({ route, clients, guards, calls, tables }, handler) {
  const boxes = new Map([[route.id, { ...box(route.id), style: "target", href: place(route.path, route.line) }]]);
  /** @type {import("../graph.js").Arrow[]} */
  const arrows = [];
  const add = (/** @type {string} */ id, /** @type {string} */ role) => {
    if (!boxes.has(id)) boxes.set(id, { ...box(id), detail: `${role} · ${split(split(id)[0])[1]}`, style: role });
  };
  for (const client of clients.slice(0, CLIENTS)) {
    add(client.id, "client");
    arrows.push({ from: client.id, to: route.id, style: arrowStyle(client, false) });
  }
  for (const { id } of guards) {
    add(id, "guard");
    arrows.push({ from: route.id, to: id });
  }
  const start = handler?.id ?? route.id;
  if (handler) {
    add(handler.id, "handler");
    arrows.push({ from: route.id, to: handler.id, weight: 0.5 });
  }

  // An arrow from what is not drawn starts at the nearest of its callers that is.
  /** @type {(id: string) => string} */
  const drawnFor = (id) => (boxes.has(id) ? id : drawnFor(calls.find((call) => call.id === id)?.caller ?? start));
  const reach = (/** @type {string} */ from, /** @type {string} */ to, isIndirect = false) =>
    arrows.push({ from: drawnFor(from), to, style: arrowStyle({}, isIndirect || !boxes.has(from)) });
  const nearest = new Set(calls.toSorted((a, b) => a.depth - b.depth).slice(0, CALLS));
  for (const call of calls.filter((call) => nearest.has(call))) {
    add(call.id, call.kind === "route" ? "route" : "call");
    reach(call.caller, call.id, call.indirect);
  }
  for (const { id, user } of tables) {
    add(id, "table");
    reach(user, id);
  }
  const isCut = clients.length > CLIENTS || calls.length > CALLS;
  const hint = `From the clients down to the tables.${isCut ? " The nearest are drawn, and all are listed." : ""}`;
  return figure(graph([...boxes.values()], arrows, "TB", { hasSide: true }), hint);
}
