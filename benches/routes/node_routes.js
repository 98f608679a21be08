// Prints the routes of an Express 4 or NestJS application when it starts to listen, and ends it:
// `node --import ./node_routes.js ENTRY.js`, in the application's root. Compile TypeScript in place first.

import fs from "node:fs";
import { Session } from "node:inspector";
import { createRequire } from "node:module";
import net from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = process.cwd();
const load = createRequire(path.join(root, "package.json"));
const session = new Session();
/** @type {Map<string, string>} */
const scripts = new Map();
session.connect();
session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));

/** @type {() => void} */
const printRoutes = fs.existsSync(path.join(root, "node_modules/@nestjs/core")) ? watchNest() : watchExpress();
net.Server.prototype.listen = () => {
  session.post("Debugger.enable");
  printRoutes();
  process.exit(0);
};

function watchExpress() {
  const express = load("express");
  /** @type {any} */
  let application;
  const { listen } = express.application;
  express.application.listen = function (/** @type {unknown[]} */ ...parameters) {
    application = this;
    return listen.apply(this, parameters);
  };
  // A layer keeps its prefix only as a regular expression.
  const { use } = express.Router;
  express.Router.use = function (/** @type {unknown[]} */ ...parameters) {
    const known = this.stack.length;
    use.apply(this, parameters);
    for (const layer of this.stack.slice(known)) layer.prefix = typeof parameters[0] === "string" ? parameters[0] : "";
    return this;
  };
  return () => printRouter(application._router, "");
}

/** @param {any} router @param {string} prefix */
function printRouter(router, prefix) {
  for (const { route, handle, prefix: inner } of router.stack) {
    if (handle.stack) printRouter(handle, `${prefix}/${inner}`);
    if (!route) continue;
    // The last function for a method is its handler, and those before it are middleware.
    const handlers = new Map(route.stack.map((/** @type {any} */ layer) => [layer.method, layer.handle]));
    for (const [method, handler] of handlers) {
      for (const pattern of [route.path].flat()) print(method, `${prefix}/${pattern}`, exportedId(handler));
    }
  }
}

/** Nest hands Express a proxy for each method of a controller, so note whose turn it is. */
function watchNest() {
  load("reflect-metadata");
  const { RouterExplorer } = load("@nestjs/core/router/router-explorer");
  const { ExpressAdapter } = load("@nestjs/platform-express");
  /** @type {{ method: string, pattern: string, callback: Function, name: string }[]} */
  const routes = [];
  /** @type {{ callback: Function, name: string } | undefined} */
  let current;
  const { applyCallbackToRouter } = RouterExplorer.prototype;
  RouterExplorer.prototype.applyCallbackToRouter = function (/** @type {any[]} */ ...parameters) {
    const [, { methodName }, { metatype }] = parameters;
    let owner = metatype.prototype;
    while (!Object.hasOwn(owner, methodName)) owner = Object.getPrototypeOf(owner);
    current = { callback: owner.constructor, name: `${owner.constructor.name}.${methodName}` };
    applyCallbackToRouter.apply(this, parameters);
    current = undefined;
  };
  for (const method of ["get", "head", "post", "put", "patch", "delete", "options", "all"]) {
    const register = ExpressAdapter.prototype[method];
    ExpressAdapter.prototype[method] = function (/** @type {any[]} */ ...parameters) {
      if (current) routes.push({ method, pattern: parameters[0], ...current });
      return register.apply(this, parameters);
    };
  }
  return () => {
    for (const { method, pattern, callback, name } of routes) {
      const file = fileOf(callback);
      print(method, pattern, file && `${file}::${name}`);
    }
  };
}

/** A handler that a wrapper made has neither a name nor a place of its own, so look at who exports it. */
function exportedId(/** @type {Function} */ handler) {
  // A module's children are listed after it, and the innermost exporter is the one that defines it.
  for (const [file, module] of Object.entries(load.cache).reverse()) {
    const source = sourceOf(file);
    const entry = source && Object.entries(module?.exports ?? {}).find(([, value]) => value === handler);
    if (entry) return `${source}::${entry[0]}`;
  }
  const file = fileOf(handler);
  return file && handler.name ? `${file}::${handler.name}` : file;
}

/** @param {Function} subject */
function fileOf(subject) {
  let url = "";
  Object.assign(globalThis, { subject });
  // A session on the same thread answers at once.
  session.post("Runtime.evaluate", { expression: "subject" }, (_, { result }) => {
    session.post("Runtime.getProperties", { objectId: result.objectId ?? "" }, (_, { internalProperties }) => {
      const location = internalProperties?.find(({ name }) => name === "[[FunctionLocation]]");
      url = scripts.get(location?.value?.value.scriptId) ?? "";
    });
  });
  return url.startsWith("file:") ? sourceOf(fileURLToPath(url)) : null;
}

/** @param {string} file */
function sourceOf(file) {
  if (!file.startsWith(root) || file.includes("/node_modules/")) return null;
  const typescript = file.replace(/\.js$/, ".ts");
  return path.relative(root, fs.existsSync(typescript) ? typescript : file);
}

/** @param {string | undefined} method @param {string} pattern @param {string | null} handler */
function print(method, pattern, handler) {
  if (!handler) return;
  const segments = pattern.split("/").filter(Boolean);
  const row = {
    method: method && method !== "all" ? method.toUpperCase() : null,
    pattern: `/${segments.join("/")}`.replace(/:(\w+)/g, "{$1}").replace(/\*(\w*)/g, "{*$1}"),
    handler,
    is_slash_optional: true,
  };
  fs.writeSync(1, `${JSON.stringify(row)}\n`);
}
