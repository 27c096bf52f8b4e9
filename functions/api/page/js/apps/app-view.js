// One connected app, and what its owner can do with it.

import { element } from "../core/dom.js";
import { submit } from "../core/queue.js";
import { explain, say } from "../core/words.js";
import { confirmed } from "../shell/confirm.js";
import { leaveForApp } from "./app-sign-in.js";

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

/**
 * @param {string} name
 * @param {Record<string, unknown>} body
 */
export function saveApp(name, body) {
  return submit({
    kind: "saveApp",
    lane: `app:${name}`,
    title: name,
    method: "PUT",
    path: `apps/${name}`,
    body,
  });
}

/** @param {string} name */
async function remove(name) {
  if (!(await confirmed(say("removeQuestion", name), say("removeHint"), "remove"))) return;
  submit({
    kind: "removeApp",
    lane: `app:${name}`,
    title: name,
    method: "DELETE",
    path: `apps/${name}`,
  });
}

/** @param {App} app */
export function appView(app) {
  const { name, status } = app;
  /**
   * @param {"signIn" | "remove"} word
   * @param {(name: string) => unknown} action
   */
  const button = (word, action) => {
    const isNeeded = word === "signIn" && status === "sign_in_needed" && app.auth !== "token";
    const properties = { className: isNeeded ? "primary" : "", ariaLabel: `${say(word)}: ${name}` };
    return element("button", { ...properties, onclick: () => action(name) }, say(word));
  };
  const hasWrongToken = status === "sign_in_needed" && app.auth === "token";
  const state = !app.checked ? "appChecking" : hasWrongToken ? "appWrongToken" : STATES[status];
  return element(
    "li",
    {},
    element(
      "div",
      { className: "heading" },
      element("h3", {}, name),
      element("span", { className: `state ${app.checked ? status : ""}` }, say(state)),
    ),
    element("small", {}, app.url ?? say(app.borrowed ? "appShared" : "appOffered")),
    app.error && status === "unreachable" && element("small", {}, explain(app.error)),
    app.tools.length + app.skipped.length > 0 && toolsView(app),
    !app.borrowed && tokenView(name, status === "sign_in_needed" && app.auth !== "oauth"),
    element(
      "div",
      { className: "choices" },
      approvalChoice(app),
      app.removable && button("remove", remove),
      // Also when it is connected: some apps list their tools to anyone, and refuse only a call.
      !app.borrowed && app.auth !== "token" && button("signIn", leaveForApp),
    ),
  );
}

/** @param {App} app */
function approvalChoice({ name, approval }) {
  const choice = document.createElement("select");
  for (const [value, word] of Object.entries(APPROVALS)) {
    choice.append(element("option", { value, selected: value === approval }, say(word)));
  }
  choice.id = `approval-of-${name}`;
  choice.ariaLabel = `${say("approval")}: ${name}`;
  choice.onchange = async () => {
    if ((await saveApp(name, { approval: choice.value })).problem) choice.value = approval;
  };
  return choice;
}

/**
 * @param {string} name
 * @param {boolean} open
 */
function tokenView(name, open) {
  const field = document.createElement("input");
  [field.type, field.required] = ["password", true];
  field.setAttribute("aria-label", `${say("newToken")}: ${name}`);
  field.setAttribute("autocomplete", "new-password");
  const form = document.createElement("form");
  form.className = "token";
  form.appendChild(field);
  form.appendChild(element("button", {}, say("save")));
  form.onsubmit = (event) => {
    event.preventDefault();
    saveApp(name, { token: field.value.trim() });
    field.value = "";
  };
  return element("details", { open }, element("summary", {}, say("newToken")), form);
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
      ...app.skipped.map((tool) => item(tool.name, say("leftOut"))),
    ),
  );
}
