// A call that waits for its user: exactly what would run, and the two answers.

import { element } from "../core/dom.js";
import { printJson } from "../core/json.js";
import { locale, say } from "../core/words.js";

/** Characters that draw nothing or reorder the rest, and so could disguise a call. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\u2028\u2029](?<![\n\t])/gu;
const MAX_REASON_LENGTH = 500;

/**
 * @param {Row} row
 * @param {(decision: {approve: boolean, reason?: string}) => void} decide
 */
export function approvalView(row, decide) {
  const reason = document.createElement("input");
  [reason.maxLength, reason.dir] = [MAX_REASON_LENGTH, "auto"];
  const deny = () => decide({ approve: false, reason: reason.value.trim() || undefined });
  const until =
    row.expires_at &&
    new Date(row.expires_at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
  return element(
    "fieldset",
    { className: "approval", ariaLabel: row.detail },
    element("p", {}, say("approvalHint")),
    fieldsView(row.arguments ?? {}),
    element("label", {}, element("small", {}, say("denyReason")), reason),
    element(
      "div",
      { className: "decision" },
      element("small", {}, until && `${say("expires")}: ${until}`),
      element(
        "div",
        { className: "choices" },
        element("button", { onclick: deny }, say("deny")),
        element(
          "button",
          { onclick: () => decide({ approve: true }), className: "primary" },
          say("approve"),
        ),
      ),
    ),
  );
}

/**
 * Text is shown as text, and any other value as code.
 * @param {unknown} value
 * @returns {HTMLElement}
 */
function fieldsView(value) {
  const json = printJson(value);
  if (typeof value === "string" && json.startsWith('"') && value.trim()) {
    return element("bdi", {}, visible(value));
  }
  const fields = typeof value === "object" && value ? Object.entries(value) : [];
  if (fields.length === 0) return element("code", {}, visible(json));
  if (Array.isArray(value)) {
    return element("ol", {}, ...value.map((each) => element("li", {}, fieldsView(each))));
  }
  const parts = fields.flatMap(([name, each]) => [
    element("dt", {}, visible(name)),
    element("dd", {}, fieldsView(each)),
  ]);
  return element("dl", {}, ...parts);
}

/** @param {string} text */
export function visible(text) {
  /** @param {string} unit */
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(INVISIBLE, (found) => found.split("").map(escaped).join(""));
}
