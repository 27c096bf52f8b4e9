// The side panel: a document's preview, its versions and its download.

import { correct, go } from "./address.js";
import { isTyping } from "./composer.js";
import { byId, element, icon } from "./dom.js";
import { download, isDocument } from "./files.js";
import { isCramped, setPanel } from "./layout.js";
import { say } from "./words.js";

/** @import {Chat} from "./chat.js" */

const panel = byId("panel", HTMLElement);
const preview = byId("preview", HTMLElement);
const versions = byId("versions", HTMLSelectElement);
/** @type {string | null} */
let shown = null;

/**
 * Opens the latest run's document, once. Where the panel would cover the chat, that waits for the
 * end of a run that the user is watching.
 * @param {Chat} chat
 * @param {boolean} hasJustFinished
 */
export function openNewDocument(chat, hasJustFinished) {
  const newest = chat.files().findLast(({ file }) => isDocument(file));
  if (!newest || newest.run !== chat.runs.at(-1)) return;
  if (sessionStorage.getItem(`seen:${newest.file.id}`)) return;
  if (isCramped() && (!hasJustFinished || isTyping())) return;
  const place = { chat: chat.id, file: newest.file.id };
  // Back then closes a panel that covers the chat.
  if (isCramped()) return go(place);
  correct(place);
  showFile(chat, place.file);
}

/**
 * @param {Chat} chat
 * @param {string | null} id Null closes the panel.
 */
export async function showFile(chat, id) {
  if (id === shown) return;
  const [closed, hadFocus] = [shown, panel.contains(document.activeElement)];
  shown = id;
  setPanel(id !== null);
  preview.replaceChildren();
  if (id === null) {
    const cards = [...document.querySelectorAll("button")];
    if (hadFocus) cards.find((card) => card.dataset.file === closed)?.focus();
    return;
  }
  sessionStorage.setItem(`seen:${id}`, "yes");
  if (!hadFocus && (isCramped() || document.activeElement?.matches(".file *"))) panel.focus();
  if (!hadFocus) versions.hidden = true;
  preview.append(icon("spinner"));
  byId("file-name", HTMLElement).textContent = say("preview");
  byId("download", HTMLElement).onclick = () => download(chat, id);
  byId("close-panel", HTMLElement).onclick = () => go({ chat: chat.id });
  versions.onchange = () => go({ chat: chat.id, file: versions.value });

  const file = await chat.file(id).catch((error) => {
    if (id === shown) go({ chat: chat.id });
    throw error;
  });
  if (id !== shown) return;
  byId("file-name", HTMLElement).textContent = file.name;
  preview.replaceChildren(
    file.preview_url
      ? frame(file.name, file.preview_url)
      : element("p", { className: "muted" }, say("noPreview")),
  );

  const family = await versionsOf(chat, id);
  if (id !== shown) return;
  versions.replaceChildren(
    ...family.map((value, index) => element("option", { value }, `${say("version")} ${index + 1}`)),
  );
  versions.value = id;
  versions.hidden = family.length < 2;
}

/**
 * @param {string} name
 * @param {string} src
 */
function frame(name, src) {
  const made = element("iframe", { title: `${say("preview")}: ${name}` });
  // Its links may open in a tab, and it can do nothing else.
  made.sandbox.add("allow-popups", "allow-popups-to-escape-sandbox");
  return Object.assign(made, { src });
}

/**
 * The files that edits link to this one, oldest first.
 * @param {Chat} chat
 * @param {string} id
 * @returns {Promise<string[]>}
 */
async function versionsOf(chat, id) {
  const files = chat.files();
  const parents = await Promise.all(
    files.map(async ({ run, row }) =>
      row.name === "edit_document" ? (await chat.call(run, row)).call.arguments.file_id : null,
    ),
  );
  /** @type {Map<unknown, unknown>} Each file's first version. */
  const firsts = new Map();
  for (const [index, { file }] of files.entries()) {
    firsts.set(file.id, firsts.get(parents[index]) ?? parents[index] ?? file.id);
  }
  const first = firsts.get(id);
  if (!firsts.has(first) && chat.earlier) {
    await chat.loadEarlier();
    return versionsOf(chat, id);
  }
  return files.map(({ file }) => file.id).filter((other) => firsts.get(other) === first);
}
