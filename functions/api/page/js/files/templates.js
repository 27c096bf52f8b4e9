// The Word and the PowerPoint file that documents are written in. The choice holds in every chat.

import { Refusal } from "../core/api.js";
import { byId, element, icon } from "../core/dom.js";
import { keep, read, signedIn } from "../core/storage.js";
import { explain, say } from "../core/words.js";
import { tell } from "../shell/notices.js";
import { nameView } from "./card.js";
import { MAX_BYTES, upload } from "./upload.js";

let uploading = 0;

/** @param {{name: string}} file */
export function templateKind({ name }) {
  return /\.(d(?=o[ct]x$)|p(?=[po]tx$))/i.exec(name)?.[1].toLowerCase();
}

/** An end user's token gets those of its assistant. */
export function mayChooseTemplate() {
  return !signedIn()?.isToken;
}

/** @returns {ChatFile[]} */
export function chosenTemplates() {
  return mayChooseTemplate() ? JSON.parse(read("templates") ?? "[]") : [];
}

export function isUploadingTemplate() {
  return uploading > 0;
}

/**
 * It takes the place of the one of its kind.
 * @param {ChatFile} file
 */
export function chooseTemplate(file) {
  store([...chosenTemplates().filter((it) => templateKind(it) !== templateKind(file)), file]);
}

/** @param {string} id */
export function dropTemplate(id) {
  store(chosenTemplates().filter((it) => it.id !== id));
}

/** @param {File} source */
export async function uploadTemplate(source) {
  if (!templateKind(source)) return tell(say("notATemplate"), { isPassing: true });
  if (source.size > MAX_BYTES)
    return tell(say("fileTooLarge", String(MAX_BYTES / 2 ** 20)), { isPassing: true });
  uploading++;
  showTemplates();
  try {
    chooseTemplate(await upload(source, () => {}, new AbortController().signal));
  } catch (error) {
    tell(error instanceof Refusal ? explain(error.problem) : say("notUploaded"), {
      isPassing: true,
    });
  }
  uploading--;
  showTemplates();
}

export function showTemplates() {
  const waiting =
    uploading > 0 ? [element("li", { className: "chip" }, icon("spinner"), say("uploading"))] : [];
  byId("templates", HTMLElement).replaceChildren(...chosenTemplates().map(chip), ...waiting);
}

/** @param {ChatFile[]} files */
function store(files) {
  keep("templates", files.length > 0 ? JSON.stringify(files) : "");
  showTemplates();
}

/** @param {ChatFile} file */
function chip(file) {
  const remove = () => {
    dropTemplate(file.id);
    byId("attach", HTMLElement).focus();
  };
  const removing = {
    className: "icon",
    ariaLabel: `${say("remove")}: ${file.name}`,
    onclick: remove,
  };
  return element(
    "li",
    { className: "chip" },
    icon("pen"),
    nameView(file, say("template")),
    element("button", removing, icon("close")),
  );
}
