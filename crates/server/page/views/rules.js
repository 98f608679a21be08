// A person's rules, each with how much matches it now. They are changed on the command line.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { badge, byline, command, empty, heading, limits, listCard } from "../parts.js";
import { link } from "../route.js";

/** @type {import("../app.js").View} */
export async function rulesView() {
  /** @type {Envelope & {rules: Rule[]}} */
  const listing = await ask("rules");
  if (!listing.rules.length) {
    return [
      empty(
        "No rules yet",
        h("p", {}, "A rule keeps a selector, and fails each later edit that adds a match. A person adds one:"),
        command("lodemap rule add SELECTOR --text WHY"),
      ),
      limits(listing),
    ];
  }
  return [
    heading("Rules", "What matches now fails nothing. An edit that adds a match heads the impact view."),
    h("div", "tall", listCard("Rules", listing.rules, rule, listing)),
    limits(listing),
  ];
}

/** @param {Rule} rule */
function rule({ id, selector, text, scope, added, matches }) {
  const tally = matches === null ? "not counted here" : `${matches || "no"} ${matches === 1 ? "match" : "matches"} now`;
  // The paths of a rule start at the root in which it was added, so elsewhere its selector means something else.
  const title = scope
    ? h("span", "name", selector)
    : h("a", { class: "name", href: link("find", { where: selector }) }, selector);
  return h(
    "div",
    "rule",
    h("h3", "details", title, badge(tally, matches === null ? "warn" : "")),
    markdown(text),
    h("div", "details", h("code", {}, id), scope && h("span", "muted", `holds in ${scope}`), byline(added)),
  );
}
