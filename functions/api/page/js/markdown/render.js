// Markdown as elements. The parser's tokens are read directly, so no markup is ever parsed.

import { element, outsideLink } from "../core/dom.js";
import { sourceLink } from "../core/source.js";
import { say } from "../core/words.js";
import { chartView } from "./chart.js";
import { shown, tokenize } from "./tokens.js";

/** @import {Token} from "../../vendor/markdown-it.js" */

/** The page's own headings are above these. */
const TOP_HEADING = 3;
const TASK = /^\[([ xX])\](\s+|$)/;

/**
 * @param {string} markdown
 * @param {Map<number, Source>} sources
 */
export function render(markdown, sources) {
  const root = element("div");
  const { tokens, lettered } = tokenize(markdown, (number) => sources.has(number));
  build(root, withoutSourceList(tokens), sources, lettered);
  for (const list of root.querySelectorAll("ol")) countUpOnes(list);
  // A screen reader would announce a title that is not there.
  for (const title of root.querySelectorAll("th:empty")) title.replaceWith(element("td"));
  return [...root.children];
}

/**
 * @param {string} markdown
 * @param {Source[]} sources
 */
export function citedIn(markdown, sources) {
  const { tokens } = tokenize(markdown, (number) => sources.some((it) => it.source === number));
  const marks = tokens.flatMap((token) => token.children ?? []);
  const cited = new Set(marks.filter((it) => it.type === "citation").map((it) => it.content));
  return sources.filter(({ source }) => cited.has(String(source)));
}

/**
 * The heading over closing definitions of sources goes with them.
 * @param {Token[]} tokens
 */
function withoutSourceList(tokens) {
  let end = tokens.findLastIndex((token) => token.type !== "source_definition") + 1;
  if (end === tokens.length) return tokens;
  const isHeading = end > 3 && tokens[end - 1].type === "heading_close";
  if (isHeading && !/\p{Alphabetic}\P{Alphabetic}*\d/u.test(tokens[end - 2].content)) end -= 3;
  return tokens.slice(0, tokens[end - 1]?.type === "hr" ? end - 1 : end);
}

/** @param {HTMLOListElement} list */
function countUpOnes(list) {
  const items = [...list.children].filter((item) => item instanceof HTMLLIElement);
  if (items.every((item) => item.value === 1)) {
    for (const [index, item] of items.entries()) item.value = item.className ? 1 : index + 1;
  }
  list.classList.toggle(
    "long",
    items.some((item) => item.value > 9),
  );
}

/**
 * @param {Element} root
 * @param {Token[]} tokens
 * @param {Map<number, Source>} sources
 * @param {Map<number, string>} lettered
 */
function build(root, tokens, sources, lettered) {
  const open = [root];
  for (const [index, token] of tokens.entries()) {
    const parent = open[open.length - 1];
    if (token.hidden) continue;
    if (token.nesting === -1) open.pop();
    else if (token.type === "list_item_open") open.push(parent.appendChild(item(token, lettered)));
    else if (token.nesting === 1) open.push(container(token, parent));
    else if (token.type === "inline") {
      if (tokens[index - 2]?.type === "list_item_open") markTask(token, parent);
      build(parent, token.children ?? [], sources, lettered);
    } else parent.append(leaf(token, sources));
  }
}

/**
 * With the number that was written, where a browser would count.
 * @param {Token} token
 * @param {Map<number, string>} lettered
 */
function item(token, lettered) {
  const type = lettered.get(token.map?.[0] ?? -1);
  const className = { a: "lower", A: "upper", i: "roman" }[type ?? ""];
  return element("li", {
    ...(token.info && { value: Number(token.info) }),
    ...(className && { className }),
  });
}

/**
 * @param {Token} inline The first text of an item.
 * @param {Element} parent
 */
function markTask(inline, parent) {
  const [first, state] = [inline.children?.[0], TASK.exec(inline.content)?.[1]];
  if (!state || first?.type !== "text") return;
  first.content = first.content.replace(TASK, "");
  parent.append(element("span", { className: "task" }, state === " " ? "☐ " : "☑ "));
}

/**
 * @param {Token} token
 * @param {Element} parent
 * @returns {Element}
 */
function container(token, parent) {
  switch (token.type) {
    case "link_open":
      return parent.appendChild(outsideLink(String(token.attrGet("href"))));
    case "heading_open": {
      const level = Math.min(Math.max(Number(token.tag[1]) + 1, TOP_HEADING), 6);
      return parent.appendChild(document.createElement(`h${level}`));
    }
    case "table_open": {
      const frame = { className: "table", tabIndex: 0, role: "group", ariaLabel: say("table") };
      return parent.appendChild(element("div", frame)).appendChild(element("table"));
    }
  }
  const made = parent.appendChild(document.createElement(token.tag));
  const alignment = /right|center/.exec(String(token.attrGet("style")));
  if (alignment) made.className = alignment[0];
  return made;
}

/**
 * @param {Token} token
 * @param {Map<number, Source>} sources
 * @returns {Node | string}
 */
function leaf(token, sources) {
  const content = shown(token.content);
  switch (token.type) {
    case "citation":
      return citation(sources.get(Number(content))) ?? `[^${content}]`;
    case "note":
      return element("sup", {}, `[${content}]`);
    case "code_inline":
      return element("code", {}, content);
    case "code_block":
    case "fence": {
      const chart = token.info.trim().toLowerCase() === "chart" && chartView(content);
      return chart || element("pre", { tabIndex: 0 }, element("code", {}, content));
    }
    case "hardbreak":
    case "softbreak":
      return element("br");
    case "hr":
      return element("hr");
    // Loading a picture would tell its host whatever the model put in the address.
    case "image":
      return outsideLink(String(token.attrGet("src")), content || String(token.attrGet("src")));
    default:
      return content;
  }
}

/** @param {Source | undefined} source */
function citation(source) {
  if (!source) return null;
  const title = `${say("source")} ${source.source}: ${source.title || source.url}`;
  const link = sourceLink(source, String(source.source));
  return Object.assign(link, { className: "citation", title, ariaLabel: title });
}
