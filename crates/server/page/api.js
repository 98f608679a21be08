// Asking the server, as the bearer of the token that this tab carries.

import { current } from "./route.js";

export class Refusal extends Error {
  /** @param {{code: string, message: string, next: string, candidates?: string[], steps?: Step[]}} error */
  constructor({ code, message, next, candidates = [], steps = [] }) {
    super(message);
    this.code = code;
    this.next = next;
    this.candidates = candidates;
    this.steps = steps;
  }
}

/** It is not read from storage for each request, since another tab may have put someone else's there. */
let carried = "";

/** @param {string} token */
export function carry(token) {
  carried = token;
}

/**
 * @param {string} name A tool, or a person's command.
 * @param {Record<string, unknown>} [keys]
 */
export function ask(name, keys = {}) {
  const { root, all } = current().given;
  return post(carried, name, { root, budget: 0, ...keys, ...(all && { limit: 0 }) });
}

/** @param {string} token @returns {Promise<Session>} */
export function sessionOf(token) {
  return post(token, "session", {});
}

/** @param {unknown} error */
export function isDeadToken(error) {
  return error instanceof Refusal && error.code === "UNAUTHENTICATED";
}

/** @param {string} token @param {string} name @param {object} keys @returns {Promise<any>} */
async function post(token, name, keys) {
  const answer = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(keys),
  })
    .then((response) => response.json())
    .catch(() => ({
      error: { code: "NO_ANSWER", message: "the server did not answer", next: "check that `lodemap serve` is running" },
    }));
  if (answer.error) throw new Refusal(answer.error);
  return answer;
}
