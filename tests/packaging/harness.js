// Scratch repositories for the tests of the Action, the hooks and the launcher, with the binary that $LODEMAP names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

assert(process.env.LODEMAP, "set LODEMAP to the binary, or run tests/run");
export const LODEMAP = resolve(process.env.LODEMAP);
export const SOURCE = resolve(import.meta.dirname, "../..");

export const SHOP = {
  "tax.py": "def rate(country):\n    return 19\n",
  "cart.py": "from tax import rate\n\ndef total(price):\n    return price * rate('de')\n",
  "tests/test_cart.py": "from cart import total\n\ndef test_total():\n    assert total(1)\n\ndef test_other(): ...\n",
};
export const BREAK = { "tax.py": "def rate(country, year):\n    return 19\n" };

/** A folder that lasts for one test, with a home of its own. */
export class Scratch {
  /** @param {import("node:test").TestContext} t */
  constructor(t) {
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), "lodemap-")));
    t.after(() => rmSync(this.folder, { recursive: true }));
    this.env = { PATH: process.env.PATH, HOME: join(this.folder, "home"), GIT_CONFIG_NOSYSTEM: "1" };
    this.write("home", { ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n" });
  }

  /** @param {string} folder @param {Record<string, string>} files */
  write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
      const path = join(this.folder, folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }

  /** @param {string} folder @param {string[]} args */
  git(folder, ...args) {
    const cwd = join(this.folder, folder);
    mkdirSync(cwd, { recursive: true });
    return execFileSync("git", args, { cwd, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** @param {string} folder @param {Record<string, string>} files */
  commit(folder, files) {
    this.git(folder, "init", "--initial-branch=main");
    this.write(folder, files);
    this.git(folder, "add", "--all");
    this.git(folder, "commit", "--allow-empty", "--message=work");
    return this.git(folder, "rev-parse", "HEAD");
  }
}
