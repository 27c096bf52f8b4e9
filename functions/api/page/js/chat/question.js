// A run's question, with the ways to change it and to go between its versions.

import { announce, element, icon } from "../core/dom.js";
import { say } from "../core/words.js";

/** @import {Chat} from "./chat.js" */
/** @import {Word} from "../core/words.js" */

const FOLDED_LENGTH = 700;
const FOLDED_LINES = 10;

export class QuestionView {
  #place = element("span", { className: "muted" });
  #earlier = iconButton("earlierVersion", "chevron", () => this.#turn(-1));
  #later = iconButton("laterVersion", "chevron", () => this.#turn(1));
  #arrows = element("span", { className: "arrows" }, this.#earlier, this.#place, this.#later);
  #edit = iconButton("editMessage", "pen", () => this.#openEditor());
  root = element("div", { className: "asked" });

  /**
   * @param {Chat} chat
   * @param {Run} run
   */
  constructor(chat, run) {
    this.chat = chat;
    this.run = run;
    this.#edit.hidden = !run.input;
    this.#show();
  }

  update() {
    const versions = this.chat.versionsOf(this.run);
    const at = versions.indexOf(this.run);
    const place = `${at + 1} / ${versions.length}`;
    this.#arrows.hidden = versions.length < 2;
    if (versions.length > 1 && this.#place.textContent !== place) this.#place.textContent = place;
    this.#edit.disabled = this.#earlier.disabled = this.#later.disabled = this.chat.isBusy;
    this.#earlier.ariaDisabled = String(at === 0);
    this.#later.ariaDisabled = String(at === versions.length - 1);
  }

  #show() {
    const { input } = this.run;
    const controls = element("div", { className: "controls" }, this.#arrows, this.#edit);
    this.root.replaceChildren(...(input ? [question(input)] : []), controls);
  }

  /** @param {-1 | 1} step */
  #turn(step) {
    const versions = this.chat.versionsOf(this.run);
    const at = versions.indexOf(this.run) + step;
    if (!versions[at]) return;
    const turns = this.root.closest("article")?.parentElement;
    const place = this.chat.runs.indexOf(this.run);
    this.chat.show(versions[at]);
    // This turn has left the page, and the focus would go with it.
    turns?.children[place]?.querySelectorAll("button").forEach((it) => {
      if (it.ariaLabel === (step < 0 ? this.#earlier : this.#later).ariaLabel) it.focus();
    });
    announce(`${say("version")} ${at + 1} / ${versions.length}`);
  }

  #openEditor() {
    const box = document.createElement("textarea");
    Object.assign(box, {
      value: this.run.input,
      rows: 3,
      dir: "auto",
      ariaLabel: say("editMessage"),
    });
    const close = () => {
      this.#show();
      this.#edit.focus();
    };
    const send = () => {
      if (!box.value.trim() || this.chat.isBusy) return;
      this.#show();
      this.chat.send(box.value.trim(), this.run.attachments, this.run.depth, this.run);
    };
    box.addEventListener("keydown", (event) => event.key === "Escape" && close());
    const choices = element(
      "div",
      { className: "choices" },
      element("button", { onclick: close }, say("cancel")),
      element("button", { className: "primary", onclick: send }, say("send")),
    );
    this.root.replaceChildren(box, choices);
    box.focus();
  }
}

/**
 * @param {Word} word
 * @param {string} picture
 * @param {() => void} onclick
 */
export function iconButton(word, picture, onclick) {
  return element(
    "button",
    { className: "icon", title: say(word), ariaLabel: say(word), onclick },
    icon(picture),
  );
}

/** @param {string} input */
export function question(input) {
  const text = element("p", { dir: "auto" }, input);
  const made = element(
    "div",
    { className: "question" },
    element("h2", { className: "unseen" }, say("you")),
    text,
  );
  if (input.length <= FOLDED_LENGTH && input.split("\n").length <= FOLDED_LINES) return made;
  const start = `${input
    .slice(0, FOLDED_LENGTH / 2)
    .split("\n", FOLDED_LINES / 2)
    .join("\n")
    .toWellFormed()}…`;
  const button = made.appendChild(element("button", { className: "quiet" }));
  /** @param {boolean} isWhole */
  const show = (isWhole) => {
    text.textContent = isWhole ? input : start;
    button.textContent = say(isWhole ? "showLess" : "showAll");
    button.ariaExpanded = String(isWhole);
    button.onclick = () => show(!isWhole);
  };
  show(false);
  return made;
}
