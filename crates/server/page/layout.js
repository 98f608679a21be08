// Where the boxes of a picture go. Dagre chooses their layers and their order.

import { Graph, layout } from "./vendor/dagre.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number}} Size
 * @typedef {Point & Size} Frame Its point is its centre.
 * @typedef {"TB" | "LR" | "RL"} Direction
 * @typedef {{from: number, to: number, weight: number}} Link Between indexes of the boxes.
 * @typedef {Size & {frames: Frame[], bends: Point[][]}} Plan A link has a bend in each layer that it passes.
 */

const [MARGIN, BOX_GAP, LEAST_WIDTH] = [16, 30, 800];
/** What an arrow takes of a layer that it passes, with its gap. Many of them close up. */
const [BEND_ROOM, LEAST_BEND_ROOM] = [16, 3];

/**
 * @param {Size[]} sizes
 * @param {Link[]} links
 * @param {Direction} direction
 * @param {number} room The width beyond which a layer from top to bottom is wrapped. Its first boxes stay on top.
 * @returns {Plan}
 */
export function arrange(sizes, links, direction, room) {
  /** @type {Link[]} */
  const props = [];
  for (;;) {
    const plan = layered(sizes, links, props, direction, room);
    const more = direction === "TB" ? wrap(plan, room) : [];
    // The props end, since each parts two boxes for good. The bound is for a dagre that reverses one.
    if (!more.length || props.length > sizes.length ** 2) return plan;
    props.push(...more);
  }
}

/**
 * The unseen links that put the surplus of the first overfull layer below it.
 * @param {Plan} plan
 * @param {number} room
 */
function wrap({ frames, bends }, room) {
  for (const y of new Set(frames.map((frame) => frame.y).sort((a, b) => a - b))) {
    const layer = [...frames.keys()].filter((index) => frames[index].y === y);
    // Arrows are left no more than a quarter, or many of them would leave one box to a layer.
    let taken = 2 * MARGIN + Math.min(room / 4, BEND_ROOM * bends.flat().filter((bend) => bend.y === y).length);
    const surplus = layer.filter((index, at) => {
      taken += frames[index].width + BOX_GAP;
      return at > 0 && taken > room;
    });
    if (surplus.length > 0) return surplus.map((to) => ({ from: layer[0], to, weight: 0 }));
  }
  return [];
}

/**
 * @param {Size[]} sizes @param {Link[]} links @param {Link[]} props They shape the layers, and are not drawn.
 * @param {Direction} direction @param {number} room
 * @returns {Plan}
 */
function layered(sizes, links, props, direction, room) {
  const plan = new Graph();
  const spacing = direction === "TB" ? { nodesep: BOX_GAP, ranksep: 38 } : { nodesep: 8, ranksep: 80 };
  plan.setGraph({ rankdir: direction, marginx: MARGIN, marginy: MARGIN, ...spacing });
  for (const [index, size] of sizes.entries()) plan.setNode(`n${index}`, { ...size });
  for (const { from, to, weight } of [...links, ...props]) {
    plan.setEdge(`n${from}`, `n${to}`, { weight: 1 + Math.round(weight * 4) });
  }
  layout(plan);

  /** @type {Frame[]} */
  const frames = sizes.map((_, index) => plan.node(`n${index}`));
  const { width, height } = plan.graph();
  if (direction !== "TB") return { frames, bends: [], width, height };
  const layers = new Set(frames.map((frame) => frame.y));
  const bends = links.map(({ from, to }) =>
    /** @type {Point[]} */ (plan.edge(`n${from}`, `n${to}`).points)
      .filter(({ y }) => layers.has(y))
      .map((point) => ({ ...point, width: 0 })),
  );
  const rows = [...layers].map((y) => {
    const [boxes, passing] = [frames, bends.flat()].map((all) => all.filter((item) => item.y === y));
    const share = (room - 2 * MARGIN - span(boxes)) / passing.length;
    for (const bend of passing) bend.width = Math.max(LEAST_BEND_ROOM, Math.min(BEND_ROOM, share)) - BOX_GAP;
    return [...boxes, ...passing];
  });
  return { frames, bends, height, width: centre(rows, Math.min(LEAST_WIDTH, 0.75 * room)) };
}

/**
 * Dagre keeps long arrows straight, which makes a picture several screens wide. This closes up each layer, and gives
 * the width of the widest.
 * @param {{x: number, width: number}[][]} layers
 * @param {number} least
 */
function centre(layers, least) {
  const widest = Math.max(least, ...layers.map(span));
  for (const layer of layers) {
    const air = Math.min((widest - span(layer)) / layer.length, 2.5 * BOX_GAP);
    let left = MARGIN + (widest - span(layer) - air * layer.length) / 2;
    for (const item of layer.toSorted((a, b) => a.x - b.x)) {
      const room = item.width + BOX_GAP + air;
      item.x = left + room / 2;
      left += room;
    }
  }
  return widest + 2 * MARGIN;
}

/** @param {{width: number}[]} layer */
function span(layer) {
  return layer.reduce((sum, item) => sum + item.width + BOX_GAP, 0);
}
