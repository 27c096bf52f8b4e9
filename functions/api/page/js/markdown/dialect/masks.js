// Hides punctuation from the parser behind Unicode's noncharacters.

const HIDDEN = "*~_>+-.:()[【［";
const FIRST = 0xfdd0;
/** Stands for nothing, and is neither space nor punctuation to the parser. */
export const FILLER = "\ufdef";
export const MASKS = /[\ufdd0-\ufdef]/g;

/** @param {string} text */
export function masked(text) {
  /** @param {string} c */
  const mask = (c) => (HIDDEN.includes(c) ? String.fromCharCode(FIRST + HIDDEN.indexOf(c)) : c);
  return Array.from(text, mask).join("");
}

/**
 * @param {string} text
 * @param {number} at
 */
export function maskedAt(text, at) {
  return text.slice(0, at) + masked(text[at]) + text.slice(at + 1);
}

/** @param {string} text */
export function unmasked(text) {
  return text.replace(MASKS, (mask) => HIDDEN[mask.charCodeAt(0) - FIRST] ?? "");
}

/** @param {string} line */
export function withCodeMasked(line) {
  let [result, done] = ["", 0];
  for (const [start, end] of codeSpans(line)) {
    result += line.slice(done, start) + line.slice(start, end).replace(/[^>]+/g, masked);
    done = end;
  }
  return result + line.slice(done);
}

/**
 * Where each starts and ends, with its backticks.
 * @param {string} line
 */
export function codeSpans(line) {
  /** @type {Map<number, number>} */
  const later = new Map();
  const runs = [...line.matchAll(/`+/g)].reverse().map(({ 0: { length }, index }) => {
    const closer = later.get(length);
    later.set(length, index + length);
    return { index, closer };
  });
  /** @type {[number, number][]} */
  const spans = [];
  for (const { index, closer } of runs.reverse()) {
    const isFree = (spans.at(-1)?.[1] ?? 0) <= index && !isEscaped(line, index);
    if (closer && isFree) spans.push([index, closer]);
  }
  return spans;
}

/**
 * @param {string} line
 * @param {number} at
 */
export function isEscaped(line, at) {
  let count = 0;
  while (line[at - count - 1] === "\\") count++;
  return count % 2 === 1;
}
