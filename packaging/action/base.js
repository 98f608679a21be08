// Finding the commit that a change starts from, in a checkout that may hold only its last commit.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { run } from "./run.js";

/** The last is git's number for all of the history. */
const DEPTHS = [32, 512, 2 ** 31 - 1];

/**
 * @typedef {object} Event
 * @property {{ base: { sha: string }, head: { sha: string } }} [pull_request]
 * @property {{ base_sha: string }} [merge_group]
 * @property {string} [before]
 * @property {{ default_branch: string }} [repository]
 */

/** @param {string} root @param {string} asked The input `base`. @param {Event} event */
export function mergeBase(root, asked, event) {
  if (!existsSync(root)) throw new Error(`there is no folder ${root}: check the input \`root\``);
  const clone = new Clone(root);
  const head = clone.git("rev-parse", "HEAD");
  const request = event.pull_request;
  const parents = clone.parents(head);
  // By default a pull request is checked out as merged, into a base that may be newer than the event's.
  const isMerged = parents.length === 2 && parents[1] === request?.head.sha;
  if (isMerged && !asked) return clone.withParents(head)[0];

  // Under `pull_request_target`, the default checkout is the base, in which nothing would be broken.
  if (request && !isMerged && clone.mergeBase(head, request.head.sha) !== request.head.sha) {
    throw new Error("the checkout lacks the pull request's head: give that to actions/checkout as `ref`");
  }
  return clone.mergeBase(head, asked || baseOf(event));
}

/** @param {Event} event */
function baseOf({ pull_request, merge_group, before, repository }) {
  // A push that makes a branch has zeros for the commit before it.
  const pushedOnto = before && /^0+$/.test(before) ? repository?.default_branch : before;
  const base = pull_request?.base.sha ?? merge_group?.base_sha ?? pushedOnto;
  if (!base) throw new Error("this event has no base: give the input `base`");
  return base;
}

class Clone {
  /** @param {string} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {string[]} args */
  git(...args) {
    return run("git", args, { cwd: this.root }).stdout.trim();
  }

  /** For a command that says no by its status. @param {string[]} args */
  find(...args) {
    return run("git", args, { cwd: this.root, allowed: [0, 1] }).stdout.trim();
  }

  /** A shallow clone hides them from all but the object itself. @param {string} commit */
  parents(commit) {
    const [header] = this.git("cat-file", "commit", commit).split("\n\n");
    return [...header.matchAll(/^parent (\w+)$/gm)].map((line) => line[1]);
  }

  /** Its parents, which are fetched if need be. @param {string} commit */
  withParents(commit) {
    if (this.boundary().has(commit)) this.fetch(2, commit);
    return this.parents(commit);
  }

  /** The commits whose parents were not fetched. */
  boundary() {
    const file = resolve(this.root, this.git("rev-parse", "--git-path", "shallow"));
    return new Set(existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  }

  /** @param {string} head @param {string} name */
  mergeBase(head, name) {
    const base = this.commit(name);
    for (const depth of DEPTHS) {
      const found = this.sureMergeBase(head, base);
      if (found) return found;
      if (this.boundary().size === 0) break;
      this.fetch(depth, head, base);
    }
    const found = this.find("merge-base", head, base);
    if (!found) throw new Error(`${name} and the checkout have no common ancestor: check the input \`base\``);
    return found;
  }

  /** One that a longer history cannot overturn. @param {string} head @param {string} base */
  sureMergeBase(head, base) {
    const found = this.find("merge-base", head, base);
    const boundary = this.boundary();
    const later = found && this.git("rev-list", head, base, `^${found}`);
    return found && !later.split("\n").some((commit) => boundary.has(commit)) ? found : null;
  }

  /** The commit of a name, which is fetched if need be. @param {string} name */
  commit(name) {
    if (/^HEAD[~^]/.test(name) && this.boundary().size > 0) this.fetch(DEPTHS[1], this.git("rev-parse", "HEAD"));
    const known = [`origin/${name}`, name]
      .map((spelt) => this.find("rev-parse", "--verify", "--quiet", "--end-of-options", `${spelt}^{commit}`))
      .find(Boolean);
    if (known) return known;
    if (/^[-+^]|[:*]/.test(name)) throw new Error(`${name} is no branch, tag or commit: check the input \`base\``);
    this.fetch(1, name.replace(/^origin\//, ""));
    return this.git("rev-parse", "FETCH_HEAD^{commit}");
  }

  /** A whole clone stays whole. @param {number} depth @param {string[]} names */
  fetch(depth, ...names) {
    const limit = this.boundary().size > 0 ? [`--depth=${depth}`] : [];
    try {
      this.git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...limit, "origin", ...names);
    } catch (error) {
      const mend = "check the input `base`, or give actions/checkout `fetch-depth: 0`";
      throw new Error(`${/** @type {Error} */ (error).message}\nnext: ${mend}`);
    }
  }
}
