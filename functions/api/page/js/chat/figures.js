// The checked figures of an answer: each is marked in the text, and opens what its source says.

import { request } from "../core/api.js";
import { byId, element } from "../core/dom.js";
import { sourceLink } from "../core/source.js";
import { say } from "../core/words.js";
import { submitted } from "../shell/confirm.js";

/** @import {Word} from "../core/words.js" */

const MAX_PAGES = 10;
/** How many of the letters before a figure must match. */
const LEAD = 12;
/** A figure's `text` leaves out its sign and currency. The dash of a range is no sign. */
const SIGN = /(?:(?<![\p{L}\p{N}%])[-−‑–+])?[$€£₺¥]?[-−]?(?<![\p{L}\p{N}%][-−])$/u;
/** @type {Record<string, Word>} */
const VERDICTS = {
  supported: "figureSupported",
  found: "figureFound",
  calculated: "figureCalculated",
  misplaced: "figureOtherSubject",
  period: "figureOtherPeriod",
  unit: "figureOtherUnit",
  direction: "figureOtherDirection",
  unsupported: "figureUnsupported",
  uncited: "figureUncited",
};

/** @param {string} text */
export function mayHaveFigures(text) {
  return /\d/.test(text.replace(/\[\^\d+\]/g, ""));
}

/** @param {string} runId */
export async function loadFigures(runId) {
  /** @type {Figure[]} */
  const figures = [];
  /** @type {string | null} */
  let after = "";
  for (let page = 0; page < MAX_PAGES && after !== null; page++) {
    /** @type {{items: Figure[], next: string | null}} */
    const list = await request(`runs/${runId}/figures?limit=100&after=${after}`);
    figures.push(...list.items);
    after = list.next;
  }
  if (figures.length === 0) {
    // There are none, or the check failed.
    /** @type {{warnings: Problem[]}} */
    const { warnings } = await request(`runs/${runId}`);
    return { figures, warnings: warnings.filter((it) => it.code === "figures_unchecked") };
  }
  // An answer that has nothing to do with any source is left plain.
  const hasEvidence = figures.some((it) => it.status !== "uncited" || it.quote);
  return { figures: hasEvidence ? figures.filter((it) => it.path === null) : [], warnings: [] };
}

/** @param {Record<string, number>} counts By status. */
export function countsView(counts) {
  const doubtful = (counts.misplaced ?? 0) + (counts.unsupported ?? 0);
  const uncited = counts.uncited ?? 0;
  const checked = Object.values(counts).reduce((sum, count) => sum + count, 0) - uncited;
  const parts = [
    checked > 0 && say("figuresChecked", String(checked)),
    doubtful > 0 && element("strong", {}, say("figuresDoubtful", String(doubtful))),
    uncited > 0 && say("figuresUncited", String(uncited)),
  ].filter((part) => part !== false);
  const joined = parts.flatMap((part, index) => (index > 0 ? [" · ", part] : [part]));
  return parts.length > 0 && element("small", { className: "figure-counts" }, ...joined);
}

/** @param {string} text */
function letters(text) {
  return text.replace(/\P{L}/gu, "");
}

/**
 * A first column that counts 1, 2, 3, which the server does not check.
 * @param {HTMLTableSectionElement} body
 * @returns {Element[]}
 */
function numberingOf(body) {
  const cells = [...body.rows].map((row) => row.cells[0]);
  return cells.length > 1 && cells.every((it, at) => Number(it.textContent) === at + 1)
    ? cells
    : [];
}

/**
 * The figures come in the text's order, and each has the words before it.
 * @param {Element} root
 * @param {Figure[]} figures
 * @param {() => Map<number, Source>} sources
 */
