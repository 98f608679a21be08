// Boxes and arrows. Pointing at a box, or tabbing to it, brings out its arrows.

import { h, svg, visible } from "./dom.js";
import { arrange } from "./layout.js";
import { split } from "./parts.js";
import { place } from "./route.js";

/**
 * @typedef {object} Box
 * @property {string} id
 * @property {string} label
 * @property {string} detail
 * @property {string} href
 * @property {string} [style] Its role, such as `target` or `test`.
 * @property {number} [share] From 0 to 1. It widens the box, and deepens its colour.
 *
 * @typedef {object} Arrow
 * @property {string} from
 * @property {string} to
 * @property {number} [weight] From 0 to 1.
 * @property {"possible" | "indirect" | "cycle"} [style]
 * @property {boolean} [isQuiet] It has no say in the layout, and shows only while one of its ends is pointed at.
 *
 * @typedef {import("./layout.js").Point} Point
 * @typedef {import("./layout.js").Frame} Frame
 * @typedef {import("./layout.js").Direction} Direction
 */

/** The fonts are monospaced, so a label's width follows from its length. */
const [LABEL_WIDTH, DETAIL_WIDTH, PADDING, FULL_WIDTH] = [7.9, 6.4, 13, 240];
const MAX_CHARACTERS = 38;
/** A picture is laid out to need no less, so that its labels stay legible. */
const [LEAST_SCALE, MOST_SCALE] = [0.78, 1.15];
/** What a card and the column beside it take of the page's width, as the styles have them. */
const [CARD_INSET, SIDE_WIDTH] = [26, 396];
/** A pointer that only crosses a box, on its way to the side, does not rest that long. */
const REST_MS = 160;
/** By the style of an arrow, its entry in the legend. */
const MEANINGS = Object.entries({ possible: "possible", indirect: "indirect", cycle: "closes a cycle" });

/**
 * @param {Box[]} boxes The most important first.
 * @param {Arrow[]} arrows
 * @param {Direction} direction It is from the top down where there is no room for another.
 * @param {object} [options]
 * @param {boolean} [options.hasSide] It shares the page with a column.
 * @param {(id: string | null, release: () => void) => void} [options.onChoose] With this, a box stays chosen once the
 *   pointer has rested on it, until another is or it is released.
 */
export function graph(boxes, arrows, direction, { hasSide = false, onChoose } = {}) {
  const at = (/** @type {string} */ id) => boxes.findIndex((box) => box.id === id);
  const drawn = arrows.filter(({ from, to }) => from !== to && at(from) >= 0 && at(to) >= 0);
  const loud = drawn.filter((arrow) => !arrow.isQuiet);
  const links = loud.map(({ from, to, weight = 0 }) => ({ from: at(from), to: at(to), weight }));
  const room = roomOnPage(hasSide) / LEAST_SCALE;
  const sizes = boxes.map(size);
  const widest = Math.max(...sizes.map((size) => size.width));
  const alike = direction === "TB" ? sizes : sizes.map((size) => ({ ...size, width: widest }));
  const { frames, bends, width, height } = arrange(alike, links, direction, room);
  if (width > room && direction !== "TB") return graph(boxes, arrows, "TB", { hasSide, onChoose });

  const paths = drawn.map((arrow) => {
    const { from, to, weight = 0.15, style = "", isQuiet } = arrow;
    const [start, end] = [frames[at(from)], frames[at(to)]];
    return svg("path", {
      d: isQuiet ? arc(start, end, width) : curve(start, end, bends[loud.indexOf(arrow)] ?? [], direction),
      class: `arrow ${style}${isQuiet ? " quiet" : ""}`,
      "stroke-width": 1 + 3.5 * weight,
      role: "img",
      "aria-label": `${from} → ${to}${style && `, ${style}`}`,
    });
  });
  const point = (/** @type {string | null} */ id) => {
    const near = new Set([id]);
    for (const [index, { from, to }] of drawn.entries()) {
      paths[index].classList.toggle("out", from === id);
      paths[index].classList.toggle("in", to === id);
      if (from === id || to === id) near.add(from).add(to);
    }
    for (const [index, box] of boxes.entries()) {
      shapes[index].classList.toggle("near", near.has(box.id));
      shapes[index].classList.toggle("pointed", box.id === id);
    }
    picture.classList.toggle("pointing", id !== null);
  };
  const listeners = onChoose ? choosing(point, onChoose) : pointing(point);
  const shapes = boxes.map((box, index) => shape(box, frames[index], listeners(box.id)));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Graph" },
    heads(),
    paths,
    shapes,
  );
  const fitting = direction === "TB" ? `(100vh - 290px) * ${width / height}` : `${width}px`;
  picture.style.width = `min(100%, clamp(${width * LEAST_SCALE}px, ${fitting}, ${width * MOST_SCALE}px))`;
  return h("div", "graph", picture);
}

