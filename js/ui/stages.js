// The sequence of a run's stages, with its progress, the time left and Stop.
import { h } from "./dom.js";
import { count, duration } from "./format.js";
import { button } from "./widgets.js";

/** @import { Progress } from "../rfspeccheck.js" */
/** @typedef {{name: string, label: string, doing: string, stoppable?: boolean}} Stage */

/** The stages of one analysis. Deciding takes no time: it is the result. @type {Stage[]} */
export const ANALYSIS_STAGES = [
  { name: "fit", label: "Fit", doing: "Fitting the mixed model" },
  { name: "forest", label: "Forest", doing: "Growing a forest on the residuals" },
  { name: "permute", label: "Permute", doing: "Shuffling within clusters", stoppable: true },
  { name: "screen", label: "Screen", doing: "Screening for five kinds of fault" },
  { name: "decide", label: "Decide", doing: "Deciding" },
];

/** @param {Stage[]} stages @param {() => void} [onStop] shows Stop during stoppable stages */
export function createStages(stages, onStop) {
  const items = stages.map(({ label }) => h("li", null, label));
  const doing = h("span", { role: "status" });
  const amount = h("span");
  const stop = button("Stop", () => onStop?.(), "quiet");
  const element = h(
    "div",
    { class: "stages stack tight" },
    items.length > 1 && h("ol", { "aria-label": "Stages" }, items),
    h("div", { class: "row spread" }, h("p", { class: "hint" }, doing, amount), stop),
  );
  stop.hidden = true;
  let began = { stage: "", at: 0, done: 0 };

  /** @param {number} current @param {number} fraction of the current stage */
  function mark(current, fraction) {
    items.forEach((item, index) => {
      const filled = index === current ? fraction : Number(index < current);
      item.style.setProperty("--filled", `${100 * filled}%`);
      item.ariaCurrent = index === current ? "step" : null;
    });
  }

  /** Only `text` is announced, so a screen reader hears stages and not counts. @param {string} text */
  function say(text, figures = "") {
    if (doing.textContent !== text) doing.textContent = text;
    amount.textContent = figures;
  }

  /** @param {Progress} progress */
  function timeLeft({ stage, done, total }) {
    if (stage !== began.stage || done === 0 || done < began.done)
      began = { stage, at: performance.now(), done };
    const seconds = (performance.now() - began.at) / 1000;
    if (seconds < 1 || done === began.done || done === total) return "";
    return `, about ${duration((seconds * (total - done)) / (done - began.done))} left`;
  }

  return {
    element,

    /** @param {Progress} progress */
    update(progress) {
      const { stage, done, total } = progress;
      const current = stages.findIndex(({ name }) => name === stage);
      stop.hidden = !(onStop && stages[current]?.stoppable);
      if (stage === "load" && done < total) {
        say("Downloading Python", `: ${Math.floor((100 * done) / total)}%${timeLeft(progress)}`);
      } else if (stage === "load") {
        say("Starting Python");
      } else if (current >= 0) {
        mark(current, total > 0 ? done / total : 0);
        const figures = total > 1 ? `: ${count(done)} of ${count(total)}${timeLeft(progress)}` : "";
        say(stages[current].doing, figures);
      }
    },

    /**
     * Leaves the stages all empty, or all full.
     * @param {string} text @param {boolean} [finished] @param {string} [outcome] only for screen readers
     */
    rest(text, finished = false, outcome = "") {
      began = { stage: "", at: 0, done: 0 };
      stop.hidden = true;
      mark(finished ? stages.length : -1, 0);
      say(text);
      if (outcome) doing.append(h("span", { class: "visually-hidden" }, ` ${outcome}`));
    },
  };
}
