// A result from top to bottom: the headline, the published rule's evidence, the screen, the repairs.
import { chart, figure } from "../chart.js";
import { fill, h } from "../dom.js";
import { importanceBars, nullHistogram } from "../drawings.js";
import { count, fixed, pValue } from "../format.js";
import { button, disclosure, facts, section } from "../widgets.js";
import { repairSection } from "./repair.js";
import { screenSection } from "./screen.js";

/** @import { Progress, Result } from "../../rfspeccheck.js" */
/** @import { Child } from "../dom.js" */

export const STATUS_WORDS = {
  flag: "Flagged",
  small: "Small departure",
  clear: "Not flagged",
  none: "No verdict",
};
const RULE_TITLE = "The published rule";
export const HISTOGRAM_CAPTION =
  "The bars show the R² that chance alone gives. The rule flags a model whose observed R² " +
  "lies in the shaded area, beyond both dashed lines.";

/**
 * @param {Result} result
 * @param {object} [options]
 * @param {import("./repair.js").Repairs} [options.repairs] without it, repairs are only described
 * @param {boolean} [options.compact] the headline and the histogram alone
 * @param {{afterHeadline?: Child, afterEvidence?: Child, end?: Child}} [options.slots]
 */
export function resultsView(result, { repairs, compact = false, slots = {} } = {}) {
  const { screen, fit } = result;
  const notes = [...new Set([result, fit, screen].flatMap((part) => part?.notes ?? []))];
  const histogram = result.observed != null && figure(nullHistogram(result), HISTOGRAM_CAPTION);
  if (compact) return h("div", { class: "results stack" }, headline(result), histogram);
  const findings = screen && screenSection(screen, repairs);
  const showFirst = () => {
    const first = /** @type {HTMLElement} */ (findings?.querySelector(".finding"));
    first.focus({ preventScroll: true });
    first.scrollIntoView({ block: "center" });
  };
  return h(
    "div",
    { class: "results stack loose" },
    headline(
      result,
      screen?.findings.length ? button("Show the finding", showFirst, "quiet") : null,
    ),
    slots.afterHeadline,
    histogram && section(RULE_TITLE, histogram, evidence(result), slots.afterEvidence),
    findings,
    repairs &&
      screen?.findings.some(({ material, repair }) => material && repair) &&
      repairSection(repairs),
    notes.length > 0 &&
      section("Notes", h("ul", { class: "notes" }, ...notes.map((note) => h("li", null, note)))),
    slots.end ?? (fit && disclosure("The fitted model", h("pre", { tabindex: 0 }, fit.summary))),
  );
}

/** What stands in for `resultsView` during a run: the histogram fills as the draws arrive. */
export function pendingView({ compact = false } = {}) {
  const waiting = h("div", { class: "headline notice none" });
  const histogram = chart(nullHistogram({ null: [] }));
  const plot = h("figure", null, histogram.element, h("figcaption", null, HISTOGRAM_CAPTION));

  /** @param {string} badge @param {string} title @param {string} text @param {Child} [more] */
  const say = (badge, title, text, more) =>
    fill(
      waiting,
      h("p", { class: "badge" }, badge),
      h("h2", null, title),
      h("p", null, text),
      more,
    );
  const sayRunning = () =>
    say("Running", "No verdict yet", "Everything is computed in this browser, as you watch.");
  sayRunning();
  let drawn = -1;

  return {
    element: compact
      ? h("div", { class: "stack" }, waiting, plot)
      : h("div", { class: "stack loose" }, waiting, section(RULE_TITLE, plot)),

    /** @param {Progress} progress */
    update({ stage, done, total, details }) {
      if (stage === "load") {
        const bar = h("progress", { "aria-label": "Download", max: total, value: done });
        say(
          "Loading",
          "Bringing Python to your browser",
          "The check runs here, not on a server. Your browser keeps the download.",
          bar,
        );
      } else if (drawn < 0) {
        sayRunning();
      }
      if (stage !== "permute" || done === drawn) return;
      drawn = done;
      histogram.show(nullHistogram({ null: [], ...details }));
      if (details.provisional) {
        say(
          "Provisional",
          details.provisional,
          "This is the published rule on the draws so far. The run goes on, and the screen may add to it.",
        );
      } else if (details.observed != null) {
        say(
          "Running",
          `Observed R² is ${fixed(details.observed)}`,
          "Now the residuals are shuffled within clusters, to see what chance alone would give.",
        );
      }
    },
  };
}

/** @param {Result} result @param {Child} [action] */
export function headline({ headline: { status, title, text, next_step } }, action) {
  return h(
    "div",
    { class: `headline notice ${status}`, "data-status": status },
    h("p", { class: "badge" }, STATUS_WORDS[status]),
    h("h2", null, title),
    h("p", null, text),
    h("div", { class: "row spread" }, h("p", null, h("strong", null, "Next: "), next_step), action),
  );
}

/** @param {Result} result */
function evidence(result) {
  const figures = {
    "Observed R²": fixed(result.observed),
    "97.5th percentile": fixed(result.upper),
    "Permutation p": pValue(result.pvalue),
    Permutations: count(result.null.length) + (result.stopped ? " (stopped)" : ""),
  };
  return [
    facts(figures, "figures"),
    h("pre", { class: "report" }, result.report),
    h("h4", null, "What the forest relied on"),
    figure(
      importanceBars(result.importance),
      "After a flag, look first at the predictors near the top. Without one, the order is mostly noise.",
    ),
  ];
}
