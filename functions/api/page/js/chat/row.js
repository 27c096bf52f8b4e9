// One tool call: a line that opens to its details, then its approval or its files.

import { announce, element, icon, patch } from "../core/dom.js";
import { printJson, printValue } from "../core/json.js";
import { say } from "../core/words.js";
import { fileView, markReplaced } from "../files/card.js";
import { approvalView, visible } from "./approval.js";
import { ResearcherView } from "./researcher.js";
import { problemView, sourceItem, warningsView } from "./sources.js";

/** @import {Chat} from "./chat.js" */
/** @import {Word} from "../core/words.js" */

const ICONS = {
  queued: "spinner",
  running: "spinner",
  waiting: "pause",
  done: "check",
  failed: "alert",
  cancelled: "close",
};

export class RowView {
  #summary = element("summary");
  #body = element("div", { className: "body" });
  #details = element("details", { ontoggle: () => this.#showBody() }, this.#summary, this.#body);
  #outcome = element("div", { className: "outcome" });
  root = element("div", { className: "row" }, this.#details, this.#outcome);
  /** @type {Row | undefined} */
  #row;
  /** @type {ResearcherView | undefined} */
  #researcher;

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
    if (row !== this.#row) this.#draw(row, isNews);
    markReplaced(this.#outcome, this.chat);
    const approval = this.#outcome.querySelector("fieldset");
    if (approval) approval.disabled ||= this.chat.isDeciding(this.run, row);
  }

  /**
   * @param {Row} row
   * @param {boolean} isNews
   */
  #draw(row, isNews) {
    const before = this.#row;
    this.#row = row;
    patch(this.#summary, summary(row));
    if (row.state === before?.state) return;
    this.root.dataset.state = row.state;
    if (isNews && row.state !== "queued") announce(`${row.label} ${row.detail}`);
    const files = (row.files ?? []).map((file) => fileView(this.chat, file));
    this.#outcome.replaceChildren(
      ...(row.state === "waiting" && row.waits_for !== "result"
        ? [this.#approval(row)]
        : [...warningsView(row.warnings), ...files, ...unfoldedFailure(row)]),
    );
    this.#showBody();
  }

  async #showBody() {
    const row = this.#row;
    if (!row || !this.#details.open) return;
    if (row.run_id) return this.#showResearcher(row, row.run_id);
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
      ...(row.error && !failsInView(row) ? [failure(row.error)] : []),
      ...part("arguments", json(call.arguments)),
      ...part(
        "sources",
        found.length > 0 ? element("ul", { className: "sources" }, ...found) : null,
      ),
      ...part("result", said ? element("pre", { tabIndex: 0, dir: "auto" }, said) : null),
      ...part("result", result && calculated(result)),
    ]);
  }

  /**
   * @param {Row} row
   * @param {string} id
   */
  async #showResearcher(row, id) {
    if (!this.#researcher) {
      this.#researcher = new ResearcherView(this.chat, (run) => new RowView(this.chat, run));
      this.#body.replaceChildren(...this.#researcher.parts);
    }
    this.#researcher.follow(id, () => this.#details.open && this.root.isConnected);
    if (row.state !== "done") return;
    this.#researcher.showNotes((await this.chat.call(this.run, row)).result?.notes ?? "");
  }

  /** @param {Row} row */
  #approval(row) {
    const view = approvalView(row, async (decision) => {
      this.#summary.focus();
      view.disabled = true;
      const { problem } = await this.chat.decide(this.run, row, decision);
      view.disabled = !problem;
    });
    return view;
  }
}

/** @param {Row} row */
function summary(row) {
  const warnings = row.warnings?.length ?? 0;
  const isNamed = row.detail === row.name.replace("__", ": ") || row.run_id !== undefined;
  const isMeasured = row.state === "running" && row.progress !== undefined;
  return [
    icon(
      row.state === "done" && (warnings > 0 || isPartial(row))
        ? "alert"
        : ICONS[row.waits_for === "result" ? "running" : row.state],
    ),
    element(
      "span",
      { className: "line" },
      element("span", { className: "label" }, row.label || say("queued")),
      " ",
      element(
        "span",
        { className: "detail" },
        !isNamed && element("code", {}, row.name),
        !isNamed && row.detail && " · ",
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

/**
 * Its detail then has two numbers, as in "1 of 5 pages".
 * @param {Row} row
 */
function isPartial(row) {
  return row.name === "read_webpage" && /\d\D+\d/.test(row.detail);
}

/**
 * The user can mend a file, and must know what a report lacks, so those are not folded away.
 * @param {Row} row
 */
function failsInView(row) {
  return row.name === "read_file" || row.run_id !== undefined;
}

/** @param {Row} row */
function unfoldedFailure(row) {
  return row.error && row.state === "failed" && failsInView(row) ? [failure(row.error)] : [];
}

/** @param {Problem} problem */
function failure(problem) {
  return element("div", { className: "failure" }, problemView(problem));
}

/** @param {ToolResult} result */
function calculated({ values, columns, rows }) {
  const body = rows ?? values?.map((it) => [it.label, it.value ?? it.error?.split(" ")[0]]);
  if (!body) return null;
  /**
   * @param {"th" | "td"} tag
   * @param {unknown[]} cells
   */
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, printValue(cell))));
  const table = element(
    "table",
    {},
    columns && line("th", columns),
    ...body.map((row) => line("td", row)),
  );
  const frame = { className: "table", tabIndex: 0, role: "group", ariaLabel: say("table") };
  return element("div", { className: "markdown" }, element("div", frame, table));
}

/** @param {unknown} value */
function json(value) {
  return element("pre", { tabIndex: 0, dir: "ltr" }, visible(printJson(value ?? {})));
}
