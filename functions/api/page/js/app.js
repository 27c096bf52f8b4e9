// Starts the page, and keeps it in step with the address and the open chat.

import { signIn } from "./account/sign-in.js";
import { takeReturnFromApp } from "./apps/app-sign-in.js";
import { attachApps } from "./apps/apps.js";
import { attachBatches } from "./batches/batches.js";
import { drawAssistant, loadAssistants } from "./chat/assistants.js";
import { Chat } from "./chat/chat.js";
import { attachComposer, drawComposer, focusComposer, giveBack } from "./chat/composer.js";
import { announceEnd, drawConversation, scrollToEnd } from "./chat/conversation.js";
import { attachDialogs } from "./chat/dialogs.js";
import { correct, go, here } from "./core/address.js";
import { byId } from "./core/dom.js";
import { onSettled, resume } from "./core/queue.js";
import { drawPanel, openNewDocument, showFile } from "./files/panel.js";
import { attachPicker } from "./files/picker.js";
import { closeDrawer } from "./shell/layout.js";
import { attachNotices, clearNotice } from "./shell/notices.js";
import { applyPreferences } from "./shell/preferences.js";
import { attachSidebar, chatList, drawChats, refreshChats } from "./shell/sidebar.js";

/** Drawing takes at most about a quarter of the time, however much there is to draw. */
const REST_PER_DRAWING = 3;

/** @type {Chat | undefined} */
let open;

async function route() {
  const place = here();
  if (place.key) return location.reload();
  if (open?.address === place.chat) return showFile(open, place.file);
  open?.close();
  const chat = new Chat(place.chat);
  open = chat;
  if (chat.address !== place.chat) correct({ chat: chat.address });
  clearNotice();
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
  let [isDue, restUntil] = [false, 0];
  const draw = () => {
    isDue = false;
    if (chat !== open) return;
    const started = performance.now();
    drawConversation(chat);
    drawComposer(chat);
    drawPanel(chat);
    openNewDocument(chat, false);
    restUntil = performance.now() + (performance.now() - started) * REST_PER_DRAWING;
  };
  chat.addEventListener("change", () => {
    if (!isDue) setTimeout(() => requestAnimationFrame(draw), restUntil - performance.now());
    isDue = true;
  });
  chat.addEventListener("moved", () => {
    correct({ chat: chat.address, file: here().file });
    drawChats();
  });
  chat.addEventListener("switched", draw);
  chat.addEventListener("paused", refreshChats);
  chat.addEventListener("finished", (event) => {
    draw();
    clearNotice("passing");
    announceEnd(/** @type {CustomEvent} */ (event).detail);
    openNewDocument(chat, true);
    refreshChats();
  });
}

applyPreferences();
const finishAppSignIn = takeReturnFromApp();
await signIn();
byId("app", HTMLElement).hidden = false;
byId("new-chat", HTMLElement).onclick = () => {
  closeDrawer();
  go({});
  focusComposer();
};
byId("skip", HTMLElement).onclick = () => {
  closeDrawer();
  byId("message", HTMLElement).focus();
};
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  refreshChats();
  if (open?.isLoaded) open.refresh();
});
chatList.addEventListener("listed", (event) =>
  open?.compareWith(/** @type {CustomEvent} */ (event).detail),
);
onSettled(({ action, reply, problem }) => {
  if (action.kind === "send" && !reply && (problem || action.isStopped)) giveBack(action);
});
attachNotices();
resume();
attachSidebar();
attachPicker();
attachBatches();
route();
attachApps(finishAppSignIn);
loadAssistants().then(() => open && drawAssistant(open));
