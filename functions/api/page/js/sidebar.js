// The list of chats.

import { here, linkTo } from "./address.js";
import { request } from "./api.js";
import { byId, element, patch } from "./dom.js";
import { closeDrawer } from "./layout.js";
import { say } from "./words.js";

const PAGE = 40;

/** @type {Conversation[]} */
let chats = [];
/** @type {string | null} */
let next = null;
let requests = 0;
let isLoaded = false;

/** Reads the newest chats again, and keeps the older ones that were shown. */
export async function refreshChats() {
  const number = ++requests;
  /** @type {Listing<Conversation>} */
  const page = await request(`conversations?limit=${PAGE}`);
  if (number !== requests) return;
  const oldest = page.next && page.items.at(-1)?.updated_at;
  const older = oldest ? chats.filter((chat) => chat.updated_at < oldest) : [];
  if (older.length === 0) next = page.next;
  show([...page.items, ...older]);
}

/** @param {string | null} id */
export function forgetChat(id) {
  show(chats.filter((chat) => chat.id !== id));
}

export function drawChats() {
  if (!isLoaded) return;
  /** @param {Conversation} chat */
  const isToday = (chat) => new Date(chat.updated_at).toDateString() === new Date().toDateString();
  const parts = [
    ...group(say("today"), chats.filter(isToday)),
    ...group(
      say("older"),
      chats.filter((chat) => !isToday(chat)),
    ),
  ];
  if (next)
    parts.push(element("button", { className: "quiet", onclick: loadMore }, say("moreChats")));
  patch(
    byId("chats", HTMLElement),
    parts.length > 0 ? parts : [element("p", { className: "muted" }, say("noChats"))],
  );
}

async function loadMore() {
  /** @type {Listing<Conversation>} */
  const page = await request(`conversations?limit=${PAGE}&after=${next}`);
  next = page.next;
  show([...chats, ...page.items]);
}

/** @param {Conversation[]} listed A chat that moved up meanwhile may be in it twice. */
function show(listed) {
  const seen = new Set();
  isLoaded = true;
  chats = listed.filter(({ id }) => !seen.has(id) && seen.add(id));
  drawChats();
}

/**
 * @param {string} title
 * @param {Conversation[]} members
 * @returns {Element[]}
 */
function group(title, members) {
  const open = here().chat;
  const items = members.map(({ id, title }) => {
    const link = { href: linkTo({ chat: id }), title, dir: "auto", onclick: closeDrawer };
    return element(
      "li",
      {},
      element("a", { ...link, ariaCurrent: id === open ? "page" : null }, title),
    );
  });
  return items.length > 0
    ? [element("h2", { className: "caption" }, title), element("ul", {}, ...items)]
    : [];
}
