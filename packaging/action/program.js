// Getting the lodemap that belongs to the version of the Action.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "./run.js";

const SOURCE = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = process.platform === "win32" ? "lodemap.exe" : "lodemap";

/** Puts it in an empty folder, and gives its path. @param {string} folder */
export async function install(folder) {
  return (await download(folder)) ?? build(folder);
}

/** Null if the Action's ref is no release, or that has nothing for this system. @param {string} folder */
async function download(folder) {
  const { GITHUB_SERVER_URL: server, GITHUB_ACTION_REPOSITORY: repository, GITHUB_ACTION_REF: tag } = process.env;
  /** @type {{ target: string, os: string, cpu: string }[]} */
  const platforms = JSON.parse(readFileSync(join(SOURCE, "packaging/platforms.json"), "utf8"));
  const target = platforms.find(({ os, cpu }) => os === process.platform && cpu === process.arch)?.target;
  if (!target || !repository || !/^v\d+\.\d+\.\d+$/.test(tag ?? "")) return null;

  const name = `lodemap-${tag}-${target}`;
  const response = await fetch(`${server}/${repository}/releases/download/${tag}/${name}.tar.gz`);
  if (!response.ok) return null;
  writeFileSync(join(folder, "release.tar.gz"), Buffer.from(await response.arrayBuffer()));
  run("tar", ["xzf", "release.tar.gz"], { cwd: folder });
  return join(folder, name, BINARY);
}

/** @param {string} folder */
function build(folder) {
  console.log("No release was found for this ref and system, so lodemap is built. That takes some minutes.");
  // In the checkout, cargo and rustup would obey the pull request's settings.
  run("cargo", ["install", "--quiet", "--locked", "--path", ".", "--root", folder], { cwd: SOURCE });
  return join(folder, "bin", BINARY);
}
