// What a person at the page can do about a refusal.

import { amended, current, link, place } from "./route.js";

/** @typedef {import("./api.js").Refusal} Refusal */

/** By the tool that shows a kind of record, its view. */
const RECORDS = new Map(
  Object.entries({ work: "work", audit: "audits", memory: "notes", contract: "contracts", rule: "rules" }),
);

/**
 * @param {Refusal} refusal
 * @returns {{mend: string, links: [label: string, address: string][], commands: string[]}}
 */
export function advice({ code, next, candidates, steps }) {
  if (code === "WRONG_WORKSPACE") {
    const mend = "it may be a worktree that was removed, or one that this token does not cover";
    return { mend, links: [["Go to a repository that is served", link("map", { root: undefined })]], commands: [] };
  }
  const links = steps.map(linkFor).filter((found) => found !== null);
  const { where } = current().given;
  if (code === "INVALID_SELECTOR" && where) links.push(["Ask it as a task", link("ask", { task: where })]);
  return {
    mend: code.endsWith("_TARGET") && candidates.length > 0 ? "choose one of these" : next,
    links,
    commands: steps.filter((step) => !linkFor(step)).map((step) => step.command),
  };
}

/** The address that asks about a candidate in place of the target that was refused. @param {string} target */
export function instead(target) {
  return ["impact", "flow"].includes(current().view) ? amended({ target }) : place(target);
}

/** `null` for a step that the page cannot take. @param {Step} step @returns {[string, string] | null} */
function linkFor({ tool, keys }) {
  const given = Object.keys(keys).join();
  const view = RECORDS.get(tool);
  if (tool === "find" && given === "query") return [`Search for ${keys.query}`, link("find", keys)];
  if (tool === "explore" && given === "target") {
    return keys.target === "." ? ["Go to the map", link("map")] : [`Open ${keys.target}`, place(keys.target)];
  }
  if (!view || !["status", "show", "list", "recall"].includes(keys.op)) return null;
  return [keys.id ? `Open ${keys.id}` : `Go to the ${view}`, link(view, { id: keys.id })];
}
