// The middle of the page: the title and the turns, kept scrolled to the end unless the user leaves it.

import { arrange, byId, element } from "../core/dom.js";
import { say } from "../core/words.js";
import { attachedView } from "../files/card.js";
import { drawAssistant } from "./assistants.js";
import { question } from "./question.js";
import { TurnView, working } from "./turn.js";

/** @import {Chat} from "./chat.js" */

const NEAR_END_PIXELS = 48;

const scroller = byId("scroller", HTMLElement);
const toEnd = byId("to-end", HTMLButtonElement);
const earlier = byId("earlier", HTMLButtonElement);
/** @type {WeakMap<Run, TurnView>} */
const turns = new WeakMap();
/** @type {WeakMap<object, HTMLElement>} */
const unsent = new WeakMap();
let isFollowing = true;
let lastTop = 0;

/** @param {Chat} chat */
export function drawConversation(chat) {
  chat.versions.update();
  const sources = chat.sources();
  const replaced = chat.runs.findIndex((run) => run.id === chat.outgoing?.body?.replaces);
  const views = chat.runs.slice(0, replaced < 0 ? undefined : replaced).map((run) => {
    const view = turns.get(run) ?? new TurnView(chat, run);
    turns.set(run, view);
    view.update(sources);
    return view.root;
  });
  const { outgoing } = chat;
  const input = String(outgoing?.body?.input);
  // After a reload the server may already have the message that is being sent again.
  const isShown = chat.runs.some((run) => run.status === "running" && run.input === input);
  if (outgoing && !isShown) {
    const view =
      unsent.get(outgoing) ??
      element(
        "article",
        { className: "unsent" },
        attachedView(outgoing.files ?? []),
        question(input),
        working(),
      );
    unsent.set(outgoing, view);
    views.push(view);
  }
  if (!chat.isLoaded) views.push(element("article", {}, working()));
  const list = byId("turns", HTMLElement);
  list.ariaBusy = String(!chat.isLoaded);
  arrange(list, views);

  byId("welcome", HTMLElement).hidden = views.length > 0;
  const [heading, title] = [
    byId("title", HTMLElement),
    chat.title || (chat.id ? "…" : say("newChat")),
  ];
  if (heading.textContent !== title) heading.textContent = title;
  document.title = chat.title ? `${chat.title.slice(0, 80)} · Moratus` : "Moratus";
  for (const id of ["rename", "delete"]) byId(id, HTMLElement).hidden = !chat.title;
  drawAssistant(chat);
  earlier.hidden = !chat.earlier;
  earlier.onclick = () => loadEarlier(chat);
}

/** @param {Run} run */
export function announceEnd(run) {
  turns.get(run)?.announceEnd();
}

export function scrollToEnd() {
  isFollowing = true;
  toEnd.hidden = true;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}

/** @param {Chat} chat */
async function loadEarlier(chat) {
  await chat.loadEarlier();
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  drawConversation(chat);
  scroller.scrollTop = scroller.scrollHeight - fromEnd;
  scroller.focus();
}

function isNearEnd() {
  return scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
}

scroller.onscroll = () => {
  if (scroller.scrollTop > lastTop) isFollowing ||= isNearEnd();
  if (scroller.scrollTop < lastTop) isFollowing &&= isNearEnd();
  lastTop = scroller.scrollTop;
  toEnd.hidden = isFollowing || isNearEnd();
};
// A row that the user opens must stay where it is.
scroller.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("summary, .question button, .controls button"))
    isFollowing = false;
});
toEnd.onclick = () => {
  scrollToEnd();
  scroller.focus();
};
const growth = new ResizeObserver(() => {
  if (isFollowing) scrollToEnd();
  else toEnd.hidden = isNearEnd();
});
growth.observe(byId("column", HTMLElement));
growth.observe(scroller);
