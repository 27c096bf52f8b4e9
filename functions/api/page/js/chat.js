// One open chat: its runs, and the message on its way. It draws nothing, and fires `change`.

import { Refusal, request, wake } from "./api.js";
import { follow } from "./follow.js";
import { isActive, rowsOf } from "./run.js";
import { locale } from "./words.js";

/** @typedef {{key: string, body: {input: string, locale: string, conversation_id?: string}}} Outgoing */

/** Also fires `started` and `finished` for a run, and `refused` with a message that was not taken. */
export class Chat extends EventTarget {
  title = "";
  /** @type {Run[]} Oldest first. */
  runs = [];
  /** @type {string | null} The cursor to the runs before those. */
  earlier = null;
  /** @type {Outgoing | null} */
  outgoing = null;
  isLoaded = false;
  #wantsStop = false;
  #closing = new AbortController();
  /** @type {Map<string, Promise<Call>>} */
  #finishedCalls = new Map();

  /** @param {string | null} id Null until the first message is taken. */
  constructor(id) {
    super();
    this.id = id;
  }

  get isBusy() {
    return this.outgoing !== null || this.runs.some(isActive);
  }

  /** Loads the chat, and goes on with whatever a reload interrupted. */
  async open() {
    await this.refresh();
    this.isLoaded = true;
    this.#emit("change");
    const unconfirmed = sessionStorage.getItem(this.#outbox);
    if (unconfirmed) await this.#deliver(JSON.parse(unconfirmed));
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
    const known = new Set(this.runs.map((run) => run.id));
    if (!newest.items.some((run) => known.has(run.id)))
      [this.runs, this.earlier] = [[], newest.next];
    for (const run of newest.items.reverse()) this.#add(run);
    this.#emit("change");
  }

  async loadEarlier() {
    const after = this.earlier;
    /** @type {Listing<Run>} */
    const page = await this.#get(`conversations/${this.id}/runs?after=${after}`);
    if (after !== this.earlier) return;
    this.runs.unshift(...page.items.reverse());
    this.earlier = page.next;
    this.#emit("change");
  }

  /** @param {string} input */
  async send(input) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    await this.#deliver({ key, body: { input, locale, conversation_id: this.id ?? undefined } });
  }

  async stop() {
    this.#wantsStop = this.outgoing !== null;
    const run = this.runs.find(isActive);
    if (run) await request(`runs/${run.id}/cancel`, { method: "POST" });
  }

  /**
   * @param {Run} run
   * @param {Row} row
   * @param {boolean} approve
   */
  async decide(run, row, approve) {
    await request(`runs/${run.id}/calls/${row.call_id}/approval`, {
      method: "POST",
      body: { approve },
    });
    wake();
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
   * @param {string} id
   * @returns {Promise<SignedFile>}
   */
  file(id) {
    return this.#get(`files/${encodeURIComponent(id)}`);
  }

  /** Numbers run through the whole chat, so an answer may cite what an earlier run found. */
  sources() {
    return new Map(
      this.runs.flatMap((run) => run.sources).map((source) => [source.source, source]),
    );
  }

  /** The files of the loaded runs, oldest first, each with what made it. */
  files() {
    return this.runs.flatMap((run) =>
      rowsOf(run).flatMap((row) => (row.files ?? []).map((file) => ({ run, row, file }))),
    );
  }

  get #outbox() {
    return `outbox:${this.id}`;
  }

  /**
   * The message is stored with its idempotency key until the server has answered, so a reload or
   * a lost reply neither drops it nor starts it twice.
   * @param {Outgoing} outgoing
   */
  async #deliver(outgoing) {
    const outbox = this.#outbox;
    [this.outgoing, this.#wantsStop] = [outgoing, false];
    this.#emit("change");
    try {
      keep(outbox, JSON.stringify(outgoing));
      const headers = { "Idempotency-Key": outgoing.key };
      /** @type {Run} */
      const run = await request("runs", { method: "POST", body: outgoing.body, headers });
      this.id = run.conversation_id;
      this.title ||= outgoing.body.input;
      this.#add(run);
      this.#emit("started");
    } catch (error) {
      this.#emit("refused", outgoing.body.input);
      if (error instanceof Refusal && error.problem.code === "conversation_busy") this.refresh();
      throw error;
    } finally {
      sessionStorage.removeItem(outbox);
      this.outgoing = null;
      this.#emit("change");
    }
    if (this.#wantsStop) await this.stop();
  }

  /** @param {Run} run */
  #add(run) {
    if (this.runs.some((known) => known.id === run.id)) return;
    this.runs.push(run);
    if (isActive(run)) this.#follow(run);
  }

  /** @param {Run} run */
  async #follow(run) {
    await follow(run, () => this.#emit("change"), this.#closing.signal);
    // Only the finished run says which sources were cited, earlier runs' among them.
    run.sources = /** @type {Run} */ (await this.#get(`runs/${run.id}`)).sources;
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
 * Text too long for the browser's storage is still sent; it only does not outlive a reload.
 * @param {string} name
 * @param {string} text
 */
export function keep(name, text) {
  try {
    sessionStorage.setItem(name, text);
  } catch {
    sessionStorage.removeItem(name);
  }
}
