// Starts the page, and keeps it in step with the address and the open chat.

import { correct, go, here } from "./address.js";
import { connection, isReconnecting, Refusal } from "./api.js";
import { takeReturnFromApp } from "./app-sign-in.js";
import { attachApps } from "./apps.js";
import { Chat } from "./chat.js";
import { attachComposer, drawComposer, focusComposer } from "./composer.js";
import { announceEnd, drawConversation, scrollToEnd } from "./conversation.js";
import { attachDialogs } from "./dialogs.js";
import { byId } from "./dom.js";
import { closeDrawer } from "./layout.js";
import { openNewDocument, showFile } from "./panel.js";
import { applyPreferences } from "./preferences.js";
import { drawChats, refreshChats } from "./sidebar.js";
import { signIn } from "./sign-in.js";
import { explain, say } from "./words.js";

const notice = byId("notice", HTMLElement);
/** @type {Chat | undefined} */
let open;

async function route() {
  const place = here();
  if (place.key) return location.reload();
  if (open?.id === place.chat) return showFile(open, place.file);
  open?.close();
  const chat = new Chat(place.chat);
  open = chat;
  notice.textContent = "";
  watch(chat);
  attachComposer(chat);
  attachDialogs(chat);
  drawConversation(chat);
  drawChats();
  scrollToEnd();
  focusComposer();
  showFile(chat, null);
  try {
    await chat.open();
  } catch (error) {
    if (chat !== open || chat.isLoaded) throw error;
    correct({});
    await route();
    throw error;
  }
  if (chat === open && place.file) await showFile(chat, place.file);
}

/** @param {Chat} chat */
function watch(chat) {
  let frame = 0;
  const draw = () => {
    if (chat !== open) return;
    drawConversation(chat);
    drawComposer(chat);
    if (chat.outgoing) notice.textContent = "";
    openNewDocument(chat, false);
  };
  chat.addEventListener("change", () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  });
  chat.addEventListener("started", () => {
    if (chat === open) correct({ chat: chat.id, file: here().file });
    refreshChats();
  });
  chat.addEventListener("finished", (event) => {
    draw();
    announceEnd(/** @type {CustomEvent} */ (event).detail);
    openNewDocument(chat, true);
    refreshChats();
  });
}

function drawConnection() {
  const [line, text] = [
    byId("connection", HTMLElement),
    isReconnecting() ? say("reconnecting") : "",
  ];
  if (line.textContent !== text) line.textContent = text;
}

// Every action is a promise, so this is the one place where a refusal reaches the user.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) notice.textContent = explain(event.reason.problem);
  else if (event.reason?.name !== "AbortError") return;
  event.preventDefault();
});

applyPreferences();
const finishAppSignIn = takeReturnFromApp();
await signIn();
byId("app", HTMLElement).hidden = false;
byId("new-chat", HTMLElement).onclick = () => {
  closeDrawer();
  go({});
  focusComposer();
};
connection.addEventListener("change", drawConnection);
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  refreshChats();
  if (open?.isLoaded) open.refresh();
});
refreshChats();
route();
attachApps(finishAppSignIn);
