// The message box. Each chat keeps its draft through a reload.

import { byId } from "../core/dom.js";
import { keep, read } from "../core/storage.js";
import { say } from "../core/words.js";
import { isUploadingTemplate, showTemplates } from "../files/templates.js";
import { tell } from "../shell/notices.js";
import {
  attachKnown,
  hasAttachments,
  obstacle,
  showAttachments,
  takeAttachments,
  tray,
} from "./attachments.js";
import { scrollToEnd } from "./conversation.js";
import { setDeep, takeDepth } from "./depth.js";

/** @import {Chat} from "./chat.js" */
/** @import {Action} from "../core/queue.js" */

/** Send and Stop take each other's place, so a double tap must not reach the second. */
const DOUBLE_TAP_MS = 600;

const form = byId("composer", HTMLFormElement);
const box = byId("message", HTMLTextAreaElement);
const send = byId("send", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
/** On a touch screen, Enter is the one way to a new line, and focus raises a keyboard. */
const isTouch = matchMedia("(pointer: coarse)");
/** @type {Chat | undefined} */
let attached;
let draftName = "";
let isResting = false;

/** @param {Chat} chat */
export function attachComposer(chat) {
  [attached, draftName] = [chat, `draft:${chat.id}`];
  form.onsubmit = (event) => {
    event.preventDefault();
    const input = box.value.trim() || (hasAttachments() ? say("aboutFiles") : "");
    if (!input || !chat.isLoaded) return;
    if (chat.isBusy) return explainWait();
    const hindrance = isUploadingTemplate() ? "waitForUploads" : obstacle();
    if (hindrance) return tell(say(hindrance), { isPassing: true });
    write("");
    focusComposer();
    scrollToEnd();
    chat.send(input, takeAttachments(), takeDepth());
  };
  stop.onclick = () => chat.stop();
  chat.addEventListener("moved", () => {
    // A new chat has got its id, and what was typed meanwhile belongs to it.
    keep(draftName, "");
    draftName = `draft:${chat.id}`;
    edited();
    showAttachments(chat.id, true);
  });
  showAttachments(chat.id);
  showTemplates();
  setDeep(false);
  write(read(draftName) ?? "");
}

/**
 * Puts a message that was not sent back in its chat's box.
 * @param {Action} message
 */
export function giveBack({ body, files = [] }) {
  attachKnown(files, /** @type {string | undefined} */ (body?.conversation_id) ?? null);
  const name = `draft:${body?.conversation_id ?? null}`;
  const draft = `${body?.input}\n\n${name === draftName ? box.value : (read(name) ?? "")}`.trim();
  if (name !== draftName) return void keep(name, draft);
  write(draft);
  setDeep(body?.depth === "deep");
}

/** @param {Chat} chat */
export function drawComposer(chat) {
  if (!chat.isBusy && document.activeElement === stop) focusComposer();
  [send.hidden, stop.hidden] = [chat.isBusy, !chat.isBusy];
  send.disabled = isResting || !(box.value.trim() || hasAttachments()) || !chat.isLoaded;
  stop.disabled = isResting || chat.isStopping;
}

function explainWait() {
  const approval = document.querySelector(".approval");
  tell(say(approval ? "approveFirst" : "waitOrStop"), { isPassing: true });
  approval?.scrollIntoView({ block: "nearest" });
}

/** @param {string} text */
function write(text) {
  box.value = text;
  edited();
}

function edited() {
  keep(draftName, box.value);
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  if (attached) drawComposer(attached);
}

/** Another tab may have stored its own draft under the same name. */
function keepTyped() {
  if (attached && box.value) keep(draftName, box.value);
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
box.oninput = edited;
addEventListener("pagehide", keepTyped);
tray.addEventListener("change", () => attached && drawComposer(attached));
for (const button of [send, stop]) {
  button.addEventListener("click", () => {
    // After the click has done its work, which a disabled button would not.
    setTimeout(() => setResting(true));
    setTimeout(() => setResting(false), DOUBLE_TAP_MS);
  });
}
for (const idea of byId("ideas", HTMLElement).querySelectorAll("button")) {
  idea.onclick = () => {
    write(idea.textContent);
    box.focus();
  };
}

/** @param {boolean} is */
function setResting(is) {
  isResting = is;
  if (attached) drawComposer(attached);
}
