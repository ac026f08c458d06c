// The screen's findings, each with its picture, and the list of checks.
import { figure } from "../chart.js";
import { h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { pClause, pValue } from "../format.js";
import { numeric, section, table } from "../widgets.js";
import { findingName, kindName, modelText } from "./names.js";
import { tryRepair } from "./repair.js";

/** @import { Finding, Screen } from "../../rfspeccheck.js" */
/** @import { Repairs } from "./repair.js" */

/** @param {Screen} screen @param {Repairs} [repairs] */
export function screenSection(screen, repairs) {
  const rows = screen.checks.map(({ kind, question, pvalue, not_run }) => [
    kindName(kind),
    [question, not_run ? h("p", { class: "hint" }, `Not run. ${not_run}`) : null],
    not_run ? "not run" : pValue(pvalue),
  ]);
  return section(
    "The screen",
    h(
      "p",
      null,
      "These checks look for faults that the published rule can miss. ",
      outcome(screen),
    ),
    screen.findings.map((finding) => findingCard(finding, repairs)),
    table("The screen's checks", ["Check", "Question", numeric("Family-wise p")], rows),
    screen.time ? h("p", { class: "hint" }, `Visits were ordered by ${screen.time}.`) : null,
  );
}

/** @param {Screen} screen */
function outcome({ pvalue, checks, findings }) {
  if (checks.every(({ not_run }) => not_run)) return "None of them can run on this design.";
  const together = `Together they give ${pClause(pvalue)}.`;
  if (findings.length === 0)
    return `${together} Finding nothing does not show that the model is right.`;
  return findings.length === 1 ? together : `${together} The likeliest cause comes first.`;
}

/** @param {Finding} finding @param {Repairs} [repairs] */
function findingCard(finding, repairs) {
  const { material, description, size_text, pvalue, suggestion, picture } = finding;
  const repair = material ? finding.repair : null;
  const trial = repairs && repair && tryRepair(repair, repairs);
  const words = h(
    "div",
    { class: "stack" },
    h(
      "div",
      null,
      h("p", { class: `badge ${material ? "flag" : "small"}` }, material ? "Material" : "Small"),
      h("h4", null, findingName(finding)),
    ),
    h("p", null, `${description} (${pClause(pvalue)}). ${size_text}.`),
    h("p", null, suggestion),
    repair && h("p", null, modelText(repair)),
    trial && h("div", null, trial.button),
  );
  return h(
    "article",
    { class: "finding card", "data-kind": finding.kind, tabindex: -1 },
    h("div", { class: "columns" }, words, figure(pictureDrawing(picture), picture.title)),
    trial?.element,
  );
}
