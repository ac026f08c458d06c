// The form that describes a simulated data set.
import { STUDIES } from "#manifest";
import { InputError } from "../../engine/errors.js";
import { fill, h } from "../dom.js";
import { button, field, select, slider } from "../widgets.js";

/** @typedef {{study: string, seed: number} & Record<string, any>} Simulation */

const DEFAULTS = { clusters: 20, size: 10, seed: 123 };

/** @param {string} study */
const defaultsOf = (study) => ({ effect: STUDIES[study].effect, sigma: STUDIES[study].sigma });

/** @param {string} study */
const slidersOf = (study) => ({
  effect: {
    label: STUDIES[study].effect_label,
    min: 0,
    max: STUDIES[study].max_effect,
    step: 0.01,
  },
  sigma: { label: "Noise σ", min: 1, max: 5, step: 0.5 },
  clusters: { label: "Clusters", min: 10, max: 50, step: 1 },
  size: { label: "Cluster size", min: 5, max: 10, step: 5 },
});

/** @param {Record<string, any>} initial @param {() => void} onChange */
export function createControls(initial, onChange) {
  const { study = Object.keys(STUDIES)[0] } = initial;
  if (!Object.hasOwn(STUDIES, study)) {
    const known = Object.keys(STUDIES).join(", ");
    throw new InputError(`There is no study named "${study}". The studies are ${known}.`);
  }
  /** @type {Simulation} */
  const values = { study, ...defaultsOf(study), ...DEFAULTS, ...initial };
  /** @param {Record<string, unknown>} changes */
  function change(changes) {
    Object.assign(values, changes);
    onChange();
  }

  const description = h("span");
  const studies = select(
    Object.entries(STUDIES).map(([name, { label }]) => [name, label]),
    { value: study },
  );
  studies.addEventListener("change", () => {
    change({ study: studies.value, ...defaultsOf(studies.value) });
    showStudy();
  });
  const studyField = field("Fault in the data", studies, description);
  studyField.classList.add("wide");

  const sliders = h("div", { class: "contents" });
  function showStudy() {
    description.textContent = STUDIES[values.study].description;
    fill(
      sliders,
      Object.entries(slidersOf(values.study)).map(([name, { label, min, max, step }]) => {
        // An attribute may ask for more than the slider usually offers.
        const value = values[name];
        const range = { min: Math.min(min, value), max: Math.max(max, value), step, value };
        return slider(label, range, (chosen) => change({ [name]: chosen }));
      }),
    );
  }
  showStudy();

  const seed = h("input", { type: "number", min: 0, step: 1, value: values.seed });
  seed.addEventListener("input", () => change({ seed: seed.valueAsNumber }));
  const redraw = button("New data", () => {
    seed.valueAsNumber = 1 + Math.floor(Math.random() * 99_999);
    change({ seed: seed.valueAsNumber });
  });
  const seedField = field("Seed", seed);
  seedField.classList.add("seed");
  seedField.append(h("div", null, seed, redraw));

  return { element: h("div", { class: "panel-fields" }, studyField, sliders, seedField), values };
}
