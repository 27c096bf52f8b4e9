// Builds elements. Strings only ever become text nodes, and the page's policy forbids markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | false | null | undefined)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new TypeError(`#${id} is not a ${kind.name}`);
  return found;
}

/** @param {string} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.ariaHidden = "true";
  svg.classList.add(`i-${name}`);
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

/**
 * A link only for a whole web or mail address; anything else is plain text.
 * @param {string} address
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function outsideLink(address, ...children) {
  const url = URL.parse(address);
  if (!url || !["http:", "https:", "mailto:"].includes(url.protocol)) {
    return element("span", {}, ...children);
  }
  const link = { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" };
  return element("a", link, ...children);
}

/**
 * Moves only what is out of place, so that focus, selection and playing media survive.
 * @param {Element} parent
 * @param {Element[]} wanted
 */
export function arrange(parent, wanted) {
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Like `replaceChildren`, but keeps each child that has not changed.
 * @param {Element} parent
 * @param {Element[]} fresh
 */
export function patch(parent, fresh) {
  const old = [...parent.children];
  arrange(
    parent,
    fresh.map((child, index) => (old[index]?.isEqualNode(child) ? old[index] : child)),
  );
}

/**
 * Tells a screen reader. The conversation is not a live region, or every token would be read.
 * @param {string} text
 */
export function announce(text) {
  const line = byId("announcer", HTMLElement).appendChild(element("p", {}, text));
  setTimeout(() => line.remove(), 10_000);
}

/**
 * As one line of at most this length.
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
  const line = text
    .slice(0, length * 2)
    .replace(/\s+/g, " ")
    .trim();
  if (line.length <= length) return line;
  // Part of a number would read as a smaller one.
  const kept = line.slice(0, length - 1).replace(/(?<=\s)\S*\d[.,]?$/, "");
  return `${kept.toWellFormed()}…`;
}
