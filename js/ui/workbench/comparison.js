// The models tried on this data, side by side.
import { h } from "../dom.js";
import { count, fixed } from "../format.js";
import { modelText } from "../results/names.js";
import { STATUS_WORDS } from "../results/results.js";
import { button, numeric, table } from "../widgets.js";
import { region } from "./region.js";

/** @import { Child } from "../dom.js" */
/** @import { Bench } from "./bench.js" */
/** @import { Comparison, Run } from "./types.js" */

const HEADS = ["Model", "Verdict", ...["R²", "Rows", "AIC", "BIC", "ΔAIC", "ΔBIC"].map(numeric)];

/** Each run against `reference`. @param {Bench} bench @param {Run} reference @returns {Promise<Comparison[]>} */
export function compare({ engine, runs }, reference) {
  const fits = runs.map(
    ({ outcome: { result, basis } }) =>
      basis && { ...basis, aic: result.fit?.aic, bic: result.fit?.bic },
  );
  return engine.call("workbench.compare", { fits, reference: runs.indexOf(reference) });
}

/**
 * @param {Run[]} runs @param {Run} reference @param {Comparison[] | null} comparisons
 * @param {(run: Run, index: number) => Child} [actions]
 */
export function comparisonTable(runs, reference, comparisons, actions) {
  const rows = runs.map((run, index) => {
    const { fit, headline, observed } = run.outcome.result;
    const { delta_aic, delta_bic, why_not } = comparisons?.[index] ?? {};
    const model = fit ? modelText(fit) : `Residuals in ${run.settings.residual}`;
    const about = [
      fit && (run.settings.reml ? "REML." : "ML."),
      run === reference ? "The reference." : why_not,
    ];
    return [
      [`${index + 1}. `, model, h("p", { class: "hint" }, about.filter(Boolean).join(" "))],
      h("span", { class: `badge ${headline.status}` }, STATUS_WORDS[headline.status]),
      fixed(observed),
      count(fit?.n_obs),
      ...[fixed(fit?.aic, 2), fixed(fit?.bic, 2), fixed(delta_aic, 1), fixed(delta_bic, 1)],
      ...(actions ? [actions(run, index)] : []),
    ];
  });
  return [
    table("Models tried", actions ? [...HEADS, "Actions"] : HEADS, rows),
    h(
      "p",
      { class: "hint" },
      "Δ is a model’s value less the reference’s, where the two can be compared. Lower is better.",
    ),
  ];
}

/** @param {Bench} bench */
export function comparisonSection(bench) {
  /** @type {Comparison[] | null} */
  let comparisons = null;
  let asked = 0;
  const reference = () => bench.shown ?? bench.runs[bench.runs.length - 1];

  /** @param {Run} _run @param {number} index */
  function actions(_run, index) {
    const show = () => {
      bench.show(bench.runs[index]);
      document.querySelector(".outcome")?.scrollIntoView();
    };
    const buttons = [
      button("Show", show, "quiet"),
      button("Remove", () => bench.forget(bench.runs[index]), "quiet"),
    ];
    for (const one of buttons) one.ariaLabel = `${one.textContent} model ${index + 1}`;
    return h("div", { class: "actions" }, buttons);
  }

  const part = region(() => comparisonTable(bench.runs, reference(), comparisons, actions));
  const element = h(
    "section",
    { class: "section comparison", "aria-label": "Models tried", hidden: true },
    h("h2", null, "Models tried"),
    part.element,
  );
  bench.on("runs", async () => {
    const mine = ++asked;
    element.hidden = bench.runs.length === 0;
    comparisons = null;
    part.update();
    if (element.hidden) return;
    // If the engine fails, the steps above say so; here the differences just stay blank.
    const answer = await compare(bench, reference()).catch(() => null);
    if (mine !== asked) return;
    comparisons = answer;
    part.update();
  });
  return element;
}
