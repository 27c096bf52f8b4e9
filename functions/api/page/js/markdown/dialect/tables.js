// Markdown cuts a row to its header's width, so the header is widened to the longest row.

import { isEscaped } from "./masks.js";

/**
 * How many lines follow this header, and how many columns it lacks; null if it is no header.
 * @param {string} header
 * @param {string[]} lines
 * @param {number} next
 */
export function tableBelow(header, lines, next) {
  /** @param {number} index */
  const row = (index) => (lines[index] ?? "").replace(/^[ \t>]+/, "").trimEnd();
  const rule = row(next);
  if (!/^[-|: \t]+$/.test(rule) || !rule.includes("-") || !rule.includes("|")) return null;
  const width = cells(rule).length;
  if (cells(header).length !== width) return null;
  const table = { length: 1, missing: 0 };
  for (; row(next + table.length).includes("|"); table.length++) {
    const last = cells(row(next + table.length)).findLastIndex((cell) => cell.trim());
    table.missing = Math.max(table.missing, last + 1 - width);
  }
  return table;
}

/**
 * @param {string} written
 * @param {number} missing
 * @param {string} cell
 */
export function widened(written, missing, cell) {
  if (missing === 0) return written;
  const row = written.trimEnd();
  const isClosed = row.endsWith("|") && !isEscaped(row, row.length - 1);
  return `${row}${isClosed ? "" : "|"}${cell.repeat(missing)}`;
}

/**
 * Straight under a table, such a line would become one of its rows.
 * @param {string} line
 */
export function namesSource(line) {
  return !line.includes("|") && /^[*_]*(sources?|kaynak(lar)?):/i.test(line);
}

/** @param {string} row */
function cells(row) {
  const found = row
    .trim()
    .replace(/^\|/, "")
    .split(/(?<!\\)\|/);
  return found.at(-1) ? found : found.slice(0, -1);
}
