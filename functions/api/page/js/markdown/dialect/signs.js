// Numbers and their signs that Markdown would take for a bullet, a quote or a link.

import { masked, maskedAt } from "./masks.js";

/** @import {Citations} from "./citations.js" */

const NUMBER = /^[-−+]?[$€£₺¥%.]?\d/;
/** An opening `12.` or `12)`. */
export const ORDINAL = /^(\d+)[.)](?=$|[ \t])/;

/**
 * Whether the text is this sign, and then a number.
 * @param {string} text
 * @param {string} sign
 */
export function isSigned(text, sign) {
  const start = text.trimStart();
  return start[0] === sign && NUMBER.test(start.slice(1).replace(/^[ =]+/, ""));
}

/**
 * @param {string} text
 * @param {boolean} isExpected
 */
export function isComparison(text, isExpected) {
  if (!isSigned(text, ">") || ORDINAL.test(text.replace(/^[> ]+/, ""))) return false;
  return isExpected || !text.startsWith("> ");
}

/**
 * A number with no words but a unit.
 * @param {string} text
 */
export function isAmount(text) {
  return NUMBER.test(text) && text.replace(/^[\d .,$€£₺¥%]+/, "").trimEnd().length <= 3;
}

/**
 * For text that is known to open no list item of digits.
 * @param {string} text
 * @param {boolean} expectsComparison
 * @param {Citations} citations
 */
export function guardStart(text, expectsComparison, citations) {
  const digits = ORDINAL.exec(text)?.[1];
  if (digits) return maskedAt(text, digits.length);
  if (isSigned(text, "+") || isSigned(text, "-") || isComparison(text, expectsComparison)) {
    return maskedAt(text, 0);
  }
  const [, label, target] = /^\[([^\]]*)\]:\s*(.*)/s.exec(text) ?? [];
  if (label === undefined) return text;
  const isAddress = /^[/<#]|^[^ ]*:\/\//.test(target);
  const isFalse = /^\d*$/.test(label)
    ? !(isAddress && citations.linkLabels.has(label))
    : label[0] !== "^" && !isAddress && /\p{N}/u.test(target);
  return isFalse ? maskedAt(text, label.length + 2) : text;
}

/**
 * `[net](412)`
 * @param {string} line
 */
export function guardAsides(line) {
  const [first, ...pieces] = line.split("](");
  /** @param {string} piece */
  const isAside = (piece) => NUMBER.test(piece) && !piece.split(")")[0].includes("/");
  return first + pieces.map((piece) => `]${isAside(piece) ? masked("(") : "("}${piece}`).join("");
}
