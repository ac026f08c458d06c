// After a pass: the offer to measure what this design could have missed. The rest loads on request.
import { EngineError } from "../../engine/errors.js";
import { fill, h } from "../dom.js";
import { button, errorNotice, section } from "../widgets.js";

/** @import { CallOptions, Result } from "../../rfspeccheck.js" */

/**
 * @typedef {object} Design how a view simulates from the model of the result that it shows
 * @property {(options: CallOptions) => Promise<import("./types.js").Power>} run
 * @property {AbortSignal} signal aborts when that result leaves the page
 */

const OFFER =
  "A pass means little if the study could not have shown a fault. Plant faults of known size " +
  "in data simulated on these same rows and clusters, and see how often they are found.";

/** Nothing, unless both checks ran and passed. @param {Result} result @param {Design} design */
export function powerOffer({ headline, screen }, design) {
  if (!screen || !["clear", "small"].includes(headline.status)) return null;
  const body = h("div", { class: "stack", tabindex: -1 });

  async function measure() {
    body.focus({ preventScroll: true });
    fill(body, h("p", { class: "hint" }, "Loading"));
    const loaded = await import("./power.js").catch(() => null);
    if (design.signal.aborted) return;
    if (loaded) return loaded.mountPower(body, design);
    const error = new EngineError("Could not download this view. Retry, or else reload the page.");
    fill(body, errorNotice(error, measure));
  }

  fill(body, h("div", null, button("Measure power for this design", measure, "primary")));
  const element = section("What could this design have missed?", h("p", null, OFFER), body);
  element.classList.add("power");
  return element;
}
