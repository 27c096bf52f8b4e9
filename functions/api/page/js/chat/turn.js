// One run: the question, the text and rows in order, and how it ended.

import { announce, arrange, element, icon, patch } from "../core/dom.js";
import { pending } from "../core/queue.js";
import { say } from "../core/words.js";
import { attachedView } from "../files/card.js";
import { citedIn } from "../markdown/render.js";
import { countsView, loadFigures, markFigures, mayHaveFigures } from "./figures.js";
import { iconButton, QuestionView } from "./question.js";
import { RowView } from "./row.js";
import { isActive, rowsOf, textOf } from "./run.js";
import { problemView, sourceItem, warningsView } from "./sources.js";
import { TextView } from "./text.js";

/** @import {Chat} from "./chat.js" */

/** After this long with no news, the page says that it is waiting. */
const SILENCE_MS = 15_000;

export class TurnView {
  #items = element("div", { className: "items" });
  #ending = element("div", { className: "ending" });
  /** @type {Map<string, RowView>} */
  #rows = new Map();
  /** @type {Map<string, TextView>} */
  #texts = new Map();
  /** @type {Figure[] | undefined} Those of the answer, once they have been asked for. */
  #figures;
  /** @type {Problem[]} */
  #warnings = [];
  #again = iconButton("answerAgain", "again", () =>
    this.chat.send(this.run.input ?? "", this.run.attachments, this.run.depth, this.run),
  );
  #actions = element("div", { className: "actions" });
  #version = "";
  #silence = 0;

  /**
   * @param {Chat} chat
   * @param {Run} run
   */
  constructor(chat, run) {
    this.chat = chat;
    this.run = run;
    this.question = new QuestionView(chat, run);
    const speaker = element("h2", { className: "unseen" }, say("assistant"));
    this.root = element(
      "article",
      {},
      attachedView(run.attachments),
      this.question.root,
      speaker,
      this.#items,
      this.#ending,
    );
  }

  /** @param {Map<number, Source>} sources */
  update(sources) {
    const { run } = this;
    this.question.update();
    this.#again.disabled = this.chat.isBusy;
    const canRetry = run === this.chat.runs.at(-1) && !this.chat.isBusy;
    // The sources that a finished run cites are its own, so a later run's do not redraw it.
    const known = isActive(run)
      ? [sources.size, pending().length]
      : run.sources.filter((it) => it.cited).length;
    const version = [
      run.cursor,
      known,
      this.chat.runs[0].id,
      this.chat.versions.changes,
      canRetry,
      this.#figures?.length ?? 0,
      this.#warnings.length,
    ].join();
    if (version === this.#version) return;
    const isNews = this.#version !== "";
    this.#version = version;
    arrange(
      this.#items,
      run.items.flatMap((item) => {
        if (item.type === "text") return this.#text(item, sources);
        return item.type === "tool" ? this.#row(item, isNews) : [];
      }),
    );
    this.root.dataset.status = run.status;
    const isRowBusy = rowsOf(run).some((row) =>
      ["queued", "running", "waiting"].includes(row.state),
    );
    clearTimeout(this.#silence);
    this.#showFigures();
    if (!isActive(run)) return patch(this.#ending, this.#end(sources, canRetry));
    /** @param {"waitingForModel" | "stillWaiting"} word */
    const waiting = (word) => element("p", { className: "muted", role: "status" }, say(word));
    patch(
      this.#ending,
      isRowBusy ? [] : [run.waiting_until ? waiting("waitingForModel") : working()],
    );
    if (isRowBusy || run.waiting_until) return;
    this.#silence = setTimeout(() => this.#ending.append(waiting("stillWaiting")), SILENCE_MS);
  }

  #showFigures() {
    const answer = this.run.items.findLast((item) => item.type === "text");
    const root = answer && this.#texts.get(answer.message_id)?.root;
    if (!answer || !root || this.run.status !== "completed") return;
    if (this.#figures) return markFigures(root, this.#figures, () => this.chat.sources());
    this.#figures = [];
    if (!mayHaveFigures(answer.text)) return;
    // A long chat asks only for those that come into view.
    const watcher = new IntersectionObserver(async (entries) => {
      if (!entries.some((it) => it.isIntersecting)) return;
      watcher.disconnect();
      const checked = await loadFigures(this.run.id).catch(() => null);
      this.#figures = checked?.figures ?? [];
      this.#warnings = checked?.warnings ?? [];
      this.update(this.chat.sources());
    });
    watcher.observe(this.root);
  }

  /** Reads out how the run ended. */
  announceEnd() {
    const answer = this.run.status === "completed" && this.#items.lastElementChild;
    announce((answer || this.#ending).textContent);
  }

  /**
   * @param {TextItem} item
   * @param {Map<number, Source>} sources
   */
  #text(item, sources) {
    const view = this.#texts.get(item.message_id) ?? new TextView();
    this.#texts.set(item.message_id, view);
    view.update(item.text, sources, isActive(this.run) && item === this.run.items.at(-1));
    return view.root;
  }

  /**
   * @param {Row} row
   * @param {boolean} isNews
   */
  #row(row, isNews) {
    const view = this.#rows.get(row.call_id) ?? new RowView(this.chat, this.run);
    this.#rows.set(row.call_id, view);
    view.update(row, isNews);
    return view.root;
  }

  /**
   * @param {Map<number, Source>} sources
   * @param {boolean} canRetry
   */
  #end(sources, canRetry) {
    const { status, stop_reason, error, input } = this.run;
    const marks = [...this.#items.querySelectorAll(".citation")].map((it) =>
      Number(it.textContent),
    );
    const numbers = new Set([
      ...marks,
      ...this.run.sources.flatMap((it) => (it.cited ? it.source : [])),
    ]);
    const cited = [...numbers].sort((a, b) => a - b).flatMap((number) => sources.get(number) ?? []);
    const retry =
      canRetry &&
      input &&
      element(
        "button",
        { onclick: () => this.chat.send(input, this.run.attachments, this.run.depth) },
        say("retry"),
      );
    /** @type {Record<string, number>} */
    const counts = {};
    for (const figure of this.#figures ?? [])
      counts[figure.status] = (counts[figure.status] ?? 0) + 1;
    const note =
      status === "cancelled"
        ? say("stopped")
        : status === "completed" && stop_reason !== "answered" && stop_reason && say("cutShort");
    // The clipboard exists only on HTTPS and on this machine.
    const copy = textOf(this.run) && navigator.clipboard ? [this.#copyButton()] : [];
    patch(this.#actions, [...copy, ...(input && status === "completed" ? [this.#again] : [])]);
    return [
      error &&
        status === "failed" &&
        element(
          "div",
          { className: "failure" },
          element("strong", {}, say("failed")),
          problemView(error),
          retry,
        ),
      note && element("p", { className: "muted" }, note),
      countsView(counts),
      ...warningsView(this.#warnings),
      cited.length > 0 &&
        element(
          "div",
          { className: "cited" },
          element("p", { className: "caption" }, say("sources")),
          element("ul", { className: "sources" }, ...cited.map(sourceItem)),
        ),
      status === "cancelled" && retry,
      this.#actions,
    ].filter((part) => part instanceof Element);
  }

  #copyButton() {
    const button = element(
      "button",
      { className: "icon", title: say("copy"), ariaLabel: say("copy") },
      icon("copy"),
    );
    button.onclick = async () => {
      const text = textOf(this.run);
      const cited = citedIn(text, [...this.chat.sources().values()]);
      const notes = cited.map(
        ({ source, title, url }) => `[^${source}]: ${url.startsWith("http") ? url : title}`,
      );
      await navigator.clipboard.writeText(`${text}\n\n${notes.join("\n")}`.trim());
      announce(say("copied"));
      button.replaceChildren(icon("check"));
      setTimeout(() => button.replaceChildren(icon("copy")), 1500);
    };
    return button;
  }
}

export function working() {
  return element("div", { className: "working", role: "img", ariaLabel: say("working") });
}
