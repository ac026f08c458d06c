// One repair or the whole path: the models before and after, whether it matters, and the code.
import { h } from "../dom.js";
import { fixed, pClause, significant } from "../format.js";
import { createRun } from "../run.js";
import { ANALYSIS_STAGES } from "../stages.js";
import { button, codeBlock, disclosure, facts, numeric, section, table } from "../widgets.js";
import { findingName, modelText } from "./names.js";

/** @import { CallOptions, Kind, Model } from "../../rfspeccheck.js" */

/**
 * @typedef {Model & {description: string, delta_bic: number | null}} Candidate
 * @typedef {Candidate & {
 *   bic: number, singular: boolean, observed: number | null, flagged: boolean | null, screen_pvalue: number | null,
 *   findings: {kind: Kind, variables: string[], material: boolean}[], alternatives: Candidate[]
 * }} Step
 * @typedef {{estimate: number, se: number} | null} Estimate
 * @typedef {object} Path
 * @property {Step} start
 * @property {Step[]} steps
 * @property {string} stopped
 * @property {{rows: {name: string, before: Estimate, after: Estimate}[], sentence: string}} matter
 * @property {{python: string, r: string}} code
 * @property {string} caveat
 * @property {{name: string, text: string}} [file] simulated data, which the code reads
 *
 * @typedef {object} Repairs how a view repairs the model of the result that it shows
 * @property {(only: Model | null, options: CallOptions) => Promise<Path>} run one repair, or the whole path
 * @property {AbortSignal} signal aborts when that result leaves the page
 * @property {(model: Model) => void} [adopt] adds a button that takes the repaired model over
 */

const STAGES = [
  { name: "repair", label: "Refit", doing: "Fitting the repaired model" },
  ...ANALYSIS_STAGES.slice(1),
];

/** @param {Model} model @param {Repairs} repairs */
export const tryRepair = (model, repairs) => onRequest("Try this repair", model, repairs);

/** @param {Repairs} repairs */
export function repairSection(repairs) {
  const { button, element } = onRequest("Find the best repairs", null, repairs);
  return section(
    "Repair",
    h(
      "p",
      null,
      "Fit the candidate repairs, take the best by BIC and check again, until nothing material remains.",
    ),
    h("div", null, button),
    element,
  );
}

/** @param {string} label @param {Model | null} only @param {Repairs} repairs */
function onRequest(label, only, repairs) {
  const run = createRun({ stages: STAGES });
  const { element } = run;
  Object.assign(element, { hidden: true, tabIndex: -1 });
  repairs.signal.addEventListener("abort", run.cancel);
  const trigger = button(label, () => {
    element.hidden = false;
    element.focus({ preventScroll: true });
    trigger.hidden = true;
    run.start({
      call: (options) => repairs.run(only, options),
      render: (path) => pathView(path, repairs),
    });
  });
  return { button: trigger, element };
}

/** @param {Path} path @param {Repairs} repairs */
function pathView({ start, steps, stopped, matter, code, caveat, file }, { adopt }) {
  const final = steps.at(-1);
  if (!final) return h("p", null, stopped);
  const name = (/** @type {number} */ index) =>
    steps.length === 1 ? "After" : `Step ${index + 1}`;
  return h(
    "div",
    { class: "repair stack" },
    h(
      "ol",
      { class: "models", "aria-label": "Before and after" },
      stepItem("Before", start),
      steps.map((step, index) => stepItem(name(index), step)),
    ),
    stopped ? h("p", null, stopped) : null,
    h("h4", null, "Does it matter?"),
    h("p", null, matter.sentence),
    matter.rows.some(({ after }) => after) && estimates(matter.rows),
    disclosure(
      "The repaired model as code",
      codeBlock("Python", code.python),
      codeBlock("R", code.r),
      file && h("p", null, "Both read the simulated data from ", downloadLink(file), "."),
    ),
    h("p", { class: "hint" }, caveat),
    adopt &&
      h(
        "div",
        null,
        button("Use this model", () => adopt(final), "primary"),
      ),
  );
}

/** @param {{name: string, text: string}} file */
const downloadLink = ({ name, text }) =>
  h("a", { download: name, href: `data:text/csv,${encodeURIComponent(text)}` }, name);

/** @param {string} name @param {Step} step */
function stepItem(name, step) {
  const rule = step.flagged == null ? "No verdict" : step.flagged ? "Flagged" : "Not flagged";
  const material = step.findings.filter(({ material }) => material).map(findingName);
  const hint = (/** @type {string} */ text) => h("p", { class: "hint" }, text);
  return h(
    "li",
    null,
    h("strong", null, name),
    h(
      "div",
      { class: "stack tight" },
      h("p", null, modelText(step)),
      step.singular && hint("A singular fit: a variance is at zero, or a correlation at ±1."),
      facts({
        "Published rule": `${rule} (R²\u00a0${fixed(step.observed)})`,
        Screen: `${material.join("; ") || "Nothing material"} (${pClause(step.screen_pvalue)})`,
        ...(step.delta_bic != null && { "Change in BIC": fixed(step.delta_bic, 1) }),
      }),
      step.alternatives.map(({ description, delta_bic }) =>
        hint(`Alternative: ${description} (BIC ${fixed(delta_bic, 1)})`),
      ),
    ),
  );
}

/** @param {Path["matter"]["rows"]} rows */
function estimates(rows) {
  const pair = (/** @type {Estimate} */ one) => [significant(one?.estimate), significant(one?.se)];
  return table(
    "Fixed effects before and after",
    ["Fixed effect", ...["Before", "SE before", "After", "SE after"].map(numeric)],
    rows.map(({ name, before, after }) => [name, ...pair(before), ...pair(after)]),
  );
}
