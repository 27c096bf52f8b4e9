// Which of a chat's documents are versions of one another.

import { isDocument } from "./card.js";

/** @import {Chat} from "../chat/chat.js" */

export class Versions {
  /** Goes up whenever an answer here may have changed. */
  changes = 0;
  /** @type {Map<string, unknown>} What each edit was made from. Null while that is being asked. */
  #parents = new Map();
  /** @type {Map<unknown, ChatFile[]>} Each document's family, oldest first. */
  #families = new Map();
  #seen = "";

  /**
   * @param {Chat} chat
   * @param {() => void} changed
   */
  constructor(chat, changed) {
    this.chat = chat;
    this.changed = changed;
  }

  update() {
    const documents = this.chat.files().filter(({ file }) => isDocument(file));
    const seen = documents.map(({ file }) => `${file.id} ${this.#parents.get(file.id)}`).join();
    if (seen === this.#seen) return;
    this.#seen = seen;
    this.#families = new Map();
    this.changes++;
    /** @type {Map<string, string>} A model also corrects itself by making the same document again. */
    const byName = new Map();
    for (const { run, row, file } of documents) {
      if (row.name === "edit_document" && !this.#parents.has(file.id)) this.#ask(run, row, file);
      const { name } = file;
      const again = row.name === "create_document" && byName.get(name);
      const parent = this.#parents.get(file.id) || again || file.id;
      const family = this.#families.get(parent) ?? [];
      family.push(file);
      this.#families.set(parent, family).set(file.id, family);
      byName.set(name, file.id);
    }
  }

  /** @param {string | undefined} id */
  familyOf(id) {
    return this.#families.get(id) ?? [];
  }

  /**
   * The newest version in the same format, if that is a later one.
   * @param {string | undefined} id
   */
  replacementOf(id) {
    const family = this.familyOf(id);
    const own = family.find((file) => file.id === id);
    const newest = family.findLast((file) => file.media_type === own?.media_type);
    return newest === own ? undefined : newest;
  }

  /**
   * Whether it, or its first version, is in a turn that has not been loaded.
   * @param {string} id
   */
  beginsEarlier(id) {
    const [first] = this.familyOf(id);
    return !first || Boolean(this.#parents.get(first.id));
  }

  /**
   * @param {Run} run
   * @param {Row} row
   * @param {ChatFile} file
   */
  async #ask(run, row, file) {
    this.#parents.set(file.id, null);
    this.#parents.set(file.id, (await this.chat.call(run, row)).call.arguments.file_id);
    this.changed();
  }
}
