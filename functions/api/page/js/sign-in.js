// Sign-in by key, typed or from a link that ends in `#key=…`.

import { correct, here } from "./address.js";
import { connection, Refusal, send, within } from "./api.js";
import { byId } from "./dom.js";
import { say } from "./words.js";

const CHECK_MS = 15_000;

/** Resolves once there is a key. */
export async function signIn() {
  const { key: linked, ...place } = here();
  const kept = localStorage.getItem("key");
  if (linked) correct(place);
  // A link never replaces another key unasked, or anyone could move a user into their own account.
  if (!kept || (linked && linked !== kept)) await askForKey(linked ?? "", !kept);
  byId("sign-out", HTMLElement).onclick = () => {
    sessionStorage.clear();
    correct({});
    forgetKey();
  };
  connection.addEventListener("unauthorized", () => {
    sessionStorage.setItem("refused", "yes");
    forgetKey();
  });
  addEventListener("storage", ({ key }) => key === "key" && location.reload());
}

function forgetKey() {
  localStorage.removeItem("key");
  location.reload();
}

/**
 * @param {string} offered
 * @param {boolean} mayTryOffered
 */
async function askForKey(offered, mayTryOffered) {
  const [screen, field] = [byId("sign-in", HTMLElement), byId("key", HTMLInputElement)];
  const complaint = byId("sign-in-error", HTMLElement);
  const tryKey = async () => {
    complaint.textContent = "";
    complaint.textContent = await faultOf(field.value.trim());
    if (!complaint.textContent) localStorage.setItem("key", field.value.trim());
    return !complaint.textContent;
  };
  field.value = offered;
  if (sessionStorage.getItem("refused")) complaint.textContent = say("badKey");
  sessionStorage.removeItem("refused");
  if (offered && mayTryOffered && (await tryKey())) return;
  screen.hidden = false;
  field.focus();
  await new Promise((resolve) => {
    screen.onsubmit = async (event) => {
      event.preventDefault();
      if (await tryKey()) resolve(null);
    };
  });
  screen.hidden = true;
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
