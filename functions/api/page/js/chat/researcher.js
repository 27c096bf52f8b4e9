// What a researcher's row opens to: its question, its own rows as they come, and then its notes.

import { rest } from "../core/api.js";
import { arrange, element } from "../core/dom.js";
import { say } from "../core/words.js";
import { isActive, rowsOf } from "./run.js";
import { TextView } from "./text.js";

/** @import {Chat} from "./chat.js" */
/** @import {RowView} from "./row.js" */

const POLL_MS = 1000;

export class ResearcherView {
  #question = element("p", { className: "asked", dir: "auto" });
  #steps = element("div", { className: "steps" });
  #caption = element("p", { className: "caption", hidden: true }, say("notes"));
  #notes = new TextView();
  parts = [this.#question, this.#steps, this.#caption, this.#notes.root];
  /** @type {Map<string, RowView>} */
  #rows = new Map();
  /** @type {Run | undefined} */
  #run;
  #isFollowing = false;

  /**
   * @param {Chat} chat
   * @param {(run: Run) => RowView} newRow
   */
  constructor(chat, newRow) {
    this.chat = chat;
    this.newRow = newRow;
  }

  /**
   * @param {string} id
   * @param {() => boolean} isInView
   */
  async follow(id, isInView) {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    try {
      while (isInView() && (!this.#run || isActive(this.#run))) {
        if (!document.hidden) this.#draw(await this.chat.researcher(id, this.#run));
        await rest(POLL_MS);
      }
    } finally {
      this.#isFollowing = false;
    }
  }

  /** @param {string} notes As they were after their check. */
  showNotes(notes) {
    this.#caption.hidden = false;
    this.#notes.update(notes, this.chat.sources(), false);
  }

  /** @param {Run} run */
  #draw(run) {
    if (!this.#run) this.#question.textContent = run.input ?? "";
    this.#run = run;
    const roots = rowsOf(run).map((row) => {
      const view = this.#rows.get(row.call_id) ?? this.newRow(run);
      this.#rows.set(row.call_id, view);
      view.update(row, false);
      return view.root;
    });
    arrange(this.#steps, roots);
  }
}
