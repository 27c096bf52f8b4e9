// What is open stands after the address's `#`, so reload, back and bookmarks work.

/** @typedef {{chat?: string | null, file?: string | null}} Place */

export function here() {
  const fields = new URLSearchParams(location.hash.replace(/^#\/?/, ""));
  return { chat: fields.get("chat"), file: fields.get("file"), key: fields.get("key") };
}

/** @param {Place} place */
export function linkTo(place) {
  const fields = Object.entries(place).flatMap(([name, value]) => (value ? [[name, value]] : []));
  // Without the slash, assistive software takes it for a link within the page.
  return `#/${new URLSearchParams(fields)}`;
}

/** @param {Place} place */
export function go(place) {
  location.hash = linkTo(place);
}

/**
 * Changes the address with no history entry and no `hashchange`.
 * @param {Place} place
 */
export function correct(place) {
  history.replaceState(null, "", linkTo(place));
}

/** @param {string} id */
export function openFile(id) {
  go({ chat: here().chat, file: id });
}
