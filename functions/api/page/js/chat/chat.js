// One open chat: its runs, and the message on its way. It draws nothing, and fires `change`.

import { request, wake } from "../core/api.js";
import { shortened } from "../core/dom.js";
import { newId, onSettled, pending, queue, stopRun, stopSending, submit } from "../core/queue.js";
import { locale } from "../core/words.js";
import { chosenTemplates } from "../files/templates.js";
import { Versions } from "../files/versions.js";
import { assistantToName } from "./assistants.js";
import { branchTo, newestUnder, versionsOf } from "./branches.js";
import { mayChooseDepth } from "./depth.js";
import { follow } from "./follow.js";
import { apply, isActive, isAsleep, rowsOf } from "./run.js";

/** @import {Action, Outcome} from "../core/queue.js" */

/** Starts the address of a chat whose first message the server has not taken yet. */
const UNSENT = "new-";
const TITLE_LENGTH = 60;

/** Also fires `moved` when its address changes, `switched` for another branch, and `paused` and `finished` for a run. */
export class Chat extends EventTarget {
  title = "";
  /** @type {Run[]} The branch that is shown, oldest first. */
  runs = [];
  /** @type {Run[]} Those of every branch. */
  #loaded = [];
  /** @type {string | null} The cursor to the runs before those that are loaded. */
  earlier = null;
  /** @type {WeakSet<Run>} Those that were under way while it was open. */
  watched = new WeakSet();
  versions = new Versions(this, () => this.#emit("change"));
  /** @type {Action | null} A message that was taken, while the turns before it are fetched. */
  #arriving = null;
  #closing = new AbortController();
  /** @type {Map<string, Promise<Call>>} */
  #finishedCalls = new Map();

  /** @param {string | null} address */
  constructor(address) {
    super();
    const isOver = address?.startsWith(UNSENT) && !pending().some(({ lane }) => lane === address);
    /** @type {string | null} Null for a new chat. */
    this.address = isOver ? null : address;
    /** A new chat has nothing to load. */
    this.isLoaded = !this.id;
    const { signal } = this.#closing;
    queue.addEventListener("change", () => this.#emit("change"), { signal });
    onSettled((outcome) => outcome.action.lane === this.address && this.#settle(outcome), signal);
  }

  /** Null until the server has taken the first message. */
  get id() {
    return this.address?.startsWith(UNSENT) ? null : this.address;
  }

  /** The message that is on its way. */
  get outgoing() {
    return this.#arriving ?? this.#pending().find(({ kind }) => kind === "send");
  }

  get isBusy() {
    return Boolean(this.outgoing) || this.runs.some(isActive);
  }

  get isStopping() {
    return this.#pending().some(({ kind, isStopped }) => kind === "stop" || isStopped);
  }

  async open() {
    await this.refresh();
    this.isLoaded = true;
    this.#emit("change");
  }

  close() {
    this.#closing.abort();
  }

  /** Picks up the title and runs, which another tab or device may have changed. */
  async refresh() {
    if (!this.id) return;
    const path = `conversations/${encodeURIComponent(this.id)}`;
    /** @type {[Conversation, Listing<Run>]} */
    const [chat, newest] = await Promise.all([this.#get(path), this.#get(`${path}/runs`)]);
    this.title = chat.title;
    const listed = newest.items.reverse();
    const ids = new Set(listed.map((run) => run.id));
    const joins = this.#loaded.some((run) => ids.has(run.id) || ids.has(run.parent_run_id ?? ""));
    const isAfter = listed[0].parent_run_id === this.#loaded.at(-1)?.id;
    if (!joins && !isAfter) [this.#loaded, this.earlier] = [[], newest.next];
    // What is older than the first one here is left to `loadEarlier`.
    const first = listed.findIndex((run) => run.id === this.#loaded[0]?.id);
    for (const run of listed.slice(Math.max(first, 0))) this.#add(run);
    this.#emit("change");
  }

  /** @param {Conversation[]} listed */
  compareWith(listed) {
    const latest = listed.find(({ id }) => id === this.id)?.latest_run_id;
    const isKnown = this.#loaded.some(({ id }) => id === latest);
    if (latest && !isKnown && this.isLoaded && !this.outgoing) this.refresh();
  }

  async loadEarlier() {
    const after = this.earlier;
    /** @type {Listing<Run>} */
    const page = await this.#get(`conversations/${this.id}/runs?after=${after}`);
    if (after !== this.earlier) return;
    this.#loaded.unshift(...page.items.reverse());
    this.runs = branchTo(this.#loaded, this.runs.at(-1));
    this.earlier = page.next;
    this.#emit("change");
  }

  /** @param {Run} run */
  versionsOf(run) {
    return versionsOf(this.#loaded, run);
  }

  /** @param {Run} run Any version, which is shown with what last followed it. */
  show(run) {
    this.runs = branchTo(this.#loaded, newestUnder(this.#loaded, run));
    this.#emit("switched");
  }

  /**
   * @param {string} input
   * @param {ChatFile[]} files
   * @param {Depth | undefined} depth
   * @param {Run} [replaced]
   */
  send(input, files, depth, replaced) {
    const shown = this.runs.at(-1);
    const isOnOlderBranch = !replaced && shown !== this.#loaded.at(-1);
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const timezone = zone === "Etc/Unknown" ? undefined : zone;
    const attachments = files.length > 0 ? files.map(({ id }) => id) : undefined;
    const chosen = chosenTemplates().map(({ id }) => id);
    const templates = chosen.length > 0 ? chosen : undefined;
    const body = {
      input,
      attachments,
      templates,
      depth: depth === "deep" && mayChooseDepth() ? depth : undefined,
      locale,
      timezone,
      conversation_id: this.id ?? undefined,
      replaces: replaced?.id,
      parent_run_id: isOnOlderBranch ? shown?.id : undefined,
      assistant: assistantToName(this, replaced),
    };
    const [lane, title] = [this.id ?? UNSENT + newId(), shortened(input, TITLE_LENGTH)];
    submit({ kind: "send", lane, title, method: "POST", path: "runs", body, files });
    this.#moveTo(lane);
  }

  stop() {
    const [message, run] = [this.outgoing, this.runs.find(isActive)];
    if (message && message !== this.#arriving) stopSending(message);
    else if (message) message.isStopped = true;
    else if (run) stopRun(run, shortened(this.title, TITLE_LENGTH));
  }

  /**
   * @param {Run} run
   * @param {Row} row
   * @param {{approve: boolean, reason?: string}} decision
   */
  decide(run, row, decision) {
    return this.act("decide", "POST", approvalPath(run, row), decision);
  }

  /**
   * @param {Run} run
   * @param {Row} row
   */
  isDeciding(run, row) {
    return this.#pending().some(({ path }) => path === approvalPath(run, row));
  }

  /**
   * @param {Action["kind"]} kind
   * @param {string} method
   * @param {string} path
   * @param {Action["body"]} [body]
   */
  act(kind, method, path, body) {
    const title = shortened(this.title, TITLE_LENGTH);
    return submit({ kind, lane: this.id ?? "", title, method, path, body });
  }

  /**
   * A call's whole arguments and result.
   * @param {Run} run
   * @param {Row} row
   * @returns {Promise<Call>}
   */
  call(run, row) {
    const call =
      this.#finishedCalls.get(row.call_id) ?? this.#get(`runs/${run.id}/calls/${row.call_id}`);
    if (row.state === "done") this.#finishedCalls.set(row.call_id, call);
    return call;
  }

  /**
   * A researcher's run. It is polled, since a browser gives a site only six connections.
   * @param {string} id
   * @param {Run} [known]
   */
  async researcher(id, known) {
    if (!known) return /** @type {Run} */ (await this.#get(`runs/${id}`));
    /** @type {{events: RunEvent[]}} */
    const { events } = await this.#get(`runs/${id}/events?join=true&after=${known.cursor}`);
    for (const event of events) apply(known, event);
    return known;
  }

  /** Numbers run through the whole chat, so an answer may cite what an earlier run found. */
  sources() {
    return new Map(
      this.runs.flatMap((run) => run.sources).map((source) => [source.source, source]),
    );
  }

  /**
   * What was first read of a file in the loaded runs.
   * @param {string} id
   */
  async readingOf(id) {
    const runs = this.runs.filter((run) => run.sources.some(({ url }) => url === `file:${id}`));
    const names = runs.flatMap((run) => run.sources).filter(({ url }) => url === `file:${id}`);
    for (const run of runs) {
      for (const row of rowsOf(run).filter(
        (it) => it.state === "done" && it.detail === names[0].title,
      )) {
        const page = (await this.call(run, row)).result?.pages?.[0];
        if (page?.url === `file:${id}` && "text" in page) return page;
      }
    }
  }

  /** The files of the loaded runs, oldest first, each with what made it. */
  files() {
    return this.runs.flatMap((run) =>
      rowsOf(run).flatMap((row) => (row.files ?? []).map((file) => ({ run, row, file }))),
    );
  }

  /** @param {string} id Of a file. */
  isOnOtherBranch(id) {
    /** @param {Run} run */
    const has = (run) =>
      [...run.attachments, ...rowsOf(run).flatMap((row) => row.files ?? [])].some(
        (file) => file.id === id,
      );
    return this.#loaded.some(has) && !this.runs.some(has);
  }

  #pending() {
    return pending().filter(({ lane }) => lane === this.address);
  }

  /** @param {string | null} address */
  #moveTo(address) {
    if (address === this.address) return;
    this.address = address;
    this.#emit("moved");
  }

  /** @param {Outcome} outcome */
  async #settle({ action, reply, problem }) {
    if (action.kind === "rename" && reply) this.title = reply.title;
    if (action.kind === "decide" || action.kind === "stop") wake();
    if (action.kind !== "send") return;
    if (problem?.code === "conversation_busy") this.refresh();
    /** @type {Run | undefined} */
    const run = reply && { ...reply, input: action.body?.input };
    this.#moveTo(run?.conversation_id ?? this.id);
    if (!run) return;
    this.title ||= shortened(run.input ?? "", 100);
    if (!run.replaces && run.parent_run_id === (this.#loaded.at(-1)?.id ?? null))
      return this.#add(run);
    // Another device may have had a turn meanwhile.
    const wasStopped = action.isStopped;
    this.#arriving = action;
    try {
      await this.refresh();
    } finally {
      this.#arriving = null;
      if (action.isStopped && !wasStopped) stopRun(run, action.title);
    }
  }

  /** @param {Run} run */
  #add(run) {
    if (this.#loaded.some((known) => known.id === run.id)) return;
    this.#loaded.push(run);
    this.runs = branchTo(this.#loaded, run);
    if (isActive(run)) this.#follow(run);
  }

  /** @param {Run} run */
  async #follow(run) {
    this.watched.add(run);
    const changed = () => {
      this.#emit("change");
      if (isAsleep(run)) this.#emit("paused");
    };
    await follow(run, changed, this.#closing.signal);
    // Only the finished run says which sources were cited, earlier runs' among them.
    const options = { signal: this.#closing.signal, headers: { Prefer: "return=minimal" } };
    if (this.sources().size > 0 || this.earlier) {
      run.sources = /** @type {Run} */ (await request(`runs/${run.id}`, options)).sources;
    }
    this.#emit("change");
    this.#emit("finished", run);
  }

  /**
   * @template Reply
   * @param {string} path
   * @returns {Promise<Reply>}
   */
  #get(path) {
    return request(path, { signal: this.#closing.signal });
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/**
 * @param {Run} run
 * @param {Row} row
 */
function approvalPath(run, row) {
  return `runs/${run.id}/calls/${row.call_id}/approval`;
}
