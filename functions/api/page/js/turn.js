// One run: the question, the text and rows in order, and how it ended.

import { announce, arrange, element, icon, patch } from "./dom.js";
import { citedIn, render } from "./markdown.js";
import { RowView } from "./row.js";
import { isActive, rowsOf, textOf } from "./run.js";
import { problemView, sourceItem } from "./sources.js";
import { say } from "./words.js";

/** @import {Chat} from "./chat.js" */

export class TurnView {
  #items = element("div", { className: "items" });
  #ending = element("div", { className: "ending" });
  /** @type {Map<string, RowView>} */
  #rows = new Map();
  /** @type {Map<string, HTMLElement>} */
  #texts = new Map();
  /** @type {WeakMap<HTMLElement, string>} What each text was last drawn from. */
  #drawnFrom = new WeakMap();
  #version = "";

  /**
   * @param {Chat} chat
   * @param {Run} run
   */
  constructor(chat, run) {
    this.chat = chat;
    this.run = run;
    const speaker = element("h2", { className: "unseen" }, say("assistant"));
    this.root = element(
      "article",
      {},
      run.input && question(run.input),
      speaker,
      this.#items,
      this.#ending,
    );
  }

  /** @param {Map<number, Source>} sources */
  update(sources) {
    const { run } = this;
    const cited = run.sources.filter((source) => source.cited);
    const canRetry = run === this.chat.runs.at(-1) && !this.chat.isBusy;
    const version = [run.cursor, sources.size, cited.length, canRetry].join();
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
    const underWay = run.waiting_until
      ? element("p", { className: "muted", role: "status" }, say("waitingForModel"))
      : working();
    patch(this.#ending, isActive(run) ? (isRowBusy ? [] : [underWay]) : this.#end(cited, canRetry));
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
  #text({ message_id, text }, sources) {
    const view =
      this.#texts.get(message_id) ?? element("div", { className: "markdown", dir: "auto" });
    const state = `${text.length} ${sources.size}`;
    if (this.#drawnFrom.get(view) !== state) patch(view, render(text, sources));
    this.#drawnFrom.set(view, state);
    this.#texts.set(message_id, view);
    return view;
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
   * @param {Source[]} cited
   * @param {boolean} canRetry
   */
  #end(cited, canRetry) {
    const { status, stop_reason, error, input } = this.run;
    const retry =
      canRetry &&
      input &&
      element("button", { onclick: () => this.chat.send(input) }, say("retry"));
    const note =
      status === "cancelled"
        ? say("stopped")
        : status === "completed" && stop_reason !== "answered" && stop_reason && say("cutShort");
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
      cited.length > 0 &&
        element(
          "div",
          { className: "cited" },
          element("p", { className: "caption" }, say("sources")),
          element("ul", { className: "sources" }, ...cited.map(sourceItem)),
        ),
      // The clipboard exists only on HTTPS and on this machine.
      status === "completed" && textOf(this.run) && navigator.clipboard && this.#copyButton(),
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
      const cited = citedIn(text, this.run.sources);
      const notes = cited.map(({ source, url }) => `[^${source}]: ${url}`);
      await navigator.clipboard.writeText(`${text}\n\n${notes.join("\n")}`.trim());
      announce(say("copied"));
      button.replaceChildren(icon("check"));
      setTimeout(() => button.replaceChildren(icon("copy")), 1500);
    };
    return button;
  }
}

/** @param {string} input */
export function question(input) {
  return element(
    "div",
    { className: "question" },
    element("h2", { className: "unseen" }, say("you")),
    element("p", { dir: "auto" }, input),
  );
}

export function working() {
  return element("div", { className: "working", role: "img", ariaLabel: say("working") });
}
