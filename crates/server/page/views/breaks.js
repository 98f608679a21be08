// What a diff breaks: the edit that is the cause, and then each broken line with its message.

import { h } from "../dom.js";
import { doubt } from "../marks.js";
import { badge, count, named, siteRow, split, withCode } from "../parts.js";
import { excerpt } from "../source.js";

/** Further places of one cause are folded, so that the next cause is in sight. */
const UNFOLDED = 3;

/** @param {Impact} impact */
export function breaks({ breaks, omitted }) {
  if (!breaks.length) return null;
  /** @type {Map<string, Break[]>} */
  const groups = new Map();
  for (const broken of breaks) {
    const key = `${broken.confidence === "possible"} ${broken.cause?.id ?? broken.problem}`;
    groups.set(key, [...(groups.get(key) ?? []), broken]);
  }
  const possible = breaks.filter((broken) => broken.confidence === "possible").length;
  const certain = breaks.length - possible;
  const more = omitted.find(({ what }) => what === "breaks")?.count;
  const tally = [certain && `${certain} certain`, possible && `${possible} possible`, more && `${more} more not shown`];
  return h(
    "section",
    `card breaks ${certain ? "certain" : ""}`,
    h("h2", {}, certain ? "Broken" : "May be broken", h("span", "tally", tally.filter(Boolean).join(", "))),
    [...groups.values()].map(group),
  );
}

/** @param {Break[]} all Those of one cause. */
function group(all) {
  const { cause } = all[0];
  const folded = all.slice(UNFOLDED);
  const edit = cause && [
    h(
      "div",
      "row",
      cause.change === "removed" ? h("span", "name", split(cause.id)[1]) : named(cause.id),
      h("span", "where", h("bdi", {}, `${cause.path}:${cause.line}`)),
      badge(cause.change),
    ),
    excerpt(cause.path, cause.lines),
  ];
  return h(
    "div",
    "group",
    edit && h("div", "cause", edit),
    h(
      "div",
      "places",
      all.slice(0, UNFOLDED).map(place),
      folded.length > 0 &&
        h("details", {}, h("summary", "muted", count(folded.length, "more place")), folded.map(place)),
    ),
  );
}

/** @param {Break} broken */
function place(broken) {
  const tone = broken.confidence === "possible" ? "warn" : "bad";
  const message = h("p", `message ${tone}`, h("span", {}, withCode(broken.message)));
  return h(
    "div",
    "break",
    siteRow(broken, doubt(broken), badge(broken.problem, tone)),
    excerpt(broken.path, broken.lines, { line: broken.line, message }),
  );
}
