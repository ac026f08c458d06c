// One HTML file with no script and no outside reference, for reading and for printing.
import { h } from "../dom.js";
import { importanceBars, nullHistogram, pictureDrawing } from "../drawings.js";
import { pClause, pValue } from "../format.js";
import { findingName, kindName, modelText } from "../results/names.js";
import { HISTOGRAM_CAPTION, headline } from "../results/results.js";
import { numeric, section, table } from "../widgets.js";
import { comparisonTable } from "./comparison.js";
import { standaloneSvg } from "./figures.js";
import styles from "./report.css";

/** @import { Picture, Result, Screen } from "../../rfspeccheck.js" */
/** @import { Comparison, Run } from "./types.js" */

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** @param {string} fileName @param {Run} run @param {Run[]} runs @param {Comparison[]} comparisons */
export function reportOf(fileName, run, runs, comparisons) {
  const { result, pictures, methods, citation, python } = run.outcome;
  const { fit, screen } = result;
  const notes = [run.outcome, result, screen].flatMap((part) => part?.notes ?? []);
  const title = `Specification check: ${fileName}`;
  const main = h(
    "main",
    { class: "stack loose" },
    h(
      "header",
      { class: "stack tight" },
      h("h1", null, title),
      h("p", null, fit ? modelText(fit) : `Residuals in the column ${run.settings.residual}`),
      h(
        "p",
        { class: "hint" },
        `RandomForestSpecCheck, ${new Date().toLocaleDateString("en-GB", { dateStyle: "long" })}`,
      ),
    ),
    headline(result),
    result.observed != null && ruleSection(result),
    screen && screenSection(screen),
    notes.length > 0 &&
      section(
        "Notes",
        h(
          "ul",
          null,
          notes.map((note) => h("li", null, note)),
        ),
      ),
    section(
      fit ? "The fitted model" : "The residuals",
      fit && h("pre", null, fit.summary),
      h(
        "div",
        { class: "columns" },
        pictures.map((picture) => pictureFigure(picture, 350)),
      ),
    ),
    runs.length > 1 && section("Models tried", comparisonTable(runs, run, comparisons)),
    section("Methods", h("p", null, methods), h("p", { class: "hint" }, citation)),
    section("The Python that repeats this run", h("pre", null, python)),
  );
  return [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `${h("title", null, title).outerHTML}<style>${styles}</style></head>`,
    `<body class="rf">${main.outerHTML}</body></html>`,
  ].join("\n");
}

/** @param {SVGSVGElement} svg @param {string} caption */
const figure = (svg, caption) =>
  h("figure", { class: "chart" }, svg, h("figcaption", null, caption));

/** @param {Picture} picture @param {number} width */
const pictureFigure = (picture, width) =>
  figure(standaloneSvg(pictureDrawing(picture), width), picture.title);

/** @param {Result} result */
const ruleSection = (result) =>
  section(
    "The published rule",
    figure(standaloneSvg(nullHistogram(result), 720), HISTOGRAM_CAPTION),
    h("pre", null, result.report),
    figure(standaloneSvg(importanceBars(result.importance), 720), "What the forest relied on."),
  );

/** @param {Screen} screen */
function screenSection({ pvalue, checks, findings }) {
  const rows = checks.map((check) => [
    kindName(check.kind),
    check.question,
    check.pvalue === null ? "not run" : pValue(check.pvalue),
  ]);
  const cards = findings.map((finding) =>
    h(
      "article",
      { class: "card columns" },
      h(
        "div",
        { class: "stack" },
        h("h4", null, `${findingName(finding)} (${finding.material ? "material" : "small"})`),
        h("p", null, `${finding.description} (${pClause(finding.pvalue)}). ${finding.size_text}.`),
        h("p", null, finding.suggestion),
        finding.material && finding.repair && h("p", null, modelText(finding.repair)),
      ),
      pictureFigure(finding.picture, 340),
    ),
  );
  return section(
    "The screen",
    h(
      "p",
      null,
      `Family-wise p-value: ${pValue(pvalue)}. Finding nothing does not show that the model is right.`,
    ),
    cards,
    table("The screen’s checks", ["Check", "Question", numeric("p")], rows),
  );
}
