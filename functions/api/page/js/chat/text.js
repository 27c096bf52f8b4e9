// One message's Markdown, which may still be growing.

import { arrange, element } from "../core/dom.js";
import { render } from "../markdown/render.js";

/** A shorter end is read again whole at each change. */
const MIN_PART_LENGTH = 2000;
/** After a blank line, a heading or a word that is no list's marker begins a block of its own. */
const FRESH_START = /\n\n(?=#{1,6} |\p{L}+[ ,'’])/gu;
const FENCE = /^\s*(```|~~~)/gm;

export class TextView {
  root = element("div", { className: "markdown", dir: "auto" });
  /** @type {Element[]} The blocks that more text can no longer change. */
  #settled = [];
  #settledLength = 0;
  #drawnFrom = "";
  #knownCount = 0;

  /**
   * While it grows only its end is read, so a long answer costs no more for each word than a short one.
   * @param {string} text
   * @param {Map<number, Source>} sources
   * @param {boolean} isGrowing
   */
  update(text, sources, isGrowing) {
    const settled = text.slice(0, this.#settledLength);
    // The whole has the last word, since a footnote at its end can change its start.
    if (settled && (!isGrowing || countKnown(settled, sources) !== this.#knownCount)) {
      [this.#settled, this.#settledLength, this.#drawnFrom] = [[], 0, ""];
    }
    const state = `${text.length} ${countKnown(text, sources)}`;
    if (state === this.#drawnFrom) return;
    this.#drawnFrom = state;
    const old = [...this.root.children];
    /** @param {string} markdown */
    const blocksOf = (markdown) =>
      render(markdown, sources).map((block, index) => {
        const before = old[this.#settled.length + index];
        return before?.isEqualNode(block) ? before : block;
      });
    const part = isGrowing ? finishedPart(text.slice(this.#settledLength)) : "";
    if (part) {
      this.#settled = this.#settled.concat(blocksOf(part));
      this.#settledLength += part.length;
      this.#knownCount = countKnown(text.slice(0, this.#settledLength), sources);
    }
    arrange(this.root, this.#settled.concat(blocksOf(text.slice(this.#settledLength))));
  }
}

/** @param {string} rest */
function finishedPart(rest) {
  if (rest.length < MIN_PART_LENGTH) return "";
  const part = rest.slice(0, [...rest.matchAll(FRESH_START)].at(-1)?.index ?? 0);
  return (part.match(FENCE)?.length ?? 0) % 2 === 0 ? part : "";
}

/**
 * Changes only when this text would be drawn otherwise, which a new source seldom does.
 * @param {string} text
 * @param {Map<number, Source>} sources
 */
function countKnown(text, sources) {
  return (text.match(/\d+(?=[\]】,†])/g) ?? []).filter((number) => sources.has(Number(number)))
    .length;
}
