// Requests to the public routes. Addresses are relative, so the page works under any prefix.

import { renew } from "../account/oidc.js";
import { parseJson } from "./json.js";
import { isOutdated } from "./storage.js";
import { locale } from "./words.js";

const MAX_PAUSE_MS = 8000;
/** Longer than the longest wait that a poll can ask for. */
const TIMEOUT_MS = 35_000;

/** Fires `change` when `isReconnecting` may have changed, and `unauthorized` on a refused key. */
export const connection = new EventTarget();
/** The requests that have failed and are being repeated. */
const struggling = new Set();

/** The server's own no, which a repeat would not change. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.code);
    this.problem = problem;
  }
}

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {object} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {() => boolean} [giveUpIf] Asked before each try. One that is on its way is not broken off.
 */

export function isReconnecting() {
  return struggling.size > 0 || !navigator.onLine;
}

/**
 * One try.
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<Response>}
 */
export async function send(path, options, mayRenew = true) {
  const { method, body, headers, signal } = options;
  const key = localStorage.getItem("key");
  const isJson = body && !(body instanceof FormData);
  if (isOutdated()) {
    location.reload();
    throw new Error("Someone else has signed in");
  }
  const response = await fetch(`v1/${path}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    cache: "no-store",
    headers: {
      Authorization: `Bearer ${key}`,
      "Accept-Language": locale,
      ...(isJson && { "Content-Type": "application/json" }),
      ...headers,
    },
  });
  if (response.ok) return response;
  const { status } = response;
  if (status >= 500 || (status === 429 && !method)) throw new Error(`HTTP ${status}`);
  const unexplained = { code: status === 401 ? "unauthorized" : "unknown" };
  const reply = await response.json().catch(() => null);
  if (status === 401 && !headers?.Authorization) {
    if (mayRenew && (await renew(key))) return send(path, options, false);
    connection.dispatchEvent(new Event("unauthorized"));
  }
  throw new Refusal(reply?.error ?? unexplained);
}

/**
 * Tries until the server answers. Every route that the page uses is safe to repeat.
 * @template Reply
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<Reply>}
 */
export async function request(path, options = {}) {
  const ticket = {};
  try {
    for (let pause = 250; ; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
      if (options.giveUpIf?.()) throw new DOMException("Called off", "AbortError");
      try {
        const response = await send(path, {
          ...options,
          signal: within(TIMEOUT_MS, options.signal),
        });
        return parseJson(response.status === 204 ? "null" : await response.text());
      } catch (error) {
        if (error instanceof Refusal || options.signal?.aborted) throw error;
      }
      struggling.add(ticket);
      connection.dispatchEvent(new Event("change"));
      await rest(pause * (0.75 + Math.random() / 2));
    }
  } finally {
    if (struggling.delete(ticket)) connection.dispatchEvent(new Event("change"));
  }
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
export function within(milliseconds, signal) {
  return AbortSignal.any([AbortSignal.timeout(milliseconds), ...(signal ? [signal] : [])]);
}

let waking = new AbortController();

/** Aborts when the network comes or goes, or the tab is shown or hidden: open connections may be dead then. */
export function nextWaking() {
  return waking.signal;
}

export function wake() {
  const earlier = waking;
  waking = new AbortController();
  earlier.abort();
  connection.dispatchEvent(new Event("change"));
}

addEventListener("online", wake);
addEventListener("offline", wake);
document.addEventListener("visibilitychange", wake);

/** @param {number} milliseconds */
export function rest(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    nextWaking().addEventListener("abort", resolve);
  });
}