export function markFigures(root, figures, sources) {
  if (root.querySelector(".figure")) return;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  const numbering = new Set([...root.querySelectorAll("tbody")].flatMap(numberingOf));
  let [whole, block] = ["", root];
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
    const own = node.parentElement?.closest("p, li, td, th, h3, h4, h5, h6") ?? root;
    if (own !== block || node.previousSibling?.nodeName === "BR") whole += "\n";
    block = own;
    // Of a chart, only the values in its table are figures.
    const value = node.parentElement?.dataset.value;
    if (!value && node.parentElement?.closest(".citation, code, sup, .chart")) continue;
    if (numbering.has(own)) continue;
    pieces.push({ node, start: whole.length });
    whole += value ?? node.data;
  }
  let from = 0;
  const places = figures.flatMap((figure) => {
    const at = find(whole, figure, from);
    if (at < 0) return [];
    from = at + figure.text.length;
    return { figure, at };
  });
  // From the end, so that splitting a node moves nothing that is still to come.
  for (const { figure, at } of places.reverse()) {
    const piece = pieces.findLast((it) => it.start <= at);
    if (!piece) continue;
    const isValue = Boolean(piece.node.parentElement?.dataset.value);
    const own = isValue ? piece.node : piece.node.splitText(at - piece.start);
    if (!isValue) own.splitText(Math.min(figure.text.length, own.length));
    const written = isValue ? own.data : (SIGN.exec(figure.before)?.[0] ?? "") + figure.text;
    own.replaceWith(
      mark({ ...figure, text: written }, own.data, own.parentElement?.closest("a"), sources),
    );
  }
}

/**
 * @param {string} whole
 * @param {Figure} figure
 * @param {number} from
 */
function find(whole, { text, before }, from) {
  const lead = letters(before).slice(-LEAD);
  let unmatched = -1;
  for (let at = whole.indexOf(text, from); at >= 0; at = whole.indexOf(text, at + 1)) {
    const [earlier, later] = [
      whole.slice(Math.max(at - 80, 0), at),
      whole.slice(at + text.length, at + text.length + 2),
    ];
    if (/\d[.,]?$/.test(earlier) || /^[.,]?\d/.test(later)) continue;
    // Part of a name or a date: Q4, March 15.
    const isLabel = /\p{L} ?$/u.test(earlier);
    if (lead ? letters(earlier).endsWith(lead) : !isLabel) return at;
    if (unmatched < 0) unmatched = at;
  }
  return unmatched;
}

/** @param {Figure} figure */
function verdict({ status, quote, differs_in }) {
  if (status === "found" && !quote) return say("figureUnchecked");
  if (status === "uncited" && quote) return say("figureUncitedButGiven");
  return say(VERDICTS[differs_in ?? ""] ?? VERDICTS[status] ?? "figureUnchecked");
}

/**
 * @param {Figure} figure
 * @param {string} text
 * @param {Element | null | undefined} link It cannot hold a button.
 * @param {() => Map<number, Source>} sources
 */
function mark(figure, text, link, sources) {
  const title = verdict(figure);
  const made = link
    ? element("span", { className: "figure", title }, text)
    : element(
        "button",
        { className: "figure", title, onclick: () => show(figure, sources()) },
        text,
      );
  made.dataset.status = figure.status;
  return made;
}

/**
 * @param {Figure} figure
 * @param {Map<number, Source>} sources
 */
function show(figure, sources) {
  const dialog = byId("figure-dialog", HTMLDialogElement);
  const { quote, instead, page } = figure;
  const source = sources.get(figure.source ?? 0);
  const link = source && sourceLink(source, element("bdi", {}, source.title || source.url));
  /** @param {string} words */
  const quoted = (words) => element("blockquote", { dir: "auto" }, words);
  const parts = [
    element("p", { className: "verdict" }, verdict(figure)),
    quote && quoted(quote),
    ...(instead && instead !== quote
      ? [element("p", { className: "muted" }, say("compare")), quoted(instead)]
      : []),
    link &&
      element("p", { className: "origin" }, link, page ? ` · ${say("page", String(page))}` : ""),
  ];
  dialog.dataset.status = figure.status;
  byId("figure-title", HTMLElement).textContent = figure.text;
  byId("evidence", HTMLElement).replaceChildren(...parts.filter((part) => part instanceof Element));
  submitted(dialog);
}
