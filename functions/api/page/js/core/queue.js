// Every action that changes something goes through here. It is stored until the server has answered,
// so a reload or a lost reply neither drops it nor does it twice.

import { Refusal, request } from "./api.js";
import { keep, read, readAll } from "./storage.js";

/**
 * @typedef {object} Wish
 * @property {"send" | "stop" | "decide" | "rename" | "delete" | "deleteFile" | "saveApp" | "removeApp"} kind
 * @property {string} lane What it acts on. Actions of one lane are done in order.
 * @property {string} title That thing's name, for the user.
 * @property {string} method
 * @property {string} path
 * @property {Record<string, unknown>} [body]
 * @property {ChatFile[]} [files] Those that a message has attached.
 */
/** @typedef {Wish & {id: string, at: number, isStopped?: boolean, isUnstored?: boolean}} Action */
/**
 * With neither a reply nor a problem, it was withdrawn, or done by another tab.
 * @typedef {{action: Action, reply?: any, problem?: Problem}} Outcome
 */

/** Fires `change`, and `settled` with an outcome. */
export const queue = new EventTarget();
/** @type {Set<Action>} */
const actions = new Set();
/** @type {Map<string, Promise<unknown>>} */
const lanes = new Map();

export function pending() {
  return [...actions];
}

export function newId() {
  return [Date.now(), ...crypto.getRandomValues(new Uint32Array(3))].join("-");
}

/** Takes up what an earlier page left. */
export function resume() {
  for (const stored of readAll("action:")) enqueue(JSON.parse(stored));
}

/** @param {Wish} wish */
export function submit(wish) {
  const action = { ...wish, id: newId(), at: Date.now() };
  store(action);
  return enqueue(action);
}

/**
 * A message that has not reached the server is withdrawn, and one that has is cancelled there.
 * @param {Action} message
 */
export function stopSending(message) {
  message.isStopped = true;
  store(message);
  queue.dispatchEvent(new Event("change"));
}

/**
 * @param {Run} run
 * @param {string} title
 */
export function stopRun(run, title) {
  const path = `runs/${run.id}/cancel`;
  return submit({ kind: "stop", lane: run.conversation_id, title, method: "POST", path });
}

/**
 * @param {(outcome: Outcome) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onSettled(listener, signal) {
  const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  queue.addEventListener("settled", hear, { signal });
}

/** @param {Action} action */
function store(action) {
  action.isUnstored = !keep(`action:${action.id}`, JSON.stringify(action));
}

/**
 * @param {Action} action
 * @returns {Promise<Outcome>}
 */
function enqueue(action) {
  actions.add(action);
  queue.dispatchEvent(new Event("change"));
  const settled = Promise.resolve(lanes.get(action.lane)).then(async () => {
    const outcome = await outcomeOf(action);
    // It is done when the same owner has signed in again.
    if (outcome.problem?.code === "unauthorized") return outcome;
    if (action.isStopped && outcome.reply) stopRun(outcome.reply, action.title);
    keep(`action:${action.id}`, "");
    actions.delete(action);
    queue.dispatchEvent(new CustomEvent("settled", { detail: outcome }));
    queue.dispatchEvent(new Event("change"));
    return outcome;
  });
  lanes.set(action.lane, settled);
  return settled;
}

/**
 * @param {Action} action
 * @returns {Promise<Outcome>}
 */
async function outcomeOf(action) {
  const { kind, method, path, body } = action;
  const headers = { "Idempotency-Key": action.id, Prefer: "return=minimal" };
  const options = { method, body, ...(kind === "send" && { headers }) };
  try {
    const reply = await request(path, { ...options, giveUpIf: () => isCalledOff(action) });
    return { action, reply };
  } catch (error) {
    if (error instanceof Refusal) {
      // A repeat after a lost reply finds it gone.
      const isGone = method === "DELETE" && error.problem.code === "not_found";
      return isGone ? { action, reply: null } : { action, problem: error.problem };
    }
  }
  if (kind !== "send") return { action };
  // Did a try get through? Under the same key, a body that starts nothing is a conflict only if so.
  const refusal = await request(path, { ...options, body: {} }).catch((error) => error);
  if (refusal.problem.code === "invalid_request") return { action };
  return request(path, options).then(
    (reply) => ({ action, reply }),
    (error) => ({ action, problem: error.problem }),
  );
}

/**
 * Another tab may have taken up the same action, and stopped or finished it.
 * @param {Action} action
 */
function isCalledOff(action) {
  const stored = JSON.parse(read(`action:${action.id}`) ?? "null");
  action.isStopped ||= stored?.isStopped;
  return Boolean(action.isStopped) || (!stored && !action.isUnstored);
}
