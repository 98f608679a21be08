// The small pieces that every view is made of.

import { advice, instead } from "./advice.js";
import { Refusal } from "./api.js";
import { h } from "./dom.js";
import { amended, link, place } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

const TONES = Object.entries({
  good: `in_force fresh current passed done closed verified promoted clean low none fixpoint_reached added confirmed
    in_scope accepted reusable`,
  warn: `unbound stale changed recheck lapsed medium blocked paused staged unverifiable bounded_fixpoint suspected
    signature revalidation_required flagged drifted partial possible unknown unverified inadmissible`,
  bad: "gone failed high rejected issue conflict defect untrusted removed missing unpredicted contradicted",
  live: "active done_claimed open first body dispatched shared charter",
}).flatMap(([tone, words]) => words.split(/\s+/).map((word) => /** @type {const} */ ([word, tone])));

/** @param {string} word A state, as an answer spells it. @param {string} [tone] */
export function badge(word, tone = TONES.find(([known]) => known === word)?.[1] ?? "") {
  return h("span", `badge ${tone}`, word.replaceAll("_", " "));
}

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} id @returns {[path: string, name: string]} */
export function split(id) {
  const at = id.indexOf("::");
  return at < 0 ? [id, id.replace(/.*\/(?=.)/s, "")] : [id.slice(0, at), id.slice(at + 2)];
}

/** @param {string} target */
export function named(target) {
  return nameLink(target, place(target));
}

/** @param {string} target @param {string} href */
function nameLink(target, href) {
  const name = split(target)[1] || ".";
  // The dots in the name of a route or of a test's title part nothing.
  const own = target.includes("::") && !name.includes(" ") ? name.lastIndexOf(".") + 1 : 0;
  const parts = [own > 0 && h("span", "owner", name.slice(0, own)), h("span", {}, name.slice(own))];
  return h("a", { class: "name", href, title: target }, parts);
}

/** A row for a symbol, with its place and with `marks` at its end. @param {Spot} spot @param {Child[]} marks */
export function symbolRow({ id, line }, ...marks) {
  const where = h("span", "where", h("bdi", {}, split(id)[0], line && id.includes("::") ? `:${line}` : ""));
  return h("div", "row", named(id), where, marks);
}

/**
 * A row for a line that the symbol `id` has, or that speaks of it in another file. It leads to that line.
 * @param {{id: string, path: string, line: number}} site @param {Child[]} marks
 */
export function siteRow({ id, path, line }, ...marks) {
  const name = nameLink(id, place(split(id)[0] === path ? id : path, line));
  return h("div", "row", name, h("span", "where", h("bdi", {}, `${path}:${line}`)), marks);
}

/** @param {Defect} defect */
export function defectRow(defect) {
  const doubt = defect.confidence === "possible" && badge("possible");
  return [siteRow(defect, doubt), h("p", "prose", withCode(defect.message))];
}

/** A text, with what stands between backticks as code. @param {string} text */
export function withCode(text) {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) => (at % 2 ? h("code", {}, part) : part));
}

/** @param {By} by */
export function byline({ actor, time }) {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  const relative = new Intl.RelativeTimeFormat("en");
  const ago = (/** @type {number} */ size, /** @type {Intl.RelativeTimeFormatUnit} */ unit) =>
    minutes <= -size && relative.format(Math.round(minutes / size), unit);
  const when = ago(1440, "day") || ago(60, "hour") || ago(1, "minute") || "just now";
  return h("span", "byline", actor, " · ", h("time", { datetime: time, title: time }, when));
}

/** @param {Child} title @param {Child[]} content */
export function card(title, ...content) {
  return h("section", "card", h("h2", {}, title), content);
}

/**
 * A card with an item for each of `items`, or nothing if there are none.
 * @template T
 * @param {string} title @param {T[] | undefined} items @param {(item: T) => Child} show
 * @param {Envelope} [answer] It counts the items that were left out.
 * @param {string} [noun] What it calls them.
 */
