// A result's figures as files that stand alone: light colours, and no style sheet.
import { svgOf } from "../chart.jsx";
import { importanceBars, intervalPlot, nullHistogram, pictureDrawing } from "../drawings.js";
import { forestPlot } from "../forest-plot.js";
import { meansDrawing } from "../means-drawing.js";
import { sensitivitiesOf } from "../results/sensitivity.jsx";

/** @import { Drawing } from "../chart.jsx" */
/** @typedef {{title: string, slug: string, drawing: Drawing}} Figure */

const WIDTH = 640;
const PNG_SCALE = 3;
// eslint-disable-next-line no-control-regex -- XML allows none of these.
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

/** @param {string} text */
export const inXml = (text) => text.replace(NOT_XML, "");

/** @param {import("../../python.js").MeansFigure} figure */
export const meansFigureOf = (figure) => meansDrawing(figure, 400);

/** @param {Pick<import("../../python.js").Outcome, "result" | "pictures">} outcome @returns {Figure[]} */
export function figuresOf({ result, pictures }) {
  const found = result.screen?.findings.map(({ picture }) => picture) ?? [];
  const evidence = [
    { title: "Permutation null", slug: "null", drawing: nullHistogram(result) },
    ...(result.pending
      ? []
      : [{ title: "Importances", slug: "importance", drawing: importanceBars(result.importance) }]),
  ];
  const { conclusions, sections } = result;
  const beside = sections.flatMap((section) => section.pictures);
  const table = sensitivitiesOf(result).find(({ rows }) => rows.some(({ interval }) => interval));
  if (table?.picture) beside.push(table.picture);
  return [
    ...(table ? [{ title: "Sensitivity", slug: "sensitivity", drawing: forestPlot(table) }] : []),
    ...(conclusions?.rows.length
      ? [{ title: "Conclusions", slug: "conclusions", drawing: intervalPlot(conclusions) }]
      : []),
    ...(result.observed == null ? [] : evidence),
    ...[...found, ...beside, ...pictures].map((picture, index) => ({
      title: picture.title,
      slug: `figure-${index + 1}`,
      drawing: pictureDrawing(picture, 340),
    })),
  ];
}

/** @param {Drawing} drawing */
function standaloneSvg(drawing) {
  const svg = svgOf(drawing, WIDTH);
  const probe = document.body.appendChild(document.createElement("span"));
  Object.assign(probe, { className: "rf", hidden: true });
  probe.style.colorScheme = "light";
  /** @type {Map<string, string>} */
  const colours = new Map();
  /** @param {string} token */
  const resolve = (token) => {
    probe.style.color = token;
    if (!colours.has(token)) colours.set(token, getComputedStyle(probe).color);
    return String(colours.get(token));
  };
  for (const node of [svg, ...svg.querySelectorAll("*")]) {
    for (const paint of ["fill", "stroke"]) {
      const value = node.getAttribute(paint);
      if (value?.startsWith("var(")) node.setAttribute(paint, resolve(value));
    }
  }
  svg.setAttribute("color", resolve("var(--ink)"));
  svg.setAttribute("font-family", "Helvetica, Arial, sans-serif");
  probe.remove();
  return svg;
}

/** @param {Drawing} drawing */
export function svgFileOf(drawing) {
  const svg = standaloneSvg(drawing);
  const paper = document.createElementNS(svg.namespaceURI, "rect");
  for (const [name, value] of Object.entries({ width: "100%", height: "100%", fill: "white" })) {
    paper.setAttribute(name, value);
  }
  svg.prepend(paper);
  return inXml(new XMLSerializer().serializeToString(svg));
}

/** @param {Drawing} drawing */
export async function pngOf(drawing) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgFileOf(drawing).toWellFormed())}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
