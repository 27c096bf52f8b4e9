// Follows a run to its end: by its stream, and by polling wherever that fails. Both go on from the
// run's cursor, so nothing is missed or doubled.

import { nextWaking, request, rest, send, within } from "../core/api.js";
import { parseJson } from "../core/json.js";
import { apply, isActive, isAsleep } from "./run.js";

/** The server writes a comment at once, and then every ten seconds. */
const FIRST_BYTE_MS = 5000;
const SILENCE_MS = 22_000;
const POLL_SECONDS = 20;
/** While text is being written a poll is answered at once, and each costs its headers. */
const MIN_POLL_MS = 1000;
/** How long to poll before a stream that failed is tried again. */
const POLLING_MS = 60_000;
/** How often to look whether an approval was answered elsewhere, or has expired. */
const ASLEEP_MS = 4000;

/** @typedef {(events: RunEvent[]) => void} Receive */

/**
 * @param {Run} run
 * @param {() => void} changed
 * @param {AbortSignal} signal
 */
export async function follow(run, changed, signal) {
  /** @type {Receive} */
  const receive = (events) => {
    for (const event of events) apply(run, event);
    if (events.length > 0) changed();
  };
  let pollUntil = 0;
  while (isActive(run)) {
    signal.throwIfAborted();
    const waking = nextWaking();
    const interrupted = AbortSignal.any([signal, waking]);
    try {
      if (document.hidden) {
        await rest(POLLING_MS);
        continue;
      }
      if (isAsleep(run)) {
        await rest(ASLEEP_MS);
        await catchUp(run, receive, signal);
        continue;
      }
      if (Date.now() < pollUntil) {
        await longPoll(run, receive, interrupted).catch(() => catchUp(run, receive, interrupted));
        continue;
      }
      const [cursor, opened] = [run.cursor, Date.now()];
      await stream(run, receive, interrupted).catch(() => {});
      const wasUseful = run.cursor > cursor || Date.now() - opened > SILENCE_MS;
      if (isActive(run)) await catchUp(run, receive, interrupted);
      if (!wasUseful && !waking.aborted) pollUntil = Date.now() + POLLING_MS;
    } catch (error) {
      if (!waking.aborted) throw error;
    }
  }
}

/**
 * Tries until the server answers. It does not wait for news, so the notice that the page is
 * reconnecting ends as soon as it has.
 * @param {Run} run
 * @param {Receive} receive
 * @param {AbortSignal} signal
 */
async function catchUp(run, receive, signal) {
  /** @type {{events: RunEvent[]}} */
  const reply = await request(`runs/${run.id}/events?join=true&after=${run.cursor}`, { signal });
  receive(reply.events);
}

/**
 * @param {Run} run
 * @param {Receive} receive
 * @param {AbortSignal} interrupted
 */
async function longPoll(run, receive, interrupted) {
  const signal = within(POLL_SECONDS * 1000 + FIRST_BYTE_MS, interrupted);
  const path = `runs/${run.id}/events?join=true&after=${run.cursor}&wait=${POLL_SECONDS}`;
  const started = Date.now();
  try {
    receive(parseJson(await (await send(path, { signal })).text()).events);
  } finally {
    await rest(MIN_POLL_MS - (Date.now() - started));
  }
}

/**
 * `EventSource` cannot send a key, so the stream is read with `fetch`.
 * @param {Run} run
 * @param {Receive} receive
 * @param {AbortSignal} interrupted
 */
async function stream(run, receive, interrupted) {
  const silent = new AbortController();
  let timer = setTimeout(() => silent.abort(), FIRST_BYTE_MS);
  const signal = AbortSignal.any([interrupted, silent.signal]);
  const response = await send(`runs/${run.id}/stream?after=${run.cursor}`, { signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
    clearTimeout(timer);
    timer = setTimeout(() => silent.abort(), SILENCE_MS);
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop() ?? "";
    const data = lines.filter((line) => line.startsWith("data:"));
    receive(data.map((line) => parseJson(line.slice("data:".length))));
  }
}
