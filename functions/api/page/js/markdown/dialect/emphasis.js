// Which stars, tildes and underscores are marks, and which are part of what is said.

import { FILLER, isEscaped, masked } from "./masks.js";

const ALPHANUMERIC = "[\\p{Alphabetic}\\p{N}]";
/** A digit, or a letter of a script that parts its words with spaces. */
const SPACED = `(?=[\\0-\\u0dff])${ALPHANUMERIC}`;
const ENDS_WORD = new RegExp(`${ALPHANUMERIC}$`, "u");
const STARTS_WORD = new RegExp(`^${ALPHANUMERIC}`, "u");
const ENDS_OPERAND = new RegExp(`(${SPACED}|[)\\]%€£₺$°])$`, "u");
const STARTS_OPERAND = new RegExp(`^(${SPACED}|[([$€£₺¥√%])`, "u");

/**
 * A run of one character, with a little of the text on its two sides.
 * @typedef {{start: number, marks: string, before: string, after: string, meant?: string}} Marks
 */

/** @param {string} line */
export function rewriteEmphasis(line) {
  const tildes = literalWhere(line, /~+/g, (run) => run.marks.length === 1 || isBetweenDigits(run));
  /** @param {Marks} run */
  const isIndex = ({ before, after }) =>
    (/[)}]$/.test(before) && /^\d/.test(after)) || (after[0] === "{" && /\S$/.test(before));
  return stars(literalWhere(tildes, /_+/g, isIndex));
}

/**
 * @param {string} line
 * @param {RegExp} pattern
 * @returns {Marks[]}
 */
function runsOf(line, pattern) {
  return [...line.matchAll(pattern)].flatMap((found) => {
    const start = found.index + Number(isEscaped(line, found.index));
    const end = found.index + found[0].length;
    const [before, after] = [line.slice(Math.max(start - 4, 0), start), line.slice(end, end + 4)];
    return start < end ? { start, marks: line.slice(start, end), before, after } : [];
  });
}

/**
 * @param {string} line
 * @param {Marks[]} runs
 */
function rewritten(line, runs) {
  let [result, end] = ["", 0];
  for (const { start, marks, meant } of runs) {
    result += line.slice(end, start) + (meant ?? marks);
    end = start + marks.length;
  }
  return result + line.slice(end);
}

/**
 * @param {string} line
 * @param {RegExp} pattern
 * @param {(run: Marks) => boolean} isLiteral
 */
function literalWhere(line, pattern, isLiteral) {
  const runs = runsOf(line, pattern).filter(isLiteral);
  for (const run of runs) run.meant = masked(run.marks);
  return rewritten(line, runs);
}

/** @param {string} line */
function stars(line) {
  const runs = runsOf(line, /\*+/g);
  /** @type {Map<string, Marks>} The next run of each length that is no operator. */
  const later = new Map();
  /** @type {Set<Marks>} */
  const closesLater = new Set();
  for (const run of runs.toReversed()) {
    const next = later.get(run.marks);
    if (next && /\S$/.test(next.before) && !STARTS_WORD.test(next.after)) closesLater.add(run);
    if (!isOperator(run)) later.set(run.marks, run);
  }
  /** @type {Map<string, Marks>} */
  const open = new Map();
  for (const run of runs) {
    const { marks, before, after } = run;
    const opener = open.get(marks);
    const isProduct = marks === "*" && isBetweenDigits(run);
    const isRemark = marks === "*" && ENDS_OPERAND.test(before);
    const isLabel = marks === "**" && before.endsWith(": ");
    if (isOperator(run) && (!opener || closesLater.has(run) || isProduct)) {
      run.meant = masked(marks);
    } else if (opener && (isLabel || /[^\s([]$/.test(before))) {
      open.delete(marks);
      if (ENDS_WORD.test(opener.before)) opener.meant = marks + FILLER;
      if (STARTS_WORD.test(after) || isLabel) run.meant = FILLER + marks;
    } else if (marks.length <= 3 && /^[^\s,.;:!?)|/]/.test(after) && !isRemark) {
      open.set(marks, run);
    } else if (before.endsWith("%") && open.size === 0) {
      run.meant = masked(marks);
    }
  }
  return rewritten(line, runs);
}

/** @param {Marks} run */
function isBetweenDigits({ before, after }) {
  return /\d$/.test(before) && /^\d/.test(after);
}

/** @param {Marks} run */
function isOperator({ marks, before, after }) {
  const hasNumber = /^[-−+.]?\d/.test(after);
  const hasRight = hasNumber || STARTS_OPERAND.test(after);
  if (marks === "*") {
    return (
      (hasRight && ENDS_OPERAND.test(before)) ||
      (hasNumber && /\p{Alphabetic}$/u.test(before)) ||
      (/\d$/.test(before) && /^\p{Alphabetic}/u.test(after))
    );
  }
  return (
    (hasRight && /((?<!\p{Alphabetic})[a-zA-Z]|[\d)])$/u.test(before)) ||
    (hasNumber && /[a-zA-Z]$/.test(before))
  );
}
