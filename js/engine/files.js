// Users' files: read once, and kept for as long as the caller keeps the File.
import { MAX_FILE_BYTES } from "#manifest";
import { InputError } from "./errors.js";

/** @import { SentFile } from "./protocol.js" */

export class Files {
  /** @type {WeakMap<Blob, {id: number, read: Promise<SentFile>}>} */
  #known = new WeakMap();
  #count = 0;
  #collected;

  /** @param {(id: number) => void} onForgotten */
  constructor(onForgotten) {
    this.#collected = new FinalizationRegistry(onForgotten);
  }

  /** The arguments as JSON, and the files that it refers to. @param {object} args */
  async encode(args) {
    /** @type {Set<Promise<SentFile>>} */
    const reads = new Set();
    const text = JSON.stringify(args, (key, value) => {
      if (typeof value === "number" && !Number.isFinite(value)) {
        throw new InputError(`${key} must be a finite number, not ${value}.`);
      }
      if (!(value instanceof Blob)) return value;
      const { id, read } = this.#known.get(value) ?? this.#add(value);
      reads.add(read);
      return { $file: id };
    });
    return { args: text, files: await Promise.all(reads) };
  }

  /** A copy outlives changes to the file on disk, and a restart of the worker. @param {Blob} blob */
  #add(blob) {
    const id = ++this.#count;
    const name = blob instanceof File ? blob.name : "";
    // One byte past the limit is enough for the reader to refuse the file.
    const bytes = blob.slice(0, MAX_FILE_BYTES + 1).arrayBuffer();
    const read = bytes.then(
      (data) => ({ id, name, data }),
      () => {
        this.#known.delete(blob);
        throw new InputError(`${name} could not be read. If it has changed, choose it again.`);
      },
    );
    this.#known.set(blob, { id, read });
    this.#collected.register(blob, id);
    return { id, read };
  }
}
