// The form that plans a study: its cells, its replicates and the forests' settings.
import { STUDIES } from "#manifest";
import { InputError } from "../../engine/errors.js";
import { fill, h } from "../dom.js";
import { disclosure, field } from "../widgets.js";
import { counted } from "./rates.js";
import { AXES, publishedAxes } from "./study-command.js";

/** @import { Axis, Study } from "./types.js" */

const REPLICATES = 20;

/** @param {string} study @returns {Record<Axis, string>} */
export const axisLabels = (study) => ({
  clusters: "Clusters",
  size: "Cluster size",
  sigma: "Noise σ",
  effect: STUDIES[study].effect_label,
});

/** @param {string} label @param {number} value @param {number} min */
function wholeNumber(label, value, min) {
  const input = h("input", { type: "number", min, step: 1, required: true, value });
  return { element: field(label, input), read: () => input.valueAsNumber };
}

/**
 * The forests' settings start as the stored run's, so that a visitor repeats a part of that run.
 * @param {Study} stored @param {() => void} onRun
 */
export function createStudyForm(stored, onRun) {
  let study = "";
  const axes = h("div", { class: "axes" });
  const amount = h("p", { class: "hint" });
  const replicates = wholeNumber("Replicates in each cell", REPLICATES, 1);
  const B = wholeNumber("Permutations", stored.B, 40);
  const trees = wholeNumber("Trees", stored.trees, 1);
  const seed = wholeNumber("Seed", stored.seed, 0);
  const more = disclosure("More options", B.element, trees.element, seed.element);
  const run = h("button", { class: "primary" }, "Run these cells");
  const element = h(
    "form",
    { class: "stack", "aria-label": "Plan a study", oninput: describe },
    axes,
    replicates.element,
    more,
    h("div", { class: "row" }, run, amount),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onRun();
  });
  // A browser cannot point at a wrong value that is folded away.
  more.addEventListener("invalid", () => (more.open = true), { capture: true });

  /** @param {Axis} axis */
  const chosen = (axis) => new FormData(element).getAll(axis).map(Number);

  function describe() {
    const cells = AXES.reduce((product, axis) => product * chosen(axis).length, 1);
    const fits = cells * (replicates.read() || 0);
    amount.textContent = `${counted(cells, "cell")}, ${counted(fits, "fit")}`;
  }

  /** Keeps the choices that the new study also offers. @param {string} name */
  function setStudy(name) {
    const offered = publishedAxes((study = name));
    const { effect } = offered;
    const first = { clusters: [20], size: [10], sigma: [3], effect };
    const groups = AXES.map((axis) => {
      const kept = axis === "effect" ? [] : chosen(axis).filter((v) => offered[axis].includes(v));
      const on = kept.length ? kept : first[axis];
      const boxes = offered[axis].map((value) => {
        const props = { type: "checkbox", name: axis, value, checked: on.includes(value) };
        return h("label", null, h("input", props), value);
      });
      const legend = h("legend", null, axisLabels(name)[axis]);
      return h("fieldset", null, legend, h("div", { class: "toggles" }, boxes));
    });
    fill(axes, groups);
    describe();
  }

  /** The arguments of "lab.plan". */
  function read() {
    const empty = AXES.find((axis) => chosen(axis).length === 0);
    if (empty) throw new InputError(`Tick at least one value under “${axisLabels(study)[empty]}”.`);
    return {
      axes: { study, ...Object.fromEntries(AXES.map((axis) => [axis, chosen(axis)])) },
      replicates: replicates.read(),
      options: { B: B.read(), trees: trees.read(), seed: seed.read() },
    };
  }

  return { element, setStudy, read };
}
