// The address holds all that chooses what is shown, and never the token, so any address can be shared.

/** @typedef {Record<string, string | undefined>} Parameters */

export function current() {
  const [, view, query] = location.hash.match(/^#\/(\w+)\??(.*)$/s) ?? [];
  return { view: view ?? "map", /** @type {Parameters} */ given: Object.fromEntries(new URLSearchParams(query)) };
}

/** An address in the same root. @param {string} view @param {Parameters} [parameters] */
export function link(view, parameters = {}) {
  const pairs = Object.entries({ root: current().given.root, ...parameters }).filter(([, value]) => value);
  const query = String(new URLSearchParams(/** @type {string[][]} */ (pairs)));
  return `#/${view}${query && "?"}${query.replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** This address, with some parameters changed. @param {Parameters} parameters */
export function amended(parameters) {
  const { view, given } = current();
  return link(view, { ...given, ...parameters });
}

/** Shows an address, afresh if it is this one. @param {string} address */
export function go(address) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/**
 * @param {string} target A symbol's id, or the path of a file or a folder.
 * @param {number} [line] One of its lines, to be brought into sight.
 */
export function place(target, line) {
  // The id of a route may end in a slash too.
  const isFolder = target.endsWith("/") && !target.includes("::");
  return link(isFolder ? "map" : "code", { target, line: line?.toString() });
}
