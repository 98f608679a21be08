// Running a program with a list of arguments. The Action starts no shell, so no name can become code.

import { spawnSync } from "node:child_process";

// Windows would first look for a program in the checkout.
process.env.NoDefaultCurrentDirectoryInExePath = "1";

/**
 * @param {string} program @param {string[]} args
 * @param {{ cwd?: string, allowed?: number[] }} options `allowed` are the exit statuses that are no failure.
 */
export function run(program, args, { cwd, allowed = [0] } = {}) {
  const { error, status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: Infinity });
  if (error) throw new Error(`${program} cannot be run: ${error.message}`);
  if (status === null || !allowed.includes(status)) throw new Error(`${program} failed: ${stderr || stdout}`.trim());
  return { status, stdout, stderr };
}
