// The many ways to cite a source, each rewritten as `[^1]`.

import { isEscaped, masked } from "./masks.js";

const MAX_RANGE = 20;
const MAX_LOOSE = 999;
const BRACKETED =
  /(<sup>\[)(.{0,120}?)\]<\/sup>|(\[)(.{0,120}?)\]|(【)(.{0,120}?)】|(［)(.{0,120}?)］/uy;
const WORD = /^(sources?|kaynak(lar)?|cite)[ :]+/i;
/** How far the text around a mark is looked at. */
const REACH = 200;

export class Citations {
  #readsBare = false;
  #sawBare = false;
  #rulesOutBare = false;

  /**
   * @param {string} text
   * @param {(number: number) => boolean} isSource
   */
  constructor(text, isSource) {
    this.isSource = isSource;
    /** The 1 of each `[text][1]`. */
    this.linkLabels = new Set(Array.from(text.matchAll(/(?<!\d)\]\[(\d*)/g), (found) => found[1]));
  }

  /** Whether the text is to be read again, with `[1]` as a citation. */
  turnToBareNumbers() {
    this.#readsBare = this.#sawBare && !this.#rulesOutBare;
    return this.#readsBare;
  }

  /** @param {string} line */
  rewrite(line) {
    let [result, done, chain] = ["", 0, -1];
    for (const { index: at } of line.matchAll(/[<[【［]/g)) {
      BRACKETED.lastIndex = at;
      const found = BRACKETED.exec(line);
      if (!found || at < done || isEscaped(line, at)) continue;
      const [opening, label] = found.slice(1).filter((part) => part !== undefined);
      const end = at + found[0].length;
      const [before, after] = [
        line.slice(Math.max(at - REACH, 0), at),
        line.slice(end, end + REACH),
      ];
      const isBare = opening === "[" && /^\d+$/.test(label);
      let meant;
      if (isBare && after[0] === "(") {
        const standsApart = /(^|\||\p{Alphabetic}[ *])[ *]*$/u.test(before);
        meant =
          label.length <= 2 &&
          !before.endsWith("!") &&
          !standsApart &&
          `[${masked("[")}${label}\\]]`;
      } else if (isBare) {
        this.#rulesOutBare ||= at === 0 || label === "0";
        chain = chain === at || endsClause(before, after) ? end : -1;
        meant = chain === end && this.#bare(label);
      } else {
        meant = this.#mark(opening, label, at === 0, after);
      }
      if (meant) [result, done] = [result + line.slice(done, at) + meant, end];
    }
    return result + line.slice(done);
  }

  /** @param {string} label */
  #bare(label) {
    const number = numberOf(label);
    const isKnown = number <= MAX_LOOSE && this.isSource(number);
    this.#sawBare ||= isKnown;
    return isKnown && this.#readsBare && `[^${number}]`;
  }

  /**
   * @param {string} opening
   * @param {string} label
   * @param {boolean} isFirst
   * @param {string} after
   */
  #mark(opening, label, isFirst, after) {
    const hasCaret = label[0] === "^";
    const [cited, place] = label.split("†");
    const isOther = opening === "[" && ((!place && !WORD.test(cited)) || after[0] === "(");
    if (!hasCaret && (isOther || (isFirst && after[0] !== ":"))) return null;
    const numbers = numbersOf(cited.replaceAll("][", ","));
    if (!numbers || (!hasCaret && numbers.some((number) => number > MAX_LOOSE))) return null;
    this.#rulesOutBare = true;
    if (!hasCaret && !numbers.every((number) => this.isSource(number))) return null;
    return numbers.map((number) => `[^${number}]`).join("");
  }
}

/**
 * @param {string} before
 * @param {string} rest
 */
function endsClause(before, rest) {
  const after = rest.replace(/^( *\[\d*\]){0,20}/, "");
  const isLast = /^\s*($|[|。，；])|^[.,;]($|[ *])/.test(after);
  if (/\p{Alphabetic}$/u.test(before)) {
    return isLast && /(?<![\p{Alphabetic}_./=?&$])\p{Alphabetic}{3,}$/u.test(before);
  }
  const isValue = /[=\]]\s*$/.test(before) && !before.endsWith("] ");
  const followsStop = /[.!?。]\s*$/.test(before) && /^($|[ *])/.test(after);
  return !isValue && before !== "" && (isLast || followsStop);
}

/** @param {string} label */
function numbersOf(label) {
  /** @param {string} text */
  const read = (text) => numberOf(text.replace(/^[ ^]+|[ ^]+$/g, "").replace(WORD, ""));
  const numbers = [];
  for (const part of label.split(/[,;，；、]/)) {
    const [first, last = first, extra] = part.split(/[-–]/).map(read);
    if (!(last >= first && last - first < MAX_RANGE) || extra !== undefined) return null;
    for (let number = first; number <= last; number++) numbers.push(number);
  }
  return numbers.length <= MAX_RANGE ? numbers : null;
}

/** @param {string} text */
function numberOf(text) {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : Number.NaN;
}
