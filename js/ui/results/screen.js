// The screen's findings, each with its picture, and the list of checks.
import { figure } from "../chart.js";
import { h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { pValue } from "../format.js";
import { numeric, section, table } from "../widgets.js";
import { findingName, kindName, modelText } from "./names.js";
import { tryRepair } from "./repair.js";

/** @import { Finding, Screen } from "../../rfspeccheck.js" */
/** @import { Repairs } from "./repair.js" */

/** @param {Screen} screen @param {Repairs} [repairs] */
export function screenSection({ pvalue, checks, findings }, repairs) {
  const outcome =
    findings.length === 0
      ? "None found a departure beyond chance, which does not show that the model is right."
      : findings.length > 1 &&
        "One fault can trip several checks, so the likeliest cause is first.";
  const rows = checks.map(({ kind, question, pvalue, not_run }) => [
    kindName(kind),
    [question, not_run ? h("p", { class: "hint" }, `Not run: ${not_run}`) : null],
    not_run ? "not run" : pValue(pvalue),
  ]);
  return section(
    "The screen",
    h(
      "p",
      null,
      "These checks look for faults that the published rule can miss. Their family-wise p-value is ",
      h("strong", null, pValue(pvalue)),
      ". ",
      outcome,
    ),
    findings.map((finding) => findingCard(finding, repairs)),
    table("The screen's checks", ["Check", "Question", numeric("p")], rows),
  );
}

/** @param {Finding} finding @param {Repairs} [repairs] */
function findingCard(finding, repairs) {
  const { material, size_text, pvalue, suggestion, repair, picture } = finding;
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
    h("p", null, size_text, " ", h("span", { class: "muted" }, `(p: ${pValue(pvalue)})`)),
    h("p", null, suggestion),
    repair && h("p", null, modelText(repair)),
    trial && h("div", null, trial.button),
  );
  return h(
    "article",
    { class: "finding card", "data-kind": finding.kind },
    h(
      "div",
      { class: "columns" },
      words,
      picture && figure(pictureDrawing(picture), picture.title),
    ),
    trial?.element,
  );
}
