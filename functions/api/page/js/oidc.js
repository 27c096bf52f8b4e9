// Sign-in at the operator's OIDC issuer: the authorization code flow with PKCE. The ID token then
// serves as the key.

/**
 * @type {{authorization_endpoint: string, token_endpoint: string, client_id: string, scope: string} | null}
 */
const issuer = JSON.parse(
  document.querySelector("meta[name=sign-in]")?.getAttribute("content") ?? "",
);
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
