// Renaming and deleting the open chat.

import { go } from "./address.js";
import { Refusal, request } from "./api.js";
import { byId } from "./dom.js";
import { forgetChat, refreshChats } from "./sidebar.js";

/** @import {Chat} from "./chat.js" */

/** @param {Chat} chat */
export function attachDialogs(chat) {
  const title = byId("new-title", HTMLInputElement);
  byId("rename", HTMLElement).onclick = () => {
    title.value = chat.title;
    ask("rename-dialog", async () => {
      await request(`conversations/${chat.id}`, {
        method: "PATCH",
        body: { title: title.value.trim() },
      });
      await Promise.all([chat.refresh(), refreshChats()]);
    });
    title.select();
  };
  byId("delete", HTMLElement).onclick = () =>
    ask("delete-dialog", async () => {
      go({});
      await request(`conversations/${chat.id}`, { method: "DELETE" }).catch((error) => {
        // A repeat after a lost reply finds the chat gone.
        if (!(error instanceof Refusal && error.problem.code === "not_found")) throw error;
      });
      forgetChat(chat.id);
    });
}

/**
 * @param {string} id
 * @param {() => Promise<void>} confirmed
 */
function ask(id, confirmed) {
  const dialog = byId(id, HTMLDialogElement);
  dialog.onreset = () => dialog.close();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    confirmed();
  };
  dialog.showModal();
}
