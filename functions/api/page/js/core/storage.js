// What the page keeps of a person's own: drafts, and actions that are not done yet. All of it is under
// its owner's id, and a tab acts for one owner for as long as it lives.

/** @typedef {{id: string, name: string, isToken?: boolean, assistant?: string | null}} Account */

const MARK = "of:";
/** @type {Account | null} */
let own = null;

/** @returns {Account | null} Whoever is signed in now, in any tab. */
export function signedIn() {
  return JSON.parse(localStorage.getItem("account") ?? "null");
}

/**
 * Whatever someone else left behind is removed.
 * @param {Account} account
 */
export function actAs(account) {
  own = account;
  localStorage.setItem("account", JSON.stringify(account));
  removeAll((name) => !name.startsWith(whole("")));
}

/** Whether this tab's owner has been signed out, or replaced, in another. */
export function isOutdated() {
  return own !== null && signedIn()?.id !== own.id;
}

/** @param {(name: string) => boolean} isMeant */
export function removeAll(isMeant = () => true) {
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(MARK) && isMeant(name)) localStorage.removeItem(name);
  }
}

/** @param {string} name */
export function read(name) {
  return localStorage.getItem(whole(name));
}

/** @param {string} prefix */
export function readAll(prefix) {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(whole(prefix)));
  return names.sort().map((name) => localStorage.getItem(name) ?? "");
}

/**
 * Whether it was kept. Text that is too long for the browser only does not outlive a reload.
 * @param {string} name
 * @param {string} text Empty removes it.
 */
export function keep(name, text) {
  try {
    if (text && !isOutdated()) {
      localStorage.setItem(whole(name), text);
      return true;
    }
  } catch {}
  localStorage.removeItem(whole(name));
  return false;
}

/** @param {string} name */
function whole(name) {
  return `${MARK}${own?.id}:${name}`;
}
