// The message box. Each chat keeps its draft through a reload.

import { keep } from "./chat.js";
import { scrollToEnd } from "./conversation.js";
import { byId } from "./dom.js";

/** @import {Chat} from "./chat.js" */

const form = byId("composer", HTMLFormElement);
const box = byId("message", HTMLTextAreaElement);
const send = byId("send", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
/** On a touch screen, Enter is the one way to a new line, and focus raises a keyboard. */
const isTouch = matchMedia("(pointer: coarse)");

/** @param {Chat} chat */
export function attachComposer(chat) {
  /** @param {string} text */
  const write = (text) => {
    box.value = text;
    edited();
  };
  const edited = () => {
    keep(`draft:${chat.id}`, box.value);
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
    drawComposer(chat);
  };
  box.oninput = edited;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const input = box.value.trim();
    if (!input || chat.isBusy || !chat.isLoaded) return;
    write("");
    focusComposer();
    scrollToEnd();
    await chat.send(input);
  };
  stop.onclick = () => chat.stop();
  for (const idea of byId("ideas", HTMLElement).querySelectorAll("button")) {
    idea.onclick = () => {
      write(idea.textContent);
      box.focus();
    };
  }
  const firstName = `draft:${chat.id}`;
  const isAttached = () => box.oninput === edited;
  chat.addEventListener("started", () => {
    if (!isAttached()) return;
    // A new chat has just got its id, and what was typed meanwhile belongs to it.
    sessionStorage.removeItem(firstName);
    edited();
  });
  chat.addEventListener("refused", (event) => {
    const name = `draft:${chat.id}`;
    const draft =
      `${/** @type {CustomEvent} */ (event).detail}\n\n${sessionStorage.getItem(name) ?? ""}`.trim();
    if (isAttached()) write(draft);
    else keep(name, draft);
  });
  write(sessionStorage.getItem(firstName) ?? "");
}

/** @param {Chat} chat */
export function drawComposer(chat) {
  if (!chat.isBusy && document.activeElement === stop) focusComposer();
  [send.hidden, stop.hidden] = [chat.isBusy, !chat.isBusy];
  send.disabled = !box.value.trim() || !chat.isLoaded;
}

export function focusComposer() {
  if (!isTouch.matches) box.focus();
}

export function isTyping() {
  return box.value !== "";
}

box.onkeydown = (event) => {
  const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!isPlainEnter || isTouch.matches) return;
  event.preventDefault();
  form.requestSubmit();
};
