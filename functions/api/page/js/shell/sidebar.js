// The list of chats, and the search in it.

import { here, linkTo } from "../core/address.js";
import { request } from "../core/api.js";
import { byId, element, icon, patch } from "../core/dom.js";
import { onSettled, pending, queue } from "../core/queue.js";
import { locale, say } from "../core/words.js";
import { closeDrawer } from "./layout.js";

const PAGE = 40;
const TYPING_MS = 250;
const WHILE_RUNNING_MS = 5000;
const WHILE_IDLE_MS = 60_000;
const DAY_MS = 86_400_000;
const MARKS = /** @type {const} */ ({
  running: ["spinner", "working"],
  waiting: ["pause", "waitsForYou"],
  pending: ["alert", "pendingMark"],
});

/** Fires `listed`, with the newest chats. */
export const chatList = new EventTarget();
const search = byId("search", HTMLInputElement);
/** @type {Conversation[]} */
let chats = [];
/** @type {string | null} */
let next = null;
/** @type {string | null} What `chats` were found by. Null until the first have come. */
let words = null;
let loading = new AbortController();
let timer = 0;

export function attachSidebar() {
  search.oninput = () => refreshIn(TYPING_MS);
  queue.addEventListener("change", drawChats);
  onSettled(({ action, problem }) => {
    if (action.kind === "delete" && !problem) chats = chats.filter(({ id }) => id !== action.lane);
    if (!action.kind.endsWith("App")) refreshChats();
  });
  refreshChats();
}

/** Reads the newest chats again, and keeps the older ones that were shown. */
export async function refreshChats() {
  clearTimeout(timer);
  loading.abort();
  loading = new AbortController();
  const wanted = search.value.trim();
  const page = await load(wanted, null, loading.signal);
  const oldest = wanted === words && page.next && page.items.at(-1)?.updated_at;
  const older = oldest ? chats.filter((chat) => chat.updated_at < oldest) : [];
  if (older.length === 0) next = page.next;
  words = wanted;
  show([...page.items, ...older]);
  chatList.dispatchEvent(new CustomEvent("listed", { detail: page.items }));
  if (search.value.trim() !== words) return refreshIn(TYPING_MS);
  // A search reads every chat, so it is not repeated unasked.
  if (!words)
    refreshIn(
      page.items.some((it) => it.activity === "running") ? WHILE_RUNNING_MS : WHILE_IDLE_MS,
    );
}

/** @param {number} milliseconds */
function refreshIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refreshChats(), milliseconds);
}

/**
 * A search's page can be empty, and still have a next.
 * @param {string} q
 * @param {string | null} after
 * @param {AbortSignal} [signal]
 * @returns {Promise<Listing<Conversation>>}
 */
async function load(q, after, signal) {
  const query = new URLSearchParams({
    limit: String(PAGE),
    ...(q && { q }),
    ...(after && { after }),
  });
  /** @type {Listing<Conversation>} */
  const page = await request(`conversations?${query}`, { signal });
  return page.items.length === 0 && page.next ? load(q, page.next, signal) : page;
}

async function loadMore() {
  const wanted = words ?? "";
  const page = await load(wanted, next);
  if (wanted !== words) return;
  next = page.next;
  show([...chats, ...page.items]);
}

/** @param {Conversation[]} listed A chat that moved up meanwhile may be in it twice. */
function show(listed) {
  const seen = new Set();
  chats = listed.filter(({ id }) => !seen.has(id) && seen.add(id));
  drawChats();
}

export function drawChats() {
  const unsent = pending().filter(({ kind, body }) => kind === "send" && !body?.conversation_id);
  /** @type {Element[]} */
  const parts = group(
    say("unsent"),
    unsent.map(({ lane, title }) => item(lane, title, "idle")),
  );
  for (const [period, members] of Map.groupBy(chats, periodOf)) {
    parts.push(
      ...group(
        period,
        members.map(({ id, title, activity }) => item(id, title, activity)),
      ),
    );
  }
  if (next)
    parts.push(element("button", { className: "quiet", onclick: loadMore }, say("moreChats")));
  if (parts.length === 0 && words !== null) {
    parts.push(
      element("p", { className: "muted", role: "status" }, say(words ? "nothingFound" : "noChats")),
    );
  }
  patch(byId("chats", HTMLElement), parts);
}

/** @param {Conversation} chat */
function periodOf(chat) {
  const [today, day] = [new Date(), new Date(chat.updated_at)];
  const days = Math.round((today.setHours(0, 0, 0, 0) - day.setHours(0, 0, 0, 0)) / DAY_MS);
  if (days < 7) return say(days <= 0 ? "today" : days === 1 ? "yesterday" : "thisWeek");
  return day.toLocaleDateString(locale, { month: "long", year: "numeric" });
}

/**
 * @param {string} title
 * @param {Element[]} items
 */
function group(title, items) {
  return items.length > 0
    ? [element("h2", { className: "caption" }, title), element("ul", {}, ...items)]
    : [];
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Conversation["activity"]} activity
 */
function item(id, title, activity) {
  const ariaCurrent = id === here().chat ? "page" : null;
  const link = {
    href: linkTo({ chat: id }),
    title,
    dir: "auto",
    onclick: closeDrawer,
    ariaCurrent,
  };
  const made = element("li", {}, element("a", link, title));
  const state = pending().some(({ lane }) => lane === id) ? "pending" : activity;
  if (state === "idle") return made;
  const [picture, word] = MARKS[state];
  const mark = { className: `mark ${state}`, role: "img", title: say(word), ariaLabel: say(word) };
  made.append(element("span", mark, icon(picture)));
  return made;
}
