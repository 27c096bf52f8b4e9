// The dialog that connects, lists and removes apps.

import { request } from "../core/api.js";
import { arrange, byId } from "../core/dom.js";
import { onSettled } from "../core/queue.js";
import { say } from "../core/words.js";
import { confirmed } from "../shell/confirm.js";
import { closeDrawer } from "../shell/layout.js";
import { clearNotice } from "../shell/notices.js";
import { leaveForApp } from "./app-sign-in.js";
import { appView, saveApp } from "./app-view.js";

const dialog = byId("apps-dialog", HTMLDialogElement);
const form = byId("connect", HTMLFormElement);
const [nameField, urlField, tokenField] = [
  byId("app-name", HTMLInputElement),
  byId("app-url", HTMLInputElement),
  byId("app-token", HTMLInputElement),
];
/** @type {Map<string, {state: string, view: Element}>} An app that has not changed keeps what is typed in it. */
let views = new Map();
let listing = new AbortController();

/** @param {(() => Promise<unknown>) | null} finishSignIn */
export async function attachApps(finishSignIn) {
  byId("show-apps", HTMLElement).onclick = show;
  byId("close-apps", HTMLElement).onclick = () => dialog.close();
  dialog.onclose = () => clearNotice();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await connect().finally(() => form.removeAttribute("aria-busy"));
  };
  onSettled(({ action }) => dialog.open && action.kind.endsWith("App") && list());
  // The back button can bring the page back as it was when it left for a sign-in.
  addEventListener("pageshow", (event) => event.persisted && dialog.open && list());
  if (!finishSignIn) return;
  dialog.showModal();
  await finishSignIn().finally(list);
}

function show() {
  closeDrawer();
  clearNotice();
  dialog.showModal();
  list();
}

/** First what is known already, since asking an app that hangs takes ten seconds. */
async function list() {
  listing.abort();
  listing = new AbortController();
  const { signal } = listing;
  const known = await fetchApps(false, signal);
  draw(known);
  if (known.some((app) => !app.checked)) draw(await fetchApps(true, signal));
}

/**
 * @param {boolean} check
 * @param {AbortSignal} [signal]
 */
async function fetchApps(check, signal) {
  /** @type {Listing<App>} */
  const page = await request(`apps?limit=100&check=${check}`, { signal });
  return page.items;
}

/** @param {App[]} apps */
function draw(apps) {
  const focused = document.activeElement?.id;
  views = new Map(
    apps.map((app) => {
      const [old, state] = [views.get(app.name), JSON.stringify(app)];
      const isInUse = old?.view.querySelector("input")?.value;
      return [
        app.name,
        old && (old.state === state || isInUse) ? old : { state, view: appView(app) },
      ];
    }),
  );
  arrange(
    byId("apps", HTMLElement),
    [...views.values()].map(({ view }) => view),
  );
  if (document.activeElement?.closest("dialog")) return;
  (document.getElementById(focused ?? "") ?? byId("close-apps", HTMLElement)).focus();
}

async function connect() {
  const [name, url, token] = [
    nameField.value,
    urlField.value,
    tokenField.value.trim() || undefined,
  ];
  const isTaken = (await fetchApps(false)).some((app) => app.name === name);
  if (isTaken && !(await confirmed(say("replaceQuestion", name), say("replaceHint"), "replace")))
    return;
  // Trust in the old app says nothing of the new one.
  const { reply } = await saveApp(name, { url, token, approval: "writes" });
  if (!reply) return;
  if (nameField.value === name) form.reset();
  if (reply.status === "sign_in_needed" && !token) await leaveForApp(name);
}
