// A chart's JSON, read by the rules that a document's is.

/**
 * @typedef {{name: string, values: (number | null)[], isBar: boolean, isSecondary: boolean}} Series
 * @typedef {{title: string, labels: string[], series: Series[], isPie: boolean, isStacked: boolean, isHorizontal: boolean}} Chart
 */

const MAX_LABELS = 400;
const MAX_SERIES = 12;
const MAX_SLICES = 24;
const MAX_MAGNITUDE = 1e15;
const ROUNDING = 0.03;

/**
 * @param {unknown} title
 * @param {unknown} name
 */
export function isInPercent(title, name) {
  return /\(%\)|percent|yüzde/i.test(`${title} ${name}`) || String(name).includes("%");
}

/**
 * A pie shows each value's share of their sum, so such values are drawn as bars.
 * @param {unknown} title
 * @param {{name?: unknown, values: (number | null)[]}} series
 */
function hasPartialPercentages(title, { name, values }) {
  const numbers = values.map((it) => it ?? 0);
  const sum = numbers.reduce((total, it) => total + it, 0);
  return (
    isInPercent(title, name) &&
    [1, 100].every((whole) => Math.abs(sum / whole - 1) > ROUNDING) &&
    numbers.every((it) => it <= 100)
  );
}

/**
 * @param {unknown} list
 * @param {number} most
 * @returns {list is any[]}
 */
function holds(list, most) {
  return Array.isArray(list) && list.length > 0 && list.length <= most;
}

/**
 * @param {string} json
 * @returns {Chart | null}
 */
export function readChart(json) {
  let written;
  try {
    written = JSON.parse(json);
  } catch {
    return null;
  }
  const { type, title, labels, series, stacked, horizontal } = written ?? {};
  const isPie = type === "pie";
  /** @param {unknown} it */
  const isValue = (it) =>
    it === null || (typeof it === "number" && Math.abs(it) <= MAX_MAGNITUDE && !(isPie && it < 0));
  const isValid =
    ["bar", "line", "pie"].includes(type) &&
    holds(labels, isPie ? MAX_SLICES : MAX_LABELS) &&
    labels.every((it) => typeof it === "string" || typeof it === "number") &&
    holds(series, isPie ? 1 : MAX_SERIES) &&
    series.every(
      (it) =>
        Array.isArray(it?.values) && it.values.length === labels.length && it.values.every(isValue),
    );
  if (!isValid || (isPie && !series[0].values.some(Boolean))) return null;
  const kind = isPie && hasPartialPercentages(title, series[0]) ? "bar" : type;
  const primary = series.filter((it) => it.axis !== "secondary");
  const hasPrimaryBars = primary.some((it) => (it.type ?? kind) === "bar");
  const all = series.map((it) => {
    const isSecondary = primary.length > 0 && it.axis === "secondary";
    // Bars on both axes would hide each other.
    const isBar = (it.type ?? kind) === "bar" && !(isSecondary && hasPrimaryBars);
    return {
      name: typeof it.name === "string" ? it.name : "",
      values: it.values,
      isBar,
      isSecondary,
    };
  });
  return {
    title: typeof title === "string" ? title : "",
    labels: labels.map(String),
    series: all,
    isPie: kind === "pie",
    isStacked: stacked === true,
    isHorizontal: horizontal === true && all.every((it) => it.isBar),
  };
}

/**
 * Round numbers that cover one axis, from the least. They include zero, so that no difference is overstated.
 * @param {Chart} chart
 * @param {boolean} isSecondary
 */
export function ticksOf({ labels, series, isStacked }, isSecondary) {
  const own = series.filter((it) => it.isSecondary === isSecondary);
  if (own.length === 0) return [];
  const stacked = own.filter((it) => isStacked && it.isBar);
  const reaches = labels.flatMap((_, at) => [
    ...own.map((it) => it.values[at] ?? 0),
    ...[Math.min, Math.max].map((side) =>
      stacked.reduce((sum, it) => sum + side(it.values[at] ?? 0, 0), 0),
    ),
  ]);
  const [least, most] = [Math.min(...reaches), Math.max(...reaches)];
  if (most - least < 1e-9) return [0, 1];
  const power = 10 ** Math.floor(Math.log10((most - least) / 4));
  const step = power * ([1, 2, 5].find((it) => (most - least) / (it * power) <= 4) ?? 10);
  const first = Math.floor(least / step);
  return Array.from(
    { length: Math.ceil(most / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
}
