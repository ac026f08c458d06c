// Step 3: a run, and then its result with the control for τ, the fit and the take-aways.
import { figure } from "../chart.js";
import { fill, h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { powerOffer } from "../lab/power-offer.js";
import { pendingView, resultsView } from "../results/results.js";
import { createRun } from "../run.js";
import { secondOpinion } from "../second-opinion.js";
import { errorNotice, section, slider } from "../widgets.js";
import { takeaways } from "./takeaways.js";

/** @import { Model } from "../../rfspeccheck.js" */
/** @import { Bench } from "./bench.js" */
/** @import { Outcome, Run } from "./types.js" */

const SLIDING_PAUSE_MS = 120;

/** @param {Bench} bench */
export function outcomeSection(bench) {
  const running = createRun({ stoppable: true });
  const shown = h("div", { class: "stack" });
  const heading = h("h2", { tabindex: -1 }, "3. Result");
  const element = h(
    "section",
    { class: "outcome stack", "aria-label": "Result", hidden: true },
    heading,
    running.element,
    shown,
  );
  /** @type {Outcome | undefined} */
  let drawn;
  let drawing = new AbortController();
  /** It outlives a drawing, so that it keeps the focus. @type {ReturnType<typeof thresholdControl> | null} */
  let threshold = null;

  function check() {
    bench.shown = null;
    draw();
    element.hidden = false;
    running.start({
      call: (options) => bench.check(options),
      pending: pendingView(),
      render: (run) => void bench.keep(run),
    });
    heading.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  /** @param {Model} model */
  async function adopt({ formula, correlation, variance, complete = [] }) {
    bench.edit({ formula, correlation, variance, complete });
    if (await bench.ready()) check();
  }

  function draw() {
    const run = bench.shown;
    if (run?.outcome === drawn) return;
    drawn = run?.outcome;
    drawing.abort();
    drawing = new AbortController();
    if (run !== threshold?.run) {
      threshold?.cancel();
      threshold = run && thresholdControl(bench, run);
    }
    if (!run || !threshold) {
      element.hidden = running.element.dataset.state !== "running";
      return fill(shown);
    }
    element.hidden = false;
    const control = threshold.element;
    const sliding = control.contains(document.activeElement);
    const top = control.getBoundingClientRect().top;
    const wasOpen = shown.querySelector(".takeaways details[open]") !== null;
    fill(shown, resultOf(bench, run, drawing.signal, control, adopt));
    shown.querySelector(".takeaways details")?.toggleAttribute("open", wasOpen);
    if (!sliding) return;
    control.querySelector("input")?.focus({ preventScroll: true });
    scrollBy(0, control.getBoundingClientRect().top - top);
  }

  bench.on("edit", () => {
    running.cancel();
    element.hidden = !bench.shown;
  });
  bench.on("runs", draw);
  return { element, check };
}

/** @param {Bench} bench @param {Run} run @param {AbortSignal} signal @param {HTMLElement} control @param {(model: Model) => void} adopt */
function resultOf(bench, run, signal, control, adopt) {
  const { result, pictures } = run.outcome;
  /** @type {import("../results/repair.js").Repairs} */
  const repairs = {
    run: (only, options) => bench.callOn("workbench.repair", run, { result, only }, options),
    signal,
    adopt,
  };
  const plots = pictures.map((picture) => figure(pictureDrawing(picture), picture.title));
  const end = section(
    result.fit ? "The fitted model" : "The residuals",
    result.fit && h("pre", { tabindex: 0 }, result.fit.summary),
    h("div", { class: "columns" }, plots),
  );
  const power = powerOffer(result, {
    run: (options) => bench.callOn("lab.workbench_power", run, {}, options),
    signal,
  });
  const opinion = secondOpinion(result, {
    writeCase: (options) => bench.callOn("opinion.workbench", run, {}, options),
    signal,
  });
  const slots = {
    afterHeadline: [takeaways(bench, run), power],
    afterEvidence: [control, opinion],
    end,
  };
  return resultsView(result, { repairs, slots });
}

/** @param {Bench} bench @param {Run} run */
function thresholdControl(bench, run) {
  const problem = h("div", { class: "stack" });
  let deciding = new AbortController();

  /** @param {number} threshold */
  async function decide(threshold) {
    deciding.abort();
    const mine = (deciding = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, SLIDING_PAUSE_MS));
    try {
      fill(problem, h("p", { class: "hint" }, "Deciding again"));
      await bench.redecide(run, threshold, { signal: mine.signal });
      fill(problem);
    } catch (error) {
      if (!mine.signal.aborted)
        fill(
          problem,
          errorNotice(error, () => decide(threshold)),
        );
    }
  }

  const value = run.settings.threshold;
  const max = Math.min(
    0.99,
    Math.max(0.3, value, Math.ceil(10 * run.outcome.result.observed) / 10 + 0.1),
  );
  const control = slider(
    "Decide again with another threshold τ",
    { min: 0, max, step: 0.005, value },
    () => {},
  );
  // On release, because drawing the result anew would take the slider from under the pointer.
  control.addEventListener("change", () => decide(Number(control.querySelector("input")?.value)));
  const element = h("div", { class: "threshold stack" }, control, problem);
  return { run, element, cancel: () => deciding.abort() };
}
