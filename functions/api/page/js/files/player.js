// A picture, a video or a song, in place.

import { rest } from "../core/api.js";
import { byId, element } from "../core/dom.js";
import { say } from "../core/words.js";
import { FRESH_MS, signed } from "./links.js";

const TRIES = 4;
const PAUSE_MS = 700;
const CHECK_EVERY_MS = 30_000;

/**
 * @param {ChatFile} file
 * @returns {HTMLElement}
 */
export function player(file) {
  const playable = {
    controls: true,
    preload: /** @type {const} */ ("metadata"),
    ariaLabel: file.name,
  };
  const media = file.media_type.startsWith("image/")
    ? element("img", { alt: file.name })
    : element(file.media_type.startsWith("video/") ? "video" : "audio", playable);
  const enlarging = { className: "picture", title: say("enlarge"), onclick: () => enlarge(media) };
  const view = media instanceof HTMLImageElement ? element("button", enlarging, media) : media;
  let [signedAt, failures, place] = [0, 0, 0];
  let [isWanted, isLoading] = [false, false];

  const load = async () => {
    signedAt = Date.now();
    const { url } = await signed(file.id);
    // A load that failed has lost the place, which the next must still find.
    if (!isLoading && media instanceof HTMLMediaElement) place = media.currentTime;
    isLoading = true;
    media.src = url;
    if (!(media instanceof HTMLMediaElement)) return;
    media.onloadedmetadata = () => {
      if (place > 0) media.currentTime = place;
      if (isWanted) media.play().catch(() => {});
      isLoading = false;
    };
  };
  const renew = () => Date.now() - signedAt > FRESH_MS && load();
  media.addEventListener("error", async () => {
    failures++;
    if (failures >= TRIES) return view.replaceWith(failure(file));
    await rest(PAUSE_MS * failures);
    await load();
  });
  if (media instanceof HTMLMediaElement) {
    media.onplay = () => {
      isWanted = true;
      renew();
    };
    media.onpause = () => {
      isWanted &&= media.error !== null;
    };
    media.onwaiting = renew;
    media.onended = () => {
      failures = 0;
    };
    const timer = setInterval(() => {
      if (!media.isConnected) clearInterval(timer);
      else if (media.paused && !document.hidden) renew();
    }, CHECK_EVERY_MS);
  }
  load();
  return view;
}

/** @param {ChatFile} file */
function failure(file) {
  const retry = element("button", { onclick: () => note.replaceWith(player(file)) }, say("retry"));
  /** @type {HTMLElement} */
  const note = element("p", { className: "muted" }, say("notPlayable"), " ", retry);
  return note;
}

/**
 * The picture itself moves there and back, so it needs no new link.
 * @param {HTMLElement} picture
 */
function enlarge(picture) {
  const [dialog, home] = [byId("picture-dialog", HTMLDialogElement), picture.parentElement];
  if (!home) return;
  home.style.height = `${home.offsetHeight}px`;
  dialog.append(picture);
  dialog.onclick = () => dialog.close();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  dialog.onclose = () => {
    home.append(picture);
    home.style.height = "";
  };
  dialog.showModal();
}
