// How far each entry of the history was scrolled. The browser would restore that before the view has its answer.

/** What scrolls by itself inside a view. */
const PANES = ".rows, .source, .records .card";

/** The entry whose view is on the screen. */
let shown = "";

history.scrollRestoration = "manual";

/** To be called before the view leaves the screen. */
export function rememberScroll() {
  if (shown) sessionStorage.setItem(shown, JSON.stringify(panes().map((pane) => [pane.scrollLeft, pane.scrollTop])));
  shown = "";
}

/** Returns whether this entry has been shown before. */
export function restoreScroll() {
  if (!history.state) history.replaceState(`scroll-${Math.random()}`, "");
  shown = history.state;
  /** @type {[number, number][]} */
  const offsets = JSON.parse(sessionStorage.getItem(shown) ?? "[]");
  const all = panes();
  for (const [index, [left, top]] of offsets.entries()) all[index]?.scrollTo(left, top);
  return offsets.length > 0;
}

function panes() {
  return [document.documentElement, ...document.querySelectorAll(PANES)];
}
