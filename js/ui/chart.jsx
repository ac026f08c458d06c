// Observable Plot in the design system's colours, at the width that the page gives it.
import { plot } from "@observablehq/plot";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { pictureDrawing } from "./drawings.js";
import { Printed } from "./widgets.jsx";

/** @typedef {(width: number) => import("@observablehq/plot").PlotOptions} Drawing */

/** One SVG at a fixed width. Its colours are the tokens of base.css. @param {Drawing} drawing @param {number} width */
export function svgOf(drawing, width) {
  const svg = plot({ width, ...drawing(width) });
  // A strict policy refuses Plot's <style>, and ARIA allows no label on a plain group.
  svg.querySelector("style")?.remove();
  for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  svg.removeAttribute("font-family");
  svg.setAttribute("font-size", "12.5");
  svg.setAttribute("role", "img");
  return /** @type {SVGSVGElement} */ (svg);
}

/**
 * A chart that follows its container's width. It is drawn anew only when `data` is another object.
 * @template Data
 * @param {{data: Data, draw: (data: Data) => Drawing, printedWidth?: number}} props
 */
export function Chart({ data, draw, printedWidth = 720 }) {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const printed = useContext(Printed);
  const [width, setWidth] = useState(printed ? printedWidth : 0);
  const drawing = useMemo(() => draw(data), [data]);
  useLayoutEffect(() => {
    if (printed || !box.current) return;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      // Drawing changes the height, which an observer may not do.
      if (contentRect.width) requestAnimationFrame(() => setWidth(Math.floor(contentRect.width)));
    });
    observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width > 0) box.current?.replaceChildren(svgOf(drawing, width));
  }, [drawing, width]);
  const reserved = width > 0 ? undefined : { minHeight: `${drawing(600).height}px` };
  return <div class="chart" ref={box} style={reserved} />;
}

/** @param {{picture: import("../python.js").Picture, height?: number, children?: import("preact").ComponentChildren}} props */
export const PictureFigure = ({ picture, height, children }) => (
  <figure>
    <Chart data={picture} draw={(data) => pictureDrawing(data, height)} printedWidth={345} />
    <figcaption>{children ?? picture.title}</figcaption>
  </figure>
);
