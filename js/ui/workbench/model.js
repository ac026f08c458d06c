// Step 2: the model, as pickers and as a formula, and what a run of it would use.
import { InputError } from "../../engine/errors.js";
import { h } from "../dom.js";
import { disclosure, field } from "../widgets.js";
import { checkbox, chips, menuField, problemNotice, radios, textBox, toggled } from "./controls.js";
import {
  byName,
  byTerm,
  columnsOf,
  errorPickers,
  fixedPicker,
  numbersOf,
  randomPickers,
  rolePickers,
  timeOf,
} from "./pickers.js";
import { region } from "./region.js";

/** @import { Bench } from "./bench.js" */
/** @import { Choice } from "./controls.js" */
/** @import { Settings } from "./types.js" */

const TYPING_PAUSE_MS = 450;

/** @type {Choice[]} */
const ERRORS = [
  ["independent", "No: independent errors with equal variance"],
  ["normalized", "Yes, and this column holds its normalized residuals"],
  ["raw", "Yes, and these are raw residuals; or I am not sure"],
];

/** @param {Bench} bench @param {() => void} check */
export function modelSection(bench, check) {
  const ofResiduals = () => bench.settings.residual !== null;
  const formula = formulaBox(bench);
  const mode = region(() => modePicker(bench));
  const pickers = region(() =>
    ofResiduals()
      ? residualPickers(bench)
      : [
          rolePickers(bench),
          fixedPicker(bench),
          ...(randomPickers(bench) ?? []),
          errorPickers(bench),
        ],
  );
  const options = region(() => moreOptions(bench));
  const plan = region(() => planOf(bench));
  plan.element.ariaLive = "polite";
  const submit = h("button", { type: "submit", class: "primary go" }, "Check the model");

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    formula.flush();
    if (await bench.ready()) check();
    else plan.element.focus();
  }

  const element = h(
    "form",
    { class: "step stack card", "aria-label": "Model", novalidate: true, hidden: true, onsubmit },
    h("div", { class: "row spread" }, h("h2", null, "2. Model"), mode.element),
    pickers.element,
    formula.element,
    disclosure("More options", options.element),
    plan.element,
    h("div", null, submit),
  );
  bench.on("data", () => (element.hidden ||= !bench.preview));
  bench.on("model", () => {
    element.hidden = !bench.preview;
    formula.element.hidden = ofResiduals();
    submit.textContent = ofResiduals() ? "Check the residuals" : "Check the model";
    for (const part of [mode, pickers, formula, options, plan]) part.update();
  });
  return element;
}

/** @param {Bench} bench */
function formulaBox(bench) {
  const plain = { rows: 2, spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const box = h("textarea", { ...plain, class: "formula", placeholder: "y ~ time + (1 | id)" });
  let timer = 0;
  function flush() {
    if (!timer) return;
    clearTimeout(timer);
    timer = 0;
    bench.edit({ formula: box.value });
  }
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(flush, TYPING_PAUSE_MS);
  });
  box.addEventListener("blur", flush);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    box.form?.requestSubmit();
  });
  return {
    element: field(
      "Formula",
      box,
      "Written by your choices above. You can also edit it, in lme4’s syntax.",
    ),
    flush,
    update() {
      if (!timer && box.value !== bench.settings.formula) box.value = bench.settings.formula;
      box.ariaInvalid = String(bench.plan?.error?.details.source === box.value);
    },
  };
}

/** @param {Bench} bench */
function modePicker(bench) {
  /** @param {string} mode */
  function choose(mode) {
    const none = { residual: null, errors: null, predictors: null, cluster: null };
    const [time, cluster] = [
      timeOf(bench),
      columnsOf(bench).find(({ term }) => term === bench.picks.groups[0]?.columns[0]),
    ];
    const predictors = time && cluster ? `~ ${time.term} + ${cluster.term}` : null;
    bench.edit(
      mode === "model"
        ? none
        : { ...none, residual: "", predictors, cluster: cluster?.name ?? null },
    );
  }
  /** @type {Choice[]} */
  const modes = [
    ["model", "Fit it here"],
    ["residuals", "Residuals from elsewhere"],
  ];
  const element = radios(
    "What to check",
    modes,
    bench.settings.residual === null ? "model" : "residuals",
    choose,
  );
  element.className = "modes";
  element.firstElementChild?.classList.add("visually-hidden");
  return element;
}

