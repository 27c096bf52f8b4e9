// Signing in to a connected app: the page leaves for it, and hands over the address it returns to.

import { Refusal, request } from "../core/api.js";
import { say } from "../core/words.js";

const ownAddress = location.origin + location.pathname;

/** @param {string} name */
export async function leaveForApp(name) {
  /** @type {{authorization_url: string}} */
  const begun = await request(`apps/${name}/authorization`, {
    method: "POST",
    body: { redirect_uri: ownAddress },
  }).catch((error) => {
    const code = error.problem?.code;
    throw code === "sign_in_failed"
      ? new Refusal({ code, user_message: say("tokenInstead") })
      : error;
  });
  const url = new URL(begun.authorization_url);
  const state = url.searchParams.getAll("state").at(-1);
  sessionStorage.setItem("leftForApp", JSON.stringify({ name, state, place: location.hash }));
  location.assign(url);
}

/** Takes an app's answer out of the address, where it would pass for the issuer's. */
export function takeReturnFromApp() {
  const left = JSON.parse(sessionStorage.getItem("leftForApp") ?? "null");
  if (!left || new URLSearchParams(location.search).get("state") !== left.state) return null;
  const returnedTo = location.href;
  sessionStorage.removeItem("leftForApp");
  history.replaceState(null, "", ownAddress + left.place);
  return () =>
    request(`apps/${left.name}/authorization`, {
      method: "PUT",
      body: { returned_to: returnedTo },
    });
}
