// A model's Markdown as markdown-it's tokens, with citations, footnotes and `<br>` added.

import MarkdownIt from "../../vendor/markdown-it.js";
import { unmasked } from "./dialect/masks.js";
import { asMeant } from "./dialect/meant.js";

/** An address in brackets after a citation is the model's copy of the source's. */
const CITATION = /\[\^([^\s[\]]{1,100})\](\(https?:[^\s()]{1,2000}\))?/y;
const DEFINITION = /^\[\^([^\s[\]]{1,100})\]:(.*)/s;
const BREAK = /<br[ /]*>/iy;
/** A control character ends a bare address, and the dialect leaves none in the text. */
const STOP = "\u0001";

const parser = new MarkdownIt({ html: false, linkify: true });
const normalizeLink = parser.normalizeLink.bind(parser);
parser.normalizeLink = (address) => normalizeLink(shown(address));

parser.inline.ruler.before("link", "citation", (state, silent) => {
  CITATION.lastIndex = state.pos;
  const found = CITATION.exec(state.src);
  if (!found) return false;
  const label = shown(found[1]);
  const isSource = /^[1-9]\d*$/.test(label) && state.env.isSource(Number(label));
  if (!isSource && !state.env.notes.has(label.toLowerCase())) return false;
  if (!silent) state.push(isSource ? "citation" : "note", "", 0).content = label;
  state.pos += found[0].length - (isSource ? 0 : (found[2]?.length ?? 0));
  return true;
});

parser.inline.ruler.before("autolink", "break", (state, silent) => {
  BREAK.lastIndex = state.pos;
  if (!BREAK.test(state.src)) return false;
  if (!silent) state.push("hardbreak", "br", 0);
  state.pos = BREAK.lastIndex;
  return true;
});

// A source's definition is left out, since the page lists what the tool returned.
parser.block.ruler.before(
  "reference",
  "definition",
  (state, line, end, silent) => {
    const start = state.bMarks[line] + state.tShift[line];
    const found = DEFINITION.exec(state.src.slice(start, state.eMarks[line]));
    if (!found || state.sCount[line] - state.blkIndent >= 4) return false;
    if (silent) return true;
    let next = line + 1;
    while (next < end && !state.isEmpty(next) && state.sCount[next] > state.blkIndent) next++;
    state.line = next;
    const label = shown(found[1]);
    if (/^[1-9]\d*$/.test(label) && state.env.isSource(Number(label))) {
      state.push("source_definition", "", 0);
      return true;
    }
    state.env.notes.add(label.toLowerCase());
    const content = `[^${found[1]}]${found[2]}\n${state.getLines(line + 1, next, 0, false)}`;
    state.push("note_open", "p", 1);
    Object.assign(state.push("inline", "", 0), { content: content.trim(), children: [] });
    state.push("note_close", "p", -1);
    return true;
  },
  { alt: ["paragraph", "reference"] },
);

/**
 * A token's content may hold masks, which `shown` takes off.
 * @param {string} markdown
 * @param {(number: number) => boolean} isSource
 */
export function tokenize(markdown, isSource) {
  const { text, lettered } = asMeant(markdown, isSource);
  const stopped = text.replace(/:\/\/\S+/g, (rest) => rest.replace(/[.,;:!?]?\[\^/, `${STOP}$&`));
  return { tokens: parser.parse(stopped, { isSource, notes: new Set() }), lettered };
}

/** @param {string} content */
export function shown(content) {
  return unmasked(content).replaceAll(STOP, "");
}
