// Goes through the text line by line, and leaves code as it is.

import { rewriteEmphasis } from "./emphasis.js";
import { isLettered, Lists } from "./lists.js";
import { withCodeMasked } from "./masks.js";
import { guardAsides, guardStart, isAmount, isComparison, isSigned } from "./signs.js";
import { namesSource, tableBelow, widened } from "./tables.js";

/** @import {Citations} from "./citations.js" */
/** @typedef {"blank" | "row" | "definition" | "term" | "other"} Last */

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;
const DEFINITION = /^\[\^\d+\]:/;

/**
 * The text holds masks. `lettered` has the `type` of each lettered item, by its line from 0.
 * @param {string[]} lines
 * @param {Citations} citations
 */
export function rewriteLines(lines, citations) {
  const pass = new Pass(lines, citations);
  for (const index of lines.keys()) pass.line(index);
  return { text: pass.written.join("\n"), lettered: pass.lettered };
}

class Pass {
  /** @type {string[]} */
  written = [];
  /** @type {Map<number, string>} */
  lettered = new Map();
  /** @type {Last} */
  #last = "blank";
  #quotes = 0;
  /** @type {{mark: string, shift: number} | null} */
  #fence = null;
  #lists = new Lists();
  #table = { length: 0, missing: 0 };
  #compares = false;

  /**
   * @param {string[]} lines
   * @param {Citations} citations
   */
  constructor(lines, citations) {
    this.lines = lines;
    this.citations = citations;
  }

  /** @param {number} index */
  line(index) {
    const [quote, rest] = this.#unquoted(this.lines[index]);
    const text = rest.replace(/^[ \t]+/, "");
    const margin = rest.slice(0, rest.length - text.length);
    const indent = [...margin].reduce((width, c) => width + (c === "\t" ? 4 - (width % 4) : 1), 0);
    /** @param {number} meant */
    const moved = (meant) => quote + (meant === indent ? margin : " ".repeat(Math.max(meant, 0)));
    if (this.#fence) {
      const { mark, shift } = this.#fence;
      if (FENCE.exec(text)?.[0] === text.trimEnd() && text.startsWith(mark)) this.#fence = null;
      return this.#push(moved(indent + shift) + text, "other");
    }
    if (text.trim() === "") return this.#push(quote + rest, "blank");
    if (this.#last === "blank" && this.#lists.isCode(indent)) {
      return this.#push(moved(this.#lists.place(indent)) + text, "blank");
    }
    const endsDefinition = this.#last === "definition" && indent === 0;
    if (endsDefinition || (this.#last === "row" && namesSource(text))) this.#push(quote, "blank");

    const next = this.lines[index + 1]?.trim() ?? "";
    const isTerm = this.#isTerm(text, next);
    const found = isTerm ? null : this.#lists.item(text);
    const item = found?.text === "" && this.#lists.isEmpty && next === "" ? null : found;
    const content = item?.text ?? text;
    let [meant, marker] = [0, ""];
    if (item && !DEFINITION.test(content)) {
      if (isLettered(item)) this.lettered.set(this.written.length, item.kind);
      [meant, marker] = [this.#lists.open(item, indent, this.#last === "blank"), item.marker];
    } else {
      meant = this.#lists.place(item ? 0 : indent);
    }
    const start = moved(meant) + marker;
    const mark = FENCE.exec(content)?.[0];
    if (mark) {
      this.#fence = { mark, shift: meant - indent };
      return this.#push(start + content, "other");
    }
    this.#compares ||= isSigned(content, "<") || isSigned(content, "≤");
    const guarded = guardStart(content, this.#compares || item !== null, this.citations);
    const row = withCodeMasked(this.#widened(guarded, index + 1));
    const prose = rewriteEmphasis(this.citations.rewrite(guardAsides(row)));
    const other = DEFINITION.test(prose) ? "definition" : "other";
    this.#push(start + prose, isTerm ? "term" : content[0] === "|" ? "row" : other);
  }

  /**
   * @param {string} line
   * @param {Last} last
   */
  #push(line, last) {
    this.written.push(line);
    this.#last = last;
  }

  /** @param {string} line */
  #unquoted(line) {
    let [rest, depth] = [line, 0];
    for (; rest[0] === ">"; depth++) {
      if (this.#fence ? depth === this.#quotes : isComparison(rest, this.#compares)) break;
      rest = rest.slice(rest[1] === " " ? 2 : 1);
    }
    if (depth !== this.#quotes)
      [this.#quotes, this.#fence, this.#lists] = [depth, null, new Lists()];
    return [line.slice(0, line.length - rest.length), rest];
  }

  /**
   * Whether a `+` or `-` before a number is its sign.
   * @param {string} text
   * @param {string} next
   */
  #isTerm(text, next) {
    if (isSigned(text, "+")) return !this.#lists.hasBullet("+");
    const inSum = this.#last === "term" || isSigned(next, "+") || isSigned(next, "=");
    const standsAlone = this.#lists.isEmpty && next === "" && text.startsWith("- ");
    return isSigned(text, "-") && (inSum || (standsAlone && isAmount(text.slice(2))));
  }

  /**
   * @param {string} text
   * @param {number} next
   */
  #widened(text, next) {
    const { length, missing } = this.#table;
    if (length > 0) {
      this.#table = { length: length - 1, missing: 0 };
      return widened(text, missing, "-|");
    }
    this.#table = tableBelow(text, this.lines, next) ?? this.#table;
    return widened(text, this.#table.missing, " |");
  }
}
