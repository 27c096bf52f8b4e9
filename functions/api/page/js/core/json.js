// JSON whose whole numbers keep their digits. JavaScript's own numbers round past 15 of them.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Starts a string that stands for a number. It is random, so that no text can pass for one. */
const TAG = `number-${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;

/** @param {string} text */
export function parseJson(text) {
  /** @param {string} token */
  const kept = (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${TAG}${token}"` : token;
  return JSON.parse(/\d{16}/.test(text) ? text.replace(STRING_OR_NUMBER, kept) : text);
}

/** @param {unknown} value A string, number or boolean, as `parseJson` gave it. */
export function printValue(value) {
  return String(value ?? "").replace(TAG, "");
}

/** @param {unknown} value As `parseJson` gave it. */
export function printJson(value) {
  return JSON.stringify(value, null, 2).replace(new RegExp(`"${TAG}(-?\\d+)"`, "g"), "$1");
}
