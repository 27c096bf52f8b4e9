// Which lines are list items, and which item each one is under.

import { ORDINAL } from "./signs.js";

const BULLETS = ["-", "*", "+", "•", "◦", "▪", "●"];
const STEP = 2;
const CODE = 4;
const MAX_DEPTH = 40;
/** By their names as the `type` of a list. */
const LABELS = new Map([
  ["a", [..."abcdefghijklmnopqrstuvwxyz"]],
  ["A", [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"]],
  ["i", "i ii iii iv v vi vii viii ix x xi xii".split(" ")],
]);
/** With no indent to tell, a later kind is under an earlier one, and a bullet under any. */
const RANKS = ["1", "A", "a", "i"];

/**
 * @typedef {object} Item
 * @property {string} kind A bullet, or one of `RANKS`.
 * @property {number} number
 * @property {string} marker As CommonMark spells it, with its space.
 * @property {string} text
 * @property {number} width Of the marker and its spaces, as written.
 */

export class Lists {
  /** @type {(Item & {indent: number, written: number, meant: number})[]} Outermost first. */
  #open = [];

  get isEmpty() {
    return this.#open.length === 0;
  }

  /** @param {string} bullet */
  hasBullet(bullet) {
    return this.#open.some((open) => open.kind === bullet);
  }

  /** @param {number} indent */
  isCode(indent) {
    const parent = this.#open.findLast((open) => indent >= open.indent + STEP);
    return indent >= (parent?.written ?? 0) + CODE;
  }

  /**
   * @param {string} line
   * @returns {Item | null}
   */
  item(line) {
    const [start, word] = /^([^ \t]*)[ \t]*/.exec(line) ?? ["", ""];
    const text = line.slice(start.length);
    const found = { text, width: Math.max(start.length, word.length + 1), number: 0 };
    const digits = ORDINAL.exec(line)?.[1];
    if (digits) {
      const number = Number(digits);
      const countsOn = this.#open.some((open) => open.kind === "1" && open.number === number - 1);
      const isItem = digits === "0" || (digits[0] !== "0" && (digits.length <= 3 || countsOn));
      if (!isItem || ORDINAL.test(text)) return null;
      return { ...found, kind: "1", number, marker: `${word} ` };
    }
    if (BULLETS.includes(word)) {
      if (line.replaceAll(word, "").trim() === "") return null;
      return { ...found, kind: word, marker: "*+".includes(word) ? `${word} ` : "- " };
    }
    const label = /^\((.*)\)$/.exec(word)?.[1] ?? /^(.*)[.)]$/.exec(word)?.[1];
    if (!label || !text || this.isEmpty) return null;
    const first = [...LABELS.keys()].map((kind) => ({ kind, number: 0 }));
    const last = [...this.#open.toReversed(), ...first].find(
      ({ kind, number }) => LABELS.get(kind)?.[number] === label,
    );
    if (!last) return null;
    return { ...found, kind: last.kind, number: last.number + 1, marker: `${last.number + 1}. ` };
  }

  /**
   * The indent that makes CommonMark nest the item as it was meant.
   * @param {Item} item
   * @param {number} indent
   * @param {boolean} afterBlank
   */
  open(item, indent, afterBlank) {
    const place = this.#open.findLastIndex((open) => {
      const isBelow = indent > open.indent || (indent === open.indent && !afterBlank);
      return indent >= open.indent + STEP || (isBelow && rank(item) > rank(open));
    });
    this.#open.length = place + 1;
    const meant = this.#open.at(-1)?.meant ?? (indent < CODE ? indent : 0);
    if (this.#open.length === MAX_DEPTH) return Math.max(meant, indent);
    const columns = { written: indent + item.width, meant: meant + item.marker.length };
    this.#open.push({ ...item, indent, ...columns });
    return meant;
  }

  /**
   * The same for a line that is no item.
   * @param {number} indent
   */
  place(indent) {
    this.#open.length = this.#open.findLastIndex((open) => indent >= open.indent + STEP) + 1;
    const parent = this.#open.at(-1);
    return parent ? parent.meant + Math.max(indent - parent.written, 0) : indent;
  }
}

/** @param {Item} item */
export function isLettered(item) {
  return LABELS.has(item.kind);
}

/** @param {Item} item */
function rank({ kind }) {
  return RANKS.includes(kind) ? RANKS.indexOf(kind) : RANKS.length;
}