export function listCard(title, items, show, answer, noun = title.toLowerCase()) {
  if (!items?.length) return null;
  const rows = items.map((item) => h("li", {}, show(item)));
  const more = answer?.omitted.find(({ what }) => what === noun)?.count;
  const tally = more ? `${items.length} of ${(items.length + more).toLocaleString("en")}` : items.length;
  return card([title, h("span", "tally", tally)], h("ul", "rows", rows));
}

/** @param {Child} title @param {Child[]} details */
export function heading(title, ...details) {
  return h("header", "heading", h("h1", {}, title), h("div", "details", details));
}

/** @param {[number, string][]} figures */
export function figures(...figures) {
  const shown = figures.map(([number, label]) => h("div", {}, h("b", {}, number.toLocaleString("en")), label));
  return h("div", "figures", shown);
}

/** Links to the folders above a path. @param {string} path */
export function crumbs(path) {
  const folders = path.split("/").slice(0, path.endsWith("/") ? -2 : -1);
  const above = folders.map((name, at) => h("a", { href: place(`${folders.slice(0, at + 1).join("/")}/`) }, name));
  return h("nav", { class: "crumbs", "aria-label": "Folders" }, h("a", { href: link("map") }, "map"), above);
}

/** @param {[label: string, address: string, isCurrent: boolean][]} choices */
export function tabs(...choices) {
  const links = choices.map(([label, href, isCurrent]) => h("a", { href, "aria-current": isCurrent && "true" }, label));
  return h("nav", "tabs", links);
}

/** A link that looks like an action. @param {string} label @param {string} key @param {string} href */
export function button(label, key, href) {
  return h("a", { class: "button", href, "aria-keyshortcuts": key }, label, h("kbd", {}, key));
}

/** @param {string} text */
export function command(text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    copier.textContent = "Copied";
  };
  const copier = h("button", { type: "button", click: copy, hidden: !navigator.clipboard }, "Copy");
  return h("div", "command", h("code", {}, text), copier);
}

/** @param {string} title @param {Child[]} explanation */
export function empty(title, ...explanation) {
  return h("div", "state", h("img", { src: "icon.svg", alt: "" }), h("h2", {}, title), explanation);
}

/** @param {unknown} error @returns {HTMLElement} */
export function failure(error) {
  if (!(error instanceof Refusal)) {
    reportError(error);
    const next = "reload the page, and report it if it recurs";
    return failure(new Refusal({ code: "PAGE_ERROR", message: String(error), next }));
  }
  const { code, message, candidates } = error;
  const { mend, links, commands } = advice(error);
  const candidate = (/** @type {string} */ text) =>
    h("li", {}, code.endsWith("_TARGET") ? h("a", { href: instead(text) }, text) : text);
  return h(
    "div",
    { class: "failure", role: "alert" },
    badge(code, "bad"),
    h("p", {}, withCode(message)),
    h("ul", "name", candidates.map(candidate)),
    h("p", "muted", withCode(mend)),
    commands.map(command),
    links.map(([label, href]) => h("a", { class: "button", href }, label)),
  );
}

/** What the answers left out and do not know. @param {Envelope[]} answers */
export function limits(...answers) {
  const omitted = answers
    .flatMap((answer) => answer.omitted)
    .map(({ what, count }) => `${count.toLocaleString("en")} more ${what}`);
  const gaps = new Set(answers.flatMap((answer) => answer.gaps));
  return h(
    "footer",
    "limits",
    omitted.length > 0 && h("p", {}, omitted.join(", "), ". ", h("a", { href: amended({ all: "1" }) }, "Show all")),
    [...gaps].map((gap) => h("p", {}, badge("gap"), " ", withCode(gap))),
    answers[0].revision && h("p", {}, `revision ${answers[0].revision}`),
  );
}
