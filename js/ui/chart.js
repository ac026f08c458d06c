// Observable Plot in the design system's colours, at the width that the page gives it.
import { plot } from "@observablehq/plot";
import { fill, h } from "./dom.js";

/** @typedef {(width: number) => import("@observablehq/plot").PlotOptions} Drawing */

/** One SVG at a fixed width. Its colours are the tokens of base.css. @param {Drawing} drawing @param {number} width */
export function svgOf(drawing, width) {
  const svg = plot({ width, ...drawing(width) });
  // A strict policy refuses Plot's <style>, and ARIA allows no label on a plain group.
  svg.querySelector("style")?.remove();
  for (const group of svg.querySelectorAll("g[aria-label]")) group.removeAttribute("aria-label");
  svg.removeAttribute("font-family");
  svg.setAttribute("font-size", "12.5");
  svg.setAttribute("role", "img");
  return /** @type {SVGSVGElement} */ (svg);
}

/** A chart that follows its container's width. `show` draws it anew. @param {Drawing} drawing */
export function chart(drawing) {
  const element = h("div", { class: "chart" });
  let width = 0;
  const draw = () => width > 0 && fill(element, svgOf(drawing, width));
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const available = Math.floor(contentRect.width);
    if (available === 0 || available === width) return;
    width = available;
    requestAnimationFrame(draw); // Drawing changes the height, which an observer may not do.
  });
  observer.observe(element);
  element.style.minHeight = `${drawing(600).height}px`;
  return {
    element,
    /** @param {Drawing} next */
    show(next) {
      drawing = next;
      draw();
    },
  };
}

/** @param {Drawing} drawing @param {import("./dom.js").Child} caption */
export const figure = (drawing, caption) =>
  h("figure", null, chart(drawing).element, h("figcaption", null, caption));
