// Copies the page's libraries, each under its licence, from node_modules. With --check it only compares.

import { readFileSync, writeFileSync } from "node:fs";

// A language follows those that it extends.
const PRISM =
  "core clike markup markup-templating css javascript typescript python rust go java kotlin c cpp csharp ruby php swift";
const LIBRARIES = [
  { file: "dagre.js", from: "@dagrejs/dagre", parts: ["dist/dagre.esm.js"] },
  { file: "marked.js", from: "marked", parts: ["lib/marked.esm.js"] },
  {
    file: "prism.js",
    from: "prismjs",
    parts: `${PRISM} bash json toml yaml`.split(" ").map((name) => `components/prism-${name}.min.js`),
  },
];

for (const { file, from, parts } of LIBRARIES) {
  const read = (/** @type {string} */ path) => readFileSync(`node_modules/${from}/${path}`, "utf8").trim();
  const code = parts.map((part) => read(part).replace(/\n\/(\*! For license|\/# sourceMappingURL).*/g, ""));
  const text = `/*! ${from} ${JSON.parse(read("package.json")).version}\n\n${read("LICENSE")}\n*/\n${code.join("\n")}\n`;
  const path = `crates/server/page/vendor/${file}`;
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) throw new Error(`${path} is not ${from}'s: npm run vendor`);
}
