// One batch: how far it is, what its items found, and what can be done with it.

import { go } from "../core/address.js";
import { request, rest } from "../core/api.js";
import { byId, element, icon, patch, shortened } from "../core/dom.js";
import { newId } from "../core/queue.js";
import { explain, locale, say } from "../core/words.js";
import { download } from "../files/links.js";
import { stateTag, warningLines, written } from "./labels.js";
import { offerSchedule } from "./schedules.js";

const POLL_MS = 1500;
const PAGE = 50;
const MAX_ITEMS = 10_000;

/**
 * Follows it until it ends, or until `signal` aborts.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(id: string) => unknown} show
 */
export async function watch(id, signal, show) {
  for (const part of ["state", "actions", "schedule", "items", "pages"])
    byId(`batch-${part}`, HTMLElement).replaceChildren();
  byId("schedule", HTMLElement).hidden = true;
  /** @type {string[]} The cursor of each page up to the one that is shown. */
  const cursors = [];
  const drawItems = async () => {
    const after = cursors.at(-1);
    /** @type {Listing<BatchItem>} */
    const { items, next } = await request(
      `batches/${id}/items?limit=${PAGE}${after ? `&after=${after}` : ""}`,
      { signal },
    );
    if (after !== cursors.at(-1)) return;
    patch(byId("batch-items", HTMLElement), items.map(itemView));
    const [back, on] = [
      after && button(say("previousRows"), () => cursors.pop() && drawItems()),
      next && button(say("nextRows"), () => cursors.push(next) && drawItems()),
    ];
    byId("batch-pages", HTMLElement).replaceChildren(...[back, on].flatMap((it) => it || []));
  };
  for (let seen = ""; ; await rest(POLL_MS)) {
    /** @type {Batch} */
    const batch = await request(`batches/${id}`, { signal });
    if (seen !== JSON.stringify(batch)) {
      seen = JSON.stringify(batch);
      byId("batches-title", HTMLElement).textContent = batch.name;
      patch(byId("batch-state", HTMLElement), stateView(batch));
      patch(byId("batch-actions", HTMLElement), actions(batch, show));
      await drawItems();
    }
    if (batch.status !== "running")
      return batch.estimate ? undefined : offerSchedule(batch, signal);
  }
}

/**
 * @param {string} text
 * @param {(button: HTMLButtonElement) => unknown} act
 * @param {string} [className]
 */
function button(text, act, className = "") {
  const made = element("button", { type: "button", className }, text);
  made.onclick = () => act(made);
  return made;
}

/** @param {Batch} batch */
function stateView(batch) {
  const { total, completed, failed, cancelled } = batch.counts;
  const done = completed + failed + cancelled;
  const counts = [
    `${written(done)} / ${written(total)}`,
    failed > 0 && `${say("stateFailed")}: ${written(failed)}`,
    batch.changes !== null && say("changedValues", written(batch.changes)),
  ];
  const lines = [
    element("p", { className: "cluster" }, stateTag(batch), counts.filter(Boolean).join(" · ")),
    batch.status === "running" &&
      element("progress", { max: total || 1, value: done, ariaLabel: batch.name }),
    batch.error && element("p", { className: "failure" }, explain(batch.error)),
    batch.retry_of && element("small", {}, say("retryHoldsAll")),
    batch.estimate?.usage && element("p", {}, say("estimate", estimate(batch.estimate))),
  ];
  const summary = element("summary", {}, `${say("stateWarned")}: ${batch.warnings.length}`);
  const warnings = element("details", {}, summary, ...warningLines(batch.warnings));
  return [...lines, batch.warnings.length > 0 && warnings].flatMap((it) => it || []);
}

/** @param {NonNullable<Batch["estimate"]>} whole */
function estimate({ items, usage }) {
  const cost = usage?.cost?.toLocaleString(locale, { style: "currency", currency: "USD" });
  const tokens = usage && say("tokens", written(usage.input_tokens + usage.output_tokens));
  return [say("rows", written(items)), tokens, cost].filter(Boolean).join(" · ");
}

/**
 * @param {Batch} batch
 * @param {(id: string) => unknown} show
 */
function actions(batch, show) {
  /**
   * @param {string} route
   * @param {object} [body]
   */
  const start = (route, body) => async (/** @type {HTMLButtonElement} */ pressed) => {
    if (pressed.ariaBusy) return;
    pressed.ariaBusy = "true";
    const options = { method: "POST", body, headers: { "Idempotency-Key": newId() } };
    /** @type {Batch} */
    const next = await request(`batches/${batch.id}/${route}`, options).finally(() => {
      pressed.ariaBusy = null;
    });
    show(next.id);
  };
  const { workbook, archive, jsonl } = batch.results;
  const files = /** @type {const} */ ([
    [workbook, say("workbook")],
    [archive, say("documents")],
    [jsonl, "JSONL"],
  ]);
  const downloads = files.flatMap(([file, text]) => {
    if (!file) return [];
    const made = button(
      text,
      (pressed) => download(file.id, pressed),
      file === workbook && !batch.estimate ? "primary" : "",
    );
    made.prepend(icon("download"));
    return made;
  });
  if (batch.status === "running") return [...downloads, button(say("stop"), start("cancel"))];
  const canRetry = batch.counts.failed > 0 || batch.error;
  return [
    ...downloads,
    ...(canRetry ? [button(say("retryFailed"), start("retry"))] : []),
    batch.estimate
      ? button(say("runAll"), start("rerun", { limit: MAX_ITEMS, compare: false }), "primary")
      : button(say("rerun"), start("rerun")),
  ];
}

/** @param {BatchItem} item */
function itemView(item) {
  const isCut = item.stop_reason && item.stop_reason !== "answered";
  const doubt = isCut ? "cut" : item.warnings.length > 0 && "warned";
  const values = Object.entries(item.output ?? {}).map(([name, value]) => {
    const change = item.changes.find(
      ({ path }) => path === `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`,
    );
    const before = change && element("del", {}, written(change.before));
    const now = element("dd", { dir: "auto" }, before, before && " → ", written(value));
    return element("div", {}, element("dt", { dir: "auto" }, name), now);
  });
  const answer = item.text?.replace(/\[\^\d+\]|\*\*/g, "");
  return element(
    "li",
    {},
    element(
      "div",
      { className: "heading" },
      element("strong", { dir: "auto" }, shortened(item.input || item.id, 140)),
      stateTag({ status: (item.status === "completed" && doubt) || item.status }),
    ),
    values.length > 0
      ? element("dl", {}, ...values)
      : answer && element("p", { dir: "auto" }, shortened(answer, 300)),
    item.error && element("p", { className: "failure" }, explain(item.error)),
    ...warningLines(item.warnings),
    item.run_id &&
      Object.assign(
        button(say("openChat"), (pressed) => openChat(pressed.value), "quiet"),
        { value: item.run_id },
      ),
  );
}

/** @param {string} runId */
async function openChat(runId) {
  /** @type {{conversation_id: string}} */
  const run = await request(`runs/${runId}`);
  byId("batches-dialog", HTMLDialogElement).close();
  go({ chat: run.conversation_id });
}
