// The GitHub Action: checks the checkout against its merge base. `action.yml` lists its inputs and outputs.

import { randomUUID } from "node:crypto";
import { appendFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mergeBase } from "./base.js";
import { install } from "./program.js";
import { run } from "./run.js";

/** @param {string} name */
const input = (name) => process.env[`INPUT_${name.toUpperCase()}`]?.trim() ?? "";

/** @param {string} name */
function variable(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: this runs as a step of GitHub Actions`);
  return value;
}

/** No value can hold the delimiter, and so set another output. @param {string} name @param {string} value */
function output(name, value) {
  const delimiter = randomUUID();
  appendFileSync(variable("GITHUB_OUTPUT"), `${name}<<${delimiter}\n${value}\n${delimiter}\n`);
}

/** Every command runs, and the line fails if one of them does. @param {string[]} commands */
function oneLine(commands) {
  if (commands.length < 2) return commands.join("");
  return `(failed=0; ${commands.map((command) => `${command} || failed=1; `).join("")}exit $failed)`;
}

/** Whether the step passes. */
async function check() {
  const fail = input("fail").toLowerCase() || "true";
  if (fail !== "true" && fail !== "false") throw new Error("the input `fail` is true or false");
  const root = input("root") || ".";
  const base = mergeBase(root, input("base"), JSON.parse(readFileSync(variable("GITHUB_EVENT_PATH"), "utf8")));
  const folder = mkdtempSync(join(variable("RUNNER_TEMP"), "lodemap-"));
  const program = input("program") || (await install(folder));
  // On Windows, this has lodemap spell its commands for bash.
  process.env.MSYSTEM ??= "MINGW64";
  const impact = ["impact", `-C=${root}`, "--since", base];

  const checked = run(program, [...impact, "--budget", "0", "--format", "github", "--check"], { allowed: [0, 1] });
  // A refusal has the status of a failed check, but says why on standard error.
  if (checked.status === 1 && !checked.stdout) throw new Error(checked.stderr.trim());
  process.stdout.write(checked.stdout);

  const { risk, commands } = JSON.parse(run(program, [...impact, "--budget", "0", "--json"]).stdout);
  const comment = run(program, [...impact, "--format", "markdown"]).stdout;
  writeFileSync(join(folder, "comment.md"), comment);
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), comment);
  if (/^- \*\*Run.*no command is known/m.test(comment)) {
    console.log("::warning title=lodemap::no command is known for some selected tests, which the summary names");
  }
  output("test-command", oneLine(commands.safe.length > 0 ? commands.safe : commands.first));
  output("risk", risk.level);
  output("comment-file", join(folder, "comment.md"));
  return checked.status === 0 || fail === "false";
}

try {
  process.exitCode = (await check()) ? 0 : 1;
} catch (error) {
  const { message } = /** @type {Error} */ (error);
  console.log(`::error title=lodemap::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  process.exitCode = 1;
}