/**
 * A card with a graph and its caption. The legend also explains each style of arrow that the graph has.
 * @param {HTMLElement} graph @param {string} hint @param {[style: string, meaning: string][]} entries
 */
export function figure(graph, hint, ...entries) {
  const all = [...entries, ...MEANINGS.filter(([style]) => graph.querySelector(`.arrow.${style}`))];
  const legend = all.map(([style, meaning]) => h("span", {}, h("i", style), meaning));
  return h("section", "card", graph, h("div", "caption", h("span", {}, hint), h("div", "legend", legend)));
}

/** The box of a symbol. @param {string} id @returns {Box} */
export function box(id) {
  const [detail, label] = split(id);
  return { id, label, detail, href: place(id) };
}

/** A picture is laid out before it is on the page. @param {boolean} hasSide */
function roomOnPage(hasSide) {
  const main = document.querySelector("main") ?? document.body;
  const inner = main.clientWidth - 2 * Number.parseFloat(getComputedStyle(main).paddingLeft);
  return inner - CARD_INSET - (hasSide && matchMedia("(width >= 1000px)").matches ? SIDE_WIDTH : 0);
}

/**
 * For each box, the listeners by which it is brought out while pointed at.
 * @param {(id: string | null) => void} point
 */
function pointing(point) {
  return (/** @type {string} */ id) => {
    const [enter, leave] = [() => point(id), () => point(null)];
    return { pointerenter: enter, pointerleave: leave, focus: enter, blur: leave };
  };
}

/** @param {(id: string | null) => void} point @param {(id: string | null, release: () => void) => void} onChoose */
function choosing(point, onChoose) {
  /** @type {string | null} */
  let chosen = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let resting;
  let isFirstTouch = false;
  const choose = (/** @type {string | null} */ id) => {
    point(id);
    if (id === chosen) return;
    chosen = id;
    onChoose(id, () => choose(null));
  };
  return (/** @type {string} */ id) => ({
    pointerenter: () => point(id),
    pointermove: (/** @type {PointerEvent} */ { pointerType }) => {
      clearTimeout(resting);
      if (pointerType !== "touch") resting = setTimeout(() => choose(id), REST_MS);
    },
    pointerleave: () => {
      clearTimeout(resting);
      point(chosen);
    },
    focus: () => choose(id),
    // A finger cannot point, so its first tap chooses and its second opens.
    pointerdown: (/** @type {PointerEvent} */ { pointerType }) => {
      isFirstTouch = pointerType === "touch" && id !== chosen;
    },
    click: (/** @type {MouseEvent} */ event) => {
      if (isFirstTouch) event.preventDefault();
      isFirstTouch = false;
      choose(id);
    },
  });
}

/** The end of a text says the most: a method's name, or a path's file. @param {string} text */
function clipped(text) {
  const characters = [...visible(text)];
  return characters.length > MAX_CHARACTERS ? `…${characters.slice(1 - MAX_CHARACTERS).join("")}` : characters.join("");
}

