// The diff of a piece of work, file by file.

import { h } from "./dom.js";
import { badge } from "./parts.js";

/** @typedef {{kind: string, text: string, line?: number}} Row */
/** @typedef {{path: string, remarks: string[], rows: Row[]}} EditedFile */

const HUNK = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS = new Map(Object.entries({ "+": "added", "-": "removed", "\\": "hunk" }));

/** @param {string[]} lines A unified diff, in which a backslash below a file's header says what has no lines. */
export function diff(lines) {
  return files(lines).map(({ path, remarks, rows }) => {
    const changed = (/** @type {string} */ kind) => rows.filter((row) => row.kind === kind).length;
    const sizes = rows.length > 0 && h("span", "tally", `+${changed("added")} −${changed("removed")}`);
    const shown = rows.map(({ kind, text, line }) => h("div", { class: kind, "data-line": line }, text));
    return h(
      "section",
      "edited",
      h("h3", {}, h("code", {}, path), sizes, remarks.map(remark)),
      rows.length > 0 && h("pre", { class: "source patch", tabindex: 0 }, shown),
    );
  });
}

/** @param {string} text */
function remark(text) {
  return badge(text, text === "added" || text === "removed" ? "" : "warn");
}

/** A line of a file may look like a header, so each hunk is read for as many lines as it declares. @param {string[]} lines */
function files(lines) {
  /** @type {EditedFile[]} */
  const files = [];
  const left = { old: 0, new: 0 };
  let number = 0;
  for (const text of lines) {
    const file = files[files.length - 1];
    const hunk = text.match(HUNK);
    if (left.old > 0 || left.new > 0) {
      const kind = KINDS.get(text[0]) ?? "";
      const isInNew = kind === "" || kind === "added";
      if (kind === "" || kind === "removed") left.old -= 1;
      if (isInNew) left.new -= 1;
      file.rows.push({ kind, text, line: isInNew ? number++ : undefined });
    } else if (hunk) {
      left.old = Number(hunk[1] ?? 1);
      left.new = Number(hunk[3] ?? 1);
      number = Number(hunk[2]);
      file.rows.push({ kind: "hunk", text });
    } else if (text.startsWith("--- a/")) {
      files.push({ path: text.slice("--- a/".length), remarks: [], rows: [] });
    } else if (text.startsWith("\\ ")) {
      if (file.rows.length > 0) file.rows.push({ kind: "hunk", text });
      else file.remarks.push(text.slice(2));
    }
  }
  return files;
}
