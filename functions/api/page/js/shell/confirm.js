// Asks before anything that cannot be undone.

import { byId } from "../core/dom.js";
import { say } from "../core/words.js";

/** @import {Word} from "../core/words.js" */

/**
 * Whether the dialog's form was sent. It closes when the page behind it changes.
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<boolean>}
 */
export function submitted(dialog) {
  const open = new AbortController();
  addEventListener("hashchange", () => dialog.close(), { signal: open.signal });
  dialog.onreset = () => dialog.close();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onsubmit = (event) => {
      event.preventDefault();
      resolve(true);
      dialog.close();
    };
    dialog.onclose = () => {
      open.abort();
      if (!dialog.open) resolve(false);
    };
  });
}

/**
 * @param {string} question It names what would be lost.
 * @param {string} hint
 * @param {Word} action
 */
export function confirmed(question, hint, action) {
  byId("confirm-title", HTMLElement).textContent = question;
  byId("confirm-hint", HTMLElement).textContent = hint;
  byId("confirm", HTMLElement).textContent = say(action);
  return submitted(byId("confirm-dialog", HTMLDialogElement));
}

/** @type {Element | null} */
let clicked = null;
// The second half of a double click must not land on whatever the first put there.
addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail <= 1) clicked = button;
    if (!button || button === clicked) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
