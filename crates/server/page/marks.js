// How sure and how direct a relation is, in the words of the command line.

import { badge, split } from "./parts.js";

/** @param {{confidence?: string}} related */
export function doubt({ confidence }) {
  return confidence === "possible" && badge("possible");
}

/** @param {Neighbour} neighbour */
export function marks(neighbour) {
  const { relation, via, through } = neighbour;
  const way = through ? `through ${split(through)[1]}` : ["implicit", "value"].includes(relation) ? via : relation;
  return [doubt(neighbour), !["direct", "possible"].includes(way) && badge(way, "")];
}

/** @param {{confidence?: string}} related @param {boolean} isIndirect @returns {import("./graph.js").Arrow["style"]} */
export function arrowStyle({ confidence }, isIndirect) {
  return confidence === "possible" ? "possible" : isIndirect ? "indirect" : undefined;
}
