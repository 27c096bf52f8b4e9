// What a source leads to: a page opens in a tab, a file in the panel, and a calculation nowhere.

import { openFile } from "./address.js";
import { element, outsideLink } from "./dom.js";

/**
 * @param {Source} source
 * @param {Node | string} content
 * @returns {HTMLElement}
 */
export function sourceLink(source, content) {
  const id = /^file:(\w+)$/.exec(source.url)?.[1];
  if (id) return element("button", { onclick: () => openFile(id) }, content);
  if (source.url.startsWith("calculation:")) return element("span", { role: "note" }, content);
  return outsideLink(source.url, content);
}
