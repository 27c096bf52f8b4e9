// A file in the conversation: media play in place, and a document is a card that opens the panel.

import { go } from "./address.js";
import { element, icon } from "./dom.js";
import { locale, say } from "./words.js";

/** @import {Chat} from "./chat.js" */

/** A link lasts 15 minutes, so an error sooner than this is not its expiry. */
const FRESH_LINK_MS = 60_000;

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
  const save = element(
    "button",
    { ...saving, onclick: () => download(chat, file.id) },
    icon("download"),
  );
  const kind = file.name.split(".").pop()?.toUpperCase();
  const name = element(
    "span",
    { className: "name" },
    element("bdi", {}, file.name),
    element("small", {}, `${kind} · ${size(file.size)}`),
  );
  if (!isDocument(file)) {
    return element(
      "figure",
      { className: "media" },
      player(chat, file),
      element("figcaption", {}, name, save),
    );
  }
  const opening = { className: "open", onclick: () => go({ chat: chat.id, file: file.id }) };
  const open = element("button", opening, icon(kind === "XLSX" ? "table" : "file"), name);
  open.dataset.file = file.id;
  return element("div", { className: "file" }, open, save);
}

/**
 * Asks for a link at the click, since an older one may have expired.
 * @param {Chat} chat
 * @param {string} id
 */
export async function download(chat, id) {
  element("a", { href: (await chat.file(id)).url }).click();
}

/**
 * @param {Chat} chat
 * @param {ChatFile} file
 */
function player(chat, file) {
  const playable = {
    controls: true,
    preload: /** @type {const} */ ("metadata"),
    ariaLabel: file.name,
  };
  const media = file.media_type.startsWith("image/")
    ? element("img", { alt: file.name })
    : element(file.media_type.startsWith("video/") ? "video" : "audio", playable);
  let signedAt = 0;
  const load = async () => {
    const place = media instanceof HTMLMediaElement ? media.currentTime : 0;
    media.src = (await chat.file(file.id)).url;
    signedAt = Date.now();
    if (media instanceof HTMLMediaElement) media.currentTime = place;
  };
  media.addEventListener("error", () => {
    if (Date.now() - signedAt > FRESH_LINK_MS) load();
    else media.replaceWith(element("p", { className: "muted" }, say("notPlayable")));
  });
  load();
  return media;
}

/** @param {number} bytes */
function size(bytes) {
  const [amount, unit] = bytes < 1e6 ? [Math.ceil(bytes / 1e3), "kB"] : [bytes / 1e6, "MB"];
  return `${amount.toLocaleString(locale, { maximumFractionDigits: 1 })} ${unit}`;
}
