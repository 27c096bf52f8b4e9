// The dialog that connects, lists and removes apps.

import { Refusal, request } from "./api.js";
import { leaveForApp } from "./app-sign-in.js";
import { byId, element } from "./dom.js";
import { closeDrawer } from "./layout.js";
import { explain, say } from "./words.js";

const APPROVALS = /** @type {const} */ ({
  writes: "askForWrites",
  always: "askAlways",
  never: "askNever",
});
const STATES = /** @type {const} */ ({
  connected: "appConnected",
  sign_in_needed: "appSignInNeeded",
  unreachable: "appUnreachable",
});

const dialog = byId("apps-dialog", HTMLDialogElement);
const form = byId("connect", HTMLFormElement);
const complaint = byId("apps-error", HTMLElement);
const [nameField, urlField, tokenField] = [
  byId("app-name", HTMLInputElement),
  byId("app-url", HTMLInputElement),
  byId("app-token", HTMLInputElement),
];
/** @type {App[]} */
let apps = [];

/** @param {(() => Promise<unknown>) | null} finishSignIn */
export function attachApps(finishSignIn) {
  byId("show-apps", HTMLElement).onclick = () => show(null);
  byId("close-apps", HTMLElement).onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    act(connect);
  };
  // The back button can bring the page back as it was when it left for a sign-in.
  addEventListener("pageshow", (event) => event.persisted && dialog.open && act(null));
  if (finishSignIn) show(finishSignIn);
}

/** @param {(() => Promise<unknown>) | null} first */
function show(first) {
  closeDrawer();
  dialog.showModal();
  act(first);
}

/**
 * Does one thing at a time, tells of a refusal, and lists the apps again.
 * @param {(() => Promise<unknown>) | null} action
 */
async function act(action) {
  if (dialog.ariaBusy === "true") return;
  dialog.ariaBusy = "true";
  complaint.textContent = "";
  /** @param {unknown} error */
  const tell = (error) => {
    if (!(error instanceof Refusal)) throw error;
    const details = (error.problem.details ?? []).map((it) => `${it.path.slice(1)}: ${it.message}`);
    complaint.textContent = details.join("; ") || withReason(error.problem);
  };
  try {
    await action?.().catch(tell);
    await list().catch(tell);
  } finally {
    dialog.ariaBusy = null;
  }
}

async function list() {
  /** @type {Listing<App>} */
  const listing = await request("apps?limit=100");
  apps = listing.items;
  const focused = document.activeElement?.id;
  byId("apps", HTMLElement).replaceChildren(...apps.map(appView));
  if (dialog.contains(document.activeElement)) return;
  (document.getElementById(focused ?? "") ?? byId("close-apps", HTMLElement)).focus();
}

async function connect() {
  const [name, token] = [nameField.value, tokenField.value.trim() || undefined];
  const approval = apps.find((app) => app.name === name)?.approval;
  const app = await save(name, { url: urlField.value, token, approval });
  form.reset();
  if (app.status === "sign_in_needed" && !token) await leaveForApp(name);
}

/**
 * @param {string} name
 * @param {object} body
 * @returns {Promise<App>}
 */
function save(name, body) {
  return request(`apps/${name}`, { method: "PUT", body });
}

/** @param {string} name */
async function remove(name) {
  await request(`apps/${name}`, { method: "DELETE" }).catch((error) => {
    // A repeat after a lost reply finds the app gone.
    if (!(error instanceof Refusal && error.problem.code === "not_found")) throw error;
  });
}

/**
 * Whoever connects an app needs the exact cause.
 * @param {Problem} problem
 */
function withReason(problem) {
  return problem.user_message ? `${explain(problem)} (${problem.message})` : problem.message;
}

/** @param {App} app */
function appView(app) {
  const { name } = app;
  const choices = Object.entries(APPROVALS).map(([value, word]) =>
    element("option", { value, selected: value === app.approval }, say(word)),
  );
  const approval = document.createElement("select");
  approval.id = `approval-of-${name}`;
  approval.ariaLabel = `${say("approval")}: ${name}`;
  approval.append(...choices);
  approval.onchange = () => act(() => save(name, { approval: approval.value }));
  /**
   * @param {"signIn" | "remove"} word
   * @param {() => Promise<void>} action
   */
  const button = (word, action) => {
    const className = word === "signIn" && app.status === "sign_in_needed" ? "primary" : "";
    const properties = {
      className,
      ariaLabel: `${say(word)}: ${name}`,
      onclick: () => act(action),
    };
    return element("button", properties, say(word));
  };
  const actions = element("div", { className: "choices" });
  actions.append(approval);
  if (app.removable) actions.append(button("remove", () => remove(name)));
  // Some apps list their tools to anyone, and refuse only a call.
  const maySignIn = app.status === "sign_in_needed" || app.auth === "none";
  if (maySignIn) actions.append(button("signIn", () => leaveForApp(name)));
  const cause = app.status === "unreachable" ? app.error : null;
  const state = element("span", { className: `state ${app.status}` }, say(STATES[app.status]));
  return element(
    "li",
    {},
    element("div", { className: "heading" }, element("h3", {}, name), state),
    element("small", {}, app.url ?? say("appOffered")),
    cause && element("small", {}, withReason(cause)),
    app.tools.length + app.skipped.length > 0 && toolsView(app),
    actions,
  );
}

/** @param {App} app */
function toolsView(app) {
  /**
   * @param {string} name
   * @param {string | false} note
   */
  const item = (name, note) =>
    element("li", {}, element("code", {}, name), note && element("small", {}, ` · ${note}`));
  return element(
    "details",
    {},
    element("summary", {}, `${say("tools")}: ${app.tools.length}`),
    element(
      "ul",
      {},
      ...app.tools.map((tool) => item(tool.name, tool.needs_approval && say("asksFirst"))),
      ...app.skipped.map((tool) => item(tool.name, `${say("leftOut")}: ${tool.reason}`)),
    ),
  );
}
