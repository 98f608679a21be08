#!/usr/bin/env node
// Starts the binary of this platform's package, and stands in for it: same streams, same signals, same end.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";

const PACKAGE = `lodemap-${process.platform}-${process.arch}`;
/** As when lodemap's map is unavailable. Some hosts take 2 for a hook's objection. */
const UNAVAILABLE = 3;

/** @param {string} cause @returns {never} */
function giveUp(cause) {
  console.error(`lodemap: ${cause}`);
  console.error("next: install it again with npm's optional packages, or build it from source with cargo");
  process.exit(UNAVAILABLE);
}

function binary() {
  try {
    return createRequire(import.meta.url).resolve(
      `${PACKAGE}/bin/lodemap${process.platform === "win32" ? ".exe" : ""}`,
    );
  } catch {
    return giveUp(`${PACKAGE} is not installed, or there is none for this system`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit", windowsHide: !isatty(1) && !isatty(2) });
/** @type {NodeJS.Signals[]} */
const signals = ["SIGHUP", "SIGINT", "SIGTERM"];
for (const signal of signals) {
  // A terminal sends Ctrl-C to both, and a second one would cut the requests that are being finished.
  process.on(signal, () => (signal === "SIGINT" && isatty(0)) || child.kill(signal));
}
child.on("error", (error) => giveUp(`the binary of ${PACKAGE} does not start: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
