// One tool call: a line that opens to its details, then its approval or its files.

import { announce, element, icon, patch } from "./dom.js";
import { fileView } from "./files.js";
import { printJson } from "./json.js";
import { problemView, sourceItem } from "./sources.js";
import { locale, say } from "./words.js";

/** @import {Chat} from "./chat.js" */
/** @import {Word} from "./words.js" */

const ICONS = {
  queued: "spinner",
  running: "spinner",
  waiting: "pause",
  done: "check",
  failed: "alert",
  cancelled: "close",
};
/** Characters that draw nothing or reorder the rest, and so could disguise a call. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\u007f-\u009f\u2028\u2029]/gu;

export class RowView {
  #summary = element("summary");
  #body = element("div", { className: "body" });
  #details = element("details", { ontoggle: () => this.#showBody() }, this.#summary, this.#body);
  #outcome = element("div", { className: "outcome" });
  root = element("div", { className: "row" }, this.#details, this.#outcome);
  /** @type {Row | undefined} */
  #row;

  /**
   * @param {Chat} chat
   * @param {Run} run
   */
  constructor(chat, run) {
    this.chat = chat;
    this.run = run;
  }

  /**
   * @param {Row} row
   * @param {boolean} isNews False in a turn's first drawing. A quick call is first seen as done.
   */
  update(row, isNews) {
    const before = this.#row;
    if (row === before) return;
    this.#row = row;
    patch(this.#summary, summary(row));
    if (row.state === before?.state) return;
    this.root.dataset.state = row.state;
    if (isNews && row.state !== "queued") announce(`${row.label} ${row.detail}`);
    const files = (row.files ?? []).map((file) => fileView(this.chat, file));
    this.#outcome.replaceChildren(...(row.state === "waiting" ? [this.#approval(row)] : files));
    this.#showBody();
  }

  async #showBody() {
    const row = this.#row;
    if (!row || !this.#details.open) return;
    const { call, result } = await this.chat.call(this.run, row);
    if (row.state !== this.#row?.state) return;
    const found = [...(result?.results ?? []), ...(result?.pages ?? [])].map((each) =>
      "source" in each
        ? sourceItem(each)
        : element(
            "li",
            { className: "unread" },
            icon("alert"),
            element("div", { className: "about" }, each.url, problemView(each.error)),
          ),
    );
    const said = result?.content?.map((block) => block.text).join("\n\n");
    patch(this.#body, [
      ...(row.error ? [element("div", { className: "failure" }, problemView(row.error))] : []),
      ...part(
        "warnings",
        row.warnings?.length
          ? element("div", { className: "warnings" }, ...row.warnings.map(problemView))
          : null,
      ),
      ...part("arguments", json(call.arguments)),
      ...part(
        "sources",
        found.length > 0 ? element("ul", { className: "sources" }, ...found) : null,
      ),
      ...part("result", said ? element("pre", { tabIndex: 0, dir: "auto" }, said) : null),
    ]);
  }

  /** @param {Row} row */
  #approval(row) {
    const choices = element("fieldset", { className: "choices" });
    /** @param {boolean} approve */
    const decide = async (approve) => {
      this.#summary.focus();
      choices.disabled = true;
      await this.chat.decide(this.run, row, approve);
    };
    choices.append(
      element("button", { onclick: () => decide(false) }, say("deny")),
      element("button", { onclick: () => decide(true), className: "primary" }, say("approve")),
    );
    const until =
      row.expires_at &&
      new Date(row.expires_at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
    return element(
      "div",
      { className: "approval", role: "group", ariaLabel: row.name },
      element("p", {}, say("approvalHint")),
      element("code", {}, row.name),
      json(row.arguments),
      element(
        "div",
        { className: "decision" },
        element("small", {}, until && `${say("expires")}: ${until}`),
        choices,
      ),
    );
  }
}

/** @param {Row} row */
function summary(row) {
  const warnings = row.warnings?.length ?? 0;
  const isMeasured = row.state === "running" && row.progress !== undefined;
  return [
    icon(ICONS[row.state]),
    element(
      "span",
      { className: "line" },
      element("span", { className: "label" }, row.label || say("queued")),
      " ",
      element(
        "span",
        { className: "detail" },
        element("code", {}, row.name),
        row.detail && " · ",
        element("bdi", {}, row.detail),
      ),
    ),
    ...(warnings > 0
      ? [element("span", { className: "badge" }, `${say("warnings")}: ${warnings}`)]
      : []),
    ...(isMeasured ? [element("progress", { value: row.progress, ariaLabel: row.label })] : []),
    icon("chevron"),
  ];
}

/**
 * @param {Word} title
 * @param {Element | null} content
 */
function part(title, content) {
  return content ? [element("p", { className: "caption" }, say(title)), content] : [];
}

/** @param {unknown} value */
function json(value) {
  /** @param {string} unit */
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = printJson(value ?? {}).replace(INVISIBLE, (found) =>
    found.split("").map(escaped).join(""),
  );
  return element("pre", { tabIndex: 0, dir: "ltr" }, text);
}
