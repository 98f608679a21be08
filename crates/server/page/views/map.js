// A folder as a picture of its modules and what each uses.

import { ask } from "../api.js";
import { h, replace } from "../dom.js";
import { figure, graph } from "../graph.js";
import { action } from "../keys.js";
import { phrase } from "../markdown.js";
import { card, count, crumbs, empty, figures, heading, limits, listCard, named, split, symbolRow } from "../parts.js";
import { place } from "../route.js";

/** More boxes, or more arrows from each, and the picture says less. The rest are listed, or drawn on pointing. */
const [MAX_BOXES, ARROWS_PER_BOX] = [24, 3];
/** In a crowded picture, a module with less than this share of the largest one's lines is only listed. */
const [CROWD, LEAST_SHARE] = [12, 0.005];

/** @type {import("../app.js").View} */
export async function mapView({ target }) {
  /** @type {[Envelope & {modules: Module[]}, Glance | null, Envelope & {entries: {path: string}[]}]} */
  const [survey, glance, outline] = await Promise.all([
    ask("explore", { target, view: "modules", limit: 0 }),
    target ? null : ask("north"),
    ask("explore", { target, view: "outline", limit: 200 }),
  ]);
  const modules = survey.modules.toSorted((a, b) => b.lines - a.lines);
  const sum = (/** @type {(module: Module) => number} */ of) => modules.reduce((sum, module) => sum + of(module), 0);
  const top = heading(
    split((target ?? survey.root).replaceAll("\\", "/"))[1],
    glance?.about && h("p", {}, glance.about),
  );
  const totals = figures(
    [modules.length, "modules"],
    [sum((module) => module.files), "files"],
    [sum((module) => module.lines), "lines"],
    ...(glance ? [/** @type {[number, string]} */ ([glance.test_count, "tests"])] : []),
  );
  const usual = [
    listCard("Most depended on", glance?.focus.slice(0, 8), (symbol) => symbolRow(symbol)),
    outline.entries?.length > 0 &&
      card(
        "In this folder",
        h(
          "div",
          "chips",
          outline.entries.map(({ path }) => named(path)),
        ),
      ),
  ];
  const side = h("aside", "stack", usual);
  const label = labels(modules);
  const choose = (/** @type {string | null} */ path, /** @type {() => void} */ release) => {
    const module = modules.find((module) => module.path === path);
    replace(side, module ? details(module, modules, label, release) : usual);
    side.classList.toggle("chosen", Boolean(module));
  };
  const none = empty("No code here is mapped", h("p", {}, "Its files can still be read, and searched as text."));
  return [
    target && crumbs(target),
    h("div", "masthead", top, totals),
    h("div", "columns", h("div", "stack", modules.length ? picture(modules, label, choose) : none), side),
    limits(survey, outline),
  ];
}

/** Names each module by as much of the end of its path as sets it apart. @param {Module[]} modules */
function labels(modules) {
  return (/** @type {string} */ path) => {
    const parts = path.split(/(?<=\/)/);
    const ends = parts.map((_, at) => parts.slice(-1 - at).join(""));
    const isOwn = (/** @type {string} */ end) =>
      !modules.some((other) => other.path !== path && `/${other.path}`.endsWith(`/${end}`));
    return (ends.find(isOwn) ?? path) || ".";
  };
}

/** @param {string} path @param {(path: string) => string} label */
function moduleLink(path, label) {
  return h("a", { class: "name", href: place(path), title: path }, h("span", {}, label(path)));
}

/**
 * @param {Module[]} modules From the largest.
 * @param {(path: string) => string} label
 * @param {(path: string | null, release: () => void) => void} onChoose
 */
function picture(modules, label, onChoose) {
  const used = new Set(modules.flatMap((module) => module.uses.map((use) => use.path)));
  const joined = modules.filter((module) => module.uses.length || used.has(module.path));
  const weighty = joined.filter((module, at) => at < CROWD || module.lines >= LEAST_SHARE * joined[0].lines);
  const drawn = (joined.length ? weighty : modules.slice(0, 6)).slice(0, MAX_BOXES);
  const paths = new Set(drawn.map((module) => module.path));
  const uses = drawn.flatMap((from) =>
    from.uses.filter((use) => paths.has(use.path)).map((use) => ({ ...use, from: from.path })),
  );
  uses.sort((a, b) => b.count - a.count);
  const main = backbone(uses.filter((use) => !use.upward));
  const arrows = uses.map((use) => ({
    from: use.from,
    to: use.path,
    weight: Math.sqrt(use.count / uses[0].count),
    style: use.upward ? /** @type {const} */ ("cycle") : undefined,
    isQuiet: !main.has(use),
  }));
  const boxes = drawn.map(({ path, lines }) => ({
    id: path,
    label: label(path),
    detail: count(lines, "line"),
    href: place(path),
    share: Math.sqrt(lines / (drawn[0].lines || 1)),
  }));
  const rest = modules.filter((module) => !paths.has(module.path));
  const hint = `${main.size} of ${uses.length} dependencies. Point at a module for all its own; click to go inside.`;
  const drawing = graph(boxes, arrows, "TB", { hasSide: true, onChoose });
  return [
    figure(drawing, hint, ["out", "uses"], ["in", "is used by"]),
    rest.length > 0 &&
      card(
        "Smaller, or standing alone",
        h(
          "div",
          "chips",
          rest.map(({ path }) => moduleLink(path, label)),
        ),
      ),
  ];
}

/**
 * Each module's strongest uses and its strongest user, but not those that a longer way implies.
 * @template {{from: string, path: string}} Use
 * @param {Use[]} uses Without a cycle, and from the strongest.
 */
function backbone(uses) {
  const strong = uses.filter(
    (use) =>
      uses.filter((other) => other.from === use.from).indexOf(use) < ARROWS_PER_BOX ||
      uses.find((other) => other.path === use.path) === use,
  );
  const isImplied = (/** @type {Use} */ use) => {
    const reached = new Set([use.from]);
    for (const path of reached)
      for (const next of strong) if (next !== use && next.from === path) reached.add(next.path);
    return reached.has(use.path);
  };
  return new Set(strong.filter((use) => !isImplied(use)));
}

/**
 * @param {Module} module
 * @param {Module[]} modules
 * @param {(path: string) => string} label
 * @param {() => void} release
 */
function details(module, modules, label, release) {
  const users = modules.flatMap(({ path, uses }) =>
    uses.filter((use) => use.path === module.path).map((use) => ({ ...use, path })),
  );
  const most = Math.max(...[...module.uses, ...users].map((use) => use.count));
  const list = (/** @type {string} */ title, /** @type {Module["uses"]} */ uses, /** @type {string} */ style) =>
    listCard(
      title,
      uses.toSorted((a, b) => b.count - a.count),
      ({ path, count }) =>
        h(
          "div",
          "row",
          moduleLink(path, label),
          h("progress", { class: style, max: most, value: count }),
          h("span", "number", count),
        ),
    );
  const size = `${count(module.files, "file")}, ${count(module.lines, "line")}`;
  const lists = h("div", "stack", list("Uses", module.uses, "out"), list("Is used by", users, "in"));
  // Tab would pass every other box on its way here, and choose each.
  const enter = action("To its lists", "u", () => lists.querySelector("a")?.focus());
  return [
    card(
      h("a", { class: "name", href: place(module.path) }, module.path),
      h("p", "text", module.summary && [phrase(module.summary.replace(/\.$/, "")), ". "], h("span", "muted", size)),
      h("div", "actions chips", lists.firstChild && enter, action("Close", "Escape", release)),
    ),
    lists,
  ];
}
