// The ways to attach a file: from the device or its camera, by drop or paste, or one of the earlier files.

import { attach, attachKnown, detach } from "../chat/attachments.js";
import { request } from "../core/api.js";
import { byId, element, icon } from "../core/dom.js";
import { submit } from "../core/queue.js";
import { say } from "../core/words.js";
import { confirmed } from "../shell/confirm.js";
import { nameView } from "./card.js";
import {
  chooseTemplate,
  dropTemplate,
  mayChooseTemplate,
  templateKind,
  uploadTemplate,
} from "./templates.js";

const dialog = byId("files-dialog", HTMLDialogElement);
const list = byId("earlier-files", HTMLElement);
const more = byId("more-files", HTMLButtonElement);
const chat = byId("chat", HTMLElement);
let listing = new AbortController();

export function attachPicker() {
  byId("attach", HTMLElement).onclick = () => {
    dialog.showModal();
    listing.abort();
    listing = new AbortController();
    list.replaceChildren(element("li", {}, icon("spinner")));
    showEarlier(null);
  };
  byId("from-template", HTMLElement).hidden = !mayChooseTemplate();
  byId("close-files", HTMLElement).onclick = () => dialog.close();
  addEventListener("hashchange", () => dialog.close());
  for (const [button, field] of [
    ["from-device", "device-files"],
    ["from-camera", "camera"],
    ["from-template", "template-file"],
  ]) {
    const input = byId(field, HTMLInputElement);
    byId(button, HTMLElement).onclick = () => input.click();
    input.onchange = () => {
      dialog.close();
      const files = [...(input.files ?? [])];
      if (field === "template-file") files.forEach(uploadTemplate);
      else attach(files);
      input.value = "";
    };
  }

  chat.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData ?? new DataTransfer();
    // Office puts a picture of copied cells beside their text, and the text is what was meant.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attach([...files]);
  });
  // Anywhere, since a browser would leave the page to show a file that misses.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    chat.classList.add("dropping");
  });
  addEventListener("dragleave", () => chat.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    chat.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    dialog.close();
    attach([...event.dataTransfer.files]);
  });
}

/** @param {string | null} after */
async function showEarlier(after) {
  more.hidden = true;
  /** @type {Listing<ListedFile>} */
  const page = await request(`files?after=${after ?? ""}`, { signal: listing.signal });
  if (!after) list.replaceChildren();
  list.append(...page.items.map(item));
  if (!list.firstChild && !page.next)
    list.append(element("li", { className: "muted" }, say("noFiles")));
  more.hidden = !page.next;
  more.onclick = () => showEarlier(page.next);
}

/** @param {ListedFile} file */
function item(file) {
  const pick = () => {
    dialog.close();
    attachKnown([file]);
  };
  const remove = async () => {
    if (!(await confirmed(say("deleteQuestion", file.name), say("deleteFileHint"), "delete")))
      return;
    const wish = { lane: file.id, title: file.name, method: "DELETE", path: `files/${file.id}` };
    if ((await submit({ kind: "deleteFile", ...wish })).problem) return;
    row.remove();
    detach(file.id);
    dropTemplate(file.id);
    byId("close-files", HTMLElement).focus();
  };
  const deleting = {
    className: "icon",
    ariaLabel: `${say("delete")}: ${file.name}`,
    onclick: remove,
  };
  const choosing = {
    className: "quiet",
    ariaLabel: `${say("asTemplate")}: ${file.name}`,
    onclick: () => {
      dialog.close();
      chooseTemplate(file);
    },
  };
  const row = element(
    "li",
    {},
    element("button", { className: "open", onclick: pick }, nameView(file)),
    !file.conversation_id &&
      templateKind(file) &&
      mayChooseTemplate() &&
      element("button", choosing, say("asTemplate")),
    !file.conversation_id && element("button", deleting, icon("trash")),
  );
  return row;
}
