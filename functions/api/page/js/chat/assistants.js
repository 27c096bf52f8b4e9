// The assistant of the open chat: its title and greeting, and the choice of another.

import { request } from "../core/api.js";
import { byId, element } from "../core/dom.js";
import { keep, read, signedIn } from "../core/storage.js";
import { say } from "../core/words.js";

/** @import {Chat} from "./chat.js" */

const DEFAULT = "default";
const choice = byId("assistant", HTMLSelectElement);
/** @type {Assistant[] | undefined} */
let assistants;
/** @type {WeakMap<Chat, string>} What the user has chosen for a chat's next message. */
const chosen = new WeakMap();

export async function loadAssistants() {
  const all = [];
  for (let after = /** @type {string | null} */ (""); after !== null; ) {
    /** @type {Listing<Assistant>} */
    const page = await request(`assistants?limit=100&after=${after}`);
    all.push(...page.items);
    after = page.next;
  }
  assistants = all;
}

/**
 * What a message must name. The server keeps a chat's own, and a bound token may name none.
 * @param {Chat} chat
 * @param {Run} [replaced]
 */
export function assistantToName(chat, replaced) {
  const name = nameIn(chat);
  return signedIn()?.assistant || name === keptBy(replaced ?? chat.runs.at(-1)) ? undefined : name;
}

/** @param {Run | undefined} run */
function keptBy(run) {
  return run?.assistant ?? DEFAULT;
}

/** @param {Chat} chat */
function nameIn(chat) {
  const usual = [read("assistant"), DEFAULT].find((name) =>
    assistants?.some((it) => it.name === name),
  );
  const ofNewChat = chat.runs.length === 0 ? (usual ?? assistants?.[0]?.name) : undefined;
  return signedIn()?.assistant ?? chosen.get(chat) ?? ofNewChat ?? keptBy(chat.runs.at(-1));
}

/** @param {Chat} chat */
export function drawAssistant(chat) {
  const name = nameIn(chat);
  const current = assistants?.find((it) => it.name === name);
  // A chat's own may have been deleted, or it may have had none.
  const offered = [
    ...(current ? [] : [{ name, title: name === DEFAULT ? "Moratus" : name }]),
    ...(assistants ?? []),
  ];
  const options = offered.map((it) => element("option", { value: it.name }, it.title || it.name));
  if (
    options.length !== choice.length ||
    options.some((it, at) => !it.isEqualNode(choice.options[at]))
  ) {
    choice.replaceChildren(...options);
  }
  choice.value = name;
  choice.hidden = !assistants?.length || (options.length === 1 && chat.runs.length === 0);
  choice.disabled = options.length === 1 || chat.isBusy;
  choice.onchange = () => {
    chosen.set(chat, choice.value);
    keep("assistant", choice.value);
    drawAssistant(chat);
  };
  byId("welcome-title", HTMLElement).textContent = current?.title || say("welcome");
  const hint = byId("welcome-hint", HTMLElement);
  hint.textContent = current?.greeting || (current ? "" : say("welcomeHint"));
  // They ask for tools that an assistant may lack.
  byId("ideas", HTMLElement).hidden = Boolean(current);
}
