// Sign-in at the operator's OIDC issuer: the authorization code flow with PKCE. The ID token then
// serves as the key.

/**
 * @typedef {object} Issuer
 * @property {string} authorization_endpoint
 * @property {string} token_endpoint
 * @property {string | null} revocation_endpoint
 * @property {string} client_id
 * @property {string} scope
 */

/** @type {Issuer | "down" | null} As the server found it when it sent this page. */
const found = JSON.parse(
  document.querySelector("meta[name=sign-in]")?.getAttribute("content") ?? "",
);
const issuer = found === "down" ? null : found;
const ownAddress = location.origin + location.pathname;
const TIMEOUT_MS = 15_000;

export const hasIssuer = issuer !== null;

/** @typedef {{id_token: string, refresh_token?: string}} Tokens */

export async function leaveForIssuer() {
  if (!issuer) return;
  const [state, verifier] = [random(), random()];
  sessionStorage.setItem("leaving", JSON.stringify({ state, verifier, place: location.hash }));
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const fields = {
    response_type: "code",
    client_id: issuer.client_id,
    redirect_uri: ownAddress,
    scope: issuer.scope,
    state,
    code_challenge: base64Url(new Uint8Array(digest)),
    code_challenge_method: "S256",
    // The issuer's own session outlives ours, and would let the next person straight in.
    ...(localStorage.getItem("signedOut") && { prompt: "login" }),
  };
  const url = new URL(issuer.authorization_endpoint);
  for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, value);
  location.assign(url);
}

export function isBackFromIssuer() {
  return new URLSearchParams(location.search).has("state");
}

/** Null if the issuer said no, or if this tab did not begin the sign-in. */
export async function tokensOfReturn() {
  const reply = new URLSearchParams(location.search);
  const left = JSON.parse(sessionStorage.getItem("leaving") ?? "{}");
  sessionStorage.removeItem("leaving");
  history.replaceState(null, "", ownAddress + (left.place ?? ""));
  const code = reply.get("code");
  if (!code || reply.get("state") !== left.state) return null;
  const proof = { code, code_verifier: left.verifier, redirect_uri: ownAddress };
  return askForTokens({ grant_type: "authorization_code", ...proof }).catch(() => null);
}

/**
 * Whether there is a newer token than the one that was refused. It throws if the issuer cannot be
 * reached, so a bad network signs no one out.
 * @param {string | null} refused
 * @returns {Promise<boolean>}
 */
export async function renew(refused) {
  if (!localStorage.getItem("refresh")) return false;
  if (found === "down") {
    // Only a page that was sent with the issuer's address may call it.
    const page = await (await fetch(ownAddress, { cache: "no-store" })).text();
    if (!page.includes('content="&quot;down&quot;"')) location.reload();
    throw new Error("The issuer is down");
  }
  // A refresh token may work only once, so requests and tabs take turns.
  return navigator.locks.request("renew", async () => {
    if (localStorage.getItem("key") !== refused) return true;
    const kept = localStorage.getItem("refresh") ?? "";
    const tokens = await askForTokens({ grant_type: "refresh_token", refresh_token: kept });
    if (!tokens || localStorage.getItem("key") !== refused) return false;
    localStorage.setItem("refresh", tokens.refresh_token ?? kept);
    localStorage.setItem("key", tokens.id_token);
    return true;
  });
}

/** The request outlives the page. */
export function revoke() {
  const token = localStorage.getItem("refresh");
  if (!token || !issuer?.revocation_endpoint) return;
  const body = new URLSearchParams({
    token,
    token_type_hint: "refresh_token",
    client_id: issuer.client_id,
  });
  fetch(issuer.revocation_endpoint, {
    method: "POST",
    body,
    keepalive: true,
    mode: "no-cors",
  }).catch(() => {});
}

/**
 * @param {string} token One that the server has accepted.
 * @returns {string}
 */
export function nameIn(token) {
  const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(payload, (letter) => letter.charCodeAt(0));
  const claims = JSON.parse(new TextDecoder().decode(bytes));
  return String(claims.email ?? claims.name ?? claims.preferred_username ?? claims.sub);
}

/**
 * @param {Record<string, string>} grant
 * @returns {Promise<Tokens | null>}
 */
async function askForTokens(grant) {
  if (!issuer) return null;
  const response = await fetch(issuer.token_endpoint, {
    method: "POST",
    body: new URLSearchParams({ ...grant, client_id: issuer.client_id }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status >= 500 || response.status === 429) throw new Error(`HTTP ${response.status}`);
  const tokens = response.ok ? await response.json() : null;
  return tokens?.id_token ? tokens : null;
}

function random() {
  return base64Url(crypto.getRandomValues(new Uint8Array(32)));
}

/** @param {Uint8Array} bytes */
function base64Url(bytes) {
  const text = btoa(String.fromCharCode(...bytes));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
