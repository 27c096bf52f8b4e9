// Links to files. One lasts 15 minutes, so it is renewed well before that, and after any failure.

import { Refusal, request, rest, within } from "../core/api.js";
import { element } from "../core/dom.js";
import { explain, say } from "../core/words.js";
import { tell } from "../shell/notices.js";

export const FRESH_MS = 10 * 60_000;
const TRIES = 3;
const PAUSE_MS = 700;
const PROBE_MS = 20_000;
/** A larger file is left to the browser, which need not hold it in memory. */
const MAX_FETCHED_BYTES = 50_000_000;

/**
 * @param {string} id
 * @returns {Promise<SignedFile>}
 */
export function signed(id) {
  return request(`files/${encodeURIComponent(id)}`);
}

/**
 * Gives a link only once it has been seen to work, since a frame would show an error as its content.
 * @param {string} id
 */
export function previewOf(id) {
  return withLink(id, async (file) => {
    if (file.preview_url) await probe(file.preview_url);
    return file;
  });
}

/**
 * @param {string} id
 * @param {HTMLButtonElement} button
 */
export async function download(id, button) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await withLink(id, save);
  } catch (error) {
    const text = error instanceof Refusal ? explain(error.problem) : say("notDownloaded");
    tell(text, { retry: () => download(id, button) });
  } finally {
    button.ariaBusy = null;
  }
}

/** @param {SignedFile} file */
async function save(file) {
  let href = file.url;
  if (file.size > MAX_FETCHED_BYTES) await probe(href);
  else {
    href = URL.createObjectURL(await (await fetched(href)).blob());
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  element("a", { href, download: file.name }).click();
}

/**
 * @template Result
 * @param {string} id
 * @param {(file: SignedFile) => Promise<Result>} use
 */
async function withLink(id, use) {
  for (let tries = 1; ; tries++) {
    const file = await signed(id);
    try {
      return await use(file);
    } catch (error) {
      if (tries === TRIES) throw error;
    }
    await rest(PAUSE_MS * tries);
  }
}

/** @param {string} url */
async function probe(url) {
  await (await fetched(url, { headers: { Range: "bytes=0-0" }, signal: within(PROBE_MS) })).blob();
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function fetched(url, options) {
  const response = await fetch(url, { ...options, cache: "no-store" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}
