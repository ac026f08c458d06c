// A long job whose partial results stay on the page: its bar, the time left, Stop and its error.
import { fill, h } from "../dom.js";
import { createStages } from "../stages.js";
import { errorNotice } from "../widgets.js";

/** @import { Progress } from "../../rfspeccheck.js" */

/**
 * @typedef {object} Reporter
 * @property {AbortSignal} signal aborts on Stop
 * @property {(done: number, total: number) => void} advance
 * @property {(progress: Progress) => void} onProgress for `engine.call`: shows Python's download
 */

/**
 * @param {string} doing such as "Running replicates"
 * @param {() => void} onChange called when the job begins, and when it ends in any way
 */
export function createTask(doing, onChange) {
  let stopping = new AbortController();
  const stop = () => stopping.abort();
  const status = createStages([{ name: "work", label: doing, doing, stoppable: true }], stop);
  const bar = h("progress", { "aria-label": doing });
  const problem = h("div", { class: "stack" });
  const element = h(
    "div",
    { class: "task stack tight", "data-state": "idle", tabindex: -1 },
    bar,
    status.element,
    problem,
  );

  /** @param {"running" | "done" | "stopped" | "failed"} state @param {string} text */
  function enter(state, text) {
    // The button that was pressed is about to go, and would take the focus with it.
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    element.dataset.state = state;
    status.rest(text);
    onChange();
  }

  /** Replaces the job under way, and never rejects. @param {(reporter: Reporter) => Promise<unknown>} job */
  async function start(job) {
    stop();
    const mine = (stopping = new AbortController());
    const { signal } = mine;
    bar.removeAttribute("value");
    enter("running", "Starting");
    fill(problem);
    try {
      await job({
        signal,
        advance(done, total) {
          if (signal.aborted) return;
          bar.value = done / total;
          status.update({ stage: "work", done, total, details: {} });
        },
        onProgress: (progress) => progress.stage === "load" && status.update(progress),
      });
      if (mine === stopping) enter("done", "Finished, on this device.");
    } catch (error) {
      if (mine !== stopping) return;
      if (signal.aborted) return enter("stopped", "Stopped.");
      enter("failed", "");
      fill(
        problem,
        errorNotice(error, () => start(job)),
      );
    }
  }

  return { element, start, stop, isRunning: () => element.dataset.state === "running" };
}
