// Sign-in by key, typed or from a link that ends in `#key=…`, or at the operator's issuer.

import { correct, here } from "./address.js";
import { connection, Refusal, send, within } from "./api.js";
import { byId } from "./dom.js";
import { hasIssuer, isBackFromIssuer, leaveForIssuer, tokensOfReturn } from "./oidc.js";
import { say } from "./words.js";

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
  byId("sign-out", HTMLElement).onclick = () => {
    sessionStorage.clear();
    localStorage.setItem("signedOut", "yes");
    correct({});
    forgetKey();
  };
  connection.addEventListener("unauthorized", () => {
    sessionStorage.setItem("refused", "yes");
    forgetKey();
  });
  // Not on a change of `key`, which a renewal also makes.
  addEventListener("storage", ({ key }) => key === "signedInAt" && location.reload());
}

function forgetKey() {
  for (const name of ["key", "refresh", "signedInAt"]) localStorage.removeItem(name);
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
  complaint.textContent = await faultOf(key);
  if (complaint.textContent) return false;
  localStorage.setItem("key", key);
  localStorage.setItem("refresh", refreshToken);
  localStorage.setItem("signedInAt", String(Date.now()));
  localStorage.removeItem("signedOut");
  return true;
}

/** @param {string} key */
async function faultOf(key) {
  if (!/^[!-~]+$/.test(key)) return say("badKey");
  try {
    await send("me", { headers: { Authorization: `Bearer ${key}` }, signal: within(CHECK_MS) });
    return "";
  } catch (error) {
    return say(error instanceof Refusal ? "badKey" : "unreachable");
  }
}
