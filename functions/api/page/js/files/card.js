// A file in the conversation: media play in place, and a document is a card that opens the panel.

import { countsView } from "../chat/figures.js";
import { go, openFile } from "../core/address.js";
import { element, icon } from "../core/dom.js";
import { locale, say } from "../core/words.js";
import { download } from "./links.js";
import { player } from "./player.js";

/** @import {Chat} from "../chat/chat.js" */

/** @param {ChatFile} file */
export function isDocument(file) {
  return !/^(image|video|audio)\//.test(file.media_type);
}

/**
 * @param {Chat} chat
 * @param {ChatFile} file
 */
export function fileView(chat, file) {
  const saving = {
    className: "icon",
    title: say("download"),
    ariaLabel: `${say("download")}: ${file.name}`,
  };
  /** @type {HTMLButtonElement} */
  const save = element(
    "button",
    { ...saving, onclick: () => download(file.id, save) },
    icon("download"),
  );
  const kind = formatOf(file);
  const name = nameView(file);
  if (!isDocument(file)) {
    return element(
      "figure",
      { className: "media" },
      player(file),
      element("figcaption", {}, name, save),
    );
  }
  const opening = { className: "open", onclick: () => go({ chat: chat.id, file: file.id }) };
  const open = element("button", opening, icon(kind === "XLSX" ? "table" : "file"), name);
  open.dataset.file = file.id;
  name.append(countsView(file.figures ?? {}) || "");
  name.append(element("small", { className: "replaced", hidden: true }, say("replaced")));
  return element("div", { className: "file" }, open, save);
}

/**
 * @param {ChatFile} file
 * @param {string} [note] In place of its kind and size.
 */
export function nameView(file, note) {
  const about = [formatOf(file), size(file.size)].filter(Boolean).join(" · ");
  return element(
    "span",
    { className: "name" },
    element("bdi", {}, file.name),
    element("small", {}, note || about),
  );
}

/**
 * The files that went with a question.
 * @param {ChatFile[]} files
 */
export function attachedView(files) {
  const chips = files.map((file) => {
    const chip = element(
      "button",
      { className: "chip", onclick: () => openFile(file.id) },
      icon("file"),
      nameView(file),
    );
    chip.dataset.file = file.id;
    return chip;
  });
  return (
    files.length > 0 &&
    element(
      "div",
      { className: "attached", role: "group", ariaLabel: say("attachments") },
      ...chips,
    )
  );
}

/**
 * @param {Element} cards
 * @param {Chat} chat
 */
export function markReplaced(cards, chat) {
  for (const card of cards.querySelectorAll("button")) {
    const isReplaced = Boolean(chat.versions.replacementOf(card.dataset.file));
    card.querySelector(".replaced")?.toggleAttribute("hidden", !isReplaced);
  }
}

/** @param {ChatFile} file */
export function formatOf(file) {
  return /\.(\w+)$/.exec(file.name)?.[1].toUpperCase();
}

/** @param {number} bytes */
function size(bytes) {
  const [amount, unit] = bytes < 1e6 ? [Math.ceil(bytes / 1e3), "kB"] : [bytes / 1e6, "MB"];
  return `${amount.toLocaleString(locale, { maximumFractionDigits: 1 })} ${unit}`;
}
