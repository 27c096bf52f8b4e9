// Lists of sources, and problems, as rows and answers show them.

import { element, outsideLink } from "./dom.js";
import { explain } from "./words.js";

/** @param {Source} source */
export function sourceItem(source) {
  const host = URL.parse(source.url)?.hostname.replace(/^www\./, "") ?? "";
  return element(
    "li",
    {},
    element("span", { className: "number" }, String(source.source)),
    element(
      "span",
      { className: "about" },
      outsideLink(source.url, element("bdi", {}, source.title || source.url)),
      " ",
      element("small", {}, host),
      source.snippet && element("span", { className: "snippet", dir: "auto" }, source.snippet),
    ),
  );
}

/** @param {Problem} problem */
export function problemView(problem) {
  const details = (problem.details ?? []).map(({ path, message }) =>
    element("li", {}, path && element("code", {}, path), ` ${message}`),
  );
  return element(
    "div",
    { className: "problem" },
    element("p", {}, `${explain(problem)} `, element("code", {}, problem.code)),
    problem.user_message && element("small", { lang: "en" }, problem.message),
    details.length > 0 && element("ul", {}, ...details),
  );
}
