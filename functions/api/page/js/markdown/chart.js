// A `chart` block of an answer, drawn. Its words are ordinary text, so they keep their size on a phone.

import { element } from "../core/dom.js";
import { locale, say } from "../core/words.js";
import { isInPercent, readChart, ticksOf } from "./chart-data.js";

/** @import {Chart, Series} from "./chart-data.js" */

const COLOURS = 8;
/** More labels than this do not fit side by side on a phone. */
const MAX_LABELS_SHOWN = 6;
const MAX_ROWS_SHOWN = 30;
const exact = new Intl.NumberFormat(locale, { maximumSignificantDigits: 15 });
const brief = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 6 });
const share = new Intl.NumberFormat(locale, { style: "percent", maximumSignificantDigits: 4 });

/**
 * `null` if it cannot be drawn.
 * @param {string} json
 */
export function chartView(json) {
  const chart = readChart(json);
  if (!chart) return null;
  const title = chart.title || (chart.series.length === 1 ? chart.series[0].name : "");
  const drawing = { className: "drawing", role: "img", ariaLabel: title || say("chart") };
  return element(
    "figure",
    { className: "chart" },
    title && element("figcaption", {}, title),
    element("div", drawing, ...(chart.isPie ? pie(chart) : barsAndLines(chart))),
    element("details", {}, element("summary", {}, say("chartData")), table(chart)),
  );
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {Element[]} children
 */
function shape(name, attributes, children = []) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

/** @param {number} index */
function colour(index) {
  return `series-${index % COLOURS}`;
}

/** @param {string[]} names */
function legend(names) {
  const entries = names.map((name, index) => element("span", { className: colour(index) }, name));
  return element("div", { className: "legend" }, ...entries);
}

/** @param {Chart} chart */
function pie({ title, labels, series: [{ name, values }] }) {
  const total = values.reduce((/** @type {number} */ sum, value) => sum + (value ?? 0), 0);
  const shares = values.map((value) => (value ?? 0) / total);
  // Percentages are given as written, also where they add up to a little more or less than all.
  const whole = isInPercent(title, name) && [1, 100].find((it) => Math.abs(total / it - 1) < 0.05);
  const told = values.map((value) => share.format((value ?? 0) / (whole || total)));
  let start = 0;
  const rim = (/** @type {number} */ part) =>
    `${Math.sin(2 * Math.PI * part)} ${-Math.cos(2 * Math.PI * part)}`;
  // In two arcs, since one cannot go all the way round.
  const slices = shares.map((part, index) => {
    const [from, middle, to] = [0, 0.5, 1].map((it) => rim(start + it * part));
    start += part;
    const d = `M0 0L${from}A1 1 0 0 1 ${middle}A1 1 0 0 1 ${to}Z`;
    return shape("path", { class: colour(index), d });
  });
  return [
    shape("svg", { class: "pie", viewBox: "-1 -1 2 2" }, slices),
    legend(labels.map((label, index) => `${label} ${told[index]}`)),
  ];
}

/** @param {Chart} chart */
function barsAndLines(chart) {
  const { labels, series, isHorizontal } = chart;
  const scales = [false, true].map((isSecondary) => ticksOf(chart, isSecondary));
  /** @type {(along: number, value: number, ticks: number[]) => number[]} In a square of 100. */
  const point = (along, value, ticks) => {
    const across = (100 * (value - ticks[0])) / (ticks[ticks.length - 1] - ticks[0]);
    const place = (100 * along) / labels.length;
    return isHorizontal ? [across, place] : [place, 100 - across];
  };
  const rules = scales[0].map((tick) => {
    const ends = [0, labels.length].map((along) => point(along, tick, scales[0]));
    return shape("path", { class: tick === 0 ? "rule zero" : "rule", d: `M${ends.join("L")}` });
  });
  const bars = series.filter((it) => it.isBar);
  const stacks = labels.map(() => [0, 0]);
  /** @type {(one: Series) => Element} */
  const drawn = (one) => {
    const [ticks, width] = [
      scales[Number(one.isSecondary)],
      0.7 / (chart.isStacked ? 1 : bars.length),
    ];
    const steps = one.values.map((value, at) => {
      if (value === null) return "";
      // A stretch of no length shows as a dot.
      if (!one.isBar)
        return `${(one.values[at - 1] ?? null) === null ? "M" : "L"}${point(at + 0.5, value, ticks)}l0,0`;
      const [left, from] = [
        at + 0.15 + (chart.isStacked ? 0 : width * bars.indexOf(one)),
        stacks[at][Number(value < 0)],
      ];
      if (chart.isStacked) stacks[at][Number(value < 0)] += value;
      const [a, b] = [point(left, from, ticks), point(left + width * 0.94, from + value, ticks)];
      return `M${a}H${b[0]}V${b[1]}H${a[0]}Z`;
    });
    return shape("path", {
      class: `${one.isBar ? "bars" : "line"} ${colour(series.indexOf(one))}`,
      d: steps.join(""),
    });
  };
  const marks = [...bars, ...series.filter((it) => !it.isBar)].map(drawn);
  /** @type {(className: string, words: string[]) => Element} */
  const axis = (className, words) =>
    element(
      "div",
      { className },
      ...words.map((it) => element("span", {}, element("span", {}, it))),
    );
  const every = Math.ceil(labels.length / (isHorizontal ? MAX_ROWS_SHOWN : MAX_LABELS_SHOWN));
  const plot = element(
    "div",
    { className: isHorizontal ? "plot lying" : "plot" },
    axis("scale", scales[0].map(brief.format)),
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, [...rules, ...marks]),
    axis("scale second", scales[1].map(brief.format)),
    axis(
      every > 1 ? "labels thinned" : "labels",
      labels.map((it, at) => (at % every === 0 ? it : "")),
    ),
  );
  const names = series.map((it) => (it.isSecondary ? say("onSecondAxis", it.name) : it.name));
  return series.length > 1 ? [plot, legend(names)] : [plot];
}

/** @param {Chart} chart */
function table({ labels, series }) {
  const cell = (/** @type {number | null} */ value) => {
    const made = element("td", { className: "right" }, value !== null && exact.format(value));
    // As the server names the figure.
    if (value !== null) made.dataset.value = String(value);
    return made;
  };
  const titles = series.map((it) =>
    element(it.name ? "th" : "td", { className: "right" }, it.name),
  );
  const rows = labels.map((label, at) =>
    element("tr", {}, element("td", {}, label), ...series.map((it) => cell(it.values[at]))),
  );
  const frame = { className: "table", tabIndex: 0, role: "group", ariaLabel: say("table") };
  const head = element("thead", {}, element("tr", {}, element("td"), ...titles));
  return element("div", frame, element("table", {}, head, element("tbody", {}, ...rows)));
}
