// The dialog of batches: a new one and the earlier ones, or else one that is open.

import { request } from "../core/api.js";
import { byId, element } from "../core/dom.js";
import { signedIn } from "../core/storage.js";
import { say } from "../core/words.js";
import { closeDrawer } from "../shell/layout.js";
import { clearNotice } from "../shell/notices.js";
import { moment, stateTag } from "./labels.js";
import { drawSchedules } from "./schedules.js";
import { attachSetup } from "./setup.js";
import { watch } from "./watch.js";

const LISTED = 20;
const dialog = byId("batches-dialog", HTMLDialogElement);
const title = byId("batches-title", HTMLElement);
/** @type {string | null} It is shown again after a look at an item's chat. */
let openId = null;
let showing = new AbortController();

export function attachBatches() {
  const opener = byId("show-batches", HTMLElement);
  opener.hidden = signedIn()?.isToken ?? false;
  opener.onclick = () => {
    closeDrawer();
    dialog.showModal();
    show(openId);
  };
  byId("close-batches", HTMLElement).onclick = () => dialog.close();
  byId("all-batches", HTMLElement).onclick = () => show(null);
  addEventListener("hashchange", () => dialog.close());
  dialog.onclose = () => {
    if (dialog.open) return;
    showing.abort();
    clearNotice();
  };
  attachSetup(dialog, show);
}

/** @param {string | null} id */
async function show(id) {
  showing.abort();
  [openId, showing] = [id, new AbortController()];
  clearNotice();
  byId("batches-home", HTMLElement).hidden = id !== null;
  byId("batch", HTMLElement).hidden = byId("all-batches", HTMLElement).hidden = id === null;
  title.textContent = say("batches");
  title.focus();
  const { signal } = showing;
  if (id) return watch(id, signal, show);
  /** @type {Listing<Batch>} */
  const { items } = await request(`batches?limit=${LISTED}`, { signal });
  const rows = items.map((batch) => {
    const name = element("span", { dir: "auto" }, batch.name);
    const parts = [name, element("small", {}, moment(batch.created_at)), stateTag(batch)];
    return element("li", {}, element("button", { onclick: () => show(batch.id) }, ...parts));
  });
  const list = [element("h3", {}, say("earlierBatches")), element("ul", {}, ...rows)];
  byId("earlier-batches", HTMLElement).replaceChildren(...(rows.length > 0 ? list : []));
  await drawSchedules(signal, show);
}
