// For record_node.py: the project's own Jest environment, which also logs the functions that each test calls.
// It is CommonJS, which every version of Jest can load.

const fs = require("node:fs");

const { RECORD_BASE_ENVIRONMENT = "", RECORD_LOG = "" } = process.env;
const base = require(RECORD_BASE_ENVIRONMENT);

/** @typedef {{ name: string, parent?: Scope }} Scope A test or a `describe` block. The outermost is the file. */

module.exports = class extends (base.default ?? base) {
  /** @param {unknown} config @param {{ testPath: string }} context */
  constructor(config, context) {
    super(config, context);
    this.testPath = context.testPath;
    /** @type {Map<Scope | undefined, Set<number>>} */
    this.calls = new Map();
    /** @type {Scope[]} */
    this.finished = [];
    /** What is running. Nothing is while the file and its imports load. @type {Scope | undefined} */
    this.scope = undefined;
    this.global.recordCall = (/** @type {number} */ number) => {
      this.calls.set(this.scope, (this.calls.get(this.scope) ?? new Set()).add(number));
    };
  }

  /** @param {{ name: string, test: Scope, describeBlock: Scope }} event @param {unknown} state */
  async handleTestEvent(event, state) {
    await super.handleTestEvent?.(event, state);
    if (event.name === "run_describe_start") this.scope = event.describeBlock;
    if (event.name === "run_describe_finish") this.scope = event.describeBlock.parent;
    if (event.name === "test_start") this.scope = event.test;
    if (["test_done", "test_skip", "test_todo"].includes(event.name)) this.scope = event.test.parent;
    if (event.name === "test_done") this.finished.push(event.test);
    if (event.name === "run_finish") for (const test of this.finished) this.log(test);
  }

  /** The `beforeAll` and `afterAll` of a block count for every test in it. @param {Scope} test */
  log(test) {
    const scopes = [test];
    while (scopes[0].parent) scopes.unshift(scopes[0].parent);
    const titles = scopes.slice(1).map((scope) => scope.name);
    const functions = scopes.flatMap((scope) => [...(this.calls.get(scope) ?? [])]);
    fs.appendFileSync(RECORD_LOG, `${JSON.stringify({ file: this.testPath, titles, functions })}\n`);
  }
};
