// What a user leaves with: the report, figures, results, words, code, a link, the saved analysis.
import { h } from "../dom.js";
import { modelText } from "../results/names.js";
import { button, codeBlock, copyButton, disclosure } from "../widgets.js";
import { compare } from "./comparison.js";
import { PASTED } from "./defaults.js";
import { downloadButton, saveButton } from "./download.js";
import { figuresOf, pngOf, svgFileOf } from "./figures.js";
import { reportOf } from "./report.js";
import { writeLink } from "./stored.js";

/** @import { Bench } from "./bench.js" */
/** @import { Run } from "./types.js" */

/** @param {Bench} bench @param {Run} run */
export function takeaways(bench, run) {
  const { fit } = run.outcome.result;
  const more = disclosure(
    "Methods paragraph, figures, residuals and code",
    ...smallerFiles(bench, run),
  );
  const report = async () =>
    reportOf(bench.source?.file.name ?? "", run, bench.runs, await compare(bench, run));
  const toModel = () => {
    const form = /** @type {HTMLElement} */ (document.querySelector(".setup form"));
    form.querySelector("select")?.focus({ preventScroll: true });
    form.scrollIntoView();
  };
  const bar = h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      downloadButton(bench, "Download the report", "-report.html", report, "primary"),
      saveButton(bench, "Save the analysis"),
      copyButton("Copy a link to the settings", () => writeLink(run, bench.example)),
    ),
    h(
      "p",
      { class: "hint" },
      "A saved analysis contains your whole file. A link contains no data.",
    ),
    h(
      "div",
      { class: "row checked" },
      fit && modelText(fit),
      button("Change the model", toModel, "quiet"),
    ),
  );
  return h("div", { class: "takeaways stack" }, h("div", { class: "rail" }, bar), more);
}

/** @param {Bench} bench @param {Run} run */
function smallerFiles(bench, run) {
  const { result, methods, citation, python, versions } = run.outcome;
  const file = bench.source?.file;
  const download = downloadButton.bind(null, bench);
  const figures = figuresOf(run.outcome).map(({ title, slug, drawing }) => {
    const buttons = [
      download("SVG", `-${slug}.svg`, () => svgFileOf(drawing), "quiet"),
      download("PNG", `-${slug}.png`, () => pngOf(drawing), "quiet"),
    ];
    for (const one of buttons) one.ariaLabel = `${title} as ${one.textContent}`;
    return h("li", { class: "row" }, buttons, title);
  });
  const copy = copyButton("Copy the paragraph", () => `${methods}\n\n${citation}`, "quiet");
  const data = () => bench.engine.call("workbench.data", { source: bench.source });
  return [
    h("div", { class: "row spread" }, h("h3", null, "Methods paragraph"), copy),
    h("p", null, methods),
    h("p", { class: "hint" }, citation),
    h("h3", null, "Files"),
    h(
      "div",
      { class: "row" },
      download("Results as JSON", "-results.json", () =>
        JSON.stringify({ ...result, versions }, null, 2),
      ),
      download("Residuals as CSV", "-residuals.csv", () =>
        bench.callOn("workbench.residuals", run),
      ),
      download("Data as CSV", "-data.csv", data),
      file &&
        (bench.example || file.name === PASTED) &&
        download("The file that the script reads", file.name.slice(-4), () => file),
      download("Python script", "-check.py", () => python),
    ),
    h("ul", { class: "figure-files stack tight" }, figures),
    codeBlock("The Python that repeats this run", python),
  ];
}
