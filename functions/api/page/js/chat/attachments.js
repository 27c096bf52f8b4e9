// The files that will go with a chat's next message. Each chat keeps its own, through a reload too.

import { Refusal } from "../core/api.js";
import { announce, arrange, byId, element, icon } from "../core/dom.js";
import { keep, read } from "../core/storage.js";
import { explain, say } from "../core/words.js";
import { nameView } from "../files/card.js";
import { MAX_BYTES, upload } from "../files/upload.js";
import { tell } from "../shell/notices.js";

const MAX_FILES = 20;

/**
 * With no `id` it is on its way, or has failed.
 * @typedef {object} Attachment
 * @property {ChatFile} file
 * @property {string} [failure]
 * @property {AbortController} [sending]
 * @property {HTMLElement} [view]
 * @property {HTMLProgressElement} [progress]
 */

/** Fires `change`. */
export const tray = new EventTarget();
/** @type {Map<string | null, Attachment[]>} By chat. An upload goes on while another chat is open. */
const drafts = new Map();
/** @type {Map<string | null, string>} What this tab last read or stored. Another may have stored more since. */
const kept = new Map();
/** @type {string | null} */
let openChat = null;

/** @param {string | null} chat */
function draftOf(chat) {
  /** @type {ChatFile[]} */
  const stored = drafts.has(chat) ? [] : JSON.parse(read(`files:${chat}`) ?? "[]");
  // A browser gives a page no way back to a file that it was sending.
  const restored = stored.map((file) => ({ file, failure: file.id ? "" : say("attachAgain") }));
  /** @type {Attachment[]} */
  const draft = drafts.get(chat) ?? restored;
  if (!drafts.has(chat)) kept.set(chat, JSON.stringify(stored));
  drafts.set(chat, draft);
  return draft;
}

/**
 * @param {string | null} chat
 * @param {boolean} hasMoved A new chat has got its id, and what was attached meanwhile belongs to it.
 */
export function showAttachments(chat, hasMoved = false) {
  if (hasMoved && chat !== openChat) {
    drafts.set(chat, draftOf(openChat));
    drafts.set(openChat, []);
  }
  openChat = chat;
  changed();
}

/** @param {Iterable<File>} files */
export function attach(files) {
  for (const source of files) {
    const file = { id: "", name: source.name, size: source.size, media_type: source.type };
    const attachment = add(openChat, file);
    if (attachment) send(attachment, source);
  }
  changed();
}

/**
 * @param {ChatFile[]} files
 * @param {string | null} [chat]
 */
export function attachKnown(files, chat = openChat) {
  for (const file of files) {
    if (!draftOf(chat).some((it) => it.file.id === file.id)) add(chat, file);
  }
  changed();
}

/** @param {string} id Of a file that has been deleted. */
export function detach(id) {
  for (const [chat, draft] of drafts) {
    drafts.set(
      chat,
      draft.filter((it) => it.file.id !== id),
    );
  }
  changed();
}

/** @returns {"waitForUploads" | "removeFailed" | null} Why the message cannot go yet. */
export function obstacle() {
  const draft = draftOf(openChat);
  if (draft.some((it) => it.failure)) return "removeFailed";
  return draft.some((it) => !it.file.id) ? "waitForUploads" : null;
}

export function hasAttachments() {
  return draftOf(openChat).length > 0;
}

export function takeAttachments() {
  const taken = draftOf(openChat).splice(0);
  changed();
  return taken.map((it) => it.file);
}

/**
 * @param {string | null} chat
 * @param {ChatFile} file
 * @returns {Attachment | undefined}
 */
function add(chat, file) {
  const draft = draftOf(chat);
  if (draft.length < MAX_FILES) return draft[draft.push({ file }) - 1];
  tell(say("tooManyFiles", String(MAX_FILES)), { isPassing: true });
}

/**
 * @param {Attachment} attachment
 * @param {File} source
 */
async function send(attachment, source) {
  const progress = element("progress", {
    value: 0,
    ariaLabel: `${say("uploading")}: ${source.name}`,
  });
  const sending = new AbortController();
  Object.assign(attachment, { progress, sending });
  try {
    if (source.size > MAX_BYTES) throw new RangeError();
    attachment.file = await upload(
      source,
      (value) => Object.assign(progress, { value }),
      sending.signal,
    );
    announce(say("uploaded", source.name));
  } catch (error) {
    const reason =
      error instanceof RangeError
        ? say("fileTooLarge", String(MAX_BYTES / 2 ** 20))
        : say("notUploaded");
    attachment.failure = error instanceof Refusal ? explain(error.problem) : reason;
    if (!sending.signal.aborted) announce(`${source.name}: ${attachment.failure}`);
  }
  attachment.view = attachment.progress = undefined;
  changed();
}

function changed() {
  for (const [chat, draft] of drafts) {
    const text = JSON.stringify(draft.map((it) => it.file));
    if (text !== kept.get(chat)) keep(`files:${chat}`, draft.length > 0 ? text : "");
    kept.set(chat, text);
  }
  arrange(byId("attachments", HTMLElement), draftOf(openChat).map(chip));
  tray.dispatchEvent(new Event("change"));
}

/** @param {Attachment} attachment */
function chip(attachment) {
  const { file, failure, progress } = attachment;
  const remove = () => {
    attachment.sending?.abort();
    drafts.set(
      openChat,
      draftOf(openChat).filter((it) => it !== attachment),
    );
    changed();
    byId("attach", HTMLElement).focus();
  };
  attachment.view ??= element(
    "li",
    { className: failure ? "chip failed" : "chip" },
    icon(failure ? "alert" : "file"),
    nameView(file, failure),
    progress,
    element(
      "button",
      { className: "icon", ariaLabel: `${say("remove")}: ${file.name}`, onclick: remove },
      icon("close"),
    ),
  );
  return attachment.view;
}
