// The side panel: a document's warnings, its preview, its versions and its download.

import { isTyping } from "../chat/composer.js";
import { warningsView } from "../chat/sources.js";
import { correct, go } from "../core/address.js";
import { Refusal } from "../core/api.js";
import { byId, element, icon, patch } from "../core/dom.js";
import { say } from "../core/words.js";
import { render } from "../markdown/render.js";
import { isCramped, setPanel } from "../shell/layout.js";
import { formatOf, isDocument } from "./card.js";
import { download, previewOf } from "./links.js";
import { player } from "./player.js";

/** @import {Chat} from "../chat/chat.js" */

const panel = byId("panel", HTMLElement);
const preview = byId("preview", HTMLElement);
const versions = byId("versions", HTMLSelectElement);
const save = byId("download", HTMLButtonElement);
/** The documents that have had their chance to open by themselves. */
const seen = new Set();
/** @type {string | null} */
let shown = null;
let isLoadingEarlier = false;

/**
 * Opens a document that is made while the user watches, unless they are reading another. Where the
 * panel would cover the chat, that waits for the end of the run.
 * @param {Chat} chat
 * @param {boolean} hasJustFinished
 */
export function openNewDocument(chat, hasJustFinished) {
  const files = chat.files();
  const newest = files.findLast(({ file }) => isDocument(file));
  if (!newest || !chat.watched.has(newest.run) || seen.has(newest.file.id)) return;
  if (isCramped() && !hasJustFinished && !shown) return;
  seen.add(newest.file.id);
  if (!shown && !(isCramped() && isTyping())) go({ chat: chat.id, file: newest.file.id });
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
  seen.add(id);
  if (!hadFocus && (isCramped() || document.activeElement?.matches(".file *"))) panel.focus();
  byId("file-name", HTMLElement).textContent = say("preview");
  save.onclick = () => download(id, save);
  byId("close-panel", HTMLElement).onclick = () => swapTo(chat, null);
  versions.onchange = () => swapTo(chat, versions.value);
  drawPanel(chat);
  await showPreview(chat, id);
}

/**
 * What the chat knows of the open document.
 * @param {Chat} chat
 */
export function drawPanel(chat) {
  if (!shown) return;
  if (chat.isOnOtherBranch(shown)) return swapTo(chat, null);
  chat.versions.update();
  const made = chat.files().find(({ file }) => file.id === shown);
  const [family, newer] = [chat.versions.familyOf(shown), chat.versions.replacementOf(shown)];
  if (made) byId("file-name", HTMLElement).textContent = made.file.name;
  // Not before its warnings are in view.
  save.disabled = !made && Boolean(chat.earlier) && !shown.startsWith("file_upload_");
  const toNewer =
    newer &&
    element(
      "button",
      { value: newer.id, onclick: () => swapTo(chat, newer.id) },
      say("openNewest"),
    );
  patch(byId("file-notes", HTMLElement), [
    ...(toNewer
      ? [element("p", { className: "warnings outdated" }, say("replaced"), toNewer)]
      : []),
    ...warningsView(made?.row.warnings),
  ]);
  patch(
    versions,
    family.map((file, index) =>
      element("option", { value: file.id }, `${say("version")} ${index + 1} · ${formatOf(file)}`),
    ),
  );
  versions.value = shown;
  versions.hidden = family.length < 2;
  if (chat.earlier && chat.versions.beginsEarlier(shown) && !isLoadingEarlier) {
    isLoadingEarlier = true;
    chat.loadEarlier().finally(() => {
      isLoadingEarlier = false;
    });
  }
}

/**
 * With no step in the history, so that Back closes the panel and never opens it again.
 * @param {Chat} chat
 * @param {string | null} file
 */
function swapTo(chat, file) {
  correct({ chat: chat.id, file });
  showFile(chat, file);
}

/**
 * @param {Chat} chat
 * @param {string} id
 */
async function showPreview(chat, id) {
  preview.replaceChildren(icon("spinner"));
  try {
    const file = await previewOf(id);
    if (id !== shown) return;
    byId("file-name", HTMLElement).textContent = file.name;
    const view = file.preview_url ? frame(file.name, file.preview_url) : await extract(chat, file);
    if (id === shown) preview.replaceChildren(view);
  } catch (error) {
    if (id !== shown) return;
    if (error instanceof Refusal) {
      swapTo(chat, null);
      throw error;
    }
    const retry = element("button", { onclick: () => showPreview(chat, id) }, say("retry"));
    preview.replaceChildren(
      element("p", { className: "failure", role: "alert" }, say("notPreviewed"), " ", retry),
    );
  }
}

/**
 * An upload has no preview, so its picture or its text stands in.
 * @param {Chat} chat
 * @param {ChatFile} file
 */
async function extract(chat, file) {
  const frame = { className: "extract", tabIndex: 0, role: "group", ariaLabel: say("preview") };
  if (!isDocument(file))
    return element("div", frame, element("figure", { className: "media" }, player(file)));
  const page = await chat.readingOf(file.id);
  if (!page?.text) return element("p", { className: "muted" }, say("noPreview"));
  const text = page.text.replace(
    /^\[Page (\d+)\]$/gm,
    (_, number) => `**${say("page", number)}**\n`,
  );
  return element(
    "div",
    frame,
    element("p", { className: "muted" }, say(page.next_offset ? "startAsRead" : "asRead")),
    element("div", { className: "markdown", dir: "auto" }, ...render(text, new Map())),
  );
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
