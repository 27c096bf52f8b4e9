// The form for a new batch. A dry run follows each change, and shows how the file is read.

import { Refusal, request } from "../core/api.js";
import { byId, element, icon, shortened } from "../core/dom.js";
import { newId } from "../core/queue.js";
import { explain, say } from "../core/words.js";
import { tell } from "../shell/notices.js";
import { warningLines, written } from "./labels.js";

const MAX_BYTES = 4 * 2 ** 20;
const TRIED_ROWS = 5;
const SHOWN_ROWS = 3;
const TYPING_MS = 600;
const TYPES = /** @type {const} */ ({
  text: "typeText",
  number: "typeNumber",
  date: "typeDate",
  boolean: "typeBoolean",
});

const form = byId("new-batch", HTMLFormElement);
const chooser = byId("choose-list", HTMLElement);
const template = byId("batch-template", HTMLTextAreaElement);
const sheet = byId("batch-sheet", HTMLInputElement);
const encoding = byId("batch-encoding", HTMLSelectElement);
const fields = byId("batch-fields", HTMLElement);
/** @type {File | undefined} */
let file;
let [previewing, timer] = [new AbortController(), 0];

/**
 * @param {HTMLElement} dialog
 * @param {(id: string | null) => unknown} show
 */
export function attachSetup(dialog, show) {
  const input = byId("list-file", HTMLInputElement);
  chooser.textContent = say("chooseList");
  chooser.onclick = () => input.click();
  input.onchange = () =>
    choose(input.files?.[0]).finally(() => {
      input.value = "";
    });
  // The chat behind it would take the file as an attachment.
  dialog.ondragover = dialog.ondrop = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type !== "drop") return;
    choose(event.dataTransfer.files[0]);
    show(null);
  };
  template.oninput = sheet.oninput = encoding.onchange = previewSoon;
  byId("add-field", HTMLElement).onclick = addField;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const limit = event.submitter?.id === "run-batch" ? undefined : TRIED_ROWS;
    try {
      const depth = byId("batch-deep", HTMLInputElement).checked ? "deep" : undefined;
      const options = { template: template.value, fields: namedFields(), limit, depth };
      show(/** @type {Batch} */ (await post(options)).id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      tell(reason(error.problem));
    } finally {
      form.ariaBusy = null;
    }
  };
}

/** @param {File | undefined} chosen */
async function choose(chosen) {
  if (!chosen) return;
  if (chosen.size > MAX_BYTES) return tell(say("listTooLarge"));
  // A browser cannot read a file that has been saved again since it was chosen.
  file = new File([await chosen.arrayBuffer()], chosen.name);
  chooser.textContent = file.name;
  sheet.value = encoding.value = "";
  byId("batch-request", HTMLElement).hidden = false;
  byId("batch-columns", HTMLElement).replaceChildren();
  await preview();
}

/**
 * @template Reply
 * @param {object} options
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
function post(options, signal) {
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const reading = { sheet: sheet.value.trim() || undefined, encoding: encoding.value || undefined };
  const body = new FormData();
  body.append("options", JSON.stringify({ ...options, ...reading, timezone }));
  if (file) body.append("file", file);
  return request("batches", {
    method: "POST",
    body,
    headers: { "Idempotency-Key": newId() },
    signal,
  });
}

/** @param {Problem} problem */
function reason(problem) {
  const path = problem.details?.[0]?.path ?? "";
  if (path === "/template") return say("useAColumn");
  return path.startsWith("/fields") ? say("sameFields") : explain(problem);
}

function previewSoon() {
  clearTimeout(timer);
  timer = setTimeout(preview, TYPING_MS);
}

async function preview() {
  previewing.abort();
  previewing = new AbortController();
  const shown = byId("batch-preview", HTMLElement);
  const hasColumn = /\{[^{}"]+\}/.test(template.value);
  try {
    /** @type {DryRun} */
    const read = await post(
      { dry_run: true, template: hasColumn ? template.value : "" },
      previewing.signal,
    );
    drawColumns(read.columns);
    const good = read.items.filter((item) => !item.error).slice(0, SHOWN_ROWS);
    const bad = [
      element("p", { className: "caution" }, say("badRows", written(read.bad_rows))),
      ...warningLines(read.errors),
    ];
    shown.replaceChildren(
      element("strong", {}, say("rowCount", written(read.total))),
      ...good.map((item) => element("p", { dir: "auto" }, shortened(item.input, 200))),
      ...warningLines(read.warnings),
      ...(hasColumn && read.bad_rows > 0 ? bad : []),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    shown.replaceChildren(element("p", { className: "failure" }, reason(error.problem)));
  }
}

/** @param {string[]} columns */
function drawColumns(columns) {
  const [place, names] = [byId("batch-columns", HTMLElement), columns.filter(Boolean)];
  if (place.textContent === names.join("")) return;
  const buttons = names.map((name) => {
    const onclick = () => {
      template.setRangeText(
        `{${name.replace(/\s+/g, " ")}}`,
        template.selectionStart,
        template.selectionEnd,
        "end",
      );
      template.focus();
      previewSoon();
    };
    return element("button", { type: "button", dir: "auto", onclick }, name);
  });
  place.replaceChildren(...buttons);
}

function addField() {
  /** @param {"fieldName" | "fieldDescription"} word */
  const input = (word) => {
    const made = document.createElement("input");
    [made.ariaLabel, made.placeholder, made.dir] = [say(word), say(word), "auto"];
    return made;
  };
  const types = Object.entries(TYPES).map(([value, word]) =>
    element("option", { value }, say(word)),
  );
  const row = element("li");
  const onclick = () => {
    row.remove();
    byId("add-field", HTMLElement).focus();
  };
  const name = input("fieldName");
  name.maxLength = 100;
  const type = document.createElement("select");
  type.ariaLabel = say("fieldType");
  type.append(...types);
  const remove = element("button", { type: "button", className: "icon", onclick }, icon("close"));
  remove.ariaLabel = say("removeField");
  row.append(name, type, input("fieldDescription"), remove);
  fields.append(row);
  name.focus();
}

function namedFields() {
  const all = [...fields.children].map((row) => {
    const [name, description] = [...row.querySelectorAll("input")].map(({ value }) => value.trim());
    return { name, description, type: row.querySelector("select")?.value };
  });
  const named = all.filter(({ name, description }) => name || description);
  return named.length > 0 ? named : undefined;
}