/** @param {Bench} bench */
function residualPickers(bench) {
  const { residual, cluster, errors } = bench.settings;
  /** @param {string} answer */
  const answer = (answer) => bench.edit({ errors: /** @type {Settings["errors"]} */ (answer) });
  return [
    h(
      "p",
      { class: "hint" },
      "For a model fitted in SPSS, SAS, Stata or R, whose residuals are a column of this file.",
    ),
    h(
      "div",
      { class: "fields" },
      menuField(
        "Residuals",
        byName(numbersOf(bench)),
        residual,
        (name) => bench.edit({ residual: name }),
        "Conditional on the random effects",
      ),
      menuField(
        "Cluster",
        byName(columnsOf(bench)),
        cluster,
        (name) => bench.edit({ cluster: name }),
        "Who was measured",
      ),
    ),
    predictorChips(bench),
    h(
      "p",
      { class: "hint" },
      "Leave out the response and the fitted values: they can predict the residuals of any model.",
    ),
    radios("Did that model have correlated or unequal errors?", ERRORS, errors, answer),
  ];
}

/** @param {Bench} bench */
function predictorChips(bench) {
  let chosen = bench.plan?.predictors ?? [];
  /** @param {string} term @param {boolean} on */
  const toggle = (term, on) => {
    chosen = toggled(chosen, term, on);
    bench.edit({ predictors: chosen.length > 0 ? `~ ${chosen.join(" + ")}` : null });
  };
  const target = bench.settings.residual ?? bench.picks.response;
  const offered = columnsOf(bench).filter(
    ({ name, term }) => ![name, term, `log(${term})`].includes(target),
  );
  return chips("What the forest sees", byTerm(offered), chosen, toggle);
}

/** @param {Bench} bench */
function moreOptions(bench) {
  const { settings, plan } = bench;
  const fitted = settings.residual === null;
  /** @param {string} label @param {"B" | "trees" | "seed" | "threshold"} name */
  const number = (label, name, step = 1) =>
    field(
      label,
      textBox(label, settings[name], (text) => bench.edit({ [name]: Number(text) }), {
        type: "number",
        step,
        min: 0,
      }),
    );
  const typed = textBox(
    "predictors",
    settings.predictors ?? "",
    (text) => bench.edit({ predictors: text || null }),
    {
      class: "formula",
      placeholder: `~ ${plan?.predictors.join(" + ") ?? ""}`,
    },
  );
  const clusters = plan?.clusters ?? [];
  /** @type {Choice[]} */
  const criteria = [
    ["reml", "REML"],
    ["ml", "Maximum likelihood"],
  ];
  return [
    fitted && predictorChips(bench),
    field("The forest’s predictors, as a formula", typed),
    h(
      "div",
      { class: "fields" },
      fitted &&
        menuField("Estimation", criteria, settings.reml ? "reml" : "ml", (v) =>
          bench.edit({ reml: v === "reml" }),
        ),
      fitted &&
        (clusters.length > 1 || settings.cluster !== null) &&
        menuField(
          "Shuffle within",
          [["", "Automatic"], ...clusters.map((c) => /** @type {Choice} */ ([c, c]))],
          settings.cluster,
          (name) => bench.edit({ cluster: name || null }),
        ),
      number("Permutations", "B"),
      number("Trees", "trees"),
      number("Threshold τ", "threshold", 0.01),
      number("Seed", "seed"),
    ),
    fitted && checkbox("Also run the screen", settings.screen, (screen) => bench.edit({ screen })),
  ];
}

/** @param {Bench} bench */
function planOf(bench) {
  const { plan, planError, readError } = bench;
  if (readError) return h("p", { class: "notice" }, "First settle the problem with the data.");
  if (planError) return problemNotice(planError, bench);
  if (plan?.error)
    return problemNotice(new InputError(plan.error.message, plan.error.details), bench);
  if (bench.preview?.wide && !bench.settings.formula)
    return h("p", { class: "notice" }, "First make the data long, in step 1.");
  if (plan?.todo) return h("p", { class: "notice" }, plan.todo);
  return (
    plan && [h("p", { class: "rows" }, plan.rows), h("p", { class: "hint" }, plan.notes.join(" "))]
  );
}
