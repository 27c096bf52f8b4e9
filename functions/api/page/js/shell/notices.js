// Errors, actions that are not done yet, and the state of the connection. They move to whatever
// is on top, so they are in view at any width.

import { connection, isReconnecting, Refusal } from "../core/api.js";
import { byId, element, patch } from "../core/dom.js";
import { onSettled, pending, queue } from "../core/queue.js";
import { explain, say } from "../core/words.js";

/** @import {Action} from "../core/queue.js" */

/** An action that is done sooner is not worth a line. */
const SLOW_MS = 1500;
/** These pass by themselves. */
const PASSING = ["rate_limited", "unavailable", "conversation_busy"];
const PASSING_MS = 20_000;

const notices = byId("notices", HTMLElement);
const notice = byId("notice", HTMLElement);
/** @type {WeakSet<Action>} A line stays until its action is done, since its end says that it is. */
const listed = new WeakSet();
let timer = 0;

/**
 * @param {string} text
 * @param {{retry?: () => unknown, isPassing?: boolean}} [options]
 */
export function tell(text, { retry, isPassing } = {}) {
  clearNotice();
  const again = () => {
    clearNotice();
    retry?.();
  };
  const button = element("button", { onclick: again }, say(retry ? "retry" : "close"));
  notice.append(element("span", {}, text), button);
  if (isPassing) timer = setTimeout(clearNotice, PASSING_MS);
}

/** @param {"passing"} [only] */
export function clearNotice(only) {
  if (only && !timer) return;
  clearTimeout(timer);
  timer = 0;
  notice.replaceChildren();
}

export function attachNotices() {
  connection.addEventListener("change", draw);
  queue.addEventListener("change", () => {
    draw();
    setTimeout(draw, SLOW_MS + 50);
  });
  onSettled(({ action, problem }) => {
    if (!problem) return clearNotice();
    const text = `${say("notDone", described(action))} ${explain(problem)}`;
    tell(text, { isPassing: PASSING.includes(problem.code) });
  });
  // Every read is a promise, so this is the one place where its refusal reaches the user.
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof Refusal) tell(explain(event.reason.problem), { isPassing: true });
    else if (event.reason?.name !== "AbortError") return;
    event.preventDefault();
  });
  const covers = new MutationObserver(place);
  for (const cover of document.querySelectorAll("dialog, #chat, #sidebar")) {
    covers.observe(cover, { attributeFilter: ["open", "inert", "hidden"] });
  }
}

function draw() {
  const [line, text] = [
    byId("connection", HTMLElement),
    isReconnecting() ? say("reconnecting") : "",
  ];
  if (line.textContent !== text) line.textContent = text;
  const slow = pending().filter(
    (action) => listed.has(action) || isReconnecting() || Date.now() - action.at > SLOW_MS,
  );
  for (const action of slow) listed.add(action);
  patch(
    byId("pending", HTMLElement),
    slow.map((action) => element("p", {}, say("notDoneYet", described(action)))),
  );
}

/** @param {Action} action */
function described({ kind, title, isStopped }) {
  return say(`${isStopped ? "stop" : kind}Action`, title);
}

function place() {
  const isCovered = byId("chat", HTMLElement).inert;
  const side = byId("sidebar", HTMLElement).hidden ? "#panel" : "#sidebar";
  const home = document.querySelector(isCovered ? `${side} .notices` : "#dock .notices");
  const slot = document.querySelector("dialog[open] .notices") ?? home;
  if (notices.parentElement !== slot) slot?.append(notices);
}
