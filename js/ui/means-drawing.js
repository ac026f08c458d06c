// The fitted means over the data. Lines differ in colour and in symbol, so that grey prints work.
import * as Plot from "@observablehq/plot";
import { AXIS, LABEL_ROW, levelAxis, shortened, tick } from "./drawings.js";

const SYMBOLS = /** @type {const} */ (["circle", "square", "triangle", "diamond", "cross", "wye"]);
const MARGIN_LEFT = 58;

/** @param {import("../python.js").MeansFigure} figure @param {number} [height] @returns {import("./chart.jsx").Drawing} */
export function meansDrawing(
  { caption, x_label, y_label, x_levels, joined, series },
  height = 290,
) {
  const labels = series.flatMap(({ label }) => (label ? [shortened(label, 24)] : []));
  const count = series.reduce((sum, { points }) => sum + points.length, 0);
  const fillOpacity = Math.max(0.22, Math.min(0.6, 6 / Math.sqrt(count)));
  const gap = x_levels ? Math.min(0.22, 0.7 / series.length) : 0;
  const keyWidth = 26 + 7 * Math.max(0, ...labels.map((label) => label.length));
  const looks = series.map((_, index) => ({
    fill: `var(--series-${index})`,
    symbol: SYMBOLS[index],
  }));
  const placed = series.map(({ points, means }, index) => {
    const shift = gap * (index - (series.length - 1) / 2);
    return {
      ...looks[index],
      points: points.map(([x, y], at) => [x + shift + 0.7 * gap * (((at * 0.618) % 1) - 0.5), y]),
      means: means.map(([x, ...rest]) => [x + shift, ...rest]),
    };
  });
  const [mean, band] = [
    { x: "0", y: "1" },
    { x: "0", y1: "2", y2: "3" },
  ];

  return (width) => {
    const across = Math.max(1, Math.floor((width - MARGIN_LEFT) / keyWidth));
    const keyHeight = LABEL_ROW * Math.ceil(labels.length / across);
    const key = labels.map((label, index) => {
      const frameAnchor = /** @type {const} */ ("top-left");
      const [dx, dy] = [
        (index % across) * keyWidth + 6,
        LABEL_ROW * Math.floor(index / across) - keyHeight - 4,
      ];
      return [
        Plot.dot([0], { ...looks[index], r: 4, frameAnchor, dx, dy: dy + 5 }),
        Plot.text([label], { frameAnchor, dx: dx + 10, dy }),
      ];
    });
    return {
      height: height + keyHeight,
      marginTop: 10 + keyHeight,
      marginBottom: 40,
      marginLeft: MARGIN_LEFT,
      marginRight: 12,
      ariaLabel: caption,
      x: {
        ...AXIS,
        label: x_label,
        inset: 8,
        line: true,
        ticks: width / 80,
        tickFormat: tick,
        ...(x_levels && levelAxis(x_levels, width)),
      },
      y: { ...AXIS, label: y_label, inset: 6, line: true, ticks: 5, tickFormat: tick },
      marks: [
        placed.map(({ points, fill, symbol }) =>
          Plot.dot(points, { ...mean, fill, symbol, fillOpacity, r: 1.9 }),
        ),
        placed.map(({ means, fill }) =>
          x_levels
            ? Plot.ruleX(means, { ...band, stroke: fill, strokeWidth: 1.75 })
            : Plot.areaY(means, { ...band, fill, fillOpacity: 0.13 }),
        ),
        placed.map(({ means, fill, symbol }) => [
          joined ? Plot.line(means, { ...mean, stroke: fill, strokeWidth: 2 }) : null,
          Plot.dot(x_levels ? means : means.filter((_, at) => labels.length && at % 4 === 0), {
            ...mean,
            fill,
            symbol,
            r: 4,
          }),
        ]),
        key,
      ],
    };
  };
}
