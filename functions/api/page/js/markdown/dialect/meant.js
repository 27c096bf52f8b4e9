// Rewrites what models write into the CommonMark that says what they meant. These files follow
// `shared/markdown/src/dialect`, which gives the reason for each rule, and the cases in
// `shared/markdown/tests/dialect.json` hold the two together.

import { Citations } from "./citations.js";
import { rewriteLines } from "./lines.js";
import { codeSpans, MASKS } from "./masks.js";

const UNPRINTABLE = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;
const WRAPPED = /^(```[^\n]*?)markdown[ \t]*\n(.*)\1$/s;
const STARTS_LINE = /(?!\p{Lowercase})[\p{Alphabetic}\p{N}]|\\n|\s*[-*#|>•[]/uy;
const DRIVE = /(?<=(?<![\p{Alphabetic}\p{N}])[A-Z]:)\\/uy;

/**
 * @param {string} markdown
 * @param {(number: number) => boolean} isSource
 */
export function asMeant(markdown, isSource) {
  const printable = markdown.replace(UNPRINTABLE, (c) => (/[\s\x85]/.test(c) ? " " : ""));
  const text = withRealNewlines(printable.replace(MASKS, "").replace(/\r\n?/g, "\n"));
  const lines = (WRAPPED.exec(text.trim())?.[2] ?? text).split("\n");
  const citations = new Citations(text, isSource);
  const meant = rewriteLines(lines, citations);
  return citations.turnToBareNumbers() ? rewriteLines(lines, citations) : meant;
}

/** @param {string} text */
function withRealNewlines(text) {
  if (text.trim().includes("\n") || !text.includes("\\n")) return text;
  const spans = new Map(codeSpans(text).filter(([start]) => !text.startsWith("```", start)));
  /** @type {(pattern: RegExp, at: number) => boolean} */
  const isAt = (pattern, lastIndex) => Object.assign(pattern, { lastIndex }).test(text);
  /** @type {string[]} */
  const pieces = [];
  let [isCertain, inPath] = [false, false];
  for (let at = 0; at < text.length; ) {
    const newline = ["\\n", "\\r\\n"].find((each) => text.startsWith(each, at));
    const pair = text.slice(at, at + 2);
    inPath = /\S/.test(text[at]) && (inPath || isAt(DRIVE, at));
    let end = spans.get(at) ?? at + (pair === "\\\\" ? 2 : 1);
    let meant = text.slice(at, end);
    if (newline && !(inPath && isAt(/\p{Lowercase}/uy, at + newline.length))) {
      [end, meant, inPath] = [at + newline.length, "\n", false];
      isCertain ||= isAt(STARTS_LINE, end);
    } else if (pair === "\\t" && ["\n", "\t"].includes(pieces.at(-1) ?? "")) {
      [end, meant] = [at + 2, "\t"];
    } else if (pair === '\\"') {
      [end, meant] = [at + 2, '"'];
    }
    pieces.push(meant);
    at = end;
  }
  return isCertain ? pieces.join("") : text;
}
