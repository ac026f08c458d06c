// One study's rates: the curves, the failed fits, and the same figures as a table.
import { STUDIES } from "#manifest";
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { disclosure, numeric, table } from "../widgets.js";
import { failuresNotice, legend, percent, rateCurves, rateText } from "./rates.js";
import { AXES, valuesOf } from "./study-command.js";
import { axisLabels } from "./study-form.js";

/** @import { Cell, Study } from "./types.js" */

/** @param {Cell[]} cells of one study and one σ */
function curvesOf(cells) {
  const [{ study, sigma }] = cells;
  const sorted = cells.toSorted(
    (a, b) => a.size - b.size || a.clusters - b.clusters || a.effect - b.effect,
  );
  const designs = Map.groupBy(sorted, ({ clusters, size }) => `${clusters} clusters of ${size}`);
  const panels = [...designs].map(([title, own]) => ({
    title,
    points: own.map((cell) => ({ ...cell, x: `${cell.effect}` })),
  }));
  const { label, effect_label } = STUDIES[study];
  const description = `${label}, σ = ${sigma}: detection by effect. The table below has the figures.`;
  return rateCurves(panels, effect_label, description);
}

/** @param {Cell[]} cells */
function tableOf(cells) {
  const labels = axisLabels(cells[0].study);
  const rates = ["As published", "The published rule", "The screen", "Fitted", "Failed"];
  return table(
    "Detection rates, with 95% intervals",
    [...AXES.map((axis) => labels[axis]), ...rates].map(numeric),
    cells.map((cell) => [
      ...AXES.map((axis) => cell[axis]),
      percent(cell.published),
      rateText(cell.rule),
      rateText(cell.screen),
      count(cell.rule.trials),
      count(cell.failed),
    ]),
  );
}

/** `show` redraws in place, so that a live run moves nothing but the marks. */
export function createStudyResults() {
  const curves = h("div", { class: "stack" });
  const caption = h("figcaption");
  const failures = h("div");
  const figures = h("div");
  const details = disclosure("The rates as a table", figures);
  const plot = h("figure", { class: "rates" }, legend(true), curves, caption);
  const element = h("div", { class: "stack" }, plot, failures, details);
  /** @type {Cell[]} */
  let cells = [];
  /** @type {ReturnType<typeof chart>[]} */
  let charts = [];
  let layout = "";
  const drawTable = () => fill(figures, details.open && cells.length > 0 && tableOf(cells));
  details.addEventListener("toggle", drawTable);

  /** @param {Study} study @param {string} name */
  function show(study, name) {
    cells = study.cells.filter((cell) => cell.study === name);
    const sigmas = valuesOf(cells, "sigma");
    const drawings = sigmas.map((sigma) => curvesOf(cells.filter((cell) => cell.sigma === sigma)));
    const wanted = JSON.stringify(cells.map((cell) => AXES.map((axis) => cell[axis])));
    if (layout === wanted) {
      drawings.forEach((drawing, i) => charts[i].show(drawing));
    } else {
      layout = wanted;
      charts = drawings.map(chart);
      fill(
        curves,
        charts.map(({ element }, i) => [h("h3", null, `Noise σ = ${sigmas[i]}`), element]),
      );
    }
    const generator =
      name === "quadratic" ? "" : " This study’s generator is our reconstruction of hers.";
    caption.textContent =
      "How often each check finds a fault, with 95% intervals. At effect 0 the model is right, " +
      `so a finding is a false alarm. ${study.credit}${generator}`;
    fill(failures, study.done > 0 && cells.length > 0 && failuresNotice(cells));
    drawTable();
  }

  return { element, show };
}
