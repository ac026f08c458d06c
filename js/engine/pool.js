// Shares kernel tasks among forest workers. Problems, tasks and answers are opaque bytes.

/**
 * A worker gets the kernel first. A task brings its problem unless the worker already holds it.
 * @typedef {{kernel: ArrayBuffer} | {task: Uint8Array, problem?: Uint8Array}} ToWorker
 * @typedef {{problem: Uint8Array, tasks: Uint8Array[]}} Work
 * @typedef {{onAnswers: (answers: Uint8Array[]) => void, signal?: AbortSignal}} RunOptions
 *
 * @typedef {object} Run
 * @property {Work} work
 * @property {RunOptions["onAnswers"]} onAnswers
 * @property {number} sent
 * @property {number} delivered
 * @property {Map<number, Uint8Array>} early Answers that wait for an earlier one.
 * @property {() => void} resolve
 * @property {(reason: unknown) => void} reject
 *
 * @typedef {{worker: Worker, queue: {run: Run, index: number}[], holds?: Run}} Slot
 */

// One task runs while two wait, so a worker stays busy when the page's thread is drawing.
const QUEUE_LENGTH = 3;
// A stalled worker holds back delivery; this bounds the answers that pile up behind it.
const LEAD_PER_WORKER = 16;

/**
 * Workers start with the first run, and a dead one is replaced when next needed.
 * @param {{size: number, spawn: () => Worker, kernel: ArrayBuffer}} options
 */
export function createPool({ size, spawn, kernel }) {
  /** @type {Set<Slot>} */
  const slots = new Set();
  /** Unfinished runs, in the order in which they are served. @type {Set<Run>} */
  const runs = new Set();

  function addWorker() {
    /** @type {Slot} */
    const slot = { worker: spawn(), queue: [] };
    slots.add(slot);
    slot.worker.addEventListener("message", ({ data }) => receive(slot, data));
    slot.worker.addEventListener("error", (event) => {
      event.preventDefault();
      lose(slot, event.message || "it could not start, or was shut down");
    });
    slot.worker.postMessage({ kernel });
  }

  /** @param {Slot} slot
   * @param {string} cause */
  function lose(slot, cause) {
    if (!slots.delete(slot)) return;
    slot.worker.terminate();
    const error = new Error(`A forest worker stopped: ${cause}`);
    for (const { run } of slot.queue) run.reject(error);
    dispatch();
  }

  /** @param {Slot} slot
   * @param {Uint8Array} answer */
  function receive(slot, answer) {
    const task = slot.queue.shift();
    if (task && runs.has(task.run)) {
      task.run.early.set(task.index, answer);
      deliver(task.run);
    }
    dispatch();
  }

  /** @param {Run} run */
  function deliver(run) {
    const ready = [];
    for (let next; (next = run.early.get(run.delivered)); run.early.delete(run.delivered++)) {
      ready.push(next);
    }
    try {
      if (ready.length) run.onAnswers(ready);
      if (run.delivered === run.work.tasks.length) run.resolve();
    } catch (error) {
      run.reject(error);
    }
  }

  function nextRun() {
    return [...runs].find(
      (run) => run.sent < Math.min(run.work.tasks.length, run.delivered + LEAD_PER_WORKER * size),
    );
  }

  function dispatch() {
    for (let run; (run = nextRun());) {
      try {
        while (slots.size < size) addWorker();
        const slot = [...slots].reduce((a, b) => (b.queue.length < a.queue.length ? b : a));
        if (slot.queue.length >= QUEUE_LENGTH) return;
        send(slot, run);
      } catch (error) {
        run.reject(error);
      }
    }
  }

  /** @param {Slot} slot
   * @param {Run} run */
  function send(slot, run) {
    const index = run.sent++;
    const problem = slot.holds === run ? undefined : run.work.problem;
    // A view would be cloned with the whole of its buffer.
    slot.worker.postMessage({ task: run.work.tasks[index]?.slice(), problem });
    slot.holds = run;
    slot.queue.push({ run, index });
    // To the back of the line, so that concurrent runs take turns.
    runs.delete(run);
    runs.add(run);
  }

  return {
    /**
     * Runs every task, and passes the answers to `onAnswers` in task order. Rejects with the
     * signal's reason, or if a worker dies while it holds one of the tasks.
     * @param {Work} work
     * @param {RunOptions} options
     * @returns {Promise<void>}
     */
    run(work, { onAnswers, signal }) {
      return new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const abort = () => run.reject(signal?.reason);
        const end = () => {
          runs.delete(run);
          signal?.removeEventListener("abort", abort);
        };
        /** @type {Run} */
        const run = {
          work,
          onAnswers,
          sent: 0,
          delivered: 0,
          early: new Map(),
          resolve: () => (end(), resolve()),
          reject: (reason) => (end(), reject(reason)),
        };
        signal?.addEventListener("abort", abort);
        runs.add(run);
        deliver(run); // Work with no tasks is already done.
        dispatch();
      });
    },

    /** Ends the workers, and rejects whatever is still running. */
    dispose() {
      for (const run of runs) run.reject(new Error("The forest workers were shut down."));
      for (const { worker } of slots) worker.terminate();
      slots.clear();
    },
  };
}
