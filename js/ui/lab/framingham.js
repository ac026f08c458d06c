// The Framingham table: ours beside the published one, stored or recomputed from a visitor's file.
import { fill, h } from "../dom.js";
import { count, fixed, pClause } from "../format.js";
import { findingName } from "../results/names.js";
import { button, field, numeric, section, select, table } from "../widgets.js";
import { commandLine, fileButton, origin, ruleVerdict, sizeBadge, withStored } from "./parts.js";
import { runFlags } from "./study-command.js";
import { createTask } from "./task.js";

/** @import { Engine } from "../../engine/engine.js" */
/** @import { Progress } from "../../rfspeccheck.js" */
/** @import { Comparison, Figures } from "./types.js" */

const INTRODUCTION =
  "The method was published with five models of cholesterol in the Framingham Heart Study, " +
  "measured every two years for ten. The last is spoilt on purpose: it leaves out time.";
const NORMALIZED = " Its forest is given normalized residuals, as that of any such model must be.";
const BRING_THE_FILE =
  "The data are a University of Washington teaching extract, which we may not pass on. If you " +
  "have the file, long or wide, this page fits all five models again. It stays on your device. " +
  "Each forest is grown on thousands of rows, so expect minutes.";

/** @param {Engine} engine */
export const framinghamView = (engine) =>
  withStored("stored_framingham.json", (stored) => createFramingham(engine, stored));

/** @param {Engine} engine @param {Comparison} stored */
function createFramingham(engine, stored) {
  /** @type {Comparison | undefined} */
  let own;
  let wantsOwn = true;
  const shown = h("div", { class: "comparison stack loose" });
  const task = createTask("Permuting the five models’ residuals", draw);
  const swap = button("", () => {
    wantsOwn = !wantsOwn;
    draw();
  });
  const permutations = select([
    ["40", "40, the fewest"],
    ["100", "100"],
    ["500", "500, as published"],
  ]);

  function draw() {
    const mine = wantsOwn ? own : undefined;
    swap.hidden = !own;
    swap.textContent = mine ? "Show the stored table" : "Show your table";
    fill(shown, comparisonView(mine ?? stored, !mine, stored.rows.length));
  }

  /** @param {File} file */
  function recompute(file) {
    const B = Number(permutations.value);
    const args = { file, B, trees: stored.trees, seed: stored.seed };
    task.start(async (reporter) => {
      let models = 0;
      const advance = (done = 0) => reporter.advance(models * B + done, stored.rows.length * B);
      /** @param {Progress} progress */
      function onProgress(progress) {
        reporter.onProgress(progress);
        if (progress.stage === "fit") advance();
        if (progress.stage === "permute") advance(progress.done);
        if (progress.stage !== "framingham") return;
        models = progress.done;
        own = /** @type {Comparison} */ (progress.details);
        wantsOwn ||= models === 1;
        draw();
      }
      await engine.call("lab.framingham", args, { signal: reporter.signal, onProgress });
    });
  }

  draw();
  const controls = h(
    "div",
    { class: "row recompute" },
    field("Permutations", permutations),
    fileButton("Choose the file", recompute, "primary"),
    swap,
  );
  return [
    h(
      "div",
      { class: "columns opening" },
      h(
        "div",
        { class: "stack" },
        h("h2", null, "Cholesterol in Framingham"),
        h("p", null, INTRODUCTION),
      ),
      h("div", { class: "stack" }, h("p", { class: "hint" }, BRING_THE_FILE), controls),
    ),
    h("div", { class: "stack" }, task.element, shown),
  ];
}

/** @param {Comparison} comparison @param {boolean} isStored @param {number} models in the whole table */
function comparisonView(comparison, isStored, models) {
  const { rows, note, credit } = comparison;
  const size = `${rows.length} of ${models} models`;
  const words = isStored
    ? `Our own run, on ${count(rows[0].n_obs)} measurements. This command made it:`
    : `From your file: ${size}, on ${count(rows[0].n_obs)} measurements. This command repeats it:`;
  const command = `rfspeccheck framingham FILE ${runFlags(comparison)}${isStored ? " --json" : ""}`;
  return [
    h(
      "div",
      { class: "stack" },
      origin(isStored ? "stored" : "live", h("p", null, words), commandLine(command)),
      figuresTable(rows),
      h("p", { class: "hint" }, credit),
      h("p", null, h("strong", null, "Why the AR(1) row differs. "), note, NORMALIZED),
    ),
    section(
      "What the screen finds",
      h(
        "p",
        null,
        "With this many rows the screen can detect slight departures, so go by their size. " +
          "It is no part of the published method.",
      ),
      table(
        "The screen’s findings in each model",
        ["Model", "Findings, likeliest cause first"],
        rows.map(({ model, findings }) => [
          modelName(model),
          findings.length ? findings.map(findingLine) : "Nothing found",
        ]),
      ),
    ),
  ];
}

/** @param {string} model */
const modelName = (model) => h("strong", null, model[0].toUpperCase() + model.slice(1));

/** @param {Comparison["rows"][number]["findings"][number]} finding */
const findingLine = (finding) =>
  h(
    "div",
    { class: "found" },
    sizeBadge(finding.material),
    h(
      "p",
      null,
      `${findingName(finding)}. `,
      h("span", { class: "hint" }, `${finding.size_text} (${pClause(finding.pvalue)}).`),
    ),
  );

/** Each cell has our figure above the published one. @param {Comparison["rows"]} rows */
function figuresTable(rows) {
  /** @type {((figures: Figures, isOurs: boolean) => import("../dom.js").Leaf)[]} */
  const cells = [
    (_, isOurs) => (isOurs ? "Ours" : "Published"),
    ({ flagged }) => ruleVerdict(flagged),
    ({ observed_r2 }) => fixed(observed_r2),
    ({ null_lower, null_upper }) => `${fixed(null_lower)} to ${fixed(null_upper)}`,
    ({ aic }) => fixed(aic, 0),
    ({ bic }) => fixed(bic, 0),
  ];
  return table(
    "Our figures above the published ones",
    ["Model", "Source", "Verdict", ...["Observed R²", "Null, 95%", "AIC", "BIC"].map(numeric)],
    rows.map(({ model, formula, ours, published }) => [
      [modelName(model), h("p", { class: "hint" }, h("code", null, formula))],
      ...cells.map((cell) => [
        h("p", { class: "ours" }, cell(ours, true)),
        h("p", { class: "theirs" }, cell(published, false)),
      ]),
    ]),
  );
}
