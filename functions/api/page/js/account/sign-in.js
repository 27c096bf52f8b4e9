// Sign-in by key, typed or from a link that ends in `#key=…`, or at the operator's issuer.

import { correct, here } from "../core/address.js";
import { connection, Refusal, request, send, within } from "../core/api.js";
import { byId } from "../core/dom.js";
import { pending } from "../core/queue.js";
import { actAs, removeAll, signedIn } from "../core/storage.js";
import { say } from "../core/words.js";
import { confirmed } from "../shell/confirm.js";
import {
  hasIssuer,
  isBackFromIssuer,
  leaveForIssuer,
  nameIn,
  revoke,
  tokensOfReturn,
} from "./oidc.js";

const CHECK_MS = 15_000;
const complaint = byId("sign-in-error", HTMLElement);

/** Resolves once there is a key. */
export async function signIn() {
  if (isBackFromIssuer()) {
    const tokens = await tokensOfReturn();
    const isIn = tokens && (await tryKey(tokens.id_token, tokens.refresh_token));
    if (!isIn) complaint.textContent = say("signInFailed");
  }
  const { key: linked, ...place } = here();
  const kept = localStorage.getItem("key");
  if (linked) correct(place);
  // A link never replaces another key unasked, or anyone could move a user into their own account.
  if (!kept || (linked && linked !== kept)) await askForKey(linked ?? "", !kept);
  connection.addEventListener("unauthorized", () => {
    sessionStorage.setItem("refused", "yes");
    forgetKey();
  });
  // Not on a change of `key`, which a renewal also makes.
  addEventListener("storage", ({ key }) => key === "account" && location.reload());
  const account = signedIn() ?? accountOf(await request("me"), kept ?? "");
  actAs(account);
  const line = byId("account", HTMLElement);
  line.textContent = line.title = say("signedInAs", account.name);
  byId("sign-out", HTMLElement).onclick = signOut;
}

async function signOut() {
  if (pending().length > 0 && !(await confirmed(say("signOut"), say("signOutHint"), "signOut")))
    return;
  revoke();
  removeAll();
  sessionStorage.clear();
  localStorage.setItem("signedOut", "yes");
  correct({});
  forgetKey();
}

/**
 * @param {{id: string, name: string | null, credential: string, assistant: string | null}} me
 * @param {string} key
 */
function accountOf(me, key) {
  return {
    id: me.id,
    name: me.name ?? nameIn(key),
    isToken: me.credential === "token",
    assistant: me.assistant,
  };
}

function forgetKey() {
  for (const name of ["key", "refresh", "account"]) localStorage.removeItem(name);
  location.reload();
}

/**
 * @param {string} offered
 * @param {boolean} mayTryOffered
 */
async function askForKey(offered, mayTryOffered) {
  const [screen, field] = [byId("sign-in", HTMLElement), byId("key", HTMLInputElement)];
  const withAccount = byId("with-account", HTMLElement);
  field.value = offered;
  if (sessionStorage.getItem("refused")) {
    complaint.textContent = say(hasIssuer ? "signInAgain" : "badKey");
  }
  sessionStorage.removeItem("refused");
  if (offered && mayTryOffered && (await tryKey(offered))) return;
  withAccount.hidden = !hasIssuer;
  withAccount.onclick = leaveForIssuer;
  byId("with-key", HTMLElement).classList.toggle("primary", !hasIssuer);
  byId("sign-in-hint", HTMLElement).textContent = say(hasIssuer ? "orKey" : "signInHint");
  screen.hidden = false;
  (hasIssuer && !offered ? withAccount : field).focus();
  await new Promise((resolve) => {
    screen.onsubmit = async (event) => {
      event.preventDefault();
      if (await tryKey(field.value.trim())) resolve(null);
    };
  });
  screen.hidden = true;
}

/**
 * Keeps the key if the server takes it.
 * @param {string} key
 */
async function tryKey(key, refreshToken = "") {
  complaint.textContent = "";
  try {
    if (!/^[!-~]+$/.test(key)) throw new Refusal({ code: "unauthorized" });
    const headers = { Authorization: `Bearer ${key}` };
    const me = await (await send("me", { headers, signal: within(CHECK_MS) })).json();
    // Before the key, so that no tab of the last owner uses it.
    localStorage.setItem("account", JSON.stringify(accountOf(me, key)));
  } catch (error) {
    complaint.textContent = say(error instanceof Refusal ? "badKey" : "unreachable");
    return false;
  }
  localStorage.setItem("key", key);
  localStorage.setItem("refresh", refreshToken);
  localStorage.removeItem("signedOut");
  return true;
}
