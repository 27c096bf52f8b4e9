// The switch for deep research. It costs many times an answer, so it holds for one message.

import { byId } from "../core/dom.js";
import { signedIn } from "../core/storage.js";
import { say } from "../core/words.js";

const button = byId("deep", HTMLButtonElement);

/** An end user's token gets the depth of its assistant. */
export function mayChooseDepth() {
  return !signedIn()?.isToken;
}

/** @param {boolean} isOn */
export function setDeep(isOn) {
  button.hidden = !mayChooseDepth();
  button.ariaChecked = String(isOn);
  byId("message", HTMLTextAreaElement).placeholder = say(isOn ? "deepMessage" : "message");
}

/** @returns {Depth | undefined} */
export function takeDepth() {
  const isOn = button.ariaChecked === "true";
  setDeep(false);
  return isOn ? "deep" : undefined;
}

button.onclick = () => setDeep(button.ariaChecked !== "true");
