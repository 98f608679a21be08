// Who is signed in. All tabs follow the token in storage, and each changes its token and its bar in one step.

import { carry, isDeadToken, sessionOf } from "./api.js";
import { drawBar } from "./bar.js";

const KEY = "token";

/** @type {{token: string, session: Session} | null} */
let bearer = null;
/** A token from a link or from the form. It takes the place of the stored one only once the server has known it. */
let offered = "";
/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/** @param {string} token */
export function offer(token) {
  offered = token.replace(/\W/g, "") || "none";
}

export function signOut() {
  localStorage.removeItem(KEY);
  become(null);
}

/** Calls `listener` when another tab signs in or out. @param {() => void} listener */
export function onOtherTab(listener) {
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && listener());
}

/**
 * The session, and what its person should be told of how it came about.
 * @param {{isStale: boolean}} known Whether the roots may have changed.
 */
export function identify({ isStale }) {
  // One at a time, so that a slow answer cannot bring back an earlier token.
  const identified = turn.then(() => identifyNow(isStale));
  turn = identified.catch(() => {});
  return identified;
}

/** @param {boolean} isStale @returns {Promise<{session?: Session, news?: "dead" | "changed"}>} */
async function identifyNow(isStale) {
  const token = offered;
  if (token) {
    const session = await sessionIfLive(token);
    if (offered === token) offered = "";
    if (session) {
      localStorage.setItem(KEY, token);
      return { session: become({ token, session }) };
    }
  }
  const stored = localStorage.getItem(KEY);
  const before = bearer;
  const known = before?.token === stored && !isStale ? before.session : null;
  const session = stored ? (known ?? (await sessionIfLive(stored))) : null;
  // Someone signed in or out meanwhile.
  if (localStorage.getItem(KEY) !== stored) return identifyNow(isStale);
  become(stored && session ? { token: stored, session } : null);
  if (!session) return { news: token || stored ? "dead" : undefined };
  return { session, news: token ? "dead" : before && before.token !== stored ? "changed" : undefined };
}

/** @param {string} token */
function sessionIfLive(token) {
  return sessionOf(token).catch((error) => (isDeadToken(error) ? null : Promise.reject(error)));
}

/** @param {typeof bearer} next */
function become(next) {
  bearer = next;
  carry(next?.token ?? "");
  drawBar(next?.session, signOut);
  return next?.session;
}
