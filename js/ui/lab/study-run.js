// A study on this device. Its whole state is the text of its saved file, which only grows.

/** @import { Engine } from "../../engine/engine.js" */
/** @import { Reporter } from "./task.js" */
/** @import { Study } from "./types.js" */

/** While some replicates wait for Python, others keep the pool growing forests. */
const IN_FLIGHT = Math.min(8, (navigator.hardwareConcurrency || 2) + 2);
const TALLY_MS = 400;

export class StudyRun {
  /** The milliseconds of work that no download holds. */
  unsavedMs = 0;
  #engine;

  /** @param {Engine} engine @param {string} saved @param {Study} study the tally of `saved` */
  constructor(engine, saved, study) {
    this.#engine = engine;
    this.saved = saved;
    this.study = study;
  }

  /**
   * @param {Engine} engine @param {"lab.plan" | "lab.reopen"} operation @param {object} args
   * @param {Reporter} reporter
   */
  static async from(engine, operation, args, reporter) {
    const saved = await engine.call(operation, args, reporter);
    return new StudyRun(engine, saved, await engine.call("lab.tally", { saved }, reporter));
  }

  /**
   * Runs the replicates that the file lacks. Those in flight at a stop are simply run again later.
   * @param {Reporter} reporter @param {() => void} onTally
   */
  async resume(reporter, onTally) {
    const header = this.saved.slice(0, this.saved.indexOf("\n") + 1);
    /** @type {[number, number][]} */
    const pending = await this.#engine.call("lab.pending", { saved: this.saved }, reporter);
    const { total } = this.study;
    const queue = pending.values();
    const failing = new AbortController();
    const signal = AbortSignal.any([reporter.signal, failing.signal]);
    let done = total - pending.length;
    let lastAt = performance.now();
    let tallyAt = 0;

    const tally = async () => {
      const began = performance.now();
      tallyAt = Infinity;
      this.study = await this.#engine.call("lab.tally", { saved: this.saved });
      onTally();
      // A long file takes long to count, and counting must stay a small part of the work.
      tallyAt = performance.now() + Math.max(TALLY_MS, 3 * (performance.now() - began));
    };
    const lane = async () => {
      for (const [cell, index] of queue) {
        const line = await this.#engine.call("lab.replicate", { header, cell, index }, { signal });
        this.saved += line;
        this.unsavedMs += performance.now() - lastAt;
        lastAt = performance.now();
        reporter.advance(++done, total);
        if (lastAt > tallyAt) await tally();
      }
    };

    reporter.advance(done, total);
    const lanes = Array.from({ length: IN_FLIGHT }, () => lane().catch((e) => failing.abort(e)));
    await Promise.all(lanes);
    await tally();
    signal.throwIfAborted();
  }
}
