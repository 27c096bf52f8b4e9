// How a batch's states, values and warnings are put for the user.

import { element } from "../core/dom.js";
import { printJson } from "../core/json.js";
import { explain, locale, say } from "../core/words.js";

const STATES = /** @type {const} */ ({
  queued: "stateQueued",
  running: "stateRunning",
  completed: "stateCompleted",
  failed: "stateFailed",
  cancelled: "stateCancelled",
  cut: "stateCut",
  warned: "stateWarned",
});

/** @param {{status: keyof typeof STATES}} subject */
export function stateTag({ status }) {
  return element("span", { className: `state ${status}` }, say(STATES[status]));
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Problem[]} warnings */
export function warningLines(warnings) {
  return warnings.map((warning) => element("p", { className: "caution" }, explain(warning)));
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function written(value) {
  if (value === null || value === undefined) return "—";
  if (typeof value === "boolean") return say(value ? "yes" : "no");
  // A year is not grouped.
  if (typeof value === "number") {
    return value.toLocaleString(locale, {
      maximumSignificantDigits: 17,
      useGrouping: Math.abs(value) >= 10_000,
    });
  }
  if (Array.isArray(value)) return value.map(written).join("; ");
  // A very long number comes as a string that only `printJson` knows.
  if (typeof value !== "object")
    return printJson(value).startsWith('"') ? String(value) : printJson(value);
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${written(inner)}`)
    .join(", ");
}
