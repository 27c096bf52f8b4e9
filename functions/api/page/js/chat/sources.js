// Lists of sources, and problems, as rows and answers show them.

import { element } from "../core/dom.js";
import { sourceLink } from "../core/source.js";
import { explain, say } from "../core/words.js";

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
      sourceLink(source, element("bdi", {}, source.title || source.url)),
      " ",
      element("small", {}, source.url.startsWith("calculation:") ? say("calculation") : host),
      source.snippet && element("span", { className: "snippet", dir: "auto" }, source.snippet),
    ),
  );
}

/** @param {Problem} problem */
export function problemView(problem) {
  const made = element("p", { className: "problem" }, explain(problem));
  made.dataset.code = problem.code;
  return made;
}

/** @param {Problem[] | undefined} warnings */
export function warningsView(warnings = []) {
  const different = new Map(warnings.map((warning) => [explain(warning), warning]));
  const box = { className: "warnings", role: "group", ariaLabel: say("warnings"), tabIndex: 0 };
  return different.size > 0
    ? [element("div", box, ...[...different.values()].map(problemView))]
    : [];
}
