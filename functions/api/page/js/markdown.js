// Markdown as elements. The parser's tokens are read directly, so no markup is ever parsed.

import MarkdownIt from "../vendor/markdown-it.js";
import { element, outsideLink } from "./dom.js";
import { say } from "./words.js";

/** @import {Token} from "../vendor/markdown-it.js" */

const CITATION = /\[\^(\d{1,9})\]/y;
/** The page's own headings are above these. */
const TOP_HEADING = 3;

const parser = new MarkdownIt({ html: false, linkify: true });
parser.inline.ruler.before("link", "citation", (state, silent) => {
  CITATION.lastIndex = state.pos;
  const found = CITATION.exec(state.src);
  if (!found) return false;
  if (!silent) state.push("citation", "", 0).content = found[1];
  state.pos += found[0].length;
  return true;
});

/**
 * @param {string} markdown
 * @param {Map<number, Source>} sources
 */
export function render(markdown, sources) {
  const root = element("div");
  build(root, parser.parse(markdown, {}), sources);
  return [...root.children];
}

/**
 * @param {Element} root
 * @param {Token[]} tokens
 * @param {Map<number, Source>} sources
 */
function build(root, tokens, sources) {
  const open = [root];
  for (const token of tokens) {
    const parent = open[open.length - 1];
    if (token.hidden) continue;
    if (token.nesting === -1) open.pop();
    else if (token.nesting === 1) open.push(container(token, parent));
    else if (token.type === "inline") build(parent, token.children ?? [], sources);
    else parent.append(leaf(token, sources));
  }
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
    case "ordered_list_open":
      return parent.appendChild(element("ol", { start: Number(token.attrGet("start") ?? 1) }));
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
  switch (token.type) {
    case "citation":
      return citation(sources.get(Number(token.content))) ?? `[^${token.content}]`;
    case "code_inline":
      return element("code", {}, token.content);
    case "code_block":
    case "fence":
      return element("pre", { tabIndex: 0 }, element("code", {}, token.content));
    case "hardbreak":
    case "softbreak":
      return element("br");
    case "hr":
      return element("hr");
    // Loading a picture would tell its host whatever the model put in the address.
    case "image":
      return outsideLink(
        String(token.attrGet("src")),
        token.content || String(token.attrGet("src")),
      );
    default:
      return token.content;
  }
}

/** @param {Source | undefined} source */
function citation(source) {
  if (!source) return null;
  const title = `${say("source")} ${source.source}: ${source.title || source.url}`;
  const link = outsideLink(source.url, String(source.source));
  return Object.assign(link, { className: "citation", title, ariaLabel: title });
}
