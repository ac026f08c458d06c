// A place on the page that shows one run at a time: its stages, then its result or its error.
import { fill, h } from "./dom.js";
import { fixed } from "./format.js";
import { ANALYSIS_STAGES, createStages } from "./stages.js";
import { errorNotice } from "./widgets.js";

/** @import { CallOptions, Progress } from "../rfspeccheck.js" */
/** @import { Child } from "./dom.js" */

/**
 * @template T
 * @typedef {object} Job
 * @property {(options: CallOptions & {signal: AbortSignal}) => Promise<T>} call gets the options for `engine.call`
 * @property {(result: T) => Child} render never called once the job is cancelled or replaced
 * @property {{element: Node, update: (progress: Progress) => void}} [pending] shown meanwhile
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(error: unknown) => Child | void} [onError] may return something to show below the message
 */

/** @param {{stages?: import("./stages.js").Stage[], stoppable?: boolean}} [options] */
export function createRun({ stages = ANALYSIS_STAGES, stoppable = false } = {}) {
  let cancelling = new AbortController();
  let stopping = new AbortController();
  const sequence = createStages(stages, stoppable ? () => stopping.abort() : undefined);
  const body = h("div", { class: "stack" });
  const element = h("div", { class: "run stack", "data-state": "idle" }, sequence.element, body);

  /** @param {"idle" | "running" | "done" | "failed"} state @param {string} status @param {Child[]} content */
  function show(state, status, ...content) {
    element.dataset.state = state;
    // The page keeps its length during a run, so that a reader keeps their place on it.
    body.style.minHeight = state === "running" ? `${body.offsetHeight}px` : "";
    fill(body, ...content);
    const verdict = body.querySelector("[data-status] h2")?.textContent;
    sequence.rest(status, state === "done", verdict ?? "");
  }

  /** Cancels the run under way, if any, and clears what is shown. */
  function cancel() {
    cancelling.abort();
    show("idle", "");
  }

  /**
   * Replaces the run under way. Never rejects: it gives undefined after an error or a cancellation.
   * @template T @param {Job<T>} job @returns {Promise<T | undefined>}
   */
  async function start(job) {
    cancelling.abort();
    const { signal } = (cancelling = new AbortController());
    stopping = new AbortController();
    let began = performance.now();
    show("running", "Starting", job.pending?.element);

    /** @param {Progress} progress */
    const onProgress = (progress) => {
      if (progress.stage === "load") began = NaN;
      else began ||= performance.now();
      sequence.update(progress);
      job.pending?.update(progress);
      job.onProgress?.(progress);
    };
    try {
      const result = await job.call({ onProgress, signal, stop: stopping.signal });
      signal.throwIfAborted();
      const seconds = fixed((performance.now() - began || 0) / 1000, 1);
      const content = job.render(result);
      signal.throwIfAborted();
      show("done", `Finished in ${seconds} s, on this device.`, content);
      return result;
    } catch (error) {
      if (signal.aborted) return undefined;
      const extra = job.onError?.(error) ?? null;
      if (!signal.aborted)
        show(
          "failed",
          "",
          errorNotice(error, () => start(job)),
          extra,
        );
      return undefined;
    }
  }

  return { element, start, cancel };
}
