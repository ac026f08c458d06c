// The worked example: four models of the dietox pigs, checked as the visitor watches.
import { exampleFile } from "../../engine/assets.js";
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { count, fixed } from "../format.js";
import { findingName, modelText } from "../results/names.js";
import { button } from "../widgets.js";
import { ruleVerdict, sizeBadge } from "./parts.js";
import { createTask } from "./task.js";

/** @import { Progress, Result } from "../../rfspeccheck.js" */
/** @import { Checked, Example } from "./types.js" */

const INTRODUCTION =
  "Seventy-two pigs were weighed every week for twelve weeks, on diets with added copper and " +
  "vitamin E. Two of these models describe their growth well, and two are spoilt on purpose. " +
  "Each plot shows a model’s residuals by week, with their mean and their middle 90%. If the " +
  "model is right, the three lines are nearly flat.";
const CAVEAT =
  "We chose the sound models by trying several on these data, so their passes illustrate the " +
  "check and do not test it. “Sound” does not mean right: the screen’s findings stand beside " +
  "each one, and a few residuals are far larger than normal errors would give. " +
  "The data are dietox, from the R package geepack.";

/** @param {import("../../engine/engine.js").Engine} engine */
export function exampleView(engine) {
  const cards = h("div", { class: "examples" });
  const task = createTask("Permuting the four models’ residuals", () => {
    resume.hidden = task.element.dataset.state !== "stopped";
  });
  const resume = button("Resume", () => {
    task.start(check);
    task.element.focus({ preventScroll: true });
  });
  /** @type {Example[]} */
  let examples = [];
  let finished = 0;

  /** @param {import("./task.js").Reporter} reporter */
  async function check(reporter) {
    if (examples.length === 0) {
      examples = await engine.call("lab.examples", {}, reporter);
      fill(
        cards,
        examples.map((example) => card(example)),
      );
    }
    const file = await exampleFile("dietox.csv");
    for (; finished < examples.length; finished++) {
      const { B } = examples[finished].settings;
      const advance = (done = 0) => reporter.advance(finished * B + done, examples.length * B);
      const onProgress = (/** @type {Progress} */ p) => p.stage === "permute" && advance(p.done);
      advance();
      const options = { signal: reporter.signal, onProgress };
      const checked = await engine.call("lab.example", { file, index: finished }, options);
      cards.children[finished].replaceWith(card(examples[finished], checked));
    }
  }

  task.start(check);
  return [
    h(
      "div",
      { class: "stack" },
      h("h2", null, "Sound models beside sabotaged ones"),
      h("p", null, INTRODUCTION),
      task.element,
      h("div", { class: "row" }, resume),
      cards,
      h("p", { class: "hint" }, CAVEAT),
    ),
  ];
}

/** @param {Example} example @param {Checked} [checked] */
function card({ name, about, sabotaged, settings }, checked) {
  return h(
    "article",
    { class: "card", "aria-label": name },
    h(
      "div",
      { class: "stack tight" },
      h("p", { class: "badge" }, sabotaged ? "Sabotaged" : "Sound"),
      h("h3", null, name),
      h("p", null, about),
      h("p", { class: "hint" }, modelText(settings)),
    ),
    checked
      ? [chart(pictureDrawing(checked.picture, 240)).element, verdicts(checked.result)]
      : h("p", { class: "waiting hint" }, "Not checked yet"),
  );
}

/** @param {Result} result */
function verdicts({ flagged, observed, upper, threshold, B, screen }) {
  const rule =
    `R² is ${fixed(observed)}. A flag needs more than τ = ${threshold}, and more than ` +
    `${fixed(upper)}, the 97.5th percentile of ${count(B)} permutations.`;
  const findings = (screen?.findings ?? []).map((finding) => [
    h("p", null, sizeBadge(finding.material), " ", findingName(finding)),
    h("p", { class: "hint" }, `${finding.size_text}.`),
  ]);
  const several = (screen?.findings.filter(({ material }) => material).length ?? 0) > 1;
  return h(
    "dl",
    { class: "verdicts" },
    h("dt", null, "Published rule"),
    h("dd", { class: "rule" }, ruleVerdict(flagged), h("p", { class: "hint" }, rule)),
    h("dt", null, "Screen"),
    h(
      "dd",
      { class: "screen" },
      findings.length ? findings : "Nothing found",
      several && h("p", null, "One fault can trip several checks."),
    ),
  );
}
