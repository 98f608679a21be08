// Markdown as elements. Marked only splits the text into tokens: it never touches the page.
//
// A person decides on these texts, and an agent reads them raw. So every word of one is shown, markup stays text, and
// nothing is fetched.

import { h } from "./dom.js";
import { Marked } from "./vendor/marked.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./vendor/marked.js").Token} Token */
/** @typedef {import("./vendor/marked.js").MarkedToken} KnownToken */

/** Longer texts are shown plain, since a hostile one could hold up the page. */
const MAX_PARSED = 100_000;
/** The page has the first two levels. */
const HEADINGS = /** @type {const} */ (["h3", "h4", "h5", "h6"]);
const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i;

const unknown = () => undefined;
// A single `~` is more often "about" or a home folder than a stroke.
const marked = new Marked({ tokenizer: { html: unknown, tag: unknown, def: unknown, del: unknown } });

/** A whole text, with its paragraphs, lists, tables and code. @param {string} text */
export function markdown(text) {
  return h("div", "markdown", parsed(text, (text) => marked.lexer(text).map(block)) ?? plain(text));
}

/** A line with its code and emphasis, and with no links, so that it can stand inside one. @param {string} text */
export function phrase(text) {
  return parsed(text, (text) => spans(marked.Lexer.lexInline(text, marked.defaults), written)) ?? text;
}

/** @param {string} text @param {(text: string) => Child} parse */
function parsed(text, parse) {
  try {
    return text.length <= MAX_PARSED ? parse(text) : null;
  } catch {
    // Nesting without end overflows the stack.
    return null;
  }
}

/** @param {string} text */
function plain(text) {
  return h("p", "prose", text);
}

/** @param {Token} any @returns {Child} */
function block(any) {
  const token = /** @type {KnownToken} */ (any);
  switch (token.type) {
    case "space":
      return null;
    case "hr":
      return h("hr");
    case "blockquote":
      return h("blockquote", {}, token.tokens.map(block));
    case "list": {
      const number = (/** @type {string} */ raw) => token.ordered && Number.parseInt(raw, 10);
      const items = token.items.map((item) => h("li", { value: number(item.raw) }, item.tokens.map(block)));
      return h(token.ordered ? "ol" : "ul", {}, items);
    }
    case "checkbox":
      return token.raw;
    case "text":
      return whole(token, h("span", {}, spans(token.tokens ?? [token], linked)));
    case "paragraph":
      return whole(token, h("p", {}, spans(token.tokens, linked)));
    case "heading":
      return whole(token, h(HEADINGS[token.depth - 1] ?? "h6", {}, spans(token.tokens, linked)));
    case "code":
      return whole(token, h("pre", {}, token.lang && h("small", {}, token.lang), h("code", {}, token.text)));
    case "table": {
      const row = (/** @type {typeof token.header} */ cells) =>
        h(
          "tr",
          {},
          cells.map((cell) => h(cell.header ? "th" : "td", {}, spans(cell.tokens, linked))),
        );
      return whole(token, h("table", {}, [token.header, ...token.rows].map(row)));
    }
    default:
      return plain(token.raw);
  }
}

/**
 * The element, or the text as it was written if the element lacks some of it, as it does a row's surplus cells.
 * @param {Token} token @param {HTMLElement} element
 */
function whole({ raw }, element) {
  const letters = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  return letters(element.textContent ?? "").length >= letters(raw).length ? element : plain(raw.trimEnd());
}

/** @param {Token[]} tokens @param {(href: string, label: Child) => Child} link @returns {Child} */
function spans(tokens, link) {
  return /** @type {KnownToken[]} */ (tokens).map((token, at) => {
    switch (token.type) {
      case "codespan":
        return h("code", {}, token.text);
      case "br":
        return h("br");
      case "strong":
      case "em":
        return isCode(token.raw, tokens[at - 1]?.raw) ? token.raw : h(token.type, {}, spans(token.tokens, link));
      case "link":
      case "image":
        if (!/^!?\[/.test(token.raw)) return link(token.href, token.text);
        return [link(token.href, spans(token.tokens, written)), h("span", "muted", ` (${destination(token)})`)];
      // A backslash is kept, since in these texts it is mostly part of a pattern or a path.
      default:
        return token.raw;
    }
  });
}

/** Whether what reads as emphasis is a name such as `__init__`, or part of a product or a glob. @param {string} raw */
function isCode(raw, before = "") {
  return /^__\w+__$|^\*+[/.]|\/\*+$/.test(raw) || /[\w/*]$/.test(before);
}

/** @param {{href: string, title?: string | null}} link */
function destination({ href, title }) {
  return title ? `${href} ${title}` : href;
}

/** @param {string} href @param {Child} label */
function linked(href, label) {
  return WEB_ADDRESS.test(href) ? h("a", { href, target: "_blank", rel: "noopener noreferrer" }, label) : label;
}

/** @param {string} _href @param {Child} label */
function written(_href, label) {
  return label;
}
