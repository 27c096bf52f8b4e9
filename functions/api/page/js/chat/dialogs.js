// Renaming and deleting the open chat.

import { go } from "../core/address.js";
import { byId, shortened } from "../core/dom.js";
import { keep } from "../core/storage.js";
import { say } from "../core/words.js";
import { confirmed, submitted } from "../shell/confirm.js";

/** @import {Chat} from "./chat.js" */

/** @param {Chat} chat */
export function attachDialogs(chat) {
  const field = byId("new-title", HTMLInputElement);
  const path = () => `conversations/${chat.id}`;
  byId("rename", HTMLElement).onclick = async () => {
    field.value = shortened(chat.title, field.maxLength);
    const answer = submitted(byId("rename-dialog", HTMLDialogElement));
    field.select();
    if (await answer) chat.act("rename", "PATCH", path(), { title: field.value.trim() });
  };
  byId("delete", HTMLElement).onclick = async () => {
    const question = say("deleteQuestion", shortened(chat.title, 100));
    if (!(await confirmed(question, say("deleteHint"), "delete"))) return;
    chat.act("delete", "DELETE", path());
    keep(`draft:${chat.id}`, "");
    go({});
  };
}
