// Sends a file to a signed link. It goes on through lost connections, with a fresh link for each try.

import { nextWaking, request, rest } from "../core/api.js";
import { newId } from "../core/queue.js";

export const MAX_BYTES = 50 * 2 ** 20;
/** A connection that has moved no byte for this long is dead. */
const STALL_MS = 45_000;
const MAX_PAUSE_MS = 8000;
/** Tries in a row that moved no byte though the server answers, as when a proxy blocks the link. */
const MAX_BLOCKED = 6;

/**
 * @param {File} file
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<ChatFile>}
 */
export async function upload(file, onProgress, signal) {
  const body = { name: file.name, size: file.size };
  const options = { method: "POST", body, headers: { "Idempotency-Key": newId() }, signal };
  for (
    let [pause, blocked] = [500, 0];
    blocked < MAX_BLOCKED;
    pause = Math.min(pause * 2, MAX_PAUSE_MS)
  ) {
    /** @type {ChatFile & {upload_url?: string}} */
    const { upload_url, ...made } = await request("files", options);
    let hasMoved = false;
    /** @param {number} fraction */
    const progress = (fraction) => {
      hasMoved = true;
      onProgress(fraction);
    };
    const status = upload_url ? await put(upload_url, file, progress, signal) : 200;
    if (signal.aborted) {
      // It counts toward the quota until then.
      request(`files/${made.id}`, { method: "DELETE" }).catch(() => {});
      signal.throwIfAborted();
    }
    if (status === 200) return made;
    blocked = hasMoved && status === 0 ? 0 : blocked + 1;
    onProgress(0);
    await rest(pause);
  }
  throw new Error("The link cannot be reached");
}

/**
 * Only this older interface tells how much has been sent.
 * @param {string} url
 * @param {File} file
 * @param {(fraction: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<number>} The status, or zero if there was no reply.
 */
function put(url, file, onProgress, signal) {
  const sending = new XMLHttpRequest();
  const stop = () => sending.abort();
  let stall = setTimeout(stop, STALL_MS);
  signal.addEventListener("abort", stop);
  nextWaking().addEventListener("abort", () => navigator.onLine || stop());
  sending.upload.onprogress = ({ loaded, total }) => {
    clearTimeout(stall);
    stall = setTimeout(stop, STALL_MS);
    onProgress(total && loaded / total);
  };
  sending.open("PUT", url);
  // With no type, since the link signs none.
  sending.send(file.slice());
  return new Promise((resolve) => {
    sending.onloadend = () => {
      clearTimeout(stall);
      resolve(sending.status);
    };
  });
}