/** @param {Box} box */
function size({ label, detail, share = 0 }) {
  const text = Math.max(clipped(label).length * LABEL_WIDTH, clipped(detail).length * DETAIL_WIDTH);
  return { width: Math.max(text + 2 * PADDING, share * FULL_WIDTH), height: 44 };
}

/** @param {Box} box @param {Frame} frame @param {import("./dom.js").Attributes} listeners */
function shape({ id, label, detail, href, style = "", share }, { x, y, width, height }, listeners) {
  return svg(
    "a",
    { href, class: `box ${style}`, "aria-label": id, ...listeners },
    svg(
      "g",
      { transform: `translate(${x - width / 2} ${y - height / 2})` },
      svg("rect", { class: "frame", width, height, rx: 9 }),
      share !== undefined && svg("rect", { class: "share", width, height, rx: 9, "fill-opacity": 0.36 * share }),
      svg("text", { class: "label", x: PADDING, y: 19 }, clipped(label)),
      svg("text", { class: "detail", x: PADDING, y: 34 }, clipped(detail)),
    ),
  );
}

/**
 * From the side of one box to the facing side of the other.
 * @param {Frame} from
 * @param {Frame} to
 * @param {Point[]} bends
 * @param {Direction} direction
 */
function curve(from, to, bends, direction) {
  const isUpright = direction === "TB" ? from.y !== to.y : from.x === to.x;
  const side = (/** @type {Frame} */ box, /** @type {Point} */ toward, /** @type {number} */ gap) => {
    // Arrows leave and land toward their other end, so that they do not all meet in one point.
    const slide = (/** @type {number} */ distance, /** @type {number} */ room) =>
      Math.tanh(distance / 260) * room * 0.4;
    const [dx, dy] = [toward.x - box.x, toward.y - box.y];
    return isUpright
      ? { x: box.x + slide(dx, box.width), y: box.y + Math.sign(dy) * (box.height / 2 + gap) }
      : { x: box.x + Math.sign(dx) * (box.width / 2 + gap), y: box.y };
  };
  // An arrow passes a layer upright, so that it keeps clear of the boxes there.
  const passes = bends.flatMap(({ x, y }) => [-1, 1].map((end) => ({ x, y: y + (end * from.height) / 3 })));
  const points = [side(from, bends[0] ?? to, 0), ...passes, side(to, bends.at(-1) ?? from, 7)];
  const stretches = points.slice(1).map(({ x, y }, index) => {
    const last = points[index];
    const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
    return isUpright ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}` : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${stretches.join("")}`;
}

/**
 * For an arrow that was given no way between the boxes. If it is long, it swings out, away from the middle.
 * @param {Frame} from @param {Frame} to @param {number} width That of the picture, which it does not leave.
 */
function arc(from, to, width) {
  const dy = to.y - from.y;
  if (Math.abs(dy) < 2.5 * from.height) return curve(from, to, [], "TB");
  const side = Math.sign(Math.round(from.x + to.x - width) || dy);
  const [start, end] = [from.x + (side * from.width) / 2, to.x + side * (to.width / 2 + 7)];
  const far = side * (Math.max(side * start, side * end) + Math.abs(dy) / 2.5);
  const swing = Math.max(0, Math.min(width, far));
  return `M${start} ${from.y}C${swing} ${from.y} ${swing} ${to.y} ${end} ${to.y}`;
}

function heads() {
  const marker = { markerWidth: 8, markerHeight: 8, refX: 1, refY: 4, orient: "auto", markerUnits: "userSpaceOnUse" };
  const head = (/** @type {string} */ id) => svg("marker", { id, ...marker }, svg("path", { d: "M0 0L8 4L0 8z" }));
  return svg("defs", {}, ["head", "head-in", "head-out"].map(head));
}
